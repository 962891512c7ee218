//! Reads a whole number as spreadsheets and data tools spell it. No floating point is involved.

use super::Cell;
use crate::Error;
use crate::error::quoted;

/// What a lone comma before three digits, as in `5,000`, can mean in this file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Commas {
    /// It groups digits, as in a quoted cell of a comma-separated file.
    GroupDigits,
    /// It may be a decimal comma too.
    Ambiguous,
    /// The text is a JSON number, so there is no comma, and a dot is a decimal point.
    Json,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fault {
    Missing,
    NotANumber,
    Negative,
    Fraction,
    /// The separator may group thousands or start decimals.
    Ambiguous,
}

impl Fault {
    fn cause(self) -> &'static str {
        match self {
            Self::Missing => "is a missing value",
            Self::NotANumber => "is not a number",
            Self::Negative => "is negative",
            Self::Fraction => "is not a whole number",
            Self::Ambiguous => {
                "is ambiguous: its separator may mark thousands or decimals; write the digits alone"
            }
        }
    }
}

/// Reads a whole number as people type one: `100000`, `100,000`, `100_000`, `1e5` or `10^5`.
/// One that does not fit gives `u64::MAX`.
pub fn parse_number(text: &str) -> crate::Result<u64> {
    let text = text.trim().as_bytes();
    parse(text, Commas::GroupDigits)
        .map_err(|fault| Error::invalid(format!("{} {}", quoted(text), fault.cause())))
}

impl Cell<'_> {
    /// The whole number in the cell, saturating at `u64::MAX`, or what is wrong with the cell.
    #[inline(always)]
    pub fn number(&self) -> Result<u64, &'static str> {
        let digit = |value: u64, byte: &u8| {
            byte.is_ascii_digit().then(|| 10 * value + u64::from(byte - b'0'))
        };
        let is_short = (1..20).contains(&self.text.len());
        match is_short.then(|| self.text.iter().try_fold(0, digit)).flatten() {
            Some(value) => Ok(value),
            None => parse(&self.text, self.commas).map_err(Fault::cause),
        }
    }

    /// The same with a sign. `None` stands for anything but an integer of 64 bits.
    #[inline(always)]
    pub fn integer(&self) -> Result<Option<i64>, &'static str> {
        if let Ok(value) = self.number() {
            return Ok(value.try_into().ok());
        }
        match parse(self.text.strip_prefix(b"-").unwrap_or(&self.text), self.commas) {
            Ok(magnitude) => Ok(0i64.checked_sub_unsigned(magnitude)),
            Err(Fault::Ambiguous) => Err(Fault::Ambiguous.cause()),
            Err(_) => Ok(None),
        }
    }
}

const MISSING: [&str; 11] =
    ["", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "nil", "-", "\\n"];

/// Whether a cell is a number of any kind, though perhaps not a position.
pub(crate) fn is_number(cell: &[u8]) -> bool {
    !matches!(parse(cell, Commas::GroupDigits), Err(Fault::Missing | Fault::NotANumber))
}

pub(crate) fn is_missing(cell: &[u8]) -> bool {
    MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
}

/// The value of a trimmed cell, saturating at `u64::MAX`.
fn parse(cell: &[u8], commas: Commas) -> Result<u64, Fault> {
    let text = str::from_utf8(cell).map_err(|_| Fault::NotANumber)?;
    if let Ok(value) = text.parse() {
        return Ok(value);
    }
    // `17.0` is what a column of floats holds, and must not cost what the rarer spellings do.
    if let Some(Ok(value)) = text.strip_suffix(".0").map(str::parse) {
        return Ok(value);
    }
    // Korean, Japanese and Chinese keyboards can type full-width digits.
    let narrow = |c: char| {
        if ('０'..='９').contains(&c) {
            char::from(b'0' + (c as u32 - '０' as u32) as u8)
        } else {
            c
        }
    };
    let text: String = text.chars().map(narrow).collect();
    if is_missing(cell) {
        return Err(Fault::Missing);
    }
    let magnitude = text.strip_prefix(['-', '−']);
    let value = unsigned(magnitude.or(text.strip_prefix('+')).unwrap_or(&text), commas);
    match value {
        Ok(0) | Err(Fault::NotANumber) => value,
        _ if magnitude.is_some() => Err(Fault::Negative),
        _ => value,
    }
}

