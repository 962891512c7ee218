//! The costs of all edges: which decimal mark they use, and the unit that holds them all.

use super::cost::Exact;
use crate::error::Setting::{self, Named};
use crate::error::{Error, Result};
use crate::graph::{Decimal, ImportNotes, Network};
use crate::rows::{DecimalMark, Fault, Spelling};

/// Unasked, rounding may change a cost by at most one part in this many.
const TOLERANCE: u128 = 1_000_000;
/// Rounding is worth a note if it changes a cost by more than one part in this many.
const NOTICEABLE: u128 = 1_000_000_000;
/// A fraction with more significant digits than this was computed, and not measured or typed.
const MEASURED_DIGITS: u32 = 12;
/// Stands for an infinite cost among the units.
pub(super) const NO_EDGE: u64 = u64::MAX;

#[derive(Debug, Default)]
pub(super) struct Costs {
    all: Vec<Exact>,
    /// For each mark, the place of the first cost which shows that it is the decimal mark.
    first_shown: [Option<u64>; 2],
    /// For each, the first cost in which it may mark thousands, after its place.
    first_doubt: [Option<(u64, Exact)>; 2],
    /// Whether the input is of a kind that has decimal commas more often than points.
    pub may_have_commas: bool,
}

impl Costs {
    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn get(&self, edge: usize) -> Option<Exact> {
        self.all.get(edge).copied()
    }

    /// A loop is ignored, so its cost must not decide the unit.
    #[inline]
    pub fn push(&mut self, cost: Exact, place: u64, is_loop: bool) {
        match cost.spelling {
            Spelling::Plain => {}
            Spelling::Shows(mark) => _ = self.first_shown[mark as usize].get_or_insert(place),
            Spelling::Doubtful(mark) => {
                _ = self.first_doubt[mark as usize].get_or_insert((place, cost))
            }
        }
        self.all.push(if is_loop && cost != Exact::ABSENT { Exact::whole(0) } else { cost });
    }

    /// Fails, with a cost's place, unless all costs agree on one decimal mark.
    pub fn check_marks(&self) -> Result<(), (u64, Fault)> {
        if let [Some(point), Some(comma)] = self.first_shown {
            let reason = "this cost has another decimal mark than an earlier one".to_owned();
            return Err((
                point.max(comma),
                Fault::advised(reason, "use one, and name it with {}", [Named("decimal_mark")]),
            ));
        }
        for mark in [DecimalMark::Point, DecimalMark::Comma] {
            let is_shown = |mark: DecimalMark| self.first_shown[mark as usize].is_some();
            let is_usual =
                mark == DecimalMark::Point && !self.may_have_commas && !is_shown(mark.other());
            if let Some((place, cost)) =
                self.first_doubt[mark as usize].filter(|_| !is_shown(mark) && !is_usual)
            {
                let small = Decimal { units: cost.digits.into(), places: cost.places as u8 };
                let reason = format!("the cost may be {small} or {}", cost.units(3).unwrap_or(0));
                let marks = [".", ","].map(|mark| Setting::to("decimal_mark", mark));
                return Err((
                    place,
                    Fault::advised(
                        reason,
                        "say which mark is the decimal one, with {} or {}",
                        marks,
                    ),
                ));
            }
        }
        Ok(())
    }

    /// Calls `make` with the costs' fewest places and with each in those units. They are rounded to
    /// `decimals`, or else to the most places that fit, if that hardly changes them.
    pub fn into_network(
        mut self,
        decimals: Option<u8>,
        make: impl Fn(u8, &[u64]) -> Result<Network>,
    ) -> Result<Network> {
        let wanted = self.most_places(decimals.map_or(u32::MAX, u32::from));
        let mut finite = self.all.iter().filter(|cost| !cost.is_infinite);
        let is_noted = |cost: &&Exact| cost.is_infinite && **cost != Exact::ABSENT;
        let infinite_edges = self.all.iter().filter(is_noted).count() as u64;
        let is_computed =
            |cost: &Exact| cost.places > 0 && cost.digits >= 10u64.pow(MEASURED_DIGITS);
        let has_long_fractions = self.all.iter().any(is_computed);
        let fits = |places, cost: &Exact| cost.rounded(places).units(places).is_some();
        let fitting = |limit: u32, cost| (0..=limit).rev().find(|&places| fits(places, cost));
        let places = finite.try_fold(wanted.min(u8::MAX.into()), fitting);
        let mut places = places.ok_or(Error::CostsTooLarge { decimals: None })?;
        loop {
            let is_rounded = places < wanted;
            let own = if is_rounded { self.most_places(places) } else { places };
            let changes_a_cost_by =
                |parts| is_rounded && !self.all.iter().all(|cost| is_close(*cost, places, parts));
            let is_far = is_rounded && decimals.is_some() || changes_a_cost_by(TOLERANCE);
            let notes = ImportNotes {
                is_rounded: changes_a_cost_by(NOTICEABLE),
                has_computed_costs: decimals.is_none() && (has_long_fractions || is_rounded),
                infinite_edges,
                first_word: None,
            };
            let units = |cost: &Exact| cost.rounded(own).units(own).unwrap_or(NO_EDGE);
            let units: Vec<u64> = self.all.iter().map(units).collect();
            // Sums may need fewer places still than single costs do, and only the graph can tell.
            // Where they cannot, it has better use for the memory.
            if 2 * units.iter().map(|&it| u128::from(it)).sum::<u128>() <= i64::MAX as u128 {
                self.all = Vec::new();
            }
            match make(own as u8, &units) {
                Err(Error::CostsTooLarge { decimals: Some(fewer) }) if u32::from(fewer) < own => {
                    places = fewer.into();
                }
                Ok(_) if is_far => {
                    return Err(Error::CostsTooLarge { decimals: Some(places as u8) });
                }
                made => {
                    let mut network = made?;
                    network.notes = notes;
                    return Ok(network);
                }
            }
        }
    }

    /// The most places that a cost has, once it is rounded to `limit`.
    fn most_places(&self, limit: u32) -> u32 {
        self.all.iter().map(|cost| cost.rounded(limit).places).max().unwrap_or(0)
    }
}

/// Whether rounding to `places` changes `cost` by at most one part in `parts`.
fn is_close(cost: Exact, places: u32, parts: u128) -> bool {
    let (digits, unit) =
        (u128::from(cost.digits), 10u128.saturating_pow(cost.places.saturating_sub(places)));
    (digits % unit).min(unit - digits % unit) * parts <= digits
}
