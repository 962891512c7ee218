//! Makes the near pairs into batches, in order and in bounded memory.

use std::ops::Range;

use rayon::ThreadPool;

use super::Near;
use super::choice::{Choice, sample};
use super::gather::{Gather, Hits, MOST_HITS};
use super::question::Question;
use crate::cells::Cell;
use crate::error::Result;
use crate::formats::Batch;
use crate::graph::{Graph, Nodes};
use crate::search::{BoundedSearch, NearestTargets};
use crate::support::pipeline::{map_in_order, tasks_in_flight};
use crate::support::progress::Progress;
use crate::support::slices::split;
use crate::support::spares::Spares;
use crate::table::{Table, Wanted};

/// The rows that a task should have. It stops at four times as many, and leaves its other sources.
const TASK_ROWS: usize = 1 << 15;
/// So many rows of each sampled source are kept as typical ones.
const TYPICAL_ROWS: usize = 64;

/// Where a source's hits come from.
enum Supply {
    Searches(Graph, Spares<BoundedSearch>),
    Nearest(NearestTargets),
    Held(Vec<Hits>),
}

pub(crate) struct NearRows<'a> {
    question: Question<'a>,
    pool: &'a ThreadPool,
    progress: &'a dyn Progress,
    supply: Supply,
    /// Where the hits are too many to hold: what gathers them. The supply is then only the sample's.
    gather: Option<Gather>,
    /// About how many rows there are, and some of them.
    pub estimate: u64,
    pub typical: Vec<(u32, u32)>,
}

impl<'a> NearRows<'a> {
    /// Chooses a method, does the work that all sources share, and estimates the rows.
    pub fn new(
        table: &'a Table,
        near: &Near,
        include_self: Option<bool>,
        wanted: Wanted,
        pool: &'a ThreadPool,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        let prepare = || {
            let question = Question::new(table, near, include_self, wanted)?;
            let mut sampled = sample(question.sources);
            let (supply, gather) = supply(&question, &mut sampled, progress)?;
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
        // How many sources have so many rows, if all those have `rows`.
        let having = |wanted: usize, those: u32, rows: u64| {
            (wanted as u64 * u64::from(those) / (rows + u64::from(those))).max(1) as u32
        };
        let fair = sources.div_ceil(4 * pool.current_num_threads() as u32);
        let step = having(TASK_ROWS, sources, self.estimate).min(fair);
        progress.start(u64::from(sources) * targets as u64);
        let Some(gather) = &self.gather else {
            return self.emit(&self.supply, 0..sources, step, map, consume);
        };
        let (mut first, mut len) = (0, having(MOST_HITS / 2, sources, self.estimate));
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
            (first, len) = (ranks.end, having(MOST_HITS / 2, len, size).min(2 * len));
            self.emit(&Supply::Held(hits), ranks, step, map, consume)?;
        }
        Ok(())
    }

    /// The same for the sources at `ranks`, `step` of them in a task.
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

    /// The rows of the first sources at `ranks`, which it takes from there.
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

/// The supply for all sources. Or else that for the `sampled` ones, which it may make fewer, and
/// what gathers the others.
fn supply(
    question: &Question,
    sampled: &mut Vec<u32>,
    progress: &dyn Progress,
) -> Result<(Supply, Option<Gather>)> {
    let (sources, targets) = (question.sources, &question.distinct_targets);
    let gather = match question.choose(progress)? {
        Choice::FromSources(graph) => return Ok((Supply::Searches(graph, Spares::new()), None)),
        Choice::FromAllTargets(graph, count) => {
            let ranked = targets.iter().filter_map(|node| Some((question.rank(node)?, node)));
            let nearest = NearestTargets::find(&graph, ranked, count, question.radius(), progress)?;
            return Ok((Supply::Nearest(nearest), None));
        }
        Choice::Gather(gather) => gather,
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
