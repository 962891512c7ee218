//! Picks a build's layout, estimates it before its long part, and refuses one that would not fit.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use rayon::ThreadPool;

use super::job::Job;
use super::runs::{Basis, RunWork};
use super::survey::Survey;
use super::tiles::{TileWork, grid_of};
use super::work::Work;
use crate::Setting::{Named, Off};
use crate::graph::Graph;
use crate::search::Pick;
use crate::support::memory;
use crate::support::pipeline::thread_pool;
use crate::table::{Contents, Subject};
use crate::{Kernel, Limit, Remedy, Result, Setting, SimdLevel, Storage};

/// A survey of a graph with more arcs than this takes seconds.
const QUICK_ARCS: usize = 1 << 24;
/// The `max` of the smaller table that stands in for such a graph.
const STAND_IN_MAX: u32 = 1 << 16;
/// The strips of tiles that an estimate goes by, for the real table and for a stand-in.
const SAMPLED_STRIPS: usize = 16;
const STAND_IN_STRIPS: usize = 2;
/// The memory that a plain search and the look at its row take for each node.
const SEARCH_BYTES: u64 = 32;

/// What a build is expected to take, going by a sample of searches.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Estimate {
    /// The size of the file.
    pub bytes: u64,
    /// The peak of memory.
    pub memory: u64,
    /// The time, roughly.
    pub time: Duration,
    /// The kernel that is expected to do the most.
    pub kernel: Kernel,
    /// How the answers will be stored.
    pub storage: Storage,
}

/// A build that asks to be admitted.
pub(crate) struct Request<'a> {
    pub contents: &'a Contents,
    pub graph: &'a Graph,
    pub pick: &'a Pick,
    pub simd: SimdLevel,
    pub threads: Option<usize>,
    /// The room for the file.
    pub size: Limit,
}

/// The size of a whole table of the number line, from which those for other values of `max` follow.
struct Weighed {
    graph: Graph,
    bytes: u64,
    is_tiled: bool,
}

impl Weighed {
    /// The size grows with some power of `max` in this range.
    fn growth(&self) -> RangeInclusive<f64> {
        if self.is_tiled { 1.8..=2.1 } else { 1.1..=1.25 }
    }
}

