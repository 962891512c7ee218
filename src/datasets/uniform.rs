//! Draws pairs with equal chance.

use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::Pair;
use crate::support::random::Random;
use crate::table::Window;
use crate::{Error, Progress, Result};

/// The reachable pairs of a window that lie at certain distances.
pub(super) struct Uniform<'a> {
    window: Window<'a>,
    distances: RangeInclusive<u64>,
    /// The number of such pairs before each tile, and last in all.
    before: Vec<u64>,
}

impl<'a> Uniform<'a> {
    pub fn count(
        window: Window<'a>,
        distances: RangeInclusive<u64>,
        progress: &dyn Progress,
    ) -> Result<Self> {
        progress.start(window.tile_count() as u64);
        let count_tile = |tile| {
            let mut count = 0;
            window.for_each_run(tile, |_, run| {
                count += run.within(&distances).map_or(0, |run| u64::from(run.len()))
            })?;
            progress.step(1).map(|()| count)
        };
        let counts: Vec<u64> =
            (0..window.tile_count()).into_par_iter().map(count_tile).collect::<Result<_>>()?;
        let before = [0].into_iter().chain(counts).scan(0, |total, count| {
            *total += count;
            Some(*total)
        });
        Ok(Self { window, distances, before: before.collect() })
    }

    pub fn len(&self) -> u64 {
        self.before.last().copied().unwrap_or(0)
    }

    pub fn require(wanted: u64, found: u64) -> Result<()> {
        if wanted > found {
            return Err(Error::TooFewPairs {
                wanted,
                found,
                which: "are reachable and pass the filters".to_owned(),
            });
        }
        Ok(())
    }

    pub fn draw(
        &self,
        count: u64,
        random: &mut Random,
        progress: &dyn Progress,
    ) -> Result<Vec<Pair>> {
        let ranks = random.distinct(count, self.len());
        progress.start(self.window.tile_count() as u64);
        let resolve_tile = |tile: usize| {
            let [first, end] = [tile, tile + 1]
                .map(|tile| ranks.partition_point(|&rank| rank < self.before[tile]));
            progress.step(1)?;
            self.resolve(tile, &ranks[first..end])
        };
        let tiles: Vec<_> = (0..self.window.tile_count())
            .into_par_iter()
            .map(resolve_tile)
            .collect::<Result<_>>()?;
        let mut pairs = tiles.concat();
        random.shuffle(&mut pairs);
        Ok(pairs)
    }

    /// The pairs that have these rising ranks, all of which lie in `tile`.
    fn resolve(&self, tile: usize, ranks: &[u64]) -> Result<Vec<Pair>> {
        let mut pairs = Vec::with_capacity(ranks.len());
        let mut passed = self.before[tile];
        if !ranks.is_empty() {
            self.window.for_each_run(tile, |line, run| {
                let Some(run) = run.within(&self.distances) else { return };
                while let Some(rank) =
                    ranks.get(pairs.len()).filter(|&&rank| rank < passed + u64::from(run.len()))
                {
                    pairs.push(self.window.pair(run.start + (rank - passed) as u32, line));
                }
                passed += u64::from(run.len());
            })?;
        }
        Ok(pairs)
    }
}
