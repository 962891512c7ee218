//! Draws pairs with equal chance by trying random ones (rejection sampling), where there are too
//! many to count.

use std::ops::RangeInclusive;

use foldhash::HashSet;
use rayon::prelude::*;

use super::Pair;
use super::exclude::Excluded;
use crate::error::Result;
use crate::support::progress::Progress;
use crate::support::random::Random;
use crate::table::{Wanted, Window};

/// Fewer pairs are counted in a moment.
const FEW_PAIRS: u64 = 1 << 26;
/// About how many pairs can be counted in the time of one trial.
const PAIRS_PER_TRIAL: u64 = 128;
/// A trial takes about this many times as long while the table's pages have yet to be read.
const COLD_TRIAL: f64 = 4.0;
/// A count passes over the pairs that are plainly too near or too far. It still looks at one pair
/// in `LEAST_SHARE`, and at `SEEN_PER_HIT` more for each pair that passes.
const LEAST_SHARE: u64 = 64;
const SEEN_PER_HIT: f64 = 8.0;
/// How many hits it takes to know their rate well enough.
const TELLING_HITS: u64 = 64;
/// The trials in one round: where each is a lookup, and where each is a search.
const ROUND_OF_LOOKUPS: usize = 1 << 16;
const ROUND_OF_SEARCHES: usize = 1 << 8;
const TASKS_PER_ROUND: usize = 32;

pub(super) struct Trials<'a> {
    window: Window<'a>,
    distances: RangeInclusive<u64>,
}

impl<'a> Trials<'a> {
    pub fn new(window: &Window<'a>, distances: &RangeInclusive<u64>) -> Self {
        Self { window: window.clone(), distances: distances.clone() }
    }

    /// The most nodes that searches for all passing pairs may reach, and still beat trials
    /// for `count` of those pairs.
    ///
    /// Searches that reach R nodes find at most R pairs. So the trials number at least
    /// `count` * pairs / R, and they come in whole rounds.
    pub fn break_even(window: &Window, count: u64) -> f64 {
        let scan = window.table.scan_cost([&window.sources, &window.targets]);
        let steps_per_trial = COLD_TRIAL * PAIRS_PER_TRIAL as f64 / scan.pairs_per_step;
        let even = (count as f64 * window.pairs() as f64 * steps_per_trial).sqrt();
        even.max(round_len(window) as f64 * steps_per_trial)
    }

    /// `None` where counting is the quicker way to draw `count` pairs, or the only sure one.
    pub fn if_quicker(
        window: &Window<'a>,
        distances: &RangeInclusive<u64>,
        count: u64,
        excluded: &Excluded,
        progress: &dyn Progress,
    ) -> Result<Option<Self>> {
        let trials = Self::new(window, distances);
        let whole = window.pairs() / PAIRS_PER_TRIAL;
        let (mut random, mut tried, mut hits) = (Random::new(0), 0, 0);
        while window.computes_more_than(FEW_PAIRS) && tried < whole / LEAST_SHARE / 4 {
            hits += trials.round(excluded, &mut random)?.len() as u64;
            tried += round_len(window) as u64;
            progress.step(0)?;
            if hits >= TELLING_HITS {
                let rate = hits as f64 / tried as f64;
                let share = (1.0 / LEAST_SHARE as f64 + SEEN_PER_HIT * rate).min(1.0);
                return Ok((count as f64 <= rate * share * whole as f64).then_some(trials));
            }
        }
        Ok(None)
    }

    /// `count` distinct pairs that are not excluded, in random order. `count` is a small share of
    /// the pairs that pass, so few trials are repeats.
    pub fn draw(
        &self,
        count: u64,
        excluded: &Excluded,
        random: &mut Random,
        progress: &dyn Progress,
    ) -> Result<Vec<Pair>> {
        let (mut pairs, mut seen) =
            (Vec::new(), HashSet::with_capacity_and_hasher(count as usize, Default::default()));
        progress.start(count);
        while (pairs.len() as u64) < count {
            let (hits, before) = (self.round(excluded, random)?.into_iter(), pairs.len());
            pairs.extend(hits.filter(|&pair| seen.insert(pair)).take(count as usize - before));
            progress.step((pairs.len() - before) as u64)?;
        }
        Ok(pairs)
    }

    /// The hits among one round of random pairs, in the order that they were tried.
    fn round(&self, excluded: &Excluded, random: &mut Random) -> Result<Vec<Pair>> {
        let Self { window, distances } = self;
        let ranks: Vec<u64> =
            (0..round_len(window)).map(|_| random.below(window.pairs())).collect();
        let hits = |ranks: &[u64]| {
            let tried: Vec<Pair> = ranks.iter().map(|&rank| window.pair_at(rank)).collect();
            let (kept, mut hits): (Vec<Pair>, _) =
                (excluded.sift(&tried, u64::MAX).collect(), Vec::new());
            let found = window.table.for_each_batch(
                &kept,
                window.wanted.within(distances),
                |pairs, cells| {
                    let passing = pairs
                        .iter()
                        .zip(cells)
                        .filter(|(_, it)| it.is_reachable() && distances.contains(&it.distance));
                    hits.extend(passing.map(|(&pair, _)| pair));
                },
            );
            found.map(|()| hits)
        };
        ranks
            .par_chunks(ranks.len() / TASKS_PER_ROUND)
            .map(hits)
            .collect::<Result<Vec<_>>>()
            .map(|hits| hits.concat())
    }
}

fn round_len(window: &Window) -> usize {
    if window.table.searches_for(Wanted::DISTANCES) { ROUND_OF_SEARCHES } else { ROUND_OF_LOOKUPS }
}
