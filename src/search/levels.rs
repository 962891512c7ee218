//! The `levels` kernel: breadth-first search from 64 near sources at once, a level at a time.
//!
//! This is the multi-source BFS of Then and others ("The More the Merrier", VLDB 2015). Each node
//! has a bit for each source, which says that the source has reached the node. In a small world,
//! all the sources reach a node within two or three levels. So the node's arcs are followed two or
//! three times, and not 64 times.
//!
//! Each node also has a vector of ways. An arc adds the ways of its tail to those of its head, in
//! the lanes that reach the head for the first time on this level.
//!
//! The search is direction-optimising (Beamer, Asanović and Patterson, SC 2012). A small frontier
//! *pushes* along its arcs. When the frontier is large, each unfinished node *pulls* from its
//! predecessors instead.

use fearless_simd::prelude::*;

use super::SearchSpace;
use super::method::{TileKernel, TimeLimit};
use super::space::Renumbered;
use super::wide::{self, Failure, VectorKernel};
use crate::cells::lanes::{Column, LaneCellsMut, Mask, SIDE, Vector, prefetch};
use crate::error::{Error, Result};
use crate::graph::Adjacency;
use crate::support::lane::Lane;

/// Pushing along an arc costs about this many times as much as pulling along it.
const PUSH_COST: usize = 3;
/// A graph counts as a small world if its nodes are on this many levels or fewer, on average.
const FEW_VISITS: usize = 4;

/// A pull lists about this many arcs before it adds up their ways.
const OFFERS_AT_ONCE: usize = 2048;
/// How many nodes or arcs ahead their columns are prefetched.
const PREFETCH_AHEAD: usize = 48;
/// Without counts, a pull checks after this many arcs whether the node has all its lanes.
const ARCS_PER_CHECK: usize = 16;
/// The memory for each node, beside its distances and ways.
const NODE_BYTES: usize = 36;

pub(super) fn for_tiles(space: &SearchSpace) -> Result<TileKernel> {
    space.graph.uniform_cost().ok_or(Error::Unsuited { kernel: "levels", need: "equal costs" })?;
    Ok(wide::tile_kernel::<LevelSearch>(space, NODE_BYTES))
}

/// The buffers of the search. A `u64` holds a bit for each lane.
#[derive(Default)]
struct LevelSearch {
    /// For each node, the lanes that have reached it on the frontier's level or earlier.
    seen: Vec<u64>,
    /// For each node, the lanes that reached it on the frontier's level.
    frontier: Vec<u64>,
    /// For each node, the lanes that reach it on the next level, which is being found.
    gained: Vec<u64>,
    /// The nodes that have bits in `frontier`.
    frontier_nodes: Vec<u32>,
    /// The nodes that have bits in `gained`.
    gained_nodes: Vec<u32>,
    /// During a pull, the predecessors that bring lanes to some gained nodes, node after node.
    offers: Vec<u32>,
    /// Where the predecessors of each of those nodes end in `offers`.
    offer_ends: Vec<usize>,
    /// The sum of the sizes of all frontiers of the last search.
    visits: usize,
}

impl VectorKernel for LevelSearch {
    fn new(space: &SearchSpace) -> Self {
        let (bits, backward) = (vec![0; space.graph.positions()], &space.renumbered().backward);
        let most_arcs = (0..bits.len() as u32).map(|node| backward.heads_of(node).len()).max();
        let offers = vec![0; OFFERS_AT_ONCE + most_arcs.unwrap_or(0) + PREFETCH_AHEAD];
        Self { seen: bits.clone(), frontier: bits.clone(), gained: bits, offers, ..Self::default() }
    }

