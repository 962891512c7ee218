//! The lanes kernel on tiles, where every node has a label of its own.
//!
//! One heap orders the nodes by the first lane to arrive (Yanagisawa, IPDPS 2010). A scan computes
//! a node's label afresh from all its predecessors, which never counts a way twice, and queues the
//! successors that a changed lane can improve or tie. Near sources mostly agree on the order of the
//! nodes, so on roads each is scanned little more than once.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fearless_simd::prelude::*;

use crate::lane_rows::{Column, LaneCellsMut, SIDE, Vector, prefetch};
use crate::search::SearchSpace;
use crate::search::method::TimeLimit;
use crate::search::space::Renumbered;
use crate::search::wide::{Failure, Vectorised};
use crate::support::lane::Lane;

const NOT_QUEUED: u64 = u64::MAX;
/// How many scans pass between two looks at the clock.
const SCANS_PER_LOOK: u32 = 512;

pub(super) struct Heap {
    /// A key above its node. A node that has been queued again leaves a stale entry.
    heap: BinaryHeap<Reverse<u128>>,
    keys: Vec<u64>,
    /// Which nodes have been scanned. The labels of the others need not be fetched.
    is_labelled: Vec<bool>,
}

impl Vectorised for Heap {
    fn new(space: &SearchSpace) -> Self {
        let nodes = space.graph.positions();
        Self {
            heap: BinaryHeap::new(),
            keys: vec![NOT_QUEUED; nodes],
            is_labelled: vec![false; nodes],
        }
    }

    #[inline(always)]
    fn search<S: Simd, L: Lane>(
        &mut self,
        simd: S,
        graph: &Renumbered,
        sources: &[u32],
        mut labels: LaneCellsMut<L>,
        limit: &TimeLimit,
    ) -> Result<(), Failure> {
        self.heap.drain().for_each(|Reverse(entry)| self.keys[entry as u32 as usize] = NOT_QUEUED);
        self.is_labelled.fill(false);
        sources.iter().for_each(|&source| self.is_labelled[source as usize] = true);
        for &source in sources {
            let own = labels.distances[source as usize];
            self.offer(simd, graph, source, &own, &labels)?;
        }
        let mut scans = 0u32;
        while let Some(Reverse(entry)) = self.heap.pop() {
            let node = entry as u32;
            if std::mem::replace(&mut self.keys[node as usize], NOT_QUEUED) == NOT_QUEUED {
                continue;
            }
            scans = scans.wrapping_add(1);
            if scans.is_multiple_of(SCANS_PER_LOOK) && limit.is_over() {
                return Err(Failure::TooCostly);
            }

            let changed = recompute(simd, graph, node, sources, &self.is_labelled, &mut labels)?;
            self.is_labelled[node as usize] = true;
            self.offer(simd, graph, node, &changed, &labels)?;
        }
        Ok(())
    }
}

impl Heap {
    /// Queues the successors of `node` that its `changed` distances matter to.
    #[inline(always)]
    fn offer<S: Simd, L: Lane>(
        &mut self,
        simd: S,
        graph: &Renumbered,
        node: u32,
        changed: &Column<L>,
        labels: &LaneCellsMut<L>,
    ) -> Result<(), Failure> {
        let (zero, full) =
            (Vector::<S, L>::splat(simd, L::default()), Vector::<S, L>::splat(simd, L::FULL));
        let (mut nearest, mut furthest) = (full, zero);
        for first in Column::<L>::vectors::<S>() {
            let distances = changed.load(simd, first);
            nearest = nearest.min(labels.distances[node as usize].load(simd, first));
            furthest = furthest.max(distances.simd_eq(full).select(zero, distances));
        }
        let (nearest, furthest): (u64, u64) =
            (nearest.reduce_min().into(), furthest.reduce_max().into());
        // Without counts a tie changes nothing.
        let margin = u64::from(labels.ways.is_empty());
        for (next, cost) in graph.forward.of(node) {
            if furthest.saturating_add(cost + margin) >= L::FULL.into() {
                return Err(Failure::Overflow);
            }
            let key = nearest + cost;
            if key >= self.keys[next as usize] {
                continue;
            }
            let mut matters = !self.is_labelled[next as usize];
            if matters {
                prefetch(labels.distances, next);
                prefetch(labels.ways, next);
            } else {
                let (held, mut lanes) = (&labels.distances[next as usize], full.simd_ne(full));
                for first in Column::<L>::vectors::<S>() {
                    let offered =
                        changed.load(simd, first).saturating_add(L::saturating_from(cost + margin));
                    lanes |= offered.simd_le(held.load(simd, first)) & offered.simd_ne(full);
                }
                matters = lanes.any_true();
            }
            if matters {
                self.keys[next as usize] = key;
                self.heap.push(Reverse(u128::from(key) << 64 | u128::from(next)));
            }
        }
        Ok(())
    }
}

/// Gives `node` the label that its predecessors add up to. Returns the distances of the lanes that
/// this changes, with `FULL` in the others.
#[inline(always)]
fn recompute<S: Simd, L: Lane>(
    simd: S,
    graph: &Renumbered,
    node: u32,
    sources: &[u32],
    is_labelled: &[bool],
    LaneCellsMut { distances, ways, is_touched }: &mut LaneCellsMut<L>,
) -> Result<Column<L>, Failure> {
    let (zero, full) =
        (Vector::<S, L>::splat(simd, L::default()), Vector::<S, L>::splat(simd, L::FULL));
    let (at, mut best) = (node as usize, distances[node as usize]);
    let labelled = graph.backward.of(node).filter(|&(before, _)| is_labelled[before as usize]);
    for (before, cost) in labelled.clone() {
        for first in Column::<L>::vectors::<S>() {
            let offered = distances[before as usize]
                .load(simd, first)
                .saturating_add(L::saturating_from(cost));
            best.store::<S>(first, best.load(simd, first).min(offered));
        }
    }
    let mut changed = Column::FULL;
    let mut nearest = full;
    for first in Column::<L>::vectors::<S>() {
        let own = best.load(simd, first);
        nearest = nearest.min(own);
        changed.store::<S>(first, own.simd_eq(distances[at].load(simd, first)).select(full, own));
    }
    (distances[at], is_touched[at / SIDE]) = (best, true);
    if ways.is_empty() {
        return Ok(changed);
    }

    let mut sum = Column::zero();
    if nearest.simd_eq(zero).any_true() {
        sum = Column(std::array::from_fn(|lane| L::from(sources.get(lane) == Some(&node))));
    }
    for (before, cost) in labelled {
        let (offers, arriving) = (&distances[before as usize], &ways[before as usize]);
        for first in Column::<L>::vectors::<S>() {
            let offered = offers.load(simd, first).saturating_add(L::saturating_from(cost));
            let added =
                offered.simd_eq(best.load(simd, first)).select(arriving.load(simd, first), zero);
            sum.store::<S>(first, sum.load(simd, first).saturating_add(added));
        }
    }
    let mut highest = zero;
    for first in Column::<L>::vectors::<S>() {
        let own = sum.load(simd, first);
        highest = highest.max(own);
        let is_same = own.simd_eq(ways[at].load(simd, first));
        changed
            .store::<S>(first, is_same.select(changed.load(simd, first), best.load(simd, first)));
    }
    ways[at] = sum;
    if highest.simd_eq(full).any_true() { Err(Failure::Overflow) } else { Ok(changed) }
}
