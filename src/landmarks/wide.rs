//! A breadth-first search from [`LANES`] hubs at once, with a bit for each.
//!
//! It needs no labels. Instead it follows the covered routes too, and so learns which nodes they
//! cover. That suits the first hubs, which are in many labels.

use std::array::from_fn;
use std::mem::take;
use std::ops::Range;

use prefetch_index::prefetch_index;

use super::fill::{Finds, Work};
use crate::error::Result;
use crate::graph::Adjacency;
use crate::support::huge::HugePageArray;
use crate::support::progress::Progress;

pub(super) const LANES: usize = 256;
/// After a level with an arc for each this many nodes, it is quicker to look at every node than to
/// list those that the arcs reach.
const NODES_PER_ARC: usize = 4;
/// How many arcs ahead the search prefetches.
const LOOKAHEAD: usize = 24;
/// The search asks whether to stop each time it has passed this many arcs.
const ARCS_PER_POLL: u64 = 1 << 20;

/// A bit for each hub of the batch.
type Bits = [u64; LANES / 64];
const NONE: Bits = [0; _];

/// The routes of one kind, covered or not, on their way from one level to the next.
struct Wave {
    /// Each node of the last level, and the hubs whose routes first reached it there.
    frontier: Vec<(u32, Bits)>,
    /// For each node, the hubs whose routes arrive there in the next level.
    arrivals: HugePageArray<Bits>,
}

pub(super) struct WideSearch<'a> {
    arcs: &'a Adjacency,
    /// For each node, the hubs that have reached it.
    seen: HugePageArray<Bits>,
    /// The routes that have passed no node higher than their hub, and those that have.
    open: Wave,
    covered: Wave,
}

impl<'a> WideSearch<'a> {
    /// About the memory that a search takes for each node.
    pub const BYTES_PER_NODE: u64 = 200;

    pub fn new(arcs: &'a Adjacency) -> Self {
        let bits = || HugePageArray::zeroed(arcs.nodes());
        let wave = || Wave { frontier: Vec::new(), arrivals: bits() };
        Self { arcs, seen: bits(), open: wave(), covered: wave() }
    }

    /// Finds all entries for up to [`LANES`] `hubs`.
    pub fn run(
        &mut self,
        hubs: Range<u32>,
        finds: &mut Finds,
        progress: &dyn Progress,
    ) -> Result<Work> {
        let arcs = self.arcs;
        self.seen.fill(NONE);
        for (lane, hub) in hubs.clone().enumerate() {
            self.open.arrivals[hub as usize][lane / 64] = 1 << (lane % 64);
        }
        // The nodes that may have arrivals. A node may be listed twice.
        let mut reached: Vec<u32> = hubs.clone().collect();
        // Clearing `seen` is work too, and keeps the batches from taking quadratic time.
        let (mut distance, mut work) = (0, Work { arcs: arcs.nodes() as u64 / 2, tests: 0 });
        while !reached.is_empty() {
            self.settle(&reached, hubs.start);
            // A hub is done once all its routes of a level are covered.
            let mut live = NONE;
            for &(node, open) in &self.open.frontier {
                live = or(live, open);
                finds.add(node, distance, hubs.start, &open);
                let entries: u32 = open.iter().map(|word| word.count_ones()).sum();
                work.tests += u64::from(entries) * arcs.range(node).len() as u64;
            }
            let passed = self.open.spread(arcs, live) + self.covered.spread(arcs, live);

            reached.clear();
            if passed > arcs.nodes() / NODES_PER_ARC {
                reached.extend(0..arcs.nodes() as u32);
            } else {
                for &(node, _) in self.open.frontier.iter().chain(&self.covered.frontier) {
                    reached.extend(arcs.heads_of(node));
                }
            }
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
            let by_covered = take(&mut covered_at[index]);
            let new = without(or(take(&mut open_at[index]), by_covered), seen[index]);
            seen[index] = or(seen[index], new);
            let still_open = without(new, or(by_covered, hubs_below(node, first_hub)));
            if any(still_open) {
                open.frontier.push((node, still_open));
            }
            if any(without(new, still_open)) {
                covered.frontier.push((node, without(new, still_open)));
            }
        }
    }
}

impl Wave {
    /// Follows the frontier's arcs for the hubs that are `live`, and drops the nodes that have none
    /// of those. Returns the number of arcs.
    fn spread(&mut self, arcs: &Adjacency, live: Bits) -> usize {
        let (arrivals, mut passed) = (&mut self.arrivals[..], 0);
        self.frontier.retain(|&(node, hubs)| {
            let hubs: Bits = from_fn(|word| hubs[word] & live[word]);
            if !any(hubs) {
                return false;
            }
            for arc in arcs.range(node) {
                // A large frontier is in the order of the arcs, so later arcs are soon followed too.
                if let Some(&later) = arcs.heads.get(arc + LOOKAHEAD) {
                    prefetch_index(&*arrivals, later as usize);
                }
                let there = &mut arrivals[arcs.heads[arc] as usize];
                *there = or(*there, hubs);
            }
            passed += arcs.range(node).len();
            true
        });
        passed
    }
}

/// The hubs of the batch that starts at `first_hub` which are lower than `node`.
fn hubs_below(node: u32, first_hub: u32) -> Bits {
    match (node + 1).saturating_sub(first_hub) {
        0 => [u64::MAX; _],
        lane if lane >= LANES as u32 => NONE,
        lane => from_fn(|word| u64::MAX.unbounded_shl(lane.saturating_sub(64 * word as u32))),
    }
}

fn or(one: Bits, other: Bits) -> Bits {
    from_fn(|word| one[word] | other[word])
}

fn without(one: Bits, other: Bits) -> Bits {
    from_fn(|word| one[word] & !other[word])
}

fn any(bits: Bits) -> bool {
    bits.iter().fold(0, |all, word| all | word) != 0
}
