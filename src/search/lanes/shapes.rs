//! The shapes of one batch.
//!
//! The same few shapes meet again and again along the line, so each is stored once, and each merge
//! is remembered. That keeps them in the cache, and leaves far fewer to turn into runs.

use std::ops::Index;

use fearless_simd::Simd;

use super::SHAPE_BYTES;
use super::shape::Shape;
use crate::search::wide::Failure;
use crate::support::lane::Lane;

/// Both tables have 2^this slots. A slot keeps only the last thing that fell on it.
const SLOT_BITS: u32 = 12;
/// A remembered merge has up to four offers, each in 32 bits: its shape, and its rise in so many.
const RISE_BITS: u32 = 12;

pub(super) struct Shapes<L> {
    /// Shape 0 is the unreached one, and those of the sources follow.
    all: Vec<Shape<L>>,
    /// The index of a shape, by its hash.
    by_content: Vec<u32>,
    /// The offers of a merge and the shape that it gave, by their hash.
    merges: Vec<(u128, u32)>,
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

    /// Leaves the unreached shape, and then one for each of so many sources.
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

    /// The shape that `offers` add up to above `base`. See [`Shape::merge`].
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

    /// The offers as one number, if they fit. None is of shape 0, so no key is an empty slot's.
    #[inline(always)]
    fn key(offers: &[(u32, u64)], base: u64) -> Option<u128> {
        const { assert!(SHAPE_BYTES / size_of::<Shape<L>>() < 1 << (32 - RISE_BITS)) };
        let (mut key, mut fits) = (0, offers.len() <= 4);
        for &(shape, offered_base) in offers {
            let rise: u64 = L::saturating_from(offered_base - base).into();
            key = key << 32 | u128::from(shape << RISE_BITS | rise as u32);
            fits &= rise < 1 << RISE_BITS;
        }
        fits.then_some(key)
    }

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

/// A sum of products, in which no term waits for another.
#[inline(always)]
fn slot_of<const LEN: usize>(words: [u64; LEN]) -> usize {
    let mut sum = 0u64;
    for (place, word) in (0u64..).zip(words) {
        let weight = (2 * place + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        sum = sum.wrapping_add((word ^ word >> 29).wrapping_mul(weight));
    }
    (sum >> (64 - SLOT_BITS)) as usize
}
