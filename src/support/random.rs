//! Seeded draws that are the same on every machine and in every release.
//!
//! Only ChaCha's output is taken from a library: `rand` does not promise that its ranges and
//! shuffles stay the same.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

pub(crate) struct Random(ChaCha8Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        Self(ChaCha8Rng::from_seed(key))
    }

    /// A uniform number in `0..bound`, by Lemire's nearly divisionless method. `bound` must not be
    /// 0.
    pub fn below(&mut self, bound: u64) -> u64 {
        loop {
            let product = u128::from(self.0.next_u64()) * u128::from(bound);
            let low = product as u64;
            if low >= bound || low >= bound.wrapping_neg() % bound {
                return (product >> 64) as u64;
            }
        }
    }

    /// The Fisher-Yates shuffle.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last as u64 + 1) as usize);
        }
    }

    /// A uniform choice of `count` distinct numbers from `0..bound`, in rising order. If `count` is
    /// larger than `bound`, all are chosen.
    pub fn distinct(&mut self, count: u64, bound: u64) -> Vec<u64> {
        // Drawing most of the numbers would repeat many, so those to leave out are drawn instead.
        if count > bound / 2 {
            let mut left_out =
                self.distinct(bound.saturating_sub(count), bound).into_iter().peekable();
            return (0..bound).filter(|value| left_out.next_if_eq(value).is_none()).collect();
        }
        let mut chosen = Vec::with_capacity(count as usize);
        while (chosen.len() as u64) < count {
            let known = chosen.len();
            chosen.extend((known as u64..count).map(|_| self.below(bound)));
            chosen[known..].sort_unstable();
            // The stable sort merges two sorted halves in linear time.
            chosen.sort();
            chosen.dedup();
        }
        chosen
    }
}
