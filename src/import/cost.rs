//! Reads one cost as an exact decimal, from text or from a number in memory.

use crate::error::quoted;
use crate::rows::{
    DecimalMark, Fault, Number, Spelling, digits, hexadecimal_float, is_infinity, is_missing,
    may_be_cost,
};

/// A cost with a fraction keeps this many significant digits. That drops the noise of a float:
/// 138.03300000000002 becomes 138.033.
const SIGNIFICANT_DIGITS: u32 = 15;
/// 10^22 is the largest power of ten that an `f64` holds exactly.
const MAX_EXACT_POWER: i64 = 22;

/// The cost of an edge, as a caller has it. One with a fraction is read to 15 significant digits,
/// and an infinite one makes no edge.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cost<'a> {
    /// A whole number.
    Whole(i128),
    /// The shortest decimal that gives this float, so 0.1 is a tenth.
    Float(f64),
    /// A decimal such as `0.25` or `2.5e-1`.
    Text(&'a str),
}

macro_rules! cost_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl<'a> From<$source> for Cost<'a> {
            fn from(cost: $source) -> Self {
                Self::$variant(cost.into())
            }
        }
    )*};
}
cost_from!(i32 => Whole, u32 => Whole, i64 => Whole, u64 => Whole, f64 => Float, &'a str => Text);

/// The shortest decimal that gives this float, and not the one that gives its `f64`.
impl From<f32> for Cost<'_> {
    #[inline]
    fn from(cost: f32) -> Self {
        let has_fraction = cost.is_finite() && cost != cost as i64 as f32;
        let shortest =
            has_fraction.then(|| zmij::Buffer::new().format(cost).parse().ok()).flatten();
        Self::Float(shortest.unwrap_or(cost.into()))
    }
}

/// What becomes of a negative or missing cost.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OnBadCost {
    /// Both are faults.
    Refused,
    /// Both mean that there is no arc, as they do beside a reverse cost.
    NoArc,
    /// A negative cost is an edge like any other, in a matrix that is read without its costs. A
    /// missing cost is still a fault.
    NegativeIsEdge,
}

/// The number `digits` / 10^`places`, with no zero at the end of a fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ExactCost {
    /// Saturates at `u64::MAX`.
    pub digits: u64,
    pub places: u32,
    /// What the cost's text showed about the decimal mark.
    pub spelling: Spelling,
    /// An infinite cost makes no edge.
    pub is_infinite: bool,
}

impl Cost<'_> {
    /// Whether an edge's attribute with this `name` and `value` may be its cost: the value is a
    /// number, or the name ends as `weight` and `travel_time` do. [`Import`](crate::Import) refuses
    /// such an edge, unless it is told the cost or that there is none.
    #[doc(hidden)]
    pub fn may_be_in(name: &str, value: &str) -> bool {
        may_be_cost(name.as_bytes(), value.trim().as_bytes())
    }

    /// The cost as an exact decimal.
    #[inline]
    pub(super) fn exact(self, on_bad_cost: OnBadCost) -> Result<ExactCost, Fault> {
        let read = |text: &str, mark| ExactCost::read(text.trim().as_bytes(), mark, on_bad_cost);
        match self {
            Self::Whole(value @ 0..) => Ok(ExactCost::whole(value.try_into().unwrap_or(u64::MAX))),
            Self::Whole(value) => read(&value.to_string(), None),
            Self::Float(f64::INFINITY) => Ok(ExactCost::INFINITE),
            Self::Float(value)
                if value >= 0.0 && (value == value as u64 as f64 || value > 1e19) =>
            {
                Ok(ExactCost::whole(value as u64))
            }
            Self::Float(value) => ExactCost::of_float(value)
                .map_or_else(|| read(&format!("{value:?}"), Some(DecimalMark::Point)), Ok),
            Self::Text(text) => read(text, None),
        }
    }
}

impl ExactCost {
    const INFINITE: Self = Self { is_infinite: true, ..Self::whole(u64::MAX) };
    /// The cost of an arc that the input marks as not existing. Like an infinite cost it makes no
    /// edge, but the notes do not count it. Only `digits` tells the two apart.
    pub const ABSENT: Self = Self { digits: u64::MAX - 1, ..Self::INFINITE };

    #[inline]
    pub const fn whole(digits: u64) -> Self {
        Self { digits, places: 0, spelling: Spelling::Plain, is_infinite: false }
    }

