//! The rayon driver: runs a layout's tasks in parallel, and writes their blocks in order.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};

use super::request::{Estimate, Request};
use super::witness::{Witness, contradiction};
use super::work::{Stopwatch, Tasks, Work};
use crate::error::{Error, Remedy, Result, Setting};
use crate::support::progress::{Abortable, Progress};
use crate::support::workers::Workers;
use crate::table::{AnyLayout, Blocks, Front, Storage, Table, Window, Writer};

/// A build that has been admitted, apart from where it goes.
pub(crate) struct Job {
    pub request: Request,
    pub pool: Workers,
    pub front: Front,
    /// That of the whole table.
    pub estimate: Estimate,
    /// The plain searches that the finished table must agree with.
    pub witnesses: Vec<Witness>,
    pub tasks: Tasks,
    pub work: Box<dyn Work>,
}

/// A table that was written, and the time that its phases took.
#[cfg_attr(not(feature = "bench"), allow(dead_code))]
pub(crate) struct Filled {
    pub table: Table,
    /// From the start of the first task to the end of the last.
    pub working: Duration,
    /// Added up over the pool's threads.
    pub packing: Duration,
    pub writing: Duration,
}

impl Job {
    /// Writes the table into `file` or into memory, and messages call it `path`. A count that
    /// overflows starts it again without counts, where the request allows that.
    pub fn fill(
        &mut self,
        file: Option<&File>,
        path: &Path,
        progress: &dyn Progress,
    ) -> Result<Filled> {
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

    fn attempt(&self, file: Option<&File>, path: &Path, progress: &dyn Progress) -> Result<Filled> {
        let (packing, writing) = (Stopwatch::default(), Stopwatch::default());
        let mut writer = writing.time(|| Writer::new(file, path, &self.front))?;
        let started = Instant::now();
        self.run_tasks(progress, &packing, &mut |pieces| {
            let advice = "store fewer pairs, or raise {}";
            let remedy = |_| {
                self.request.keeping_mirror(Remedy::new(advice, [Setting::Named("size_limit")]))
            };
            self.request.size.admit("what is built so far", writer.len_with(pieces), remedy)?;
            writing.time(|| writer.append(pieces))
        })?;
        let working = started.elapsed();
        let table = Table::whole(writing.time(|| writer.finish())?)?;
        Ok(Filled { table, working, packing: packing.total(), writing: writing.total() })
    }

    /// The tasks of the wanted parts, in the order of their files, and their units of progress.
    fn wanted_tasks(&self) -> (Vec<u32>, u64) {
        let wanted = &self.request.wanted;
        match self.front.header.layout {
            AnyLayout::Tiles(tiles) => {
                let strips = || wanted.iter().flat_map(|&part| tiles.strips_of(part));
                (strips().collect(), strips().map(|strip| tiles.lanes_of(strip).len() as u64).sum())
            }
            _ if wanted.contains(&0) => ((0..self.tasks.count).collect(), self.tasks.units),
            _ => (Vec::new(), 0),
        }
    }

    /// The share of the estimate that falls to the wanted parts.
    pub fn wanted_estimate(&self) -> Estimate {
        let share = match self.estimate.storage {
            Storage::Tiles => self.wanted_tasks().1 as f64 / self.tasks.units as f64,
            _ => self.request.wanted.contains(&0).into(),
        };
        let Estimate { bytes, time, .. } = self.estimate;
        Estimate {
            bytes: (bytes as f64 * share) as u64,
            time: time.mul_f64(share),
            ..self.estimate
        }
    }

    /// Runs the wanted tasks, and gives their blocks to `write` in order.
    pub(super) fn run_tasks(
        &self,
        progress: &dyn Progress,
        packing: &Stopwatch,
        write: &mut dyn FnMut(&mut [Blocks]) -> Result<()>,
    ) -> Result<()> {
        let (tasks, units) = self.wanted_tasks();
        progress.start(units);
        let progress = Abortable::new(progress);
        let run = |task| self.work.run(task, &progress, packing);
        // Aborting only here, in order, makes the error that is reported the same on every run.
        self.pool.map_in_order(self.tasks.most_in_flight, tasks, run, |pieces| {
            let written = pieces.and_then(|mut pieces| {
                write(&mut pieces)?;
                self.work.recycle(pieces);
                Ok(())
            });
            written.inspect_err(|_| progress.abort())
        })
    }

    /// Compares the table with the plain searches that were made to plan it.
    pub fn check(&self, table: &Table, progress: &dyn Progress) -> Result<()> {
        let request = &self.request;
        // Where counts were demanded of labels, only their pairs can rule an overflow out.
        let is_unsure = request.prepared.labels.as_ref().is_some_and(|it| it.may_overflow);
        if is_unsure && !request.may_drop_counts && table.storage() == Storage::Labels {
            self.pool.install(|| table.stats(progress))?;
        }
        if self.witnesses.is_empty() {
            Ok(())
        } else {
            self.hear(&table.window()?, &self.witnesses)
        }
    }

    /// Fails if one of the witnesses contradicts `window`.
    pub(super) fn hear(&self, window: &Window, witnesses: &[Witness]) -> Result<()> {
        let hear = || contradiction(window, &self.request.graph, witnesses);
        // The pool may be busy with later parts, and one witness gains nothing from it.
        let heard = if witnesses.len() > 1 { self.pool.install(hear) } else { hear() };
        let Some(mismatch) = heard? else { return Ok(()) };
        let (kernel, simd) = self.work.kernel();
        let mismatch = format!("{} (SIMD level {simd})", mismatch.describe(window.table));
        Err(Error::WrongKernel { kernel: kernel.to_string(), mismatch })
    }
}
