//! Sums and extremes over a table's answers, in time proportional to its runs.

use std::cmp::Reverse;

use rayon::prelude::*;
use serde::Serialize;

use super::{Region, Table, Window};
use crate::{Progress, Result};

/// Figures over the reachable pairs of a region, computed from the stored answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// All pairs, reachable or not.
    pub pairs: u64,
    /// The pairs with no route.
    pub unreachable_pairs: u64,
    /// The stored runs.
    pub runs: u64,
    /// The sum of the distances.
    pub distance_sum: u128,
    /// The sum of the ways, if the table counts them.
    pub ways_sum: Option<u128>,
    /// The largest distance, if any pair is reachable.
    pub hardest: Option<Extreme>,
    /// The most ways, if any pair is reachable and the table counts them.
    pub most_ways: Option<Extreme>,
}

/// A largest value, and the first pair that has it, by N and then K.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Extreme {
    /// The distance or the ways.
    pub value: u64,
    /// The source.
    pub n: u32,
    /// The target.
    pub k: u32,
}

impl Extreme {
    #[inline]
    fn challenge(self, holder: &mut Option<Self>) {
        let rank = |extreme: Self| (extreme.value, Reverse((extreme.n, extreme.k)));
        if holder.is_none_or(|holder| rank(self) > rank(holder)) {
            *holder = Some(self);
        }
    }
}

impl Table {
    /// Sums up a region, on all cores. That checks the checksum of every block in it.
    ///
    /// ```
    /// # use hideseek::{Region, Table};
    /// # let table = Table::open("data/golden/runs.table")?;
    /// let corner = Region { sources: Some(0..=7), targets: Some(0..=7) };
    /// assert_eq!(table.stats(&corner, &())?.distance_sum, 145);
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn stats(&self, region: &Region, progress: &dyn Progress) -> Result<Stats> {
        self.steady(|| self.window(region)?.stats(progress))
    }
}

impl Window<'_> {
    pub fn stats(&self, progress: &dyn Progress) -> Result<Stats> {
        progress.start(self.block_count() as u64);
        let blocks = (0..self.block_count()).into_par_iter();
        let stats = blocks
            .map(|block| progress.step(1).and_then(|()| self.block_stats(block)))
            .try_reduce(Stats::default, |a, b| Ok(a.plus(b)))?;
        // The blocks count only their reachable pairs.
        let stats = Stats {
            pairs: self.pairs(),
            unreachable_pairs: self.pairs().saturating_sub(stats.pairs),
            ..stats
        };
        Ok(if self.table.has_counts() {
            stats
        } else {
            Stats { ways_sum: None, most_ways: None, ..stats }
        })
    }

    fn block_stats(&self, block: usize) -> Result<Stats> {
        let mut stats = Stats::default();
        let mut ways_sum = 0;
        self.for_each_run(block, |line, run| {
            stats.runs += 1;
            if !run.is_reachable() {
                return;
            }
            stats.pairs += u64::from(run.len());
            let (first, last) = (run.distance(run.start), run.distance(run.end - 1));
            stats.distance_sum +=
                (u128::from(first) + u128::from(last)) * u128::from(run.len()) / 2;
            ways_sum += u128::from(run.ways) * u128::from(run.len());

            let (n, k) = self.pair(if last > first { run.end - 1 } else { run.start }, line);
            Extreme { value: first.max(last), n, k }.challenge(&mut stats.hardest);
            let (n, k) = self.pair(run.start, line);
            Extreme { value: run.ways, n, k }.challenge(&mut stats.most_ways);
        })?;
        Ok(Stats { ways_sum: Some(ways_sum), ..stats })
    }
}

impl Stats {
    fn plus(mut self, other: Self) -> Self {
        self.pairs += other.pairs;

        self.runs += other.runs;
        self.distance_sum += other.distance_sum;
        self.ways_sum = Some(self.ways_sum.unwrap_or(0) + other.ways_sum.unwrap_or(0));
        other.hardest.inspect(|extreme| extreme.challenge(&mut self.hardest));
        other.most_ways.inspect(|extreme| extreme.challenge(&mut self.most_ways));
        self
    }
}