    /// The number `digits` * 10^`exponent`.
    #[inline]
    fn new(mut digits: u64, mut exponent: i64, spelling: Spelling) -> Self {
        while exponent < 0 && digits.is_multiple_of(10) {
            (digits, exponent) = (digits / 10, if digits == 0 { 0 } else { exponent + 1 });
        }
        let places = u32::try_from(-exponent).unwrap_or(0);
        let scale = 10u64.saturating_pow(exponent.try_into().unwrap_or(0));
        Self { places, spelling, ..Self::whole(digits.saturating_mul(scale)) }
    }

    /// The fast path for a float: rounds it to [`SIGNIFICANT_DIGITS`] without printing it. The
    /// result equals that of reading the float's shortest decimal. It is `None` where that is not
    /// certain, as near a tie, and the caller then prints the float.
    #[inline]
    fn of_float(value: f64) -> Option<Self> {
        let least = 10u64.pow(SIGNIFICANT_DIGITS - 1) as f64;
        let powers_of_ten = std::iter::successors(Some(1.0), |power| Some(10.0 * power));
        let mut scales = (0..=MAX_EXACT_POWER).zip(powers_of_ten);
        let (places, scale) = scales.find(|(_, scale)| value * scale >= least)?;
        // The product and the shortest decimal are each off by half a last place at most.
        let (scaled, digits) = (value * scale, (value * scale + 0.5) as i64);
        let is_sure = (scaled - digits as f64).abs() + scaled * f64::EPSILON < 0.5;
        (is_sure && scaled < 10.0 * least)
            .then(|| Self::new(digits as u64, -places, Spelling::Plain))
    }

    /// Reads a cost from a cell. `mark` is the decimal mark, if that is known.
    #[inline]
    pub fn read(
        text: &[u8],
        mark: Option<DecimalMark>,
        on_bad_cost: OnBadCost,
    ) -> Result<Self, Fault> {
        digits(text)
            .map_or_else(|| Self::read_spelled(text, mark, on_bad_cost), |it| Ok(Self::whole(it)))
    }

    /// Reads a cost that is more than bare digits.
    fn read_spelled(
        text: &[u8],
        mark: Option<DecimalMark>,
        on_bad_cost: OnBadCost,
    ) -> Result<Self, Fault> {
        let cause = match Number::read(text, mark) {
            Some(Number { is_negative: false, digits, exponent, spelling, .. }) => {
                let exact = Self::new(digits, exponent.into(), spelling);
                let len = exact.digits.checked_ilog10().map_or(0, |log| log + 1);
                let noise =
                    if exact.places > 0 { len.saturating_sub(SIGNIFICANT_DIGITS) } else { 0 };
                return Ok(exact.without_last(noise));
            }
            None if is_infinity(text) => return Ok(Self::INFINITE),
            None if let Some(value) = hexadecimal_float(text) => {
                return Cost::Float(value).exact(on_bad_cost);
            }
            None if on_bad_cost == OnBadCost::NoArc && is_missing(text) => return Ok(Self::ABSENT),
            None if text.is_empty() => return Err("the cost is missing".into()),
            None if is_missing(text) => "is a missing value",
            None if Number::read(text, None).is_some() => "has the other decimal mark",
            None if !text.strip_prefix(b"-").is_some_and(is_infinity) => "is not a number",
            // What is left is a negative number, or minus infinity.
            _ if on_bad_cost == OnBadCost::NoArc => return Ok(Self::ABSENT),
            _ if on_bad_cost == OnBadCost::NegativeIsEdge => return Ok(Self::whole(1)),
            _ => "is negative",
        };
        Err(format!("the cost {} {cause}", quoted(text)).into())
    }

    /// The cost rounded to at most `places` decimal places. A half goes up.
    #[inline]
    pub fn rounded(self, places: u32) -> Self {
        self.without_last(self.places.saturating_sub(places))
    }

    /// Rounds away the last `dropped` digits. A half goes up.
    #[inline]
    fn without_last(self, dropped: u32) -> Self {
        let Some(all_but_one) = dropped.checked_sub(1) else { return self };
        let tenths = 10u64.checked_pow(all_but_one).map_or(0, |unit| self.digits / unit);
        let exponent = i64::from(dropped) - i64::from(self.places);
        Self::new(tenths / 10 + u64::from(tenths % 10 >= 5), exponent, self.spelling)
    }

    /// The cost in units of 10^-`places`, if that fits in an `i64`. `places` must be at least
    /// `self.places`.
    #[inline]
    pub fn units(self, places: u32) -> Option<u64> {
        let units = self.digits.saturating_mul(10u64.saturating_pow(places - self.places));
        (units <= i64::MAX as u64).then_some(units)
    }
}
