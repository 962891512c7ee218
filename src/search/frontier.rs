//! The positions that a search has reached and not yet scanned, nearest first.

use std::collections::VecDeque;
use std::ops::Range;

use crate::graph::Arc;

pub(super) trait Frontier: Default {
    /// Whether a cheaper arc can move a waiting position forward, so that a pop may give one that
    /// waits no more.
    const REORDERS: bool;

    /// Adds a position that the last one popped reaches by the arc with this index.
    fn push(&mut self, arc: usize, position: u32);

    fn pop(&mut self) -> Option<u32>;
}

/// Where all moves cost the same, first in is nearest. No position enters twice.
#[derive(Default)]
pub(super) struct Fifo<'a> {
    slots: &'a mut [u32],
    head: usize,
    tail: usize,
}

impl<'a> Fifo<'a> {
    /// `slots` has room for every position.
    pub fn new(slots: &'a mut [u32]) -> Self {
        Self { slots, head: 0, tail: 0 }
    }
}

impl Frontier for Fifo<'_> {
    const REORDERS: bool = false;

    #[inline(always)]
    fn push(&mut self, _arc: usize, position: u32) {
        self.slots[self.tail] = position;
        self.tail += 1;
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<u32> {
        (self.head < self.tail).then(|| {
            self.head += 1;
            self.slots[self.head - 1]
        })
    }
}

/// Dijkstra's order without a heap: one queue for each cost. Distances never fall as the search
/// goes on, so each queue is sorted, and the nearest position is at the front of one of them.
#[derive(Default)]
pub(super) struct CostQueues {
    queues: Vec<VecDeque<(u64, u32)>>,
    /// Each arc's cost and queue.
    arcs: Vec<(u64, usize)>,
    distance: u64,
}

impl CostQueues {
    pub fn new(arcs: &[Arc]) -> Self {
        let mut costs: Vec<u64> = arcs.iter().map(|arc| arc.cost()).collect();
        costs.sort_unstable();
        costs.dedup();
        let arcs =
            arcs.iter().map(|arc| (arc.cost(), costs.partition_point(|&cost| cost < arc.cost())));
        Self { queues: vec![VecDeque::new(); costs.len()], arcs: arcs.collect(), distance: 0 }
    }

    /// The distance of the last position popped.
    pub fn distance(&self) -> u64 {
        self.distance
    }

    /// Pops another position of that same distance.
    #[inline]
    pub fn pop_equal(&mut self) -> Option<u32> {
        let is_equal = |entry: &mut (u64, u32)| entry.0 == self.distance;
        self.queues.iter_mut().find_map(|queue| queue.pop_front_if(is_equal)).map(|entry| entry.1)
    }
}

impl Frontier for CostQueues {
    const REORDERS: bool = true;

    #[inline]
    fn push(&mut self, arc: usize, position: u32) {
        let (cost, queue) = self.arcs[arc];
        self.queues[queue].push_back((self.distance + cost, position));
    }

    #[inline]
    fn pop(&mut self) -> Option<u32> {
        let front =
            |queue: &&mut VecDeque<(u64, u32)>| queue.front().map_or(u64::MAX, |entry| entry.0);
        let (distance, position) = self.queues.iter_mut().min_by_key(front)?.pop_front()?;
        self.distance = distance;
        Some(position)
    }
}

/// Where every move leads upward, the order of the positions is a topological one: each is final
/// when its turn comes, in every lane at once.
#[derive(Default)]
pub(super) struct Upward(pub Range<u32>);

impl Frontier for Upward {
    const REORDERS: bool = true;

    #[inline(always)]
    fn push(&mut self, _arc: usize, _position: u32) {}

    #[inline(always)]
    fn pop(&mut self) -> Option<u32> {
        self.0.next()
    }
}