impl Request<'_> {
    /// Everything that the build needs to start, if it fits within its size and the memory.
    pub fn admit(&self) -> Result<Job> {
        let pool = self.pool_for(self.graph)?;
        let (pool, work) = match (self.whole_line(), &self.contents.subject) {
            (true, Subject::Line { rules, .. }) if let Some(survey) = self.survey(&pool)? => {
                let (layout, threads) = (survey.layout, pool.current_num_threads());
                let basis = Basis {
                    survey: Arc::new(survey),
                    rules: rules.clone(),
                    pick: self.pick.clone(),
                    simd: self.simd,
                    threads,
                };
                let work = RunWork::new(basis, layout, Vec::new())?;
                self.require_memory(work.estimate().memory)?;
                (pool, Box::new(work) as Box<dyn Work>)
            }
            _ => {
                self.require_size(grid_of(self.contents, self.graph).0.directory_len(), true)?;
                let (pool, work) = self.tiles(self.contents, self.graph, pool, SAMPLED_STRIPS)?;
                (pool, Box::new(work) as _)
            }
        };
        let Estimate { bytes, storage, .. } = work.estimate();
        self.require_size(bytes, storage == Storage::Tiles)?;
        // The finished table is mapped whole, to be checked.
        let smaller =
            |_| Remedy::new("raise the limit on the address space, or store fewer pairs", []);
        Limit::Memory(memory::addresses()).admit("mapping the table", bytes, smaller)?;
        Ok(Job {
            contents: self.contents.clone(),
            graph: self.graph.clone(),
            pool,
            work,
            size: self.size,
        })
    }

    fn whole_line(&self) -> bool {
        self.contents.subject.rules().is_some() && self.contents.is_full()
    }

    /// The survey, if the table compresses. A small table is enough to refuse one that is far too
    /// large, and is weighed first wherever the real one would take long.
    fn survey(&self, pool: &ThreadPool) -> Result<Option<Survey>> {
        let refuse_early = |is_tiled: bool| {
            let small = self.weigh(self.graph.max().min(STAND_IN_MAX), is_tiled)?;
            let growth = self.graph.targets() as f64 / small.graph.targets() as f64;
            let bytes = (small.bytes as f64 * growth.powf(*small.growth().start())) as u64;
            self.size.admit("the table", bytes, |_| self.max_that_fits(small))
        };
        if !is_quick(self.graph) {
            refuse_early(false)?;
        }
        let survey = pool.install(|| Survey::take(self.graph))?;
        if survey.is_none() && is_quick(self.graph) && self.graph.max() > 2 * STAND_IN_MAX {
            refuse_early(true)?;
        }
        Ok(survey)
    }

    /// The tasks for tiles, with a pool that has memory for them.
    fn tiles(
        &self,
        contents: &Contents,
        graph: &Graph,
        pool: ThreadPool,
        sampled: usize,
    ) -> Result<(ThreadPool, TileWork)> {
        let mut work = pool.install(|| TileWork::new(contents, graph, self.pick, self.simd))?;
        let pool = self.fitted(pool, work.estimate().memory)?;
        pool.install(|| work.sample(contents, sampled))
            .map_err(|it| it.into_error(contents, work.course()))?;
        Ok((pool, work))
    }

    /// Weighs the table for a smaller `max`, with enough room above it to compress as the real one
    /// would. `is_tiled` says that the real one is known not to.
    fn weigh(&self, max: u32, is_tiled: bool) -> Result<Weighed> {
        let graph = self.stand_in(max);
        let pool = self.pool_for(&graph)?;
        if !is_tiled && let Some(survey) = pool.install(|| Survey::take(&graph))? {
            return Ok(Weighed { graph, bytes: survey.bytes, is_tiled });
        }
        let subject = Subject::Line {
            rules: self.contents.subject.rules().cloned().unwrap_or_default(),
            max,
        };
        let contents = Contents {
            subject,
            sides: [(0..max + 1).into(), (0..max + 1).into()],
            ..*self.contents
        };
        let any_kernel = Request { pick: &Pick::Own(Kernel::Auto), ..*self };
        let bytes = any_kernel.tiles(&contents, &graph, pool, STAND_IN_STRIPS)?.1.estimate().bytes;
        Ok(Weighed { graph, bytes, is_tiled: true })
    }

    fn stand_in(&self, max: u32) -> Graph {
        self.graph.shrunk(max, max + (self.graph.ceiling() - self.graph.max()).min(max + 1024))
    }

    fn require_size(&self, bytes: u64, is_tiled: bool) -> Result<()> {
        self.size.admit("the table", bytes, |_| {
            if self.whole_line() {
                return self.max_that_fits(Weighed { graph: self.graph.clone(), bytes, is_tiled });
            }

            let fewer = [Named("sources"), Named("targets"), Named("size_limit")];
            match self.contents.counts {
                true => Remedy::new(
                    "store distances alone with {}, store fewer pairs with {} or {}, or raise {}",
                    [&[Off("counts")][..], &fewer].concat(),
                ),
                false => Remedy::new("store fewer pairs with {} or {}, or raise {}", fewer),
            }
        })
    }

    /// A round `max` whose table fits. Where that is quick, weighing it confirms it.
    fn max_that_fits(&self, mut known: Weighed) -> Remedy {
        loop {
            let room = self.size.room_for(known.bytes);
            let fitting = |power: &f64| room.fitting(known.graph.max().into(), *power);
            let max = fitting(known.growth().start()).min(fitting(known.growth().end()));
            let max = max.min(self.graph.max().into()) as u32;
            let is_quick =
                is_quick(&self.stand_in(max)) && (!known.is_tiled || max <= 4 * STAND_IN_MAX);
            match is_quick.then(|| self.weigh(max, false)) {
                Some(Ok(smaller)) if smaller.bytes > self.size.bytes() / 20 * 19 => known = smaller,
                _ => return Remedy::new("{} would fit", [Setting::to("max", max)]),
            }
            if max == 0 {
                return Remedy::new("no table is that small", []);
            }
        }
    }

    /// The threads that were asked for, or as many of them as can make a plain search of `graph`.
    fn pool_for(&self, graph: &Graph) -> Result<ThreadPool> {
        self.fitted(thread_pool(self.threads)?, SEARCH_BYTES * graph.positions() as u64)
    }

    /// The pool, or a smaller one whose threads can have `thread_bytes` each.
    fn fitted(&self, pool: ThreadPool, thread_bytes: u64) -> Result<ThreadPool> {
        let affordable = (self.require_memory(thread_bytes)? / 3 * 2 / thread_bytes).max(1);
        if affordable < pool.current_num_threads() as u64 {
            thread_pool(Some(affordable as usize))
        } else {
            Ok(pool)
        }
    }

    /// The memory that is available, unless that is less than `bytes`.
    fn require_memory(&self, bytes: u64) -> Result<u64> {
        let (memory, graph) = (Limit::of_memory(), self.graph);
        memory.admit("the search", bytes, |room| match self.contents.subject {
            Subject::Line { .. } => {
                let setting = if graph.is_tall() { "ceiling" } else { "max" };
                Remedy::new(
                    "{} would fit",
                    [Setting::to(setting, room.fitting(graph.ceiling().into(), 1.0))],
                )
            }
            Subject::Network(_) if bytes <= SEARCH_BYTES * graph.positions() as u64 => {
                Remedy::new("use a machine with more memory", [])
            }
            Subject::Network(_) => Remedy::new(
                "store fewer pairs with {} and {}",
                [Named("sources"), Named("targets")],
            ),
        })?;
        Ok(memory.bytes())
    }
}

fn is_quick(graph: &Graph) -> bool {
    graph.arcs_per_search() <= QUICK_ARCS
}
