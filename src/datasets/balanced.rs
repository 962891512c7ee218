//! Draws the same number of pairs at each distance.
//!
//! The pairs at one distance are a stratum. A typical run has one pair in each of many consecutive
//! strata, and is counted and passed over as a whole.

use std::ops::{Range, RangeInclusive};

use super::Pair;
use super::countdown::Countdown;
use super::uniform::Uniform;
use crate::runs::Run;
use crate::support::random::Random;
use crate::table::Window;
use crate::{Error, Progress, Result, Setting};

/// The most distances that can be balanced. It covers every distance of the largest classic table.
const STRATA_LIMIT: u64 = 1 << 24;
/// A wider range is first narrowed to the distances that occur.
const NARROW: u64 = 1 << 12;

pub(super) struct Balanced<'a> {
    window: Window<'a>,
    distances: RangeInclusive<u64>,
    /// Every distance is a multiple of this, the greatest common divisor of the costs.
    unit: u64,
    /// The number of pairs in each stratum.
    sizes: Vec<u64>,
}

/// A run, or part of one, that has `pairs_each` pairs in each of `strata`.
struct Stretch {
    strata: Range<usize>,
    pairs_each: u64,
    line: u32,
    run: Run,
}

impl<'a> Balanced<'a> {
    pub fn count(
        window: Window<'a>,
        distances: RangeInclusive<u64>,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let unit = window.table.graph()?.cost_unit();
        let (low, mut high) = (
            distances.start().checked_next_multiple_of(unit).unwrap_or(u64::MAX),
            *distances.end(),
        );
        if high.saturating_sub(low) / unit > NARROW {
            high = high.min(window.stats(progress)?.hardest.map_or(0, |hardest| hardest.value));
        }
        let strata = high.checked_sub(low).map_or(0, |span| (span / unit).saturating_add(1));
        if strata > STRATA_LIMIT {
            let decimal = |distance: u64| window.table.decimal(distance);
            return Err(Error::advised(
                format!(
                    "at most {STRATA_LIMIT} distances can be balanced, and there are {strata} from {} to {} in steps of {}",
                    decimal(low),
                    decimal(high),
                    decimal(unit)
                ),
                "narrow {}",
                [Setting::Named("distance")],
            ));
        }
        let mut balanced = Self { window, distances: low..=high, unit, sizes: Vec::new() };

        // Each stretch changes the size where its strata begin, and changes it back where they end.
        let mut changes = vec![0u64; strata as usize + 1];
        balanced.for_each_stretch(progress, |Stretch { strata, pairs_each, .. }| {
            changes[strata.start] = changes[strata.start].wrapping_add(pairs_each);
            changes[strata.end] = changes[strata.end].wrapping_sub(pairs_each);
        })?;
        let sizes = changes[..strata as usize].iter().scan(0u64, |size, &change| {
            *size = size.wrapping_add(change);
            Some(*size)
        });
        balanced.sizes = sizes.collect();
        Ok(balanced)
    }

    /// Fails unless `count` pairs can be spread evenly over the distances that occur.
    pub fn require(&self, count: u64) -> Result<()> {
        Uniform::require(count, self.sizes.iter().sum())?;
        let occurring = || (0u64..).zip(self.sizes.iter().copied()).filter(|&(_, size)| size > 0);
        let Some((stratum, fewest)) = occurring().min_by_key(|&(_, size)| size) else {
            return Ok(());
        };
        let most: u64 = occurring().map(|(_, size)| size.min(fewest + 1)).sum();
        if count > most {
            let distance = self.window.table.decimal(self.distances.start() + stratum * self.unit);
            let which = format!("can be balanced, because distance {distance} has just {fewest}");
            return Err(Error::TooFewPairs { wanted: count, found: most, which });
        }
        Ok(())
    }

    /// The pairs in order of distance, and in random order at each. [`Self::require`] allows
    /// `count`.
    pub fn draw(
        &self,
        count: u64,
        random: &mut Random,
        progress: &dyn Progress,
    ) -> Result<Vec<Pair>> {
        let occurring = self.sizes.iter().filter(|&&size| size > 0).count().max(1) as u64;
        let each = count / occurring;
        let have_more = self.sizes.iter().filter(|&&size| size > each).count() as u64;
        let mut get_more = random.distinct(count % occurring, have_more).into_iter().peekable();
        let (mut ranks, mut ends, mut candidate) =
            (Vec::with_capacity(count as usize), Vec::new(), 0);
        for &size in &self.sizes {
            let gets_more = size > each && get_more.next_if_eq(&candidate).is_some();
            candidate += u64::from(size > each);
            ranks.extend(random.distinct(each + u64::from(gets_more), size));
            ends.push(ranks.len());
        }

        let mut pairs = vec![(0, 0); ranks.len()];
        let mut countdown = Countdown::new(&ranks, &ends);
        self.for_each_stretch(progress, |Stretch { strata, pairs_each, line, run }| {
            countdown.pass(strata.clone(), pairs_each, |stratum, chosen, offset| {
                let steps =
                    if run.slope < 0 { strata.end - 1 - stratum } else { stratum - strata.start };
                pairs[chosen] = self.window.pair(run.start + steps as u32 + offset as u32, line);
            });
        })?;
        let mut start = 0;
        for end in ends {
            random.shuffle(&mut pairs[std::mem::replace(&mut start, end)..end]);
        }
        Ok(pairs)
    }

    #[inline]
    fn for_each_stretch(
        &self,
        progress: &dyn Progress,
        mut visit: impl FnMut(Stretch),
    ) -> Result<()> {
        let stratum = |distance: u64| {
            let above = distance - self.distances.start();
            (if self.unit == 1 { above } else { above / self.unit }) as usize
        };
        progress.start(self.window.block_count() as u64);
        for block in 0..self.window.block_count() {
            self.window.for_each_run(block, |line, run| {
                let Some(run) = run.within(&self.distances) else { return };
                let (first, last) =
                    (stratum(run.distance(run.start)), stratum(run.distance(run.end - 1)));
                if run.slope == 0 || run.slope.unsigned_abs() == self.unit {
                    let pairs_each = if run.slope == 0 { run.len().into() } else { 1 };
                    return visit(Stretch {
                        strata: first.min(last)..first.max(last) + 1,
                        pairs_each,
                        line,
                        run,
                    });
                }
                for index in run.start..run.end {
                    let own = stratum(run.distance(index));
                    visit(Stretch {
                        strata: own..own + 1,
                        pairs_each: 1,
                        line,
                        run: run.over(index..index + 1),
                    });
                }
            })?;
            progress.step(1)?;
        }
        Ok(())
    }
}
