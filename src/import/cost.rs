//! Reads one cost as an exact decimal.

use crate::error::quoted;
use crate::rows::{Fault, is_missing, ungrouped};

/// A fraction keeps so many digits, which drops the noise of a float.
const SIGNIFICANT_DIGITS: u32 = 15;

/// The cost of an edge, as a caller has it. One with a fraction is read to 15 significant digits.
#[derive(Clone, Copy, Debug, PartialEq)]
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

/// What may stand between a number and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    Point,
    Comma,
}

/// What the spelling of a cost says about decimal marks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spelling {
    Plain,
    /// This is the decimal mark, as in `0,5`, or the other one groups digits, as in `1.000.000`.
    Shows(Mark),
    /// It was read as a decimal mark, but may mark thousands, as in `1,234`.
    Doubtful(Mark),
}

/// The number `digits` / 10^`places`, with no zero at the end of a fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Exact {
    /// Saturates at `u64::MAX`.
    pub digits: u64,
    pub places: u32,
    pub spelling: Spelling,
}

impl Cost<'_> {
    #[inline]
    pub(super) fn exact(self) -> Result<Exact, Fault> {
        let whole = |digits| Ok(Exact::new(digits, 0, Spelling::Plain));
        match self {
            Self::Whole(value @ 0..) => whole(value.try_into().unwrap_or(u64::MAX)),
            Self::Whole(value) => Exact::read(value.to_string().as_bytes()),
            Self::Float(value) if value >= 0.0 && value.fract() == 0.0 => whole(value as u64),
            Self::Float(value) => Exact::read(format!("{value:e}").as_bytes()),
            Self::Text(text) => Exact::read(text.trim().as_bytes()),
        }
    }
}

impl Exact {
    /// The number `digits` * 10^`exponent`.
    #[inline]
    pub fn new(mut digits: u64, mut exponent: i64, spelling: Spelling) -> Self {
        while exponent < 0 && digits.is_multiple_of(10) {
            (digits, exponent) = (digits / 10, if digits == 0 { 0 } else { exponent + 1 });
        }
        let places = u32::try_from(-exponent).unwrap_or(0);
        let scale = 10u64.saturating_pow(exponent.try_into().unwrap_or(0));
        Self { digits: digits.saturating_mul(scale), places, spelling }
    }

    pub fn read(text: &[u8]) -> Result<Self, Fault> {
        let magnitude = text.strip_prefix(b"-").or(text.strip_prefix("−".as_bytes()));
        let bare = magnitude.or(text.strip_prefix(b"+")).unwrap_or(text);
        let is_infinite = || [&b"inf"[..], b"infinity"].contains(&&bare.to_ascii_lowercase()[..]);
        let cause = match str::from_utf8(bare).ok().and_then(Self::unsigned) {
            Some(cost) if magnitude.is_none() || cost.digits == 0 => return Ok(cost),
            Some(_) => "is negative",
            None if text.is_empty() => return Err("the cost is missing".into()),
            None if is_missing(text) => "is a missing value",
            None if is_infinite() => "is infinite; leave the edge out",
            None => "is not a number",
        };
        Err(format!("the cost {} {cause}", quoted(text)).into())
    }

    fn unsigned(text: &str) -> Option<Self> {
        let (mantissa, exponent) = match text.split_once(['e', 'E']) {
            Some((mantissa, exponent)) => (mantissa, Some(exponent.parse::<i16>().ok()?)),
            None => (text, None),
        };
        let (whole, fraction) = mantissa.rsplit_once(['.', ',']).unwrap_or((mantissa, ""));
        let mark = mantissa[whole.len()..].chars().next();
        let named = |mark| if mark == ',' { Mark::Comma } else { Mark::Point };
        let shown = mark.map_or(Spelling::Plain, |mark| Spelling::Shows(named(mark)));
        let scale = exponent.unwrap_or(0).into();
        if whole.bytes().all(|byte| byte.is_ascii_digit()) {
            let may_be_thousands = exponent.is_none()
                && fraction.len() == 3
                && (1..=3).contains(&whole.len())
                && !whole.starts_with('0');
            let doubt = mark.filter(|_| may_be_thousands).map(named).map(Spelling::Doubtful);
            Self::of_digits(whole, fraction, scale, doubt.unwrap_or(shown))
        } else if let Some(digits) = ungrouped(mantissa) {
            let other = mark.map(|mark| if mark == ',' { Mark::Point } else { Mark::Comma });
            Self::of_digits(&digits, "", scale, other.map_or(Spelling::Plain, Spelling::Shows))
        } else {
            let digits = ungrouped(whole).filter(|_| !mark.is_some_and(|it| whole.contains(it)))?;
            Self::of_digits(&digits, fraction, scale, shown)
        }
    }

    fn of_digits(whole: &str, fraction: &str, exponent: i64, spelling: Spelling) -> Option<Self> {
        let (mut digits, mut exponent) = (0, exponent - fraction.len() as i64);
        for byte in whole.bytes().chain(fraction.bytes()) {
            let digit = char::from(byte).to_digit(10)?;
            // Nineteen digits hold every whole cost that can fit.
            match digits < 10u64.pow(18) {
                true => digits = 10 * digits + u64::from(digit),
                false => exponent += 1,
            }
        }
        let exact = Self::new(digits, exponent, spelling);
        let len = exact.digits.checked_ilog10().map_or(0, |log| log + 1);
        let noise = if exact.places > 0 { len.saturating_sub(SIGNIFICANT_DIGITS) } else { 0 };
        (whole.len() + fraction.len() > 0).then(|| exact.without_last(noise))
    }

    /// Rounded to at most so many places. A half goes up.
    #[inline]
    pub fn rounded(self, places: u32) -> Self {
        self.without_last(self.places.saturating_sub(places))
    }

    #[inline]
    fn without_last(self, dropped: u32) -> Self {
        let Some(all_but_one) = dropped.checked_sub(1) else { return self };
        let tenths = 10u64.checked_pow(all_but_one).map_or(0, |unit| self.digits / unit);
        let exponent = i64::from(dropped) - i64::from(self.places);
        Self::new(tenths / 10 + u64::from(tenths % 10 >= 5), exponent, self.spelling)
    }

    /// The cost in units of 10^-`places`, which are at least its own, if that fits.
    #[inline]
    pub fn units(self, places: u32) -> Option<u64> {
        let units = self.digits.saturating_mul(10u64.saturating_pow(places - self.places));
        (units <= i64::MAX as u64).then_some(units)
    }
}
