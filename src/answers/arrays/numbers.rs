//! Distances as the numbers of an array: their type, and what stands for a pair without a route.

use std::str::FromStr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::cells::Cell;
use crate::error::{Error, Result, Setting, quoted};
use crate::formats::{Column, Element, Values};
use crate::graph::Decimal;
use crate::table::Table;

/// The distance that an array gives a pair without a route.
///
/// Where none is chosen it is infinity, which loses every minimum. Whole distances are then floats,
/// unless every node reaches every other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unreachable {
    /// It keeps whole distances integers.
    Whole(i64),
    /// It makes all distances floats.
    Float(f64),
}

impl Unreachable {
    /// What `table`'s arrays use where `asked` was chosen. Its kind is that of all their distances.
    #[doc(hidden)]
    pub fn in_table(asked: Option<Self>, table: &Table) -> Result<Self> {
        Self::for_places(asked, table, table.decimals())
    }

    /// The same for numbers with these decimal `places`, such as second costs.
    pub(super) fn for_places(asked: Option<Self>, table: &Table, places: u8) -> Result<Self> {
        Ok(match asked {
            Some(asked) => asked.with_places(places),
            // No pair will need it.
            None if places == 0 && table.is_strongly_connected()? => Self::Whole(-1),
            None => Self::Float(f64::INFINITY),
        })
    }

    /// Turns each column of decimals into integers or floats, with this value for a missing one.
    /// It works in place.
    pub(super) fn fill_in(self, mut columns: Vec<Column>) -> Result<Vec<Column>> {
        for column in &mut columns {
            let Values::Decimals(units, scale) = &mut column.values else { continue };
            let unreachable = self.with_places(scale.places);
            let numbers = Distances::new(scale.places, unreachable);
            let mut bits = std::mem::take(units);
            for value in &mut bits {
                let ways = u64::from(*value != Values::MISSING);
                *value = numbers.bits(Cell { distance: *value, ways });
            }
            numbers.require_exact()?;
            column.values = match unreachable {
                Self::Whole(_) => Values::Integers(bytemuck::cast_vec(bits)),
                Self::Float(_) => Values::Floats(bytemuck::cast_vec(bits)),
            };
        }
        Ok(columns)
    }

    /// Numbers with decimal places are always floats.
    fn with_places(self, places: u8) -> Self {
        match self {
            Self::Whole(whole) if places > 0 => Self::Float(whole as f64),
            other => other,
        }
    }

    /// The type of a column of distances that uses it.
    pub(super) fn element(self) -> Element {
        if let Self::Whole(_) = self { Element::I64 } else { Element::F64 }
    }
}

/// Reads a number such as `-1`, `1e9`, `inf` or `nan`.
impl FromStr for Unreachable {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refused = |why| Err(Error::invalid(format!("{} {why}", quoted(text.as_bytes()))));
        match (text.parse(), text.parse::<f64>()) {
            (Ok(whole), _) => Ok(Self::Whole(whole)),
            (_, Ok(_)) if text.parse::<i128>().is_ok() => refused("does not fit in int64"),
            (_, Ok(float)) if float.fract() == 0.0 && float.abs() < i64::MAX as f64 => {
                Ok(Self::Whole(float as i64))
            }
            (_, Ok(float)) => Ok(Self::Float(float)),
            _ => refused("is no number to write for an unreachable pair"),
        }
    }
}

/// Turns cells into the bits of `i64` or `f64` distances.
pub(super) struct Distances {
    unreachable: Unreachable,
    decimals: u8,
    /// A whole distance that a float has rounded, or 0.
    rounded: AtomicU64,
}

impl Distances {
    pub fn new(decimals: u8, unreachable: Unreachable) -> Self {
        Self { unreachable, decimals, rounded: 0.into() }
    }

    #[inline(always)]
    pub fn bits(&self, cell: Cell) -> u64 {
        match (self.unreachable, cell.is_reachable(), self.decimals) {
            (Unreachable::Whole(_), true, _) => cell.distance,
            (Unreachable::Whole(whole), false, _) => whole as u64,
            (Unreachable::Float(float), false, _) => float.to_bits(),
            (_, _, 0) => {
                let float = cell.distance as i64 as f64;
                if cell.distance >> f64::MANTISSA_DIGITS > 0 && float as u64 != cell.distance {
                    self.rounded.store(cell.distance, Relaxed);
                }
                float.to_bits()
            }
            (_, _, places) => f64::from(Decimal { units: cell.distance.into(), places }).to_bits(),
        }
    }

    pub fn require_exact(self) -> Result<()> {
        let distance @ 1.. = self.rounded.into_inner() else { return Ok(()) };
        let cause = format!("a float cannot hold the distance {distance} exactly");
        Err(Error::advised(cause, "{} keeps integers", [Setting::to("unreachable", -1)]))
    }
}
