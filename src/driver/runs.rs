//! The tasks of a table of runs: search the stretches of each group of bands, and pack it.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::job::Job;
use super::request::{Estimate, Request};
use super::schedule::{Group, Schedule};
use super::survey::Survey;
use super::work::{Answers, Stopwatch, Tasks, Work, refusal};
use crate::cells::runs::RunLists;
use crate::error::{Error, Result};
use crate::search::{Kernel, RunKernel, RunSearch, SearchSpace, SimdLevel};
use crate::support::progress::Progress;
use crate::support::spares::Spares;
use crate::table::{AnyLayout, Blocks, Front, Unfit, runs};

/// The blocks that one task packs.
const BLOCKS_PER_PIECE: u64 = 32;

struct RunWork {
    request: Request,
    survey: Survey,
    space: Arc<SearchSpace>,
    kernel: Kernel,
    /// The kernels that have given up on this table.
    failed: Vec<Kernel>,
    /// Whether a record has turned out to hold too many runs.
    is_crowded: AtomicBool,
    offer: RunKernel,
    /// Each with its stretches that have been searched so far.
    groups: Vec<(Group, Mutex<Vec<RunLists>>)>,
    /// Each stretch's group and sources.
    stretches: Vec<(usize, Range<u32>)>,
    /// Kernels are lent to tasks, so that there are never more sets of buffers than busy threads.
    idle: Spares<Box<RunSearch>>,
    /// Lists that have been packed, whose memory the next ones take over.
    spent: Spares<RunLists>,
}

impl Request {
    /// The job, with a kernel that has not `failed` on this table.
    pub(super) fn run_job(&self, survey: Survey, failed: Vec<Kernel>) -> Result<Job> {
        let Self { contents, graph, pick, simd, .. } = self;
        let pool = self.pool_for(graph)?;
        let threads = pool.count();
        let space =
            SearchSpace::new(graph, contents.sides.clone(), survey.bands.is_transposed, *simd);
        let (space, figures) = (Arc::new(space), survey.figures());
        let (kernel, offer) =
            pick.for_runs(contents.subject.rules(), &space.graph, figures, &failed)?;
        let Schedule { groups, most_in_flight, memory } =
            Schedule::new(&survey, graph, &offer, threads);
        self.require_memory(memory)?;

        let front = Front::new(contents, graph, AnyLayout::Runs(survey.bands), &contents.sides);
        // Measured: packing takes 20 ns for each run.
        let seconds = offer.seconds + 2e-8 * (figures.runs_per_line * graph.targets()) as f64;
        let time = Duration::from_secs_f64(seconds / pool.at_once() as f64);
        let storage = front.header.layout().storage();
        let estimate = Estimate { bytes: survey.bytes, memory, time, kernel, storage };

        let stretches: Vec<_> = (0..)
            .zip(&groups)
            .flat_map(|(index, group)| {
                group.stretches.iter().map(move |stretch| (index, stretch.clone()))
            })
            .collect();
        // Whole bands hold about the same number of runs each, and so take about as long.
        let units = offer.batch.map_or(groups.len(), |_| graph.targets()) as u64;
        let batches = offer.batch.map(|batch| (batch, Arc::clone(&space)));
        let tasks = Tasks { count: stretches.len() as u32, most_in_flight, units, batches };

        let witnesses = survey.witnesses.clone();
        let work = Box::new(RunWork {
            request: self.clone(),
            survey,
            space,
            kernel,
            failed,
            is_crowded: AtomicBool::new(false),
            offer,
            groups: groups.into_iter().map(|group| (group, Mutex::default())).collect(),
            stretches,
            idle: Spares::new(),
            spent: Spares::new(),
        });
        Ok(Job { request: self.clone(), pool, front, estimate, witnesses, tasks, work })
    }
}

impl RunWork {
    fn search(&self, sources: Range<u32>, progress: &dyn Progress) -> Result<RunLists> {
        let mut kernel = self.idle.take().unwrap_or_else(|| (self.offer.make)(&self.space));
        let mut lists = self.spent.take().unwrap_or_default();
        let searched = kernel(sources, &mut lists, progress);
        self.idle.give(kernel);
        searched.map(|()| lists)
    }

    fn pack(
        &self,
        group: &Group,
        stretches: &[RunLists],
        packing: &Stopwatch,
    ) -> Result<Vec<Blocks>> {
        let Range { start, end } = group.blocks;
        let pack_piece = |piece: u64| {
            let first = start + piece * BLOCKS_PER_PIECE;
            let blocks = first..end.min(first + BLOCKS_PER_PIECE);
            packing.time(|| runs::encode(self.survey.bands, blocks, stretches))
        };
        let pieces: Vec<_> =
            (0..(end - start).div_ceil(BLOCKS_PER_PIECE)).into_par_iter().map(pack_piece).collect();
        pieces.into_iter().collect::<Result<_, _>>().map_err(|unfit| {
            self.is_crowded.fetch_or(matches!(unfit, Unfit::TooManyRuns), Relaxed);
            refusal(unfit, &self.request.contents.subject, &self.space)
        })
    }
}

impl Work for RunWork {
    fn kernel(&self) -> (Kernel, SimdLevel) {
        let uses_vectors = self.kernel == Kernel::Lanes;
        (self.kernel, if uses_vectors { self.request.simd } else { SimdLevel::Scalar })
    }

    /// Whichever stretch ends a group packs it. A task that waited for the others would take on new
    /// work meanwhile, and hold the writer up.
    fn run(&self, task: u32, progress: &dyn Progress, packing: &Stopwatch) -> Result<Vec<Blocks>> {
        let (index, sources) = &self.stretches[task as usize];
        let lists = self.search(sources.clone(), progress)?;
        let (group, searched) = &self.groups[*index];
        let mut searched = searched.lock().unwrap_or_else(PoisonError::into_inner);
        searched.push(lists);
        if searched.len() < group.stretches.len() {
            return Ok(Vec::new());
        }
        searched.sort_unstable_by_key(|lists| lists.sources.start);
        let pieces = self.pack(group, &searched, packing);
        searched.drain(..).for_each(|lists| self.spent.give(lists));
        progress.advance(self.offer.batch.is_none().into());
        pieces
    }

    /// The survey is only a sample, and may prove to have been too hopeful.
    fn recover(&self, error: Error) -> Result<Job> {
        // The next job counts on the memory that these hold.
        self.idle.clear();
        self.spent.clear();
        let (mut survey, mut failed) = (self.survey.clone(), self.failed.clone());
        match (&error, self.is_crowded.load(Relaxed)) {
            (Error::DoesNotCompress, true) => survey.bands = survey.bands.finer(),
            (Error::DoesNotCompress, false) if self.request.pick.is_auto() => {
                failed.push(self.kernel)
            }
            _ => return Err(error),
        }
        self.request.run_job(survey, failed)
    }

    fn rehearse(
        &self,
        ranks: Range<u32>,
        look: &mut dyn FnMut(Range<u32>, Answers) -> Result<()>,
    ) -> Result<Duration> {
        let started = Instant::now();
        let (lists, time) = (self.search(ranks.clone(), &())?, started.elapsed());
        look(ranks, &|source, target| lists.cell(source, target as usize))?;
        self.spent.give(lists);
        Ok(time)
    }
}
