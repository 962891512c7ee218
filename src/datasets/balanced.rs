//! Draws the same number of pairs at each distance.
//!
//! The pairs at one distance are a stratum. A typical run has one pair in each of many consecutive
//! strata, and is passed over as a whole.

use std::ops::{Range, RangeInclusive};

use super::Pair;
use super::countdown::Countdown;
use super::exclude::Excluded;
use super::mirror::with_spares;
use super::searched::NearPairs;
use crate::answers::Batch;
use crate::cells::runs::Run;
use crate::error::Limit;
use crate::error::{Error, Remedy, Result, Setting};
use crate::support::progress::Progress;
use crate::support::random::Random;
use crate::table::{Histogram, Window};

/// The memory that a draw takes for each stratum.
const STRATUM_BYTES: u64 = 64;

pub(super) struct Balanced<'a> {
    window: Window<'a>,
    within: RangeInclusive<u64>,
    /// The searches that find the pairs, or `None` for a scan of the window.
    near: Option<NearPairs<'a>>,
    /// The distance of each stratum.
    distances: Vec<u64>,
    /// How many pairs each stratum has.
    sizes: Vec<u64>,
    /// How many of those are mirror images.
    images: Vec<u64>,
    /// How many are neither images nor excluded.
    left: Vec<u64>,
}

impl<'a> Balanced<'a> {
    /// Fails unless `wanted` pairs can be spread evenly over the distances that are left.
    pub fn count(
        window: Window<'a>,
        within: RangeInclusive<u64>,
        near: Option<NearPairs<'a>>,
        wanted: u64,
        excluded: &Excluded,
        progress: &dyn Progress,
    ) -> Result<Self> {
        // The mirror's square needs a histogram of its own only if it is not the whole window.
        let (all, own) = if let Some(near) = &near {
            let [all, square] = near.histograms(excluded, progress)?;
            (all, Some(square))
        } else {
            let part = excluded.mirror.as_ref().filter(|it| it.square.pairs() < window.pairs());
            let all = window.histogram(&within, progress)?;
            (all, part.map(|it| it.square.histogram(&within, progress)).transpose()?)
        };
        let Histogram { distances, pairs: sizes, .. } = all;
        let need = distances.len() as u64 * STRATUM_BYTES;
        Limit::of_memory().admit("balancing so many distances", need, |_| {
            Remedy::new("narrow {}", [Setting::Named("distance")])
        })?;
        let mut images = vec![0; sizes.len()];
        if let Some(mirror) = &excluded.mirror {
            let square = own.as_ref().map_or((&distances, &sizes), |it| (&it.distances, &it.pairs));
            for (distance, &pairs) in square.0.iter().zip(square.1) {
                if let Ok(stratum) = distances.binary_search(distance) {
                    images[stratum] = mirror.images(pairs.min(sizes[stratum]), *distance == 0);
                }
            }
        }
        let mut left: Vec<u64> =
            sizes.iter().zip(&images).map(|(all, images)| all - images).collect();
        for stratum in excluded.distances.iter().flat_map(|it| distances.binary_search(it)) {
            left[stratum] = left[stratum].saturating_sub(1);
        }
        excluded.require(wanted, left.iter().sum())?;
        let occurring = || left.iter().copied().enumerate().filter(|&(_, size)| size > 0);
        if let Some((stratum, fewest)) = occurring().min_by_key(|&(_, size)| size)
            && let found = occurring().map(|(_, size)| size.min(fewest + 1)).sum::<u64>()
            && wanted > found
        {
            let distance = window.table.decimal(distances[stratum]);
            let which = format!("can be balanced, because distance {distance} has just {fewest}");
            return Err(Error::TooFewPairs { wanted, found, which });
        }
        Ok(Self { window, within, near, distances, sizes, images, left })
    }

    /// The pairs in order of distance, and in random order at each. There are fewer than `count`
    /// if `margin` was too small.
    pub fn draw(
        &self,
        count: u64,
        margin: u64,
        excluded: &Excluded,
        random: &mut Random,
        progress: &dyn Progress,
    ) -> Result<Vec<Pair>> {
        let occurring = self.left.iter().filter(|&&left| left > 0).count().max(1) as u64;
        let each = count / occurring;
        let have_more = self.left.iter().filter(|&&left| left > each).count() as u64;
        let mut get_more = random.distinct(count % occurring, have_more).into_iter().peekable();
        let (mut quotas, mut draws, mut candidate) = (Vec::new(), Vec::new(), 0);
        for ((&size, &images), &left) in self.sizes.iter().zip(&self.images).zip(&self.left) {
            let gets_more = left > each && get_more.next_if_eq(&candidate).is_some();
            candidate += u64::from(left > each);
            let quota = each + u64::from(gets_more);
            quotas.push(quota);
            draws.push(with_spares(quota + size - images - left, images, margin));
        }
        self.draw_strata(&quotas, &draws, excluded, random, progress)
    }

