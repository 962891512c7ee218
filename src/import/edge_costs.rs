//! Holds the costs of all edges, and settles two things that depend on all of them.
//!
//! The first is the decimal mark: `1,250` is 1.25 in a file that also has `0,5`. The second is the
//! unit. A graph's costs are integers, so 0.5 and 1.25 become 50 and 125 *units* of 0.01.

use super::cost::ExactCost;
use crate::error::{Error, Result};
use crate::graph::{Decimal, ImportNotes};
use crate::rows::{Fault, MarkEvidence};

/// Rounding that the user has not asked for may change a cost by at most one part in this many.
const TOLERANCE: u128 = 1_000_000;
/// Rounding is worth a note if it changes a cost by more than one part in this many.
const NOTICEABLE: u128 = 1_000_000_000;
/// A fraction with more significant digits than this was computed, and not measured or typed.
pub(crate) const MEASURED_DIGITS: u32 = 12;
/// Stands for an infinite cost among the units.
pub(super) const NO_EDGE: u64 = u64::MAX;

/// The cost of each edge, in the order of the edges.
#[derive(Debug, Default)]
pub(super) struct EdgeCosts {
    all: Vec<ExactCost>,
    pub marks: MarkEvidence<ExactCost>,
}

impl EdgeCosts {
    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn get(&self, edge: usize) -> Option<ExactCost> {
        self.all.get(edge).copied()
    }

    /// Adds the next edge's cost. A loop is stored as free: the graph ignores loops, so their costs
    /// must not decide the unit.
    #[inline]
    pub fn push(&mut self, cost: ExactCost, place: u64, is_loop: bool) {
        self.marks.note(cost.spelling, place, cost);
        self.all.push(if is_loop && cost != ExactCost::ABSENT {
            ExactCost::whole(0)
        } else {
            cost
        });
    }

    /// Fails, with a cost's place, unless all costs agree on one decimal mark.
    pub fn check_marks(&self) -> Result<(), (u64, Fault)> {
        self.marks.check("cost", |cost| {
            let small = Decimal { units: cost.digits.into(), places: cost.places as u8 };
            // Three digits follow the mark, so in thousandths the cost is its other reading.
            format!("the cost may be {small} or {}", cost.units(3).unwrap_or(0))
        })
    }

    /// Chooses the unit, and calls `make` with its number of decimal places and with each cost in
    /// that unit. Returns what `make` has made, and the notes on the costs.
    ///
    /// The unit has the fewest places that hold every cost, after any rounding to `decimals`. If
    /// costs or their sums would then overflow, fewer places are tried. That extra rounding is
    /// refused if `decimals` was given, or if it changes a cost by more than [`TOLERANCE`] allows.
    pub fn settle_unit<T>(
        mut self,
        decimals: Option<u8>,
        make: impl Fn(u8, &[u64]) -> Result<T>,
    ) -> Result<(T, ImportNotes)> {
        let wanted_places = self.most_places(decimals.map_or(u32::MAX, u32::from));
        let mut finite = self.all.iter().filter(|cost| !cost.is_infinite);
        let is_noted = |cost: &&ExactCost| cost.is_infinite && **cost != ExactCost::ABSENT;
        let infinite_edges = self.all.iter().filter(is_noted).count() as u64;
        let is_computed =
            |cost: &ExactCost| cost.places > 0 && cost.digits >= 10u64.pow(MEASURED_DIGITS);
        let has_long_fractions = self.all.iter().any(is_computed);
        // Start from the most places at which every single cost fits.
        let fits = |places, cost: &ExactCost| cost.rounded(places).units(places).is_some();
        let fitting = |limit: u32, cost| (0..=limit).rev().find(|&places| fits(places, cost));
        let places = finite.try_fold(wanted_places.min(u8::MAX.into()), fitting);
        let mut places = places.ok_or(Error::CostsTooLarge { decimals: None })?;
        loop {
            let is_rounded = places < wanted_places;
            // Rounding may leave zeros at the end of every cost, and the unit need not hold those.
            let unit_places = if is_rounded { self.most_places(places) } else { places };
            let changes_a_cost_by =
                |parts| is_rounded && !self.all.iter().all(|cost| is_close(*cost, places, parts));
            let is_rounded_too_far =
                is_rounded && decimals.is_some() || changes_a_cost_by(TOLERANCE);
            let notes = ImportNotes {
                is_rounded: changes_a_cost_by(NOTICEABLE),
                has_computed_costs: decimals.is_none() && (has_long_fractions || is_rounded),
                infinite_edges,
                ..ImportNotes::default()
            };
            let units =
                |cost: &ExactCost| cost.rounded(unit_places).units(unit_places).unwrap_or(NO_EDGE);
            let units: Vec<u64> = self.all.iter().map(units).collect();
            // Sums may need fewer places than single costs do, which only `make` can tell. If even
            // twice the total fits, no second round will come, and `make` can use the memory.
            let total: u128 = units.iter().map(|&cost| u128::from(cost)).sum();
            if 2 * total <= i64::MAX as u128 {
                self.all = Vec::new();
            }
            match make(unit_places as u8, &units) {
                Err(Error::CostsTooLarge { decimals: Some(fewer) })
                    if u32::from(fewer) < unit_places =>
                {
                    places = fewer.into();
                }
                Ok(_) if is_rounded_too_far => {
                    return Err(Error::CostsTooLarge { decimals: Some(places as u8) });
                }
                made => return Ok((made?, notes)),
            }
        }
    }

    /// The most decimal places that any cost has, after rounding to `limit` places.
    fn most_places(&self, limit: u32) -> u32 {
        self.all.iter().map(|cost| cost.rounded(limit).places).max().unwrap_or(0)
    }
}

/// Whether rounding to `places` changes `cost` by at most one part in `parts`.
fn is_close(cost: ExactCost, places: u32, parts: u128) -> bool {
    let digits = u128::from(cost.digits);
    let step = 10u128.saturating_pow(cost.places.saturating_sub(places));
    let change = (digits % step).min(step - digits % step);
    change * parts <= digits
}