    #[inline(always)]
    fn search<S: Simd, L: Lane>(
        &mut self,
        simd: S,
        Renumbered { forward, backward, .. }: &Renumbered,
        sources: &[u32],
        cells: LaneCellsMut<L>,
        limit: &TimeLimit,
    ) -> Result<(), Failure> {
        self.seen.fill(0);
        self.visits = 0;
        self.gained_nodes.drain(..).for_each(|node| self.gained[node as usize] = 0);
        for (lane, &source) in sources.iter().enumerate() {
            self.gained[source as usize] = 1 << lane;
            self.gained_nodes.push(source);
        }
        let all_lanes = u64::MAX >> (SIDE - sources.len());
        let mut distance = 0u64;
        // The arcs into the nodes that some lane has yet to reach. A pull may follow them all.
        let mut unfinished_arcs = backward.arcs();
        while !self.gained_nodes.is_empty() {
            let value = L::saturating_from(distance);
            if value == L::FULL {
                return Err(Failure::Overflow);
            }
            // The gained nodes become the frontier, and get their distance.
            self.frontier_nodes.drain(..).for_each(|node| self.frontier[node as usize] = 0);
            std::mem::swap(&mut self.frontier_nodes, &mut self.gained_nodes);
            self.visits += self.frontier_nodes.len();
            // The lanes whose searches are still going on.
            let mut live_lanes = 0;
            let mut frontier_arcs = 0;
            for (index, &node) in self.frontier_nodes.iter().enumerate() {
                let later =
                    self.frontier_nodes.get(index + PREFETCH_AHEAD).map_or(node, |&later| later);
                prefetch(cells.distances, later);
                let at = node as usize;
                let lanes = std::mem::take(&mut self.gained[at]);
                (self.frontier[at], self.seen[at]) = (lanes, self.seen[at] | lanes);
                set_lanes(simd, &mut cells.distances[at], lanes, value);
                cells.is_touched[at / SIDE] = true;
                live_lanes |= lanes;
                frontier_arcs += forward.heads_of(node).len();
                unfinished_arcs -=
                    usize::from(self.seen[at] == all_lanes) * backward.heads_of(node).len();
            }

            let should_pull = PUSH_COST * frontier_arcs > unfinished_arcs + self.seen.len();
            // Without counts, `ways` is empty.
            let has_overflowed = match (should_pull, &mut cells.ways[..]) {
                (true, []) => self.pull_without_ways(backward, live_lanes),
                (true, ways) => self.pull(simd, backward, live_lanes, ways),
                (false, ways) => self.push(simd, forward, ways),
            };
            if has_overflowed {
                return Err(Failure::Overflow);
            } else if limit.is_over() {
                return Err(Failure::TooCostly);
            }
            distance += forward.costs[0];
        }
        Ok(())
    }

    fn is_clearly_fastest(&self) -> bool {
        self.visits <= FEW_VISITS * self.seen.iter().filter(|&&lanes| lanes != 0).count()
    }
}

/// `push`, `pull` and `pull_without_ways` each find the next level, and return whether a count has
/// overflowed.
impl LevelSearch {
    /// Follows the arcs that leave the frontier.
    #[inline(always)]
    fn push<S: Simd, L: Lane>(
        &mut self,
        simd: S,
        forward: &Adjacency,
        ways: &mut [Column<L>],
    ) -> bool {
        let mut highest = Vector::<S, L>::splat(simd, L::default());
        for (index, &node) in self.frontier_nodes.iter().enumerate() {
            if let Some(&later) =
                self.frontier_nodes.get(index + PREFETCH_AHEAD).filter(|_| !ways.is_empty())
            {
                prefetch(ways, later);
            }
            let (lanes, own_ways) =
                (self.frontier[node as usize], ways.get(node as usize).copied());
            let heads = forward.heads_of(node);
            for (arc, &next) in heads.iter().enumerate() {
                if let Some(&later) =
                    heads.get(arc + PREFETCH_AHEAD / 2).filter(|_| own_ways.is_some())
                {
                    prefetch(ways, later);
                }
                let gain = lanes & !self.seen[next as usize];
                if gain == 0 {
                    continue;
                }
                if self.gained[next as usize] == 0 {
                    self.gained_nodes.push(next);
                }
                self.gained[next as usize] |= gain;
                if let Some(own_ways) = &own_ways {
                    add_lanes(simd, &mut ways[next as usize], own_ways, gain);
                    highest = highest_of(simd, &ways[next as usize], highest);
                }
            }
        }
        highest.reduce_max() == L::FULL
    }