    /// One more pair at each of these `distances`, as long as `excluded` leaves any. The table must
    /// have no mirror images.
    pub fn draw_at(
        &self,
        distances: &[u64],
        excluded: &Excluded,
        random: &mut Random,
        progress: &dyn Progress,
    ) -> Result<Vec<Pair>> {
        let stratum_of = |distance| self.distances.binary_search(distance);
        let mut quotas = vec![0; self.sizes.len()];
        for stratum in distances.iter().flat_map(stratum_of) {
            quotas[stratum] += 1;
        }
        let mut draws = quotas.clone();
        for stratum in excluded.distances.iter().flat_map(stratum_of) {
            draws[stratum] += u64::from(quotas[stratum] > 0);
        }
        self.draw_strata(&quotas, &draws, excluded, random, progress)
    }

    /// Makes each stratum's number of `draws`, and keeps its quota of those that are not excluded.
    fn draw_strata(
        &self,
        quotas: &[u64],
        draws: &[u64],
        excluded: &Excluded,
        random: &mut Random,
        progress: &dyn Progress,
    ) -> Result<Vec<Pair>> {
        let count: u64 = quotas.iter().sum();
        let mut ranks = Vec::with_capacity((count + excluded.len()) as usize);
        let mut ends = Vec::new();
        for (&draws, &size) in draws.iter().zip(&self.sizes) {
            ranks.extend(random.distinct(draws, size));
            ends.push(ranks.len());
        }

        let mut pairs = self.resolve(&ranks, &ends, progress)?;
        drop(ranks);
        let (mut kept, mut start) = (Vec::with_capacity(count as usize), 0);
        for (end, &quota) in ends.into_iter().zip(quotas) {
            let drawn = &mut pairs[std::mem::replace(&mut start, end)..end];
            random.shuffle(drawn);
            kept.extend(excluded.sift(drawn, quota));
        }
        Ok(kept)
    }

    /// The pairs that have these `ranks` in their strata. `ends` says where each stratum's ranks end.
    fn resolve(&self, ranks: &[u64], ends: &[usize], progress: &dyn Progress) -> Result<Vec<Pair>> {
        if self.distances.is_empty() {
            return Ok(Vec::new());
        }
        let mut pairs = vec![(0, 0); ranks.len()];
        let mut countdown = Countdown::new(ranks, ends);
        if let Some(near) = &self.near {
            let stratum = self.stratum_finder();
            let with_strata = |Batch { pairs, cells, .. }: Batch| {
                (pairs, Vec::from_iter(cells.iter().map(|cell| stratum(cell.distance))))
            };
            near.for_each(&self.window.sources, progress, with_strata, |(found, strata)| {
                for (pair, own) in found.into_iter().zip(strata) {
                    countdown.pass(own..own + 1, 1, |_, chosen, _| pairs[chosen] = pair);
                }
            })?;
            return Ok(pairs);
        }
        self.for_each_run_or_column(progress, |strata, pairs_each, line, run| {
            countdown.pass(strata.clone(), pairs_each, |stratum, chosen, offset| {
                let steps =
                    if run.slope < 0 { strata.end - 1 - stratum } else { stratum - strata.start };
                pairs[chosen] = self.window.pair(run.start + steps as u32 + offset as u32, line);
            });
        })?;
        Ok(pairs)
    }

    /// A function that gives the stratum of a distance. There must be some stratum.
    #[inline]
    fn stratum_finder(&self) -> impl Fn(u64) -> usize + Sync {
        // The distances are mostly evenly spaced, which saves a search.
        let (lowest, step) = match self.distances[..] {
            [] => (0, 1),
            [only] => (only, 1),
            [first, second, ..] => (first, second - first),
        };
        move |distance: u64| {
            let above = distance.wrapping_sub(lowest);
            let guess = (if step == 1 { above } else { above / step }) as usize;
            match self.distances.get(guess) == Some(&distance) {
                true => guess,
                false => self.distances[1..].partition_point(|&other| other <= distance),
            }
        }
    }

    /// Visits the strata of each run, or part of one, that has equally many pairs in each of them,
    /// with that number and its line.
    #[inline]
    fn for_each_run_or_column(
        &self,
        progress: &dyn Progress,
        mut visit: impl FnMut(Range<usize>, u64, u32, Run),
    ) -> Result<()> {
        let stratum = self.stratum_finder();
        progress.start(self.window.block_count() as u64);
        for block in 0..self.window.block_count() {
            self.window.for_each_run(block, &self.within, |line, run| {
                let (first, last) =
                    (stratum(run.distance(run.start)), stratum(run.distance(run.end - 1)));
                if run.slope == 0 || first.abs_diff(last) + 1 == run.len() as usize {
                    let pairs_each = if run.slope == 0 { run.len().into() } else { 1 };
                    return visit(first.min(last)..first.max(last) + 1, pairs_each, line, run);
                }
                for index in run.start..run.end {
                    let own = stratum(run.distance(index));
                    visit(own..own + 1, 1, line, run.over(index..index + 1));
                }
            })?;
            progress.step(1)?;
        }
        Ok(())
    }
}
