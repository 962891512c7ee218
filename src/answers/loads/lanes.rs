//! What the methods share that take a batch of sources side by side, each in its own *lane*.
//!
//! Those methods count ways in plain floats. They also keep a node's flow as its *flow per way*,
//! which is the flow divided by the node's ways. That number is the same on all the node's routes,
//! so it is handed back by adding alone.

use fearless_simd::f64x4;
use fearless_simd::prelude::*;

use super::trips::Trips;
use crate::error::Error;

/// How many sources make a batch.
pub(super) const LANES: usize = 32;
/// How many lanes make a vector. It is the same on every processor, and so is the order of sums.
pub(super) const WIDTH: usize = 4;
pub(super) const VECTORS: usize = LANES / WIDTH;
/// The most ways that a lane may hold: 2^900.
pub(super) const MOST_WAYS: f64 = f64::from_bits((1023 + 900) << 52);
/// The fewest trips that keep all their digits when they are divided by [`MOST_WAYS`]: 2^-100.
pub(super) const FEWEST_TRIPS: f64 = f64::from_bits((1023 - 100) << 52);

/// A number for each source of a batch.
pub(super) type Lanes = [f64; LANES];
pub(super) const ZEROS: Lanes = [0.0; LANES];

/// The error of a `method` that has met more than [`MOST_WAYS`].
pub(super) fn too_many_ways(method: &'static str) -> Error {
    Error::Unsuited { kernel: method, need: "ways that fit in a float" }
}

/// One of the vectors of `lanes`.
#[inline(always)]
pub(super) fn get<S: Simd>(simd: S, lanes: &Lanes, vector: usize) -> f64x4<S> {
    f64x4::from_slice(simd, &lanes[WIDTH * vector..][..WIDTH])
}

#[inline(always)]
pub(super) fn set<S: Simd>(lanes: &mut Lanes, vector: usize, values: f64x4<S>) {
    values.store_slice(&mut lanes[WIDTH * vector..][..WIDTH]);
}

#[inline(always)]
pub(super) fn add<S: Simd>(simd: S, lanes: &mut Lanes, vector: usize, more: f64x4<S>) {
    set(lanes, vector, get(simd, lanes, vector) + more);
}

/// The sum of all lanes. It adds in pairs, so that the additions do not wait for each other.
#[inline(always)]
pub(super) fn sum<S: Simd>([a, b, c, d, e, f, g, h]: [f64x4<S>; VECTORS]) -> f64 {
    (((a + b) + (c + d)) + ((e + f) + (g + h))).reduce_sum()
}

/// The trips from each source of a batch to each node.
pub(super) struct BatchTrips<'a> {
    trips: &'a Trips,
    /// For each node, its index in `rows`.
    row_of: Vec<u32>,
    /// The first row has no trips, and the second is that of all even targets.
    rows: Vec<Lanes>,
    /// The nodes that have a row of their own, which are the batch's listed targets.
    pub listed: Vec<u32>,
    /// The number that each of the graph's nodes goes by here, if it is not its own.
    numbers: Option<&'a [u32]>,
}

impl<'a> BatchTrips<'a> {
    const SHARED_ROWS: usize = 2;

    pub fn new(trips: &'a Trips, nodes: usize, numbers: Option<&'a [u32]>) -> Self {
        let rows = vec![ZEROS; Self::SHARED_ROWS];
        let mut batch = Self { trips, row_of: vec![0; nodes], rows, listed: Vec::new(), numbers };
        for &target in trips.even().0 {
            let target = batch.number(target);
            batch.row_of[target as usize] = 1;
        }
        batch
    }

    /// About the most memory that the trips of a batch take.
    pub fn bytes(trips: &Trips, nodes: usize) -> usize {
        size_of::<u32>() * nodes + size_of::<Lanes>() * nodes.min(trips.all_listed().len())
    }

    fn number(&self, node: u32) -> u32 {
        self.numbers.map_or(node, |numbers| numbers[node as usize])
    }

    /// Starts the batch of `sources`. An even target keeps the trips from itself, which the caller
    /// must leave out.
    pub fn start(&mut self, sources: &[u32]) {
        self.listed.drain(..).for_each(|node| self.row_of[node as usize] = 0);
        self.rows.truncate(Self::SHARED_ROWS);
        self.rows[1] = ZEROS;
        self.rows[1][..sources.len()].fill(self.trips.even().1);
        for (lane, &source) in sources.iter().enumerate() {
            for &(target, trips) in self.trips.listed_from(source) {
                let target = self.number(target);
                let row = &mut self.row_of[target as usize];
                if *row == 0 {
                    *row = self.rows.len() as u32;
                    self.rows.push(ZEROS);
                    self.listed.push(target);
                }
                self.rows[*row as usize][lane] += trips;
            }
        }
    }

    #[inline(always)]
    pub fn to(&self, node: u32) -> &Lanes {
        &self.rows[self.row_of[node as usize] as usize]
    }
}
