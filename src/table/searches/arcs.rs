//! The arcs of a table's graph, read in place by the search from both ends.

use prefetch_index::prefetch_index;

use crate::error::{Remedy, Result};
use crate::search::pair::{DenseSlots, Neighbours};
use crate::support::pages::Items;
use crate::table::Table;

/// It needs aligned arrays, which every table in format 5 has.
pub(super) struct StoredArcs<'a> {
    /// The arcs for the search from the start, and the reversed arcs for that from the goal.
    directions: [Direction<'a>; 2],
    nodes: u64,
    cost_bounds: [u64; 2],
}

/// The arrays of an [`Adjacency`](crate::graph::Adjacency), in little-endian order.
struct Direction<'a> {
    starts: Items<'a, u32>,
    heads: Items<'a, u32>,
    costs: Items<'a, u64>,
}

impl<'a> StoredArcs<'a> {
    pub fn new(table: &'a Table) -> Result<Self> {
        let directions = [false, true].map(|is_backward| {
            let [starts, heads, costs] = table.arc_arrays(is_backward);
            Direction { starts: starts.items(), heads: heads.items(), costs: costs.items() }
        });
        Ok(Self { directions, nodes: table.nodes().into(), cost_bounds: table.arc_cost_bounds()? })
    }
}

impl Neighbours for StoredArcs<'_> {
    type Slots = DenseSlots;

    #[inline(always)]
    fn arcs(&self, end: usize, node: u64, _: u64) -> Result<impl Iterator<Item = (u64, u64)>> {
        let Direction { starts, heads, costs } = &self.directions[end];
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
        let Direction { starts, heads, .. } = &self.directions[end];
        // Damage could only make the ends take other turns, so no checksum is needed.
        let start_of = |node| starts.unchecked.get(node).map_or(0, |&it| u32::from_le(it) as usize);
        let (first, end) = (start_of(node as usize), start_of(node as usize + 1));
        prefetch_index(heads.unchecked, first);
        end.saturating_sub(first)
    }

    #[inline(always)]
    fn may_pass(&self, _: usize, node: u64, _: u64, _: u64) -> Result<bool> {
        Ok(node < self.nodes)
    }

    fn cost_bounds(&self) -> [u64; 2] {
        self.cost_bounds
    }

    fn remedy() -> Remedy {
        Remedy::new("use a machine with more memory", [])
    }
}
