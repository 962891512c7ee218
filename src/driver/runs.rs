//! The tasks of a table of runs: search the parts of each group of bands, and pack it.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::Estimate;
use super::schedule::{Group, Schedule};
use super::survey::Survey;
use super::witness::Witness;
use super::work::{Answers, Setback, Stopwatch, Tasks, Work};
use crate::runs::Strip;
use crate::search::{Course, Pick, RunSearch, RunTerms};
use crate::support::pipeline::cores;
use crate::support::stock::Stock;
use crate::table::runs::{self, Layout};
use crate::table::{Blocks, Shape, Unfit};
use crate::{Error, Kernel, Limit, Nodes, Progress, Result, Rules, SimdLevel};

/// The blocks that one task packs.
const BLOCKS_PER_PIECE: u64 = 32;

/// What stays the same when a build starts again.
#[derive(Clone)]
pub(super) struct Basis {
    pub survey: Arc<Survey>,
    pub rules: Rules,
    pub pick: Pick,
    pub simd: SimdLevel,
    pub threads: usize,
}

pub(super) struct RunWork {
    basis: Basis,
    course: Arc<Course>,
    kernel: Kernel,
    /// The kernels that have given up on this table.
    failed: Vec<Kernel>,
    terms: RunTerms,
    schedule: Schedule,
    /// Each part's group and sources.
    parts: Vec<(usize, Range<u32>)>,
    /// Each group's parts that have been searched so far.
    searched: Vec<Mutex<Vec<Strip>>>,
    /// Kernels are lent to tasks, so that there are never more sets of buffers than busy threads.
    idle: Stock<Box<dyn RunSearch>>,
    /// Strips that have been packed, whose memory the next ones take over.
    spent: Stock<Strip>,
}

impl RunWork {
    pub fn new(basis: Basis, layout: Layout, failed: Vec<Kernel>) -> Result<Self> {
        let Basis { survey, rules, pick, simd, threads } = &basis;
        let all = Nodes::from(0..layout.max + 1);
        let course =
            Arc::new(Course::new(&survey.graph, [all.clone(), all], layout.is_transposed, *simd));
        let (kernel, terms) = pick.for_runs(rules, &course.graph, survey.outlook(), &failed)?;
        let schedule = Schedule::new(survey, layout, &terms, *threads, Limit::of_memory().bytes());
        let groups = schedule.groups.iter().enumerate();
        let parts = groups
            .flat_map(|(index, group)| group.parts.iter().map(move |part| (index, part.clone())))
            .collect();
        let searched = schedule.groups.iter().map(|_| Mutex::default()).collect();
        Ok(Self {
            basis,
            course,
            kernel,
            failed,
            terms,
            schedule,
            parts,
            searched,
            idle: Stock::new(),
            spent: Stock::new(),
        })
    }

    fn search(&self, sources: Range<u32>, progress: &dyn Progress) -> Result<Strip> {
        let mut kernel = self.idle.take().unwrap_or_else(|| (self.terms.make)(&self.course));
        let mut strip = self.spent.take().unwrap_or_default();
        let searched = kernel.search(sources, &mut strip, progress);
        self.idle.give(kernel);
        searched.map(|()| strip)
    }

    fn pack(
        &self,
        group: &Group,
        strips: &[Strip],
        packing: &Stopwatch,
    ) -> Result<Vec<Blocks>, Unfit> {
        let Range { start, end } = group.blocks;
        let pack_piece = |piece: u64| {
            let first = start + piece * BLOCKS_PER_PIECE;
            packing.time(|| {
                runs::encode(self.schedule.layout, first..end.min(first + BLOCKS_PER_PIECE), strips)
            })
        };
        let pieces: Vec<_> =
            (0..(end - start).div_ceil(BLOCKS_PER_PIECE)).into_par_iter().map(pack_piece).collect();
        pieces.into_iter().collect()
    }
}

impl Work for RunWork {
    fn course(&self) -> &Course {
        &self.course
    }

    fn shape(&self) -> (Shape, &[Vec<u8>]) {
        (Shape::Runs(self.schedule.layout), &[])
    }

    fn estimate(&self) -> Estimate {
        let Basis { survey, threads, .. } = &self.basis;
        // Measured: packing takes 20 ns for each run.
        let packing = 2e-8 * (survey.outlook().runs_per_line * self.course.targets.len()) as f64;
        Estimate {
            bytes: survey.bytes,
            memory: self.schedule.memory,
            time: Duration::from_secs_f64(
                (self.terms.seconds + packing) / cores().min(*threads) as f64,
            ),
            kernel: self.kernel,
            storage: self.shape().0.storage(),
        }
    }

    fn kernel(&self) -> (Kernel, SimdLevel) {
        (self.kernel, if self.terms.uses_vectors { self.basis.simd } else { SimdLevel::Scalar })
    }

    fn witnesses(&self) -> &[Witness] {
        &self.basis.survey.witnesses
    }

    fn tasks(&self) -> Tasks {
        let Schedule { groups, most_in_flight, .. } = &self.schedule;
        // Whole bands hold about the same number of runs each, and so take about as long.
        let units = self.terms.batch.map_or(groups.len(), |_| self.course.sources.len()) as u64;
        Tasks {
            count: self.parts.len(),
            most_in_flight: *most_in_flight,
            units,
            batch: self.terms.batch,
        }
    }

    /// Whichever part ends a group packs it. A task that waited for its group's other parts would
    /// take on new work meanwhile, and hold the writer up.
    fn run(
        &self,
        task: usize,
        progress: &dyn Progress,
        packing: &Stopwatch,
    ) -> Result<Vec<Blocks>, Setback> {
        let (index, sources) = &self.parts[task];
        let (group, strip) =
            (&self.schedule.groups[*index], self.search(sources.clone(), progress)?);
        let mut searched = self.searched[*index].lock().unwrap_or_else(PoisonError::into_inner);
        searched.push(strip);
        if searched.len() < group.parts.len() {
            return Ok(Vec::new());
        }
        searched.sort_unstable_by_key(|strip| strip.sources.start);
        let pieces = self.pack(group, &searched, packing);
        searched.drain(..).for_each(|strip| self.spent.give(strip));
        progress.advance(self.terms.batch.is_none().into());
        Ok(pieces?)
    }

    /// The survey is only a sample, and may prove to have been too hopeful.
    fn recover(&mut self, setback: Setback) -> Result<(), Setback> {
        let (mut layout, mut failed) = (self.schedule.layout, self.failed.clone());
        match setback {
            Setback::Unfit(Unfit::TooManyRuns) => layout = layout.finer(),
            Setback::Failed(Error::DoesNotCompress) if self.basis.pick.is_auto() => {
                failed.push(self.kernel)
            }
            setback => return Err(setback),
        }
        *self = Self::new(self.basis.clone(), layout, failed)?;
        Ok(())
    }

    fn rehearse(
        &self,
        ranks: Range<u32>,
        look: &mut dyn FnMut(Range<u32>, Answers) -> Result<()>,
    ) -> Result<Duration> {
        let started = Instant::now();
        let (strip, time) = (self.search(ranks.clone(), &())?, started.elapsed());
        look(ranks, &|source, target| strip.cell(source, target as usize))?;
        self.spent.give(strip);
        Ok(time)
    }
}
