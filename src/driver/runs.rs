//! The tasks of a table of runs: search the parts of each group of bands, and pack it.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::Estimate;
use super::request::Request;
use super::schedule::{Group, Schedule};
use super::survey::Survey;
use super::witness::Witness;
use super::work::{Answers, Stopwatch, TaskError, Tasks, Work};
use crate::runs::RunLists;
use crate::search::{RunKernel, RunSearch, SearchSpace};
use crate::support::pipeline::cores;
use crate::support::spares::Spares;
use crate::table::runs;
use crate::table::{AnyLayout, Blocks, Front, Unfit};
use crate::{Error, Kernel, Limit, Progress, Result, SimdLevel};

/// The blocks that one task packs.
const BLOCKS_PER_PIECE: u64 = 32;

pub(super) struct RunWork {
    request: Request,
    survey: Survey,
    /// The bands to build.
    tasks: Range<u32>,
    threads: usize,
    front: Front,
    space: Arc<SearchSpace>,
    kernel: Kernel,
    /// The kernels that have given up on this table.
    failed: Vec<Kernel>,
    offer: RunKernel,
    schedule: Schedule,
    /// Each part's group and sources.
    parts: Vec<(usize, Range<u32>)>,
    /// Each group's parts that have been searched so far.
    searched: Vec<Mutex<Vec<RunLists>>>,
    /// Kernels are lent to tasks, so that there are never more sets of buffers than busy threads.
    idle: Spares<Box<dyn RunSearch>>,
    /// Strips that have been packed, whose memory the next ones take over.
    spent: Spares<RunLists>,
}

impl RunWork {
    pub fn new(
        request: &Request,
        survey: Survey,
        tasks: Range<u32>,
        threads: usize,
        failed: Vec<Kernel>,
    ) -> Result<Self> {
        let (Request { contents, graph, pick, simd, .. }, bands) = (request, survey.bands);
        let space =
            Arc::new(SearchSpace::new(graph, contents.sides.clone(), bands.is_transposed, *simd));
        let (kernel, offer) =
            pick.for_runs(contents.subject.rules(), &space.graph, survey.figures(), &failed)?;
        let memory = Limit::of_memory().bytes();
        let schedule = Schedule::new(&survey, graph, tasks.clone(), &offer, threads, memory);
        let groups = schedule.groups.iter().enumerate();
        let parts = groups
            .flat_map(|(index, group)| group.parts.iter().map(move |part| (index, part.clone())))
            .collect();
        let searched = schedule.groups.iter().map(|_| Mutex::default()).collect();
        Ok(Self {
            request: request.clone(),
            front: Front::new(contents, graph, AnyLayout::Runs(bands), &contents.sides),
            survey,
            tasks,
            threads,
            space,
            kernel,
            failed,
            offer,
            schedule,
            parts,
            searched,
            idle: Spares::new(),
            spent: Spares::new(),
        })
    }

    fn search(&self, sources: Range<u32>, progress: &dyn Progress) -> Result<RunLists> {
        let mut kernel = self.idle.take().unwrap_or_else(|| (self.offer.make)(&self.space));
        let mut lists = self.spent.take().unwrap_or_default();
        let searched = kernel.search(sources, &mut lists, progress);
        self.idle.give(kernel);
        searched.map(|()| lists)
    }

    fn pack(
        &self,
        group: &Group,
        parts: &[RunLists],
        packing: &Stopwatch,
    ) -> Result<Vec<Blocks>, Unfit> {
        let Range { start, end } = group.blocks;
        let pack_piece = |piece: u64| {
            let first = start + piece * BLOCKS_PER_PIECE;
            packing.time(|| {
                runs::encode(self.survey.bands, first..end.min(first + BLOCKS_PER_PIECE), parts)
            })
        };
        let pieces: Vec<_> =
            (0..(end - start).div_ceil(BLOCKS_PER_PIECE)).into_par_iter().map(pack_piece).collect();
        pieces.into_iter().collect()
    }
}

impl Work for RunWork {
    fn space(&self) -> &SearchSpace {
        &self.space
    }

    fn front(&self) -> &Front {
        &self.front
    }

    fn estimate(&self) -> Estimate {
        let Self { survey, threads, .. } = self;
        // Measured: packing takes 20 ns for each run.
        let packing = 2e-8 * (survey.figures().runs_per_line * self.space.targets.len()) as f64;
        Estimate {
            bytes: survey.bytes,
            memory: self.schedule.memory,
            time: Duration::from_secs_f64(
                (self.offer.seconds + packing) / cores().min(*threads) as f64,
            ),
            kernel: self.kernel,
            storage: self.front.header.layout().storage(),
        }
    }

    fn kernel(&self) -> (Kernel, SimdLevel) {
        (self.kernel, if self.offer.uses_vectors { self.request.simd } else { SimdLevel::Scalar })
    }

    fn witnesses(&self) -> &[Witness] {
        &self.survey.witnesses
    }

    fn tasks(&self) -> Tasks {
        let Schedule { groups, most_in_flight, .. } = &self.schedule;
        // Whole bands hold about the same number of runs each, and so take about as long.
        let units = self.offer.batch.map_or(groups.len(), |_| self.space.sources.len()) as u64;
        Tasks {
            count: self.parts.len(),
            most_in_flight: *most_in_flight,
            units,
            batch: self.offer.batch,
        }
    }

    /// Whichever part ends a group packs it. A task that waited for its group's other parts would
    /// take on new work meanwhile, and hold the writer up.
    fn run(
        &self,
        task: usize,
        progress: &dyn Progress,
        packing: &Stopwatch,
    ) -> Result<Vec<Blocks>, TaskError> {
        let (index, sources) = &self.parts[task];
        let (group, lists) =
            (&self.schedule.groups[*index], self.search(sources.clone(), progress)?);
        let mut searched = self.searched[*index].lock().unwrap_or_else(PoisonError::into_inner);
        searched.push(lists);
        if searched.len() < group.parts.len() {
            return Ok(Vec::new());
        }
        searched.sort_unstable_by_key(|lists| lists.sources.start);
        let pieces = self.pack(group, &searched, packing);
        searched.drain(..).for_each(|lists| self.spent.give(lists));
        progress.advance(self.offer.batch.is_none().into());
        Ok(pieces?)
    }

    /// The survey is only a sample, and may prove to have been too hopeful.
    fn recover(&mut self, failure: TaskError) -> Result<(), TaskError> {
        let (mut survey, mut failed) = (self.survey.clone(), self.failed.clone());
        match failure {
            // Other bands are another plan, which one range of the tasks cannot choose alone.
            TaskError::Unfit(Unfit::TooManyRuns)
                if self.tasks == (0..survey.bands.band_count()) =>
            {
                survey.bands = survey.bands.finer();
                self.tasks = 0..survey.bands.band_count();
            }
            TaskError::Failed(Error::DoesNotCompress) if self.request.pick.is_auto() => {
                failed.push(self.kernel)
            }
            failure => return Err(failure),
        }
        *self = Self::new(&self.request, survey, self.tasks.clone(), self.threads, failed)?;
        Ok(())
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
