//! One cell in its three forms: as it is [`RawCell`] in a file, as the text of a [`ChosenCell`], and as a
//! whole number.
//!
//! A *guard* is the `'` that is put before text such as `=A1`, so that a spreadsheet does not run
//! it as a formula. The writers add guards, and reading takes them off again.

use std::borrow::Cow;

use super::number::{
    DecimalMark, Number, Spelling, boolean, digits, is_infinity, is_missing, is_number,
};
use crate::error::{Error, Result, quoted};
use crate::graph::Decimal;

/// What is wrong with a number such as `1.234`, where nothing tells its decimal mark.
pub(crate) const AMBIGUOUS: &str =
    "is ambiguous: its separator may mark thousands or decimals; write the digits alone";

/// A cell of delimited text, with its quotes and spaces.
#[derive(Clone, Copy)]
pub(crate) struct RawCell<'a>(pub &'a [u8]);

impl<'a> RawCell<'a> {
    /// The text inside the cell's quotes. A cell without quotes is only trimmed.
    #[inline(always)]
    pub fn text(self) -> Cow<'a, [u8]> {
        match trim(self.0) {
            [b'"', inner @ .., b'"'] => unescaped(inner),
            text => Cow::Borrowed(text),
        }
    }

    /// The text without quotes, spaces or a guard, as [`ChosenCell::name`] gives it.
    pub fn name(self) -> Vec<u8> {
        unguarded(trim(&self.text())).to_vec()
    }

    #[inline(always)]
    pub(super) fn is_quoted(self) -> bool {
        trim(self.0).starts_with(b"\"")
    }
}

/// Turns each doubled quote into a single one.
fn unescaped(text: &[u8]) -> Cow<'_, [u8]> {
    if !text.contains(&b'"') {
        return Cow::Borrowed(text);
    }
    let mut is_second = true;
    let is_kept = |&byte: &u8| {
        is_second ^= byte == b'"';
        byte != b'"' || is_second
    };
    text.iter().copied().filter(is_kept).collect()
}

/// Removes the spaces at both ends, no-break and zero-width ones included. A byte-order mark goes
/// too, since joining files leaves one at the start of a line.
#[inline(always)]
pub(crate) fn trim(text: &[u8]) -> &[u8] {
    match text {
        [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] => text,
        _ => trim_spaces(text.trim_ascii()),
    }
}

fn trim_spaces(text: &[u8]) -> &[u8] {
    let is_space = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}');
    str::from_utf8(text).map_or(text, |text| text.trim_matches(is_space).as_bytes())
}

/// Whether `text` needs a guard. Formulas such as `=A1` and `+A1*2` do, and `-5` and `@home` do
/// not. A formula that already starts with `'` needs one more, since reading takes one off.
#[inline]
pub(crate) fn needs_formula_guard(text: &[u8]) -> bool {
    match &text[text.iter().take_while(|&&byte| byte == b'\'').count()..] {
        [b'=', ..] => true,
        text @ [b'+' | b'-' | b'@', rest @ ..] => {
            let is_word =
                String::from_utf8_lossy(rest).chars().all(|c| c.is_alphanumeric() || c == '_');
            !is_word && !is_number(text)
        }
        _ => false,
    }
}

#[inline(always)]
fn unguarded(text: &[u8]) -> &[u8] {
    text.strip_prefix(b"'").filter(|bare| needs_formula_guard(bare)).unwrap_or(text)
}

/// A cell in one of the chosen columns, from any format. A list is spelled as in JSON, and a null
/// is empty.
#[derive(Clone, Debug)]
pub(crate) struct ChosenCell<'a> {
    pub text: Cow<'a, [u8]>,
    /// The decimal mark, if the user or the format has fixed one.
    pub mark: Option<DecimalMark>,
    /// Whether `5,000` is five thousand where no mark is fixed. It is in a quoted cell of a
    /// comma-separated file, but between semicolons it is ambiguous.
    pub(super) commas_group: bool,
    /// Whether the cell comes from delimited text, the only format that has guards.
    pub(super) is_delimited: bool,
}

