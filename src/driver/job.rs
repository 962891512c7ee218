//! The rayon driver: runs a layout's tasks in parallel, and writes their blocks in order.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};

use rayon::ThreadPool;

use super::request::{Estimate, Request};
use super::witness::{Witness, contradiction};
use super::work::{Stopwatch, Tasks, Work};
use crate::support::pipeline::map_in_order;
use crate::support::progress::Abortable;
use crate::table::{Blocks, Front, Storage, Writer};
use crate::{Error, Progress, Remedy, Result, Setting, Table};

/// A build that has been admitted, apart from where it goes.
pub(crate) struct Job {
    pub request: Request,
    pub pool: ThreadPool,
    pub front: Front,
    pub estimate: Estimate,
    /// The plain searches that the finished table must agree with.
    pub witnesses: Vec<Witness>,
    pub tasks: Tasks,
    pub work: Box<dyn Work>,
}

/// The size of a file that was written, and the time that its phases took.
#[cfg_attr(not(feature = "bench"), allow(dead_code))]
pub(crate) struct Filled {
    pub bytes: u64,
    /// From the start of the first task to the end of the last.
    pub working: Duration,
    /// Added up over the pool's threads.
    pub packing: Duration,
    pub writing: Duration,
}

impl Job {
    /// Writes the table into `file`, which messages call `path`. A count that overflows starts it
    /// again without counts, where the request allows that.
    pub fn fill(&mut self, file: &File, path: &Path, progress: &dyn Progress) -> Result<Filled> {
        loop {
            let error = match self.attempt(file, path, progress) {
                Ok(filled) => return Ok(filled),
                Err(error) => error,
            };
            let recovered = self.work.recover(error);
            *self =
                recovered.or_else(|error| self.request.without_counts(error)?.admit(progress))?;
        }
    }

    fn attempt(&self, file: &File, path: &Path, progress: &dyn Progress) -> Result<Filled> {
        let (failed, packing, writing) =
            (Error::io("write", path), Stopwatch::default(), Stopwatch::default());
        let mut writer = writing.time(|| Writer::new(file, &self.front)).map_err(&failed)?;
        let started = Instant::now();
        self.run_tasks(progress, &packing, |pieces| {
            let advice = "store fewer pairs, or make room and raise {}";
            let remedy = |_| Remedy::new(advice, [Setting::Named("size_limit")]);
            self.request.size.admit("the part built so far", writer.len_with(pieces), remedy)?;
            writing.time(|| writer.append(pieces)).map_err(&failed)
        })?;
        let working = started.elapsed();
        let bytes = writing.time(|| writer.finish()).map_err(&failed)?;
        Ok(Filled { bytes, working, packing: packing.total(), writing: writing.total() })
    }

    /// Runs the tasks, and gives their blocks to `write` in order.
    pub(super) fn run_tasks(
        &self,
        progress: &dyn Progress,
        packing: &Stopwatch,
        mut write: impl FnMut(&mut [Blocks]) -> Result<()>,
    ) -> Result<()> {
        let Tasks { count, most_in_flight, units, .. } = self.tasks;
        progress.start(units);
        let progress = Abortable::new(progress);
        let run = |task| Ok(self.work.run(task, &progress, packing));
        // Aborting only here, in order, makes the error that is reported the same on every run.
        map_in_order(&self.pool, most_in_flight, 0..count, run, |pieces| {
            let written = pieces.and_then(|mut pieces| {
                write(&mut pieces)?;
                self.work.recycle(pieces);
                Ok(())
            });
            written.inspect_err(|_| progress.abort())
        })
    }

    /// Compares the table in `file` with the plain searches that were made to plan it.
    pub fn check(&self, file: &File, path: &Path, progress: &dyn Progress) -> Result<()> {
        let (table, request) = (Table::from_file(file, path)?, &self.request);
        // Where counts were demanded of labels, only their pairs can rule an overflow out.
        let is_unsure = request.prepared.labels.as_ref().is_some_and(|it| it.may_overflow);
        if is_unsure && !request.may_drop_counts && table.storage() == Storage::Labels {
            self.pool.install(|| table.stats(progress))?;
        }
        let hear = || contradiction(&table, &self.request.graph, &self.witnesses);
        let Some(mismatch) = self.pool.install(hear)? else { return Ok(()) };
        let (kernel, simd) = self.work.kernel();
        let mismatch = format!("{} (SIMD level {simd})", mismatch.describe(&table));
        Err(Error::WrongKernel { kernel: kernel.to_string(), mismatch })
    }
}
