//! How a weight falls with its distance.

use std::ops::Bound;
use std::str::FromStr;

use crate::error::{Error, Result, Setting, quoted};
use crate::graph::Decimal;

/// What a weight is multiplied by at the distance d, which is in the unit of the costs. It is
/// parsed from `flat`, `linear` or `exp:RATE`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Decay {
    /// 1.
    #[default]
    Flat,
    /// 1 - d/r, where r ends the range of distances. At the distance 0 it is always 1.
    Linear,
    /// e^(-rate * d), for a rate from 0 up.
    Exponential(f64),
}

impl FromStr for Decay {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match (text, text.strip_prefix("exp:").map(|rate| rate.trim().parse())) {
            ("flat", _) => Ok(Self::Flat),
            ("linear", _) => Ok(Self::Linear),
            (_, Some(Ok(rate))) => checked_rate(rate).map(Self::Exponential),
            _ => Err(Error::invalid(format!(
                "{} is no decay; write flat, linear, or exp:RATE as in exp:0.002",
                quoted(text.as_bytes())
            ))),
        }
    }
}

fn checked_rate(rate: f64) -> Result<f64> {
    if rate.is_finite() && rate >= 0.0 {
        return Ok(rate);
    }
    Err(Error::invalid(format!(
        "the decay is e^(-RATE * d), so its rate is a finite number from 0 up, not {rate}"
    )))
}

/// How many of a distance's lowest bytes [`Powers`] has a table for.
const TABLED_BYTES: usize = 3;

/// A [`Decay`] for a table's stored distances. The decay is a *factor* over one common divisor.
pub(super) enum Factors {
    Flat,
    /// The factor is r - d, so that whole weights add up exactly and are rounded only once, by the
    /// division. Both r and d are scaled by `step`, a power of two that keeps the factor within 1.
    Linear {
        end: f64,
        step: f64,
    },
    Exponential(Box<Powers>),
}

/// e^(-rate * d) as a product of one power for each byte of d, which is quicker than `exp`.
pub(super) struct Powers {
    rate: f64,
    of_bytes: [[f64; 256]; TABLED_BYTES],
}

impl Factors {
    /// `end` ends the range of distances, and the table's distances have `places` decimal places.
    pub fn new(decay: Decay, end: Bound<Decimal>, places: u8) -> Result<Self> {
        Ok(match (decay, end) {
            (Decay::Flat, _) => Self::Flat,
            (Decay::Linear, Bound::Unbounded) => {
                let cause = "a linear decay falls to 0 at the end of a range of distances";
                let settings = [Setting::Named("distance")];
                return Err(Error::advised(cause, "give {} with an end", settings));
            }
            (Decay::Linear, Bound::Included(end) | Bound::Excluded(end)) => {
                let exponent = i32::from(places) - i32::from(end.places);
                let in_units: f64 = format!("{}e{exponent}", end.units).parse().unwrap_or_default();
                if in_units == 0.0 {
                    return Ok(Self::Flat);
                }
                let step = 0.5f64.powi(in_units.log2().ceil() as i32);
                Self::Linear { end: in_units * step, step }
            }
            (Decay::Exponential(rate), _) => {
                let rate = checked_rate(rate)? / 10f64.powi(places.into());
                let power =
                    |byte: usize, value: usize| (-rate * (value << (8 * byte)) as f64).exp();
                let of_bytes =
                    std::array::from_fn(|byte| std::array::from_fn(|it| power(byte, it)));
                Self::Exponential(Box::new(Powers { rate, of_bytes }))
            }
        })
    }

    /// The factor at `distance`, which must be in range.
    #[inline(always)]
    pub fn at(&self, distance: u64) -> f64 {
        match self {
            Self::Flat => 1.0,
            // A distance is below 2^63, and a signed one converts sooner.
            Self::Linear { end, step } => end - distance as i64 as f64 * step,
            Self::Exponential(powers) => powers.at(distance),
        }
    }

    /// What a sum of weights times factors must be divided by.
    pub fn divisor(&self) -> f64 {
        if let Self::Linear { end, .. } = self { *end } else { 1.0 }
    }
}

impl Powers {
    #[inline(always)]
    fn at(&self, distance: u64) -> f64 {
        if distance >> (8 * TABLED_BYTES) > 0 {
            return (-self.rate * distance as f64).exp();
        }
        let powers = self.of_bytes.iter().zip(distance.to_le_bytes());
        powers.map(|(powers, byte)| powers[usize::from(byte)]).product()
    }
}