impl<'a> ChosenCell<'a> {
    /// A cell that does not come from delimited text.
    #[inline(always)]
    pub fn new(text: impl Into<Cow<'a, [u8]>>, mark: Option<DecimalMark>) -> Self {
        Self { text: text.into(), mark, commas_group: true, is_delimited: false }
    }

    /// The text without the `'` that keeps a spreadsheet from running it.
    #[inline(always)]
    pub fn unguarded(&self) -> &[u8] {
        if self.is_delimited { unguarded(&self.text) } else { &self.text }
    }

    /// The text as a node's name: without a guard, and without spaces around it.
    #[inline(always)]
    pub fn name(&self) -> &[u8] {
        trim(self.unguarded())
    }

    /// The whole number from 0 up, saturating at `u64::MAX`, or what is wrong with the cell.
    #[inline(always)]
    pub fn number(&self) -> Result<u64, &'static str> {
        digits(&self.text).map_or_else(|| self.spelled()?.natural(), Ok)
    }

    /// The cell as a node's id, which may be negative. It is `None` if the cell is no integer of 64
    /// bits, and an error if it is an ambiguous or rounded number.
    #[inline(always)]
    pub fn integer(&self) -> Result<Option<i64>, &'static str> {
        match digits(&self.text).ok_or_else(|| self.spelled()) {
            Ok(value) => Ok(value.try_into().ok()),
            Err(Ok(number)) if number.is_rounded() => Err("is an id that a float has rounded"),
            Err(Ok(number)) => Ok(number.integer()),
            Err(Err(AMBIGUOUS)) => Err(AMBIGUOUS),
            Err(Err(_)) => Ok(None),
        }
    }

    /// The cell as a float, with what its spelling says of the decimal mark, or else what is wrong
    /// with the cell. `true` is 1, and `false` is 0.
    #[inline]
    pub fn float(&self) -> Result<(f64, Spelling), &'static str> {
        let text = self.name();
        if let Some(whole) = digits(text).or_else(|| boolean(text).map(u64::from)) {
            return Ok((whole as f64, Spelling::Plain));
        }
        let Some(Number { digits, exponent, is_negative, spelling, .. }) =
            Number::read(text, self.mark)
        else {
            return Err(match text {
                _ if is_missing(text) => "is a missing value",
                _ if is_infinity(text.strip_prefix(b"-").unwrap_or(text)) => "is infinite",
                _ if Number::read(text, None).is_some() => "has the other decimal mark",
                _ => "is not a number",
            });
        };
        let size = match u8::try_from(-exponent) {
            Ok(places) => Decimal { units: digits.into(), places }.into(),
            Err(_) => format!("{digits}e{exponent}").parse().unwrap_or(f64::NAN),
        };
        Ok((if is_negative { -size } else { size }, spelling))
    }

    /// Reads a number that is more than bare digits, such as `1e5` or `5,000`.
    fn spelled(&self) -> Result<Number, &'static str> {
        let Some(number) = Number::read(self.name(), self.mark) else {
            return Err(if is_missing(self.name()) {
                "is a missing value"
            } else {
                "is not a number"
            });
        };
        match number.spelling {
            Spelling::Doubtful(DecimalMark::Comma) if self.commas_group => {
                Ok(Number { exponent: 0, is_float: false, ..number })
            }
            Spelling::Doubtful(_) => Err(AMBIGUOUS),
            _ => Ok(number),
        }
    }
}

/// Reads a whole number as people type one: `100000`, `100,000`, `100_000`, `1e5` or `10^5`.
/// One that does not fit gives `u64::MAX`.
pub fn parse_number(text: &str) -> Result<u64> {
    let cell = ChosenCell::new(text.as_bytes(), None);
    cell.number().map_err(|cause| Error::invalid(format!("{} {cause}", quoted(cell.name()))))
}
