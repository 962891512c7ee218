//! Breadth-first search from 64 near sources at once, a level at a time.
//!
//! Each node has a bit for each source, which says that the source has reached it (Then and others,
//! "The More the Merrier", VLDB 2015). In a small world the sources reach a node on two or three
//! levels between them, so its arcs are followed that often and not 64 times. Ways are a vector for
//! each node, added up under the mask of the lanes that an arc is the first to bring. A small
//! frontier pushes along its arcs; from a large one, each unfinished node pulls.

use fearless_simd::prelude::*;

use super::SearchSpace;
use super::method::{TileKernel, TimeLimit};
use super::space::Renumbered;
use super::wide::{self, Failure, Vectorised};
use crate::error::{Error, Result};
use crate::graph::Adjacency;
use crate::lane_rows::{Column, LaneCellsMut, Mask, SIDE, Vector, prefetch};
use crate::support::lane::Lane;

/// An arc costs about so many times as much to push along as to pull along.
const PUSH_COST: usize = 3;
/// With no more visits than this to a node, on average, the graph is a small world.
const FEW_VISITS: usize = 4;

/// A pull lists about so many arcs before it adds their ways, fetching so many of them ahead.
const OFFERS_AT_ONCE: usize = 2048;
const AHEAD: usize = 48;

pub(super) fn for_tiles(space: &SearchSpace) -> Result<TileKernel> {
    space.graph.uniform_cost().ok_or(Error::Unsuited { kernel: "levels", need: "equal costs" })?;
    Ok(wide::offer::<Search>(space, 36))
}

/// The first three hold a bit for each lane of each node.
#[derive(Default)]
struct Search {
    /// Reached before this level, on the last level, and on this one.
    seen: Vec<u64>,
    frontier: Vec<u64>,
    gained: Vec<u64>,
    /// The nodes that have bits in `frontier`, and those that have some in `gained`.
    active: Vec<u32>,
    fresh: Vec<u32>,
    /// The predecessors that bring something to some fresh nodes, and where those of each end.
    offers: Vec<u32>,
    ends: Vec<usize>,
    visits: usize,
}

impl Vectorised for Search {
    fn new(space: &SearchSpace) -> Self {
        let (bits, backward) = (vec![0; space.graph.positions()], &space.renumbered().backward);
        let most_arcs = (0..bits.len() as u32).map(|node| backward.heads_of(node).len()).max();
        let offers = vec![0; OFFERS_AT_ONCE + most_arcs.unwrap_or(0) + AHEAD];
        Self { seen: bits.clone(), frontier: bits.clone(), gained: bits, offers, ..Self::default() }
    }

