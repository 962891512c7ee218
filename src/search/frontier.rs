//! Queues for the frontier of a search: the positions that it has reached and not yet scanned.
//!
//! Each queue is the cheapest for one kind of graph:
//! - [`Fifo`], where all arcs cost the same;
//! - [`CostQueues`], for a few moves with different costs;
//! - [`Upward`], where no move leads downward;
//! - [`RadixHeap`], for any costs.

use std::collections::VecDeque;
use std::mem::take;
use std::ops::Range;

use crate::graph::Arc;
use crate::support::lane::bits;

/// A queue that gives positions in the order in which they should be scanned.
pub(super) trait Frontier: Default {
    /// Whether `pop` may give a position that needs no scan. That happens when a cheaper arc has
    /// queued the position a second time, and when the queue gives every position in turn.
    const HAS_STALE_ENTRIES: bool;

    /// Adds `position`, which the position popped last reaches by the arc with the index `arc`.
    fn push(&mut self, arc: usize, position: u32);

    fn pop(&mut self) -> Option<u32>;
}

/// The queue of a breadth-first search: first in, first out. No position may enter twice.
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

    /// How many positions have entered.
    pub fn entered(&self) -> usize {
        self.tail
    }
}

impl Frontier for Fifo<'_> {
    const HAS_STALE_ENTRIES: bool = false;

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

/// Dijkstra's order without a heap, from one first-in, first-out queue for each distinct cost
/// (Orlin, Madduri, Subramani and Williamson, 2010).
///
/// Distances never fall as the search goes on, so each queue stays sorted. The nearest position is
/// therefore at the front of one of the queues.
#[derive(Default)]
pub(super) struct CostQueues {
    /// The entries are a distance and a position.
    queues: Vec<VecDeque<(u64, u32)>>,
    /// For each arc, its cost and the index of the queue for that cost.
    arcs: Vec<(u64, usize)>,
    /// The distance of the position popped last.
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
}

impl Frontier for CostQueues {
    const HAS_STALE_ENTRIES: bool = true;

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

/// Gives every position of a range in rising order, and ignores pushes.
///
/// Where every move leads upward, that is a topological order. So a position is final for all
/// sources when its turn comes.
#[derive(Default)]
pub(super) struct Upward(pub Range<u32>);

impl Frontier for Upward {
    const HAS_STALE_ENTRIES: bool = true;

    #[inline(always)]
    fn push(&mut self, _arc: usize, _position: u32) {}

    #[inline(always)]
    fn pop(&mut self) -> Option<u32> {
        self.0.next()
    }
}

/// The radix heap reads a distance as digits of this many bits.
const DIGIT_BITS: u32 = 4;
/// How many digits a distance has. Place 0 is the lowest.
const PLACES: usize = u64::BITS.div_ceil(DIGIT_BITS) as usize;

/// The buckets of one place, one for each value of the digit. The entries are a distance and a
/// node.
type Buckets<T> = [Vec<(u64, T)>; 1 << DIGIT_BITS];

/// A radix heap (Ahuja, Mehlhorn, Orlin and Tarjan, 1990), which gives Dijkstra's order for any
/// costs. No distance may be pushed that is below the distance popped last.
///
/// A node's bucket is chosen by the highest digit in which the node's distance differs from the
/// distance popped last. A pop empties the lowest bucket and deals its nodes out again. A node only
/// ever moves to a lower place, so it moves at most [`PLACES`] times.
pub(crate) struct RadixHeap<T = u32> {
    buckets: Box<[Buckets<T>; PLACES]>,
    /// For each place, a bit for each bucket that is not empty.
    filled_buckets: [u64; PLACES],
    /// A bit for each place that has such a bucket.
    filled_places: u64,
    /// The distance popped last.
    distance: u64,
    /// The waiting nodes at exactly `distance`, which are in no bucket.
    nearest: Vec<T>,
}

impl<T: Copy> RadixHeap<T> {
    pub fn new() -> Self {
        let buckets = Box::new([const { [const { Vec::new() }; 1 << DIGIT_BITS] }; PLACES]);
        Self {
            buckets,
            filled_buckets: [0; PLACES],
            filled_places: 0,
            distance: 0,
            nearest: Vec::new(),
        }
    }

    /// Empties the heap, and queues `source` at distance 0.
    pub fn restart(&mut self, source: T) {
        self.clear();
        self.nearest.push(source);
    }

    pub fn clear(&mut self) {
        for place in bits(take(&mut self.filled_places)) {
            bits(take(&mut self.filled_buckets[place]))
                .for_each(|digit| self.buckets[place][digit].clear());
        }
        self.distance = 0;
        self.nearest.clear();
    }

    /// The distance of the last nodes popped.
    pub fn distance(&self) -> u64 {
        self.distance
    }

    /// Whether any waiting node is as near as the last nodes popped.
    pub fn has_ties(&self) -> bool {
        !self.nearest.is_empty()
    }

    #[inline(always)]
    pub fn push(&mut self, distance: u64, node: T) {
        let Some(bit) = (distance ^ self.distance).checked_ilog2() else {
            return self.nearest.push(node);
        };
        let place = bit / DIGIT_BITS;
        let digit = (distance >> (place * DIGIT_BITS)) % (1 << DIGIT_BITS);
        self.buckets[place as usize][digit as usize].push((distance, node));
        self.filled_buckets[place as usize] |= 1 << digit;
        self.filled_places |= 1 << place;
    }

    /// Moves all the nearest nodes to the empty `level`, and returns whether there were any.
    #[inline(always)]
    pub fn pop_nearest(&mut self, level: &mut Vec<T>) -> bool {
        if let Some(place) = bits(self.filled_places).next().filter(|_| self.nearest.is_empty()) {
            let digit = self.filled_buckets[place].trailing_zeros() as usize;
            // Clears the lowest bit, which is that of `digit`.
            self.filled_buckets[place] &= self.filled_buckets[place] - 1;
            self.filled_places ^= u64::from(self.filled_buckets[place] == 0) << place;
            // A bucket with a single node needs no dealing out.
            if let [(distance, node)] = self.buckets[place][digit][..] {
                self.buckets[place][digit].clear();
                self.distance = distance;
                level.push(node);
                return true;
            }
            let mut bucket = take(&mut self.buckets[place][digit]);
            self.distance = bucket.iter().fold(u64::MAX, |least, entry| least.min(entry.0));
            for &(distance, node) in &bucket {
                self.push(distance, node);
            }
            bucket.clear();
            // The emptied bucket goes back, so that its memory is reused.
            self.buckets[place][digit] = bucket;
        }
        std::mem::swap(level, &mut self.nearest);
        !level.is_empty()
    }
}
