//! The vector arithmetic of the lanes kernel, generic over the SIMD level and the size of a lane.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::LANES;
use crate::Cell;
use crate::runs::Run;

/// An unsigned integer that a lane can hold.
pub(super) trait Lane:
    SimdIntElement + Ord + Into<u64> + TryFrom<u64> + Send + 'static
{
    /// Stands for an unreached lane, or for a number that does not fit.
    const FULL: Self;
    type Vector<S: Simd>: SimdInt<S, Element = Self>;

    #[inline(always)]
    fn saturating_from(value: u64) -> Self {
        Self::try_from(value).unwrap_or(Self::FULL)
    }
}

macro_rules! lane {
    ($($integer:ty => $vector:ident),*) => {$(
        impl Lane for $integer {
            const FULL: Self = Self::MAX;
            type Vector<S: Simd> = S::$vector;
        }
    )*};
}
lane!(u8 => u8s, u16 => u16s, u32 => u32s, u64 => u64s);

/// Each lane's distance above a label's base, and its ways. An unreached lane is `FULL` and 0.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Shape<L> {
    offsets: [L; LANES],
    ways: [L; LANES],
}

/// The first lane of each vector.
#[inline(always)]
fn vectors<S: Simd, L: Lane>() -> impl Iterator<Item = usize> {
    (0..LANES / L::Vector::<S>::LEN).map(|vector| vector * L::Vector::<S>::LEN)
}

#[inline(always)]
fn load<S: Simd, L: Lane>(simd: S, lanes: &[L], first: usize) -> L::Vector<S> {
    L::Vector::<S>::from_slice(simd, &lanes[first..first + L::Vector::<S>::LEN])
}

#[inline(always)]
fn store<S: Simd, L: Lane>(vector: L::Vector<S>, lanes: &mut [L], first: usize) {
    vector.store_slice(&mut lanes[first..first + L::Vector::<S>::LEN]);
}

impl<L: Lane> Shape<L> {
    pub fn unreached() -> Self {
        Self { offsets: [L::FULL; LANES], ways: [L::default(); LANES] }
    }

    /// The shape of a source before the search: only its own lane is there.
    pub fn source(lane: usize) -> Self {
        let mut shape = Self::unreached();
        (shape.offsets[lane], shape.ways[lane]) = (L::default(), L::from(true));
        shape
    }

    /// Whether this shape, raised by `rise`, beats or ties `other` in any lane that it has reached.
    #[inline(always)]
    pub fn matters_to<S: Simd>(&self, simd: S, rise: L, other: &Self) -> bool {
        let full = L::Vector::<S>::splat(simd, L::FULL);
        let mut matters = full.simd_ne(full);
        for first in vectors::<S, L>() {
            let own = load(simd, &self.offsets, first);
            let as_near = own.saturating_add(rise).simd_le(load(simd, &other.offsets, first));
            matters |= as_near & own.simd_ne(full);
        }
        matters.any_true()
    }

    /// Becomes the lane-wise minimum of `inputs`, each raised by its number, with the ways of those
    /// that tie added up to `ways_cap`. Returns whether every number fits.
    #[inline(always)]
    pub fn merge<S: Simd>(
        &mut self,
        simd: S,
        shapes: &[Self],
        inputs: &[(u32, L)],
        ways_cap: L,
    ) -> bool {
        let zero = L::Vector::<S>::splat(simd, L::default());
        let full = L::Vector::<S>::splat(simd, L::FULL);
        let mut overflow = full.simd_ne(full);
        for first in vectors::<S, L>() {
            let (mut offsets, mut ways) = (full, zero);
            for &(shape, rise) in inputs {
                let shape = &shapes[shape as usize];
                let raised = load(simd, &shape.offsets, first).saturating_add(rise);
                let nearest = offsets.min(raised);
                let kept = offsets.simd_eq(nearest).select(ways, zero);
                let added = raised.simd_eq(nearest).select(load(simd, &shape.ways, first), zero);
                (offsets, ways) = (nearest, kept.saturating_add(added));
            }
            ways = ways.min(ways_cap);
            overflow |= ways.simd_eq(full) | (offsets.simd_eq(full) & ways.simd_ne(zero));
            store::<S, L>(offsets, &mut self.offsets, first);
            store::<S, L>(ways, &mut self.ways, first);
        }
        !overflow.any_true()
    }

    #[inline(always)]
    pub fn equals<S: Simd>(&self, simd: S, other: &Self) -> bool {
        let zero = L::Vector::<S>::splat(simd, L::default());
        let mut difference = zero;
        for first in vectors::<S, L>() {
            difference |= load(simd, &self.offsets, first) ^ load(simd, &other.offsets, first);
            difference |= load(simd, &self.ways, first) ^ load(simd, &other.ways, first);
        }
        difference.simd_eq(zero).all_true()
    }

    /// Appends the runs that this shape has at a base of 0, where its lanes stand for `sources`.
    #[inline(always)]
    pub fn push_runs<S: Simd>(&self, simd: S, sources: &Range<u32>, runs: &mut Vec<Run>) {
        // Bit i says that lane i + 1 has other ways than lane i; or that the step after that one is
        // another step, by its size or, since sizes wrap, by its direction.
        let (mut new_ways, mut bends) = (0u128, 0u128);
        let [next_ways, next, after_next] =
            [shifted(&self.ways, 1), shifted(&self.offsets, 1), shifted(&self.offsets, 2)];
        for first in vectors::<S, L>() {
            let differs = load(simd, &self.ways, first).simd_ne(load(simd, &next_ways, first));
            let (a, b, c) = (
                load(simd, &self.offsets, first),
                load(simd, &next, first),
                load(simd, &after_next, first),
            );
            let bent = (b - a).simd_ne(c - b) | (a.simd_lt(b) ^ b.simd_lt(c));
            new_ways |= u128::from(differs.to_bitmask()) << first;
            bends |= u128::from(bent.to_bitmask()) << first;
        }
        let (mut start, lanes) = (0, sources.len());
        while start < lanes {
            let same_ways = (new_ways >> start).trailing_zeros() as usize + 1;
            let straight = (bends >> start).trailing_zeros() as usize + 2;
            let end = lanes.min(start + same_ways.min(straight));
            let (first, second) = (self.cell(start), self.cell((start + 1).min(end - 1)));
            let slope = second.distance.wrapping_sub(first.distance) as i64;
            runs.push(Run::new(
                sources.start + start as u32..sources.start + end as u32,
                first,
                slope,
            ));
            start = end;
        }
    }

    #[inline(always)]
    fn cell(&self, lane: usize) -> Cell {
        match self.ways[lane].into() {
            0 => Cell::UNREACHABLE,
            ways => Cell { distance: self.offsets[lane].into(), ways },
        }
    }
}

/// Each lane holds the value `by` lanes further on. The last ones keep their own.
#[inline(always)]
fn shifted<L: Lane>(lanes: &[L; LANES], by: usize) -> [L; LANES] {
    let mut shifted = *lanes;
    shifted[..LANES - by].copy_from_slice(&lanes[by..]);
    shifted
}
