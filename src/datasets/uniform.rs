//! Draws pairs with equal chance.

use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::Pair;
use super::exclude::Excluded;
use super::mirror::with_spares;
use crate::error::Result;
use crate::support::progress::Progress;
use crate::support::random::Random;
use crate::table::Window;

/// The reachable pairs of a window that lie at certain distances.
pub(super) struct Uniform<'a> {
    window: Window<'a>,
    distances: RangeInclusive<u64>,
    /// The number of such pairs before each block, and last in all.
    before: Vec<u64>,
    /// The mirror images among them.
    images: u64,
}

impl<'a> Uniform<'a> {
    /// Fails if fewer than `wanted` pairs are left.
    pub fn count(
        window: Window<'a>,
        distances: RangeInclusive<u64>,
        wanted: u64,
        excluded: &Excluded,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let count_blocks = |window: &Window| -> Result<Vec<u64>> {
            progress.start(window.block_count() as u64);
            let count_block = |block| {
                let mut count = 0;
                window
                    .for_each_run_or_column(block, &distances, |len, _| count += u64::from(len))?;
                progress.step(1).map(|()| count)
            };
            (0..window.block_count()).into_par_iter().map(count_block).collect()
        };
        let (mut before, mut all, mut images) = (vec![0], 0, 0);
        for count in count_blocks(&window)? {
            all += count;
            before.push(all);
        }
        if let Some(mirror) = &excluded.mirror {
            let is_part = mirror.square.pairs() < window.pairs();
            let pairs = if is_part { count_blocks(&mirror.square)?.iter().sum() } else { all };
            images = mirror.images(pairs, distances.contains(&0));
        }
        excluded.require(wanted, all.saturating_sub(images + excluded.len()))?;
        Ok(Self { window, distances, before, images })
    }

    /// `count` distinct pairs, in random order. There are fewer if `margin` was too small.
    pub fn draw(
        &self,
        count: u64,
        margin: u64,
        excluded: &Excluded,
        random: &mut Random,
        progress: &dyn Progress,
    ) -> Result<Vec<Pair>> {
        let block_count = self.window.block_count();
        let drawn = with_spares(count + excluded.len(), self.images, margin);
        let ranks = random.distinct(drawn, self.before[block_count]);
        progress.start(block_count as u64);
        let resolve_block = |block: usize| {
            let [first, end] = [block, block + 1]
                .map(|block| ranks.partition_point(|&rank| rank < self.before[block]));
            progress.step(1)?;
            self.resolve(block, &ranks[first..end])
        };
        let blocks = (0..block_count).into_par_iter().map(resolve_block);
        let mut pairs = blocks.collect::<Result<Vec<_>>>()?.concat();
        drop(ranks);
        random.shuffle(&mut pairs);
        Ok(excluded.sift(&pairs, count).collect())
    }

    /// The pairs that have these rising ranks, all of which lie in `block`.
    fn resolve(&self, block: usize, ranks: &[u64]) -> Result<Vec<Pair>> {
        let mut pairs = Vec::with_capacity(ranks.len());
        let mut passed = self.before[block];
        if !ranks.is_empty() {
            self.window.for_each_run_or_column(block, &self.distances, |len, pair_at| {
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
