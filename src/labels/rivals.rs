//! Finds the few hubs of a label through which any of some lanes can have a fastest route.
//!
//! Through a hub that they all share, no lane is farther than the farthest. A hub that is beyond
//! that even for the nearest lane is no use to any.

use fearless_simd::prelude::*;

use super::entries::EntryVec;
use super::reader::Words;
use super::shortcuts::PADDING;
use crate::lane_rows::Vector;
use crate::support::lane::{Lane, bits};

pub(super) struct Rivals<'a, L> {
    /// The lanes' routes, a row for each hub.
    pub rows: &'a EntryVec<L>,
    /// For each hub, the distance of the nearest lane, of the farthest, and of the label in hand.
    nearest: Vec<L>,
    farthest: Vec<L>,
    onward: Vec<L>,
    found: Vec<usize>,
}

impl<'a, L: Lane> Rivals<'a, L> {
    /// The rows have `width` lanes, which all share the first `common` hubs.
    pub fn new(rows: &'a EntryVec<L>, width: usize, common: usize) -> Self {
        let (mut nearest, mut farthest): (Vec<L>, Vec<L>) =
            rows.bounds(width).map(Into::into).unzip();
        let len = nearest.len().next_multiple_of(PADDING);
        farthest.truncate(common);
        farthest.resize(len, L::FULL);
        nearest.resize(len, L::FULL);
        Self { rows, nearest, farthest, onward: vec![L::FULL; len], found: Vec::new() }
    }

    /// The rivals among the hubs that `words` lead to, rising.
    #[inline(always)]
    pub fn of<S: Simd>(&mut self, simd: S, words: Words, ways_bits: u8) -> &[usize] {
        // A word without a route still gives more than any real distance.
        let onward = self.onward.iter_mut();
        let hubs = match words {
            Words::Narrow(words) => {
                onward
                    .zip(words)
                    .for_each(|(to, &it)| *to = L::saturating_from((it >> ways_bits).into()));
                words.len()
            }
            Words::Wide(words) => {
                onward.zip(words).for_each(|(to, &it)| *to = L::saturating_from(it >> ways_bits));
                words.len()
            }
        };
        let (lanes, onward) =
            (Vector::<S, L>::LEN, &mut self.onward[..hubs.next_multiple_of(PADDING)]);
        onward[hubs..].fill(L::FULL);
        let mut bound = Vector::<S, L>::splat(simd, L::FULL);
        for (onward, farthest) in onward.chunks_exact(lanes).zip(self.farthest.chunks_exact(lanes))
        {
            let onward = Vector::<S, L>::from_slice(simd, onward);
            bound = bound.min(onward.saturating_add(Vector::<S, L>::from_slice(simd, farthest)));
        }
        let bound = bound.reduce_min().min(L::FULL - L::from(true));
        self.found.clear();
        for (vector, (onward, nearest)) in
            onward.chunks_exact(lanes).zip(self.nearest.chunks_exact(lanes)).enumerate()
        {
            let onward = Vector::<S, L>::from_slice(simd, onward);
            let sums = onward.saturating_add(Vector::<S, L>::from_slice(simd, nearest));
            for lane in bits(sums.simd_le(bound).to_bitmask()) {
                self.found.push(vector * lanes + lane);
            }
        }
        &self.found
    }
}