    /// Follows the arcs into the unfinished nodes. It first lists the useful arcs of some nodes, so
    /// that their ways can be prefetched, and then adds up those ways.
    #[inline(always)]
    fn pull<S: Simd, L: Lane>(
        &mut self,
        simd: S,
        backward: &Adjacency,
        live_lanes: u64,
        ways: &mut [Column<L>],
    ) -> bool {
        let mut highest = Vector::<S, L>::splat(simd, L::default());
        let mut next = 0;
        while next < self.seen.len() {
            let (first, mut start) = (self.gained_nodes.len(), 0);
            next = self.list_offers(backward, live_lanes, next);
            let (frontier, offers) = (&self.frontier[..], &self.offers[..]);
            for (&node, &end) in self.gained_nodes[first..].iter().zip(&self.offer_ends) {
                let (gain, mut sum) = (self.gained[node as usize], ways[node as usize]);
                for (&predecessor, &later) in
                    offers[start..end].iter().zip(&offers[start + PREFETCH_AHEAD..])
                {
                    prefetch(ways, later);
                    let lanes = frontier[predecessor as usize] & gain;
                    add_lanes(simd, &mut sum, &ways[predecessor as usize], lanes);
                }
                highest = highest_of(simd, &sum, highest);
                (ways[node as usize], start) = (sum, end);
            }
        }
        highest.reduce_max() == L::FULL
    }

    /// Finds the lanes that each node from `first` on gains, and lists the predecessors that bring
    /// them. Stops when `offers` is full, and returns the node to go on with.
    #[inline(never)]
    fn list_offers(&mut self, backward: &Adjacency, live_lanes: u64, first: usize) -> usize {
        let (frontier, offers, mut count) = (&self.frontier[..], &mut self.offers[..], 0);
        self.offer_ends.clear();
        let all_nodes = self.seen.iter().enumerate();
        for (node, seen) in all_nodes.skip(first).filter(|&(_, seen)| live_lanes & !seen != 0) {
            if count >= OFFERS_AT_ONCE {
                return node;
            }
            // Which arcs bring something cannot be predicted, so they are listed without a branch.
            let mut gain = 0;
            for &predecessor in backward.heads_of(node as u32) {
                let lanes = frontier[predecessor as usize] & !seen;
                offers[count] = predecessor;
                count += usize::from(lanes != 0);
                gain |= lanes;
            }
            if gain != 0 {
                self.gained[node] = gain;
                self.gained_nodes.push(node as u32);
                self.offer_ends.push(count);
            }
        }
        self.seen.len()
    }

    /// A pull that counts no ways. It leaves a node as soon as every missing lane has arrived.
    #[inline(never)]
    fn pull_without_ways(&mut self, backward: &Adjacency, live_lanes: u64) -> bool {
        let Self { seen, frontier, gained, gained_nodes, .. } = self;
        let frontier = &frontier[..];
        let wanted_lanes = seen.iter().map(|seen| live_lanes & !seen);
        for (node, wanted) in wanted_lanes.enumerate().filter(|&(_, wanted)| wanted != 0) {
            let mut missing = wanted;
            for chunk in backward.heads_of(node as u32).chunks(ARCS_PER_CHECK) {
                let arriving = chunk.iter().fold(0, |lanes, &tail| lanes | frontier[tail as usize]);
                missing &= !arriving;
                if missing == 0 {
                    break;
                }
            }
            if missing != wanted {
                gained[node] = wanted & !missing;
                gained_nodes.push(node as u32);
            }
        }
        false
    }
}

/// Sets `column` to `value` in the lanes that have a bit in `lanes`.
#[inline(always)]
fn set_lanes<S: Simd, L: Lane>(simd: S, column: &mut Column<L>, lanes: u64, value: L) {
    let value = Vector::<S, L>::splat(simd, value);
    for first in Column::<L>::vectors::<S>() {
        let mask = Mask::<S, L>::from_bitmask(simd, lanes >> first);
        column.store::<S>(first, mask.select(value, column.load(simd, first)));
    }
}

/// Adds `more` to `sum` in the lanes that have a bit in `lanes`. The sums saturate.
#[inline(always)]
fn add_lanes<S: Simd, L: Lane>(simd: S, sum: &mut Column<L>, more: &Column<L>, lanes: u64) {
    let zero = Vector::<S, L>::splat(simd, L::default());
    for first in Column::<L>::vectors::<S>() {
        let added =
            Mask::<S, L>::from_bitmask(simd, lanes >> first).select(more.load(simd, first), zero);
        sum.store::<S>(first, sum.load(simd, first).saturating_add(added));
    }
}

/// The lane-wise maximum of `highest` and all vectors of `column`.
#[inline(always)]
fn highest_of<S: Simd, L: Lane>(
    simd: S,
    column: &Column<L>,
    mut highest: Vector<S, L>,
) -> Vector<S, L> {
    for first in Column::<L>::vectors::<S>() {
        highest = highest.max(column.load(simd, first));
    }
    highest
}
