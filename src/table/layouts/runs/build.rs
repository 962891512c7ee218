//! Builds a table of runs. A task searches from one stretch of sources, and the task that completes
//! a group of bands packs that group. `survey.rs` picks the bands, and `schedule.rs` the tasks.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::encode::encode;
use super::schedule::{BandGroup, Schedule};
use super::survey::Survey;
use crate::cells::runs::RunLists;
use crate::error::{Error, Result};
use crate::search::{Kernel, RunKernel, RunSearch, SearchSpace, SimdLevel};
use crate::support::buffer_pool::BufferPool;
use crate::support::lock::lock;
use crate::support::progress::Progress;
use crate::support::workers::Workers;
use crate::table::build::{
    AnswerAt, Estimate, LayoutBuild, Preamble, Request, SpotCheck, Stopwatch, TaskList, Tasks,
};
use crate::table::{Blocks, PackError};

/// A group is packed in parallel, this many blocks at a time.
const BLOCKS_PER_PIECE: u64 = 32;
/// Measured: the time that packing one run takes.
const PACKING_SECONDS_PER_RUN: f64 = 2e-8;

pub(crate) struct RunBuild {
    request: Request,
    survey: Survey,
    workers: Workers,
    preamble: Preamble,
    estimate: Estimate,
    space: Arc<SearchSpace>,
    /// The kernel, and what it says of itself.
    kernel: Kernel,
    offer: RunKernel,
    /// The kernels that have given up on this table.
    failed_kernels: Vec<Kernel>,
    /// Whether a record has turned out to hold too many runs.
    is_crowded: AtomicBool,
    /// Each group, with the answers of its stretches that have been searched so far.
    groups: Vec<(BandGroup, Mutex<Vec<RunLists>>)>,
    /// Each task's group, and its stretch of sources.
    stretches: Vec<(usize, Range<u32>)>,
    most_in_flight: usize,
    /// Searches are lent to tasks, so there are never more sets of buffers than busy threads.
    idle_searches: BufferPool<Box<RunSearch>>,
    /// Lists that have been packed, whose memory the next ones take over.
    spent_lists: BufferPool<RunLists>,
}

impl RunBuild {
    pub fn new(request: &Request, survey: Survey) -> Result<Self> {
        Self::without_kernels(request, survey, Vec::new())
    }

    fn without_kernels(
        request: &Request,
        survey: Survey,
        failed_kernels: Vec<Kernel>,
    ) -> Result<Self> {
        let Request { contents, graph, simd, .. } = request;
        let (workers, bands, figures) = (request.workers()?, survey.bands, survey.figures());
        let space = SearchSpace::new(graph, contents.sides.clone(), bands.is_transposed, *simd);
        let rules = contents.subject.rules();
        let (kernel, offer) =
            request.kernel.for_runs(rules, &space.graph, figures, &failed_kernels)?;
        let Schedule { groups, most_in_flight, memory } =
            Schedule::new(&survey, graph, &offer, workers.count());
        request.require_memory(memory)?;

        let runs = (figures.runs_per_target * graph.targets()) as f64;
        let seconds = offer.seconds + PACKING_SECONDS_PER_RUN * runs;
        let preamble = Preamble::new(contents, graph, bands, &contents.sides);
        let estimate = Estimate {
            bytes: survey.bytes,
            memory,
            time: Duration::from_secs_f64(seconds / workers.at_once() as f64),
            kernel,
            storage: preamble.header.layout.storage(),
            grows_with_pairs: false,
        };
        let mut stretches = Vec::new();
        for (index, group) in groups.iter().enumerate() {
            stretches.extend(group.stretches.iter().map(|stretch| (index, stretch.clone())));
        }
        Ok(Self {
            request: request.clone(),
            survey,
            workers,
            preamble,
            estimate,
            space: Arc::new(space),
            kernel,
            offer,
            failed_kernels,
            is_crowded: AtomicBool::new(false),
            groups: groups.into_iter().map(|group| (group, Mutex::default())).collect(),
            stretches,
            most_in_flight,
            idle_searches: BufferPool::new(),
            spent_lists: BufferPool::new(),
        })
    }

    /// Whether the kernel takes whole bands, and so reports no progress of its own.
    fn takes_whole_bands(&self) -> bool {
        self.offer.batch.is_none()
    }

    fn search(&self, sources: Range<u32>, progress: &dyn Progress) -> Result<RunLists> {
        let mut search =
            self.idle_searches.take().unwrap_or_else(|| (self.offer.make)(&self.space));
        let mut lists = self.spent_lists.take().unwrap_or_default();
        let outcome = search(sources, &mut lists, progress);
        self.idle_searches.give(search);
        outcome.map(|()| lists)
    }

