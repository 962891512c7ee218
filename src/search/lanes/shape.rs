//! A shape, and the vector arithmetic on it, for any SIMD level and any width of lane.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::LANES;
use crate::cells::Cell;
use crate::cells::runs::Run;
use crate::support::lane::Lane;

/// The answers of one position for all lanes, relative to the distance of the nearest lane, which
/// is called the base.
///
/// The first array holds each lane's *offset*: its distance above the base. The second holds each
/// lane's ways. An unreached lane has the offset `FULL` and no ways.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Shape<L>([[L; LANES]; 2]);

/// Where the offsets and the ways start, when the two arrays are read as one.
const OFFSETS: usize = 0;
const WAYS: usize = LANES;

/// The first lane of each vector.
#[inline(always)]
fn vectors<S: Simd, L: Lane>() -> impl Iterator<Item = usize> {
    (0..LANES / L::Vector::<S>::LEN).map(|vector| vector * L::Vector::<S>::LEN)
}

impl<L: Lane> Shape<L> {
    pub fn unreached() -> Self {
        Self([[L::FULL; LANES], [L::default(); LANES]])
    }

    /// The shape of a source before the search: only its own lane is reached, with one way.
    pub fn source(lane: usize) -> Self {
        let mut shape = Self::unreached();
        (shape.0[0][lane], shape.0[1][lane]) = (L::default(), L::from(true));
        shape
    }

    /// Whether this shape, with `rise` added to its offsets, beats or ties `other` in any lane that
    /// this shape has reached.
    #[inline(always)]
    pub fn matters_to<S: Simd>(&self, simd: S, rise: L, other: &Self) -> bool {
        let full = L::Vector::<S>::splat(simd, L::FULL);
        let mut matters = full.simd_ne(full);
        for first in vectors::<S, L>() {
            let own = self.load(simd, OFFSETS + first);
            let as_near = own.saturating_add(rise).simd_le(other.load(simd, OFFSETS + first));
            matters |= as_near & own.simd_ne(full);
        }
        matters.any_true()
    }

    /// Sets this shape to the lane-wise minimum of `offers`, relative to `base`.
    ///
    /// An offer is an index into `shapes` and its own base, which must not be below `base`. The
    /// ways of offers that tie are added, up to `ways_cap`. Returns `false` if an offset or a count
    /// does not fit in a lane.
    #[inline(always)]
    pub fn merge<S: Simd>(
        &mut self,
        simd: S,
        shapes: &[Self],
        offers: &[(u32, u64)],
        base: u64,
        ways_cap: L,
    ) -> bool {
        let zero = L::Vector::<S>::splat(simd, L::default());
        let full = L::Vector::<S>::splat(simd, L::FULL);
        let mut overflow = full.simd_ne(full);
        // Two vectors at a time stay in registers through all the offers.
        for first in vectors::<S, L>().step_by(2) {
            let firsts = [first, first + L::Vector::<S>::LEN];
            let (mut offsets, mut ways) = ([full; 2], [zero; 2]);
            for &(shape, offered_base) in offers {
                let shape = &shapes[shape as usize];
                let rise = L::Vector::<S>::splat(simd, L::saturating_from(offered_base - base));
                for (half, first) in firsts.into_iter().enumerate() {
                    let raised = shape.load(simd, OFFSETS + first).saturating_add(rise);
                    let nearest = offsets[half].min(raised);
                    let kept = offsets[half].simd_eq(nearest).select(ways[half], zero);
                    let added =
                        raised.simd_eq(nearest).select(shape.load(simd, WAYS + first), zero);
                    (offsets[half], ways[half]) = (nearest, kept.saturating_add(added));
                }
            }
            for (half, first) in firsts.into_iter().enumerate() {
                let (offsets, ways) = (offsets[half], ways[half].min(ways_cap));
                // A lane that has ways is reached, so a `FULL` offset there has saturated.
                overflow |= ways.simd_eq(full) | (offsets.simd_eq(full) & ways.simd_ne(zero));
                self.store::<S>(OFFSETS + first, offsets);
                self.store::<S>(WAYS + first, ways);
            }
        }
        !overflow.any_true()
    }

    /// The shape's numbers folded into eight words, from which a hash is made.
    #[inline(always)]
    pub fn folded(&self) -> [u64; 8] {
        let mut folded = [0u64; 8];
        for words in bytemuck::cast_slice::<L, [u64; 8]>(self.0.as_flattened()) {
            folded = std::array::from_fn(|at| folded[at].rotate_left(19).wrapping_add(words[at]));
        }
        folded
    }

    #[inline(always)]
    pub fn equals<S: Simd>(&self, simd: S, other: &Self) -> bool {
        let zero = L::Vector::<S>::splat(simd, L::default());
        let mut difference = zero;
        for first in vectors::<S, L>() {
            difference |= self.load(simd, OFFSETS + first) ^ other.load(simd, OFFSETS + first);
            difference |= self.load(simd, WAYS + first) ^ other.load(simd, WAYS + first);
        }
        difference.simd_eq(zero).all_true()
    }

    /// Appends the runs that this shape has at a base of 0. Lane 0 stands for the first of
    /// `sources`.
    #[inline(always)]
    pub fn push_runs<S: Simd>(&self, simd: S, sources: &Range<u32>, runs: &mut Vec<Run>) {
        // A run ends where the ways change, or where the offsets stop lying on a straight line.
        // - Bit i of `new_ways` says that lanes i - 1 and i have different ways.
        // - Bit i of `bends` says that the step from lane i to i + 1 differs from the next step.
        //   Differences wrap around, so the directions of the steps are compared too.
        //
        // A load may run over from the offsets into the ways, or back. That only sets bits that no
        // run looks at.
        let (mut new_ways, mut bends) = (0u128, 0u128);
        for first in vectors::<S, L>() {
            let differs = self.load(simd, WAYS + first).simd_ne(self.load(simd, WAYS + first - 1));
            let at = OFFSETS + first;
            let (a, b, c) = (self.load(simd, at), self.load(simd, at + 1), self.load(simd, at + 2));
            let bent = (b - a).simd_ne(c - b) | (a.simd_lt(b) ^ b.simd_lt(c));
            new_ways |= u128::from(differs.to_bitmask()) << first;
            bends |= u128::from(bent.to_bitmask()) << first;
        }
        let (mut start, lanes) = (0, sources.len());
        while start < lanes {
            // The longest run from `start` that each rule allows. Any two lanes lie on a line.
            let same_ways_len = (new_ways >> start >> 1).trailing_zeros() as usize + 1;
            let straight_len = (bends >> start).trailing_zeros() as usize + 2;
            let end = lanes.min(start + same_ways_len.min(straight_len));
            let (first, second) = (self.cell(start), self.cell((start + 1).min(end - 1)));
            let slope = second.distance.wrapping_sub(first.distance) as i64;
            let run_sources = sources.start + start as u32..sources.start + end as u32;
            runs.push(Run::new(run_sources, first, slope));
            start = end;
        }
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, at: usize) -> L::Vector<S> {
        L::Vector::<S>::from_slice(simd, &self.0.as_flattened()[at..at + L::Vector::<S>::LEN])
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, at: usize, vector: L::Vector<S>) {
        vector.store_slice(&mut self.0.as_flattened_mut()[at..at + L::Vector::<S>::LEN]);
    }

    #[inline(always)]
    fn cell(&self, lane: usize) -> Cell {
        match self.0[1][lane].into() {
            0 => Cell::UNREACHABLE,
            ways => Cell { distance: self.0[0][lane].into(), ways },
        }
    }
}
