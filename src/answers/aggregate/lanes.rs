//! A bounded search from near origins side by side, each in its own lane.
//!
//! This is the multi-source label-correcting search of Yanagisawa (IPDPS 2010), as in the `lanes`
//! kernel. That kernel holds a column for every node, and has no radius. Here only the nodes in
//! reach get a column, so the time does not grow with the graph.
//!
//! One heap orders the nodes by the distance of their nearest lane. A scan offers all lanes to each
//! successor, and queues those that gain. Near origins mostly agree on the order of the nodes, so on
//! roads a node is scanned only a few times for all lanes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::iter::zip;

use fearless_simd::Level;
use prefetch_index::prefetch_index;

use super::decay::Factors;
use super::question::Question;
use crate::graph::{Adjacency, Graph, Links};
use crate::support::simd::dispatch;

pub(super) const LANES: usize = 32;
/// The greatest radius. A distance just beyond it, plus a cost within it, still fits in a lane.
const MOST_RADIUS: u64 = (1 << 30) - 1;
const NOT_QUEUED: i32 = i32::MAX;
/// The factors of this many slots are worked out once for all columns, and stay in the cache.
const SLOTS_AT_ONCE: usize = 32;

type Distances = [i32; LANES];

/// A search that can be run for one batch of origins after another, and reuses its buffers.
///
/// The nodes that it reaches are numbered in that order, from 0. That number is a node's *slot*.
pub(super) struct LaneSearch<'a> {
    arcs: &'a Adjacency,
    radius: i32,
    /// For each node, one more than its slot, or 0.
    slots: Vec<u32>,
    /// For each slot: its node, its distances, and the key with which it is queued. A lane that
    /// has not reached the node holds one more than the radius.
    nodes: Vec<u32>,
    distances: Vec<Distances>,
    keys: Vec<i32>,
    /// An entry has a key in its upper half, and a slot in its lower half. A slot that is queued
    /// again with a lower key leaves a stale entry behind.
    heap: BinaryHeap<Reverse<u64>>,
}

impl<'a> LaneSearch<'a> {
    /// `None` on the number line, and where the distances do not fit in the lanes.
    pub fn new(graph: &'a Graph, radius: u64) -> Option<Self> {
        let Links::Edges(arcs) = graph.links() else { return None };
        (radius <= MOST_RADIUS).then(|| Self {
            arcs,
            radius: radius as i32,
            slots: vec![0; graph.positions()],
            nodes: Vec::new(),
            distances: Vec::new(),
            keys: Vec::new(),
            heap: BinaryHeap::new(),
        })
    }

    /// Searches from up to [`LANES`] distinct `origins`, and returns how many scans that took. It
    /// gives up after more than `most_scans`.
    pub fn run(&mut self, origins: impl Iterator<Item = u32>, most_scans: usize) -> usize {
        self.nodes.drain(..).for_each(|node| self.slots[node as usize] = 0);
        self.distances.clear();
        self.keys.clear();
        self.heap.clear();
        for (lane, origin) in origins.enumerate() {
            let slot = self.slot_of(origin);
            self.distances[slot][lane] = 0;
            self.queue(slot, 0);
        }
        dispatch!(Level::new(), _ => {
            let mut scans = 0;
            while scans <= most_scans && let Some(Reverse(entry)) = self.heap.pop() {
                let slot = entry as u32 as usize;
                if std::mem::replace(&mut self.keys[slot], NOT_QUEUED) != NOT_QUEUED {
                    self.scan(slot);
                    scans += 1;
                }
            }
            scans
        })
    }

    #[inline(always)]
    fn scan(&mut self, slot: usize) {
        let own = self.distances[slot];
        let nearest = own.iter().fold(i32::MAX, |least, &distance| least.min(distance));
        for (next, cost) in self.arcs.of(self.nodes[slot]) {
            if cost > (self.radius - nearest) as u64 {
                continue;
            }
            let (next, cost) = (self.slot_of(next), cost as i32);
            let (held, mut changes) = (&mut self.distances[next], 0);
            for lane in 0..LANES {
                let least = held[lane].min(own[lane].wrapping_add(cost));
                changes |= least ^ held[lane];
                held[lane] = least;
            }
            if changes != 0 {
                self.queue(next, nearest + cost);
            }
        }
    }

    /// The slot of `node`, which gets one if it has none.
    #[inline(always)]
    fn slot_of(&mut self, node: u32) -> usize {
        let slot = &mut self.slots[node as usize];
        if *slot == 0 {
            let first_arc = self.arcs.starts[node as usize] as usize;
            prefetch_index(&self.arcs.heads, first_arc);
            prefetch_index(&self.arcs.costs, first_arc);
            self.nodes.push(node);
            self.distances.push([self.radius + 1; LANES]);
            self.keys.push(NOT_QUEUED);
            *slot = self.nodes.len() as u32;
        }
        *slot as usize - 1
    }

    #[inline(always)]
    fn queue(&mut self, slot: usize, key: i32) {
        if key < self.keys[slot] {
            self.keys[slot] = key;
            self.heap.push(Reverse((key as u64) << 32 | slot as u64));
        }
    }

    /// For each column of weights, each lane's sum over what the last search reached.
    pub fn sums(&self, question: &Question) -> Vec<[f64; LANES]> {
        // The range is not empty, so its start is within the radius.
        let (least, radius) = (*question.distances.start() as i32, self.radius);
        let is_in_range = |distance: i32| (least <= distance) & (distance <= radius);
        let weights = &question.weights[..];
        // Each decay has its own loop, so that the first two use vector instructions.
        dispatch!(Level::new(), _ => match question.factors {
            Factors::Flat => self.sums_with(weights, |it| i32::from(is_in_range(it)).into()),
            Factors::Linear { end, step } => self.sums_with(weights, |it| {
                if is_in_range(it) { end - f64::from(it) * step } else { 0.0 }
            }),
            ref other => self.sums_with(weights, |it| {
                if is_in_range(it) { other.at(it as u64) } else { 0.0 }
            }),
        })
    }

    #[inline(always)]
    fn sums_with(&self, weights: &[Vec<f64>], factor: impl Fn(i32) -> f64) -> Vec<[f64; LANES]> {
        let mut sums = vec![[0.0; LANES]; weights.len()];
        let mut factors = [[0.0; LANES]; SLOTS_AT_ONCE];
        for (nodes, distances) in
            zip(self.nodes.chunks(SLOTS_AT_ONCE), self.distances.chunks(SLOTS_AT_ONCE))
        {
            for (place, &distance) in zip(factors.as_flattened_mut(), distances.as_flattened()) {
                *place = factor(distance);
            }
            for (sums, weights) in zip(&mut sums, weights) {
                let mut own = *sums;
                for (&node, factors) in zip(nodes, &factors) {
                    let weight = weights[node as usize];
                    for lane in 0..LANES {
                        own[lane] += weight * factors[lane];
                    }
                }
                *sums = own;
            }
        }
        sums
    }
}
