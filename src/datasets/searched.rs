//! Finds the pairs of a sample by bounded searches, where they are so near that the table's other
//! pairs are not worth a look.
//!
//! The pairs are numbered by source and then by target. So they give the same sample on every
//! layout.

use std::ops::RangeInclusive;

use foldhash::HashMap;
use rayon::ThreadPool;

use super::Pair;
use super::exclude::Excluded;
use super::mirror::with_spares;
use crate::answers::{Batch, NearRows};
use crate::error::Result;
use crate::graph::Nodes;
use crate::support::pipeline::thread_pool;
use crate::support::progress::Progress;
use crate::support::random::Random;
use crate::table::{Histogram, Window};

/// Fewer pairs are counted in a moment on any layout.
const FEW_PAIRS: u64 = 1 << 24;
/// Searches must take at most one part in this many of a scan's steps. A scan can pass over many of
/// the pairs that are too far apart.
const GAIN_OVER_SCAN: f64 = 4.0;

/// The pairs of a window that lie at some short distances.
pub(super) struct NearPairs<'a> {
    window: Window<'a>,
    distances: RangeInclusive<u64>,
    /// A sample is drawn on a thread of a pool, which must not wait for tasks of that same pool.
    pool: ThreadPool,
}

impl<'a> NearPairs<'a> {
    /// `None` unless the searches are quicker than a scan, and reach at most `most_nodes` in all.
    pub fn if_quicker(
        window: &Window<'a>,
        distances: &RangeInclusive<u64>,
        most_nodes: f64,
        progress: &dyn Progress,
    ) -> Result<Option<Self>> {
        let (table, sides) = (window.table, [&window.sources, &window.targets]);
        // The number line's stored answers are counted by whole runs.
        let may_gain = table.is_graph() || table.computes_answers();
        if !may_gain || window.pairs() <= FEW_PAIRS || *distances.end() == u64::MAX {
            return Ok(None);
        }
        let scan_steps = window.pairs() as f64 / table.scan_cost(sides).pairs_per_step;
        let most_nodes = most_nodes.min(scan_steps / GAIN_OVER_SCAN);
        if !NearRows::are_within_reach(table, sides, distances, most_nodes, progress)? {
            return Ok(None);
        }
        let pool = thread_pool(Some(rayon::current_num_threads()))?;
        Ok(Some(Self { window: window.clone(), distances: distances.clone(), pool }))
    }

    /// The histogram of all the pairs, and that of the pairs that could be drawn both ways round.
    pub fn histograms(
        &self,
        excluded: &Excluded,
        progress: &dyn Progress,
    ) -> Result<[Histogram; 2]> {
        type Counts = HashMap<u64, [u64; 2]>;
        let count = |batch: Batch| {
            let mut counts = Counts::default();
            for (&pair, cell) in batch.pairs.iter().zip(&batch.cells) {
                let [all, in_square] = counts.entry(cell.distance).or_default();
                *all += 1;
                *in_square += u64::from(excluded.is_in_square(pair));
            }
            counts
        };
        let mut totals = Counts::default();
        self.for_each(&self.window.sources, progress, count, |counts| {
            for (distance, more) in counts {
                let total = totals.entry(distance).or_default();
                *total = [total[0] + more[0], total[1] + more[1]];
            }
        })?;
        let mut distances = Vec::from_iter(totals.keys().copied());
        distances.sort_unstable();
        Ok([0, 1].map(|which| Histogram {
            pairs: distances.iter().map(|distance| totals[distance][which]).collect(),
            distances: distances.clone(),
            unreachable_pairs: 0,
        }))
    }

    /// Has the pool `map` the pairs from `sources`, and consumes the results in order. A batch has
    /// all the pairs of its sources.
    pub fn for_each<T: Send>(
        &self,
        sources: &Nodes,
        progress: &dyn Progress,
        map: impl Fn(Batch) -> T + Sync,
        mut consume: impl FnMut(T),
    ) -> Result<()> {
        let Self { window: Window { table, targets, .. }, distances, pool } = self;
        let rows = NearRows::between(table, [sources, targets], distances, pool, progress)?;
        rows.for_each(&|batch| Ok(map(batch)), &mut |mapped| {
            consume(mapped);
            Ok(())
        })
    }
}

/// Draws near pairs with equal chance. Only the sources that are drawn are searched a second time.
pub(super) struct Searched<'a> {
    near: NearPairs<'a>,
    /// The sources that have any pairs.
    sources: Vec<u32>,
    /// The number of pairs before those of each of the `sources`, and last in all.
    before: Vec<u64>,
    /// The mirror images among them.
    images: u64,
}

impl<'a> Searched<'a> {
    /// Fails if fewer than `wanted` pairs are left.
    pub fn count(
        near: NearPairs<'a>,
        wanted: u64,
        excluded: &Excluded,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let count = |Batch { pairs, .. }: Batch| {
            let lens = by_source(&pairs).map(|own| (own[0].0, own.len() as u64));
            (Vec::from_iter(lens), pairs.iter().filter(|&&it| excluded.is_in_square(it)).count())
        };
        let (mut sources, mut before, mut all, mut in_square) = (Vec::new(), vec![0], 0, 0);
        near.for_each(&near.window.sources, progress, count, |(lens, more_in_square)| {
            in_square += more_in_square as u64;
            for (source, len) in lens {
                all += len;
                sources.push(source);
                before.push(all);
            }
        })?;
        let has_zero = near.distances.contains(&0);
        let images = excluded.mirror.as_ref().map_or(0, |it| it.images(in_square, has_zero));
        excluded.require(wanted, all.saturating_sub(images + excluded.len()))?;
        Ok(Self { near, sources, before, images })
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
        let drawn = with_spares(count + excluded.len(), self.images, margin);
        let ranks = random.distinct(drawn, self.before[self.sources.len()]);
        let index_of = |rank: u64| self.before.partition_point(|&before| before <= rank) - 1;
        let mut indexes = Vec::from_iter(ranks.iter().map(|&rank| index_of(rank)));
        indexes.dedup();
        if indexes.is_empty() {
            return Ok(Vec::new());
        }
        let sources = Nodes::from(Vec::from_iter(indexes.iter().map(|&it| self.sources[it])));
        let (mut pairs, mut indexes) = (Vec::with_capacity(ranks.len()), indexes.into_iter());
        let pick = |found: Vec<Pair>| {
            for (own, index) in by_source(&found).zip(&mut indexes) {
                let places =
                    ranks[pairs.len()..].iter().map(|rank| rank.checked_sub(self.before[index]));
                pairs.extend(places.map_while(|place| own.get(place? as usize)));
            }
        };
        self.near.for_each(&sources, progress, |batch| batch.pairs, pick)?;
        drop(ranks);
        random.shuffle(&mut pairs);
        Ok(excluded.sift(&pairs, count).collect())
    }
}

fn by_source(pairs: &[Pair]) -> impl Iterator<Item = &[Pair]> {
    pairs.chunk_by(|a, b| a.0 == b.0)
}
