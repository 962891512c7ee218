//! Draws pairs with equal chance.

use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::Pair;
use crate::support::random::Random;
use crate::table::Window;
use crate::{Progress, Result};

/// The reachable pairs of a window that lie at certain distances.
pub(super) struct Uniform<'a> {
    window: Window<'a>,
    distances: RangeInclusive<u64>,
    /// The number of such pairs before each block, and last in all.
    before: Vec<u64>,
}

impl<'a> Uniform<'a> {
    pub fn count(
        window: Window<'a>,
        distances: RangeInclusive<u64>,
        progress: &dyn Progress,
    ) -> Result<Self> {
        progress.start(window.block_count() as u64);
        let count_block = |block| {
            let mut count = 0;
            window.for_each_stretch(block, &distances, |len, _| count += u64::from(len))?;
            progress.step(1).map(|()| count)
        };
        let counts: Vec<u64> =
            (0..window.block_count()).into_par_iter().map(count_block).collect::<Result<_>>()?;
        let before = [0].into_iter().chain(counts).scan(0, |total, count| {
            *total += count;
            Some(*total)
        });
        Ok(Self { window, distances, before: before.collect() })
    }

    pub fn len(&self) -> u64 {
        self.before.last().copied().unwrap_or(0)
    }

    /// `count` distinct pairs, in random order.
    pub fn draw(
        &self,
        count: u64,
        random: &mut Random,
        progress: &dyn Progress,
    ) -> Result<Vec<Pair>> {
        let ranks = random.distinct(count, self.len());
        progress.start(self.window.block_count() as u64);
        let resolve_block = |block: usize| {
            let [first, end] = [block, block + 1]
                .map(|block| ranks.partition_point(|&rank| rank < self.before[block]));
            progress.step(1)?;
            self.resolve(block, &ranks[first..end])
        };
        let blocks: Vec<_> = (0..self.window.block_count())
            .into_par_iter()
            .map(resolve_block)
            .collect::<Result<_>>()?;
        let mut pairs = blocks.concat();
        random.shuffle(&mut pairs);
        Ok(pairs)
    }

    /// The pairs that have these rising ranks, all of which lie in `block`.
    fn resolve(&self, block: usize, ranks: &[u64]) -> Result<Vec<Pair>> {
        let mut pairs = Vec::with_capacity(ranks.len());
        let mut passed = self.before[block];
        if !ranks.is_empty() {
            self.window.for_each_stretch(block, &self.distances, |len, pair_at| {
                let end = passed + u64::from(len);
                while let Some(rank) = ranks.get(pairs.len()).filter(|&&rank| rank < end) {
                    pairs.push(pair_at((rank - passed) as u32));
                }
                passed = end;
            })?;
        }
        Ok(pairs)
    }
}
