//! Prints numbers, which is much of the work of a bulk lookup or an export.
//!
//! The length of a random number defeats branch prediction. So a short number's digits are worked
//! out all at once, and written as one word with the leading zeros shifted out.

use fearless_simd::Level;

use crate::support::simd::dispatch;

/// Numbers below this fit in a word together with the byte after them.
pub(super) const SHORT: u64 = 10_000_000;
/// The most numbers that [`push_grid`] takes.
pub(super) const GRID_LEN: usize = 512;

/// The eight digits of a short number, as bytes from 0 to 9 with the first digit lowest.
#[inline(always)]
fn digits(value: u32) -> [u32; 2] {
    // Each step halves every group of digits, by a multiplication that stands for a division.
    let four_digits = |value: u32| {
        let hundreds = (value * 5243) >> 19;
        let twos = (value - 100 * hundreds) << 16 | hundreds;
        let tens = ((twos * 103) >> 10) & 0x000f_000f;
        (twos - 10 * tens) << 8 | tens
    };
    [four_digits(value / 10_000), four_digits(value % 10_000)]
}

/// The text of those digits and the byte `after` them, and its length.
#[inline(always)]
fn word([high, low]: [u32; 2], after: u8) -> ([u8; 8], usize) {
    let seven = (u64::from(high) | u64::from(low) << 32) >> 8;
    let zero_bits = (seven | 1 << 48).trailing_zeros() & !7;
    let word = (seven | 0x0030_3030_3030_3030 | u64::from(after) << 56) >> zero_bits;
    (word.to_le_bytes(), 8 - zero_bits as usize / 8)
}

/// Appends `value` and the byte `after` it.
#[inline(always)]
pub(super) fn push_number(text: &mut Vec<u8>, value: u64, after: u8) {
    if value >= SHORT {
        return push_long_number(text, value, after);
    }
    let ((word, len), start) = (word(digits(value as u32), after), text.len());
    text.extend_from_slice(&word);
    text.truncate(start + len);
}

#[inline(never)]
fn push_long_number(text: &mut Vec<u8>, value: u64, after: u8) {
    text.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
    text.push(after);
}

/// The same with a sign.
#[inline(always)]
pub(super) fn push_integer(text: &mut Vec<u8>, value: i64, after: u8) {
    text.extend((value < 0).then_some(b'-'));
    push_number(text, value.unsigned_abs(), after);
}

/// The same for `units` / 10^`places`, as a [`Decimal`](crate::Decimal) displays.
#[inline(always)]
pub(super) fn push_decimal(text: &mut Vec<u8>, units: u128, places: u8, after: u8) {
    match (u64::try_from(units), places) {
        (Ok(whole), 0) => push_number(text, whole, after),
        _ => push_fraction(text, units, places.into(), after),
    }
}

#[inline(never)]
fn push_fraction(text: &mut Vec<u8>, units: u128, places: usize, after: u8) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(units).as_bytes();
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(places));
    text.extend_from_slice(if whole.is_empty() { b"0" } else { whole });
    if let Some(last) = fraction.iter().rposition(|&digit| digit != b'0') {
        text.push(b'.');
        text.extend(std::iter::repeat_n(b'0', places - fraction.len()));
        text.extend_from_slice(&fraction[..=last]);
    }
    text.push(after);
}

/// Appends lines of four short numbers each. Working out all their digits first lets that be done
/// in vectors.
pub(super) fn push_grid(text: &mut Vec<u8>, lines: &[[u32; 4]], separator: u8) {
    dispatch!(Level::new(), _ => {
        let mut all_digits = [[0; 2]; GRID_LEN];
        for (place, &value) in all_digits.iter_mut().zip(lines.as_flattened()) {
            *place = digits(value);
        }
        let (mut printed, mut end) = ([0; 8 * GRID_LEN + 8], 0);
        for line in &all_digits.as_chunks::<4>().0[..lines.len()] {
            for (&digits, after) in line.iter().zip([separator, separator, separator, b'\n']) {
                let (word, len) = word(digits, after);
                // The remainder changes nothing, but proves the index to be in bounds.
                printed[end % (8 * GRID_LEN)..][..8].copy_from_slice(&word);
                end += len;
            }
        }
        text.extend_from_slice(&printed[..end]);
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_print_as_std_prints_them() {
        let around_powers =
            (0..20).map(|power| 10u64.pow(power)).flat_map(|ten| [ten - 1, ten, ten + 1]);
        for value in
            (0..10_000).chain((0..11_000_000).step_by(997)).chain(around_powers).chain([u64::MAX])
        {
            let mut text = b"x".to_vec();
            push_number(&mut text, value, b',');
            assert_eq!(text, format!("x{value},").as_bytes());
        }
    }

    #[test]
    fn decimals_print_as_they_display() {
        for units in [0, 1, 10, 305, 1200, 10u128.pow(19), u64::MAX.into(), u128::MAX] {
            for places in [0, 1, 2, 3, 4, 19, 45] {
                let mut text = Vec::new();
                push_decimal(&mut text, units, places, b',');
                assert_eq!(text, format!("{},", crate::Decimal { units, places }).as_bytes());
            }
        }
    }

    #[test]
    fn a_full_grid_of_the_longest_numbers_fits() {
        let mut text = Vec::new();
        push_grid(&mut text, &[[9_999_999; 4]; GRID_LEN / 4], b'\t');
        assert_eq!(text, "9999999\t9999999\t9999999\t9999999\n".repeat(GRID_LEN / 4).as_bytes());
    }
}
