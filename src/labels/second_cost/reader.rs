//! Reads second costs off the labels.
//!
//! Each end is first *expanded*: its portals and its tail are merged into its best route to each
//! hub. The answer is the least second cost through the shared hubs that tie for the distance.

use std::ops::Range;

use super::{Costs, NO_ROUTE, SECOND_COST_ARRAYS, chain};
use crate::cells::Cell;
use crate::error::Result;
use crate::labels::reader::{LABELS, LabelReader, PORTAL_WORDS, PORTALS, Record};
use crate::support::pages::Array;
use crate::support::simd::dispatch;

/// A view of a graph's labels and of their second costs.
pub(crate) struct SecondCostReader<'a> {
    pub labels: LabelReader<'a>,
    /// For each side, the numbers beside its portals and those beside its labels.
    arrays: [[Numbers<'a>; 2]; 2],
}

/// An array with a second cost for each word of another array.
#[derive(Clone, Copy)]
struct Numbers<'a> {
    array: Array<'a>,
    /// Whether each has 64 bits, and not 32.
    is_wide: bool,
}

/// One end's best routes to its first hubs.
#[derive(Default)]
struct Expanded {
    distances: Vec<u64>,
    second_costs: Vec<u64>,
}

/// Gets the index of a column's node, and the second cost in each lane.
type ColumnVisitor<'a> = &'a mut dyn FnMut(usize, &[u64]) -> Result<()>;

impl Numbers<'_> {
    #[inline(always)]
    fn get(&self, index: usize) -> Result<u64> {
        match self.is_wide {
            true => self.array.items::<u64>().get(index),
            false => self.array.items::<u32>().get(index).map(u64::from),
        }
    }

    /// Visits the numbers at `range`, each with its place in that range.
    #[inline(always)]
    fn for_each(&self, range: Range<usize>, mut visit: impl FnMut(usize, u64)) -> Result<()> {
        if self.is_wide {
            let numbers = self.array.items::<u64>().slice(range)?;
            numbers.iter().enumerate().for_each(|(place, &number)| visit(place, number));
        } else {
            let numbers = self.array.items::<u32>().slice(range)?;
            numbers.iter().enumerate().for_each(|(place, &number)| visit(place, number.into()));
        }
        Ok(())
    }
}

