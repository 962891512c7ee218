//! Makes the near pairs into batches, in order and in bounded memory.

use std::ops::{Range, RangeInclusive};

use rayon::ThreadPool;

use super::Near;
use super::choice::{Method, sample};
use super::gather::{Gather, Hits, MOST_HITS};
use super::question::Question;
use crate::answers::Batch;
use crate::cells::Cell;
use crate::error::Result;
use crate::graph::{Graph, Nodes};
use crate::search::{BoundedSearch, NearestTargets};
use crate::support::buffer_pool::BufferPool;
use crate::support::pipeline::{map_in_order, tasks_in_flight};
use crate::support::progress::Progress;
use crate::support::slices::split;
use crate::table::{Table, Wanted};

/// The rows that a task should have. It stops at four times as many, and leaves its other sources.
const TASK_ROWS: usize = 1 << 15;
/// How many rows of each sampled source are kept as typical ones.
const TYPICAL_ROWS: usize = 64;

/// Where a source's hits come from.
enum Supply {
    Searches(Graph, BufferPool<BoundedSearch>),
    Nearest(NearestTargets),
    Held(Vec<Hits>),
}

pub(crate) struct NearRows<'a> {
    question: Question<'a>,
    pool: &'a ThreadPool,
    progress: &'a dyn Progress,
    supply: Supply,
    /// The method that gathers each slab, if the hits of all sources are too many to hold. `supply`
    /// then serves only the sampled sources.
    gather: Option<Gather>,
    /// About how many rows there are, and some of them.
    pub estimate: u64,
    pub typical: Vec<(u32, u32)>,
}

