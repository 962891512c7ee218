//! Answers as text: the judge's format, CSV, TSV and JSON Lines. They hold only numbers.

use super::{Field, Format};
use crate::Answer;

/// The punctuation of one text format.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Judge,
    Separated(u8),
    Json,
}

impl Style {
    pub fn of(format: Format) -> Option<Self> {
        match format {
            Format::Judge => Some(Self::Judge),
            Format::Csv => Some(Self::Separated(b',')),
            Format::Tsv => Some(Self::Separated(b'\t')),
            Format::Jsonl => Some(Self::Json),
            Format::Parquet | Format::Npy => None,
        }
    }

    pub fn header(self, fields: &[Field]) -> Vec<u8> {
        let Self::Separated(separator) = self else { return Vec::new() };
        let names = ["n", "k"].into_iter().chain(fields.iter().map(|field| field.name()));
        let mut header = names.map(str::as_bytes).collect::<Vec<_>>().join(&separator);
        header.push(b'\n');
        header
    }

    /// Appends one row. `push_route` appends the route's positions, joined by the byte it is given.
    #[inline(always)]
    pub fn push_row<E>(
        self,
        text: &mut Vec<u8>,
        fields: &[Field],
        (n, k): (u32, u32),
        answer: Answer,
        mut push_route: impl FnMut(&mut Vec<u8>, u8) -> Result<(), E>,
    ) -> Result<(), E> {
        // Every value is followed by the separator, and the last one is taken back at the end.
        let (separator, no_distance): (u8, &[u8]) = match self {
            Self::Judge => (b'\n', b"-1"),
            Self::Separated(separator) => {
                push_number(text, n.into(), separator);
                push_number(text, k.into(), separator);
                (separator, b"")
            }
            Self::Json => {
                text.extend_from_slice(b"{\"n\":");
                push_number(text, n.into(), b',');
                text.extend_from_slice(b"\"k\":");
                push_number(text, k.into(), b',');
                (b',', b"null")
            }
        };
        for &field in fields {
            if self == Self::Json {
                text.push(b'"');
                text.extend_from_slice(field.name().as_bytes());
                text.extend_from_slice(b"\":");
            }
            match (field, answer.distance()) {
                (Field::Distance, Some(distance)) => push_number(text, distance, separator),
                (Field::Distance, None) => text.extend(no_distance.iter().chain([&separator])),
                (Field::Ways, _) => push_number(text, answer.ways().unwrap_or(0), separator),
                (Field::Route, _) if self == Self::Json => {
                    text.push(b'[');
                    push_route(text, b',')?;
                    text.extend_from_slice(b"],");
                }
                (Field::Route, _) => {
                    push_route(text, b' ')?;
                    text.push(separator);
                }
            }
        }
        text.pop();
        if self == Self::Json {
            text.push(b'}');
        }
        text.push(b'\n');
        Ok(())
    }
}

/// The four decimal digits of every number below 10^4, as bytes from 0 to 9, first digit lowest.
static DIGITS: [u32; 10_000] = {
    let mut digits = [0; 10_000];
    let mut value = 0;
    while value < 10_000 {
        digits[value as usize] =
            (value / 1000) | (value / 100 % 10) << 8 | (value / 10 % 10) << 16 | (value % 10) << 24;
        value += 1;
    }
    digits
};

/// Appends `value` and the byte `after` it.
///
/// Printing is most of a bulk lookup, and the length of a random number defeats branch prediction.
/// So up to seven digits are written as one word, with the leading zeros shifted out.
#[inline(always)]
pub(super) fn push_number(text: &mut Vec<u8>, value: u64, after: u8) {
    if value >= 10_000_000 {
        return push_long_number(text, value, after);
    }
    let (high, low) = (value as u32 / 10_000, value as u32 % 10_000);
    let digits = (u64::from(DIGITS[high as usize]) | u64::from(DIGITS[low as usize]) << 32) >> 8;
    let zeros = (digits | 1 << 48).trailing_zeros() / 8;
    let word = (digits | 0x0030_3030_3030_3030 | u64::from(after) << 56) >> (8 * zeros);
    let len = text.len() + 8 - zeros as usize;
    text.extend_from_slice(&word.to_le_bytes());
    text.truncate(len);
}

#[inline(never)]
fn push_long_number(text: &mut Vec<u8>, value: u64, after: u8) {
    text.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
    text.push(after);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_print_as_std_prints_them() {
        let around_powers =
            (0..20).map(|power| 10u64.pow(power)).flat_map(|ten| [ten - 1, ten, ten + 1]);
        for value in (0..11_000_000).step_by(997).chain(around_powers).chain([u64::MAX]) {
            let mut text = b"x".to_vec();
            push_number(&mut text, value, b',');
            assert_eq!(text, format!("x{value},").as_bytes());
        }
    }
}
