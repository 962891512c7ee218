//! Exact decimal figures.

use std::fmt;
use std::ops::{Bound, RangeBounds, RangeInclusive};
use std::str::FromStr;

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::error::{Error, Result, quoted};

/// The number `units` / 10^`places`. It displays exactly, without zeros at the end of a fraction.
///
/// ```
/// assert_eq!(hideseek::Decimal { units: 30, places: 2 }.to_string(), "0.3");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decimal {
    /// The figure with its decimal point left out.
    pub units: u128,
    /// How many digits follow the point.
    pub places: u8,
}

/// Every power of 5 that fits in 63 bits.
const POWERS_OF_FIVE: [u64; 28] = {
    let (mut powers, mut exponent) = ([1; 28], 1);
    while exponent < powers.len() {
        powers[exponent] = 5 * powers[exponent - 1];
        exponent += 1;
    }
    powers
};

impl From<Decimal> for f64 {
    /// The nearest float.
    #[inline]
    fn from(Decimal { units, places }: Decimal) -> Self {
        // Dividing by 10^places is dividing by 5^places and then by 2^places, which is exact. The
        // closure writes the exponent of a float directly: it has a bias of 1023, and starts at bit
        // 52.
        let two_to_minus = |times: u32| f64::from_bits(u64::from(1023 - times) << 52);
        match (u64::try_from(units), POWERS_OF_FIVE.get(usize::from(places))) {
            // Both numbers are exact as floats, so the division rounds only once.
            (Ok(units), Some(&fives)) if (units | fives) >> f64::MANTISSA_DIGITS == 0 => {
                units as i64 as f64 / fives as i64 as f64 * two_to_minus(places.into())
            }
            // An integer division whose quotient has at least 62 bits. Its lowest bit is set if
            // there is a remainder (a sticky bit), so that the conversion rounds correctly.
            (Ok(units @ 1..), Some(&fives)) => {
                let shift = units.leading_zeros() + fives.ilog2();
                let (scaled, fives) = (u128::from(units) << shift, u128::from(fives));
                let quotient = scaled / fives;
                let sticky = quotient as u64 | u64::from(quotient * fives != scaled);
                sticky as f64 * two_to_minus(shift + u32::from(places))
            }
            _ => format!("{units}e-{places}").parse().expect("that is how a float is spelled"),
        }
    }
}

impl Decimal {
    /// How many whole units of 10^-`places` fit into the number, and whether they fit exactly.
    fn floor(self, places: u8) -> (u128, bool) {
        let power = |exponent: u8| 10u128.saturating_pow(exponent.into());
        let units = self.units.saturating_mul(power(places.saturating_sub(self.places)));
        let unit = power(self.places.saturating_sub(places));
        (units / unit, units.is_multiple_of(unit))
    }

    /// The multiples of 10^-`places` that lie in `range`, each as its number of those units.
    pub(crate) fn units_within(range: impl RangeBounds<Self>, places: u8) -> RangeInclusive<u64> {
        let first = match range.start_bound().map(|bound| bound.floor(places)) {
            Bound::Unbounded => 0,
            Bound::Included((units, true)) => units,
            Bound::Included((units, _)) | Bound::Excluded((units, _)) => units.saturating_add(1),
        };
        let last = match range.end_bound().map(|bound| bound.floor(places)) {
            Bound::Unbounded => Some(u128::MAX),
            Bound::Excluded((units, true)) => units.checked_sub(1),
            Bound::Included((units, _)) | Bound::Excluded((units, _)) => Some(units),
        };
        match (first.try_into(), last) {
            (Ok(first), Some(last)) => first..=last.try_into().unwrap_or(u64::MAX),
            _ => RangeInclusive::new(1, 0),
        }
    }
}

/// Reads digits with an optional fraction after a point.
impl FromStr for Decimal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (whole, fraction) = text.trim().split_once('.').unwrap_or((text.trim(), "0"));
        let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|it| it.is_ascii_digit());
        match (format!("{whole}{fraction}").parse(), fraction.len().try_into()) {
            (Ok(units), Ok(places)) if is_digits(whole) && is_digits(fraction) => {
                Ok(Self { units, places })
            }
            _ => Err(Error::invalid(format!(
                "{} is not a number like 2 or 0.25",
                quoted(text.as_bytes())
            ))),
        }
    }
}

/// Writes an exact number in JSON. Other formats are not supported.
impl Serialize for Decimal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        RawValue::from_string(self.to_string())
            .map_err(serde::ser::Error::custom)?
            .serialize(serializer)
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = usize::from(self.places);
        let digits = format!("{:01$}", self.units, places + 1);
        let (whole, fraction) = digits.split_at(digits.len() - places);
        match fraction.trim_end_matches('0') {
            "" => f.pad(whole),
            fraction => f.pad(&format!("{whole}.{fraction}")),
        }
    }
}
