//! The positions that a search has reached and not yet scanned, nearest first.

use std::collections::VecDeque;

use crate::rules::Graph;

pub(super) trait Frontier {
    /// Whether a position must be pushed again when a cheaper arc reaches it while it waits.
    const REORDERS: bool;

    /// Adds a position that the last one popped reaches by the arc with this index.
    fn push(&mut self, arc: usize, position: u32);

    fn pop(&mut self) -> Option<u32>;
}

/// Where all moves cost the same, first in is nearest. No position enters twice.
pub(super) struct Fifo {
    positions: Vec<u32>,
    head: usize,
}

impl Fifo {
    pub fn new(graph: &Graph) -> Self {
        Self { positions: Vec::with_capacity(graph.positions()), head: 0 }
    }
}

impl Frontier for Fifo {
    const REORDERS: bool = false;

    #[inline]
    fn push(&mut self, _arc: usize, position: u32) {
        self.positions.push(position);
    }

    #[inline]
    fn pop(&mut self) -> Option<u32> {
        let position = *self.positions.get(self.head)?;
        self.head += 1;
        Some(position)
    }
}

/// Dijkstra's order without a heap: one queue for each cost. Distances never fall as the search
/// goes on, so each queue is sorted, and the nearest position is at the front of one of them.
pub(super) struct CostQueues {
    queues: Vec<VecDeque<(u64, u32)>>,
    /// Each arc's cost and queue.
    arcs: Vec<(u64, usize)>,
    distance: u64,
}

impl CostQueues {
    pub fn new(graph: &Graph) -> Self {
        let mut costs: Vec<u64> = graph.arcs().iter().map(|arc| arc.cost()).collect();
        let mut arcs: Vec<(u64, usize)> = costs.iter().map(|&cost| (cost, 0)).collect();
        costs.sort_unstable();
        costs.dedup();
        for (cost, queue) in &mut arcs {
            *queue = costs.partition_point(|other| other < cost);
        }
        Self { queues: vec![VecDeque::new(); costs.len()], arcs, distance: 0 }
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