    fn pack(
        &self,
        group: &BandGroup,
        stretches: &[RunLists],
        packing: &Stopwatch,
    ) -> Result<Vec<Blocks>> {
        let Range { start, end } = group.blocks;
        let pack_piece = |piece: u64| {
            let first = start + piece * BLOCKS_PER_PIECE;
            let blocks = first..end.min(first + BLOCKS_PER_PIECE);
            packing.time(|| encode(self.survey.bands, blocks, stretches))
        };
        // Collecting all outcomes first makes the error the same on every run.
        let pieces: Vec<_> =
            (0..(end - start).div_ceil(BLOCKS_PER_PIECE)).into_par_iter().map(pack_piece).collect();
        pieces.into_iter().collect::<Result<_, _>>().map_err(|unfit| {
            self.is_crowded.fetch_or(matches!(unfit, PackError::TooManyRuns), Relaxed);
            unfit.into_error(&self.request.contents.subject, &self.space)
        })
    }
}

impl LayoutBuild for RunBuild {
    fn estimate(&self) -> Estimate {
        self.estimate
    }

    /// The survey overrates a table whose blocks differ much.
    fn has_rough_size(&self) -> bool {
        true
    }

    fn workers(&self) -> &Workers {
        &self.workers
    }

    fn kernel(&self) -> (Kernel, SimdLevel) {
        let uses_vectors = self.kernel == Kernel::Lanes;
        (self.kernel, if uses_vectors { self.request.simd } else { SimdLevel::Scalar })
    }

    fn preamble(&self, _: &dyn Progress) -> Result<&Preamble> {
        Ok(&self.preamble)
    }

    fn tasks(&self) -> Option<&dyn Tasks> {
        Some(self)
    }

    fn spot_checks(&self) -> &[SpotCheck] {
        &self.survey.spot_checks
    }

    /// The survey is only a sample, and may have been too hopeful. A crowded record then calls for
    /// narrower bands, and a kernel that has given up calls for another.
    fn recover(&self, error: Error) -> Result<Box<dyn LayoutBuild>> {
        // The next build counts on the memory that these hold.
        self.idle_searches.clear();
        self.spent_lists.clear();
        let (mut survey, mut failed_kernels) = (self.survey.clone(), self.failed_kernels.clone());
        match error {
            Error::DoesNotCompress if self.is_crowded.load(Relaxed) => {
                survey.bands = survey.bands.finer();
            }
            Error::DoesNotCompress if self.request.kernel.is_auto() => {
                failed_kernels.push(self.kernel);
            }
            error => return Err(error),
        }
        Ok(Box::new(Self::without_kernels(&self.request, survey, failed_kernels)?))
    }
}

impl Tasks for RunBuild {
    fn of_parts(&self, parts: &[u32]) -> TaskList {
        if !parts.contains(&0) {
            return TaskList::default();
        }
        // Whole bands hold about the same number of runs each, and so take about as long.
        let units =
            if self.takes_whole_bands() { self.groups.len() } else { self.request.graph.targets() };
        TaskList { numbers: (0..self.stretches.len() as u32).collect(), units: units as u64 }
    }

    fn most_in_flight(&self) -> usize {
        self.most_in_flight
    }

    /// The task that finishes a group's last stretch packs the group. A task that waited for the
    /// others would take on new work meanwhile, and hold the writer up.
    fn run(&self, task: u32, progress: &dyn Progress, packing: &Stopwatch) -> Result<Vec<Blocks>> {
        let (group_index, sources) = &self.stretches[task as usize];
        let lists = self.search(sources.clone(), progress)?;
        let (group, searched) = &self.groups[*group_index];
        let mut searched = lock(searched);
        searched.push(lists);
        if searched.len() < group.stretches.len() {
            return Ok(Vec::new());
        }
        searched.sort_unstable_by_key(|lists| lists.sources.start);
        let pieces = self.pack(group, &searched, packing);
        searched.drain(..).for_each(|lists| self.spent_lists.give(lists));
        progress.advance(self.takes_whole_bands().into());
        pieces
    }

    fn search_space(&self) -> Option<(Arc<SearchSpace>, u32)> {
        Some((Arc::clone(&self.space), self.offer.batch?))
    }

    fn search_only(
        &self,
        ranks: Range<u32>,
        look: &mut dyn FnMut(Range<u32>, AnswerAt) -> Result<()>,
    ) -> Result<Duration> {
        let started = Instant::now();
        let lists = self.search(ranks.clone(), &())?;
        let time = started.elapsed();
        look(ranks, &|source, target| lists.cell(source, target as usize))?;
        self.spent_lists.give(lists);
        Ok(time)
    }
}
