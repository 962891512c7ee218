//! The positions that a search has reached and not yet scanned, nearest first.

use std::collections::VecDeque;
use std::mem::take;
use std::ops::Range;

use crate::graph::Arc;
use crate::support::lane::bits;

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

    /// How many positions have entered.
    pub fn entered(&self) -> usize {
        self.tail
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

/// The bits of a digit, and how many digits a distance has.
const DIGIT: u32 = 4;
const PLACES: usize = u64::BITS.div_ceil(DIGIT) as usize;

type Buckets<T> = [Vec<(u64, T)>; 1 << DIGIT];

/// Dijkstra's order for any costs. A node waits in the bucket of the highest digit in which its
/// distance differs from the last one popped, and only ever moves to a lower place.
pub(super) struct RadixHeap<T = u32> {
    buckets: Box<[Buckets<T>; PLACES]>,
    /// A bit for each bucket of a place that holds something, and one for each such place.
    filled: [u64; PLACES],
    places: u64,
    distance: u64,
    /// The nodes at that very distance.
    nearest: Vec<T>,
}

impl<T: Copy> RadixHeap<T> {
    pub fn new() -> Self {
        let buckets = Box::new([const { [const { Vec::new() }; 1 << DIGIT] }; PLACES]);
        Self { buckets, filled: [0; PLACES], places: 0, distance: 0, nearest: Vec::new() }
    }

    pub fn restart(&mut self, source: T) {
        for place in bits(take(&mut self.places)) {
            bits(take(&mut self.filled[place])).for_each(|it| self.buckets[place][it].clear());
        }
        self.distance = 0;
        self.nearest.clear();
        self.nearest.push(source);
    }

    /// The distance of the last nodes popped.
    pub fn distance(&self) -> u64 {
        self.distance
    }

    #[inline(always)]
    pub fn push(&mut self, distance: u64, node: T) {
        let Some(bit) = (distance ^ self.distance).checked_ilog2() else {
            return self.nearest.push(node);
        };
        let place = bit / DIGIT;
        let digit = (distance >> (place * DIGIT)) % (1 << DIGIT);
        self.buckets[place as usize][digit as usize].push((distance, node));
        self.filled[place as usize] |= 1 << digit;
        self.places |= 1 << place;
    }

    /// Moves all the nearest nodes to the empty `level`, and returns whether there were any.
    #[inline(always)]
    pub fn pop_nearest(&mut self, level: &mut Vec<T>) -> bool {
        if let Some(place) = bits(self.places).next().filter(|_| self.nearest.is_empty()) {
            let digit = self.filled[place].trailing_zeros() as usize;
            self.filled[place] &= self.filled[place] - 1;
            self.places ^= u64::from(self.filled[place] == 0) << place;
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
            self.buckets[place][digit] = bucket;
        }
        std::mem::swap(level, &mut self.nearest);
        !level.is_empty()
    }
}