impl<'a> SecondCostReader<'a> {
    pub fn new(labels: LabelReader<'a>, arrays: [Array<'a>; SECOND_COST_ARRAYS]) -> Self {
        let of_side = |side: usize| {
            // An undirected graph stores one direction, which then serves for both.
            let first = if labels.is_directed() { 2 * side } else { 0 };
            [(arrays[first], PORTALS), (arrays[first + 1], LABELS)].map(|(array, words)| Numbers {
                array,
                is_wide: array.len() > size_of::<u32>() * labels.word_count(words, side),
            })
        };
        Self { arrays: [of_side(0), of_side(1)], labels }
    }

    /// Sets `cells` to the answers for `pairs`, with the second costs in place of the distances.
    pub fn look_up(&self, pairs: &[(u32, u32)], cells: &mut [Cell]) -> Result<()> {
        let [mut source, mut target] = [Expanded::default(), Expanded::default()];
        for (&(n, k), cell) in pairs.iter().zip(cells) {
            let records = [self.labels.record(n, 0)?, self.labels.record(k, 1)?];
            let shared = self.labels.shared_hubs(records[0], records[1])?;
            self.expand(records[0], 0, shared, &mut source)?;
            self.expand(records[1], 1, shared, &mut target)?;
            *cell = match source.join(&target, shared) {
                u64::MAX => Cell::UNREACHABLE,
                distance => Cell { distance, ways: 1 },
            };
        }
        Ok(())
    }

    /// Visits the second costs between each of `columns` and all `lanes`, which are nodes of `side`.
    /// A pair without a route has `u64::MAX`.
    pub fn columns(
        &self,
        (side, lanes): (usize, &[u32]),
        columns: &[u32],
        visit: ColumnVisitor,
    ) -> Result<()> {
        let records = self.labels.records_of(side, lanes)?;
        let mut expanded = Vec::from_iter(records.iter().map(|_| Expanded::default()));
        for (&record, lane) in records.iter().zip(&mut expanded) {
            self.expand(record, side, usize::from(record.depth) + 1, lane)?;
        }
        let mut column = Expanded::default();
        let (mut shared, mut found) = (vec![0; lanes.len()], vec![0; lanes.len()]);
        for (index, &node) in columns.iter().enumerate() {
            let record = self.labels.record(node, 1 - side)?;
            for (shared, &lane) in shared.iter_mut().zip(&records) {
                *shared = self.labels.shared_hubs(lane, record)?;
            }
            let hubs = shared.iter().copied().max().unwrap_or(0);
            self.expand(record, 1 - side, hubs, &mut column)?;
            dispatch!(self.labels.level, _ => {
                for ((found, lane), &shared) in found.iter_mut().zip(&expanded).zip(&shared) {
                    *found = lane.join(&column, shared);
                }
            });
            visit(index, &found)?;
        }
        Ok(())
    }

    /// Sets `end` to the routes between the node that has `record` and its first `hubs` hubs.
    fn expand(&self, record: Record, side: usize, hubs: usize, end: &mut Expanded) -> Result<()> {
        let (labels, [of_portals, of_labels]) = (&self.labels, &self.arrays[side]);
        end.reset(hubs);
        let (distances, second_costs) = (&mut end.distances[..hubs], &mut end.second_costs[..hubs]);
        let mut offer = |hub: usize, route: Costs| {
            (distances[hub], second_costs[hub]) = route.min((distances[hub], second_costs[hub]));
        };
        for portal in labels.portals(record, side)? {
            let step = (labels.distance(portal.word), of_portals.get(portal.index)?);
            let entries = portal.label_start..portal.label_start + portal.hubs.min(hubs);
            let words = labels.words(LABELS, side, entries.clone())?;
            of_labels.for_each(entries, |hub, second_cost| {
                offer(hub, chain(step, (labels.distance(words.get(hub)), second_cost)));
            })?;
        }
        let tail_start = record.start as usize + PORTAL_WORDS * usize::from(record.portals);
        for (hub, index) in (record.labelled_hubs()..hubs).zip(tail_start..) {
            // The last hub is the node itself, which has no word.
            if hub == usize::from(record.depth) {
                offer(hub, (0, 0));
            } else {
                let word = labels.words(PORTALS, side, index..index + 1)?.get(0);
                offer(hub, (labels.distance(word), of_portals.get(index)?));
            }
        }
        Ok(())
    }
}

impl Expanded {
    /// Leaves `hubs` hubs without a route.
    fn reset(&mut self, hubs: usize) {
        self.distances.clear();
        self.distances.resize(hubs, NO_ROUTE.0);
        self.second_costs.clear();
        self.second_costs.resize(hubs, NO_ROUTE.1);
    }

    /// The second cost between this end and `other`, which share `hubs` hubs. It is `u64::MAX` if
    /// there is no route.
    #[inline(always)]
    fn join(&self, other: &Self, hubs: usize) -> u64 {
        let sum = |(own, others): (&u64, &u64)| own.saturating_add(*others);
        let distances = self.distances.iter().zip(&other.distances).take(hubs).map(sum);
        let least = distances.clone().fold(u64::MAX, u64::min);
        let second_costs = self.second_costs.iter().zip(&other.second_costs).map(sum);
        let if_tied = |(distance, cost)| if distance == least { cost } else { u64::MAX };
        let found = distances.zip(second_costs).map(if_tied).fold(u64::MAX, u64::min);
        // Only damage gives a route a second cost above 63 bits.
        if least == u64::MAX { least } else { found.min(i64::MAX as u64) }
    }
}
