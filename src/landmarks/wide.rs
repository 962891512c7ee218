//! A breadth-first search from [`LANES`] hubs at once, with a bit for each.
//!
//! It needs no labels. Instead it follows the covered routes too, and so learns which nodes they
//! cover. That suits the first hubs, which are in many labels.

use std::array::from_fn;
use std::mem::replace;
use std::ops::Range;

use super::fill::{Finds, Work};
use crate::error::Result;
use crate::graph::Adjacency;
use crate::search::wave::{LANES, Lanes, Wave};
use crate::support::huge::HugePageArray;
use crate::support::progress::Progress;

/// The search asks whether to stop each time it has passed this many arcs.
const ARCS_PER_POLL: u64 = 1 << 20;

pub(super) struct WideSearch<'a> {
    arcs: &'a Adjacency,
    /// For each node, the hubs that have reached it.
    seen: HugePageArray<Lanes>,
    /// The routes that have passed no node higher than their hub, and those that have.
    open: Wave,
    covered: Wave,
}

impl<'a> WideSearch<'a> {
    /// About the memory that a search takes for each node.
    pub const BYTES_PER_NODE: u64 = 200;

    pub fn new(arcs: &'a Adjacency) -> Self {
        let (seen, wave) = (HugePageArray::zeroed(arcs.nodes()), || Wave::new(arcs.nodes()));
        Self { arcs, seen, open: wave(), covered: wave() }
    }

    /// Finds all entries for up to [`LANES`] `hubs`.
    pub fn run(
        &mut self,
        hubs: Range<u32>,
        finds: &mut Finds,
        progress: &dyn Progress,
    ) -> Result<Work> {
        let arcs = self.arcs;
        self.seen.fill(Lanes::NONE);
        for (lane, hub) in hubs.clone().enumerate() {
            self.open.arrivals[hub as usize] = Lanes::only(lane);
        }
        let mut reached: Vec<u32> = hubs.clone().collect();
        // Clearing `seen` is work too, and keeps the batches from taking quadratic time.
        let (mut distance, mut work) = (0, Work { arcs: arcs.nodes() as u64 / 2, tests: 0 });
        while !reached.is_empty() {
            self.settle(&reached, hubs.start);
            // A hub is done once all its routes of a level are covered.
            let mut live = Lanes::NONE;
            for &(node, open) in &self.open.frontier {
                live = live | open;
                finds.add(node, distance, hubs.start, &open.0);
                let entries: u32 = open.0.iter().map(|word| word.count_ones()).sum();
                work.tests += u64::from(entries) * arcs.range(node).len() as u64;
            }
            self.covered.narrow(live);
            let passed = self.open.spread(arcs) + self.covered.spread(arcs);
            Wave::list_reached(&[&self.open, &self.covered], arcs, passed, &mut reached);
            if work.arcs % ARCS_PER_POLL + passed as u64 >= ARCS_PER_POLL {
                progress.step(0)?;
            }
            (distance, work.arcs) = (distance + 1, work.arcs + passed as u64);
        }
        Ok(work)
    }

    /// Turns the arrivals at the `reached` nodes into the next frontiers.
    fn settle(&mut self, reached: &[u32], first_hub: u32) {
        let Self { seen, open, covered, .. } = self;
        open.frontier.clear();
        covered.frontier.clear();
        let (seen, open_at, covered_at) =
            (&mut seen[..], &mut open.arrivals[..], &mut covered.arrivals[..]);
        for &node in reached {
            let index = node as usize;
            let by_covered = replace(&mut covered_at[index], Lanes::NONE);
            let new = (replace(&mut open_at[index], Lanes::NONE) | by_covered) & !seen[index];
            seen[index] = seen[index] | new;
            let still_open = new & !(by_covered | hubs_below(node, first_hub));
            if still_open.any() {
                open.frontier.push((node, still_open));
            }
            if (new & !still_open).any() {
                covered.frontier.push((node, new & !still_open));
            }
        }
    }
}

/// The hubs of the batch that starts at `first_hub` which are lower than `node`.
fn hubs_below(node: u32, first_hub: u32) -> Lanes {
    match (node + 1).saturating_sub(first_hub) {
        0 => Lanes::ALL,
        lane if lane >= LANES as u32 => Lanes::NONE,
        lane => {
            Lanes(from_fn(|word| u64::MAX.unbounded_shl(lane.saturating_sub(64 * word as u32))))
        }
    }
}
