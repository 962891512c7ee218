//! Exact decimal figures.

use std::fmt;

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

impl From<Decimal> for f64 {
    /// The nearest float.
    #[inline]
    fn from(Decimal { units, places }: Decimal) -> Self {
        // Both sides of this division are exact, so it rounds once.
        match (u64::try_from(units), 10u64.checked_pow(places.into())) {
            (Ok(units @ ..0x20_0000_0000_0000), Some(scale)) => units as f64 / scale as f64,
            _ => format!("{units}e-{places}").parse().expect("that is how a float is spelled"),
        }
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