fn unsigned(text: &str, commas: Commas) -> Result<u64, Fault> {
    let power = text.strip_prefix("10^").map(|exponent| ("1", exponent));
    let (mantissa, exponent) = match power.or(text.split_once(['e', 'E'])) {
        Some((mantissa, exponent)) => {
            (mantissa, Some(exponent.parse::<i16>().map_err(|_| Fault::NotANumber)?))
        }
        None => (text, None),
    };
    let may_be_grouped = exponent.is_none() && commas != Commas::Json;
    let (whole, fraction) = match ungrouped(mantissa).filter(|_| may_be_grouped) {
        Some(digits) => {
            let is_lone =
                |separator| mantissa.len() == digits.len() + 1 && mantissa.contains(separator);
            if is_lone('.') || is_lone(',') && commas == Commas::Ambiguous {
                return Err(Fault::Ambiguous);
            }
            (digits, "")
        }
        None => {
            let point = mantissa.rfind(['.', ',']).unwrap_or(mantissa.len());
            let (whole, fraction) = mantissa.split_at(point);
            // `1,000.0` is a number, but `1,00,0` and `1.000.0` are not.
            let digits =
                ungrouped(whole).filter(|_| !fraction.starts_with(|point| whole.contains(point)));
            (digits.unwrap_or_else(|| whole.to_owned()), fraction.get(1..).unwrap_or(""))
        }
    };
    let digits = whole + fraction;
    if digits.is_empty() || !is_digits(&digits) {
        return Err(Fault::NotANumber);
    }
    let significant = digits.trim_end_matches('0');
    let zeros = (digits.len() - significant.len()) as i64 + i64::from(exponent.unwrap_or(0))
        - fraction.len() as i64;
    if significant.is_empty() {
        return Ok(0);
    }
    let scale = 10u64.saturating_pow(zeros.try_into().map_err(|_| Fault::Fraction)?);
    Ok(significant.parse().unwrap_or(u64::MAX).saturating_mul(scale))
}

/// The digits of a number that one kind of separator groups in threes, or in the Indian way.
pub(crate) fn ungrouped(text: &str) -> Option<String> {
    let separator = text.chars().find(|c| !c.is_ascii_digit())?;
    if !matches!(separator, ',' | '.' | ' ' | '_' | '\'' | '’' | '\u{a0}' | '\u{202f}')
        || text.starts_with('0')
    {
        return None;
    }
    let groups: Vec<&str> = text.split(separator).collect();
    let [first, middle @ .., last] = &groups[..] else { return None };
    let is_regular =
        |len| (1..=len).contains(&first.len()) && middle.iter().all(|group| group.len() == len);
    let digits = groups.concat();
    (last.len() == 3 && (is_regular(3) || is_regular(2)) && is_digits(&digits)).then_some(digits)
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::Fault::*;
    use super::*;

    #[test]
    fn spellings() {
        let anywhere = [
            ("17", Ok(17)),
            ("+017", Ok(17)),
            ("17.", Ok(17)),
            ("１７", Ok(17)),
            ("17.00", Ok(17)),
            ("17,0", Ok(17)),
            ("0.000", Ok(0)),
            ("-0.0", Ok(0)),
            ("1000.000", Ok(1000)),
            ("1e+05", Ok(100_000)),
            ("10^5", Ok(100_000)),
            ("1.596E4", Ok(15_960)),
            ("1,5E+04", Ok(15_000)),
            ("170e-1", Ok(17)),
            ("1,000,000", Ok(1_000_000)),
            ("1.000.000", Ok(1_000_000)),
            ("1,00,000", Ok(100_000)),
            ("1,000.00", Ok(1000)),
            ("1.000,00", Ok(1000)),
            ("100 000", Ok(100_000)),
            ("100\u{202f}000", Ok(100_000)),
            ("99999999999999999999999", Ok(u64::MAX)),
            ("1e999", Ok(u64::MAX)),
            ("1.000", Err(Ambiguous)),
            ("2.5", Err(Fraction)),
            ("17.000000000000000000001", Err(Fraction)),
            ("1e-1", Err(Fraction)),
            ("-3", Err(Negative)),
            ("NA", Err(Missing)),
            ("", Err(Missing)),
            ("l7", Err(NotANumber)),
            ("5 17", Err(NotANumber)),
            ("1.000.0", Err(NotANumber)),
            ("e5", Err(NotANumber)),
            (".", Err(NotANumber)),
        ];
        for (text, expected) in anywhere {
            for commas in [Commas::GroupDigits, Commas::Ambiguous] {
                assert_eq!(parse(text.as_bytes(), commas), expected, "{text}");
            }
        }
        assert_eq!(parse(b"5,000", Commas::GroupDigits), Ok(5000));
        assert_eq!(parse(b"5,000", Commas::Ambiguous), Err(Ambiguous));
        assert_eq!(parse(b"5.000", Commas::Json), Ok(5));
    }
}