    #[inline(always)]
    fn search<S: Simd, L: Lane>(
        &mut self,
        simd: S,
        Renumbered { forward, backward, .. }: &Renumbered,
        sources: &[u32],
        labels: LaneCellsMut<L>,
        limit: &TimeLimit,
    ) -> Result<(), Failure> {
        self.seen.fill(0);
        self.visits = 0;
        self.fresh.drain(..).for_each(|node| self.gained[node as usize] = 0);
        for (lane, &source) in sources.iter().enumerate() {
            self.gained[source as usize] = 1 << lane;
            self.fresh.push(source);
        }
        let all = u64::MAX >> (SIDE - sources.len());
        let (mut distance, mut unfinished_arcs) = (0u64, backward.arcs());
        while !self.fresh.is_empty() {
            let value = L::saturating_from(distance);
            if value == L::FULL {
                return Err(Failure::Overflow);
            }
            self.active.drain(..).for_each(|node| self.frontier[node as usize] = 0);
            std::mem::swap(&mut self.active, &mut self.fresh);
            self.visits += self.active.len();
            let (mut live, mut frontier_arcs) = (0, 0);
            for (index, &node) in self.active.iter().enumerate() {
                let later = self.active.get(index + AHEAD).map_or(node, |&later| later);
                prefetch(labels.distances, later);
                let at = node as usize;
                let lanes = std::mem::take(&mut self.gained[at]);
                (self.frontier[at], self.seen[at]) = (lanes, self.seen[at] | lanes);
                set_lanes(simd, &mut labels.distances[at], lanes, value);
                labels.is_touched[at / SIDE] = true;
                live |= lanes;
                frontier_arcs += forward.heads_of(node).len();
                unfinished_arcs -=
                    usize::from(self.seen[at] == all) * backward.heads_of(node).len();
            }

            let should_pull = PUSH_COST * frontier_arcs > unfinished_arcs + self.seen.len();
            let has_overflowed = match (should_pull, &mut labels.ways[..]) {
                (true, []) => self.pull_bits(backward, live),
                (true, ways) => self.pull(simd, backward, live, ways),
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

    fn is_unrivalled(&self) -> bool {
        self.visits <= FEW_VISITS * self.seen.iter().filter(|&&lanes| lanes != 0).count()
    }
}

/// Each of these finds the next level, and returns whether a count has overflowed.
impl Search {
    #[inline(always)]
    fn push<S: Simd, L: Lane>(
        &mut self,
        simd: S,
        forward: &Adjacency,
        ways: &mut [Column<L>],
    ) -> bool {
        let mut highest = Vector::<S, L>::splat(simd, L::default());
        for (index, &node) in self.active.iter().enumerate() {
            if let Some(&later) = self.active.get(index + AHEAD).filter(|_| !ways.is_empty()) {
                prefetch(ways, later);
            }
            let (lanes, own) = (self.frontier[node as usize], ways.get(node as usize).copied());
            let heads = forward.heads_of(node);
            for (arc, &next) in heads.iter().enumerate() {
                if let Some(&later) = heads.get(arc + AHEAD / 2).filter(|_| own.is_some()) {
                    prefetch(ways, later);
                }
                let gain = lanes & !self.seen[next as usize];
                if gain == 0 {
                    continue;
                }
                if self.gained[next as usize] == 0 {
                    self.fresh.push(next);
                }
                self.gained[next as usize] |= gain;
                if let Some(own) = &own {
                    add_lanes(simd, &mut ways[next as usize], own, gain);
                    highest = highest_of(simd, &ways[next as usize], highest);
                }
            }
        }
        highest.reduce_max() == L::FULL
    }

    #[inline(always)]
    fn pull<S: Simd, L: Lane>(
        &mut self,
        simd: S,
        backward: &Adjacency,
        live: u64,
        ways: &mut [Column<L>],
    ) -> bool {
        let mut highest = Vector::<S, L>::splat(simd, L::default());
        let mut next = 0;
        while next < self.seen.len() {
            let (first, mut start) = (self.fresh.len(), 0);
            next = self.list_offers(backward, live, next);
            let (frontier, offers) = (&self.frontier[..], &self.offers[..]);
            for (&node, &end) in self.fresh[first..].iter().zip(&self.ends) {
                let (gain, mut sum) = (self.gained[node as usize], ways[node as usize]);
                for (&before, &later) in offers[start..end].iter().zip(&offers[start + AHEAD..]) {
                    prefetch(ways, later);
                    let lanes = frontier[before as usize] & gain;
                    add_lanes(simd, &mut sum, &ways[before as usize], lanes);
                }
                highest = highest_of(simd, &sum, highest);
                (ways[node as usize], start) = (sum, end);
            }
        }
        highest.reduce_max() == L::FULL
    }

    /// Finds what the nodes from `first` on gain and from where, until the list is full. Returns the
    /// node to go on with.
    #[inline(never)]
    fn list_offers(&mut self, backward: &Adjacency, live: u64, first: usize) -> usize {
        let (frontier, offers, mut count) = (&self.frontier[..], &mut self.offers[..], 0);
        self.ends.clear();
        for (node, seen) in self.seen.iter().enumerate().skip(first).filter(|it| live & !it.1 != 0)
        {
            if count >= OFFERS_AT_ONCE {
                return node;
            }
            // Which arcs bring something cannot be predicted, so they are listed without a branch.
            let mut gain = 0;
            for &before in backward.heads_of(node as u32) {
                let lanes = frontier[before as usize] & !seen;
                offers[count] = before;
                count += usize::from(lanes != 0);
                gain |= lanes;
            }
            if gain != 0 {
                self.gained[node] = gain;
                self.fresh.push(node as u32);
                self.ends.push(count);
            }
        }
        self.seen.len()
    }

    /// Without counts, a node is done as soon as every lane has come.
    #[inline(never)]
    fn pull_bits(&mut self, backward: &Adjacency, live: u64) -> bool {
        let Self { seen, frontier, gained, fresh, .. } = self;
        let frontier = &frontier[..];
        for (node, wanted) in
            seen.iter().map(|seen| live & !seen).enumerate().filter(|it| it.1 != 0)
        {
            let mut missing = wanted;
            for before in backward.heads_of(node as u32).chunks(16) {
                missing &=
                    !before.iter().fold(0, |lanes, &before| lanes | frontier[before as usize]);
                if missing == 0 {
                    break;
                }
            }
            if missing != wanted {
                gained[node] = wanted & !missing;
                fresh.push(node as u32);
            }
        }
        false
    }
}

#[inline(always)]
fn set_lanes<S: Simd, L: Lane>(simd: S, column: &mut Column<L>, lanes: u64, value: L) {
    let value = Vector::<S, L>::splat(simd, value);
    for first in Column::<L>::vectors::<S>() {
        let mask = Mask::<S, L>::from_bitmask(simd, lanes >> first);
        column.store::<S>(first, mask.select(value, column.load(simd, first)));
    }
}

#[inline(always)]
fn add_lanes<S: Simd, L: Lane>(simd: S, sum: &mut Column<L>, more: &Column<L>, lanes: u64) {
    let zero = Vector::<S, L>::splat(simd, L::default());
    for first in Column::<L>::vectors::<S>() {
        let added =
            Mask::<S, L>::from_bitmask(simd, lanes >> first).select(more.load(simd, first), zero);
        sum.store::<S>(first, sum.load(simd, first).saturating_add(added));
    }
}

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
