//! How many pairs lie at each distance.

use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::counts::DistanceCounts;
use crate::cells::runs::Run;
use crate::error::Result;
use crate::support::lane::bits;
use crate::support::progress::Progress;
use crate::table::columns::{Block, PairColumn};
use crate::table::layouts::Scan;
use crate::table::{Table, Window};

/// How many pairs lie at each distance that occurs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Histogram {
    /// The distances, rising.
    pub distances: Vec<u64>,
    /// The number of pairs at each.
    pub pairs: Vec<u64>,
    /// The number of all other pairs.
    pub unreachable_pairs: u64,
}

impl Table {
    /// Counts the pairs at each distance, on all cores.
    ///
    /// ```
    /// # let table = hideseek::Table::open("data/golden/runs.table")?;
    /// let histogram = table.histogram(&())?;
    /// assert_eq!((histogram.distances[0], histogram.pairs[0]), (0, table.nodes().into()));
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn histogram(&self, progress: &dyn Progress) -> Result<Histogram> {
        let window = || Ok(self.window()?.without_ways());
        self.while_unchanged(|| window()?.histogram(&(0..=u64::MAX), progress))
    }
}

impl Window<'_> {
    /// Counts the window's pairs at each distance. Pairs outside `distances` count as unreachable.
    pub fn histogram(
        &self,
        distances: &RangeInclusive<u64>,
        progress: &dyn Progress,
    ) -> Result<Histogram> {
        let smaller_side = usize::from(self.targets.len() < self.sources.len());
        let folded = if self.can_tally_from(smaller_side)? {
            self.fold_tallies(
                smaller_side,
                *distances.end(),
                progress,
                |counter: &mut Counter, tally| {
                    if distances.contains(&tally.distance) {
                        counter
                            .counts
                            .add(tally.distance, tally.pairs.iter().map(|&it| u64::from(it)).sum());
                    }
                },
            )
        } else {
            self.fold_blocks(progress, |counter: &mut Counter, block| {
                counter.add_block(self, block, distances)
            })
        }?;
        let mut rows = folded.into_iter().reduce(Counter::plus).unwrap_or_default().into_rows()?;
        rows.par_sort_unstable();
        let (distances, pairs): (_, Vec<u64>) = rows.into_iter().unzip();
        let unreachable_pairs = self.pairs().saturating_sub(pairs.iter().sum());
        Ok(Histogram { distances, pairs, unreachable_pairs })
    }
}

/// One thread's share of a histogram.
///
/// A sloped run has one pair at each of the distances `low`, `low + step`, ..., `high`. Adding
/// those one by one would take long, so the run goes into a difference array: +1 at `low`, and -1
/// at `high + step`. Prefix sums turn the differences into counts at the end.
#[derive(Default)]
struct Counter {
    counts: DistanceCounts,
    /// The difference array for each `step` that occurs, sorted by step.
    changes: Vec<(u64, DistanceCounts)>,
}

impl Counter {
    /// Counts the pairs of one of a window's blocks whose distance is in `distances`.
    fn add_block(
        &mut self,
        window: &Window,
        block: usize,
        distances: &RangeInclusive<u64>,
    ) -> Result<()> {
        match window.scan() {
            Scan::Runs(_) => window.for_each_run(block, distances, |_, run| self.add_run(run))?,
            Scan::Columns(scan) => match scan.block(block) {
                Block { copies: 0, .. } => {}
                block => scan.read(&block, window.wanted.within(distances), &mut |pairs| {
                    self.add_column(pairs, pairs.within(distances), block.copies);
                })?,
            },
        }
        self.check()
    }

    /// Counts each pair in `lanes` of a column `copies` times.
    #[inline]
    fn add_column(&mut self, pairs: &PairColumn, lanes: u64, copies: u64) {
        let Some((lowest, counts)) = pairs.count_if_near(lanes) else {
            return bits(lanes).for_each(|lane| self.counts.add(pairs.distances.0[lane], copies));
        };
        for (above, count) in (0..).zip(counts) {
            self.counts.add(lowest.wrapping_add(above), u64::from(count) * copies);
        }
    }

    #[inline]
    fn add_run(&mut self, run: Run) {
        let (first, last) = (run.distance(run.start), run.distance(run.end - 1));
        let step = run.slope.unsigned_abs();
        if first == last {
            self.counts.add(first, run.len().into());
        } else if run.len() == 2 {
            // Any two pairs make a run, so runs of two have all sorts of slopes. Counting them
            // directly saves a difference array for each slope.
            [first, last].into_iter().for_each(|distance| self.counts.add(distance, 1));
        } else {
            let changes = self.changes_by(step);
            changes.add(first.min(last), 1);
            changes.add(first.max(last).saturating_add(step), 1u64.wrapping_neg());
        }
    }

    /// The difference array for `step`, which is made if it is new.
    #[inline]
    fn changes_by(&mut self, step: u64) -> &mut DistanceCounts {
        let place = self.changes.partition_point(|&(other, _)| other < step);
        if self.changes.get(place).is_none_or(|&(other, _)| other != step) {
            self.changes.insert(place, (step, DistanceCounts::default()));
        }
        &mut self.changes[place].1
    }

    /// Fails if counts have been dropped for lack of memory.
    fn check(&mut self) -> Result<()> {
        self.changes.iter_mut().try_for_each(|(_, changes)| changes.check())?;
        self.counts.check()
    }

    fn plus(mut self, other: Self) -> Self {
        other.counts.into_entries().for_each(|(distance, count)| self.counts.add(distance, count));
        for (step, changes) in other.changes {
            let own = self.changes_by(step);
            changes.into_entries().for_each(|(distance, change)| own.add(distance, change));
        }
        self
    }

    /// The distances with their counts, in no order.
    fn into_rows(self) -> Result<Vec<(u64, u64)>> {
        let Self { mut counts, changes } = self;
        for (step, changes) in changes {
            let mut changes = changes.into_vec()?;
            changes.sort_unstable_by_key(|&(distance, _)| (distance % step, distance));
            // Distances with the same remainder form a ladder, with rungs `step` apart. Between two
            // changes, every rung has the same count.
            for ladder in changes.chunk_by(|a, b| a.0 % step == b.0 % step) {
                let mut count = 0u64;
                for (&(from, change), &(to, _)) in ladder.iter().zip(&ladder[1..]) {
                    count = count.wrapping_add(change);
                    let rungs = if count == 0 { 0 } else { (to - from) / step };
                    for rung in 0..rungs {
                        counts.add(from + rung * step, count);
                        counts.check()?;
                    }
                }
            }
        }
        counts.into_vec()
    }
}
