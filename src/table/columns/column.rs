//! A column of pairs, and what can be worked out from all its lanes at once.

use std::ops::RangeInclusive;

use fearless_simd::Level;
use fearless_simd::prelude::*;

use crate::cells::Cell;
use crate::cells::lanes::{Column, Mask, SIDE, Vector};
use crate::support::lane::bits;
use crate::support::simd::dispatch;
use crate::table::Totals;

/// The pairs between one node, the *column's node*, and up to 64 nodes of the other side, one in
/// each lane.
pub(crate) struct PairColumn<'a> {
    /// The SIMD instructions to use.
    pub level: Level,
    /// This column's place among the columns of its block.
    pub column: usize,
    /// The rank of the column's node.
    pub rank: u32,
    /// Whether the column's node is a source, so that the lanes are targets.
    pub is_source: bool,
    /// A bit for each lane that is in the window and has a route. The other lanes hold anything.
    pub lanes: u64,
    /// The rank of each lane's node.
    pub lane_ranks: &'a [u32; SIDE],
    pub distances: &'a Column<u64>,
    pub ways: &'a Column<u64>,
}

impl PairColumn<'_> {
    /// The ranks of a lane's source and target.
    #[inline]
    pub fn ranks(&self, lane: usize) -> (u32, u32) {
        let other = self.lane_ranks[lane % SIDE];
        if self.is_source { (self.rank, other) } else { (other, self.rank) }
    }

    #[inline]
    pub fn cell(&self, lane: usize) -> Cell {
        Cell { distance: self.distances.0[lane % SIDE], ways: self.ways.0[lane % SIDE] }
    }

    /// A bit for each lane whose distance is in `distances`.
    #[inline]
    pub fn within(&self, distances: &RangeInclusive<u64>) -> u64 {
        match distances.clone().into_inner() {
            (0, u64::MAX) => self.lanes,
            (low, high) => {
                self.lanes & dispatch!(self.level, simd => between(simd, self.distances, low, high))
            }
        }
    }

    /// The totals of the column's distances.
    pub fn totals(&self) -> Totals {
        let (sum, max) =
            dispatch!(self.level, simd => sum_and_max(simd, self.distances, self.lanes));
        // The vector sum is exact unless 64 times the largest distance overflows.
        let sum = match max.checked_mul(SIDE as u64) {
            Some(_) => sum.into(),
            None => bits(self.lanes).map(|lane| u128::from(self.distances.0[lane])).sum(),
        };
        Totals { reachable: self.lanes.count_ones().into(), sum, max }
    }

    /// A histogram of the distances in `lanes`, if they lie close together. Returns the lowest of
    /// eight consecutive distances, and how many lanes have each. Returns `None` if a lane lies
    /// outside those eight, which start up to 4 below the first lane's distance.
    pub fn count_if_near(&self, lanes: u64) -> Option<(u64, [u8; 8])> {
        dispatch!(self.level, simd => count_if_near(simd, self.distances, lanes))
    }
}

/// The totals of each lane, over some columns of one block.
pub(crate) struct LaneTotals {
    counts: Column<u64>,
    /// The sums modulo 2^64.
    sums: Column<u64>,
    /// The sums of the values' upper 32 bits, from which [`Self::lane`] recovers what `sums` lost.
    upper_sums: Column<u64>,
    maxes: Column<u64>,
}

impl LaneTotals {
    pub fn new() -> Self {
        let zero = Column::zero();
        Self { counts: zero, sums: zero, upper_sums: zero, maxes: zero }
    }

    /// `values` are the column's distances or its ways.
    pub fn add(&mut self, pairs: &PairColumn, values: &Column<u64>) {
        dispatch!(pairs.level, simd => self.add_with(simd, values, pairs.lanes));
    }

    #[inline(always)]
    fn add_with<S: Simd>(&mut self, simd: S, values: &Column<u64>, lanes: u64) {
        let [zero, one] = [Vector::<S, u64>::splat(simd, 0), Vector::<S, u64>::splat(simd, 1)];
        for first in Column::<u64>::vectors::<S>() {
            let chosen = Mask::<S, u64>::from_bitmask(simd, lanes >> first);
            let values = chosen.select(values.load(simd, first), zero);
            self.counts.store::<S>(first, self.counts.load(simd, first) + chosen.select(one, zero));
            self.sums.store::<S>(first, self.sums.load(simd, first) + values);
            self.upper_sums
                .store::<S>(first, self.upper_sums.load(simd, first) + (values >> 32u32));
            self.maxes.store::<S>(first, self.maxes.load(simd, first).max(values));
        }
    }

    #[inline]
    pub fn lane(&self, lane: usize) -> Totals {
        let upper = u128::from(self.upper_sums.0[lane]) << 32;
        // The wrapped difference is the sum of the lower halves, which fits in 64 bits.
        let sum = upper + u128::from(self.sums.0[lane].wrapping_sub(upper as u64));
        Totals { reachable: self.counts.0[lane], sum, max: self.maxes.0[lane] }
    }
}

/// A bit for each value from `low` to `high`.
#[inline(always)]
pub(crate) fn between<S: Simd>(simd: S, values: &Column<u64>, low: u64, high: u64) -> u64 {
    let mut lanes = 0;
    for first in Column::<u64>::vectors::<S>() {
        let values = values.load(simd, first);
        lanes |= (values.simd_ge(low) & values.simd_le(high)).to_bitmask() << first;
    }
    lanes
}

/// The sum, modulo 2^64, and the largest of the values in `lanes`.
#[inline(always)]
fn sum_and_max<S: Simd>(simd: S, values: &Column<u64>, lanes: u64) -> (u64, u64) {
    let zero = Vector::<S, u64>::splat(simd, 0);
    let (mut sum, mut max) = (zero, zero);
    for first in Column::<u64>::vectors::<S>() {
        let chosen = Mask::<S, u64>::from_bitmask(simd, lanes >> first);
        let values = chosen.select(values.load(simd, first), zero);
        (sum, max) = (sum + values, max.max(values));
    }
    (sum.reduce_sum(), max.reduce_max())
}

/// Keeps eight counters in the bytes of one word (SWAR). Each value adds 1 to the byte of its
/// distance. A value outside the eight distances adds nothing, so the total then comes out short.
#[inline(always)]
fn count_if_near<S: Simd>(simd: S, values: &Column<u64>, lanes: u64) -> Option<(u64, [u8; 8])> {
    let lowest = values.0.get(lanes.trailing_zeros() as usize)?.saturating_sub(4);
    let [zero, one] = [Vector::<S, u64>::splat(simd, 0), Vector::<S, u64>::splat(simd, 1)];
    let mut counts = zero;
    for first in Column::<u64>::vectors::<S>() {
        let above = values.load(simd, first) - lowest;
        let counted = Mask::<S, u64>::from_bitmask(simd, lanes >> first) & above.simd_lt(8);
        let shifts: Vector<S, u64> = (above & 7) << 3u32;
        let ones: Vector<S, u64> = counted.select(one, zero);
        counts += ones << shifts;
    }
    let counts = counts.reduce_sum();
    // Multiplying by 0x0101..01 adds all bytes up in the top byte.
    let counted = counts.wrapping_mul(u64::MAX / 255) >> 56;
    (counted == u64::from(lanes.count_ones())).then_some((lowest, counts.to_le_bytes()))
}
