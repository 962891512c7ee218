//! The store of the shapes of one batch.
//!
//! The same few shapes meet again and again along the line. So equal shapes are stored once
//! (hash-consing), and the result of each merge is remembered (memoisation). That keeps the shapes
//! in the processor's cache, and leaves far fewer of them to turn into runs.

use std::ops::Index;

use fearless_simd::Simd;

use super::SHAPE_BYTES;
use super::shape::Shape;
use crate::search::wide::Failure;
use crate::support::lane::Lane;

/// Both hash tables have 2^`SLOT_BITS` slots. On a collision the newer entry replaces the older.
const SLOT_BITS: u32 = 12;
/// The most offers in a merge that is remembered. Each takes 32 bits of the merge's key.
const MOST_KEYED_OFFERS: usize = 4;
/// The low bits of an offer in a key, which hold its rise above the base. The rest hold its shape.
const RISE_BITS: u32 = 12;

/// The index of the shape in which no lane is reached.
pub(super) const UNREACHED_SHAPE: u32 = 0;

/// The index of the shape that the source in `lane` starts with.
#[inline(always)]
pub(super) fn source_shape(lane: u32) -> u32 {
    lane + 1
}

pub(super) struct Shapes<L> {
    /// The unreached shape, then the shape of each source, and then the results of merges.
    all: Vec<Shape<L>>,
    /// A hash table from a shape's contents to its index.
    by_content: Vec<u32>,
    /// A hash table from the key of a merge to the index of the shape that it gave.
    merges: Vec<(u128, u32)>,
    /// Scratch space for the result of a merge.
    merged: Box<Shape<L>>,
    ways_cap: L,
}

impl<L: Lane> Shapes<L> {
    pub fn new(ways_cap: u64) -> Self {
        Self {
            all: Vec::new(),
            by_content: vec![0; 1 << SLOT_BITS],
            merges: vec![Default::default(); 1 << SLOT_BITS],
            merged: Box::new(Shape::unreached()),
            ways_cap: L::saturating_from(ways_cap),
        }
    }

    /// Forgets all shapes, and stores the unreached shape and one shape for each of the `sources`.
    pub fn restart(&mut self, sources: usize) {
        self.all.clear();
        self.all.push(Shape::unreached());
        self.all.extend((0..sources).map(Shape::source));
        self.by_content.fill(0);
        self.merges.fill(Default::default());
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// The index of the shape that `offers` merge into, relative to `base`. See [`Shape::merge`].
    #[inline(always)]
    pub fn merge<S: Simd>(
        &mut self,
        simd: S,
        offers: &[(u32, u64)],
        base: u64,
    ) -> Result<u32, Failure> {
        let key = Self::key(offers, base);
        let slot = key.map_or(0, |key| slot_of([key as u64, (key >> 64) as u64]));
        if Some(self.merges[slot].0) == key {
            return Ok(self.merges[slot].1);
        } else if !self.merged.merge(simd, &self.all, offers, base, self.ways_cap) {
            return Err(Failure::Overflow);
        }
        let shape = self.store_merged(simd)?;
        if let Some(key) = key {
            self.merges[slot] = (key, shape);
        }
        Ok(shape)
    }

    /// Packs the offers into one number, if they fit.
    ///
    /// No offer has the unreached shape, so no key is 0, which marks an empty slot.
    #[inline(always)]
    fn key(offers: &[(u32, u64)], base: u64) -> Option<u128> {
        const { assert!(SHAPE_BYTES / size_of::<Shape<L>>() < 1 << (32 - RISE_BITS)) };
        let (mut key, mut fits) = (0, offers.len() <= MOST_KEYED_OFFERS);
        for &(shape, offered_base) in offers {
            let rise: u64 = L::saturating_from(offered_base - base).into();
            key = key << 32 | u128::from(shape << RISE_BITS | rise as u32);
            fits &= rise < 1 << RISE_BITS;
        }
        fits.then_some(key)
    }

    /// The index of the shape in `merged`. The shape is stored first, unless the hash table knows
    /// it.
    #[inline(always)]
    fn store_merged<S: Simd>(&mut self, simd: S) -> Result<u32, Failure> {
        let known = &mut self.by_content[slot_of(self.merged.folded())];
        if !self.merged.equals(simd, &self.all[*known as usize]) {
            if size_of_val(&self.all[..]) >= SHAPE_BYTES {
                return Err(Failure::TooCostly);
            }
            *known = self.all.len() as u32;
            self.all.extend_from_slice(std::slice::from_ref(&self.merged));
        }
        Ok(*known)
    }
}

impl<L> Index<u32> for Shapes<L> {
    type Output = Shape<L>;

    #[inline(always)]
    fn index(&self, shape: u32) -> &Shape<L> {
        &self.all[shape as usize]
    }
}

/// Hashes `words` to a slot. The hash is a sum of independent products, which the processor can
/// work out in parallel.
#[inline(always)]
fn slot_of<const LEN: usize>(words: [u64; LEN]) -> usize {
    let mut sum = 0u64;
    for (place, word) in (0u64..).zip(words) {
        // The constant is 2^64 divided by the golden ratio, as in Fibonacci hashing.
        let weight = (2 * place + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        sum = sum.wrapping_add((word ^ word >> 29).wrapping_mul(weight));
    }
    (sum >> (64 - SLOT_BITS)) as usize
}
