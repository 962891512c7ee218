//! Arrays of entries, and [`EntriesMut::merge`], the vector step that making labels and reading
//! blocks are built from.
//!
//! An *entry* stands for a set of equally fast routes: it is their distance and their number. Two
//! operations combine entries. [`chain`] joins routes end to end, and [`best`] keeps the faster.
//! This is the min-plus semiring, extended to count ties. Distances and ways are kept in separate
//! arrays, so that both load straight into vectors.

use std::ops::Range;

use fearless_simd::prelude::*;

use crate::cells::Cell;
use crate::cells::lanes::Vector;
use crate::support::lane::Lane;

/// A borrowed range of entries. An entry with no route has a `FULL` distance and no ways. Without
/// counts, `ways` is empty.
#[derive(Clone, Copy)]
pub(super) struct Entries<'a, L> {
    pub distances: &'a [L],
    pub ways: &'a [L],
}

/// Like [`Entries`], but writable.
pub(super) struct EntriesMut<'a, L> {
    pub distances: &'a mut [L],
    pub ways: &'a mut [L],
}

/// Entries that own their memory.
#[derive(Default)]
pub(super) struct EntryVec<L = u64> {
    distances: Vec<L>,
    ways: Vec<L>,
    counts: bool,
}

/// The routes that take one of `first` and then one of `second`: distances add, and ways multiply.
#[inline(always)]
pub(super) fn chain(first: Cell, second: Cell) -> Cell {
    let distance = first.distance.saturating_add(second.distance);
    Cell { distance, ways: first.ways.saturating_mul(second.ways) }
}

/// No route, with a distance that loses every comparison.
pub(super) const NO_ROUTE: Cell = Cell { distance: u64::MAX, ways: 0 };

/// The faster of two sets of routes. Where they tie, their ways are added.
#[inline(always)]
pub(super) fn best(held: Cell, offer: Cell) -> Cell {
    let distance = held.distance.min(offer.distance);
    let share = |cell: Cell| if cell.distance == distance { cell.ways } else { 0 };
    Cell { distance, ways: share(held).saturating_add(share(offer)) }
}

impl<L: Lane> Entries<'_, L> {
    #[inline(always)]
    pub fn get(self, index: usize) -> Cell {
        match self.distances[index] {
            distance if distance == L::FULL => NO_ROUTE,
            distance => Cell {
                distance: distance.into(),
                ways: self.ways.get(index).map_or(1, |&it| it.into()),
            },
        }
    }
}

impl<'a, L: Lane> EntriesMut<'a, L> {
    /// Leaves every entry without a route.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.distances.fill(L::FULL);
        self.ways.fill(L::default());
    }

    /// Sets the entry at `index` to the [`best`] of itself and `offer`.
    #[inline(always)]
    pub fn offer(&mut self, index: usize, offer: Cell) {
        let cell = best(Entries { distances: self.distances, ways: self.ways }.get(index), offer);
        self.distances[index] = L::saturating_from(cell.distance);
        if let Some(ways) = self.ways.get_mut(index) {
            *ways = L::saturating_from(cell.ways);
        }
    }

    /// Candidates each entry the routes that take `step` and then the entry at the same index in
    /// `other`.
    ///
    /// `other` may be shorter than `self`. Sums and products saturate.
    #[inline(always)]
    pub fn merge<S: Simd>(&mut self, simd: S, other: Entries<L>, step: Cell) {
        let lanes = Vector::<S, L>::LEN;
        // A step without a route offers nothing.
        let len = other.distances.len() * usize::from(step.is_reachable());
        let cost = Vector::<S, L>::splat(simd, L::saturating_from(step.distance));
        // Below, `min(!cost) + cost` is a saturating addition, since `!cost` is `FULL - cost`.
        let distances =
            self.distances.chunks_exact_mut(lanes).zip(other.distances[..len].chunks_exact(lanes));
        if self.ways.is_empty() {
            for (held, offer) in distances {
                let offer = Vector::<S, L>::from_slice(simd, offer).min(!cost) + cost;
                offer.min(Vector::<S, L>::from_slice(simd, held)).store_slice(held);
            }
        } else {
            let step_ways = L::saturating_from(step.ways);
            let zero = Vector::<S, L>::splat(simd, L::default());
            let most_without_overflow = if step.ways > 1 { L::FULL / step_ways } else { L::FULL };
            for ((held, offer), (held_ways, ways)) in
                distances.zip(self.ways.chunks_exact_mut(lanes).zip(other.ways.chunks_exact(lanes)))
            {
                let offer = Vector::<S, L>::from_slice(simd, offer).min(!cost) + cost;
                let mut ways = Vector::<S, L>::from_slice(simd, ways);
                if step.ways > 1 {
                    ways = ways.simd_le(most_without_overflow).select(ways * step_ways, !zero);
                }
                let own = Vector::<S, L>::from_slice(simd, held);
                let least = own.min(offer);
                let kept =
                    own.simd_eq(least).select(Vector::<S, L>::from_slice(simd, held_ways), zero);
                kept.saturating_add(offer.simd_eq(least).select(ways, zero)).store_slice(held_ways);
                least.store_slice(held);
            }
        }
        // The entries that do not fill a whole vector.
        for index in len - len % lanes..len {
            self.offer(index, chain(step, other.get(index)));
        }
    }

    /// Splits off the first `len` entries and returns them. `self` keeps the rest.
    #[inline(always)]
    pub fn split_off(&mut self, len: usize) -> Self {
        let take = |all: &mut &'a mut [L]| all.split_off_mut(..len).unwrap_or_default();
        Self { distances: take(&mut self.distances), ways: take(&mut self.ways) }
    }

    #[inline(always)]
    pub fn into_ref(self) -> Entries<'a, L> {
        Entries { distances: self.distances, ways: self.ways }
    }
}

impl<L: Lane> EntryVec<L> {
    pub fn new(len: usize, counts: bool) -> Self {
        let mut entries = Self { counts, ..Self::default() };
        entries.grow(len);
        entries
    }

    /// Adds entries without a route, until there are at least `len`.
    #[inline(always)]
    pub fn grow(&mut self, len: usize) {
        if len > self.distances.len() {
            self.distances.resize(len, L::FULL);
            self.ways.resize(if self.counts { len } else { 0 }, L::default());
        }
    }

    /// Leaves `len` entries without a route.
    #[inline(always)]
    pub fn reset(&mut self, len: usize) {
        self.distances.clear();
        self.ways.clear();
        self.grow(len);
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Cell {
        Entries { distances: &self.distances, ways: &self.ways }.get(index)
    }

    /// The least and the most distance in each row of `width` entries.
    pub fn bounds(&self, width: usize) -> impl Iterator<Item = [L; 2]> {
        let widen = |[least, most]: [L; 2], &next: &L| [next.min(least), next.max(most)];
        let rows = self.distances.chunks(width.max(1));
        rows.map(move |row| row.iter().fold([L::FULL, L::default()], widen))
    }

    #[inline(always)]
    pub fn slice(&self, range: Range<usize>) -> Entries<'_, L> {
        let ways = self.ways.get(range.clone()).unwrap_or_default();
        Entries { distances: &self.distances[range], ways }
    }

    #[inline(always)]
    pub fn slice_mut(&mut self, range: Range<usize>) -> EntriesMut<'_, L> {
        let ways = self.ways.get_mut(range.clone()).unwrap_or_default();
        EntriesMut { distances: &mut self.distances[range], ways }
    }

    #[inline(always)]
    pub fn offer(&mut self, index: usize, offer: Cell) {
        self.slice_mut(index..index + 1).offer(0, offer);
    }
}
