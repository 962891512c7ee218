//! Picks the few hubs of a label that can lie on a fastest route to or from any of a block's lanes.
//!
//! Take a hub that all lanes share. The route through that hub for the farthest lane is an upper
//! bound on the distance of every lane. Now take any hub. If the route through it exceeds the least
//! such bound even for the nearest lane, then no lane has a use for that hub.

use fearless_simd::prelude::*;

use super::entries::EntryVec;
use super::reader::Words;
use super::shortcuts::PADDING;
use crate::cells::lanes::Vector;
use crate::support::lane::{Lane, bits};

pub(super) struct HubFilter<'a, L> {
    /// The routes between the lanes and their hubs, with a row for each hub.
    pub rows: &'a EntryVec<L>,
    /// For each hub, its distance from the nearest lane.
    nearest: Vec<L>,
    /// For each hub, its distance from the farthest lane, or `FULL` unless all lanes share the hub.
    farthest: Vec<L>,
    /// For each hub, its distance in the label that is being filtered.
    onward: Vec<L>,
    /// The hubs that passed the filter last.
    useful: Vec<usize>,
}

impl<'a, L: Lane> HubFilter<'a, L> {
    /// Each of the `rows` has `width` lanes. All lanes share the first `common_hubs` hubs.
    pub fn new(rows: &'a EntryVec<L>, width: usize, common_hubs: usize) -> Self {
        let (mut nearest, mut farthest): (Vec<L>, Vec<L>) =
            rows.bounds(width).map(Into::into).unzip();
        let len = nearest.len().next_multiple_of(PADDING);
        farthest.truncate(common_hubs);
        farthest.resize(len, L::FULL);
        nearest.resize(len, L::FULL);
        Self { rows, nearest, farthest, onward: vec![L::FULL; len], useful: Vec::new() }
    }

    /// The hubs of the label `words` that some lane may have a use for, by rising depth.
    #[inline(always)]
    pub fn useful_hubs<S: Simd>(&mut self, simd: S, words: Words, ways_bits: u8) -> &[usize] {
        // A word without a route still unpacks to more than any real distance.
        let onward = self.onward.iter_mut();
        let hubs = match words {
            Words::Narrow(words) => {
                onward
                    .zip(words)
                    .for_each(|(to, &word)| *to = L::saturating_from((word >> ways_bits).into()));
                words.len()
            }
            Words::Wide(words) => {
                onward
                    .zip(words)
                    .for_each(|(to, &word)| *to = L::saturating_from(word >> ways_bits));
                words.len()
            }
        };
        let lanes = Vector::<S, L>::LEN;
        let onward = &mut self.onward[..hubs.next_multiple_of(PADDING)];
        onward[hubs..].fill(L::FULL);
        let mut bound = Vector::<S, L>::splat(simd, L::FULL);
        for (onward, farthest) in onward.chunks_exact(lanes).zip(self.farthest.chunks_exact(lanes))
        {
            let onward = Vector::<S, L>::from_slice(simd, onward);
            bound = bound.min(onward.saturating_add(Vector::<S, L>::from_slice(simd, farthest)));
        }
        // The bound stays below `FULL`, so that the padding never passes.
        let bound = bound.reduce_min().min(L::FULL - L::from(true));
        self.useful.clear();
        for (vector, (onward, nearest)) in
            onward.chunks_exact(lanes).zip(self.nearest.chunks_exact(lanes)).enumerate()
        {
            let onward = Vector::<S, L>::from_slice(simd, onward);
            let sums = onward.saturating_add(Vector::<S, L>::from_slice(simd, nearest));
            for lane in bits(sums.simd_le(bound).to_bitmask()) {
                self.useful.push(vector * lanes + lane);
            }
        }
        &self.useful
    }
}