impl<'a> NearRows<'a> {
    /// Prepares the rows by the method that should be quickest.
    pub fn new(
        table: &'a Table,
        near: &Near,
        include_self: Option<bool>,
        wanted: Wanted,
        pool: &'a ThreadPool,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        let ask = || {
            Question::new(table, [table.sources()?, table.targets()?], near, include_self, wanted)
        };
        Self::by_quickest_method(table.while_unchanged(ask)?, pool, progress)
    }

    /// [`Self::new`] for the pairs between two `sides` that lie at some `distances`, without ways.
    pub fn between(
        table: &'a Table,
        sides: [&'a Nodes; 2],
        distances: &RangeInclusive<u64>,
        pool: &'a ThreadPool,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        Self::by_quickest_method(Question::between(table, sides, distances)?, pool, progress)
    }

    /// Whether searches would find the rows of [`Self::between`] by reaching at most `most_nodes`
    /// nodes in all. It goes by a few trial searches, and looks at neither the layout nor the
    /// threads.
    pub fn are_within_reach(
        table: &Table,
        sides: [&Nodes; 2],
        distances: &RangeInclusive<u64>,
        most_nodes: f64,
        progress: &dyn Progress,
    ) -> Result<bool> {
        Question::between(table, sides, distances)?.is_within_reach(most_nodes, progress)
    }

    fn by_quickest_method(
        question: Question<'a>,
        pool: &'a ThreadPool,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        let table = question.table;
        let method = pool.install(|| table.while_unchanged(|| question.choose(progress)))?;
        Self::by_method(question, method, pool, progress)
    }

    /// Does the work that all sources share under `method`, and estimates the rows.
    pub(super) fn by_method(
        question: Question<'a>,
        method: Method,
        pool: &'a ThreadPool,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        let table = question.table;
        let prepare = || {
            let mut sampled = sample(question.sources);
            let (supply, gather) = supply(&question, method, &mut sampled, progress)?;
            let mut rows =
                Self { question, pool, progress, supply, gather, estimate: 0, typical: Vec::new() };
            let mut found = 0;
            for &rank in &sampled {
                let pairs = rows.batch(&rows.supply, &mut (rank..rank + 1))?.pairs;
                found += pairs.len();
                rows.typical.extend(pairs.iter().step_by(1 + pairs.len() / TYPICAL_ROWS));
            }
            let scale = rows.question.sources.len() as f64 / sampled.len() as f64;
            Ok(Self { estimate: (found as f64 * scale) as u64, ..rows })
        };
        pool.install(|| table.while_unchanged(prepare))
    }

    /// Has the pool `map` each batch, and consumes the results in order. Progress is in pairs.
    pub fn for_each<T: Send>(
        &self,
        map: &(dyn Fn(Batch) -> Result<T> + Sync),
        consume: &mut dyn FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let Self { question, pool, progress, .. } = self;
        let (sources, targets) = (question.sources.len() as u32, question.distinct_targets.len());
        // How many sources have `wanted` rows together, if `sources` sources have `rows`.
        let sources_for = |wanted: usize, sources: u32, rows: u64| {
            (wanted as u64 * u64::from(sources) / (rows + u64::from(sources))).max(1) as u32
        };
        let fair = sources.div_ceil(4 * pool.current_num_threads() as u32);
        let step = sources_for(TASK_ROWS, sources, self.estimate).min(fair);
        progress.start(u64::from(sources) * targets as u64);
        let Some(gather) = &self.gather else {
            return self.emit(&self.supply, 0..sources, step, map, consume);
        };
        let (mut first, mut len) = (0, sources_for(MOST_HITS / 2, sources, self.estimate));
        while first < sources {
            let ranks = first..sources.min(first + len);
            let slab = question.sources.slice(ranks.clone());
            let hits =
                || question.table.while_unchanged(|| gather.hits(question, &slab, *progress));
            let Some(hits) = pool.install(hits)? else {
                len = (slab.len() as u32).div_ceil(4);
                continue;
            };
            let size = hits.iter().map(Hits::size).sum::<usize>() as u64;
            (first, len) = (ranks.end, sources_for(MOST_HITS / 2, len, size).min(2 * len));
            self.emit(&Supply::Held(hits), ranks, step, map, consume)?;
        }
        Ok(())
    }

    /// [`Self::for_each`] for the sources at `ranks`, with `step` of them in a task.
    fn emit<T: Send>(
        &self,
        supply: &Supply,
        ranks: Range<u32>,
        step: u32,
        map: &(dyn Fn(Batch) -> Result<T> + Sync),
        consume: &mut dyn FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let task = |ranks: Range<u32>| {
            let mut rest = ranks.clone();
            let batch = self.question.table.while_unchanged(|| self.batch(supply, &mut rest))?;
            Ok((map(batch)?, rest.start - ranks.start, rest))
        };
        // A slab has been counted while it was gathered.
        let pairs = if self.gather.is_some() { 0 } else { self.question.distinct_targets.len() };
        let in_flight = tasks_in_flight(self.pool);
        map_in_order(self.pool, in_flight, split(ranks, step), task, |(mapped, done, rest)| {
            consume(mapped)?;
            self.progress.step(u64::from(done) * pairs as u64)?;
            if rest.is_empty() {
                Ok(())
            } else {
                self.emit(supply, rest, done.div_ceil(4), map, consume)
            }
        })
    }

    /// The rows of the first sources at `ranks`. It leaves in `ranks` the sources that it did not do.
    fn batch(&self, supply: &Supply, ranks: &mut Range<u32>) -> Result<Batch> {
        let (question, mut search) = (&self.question, None);
        let (mut batch, mut hits, mut keys) = (Batch::default(), Vec::new(), Vec::new());
        while batch.pairs.len() < 4 * TASK_ROWS
            && !self.progress.is_cancelled()
            && let Some(source) = ranks.next().map(|rank| question.sources.at(rank))
        {
            hits.clear();
            match supply {
                Supply::Searches(graph, spares) => {
                    let new = || BoundedSearch::new(graph, question.radius(), usize::MAX);
                    let search = search.get_or_insert_with(|| spares.take().unwrap_or_else(new));
                    question.search(search, source, &mut hits);
                }
                Supply::Nearest(nearest) => {
                    // Free arcs may fill a source's places with other targets, so it is added here.
                    hits.extend(question.hit(source, source, Cell::SOURCE));
                    for (rank, cell) in nearest.of(source) {
                        let target = question.targets.at(rank);
                        hits.extend(question.hit(source, target, cell).filter(|it| !it.is_source));
                    }
                }
                Supply::Held(all) => all.iter().for_each(|own| hits.extend(own.of(source))),
            }
            question.add_rows(source, &mut hits, &mut keys, &mut batch);
        }
        if let (Supply::Searches(_, spares), Some(search)) = (supply, search) {
            spares.give(search);
        }
        self.progress.step(0)?;
        let Batch { pairs, cells, .. } = &mut batch;
        let lacks_ways = || {
            !question.table.stores_ways() || cells.iter().any(|it| it.ways == Cell::TOO_MANY_WAYS)
        };
        if question.wanted.ways && lacks_ways() {
            cells.clear();
            question.table.for_each_batch(pairs, Wanted::ALL, |_, found| cells.extend(found))?;
        }
        Ok(batch)
    }
}

/// Starts `method`, and returns the supply for all sources. If their hits are too many to hold, it
/// returns the supply for the `sampled` sources, and the method that must gather the others. It may
/// thin the sample for that.
fn supply(
    question: &Question,
    method: Method,
    sampled: &mut Vec<u32>,
    progress: &dyn Progress,
) -> Result<(Supply, Option<Gather>)> {
    let (sources, targets) = (question.sources, &question.distinct_targets);
    let gather = match method {
        Method::FromSources(graph) => {
            return Ok((Supply::Searches(graph, BufferPool::new()), None));
        }
        Method::FromAllTargets(graph, count) => {
            let ranked = targets.iter().filter_map(|node| Some((question.rank(node)?, node)));
            let nearest = NearestTargets::find(&graph, ranked, count, question.radius(), progress)?;
            return Ok((Supply::Nearest(nearest), None));
        }
        Method::Gather(gather) => gather,
    };
    progress.start(sources.len() as u64 * targets.len() as u64);
    if let Some(hits) = gather.hits(question, sources, progress)? {
        return Ok((Supply::Held(hits), None));
    }
    loop {
        let few = Nodes::from(Vec::from_iter(sampled.iter().map(|&rank| sources.at(rank))));
        match gather.hits(question, &few, progress)? {
            Some(hits) => return Ok((Supply::Held(hits), Some(gather))),
            None => {
                *sampled =
                    sampled.iter().copied().skip(sampled.len().min(8) / 2).step_by(8).collect()
            }
        }
    }
}
