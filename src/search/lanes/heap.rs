//! The `lanes` kernel on tiles, where every node has its own distance and ways for each of 64
//! sources.
//!
//! This is the multi-source label-correcting search of Yanagisawa (IPDPS 2010). One heap orders the
//! nodes by the distance of their nearest lane. A scan recomputes a node from all its predecessors,
//! which never counts a way twice. The scan then queues each successor that a changed lane can
//! improve or tie. Near sources mostly agree on the order of the nodes, so on roads a node is
//! scanned little more than once.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fearless_simd::prelude::*;

use crate::cells::lanes::{Column, LaneCellsMut, SIDE, Vector, prefetch};
use crate::search::SearchSpace;
use crate::search::method::TimeLimit;
use crate::search::space::Renumbered;
use crate::search::wide::{Failure, VectorKernel};
use crate::support::lane::Lane;

const NOT_QUEUED: u64 = u64::MAX;
/// How many scans pass between two looks at the clock.
const SCANS_PER_TIME_CHECK: u32 = 512;

pub(super) struct HeapSearch {
    /// An entry has a key in its high 64 bits, and a node in its low bits. A node that is queued
    /// again with a lower key leaves a stale entry behind.
    heap: BinaryHeap<Reverse<u128>>,
    /// The key with which each node is queued, or [`NOT_QUEUED`].
    keys: Vec<u64>,
    /// Whether each node is a source or has been scanned. The columns of any other node are still
    /// unreached, and need not be fetched from memory.
    is_scanned: Vec<bool>,
}

impl VectorKernel for HeapSearch {
    fn new(space: &SearchSpace) -> Self {
        let nodes = space.graph.positions();
        Self {
            heap: BinaryHeap::new(),
            keys: vec![NOT_QUEUED; nodes],
            is_scanned: vec![false; nodes],
        }
    }

    #[inline(always)]
    fn search<S: Simd, L: Lane>(
        &mut self,
        simd: S,
        graph: &Renumbered,
        sources: &[u32],
        mut cells: LaneCellsMut<L>,
        limit: &TimeLimit,
    ) -> Result<(), Failure> {
        // A search that gave up may have left nodes in the heap.
        self.heap.drain().for_each(|Reverse(entry)| self.keys[entry as u32 as usize] = NOT_QUEUED);
        self.is_scanned.fill(false);
        sources.iter().for_each(|&source| self.is_scanned[source as usize] = true);
        for &source in sources {
            let own = cells.distances[source as usize];
            self.queue_successors(simd, graph, source, &own, &cells)?;
        }
        let mut scans = 0u32;
        while let Some(Reverse(entry)) = self.heap.pop() {
            let node = entry as u32;
            if std::mem::replace(&mut self.keys[node as usize], NOT_QUEUED) == NOT_QUEUED {
                continue;
            }
            scans = scans.wrapping_add(1);
            if scans.is_multiple_of(SCANS_PER_TIME_CHECK) && limit.is_over() {
                return Err(Failure::TooCostly);
            }

            let changed = recompute(simd, graph, node, sources, &self.is_scanned, &mut cells)?;
            self.is_scanned[node as usize] = true;
            self.queue_successors(simd, graph, node, &changed, &cells)?;
        }
        Ok(())
    }
}

impl HeapSearch {
    /// Queues each successor of `node` that the `changed` distances can improve or tie. A lane that
    /// has not changed is `FULL` in `changed`.
    #[inline(always)]
    fn queue_successors<S: Simd, L: Lane>(
        &mut self,
        simd: S,
        graph: &Renumbered,
        node: u32,
        changed: &Column<L>,
        cells: &LaneCellsMut<L>,
    ) -> Result<(), Failure> {
        let zero = Vector::<S, L>::splat(simd, L::default());
        let full = Vector::<S, L>::splat(simd, L::FULL);
        // The nearest of all lanes gives the key. The furthest changed lane may overflow.
        let (mut nearest, mut furthest) = (full, zero);
        for first in Column::<L>::vectors::<S>() {
            let distances = changed.load(simd, first);
            nearest = nearest.min(cells.distances[node as usize].load(simd, first));
            furthest = furthest.max(distances.simd_eq(full).select(zero, distances));
        }
        let (nearest, furthest): (u64, u64) =
            (nearest.reduce_min().into(), furthest.reduce_max().into());
        // Without counts a tie changes nothing, so an offer must then be better by at least 1.
        let tie_penalty = u64::from(cells.ways.is_empty());
        for (next, cost) in graph.forward.of(node) {
            if furthest.saturating_add(cost + tie_penalty) >= L::FULL.into() {
                return Err(Failure::Overflow);
            }
            let key = nearest + cost;
            if key >= self.keys[next as usize] {
                continue;
            }
            let mut matters = !self.is_scanned[next as usize];
            if matters {
                prefetch(cells.distances, next);
                prefetch(cells.ways, next);
            } else {
                let held = &cells.distances[next as usize];
                // A mask in which no lane is set yet.
                let mut mattering_lanes = full.simd_ne(full);
                for first in Column::<L>::vectors::<S>() {
                    let offered = changed
                        .load(simd, first)
                        .saturating_add(L::saturating_from(cost + tie_penalty));
                    mattering_lanes |=
                        offered.simd_le(held.load(simd, first)) & offered.simd_ne(full);
                }
                matters = mattering_lanes.any_true();
            }
            if matters {
                self.keys[next as usize] = key;
                self.heap.push(Reverse(u128::from(key) << 64 | u128::from(next)));
            }
        }
        Ok(())
    }
}

/// Sets the distances and ways of `node` to the best of what its predecessors offer.
///
/// Returns the new distance of each lane whose distance or ways have changed, and `FULL` in the
/// other lanes.
#[inline(always)]
fn recompute<S: Simd, L: Lane>(
    simd: S,
    graph: &Renumbered,
    node: u32,
    sources: &[u32],
    is_scanned: &[bool],
    LaneCellsMut { distances, ways, is_touched }: &mut LaneCellsMut<L>,
) -> Result<Column<L>, Failure> {
    let zero = Vector::<S, L>::splat(simd, L::default());
    let full = Vector::<S, L>::splat(simd, L::FULL);
    let (at, mut best) = (node as usize, distances[node as usize]);
    let scanned_predecessors =
        graph.backward.of(node).filter(|&(predecessor, _)| is_scanned[predecessor as usize]);
    // First the distances: in each lane, the least offer.
    for (predecessor, cost) in scanned_predecessors.clone() {
        for first in Column::<L>::vectors::<S>() {
            let offered = distances[predecessor as usize]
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

    // Then the ways: in each lane, the sum over the offers that tie for the least. A source has one
    // way to itself, and only a node at distance 0 can be a source.
    let mut sum = Column::zero();
    if nearest.simd_eq(zero).any_true() {
        sum = Column(std::array::from_fn(|lane| L::from(sources.get(lane) == Some(&node))));
    }
    for (predecessor, cost) in scanned_predecessors {
        let (offers, arriving) = (&distances[predecessor as usize], &ways[predecessor as usize]);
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
