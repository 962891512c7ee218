//! The arcs of a table's graph, read in place by the search from both ends.

use prefetch_index::prefetch_index;

use super::pruning::Pruning;
use crate::error::{Remedy, Result};
use crate::search::pair::{DenseSlots, Neighbours};
use crate::support::pages::Items;
use crate::table::Table;

/// It needs aligned arrays, which every table in format 5 has.
pub(super) struct StoredArcs<'a> {
    /// The arcs for the search from the start, and the reversed arcs for that from the goal.
    directions: [Direction<'a>; 2],
    nodes: u64,
    pruning: &'a Pruning,
    /// The first and the last of the pruning's components that a route may pass.
    components: [u32; 2],
    /// Whether `directions` have only the pruning's onward arcs.
    pub are_onward: bool,
    cost_bounds: [u64; 2],
}

/// The arrays of an [`Adjacency`](crate::graph::Adjacency), in little-endian order.
struct Direction<'a> {
    starts: Items<'a, u32>,
    heads: Items<'a, u32>,
    costs: Items<'a, u64>,
}

impl<'a> StoredArcs<'a> {
    /// All arcs of the table's graph.
    pub fn new(table: &'a Table, pruning: &'a Pruning) -> Result<Self> {
        let directions = [false, true].map(|is_backward| {
            let [starts, heads, costs] = table.arc_arrays(is_backward);
            Direction { starts: starts.items(), heads: heads.items(), costs: costs.items() }
        });
        let (nodes, cost_bounds) = (table.nodes().into(), table.arc_cost_bounds()?);
        Ok(Self {
            directions,
            nodes,
            pruning,
            components: [0, u32::MAX],
            are_onward: false,
            cost_bounds,
        })
    }

    /// Keeps only the onward arcs, if the pruning has any. They give distances and ways, but
    /// cannot be followed back to give routes.
    pub fn keep_onward(&mut self) {
        let onward_arcs = &self.pruning.onward_arcs;
        for (direction, onward) in self.directions.iter_mut().zip(onward_arcs.iter().cycle()) {
            [direction.starts, direction.heads] = onward.starts_and_heads();
            self.are_onward = true;
        }
    }

    /// Keeps the next search to the components that lie between those of its ends.
    pub fn keep_between(&mut self, ends: [u32; 2]) {
        self.components = ends.map(|end| *self.pruning.components.get(end as usize).unwrap_or(&0));
    }

    /// Where a node's arcs start. It skips the checksum, and so is good only for a hint.
    #[inline(always)]
    fn likely_start(&self, end: usize, node: u64) -> usize {
        let start = self.directions[end % 2].starts.unchecked.get(node as usize);
        start.map_or(0, |&start| u32::from_le(start) as usize)
    }
}

impl Neighbours for StoredArcs<'_> {
    type Slots = DenseSlots;

    #[inline(always)]
    fn arcs(&self, end: usize, node: u64, _: u64) -> Result<impl Iterator<Item = (u64, u64)>> {
        let Direction { starts, heads, costs } = &self.directions[end % 2];
        let bounds = starts.slice(node as usize..node as usize + 2)?;
        let range = u32::from_le(bounds[0]) as usize..u32::from_le(bounds[1]) as usize;
        let [least_cost, most_cost] = self.cost_bounds;
        // Where all arcs cost the same, no arc has a cost of its own.
        let costs = if least_cost == most_cost { &[] } else { costs.slice(range.clone())? };
        Ok(heads.slice(range)?.iter().enumerate().map(move |(place, &head)| {
            let cost = costs.get(place).map_or(least_cost, |&cost| u64::from_le(cost));
            (u32::from_le(head).into(), cost)
        }))
    }

    #[inline(always)]
    fn degree(&self, end: usize, node: u64) -> usize {
        self.likely_start(end, node + 1).saturating_sub(self.likely_start(end, node))
    }

    #[inline(always)]
    fn prefetch(&self, end: usize, node: u64) {
        let (heads, start) =
            (self.directions[end % 2].heads.unchecked, self.likely_start(end, node));
        // Most nodes' arcs lie within two cache lines.
        prefetch_index(heads, start);
        prefetch_index(heads, start + 16);
    }

    #[inline(always)]
    fn may_pass(&self, _: usize, node: u64, _: u64, _: u64) -> Result<bool> {
        let ([first, last], component) =
            (self.components, self.pruning.components.get(node as usize));
        Ok(node < self.nodes && component.is_none_or(|it| (first..=last).contains(it)))
    }

    fn cost_bounds(&self) -> [u64; 2] {
        self.cost_bounds
    }

    fn remedy() -> Remedy {
        Remedy::new("use a machine with more memory", [])
    }
}
