//! The rayon driver: runs a layout's tasks in parallel, and writes their blocks in order.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};

use super::choice::choose;
use super::stand_in;
use crate::error::{Error, Limit, Remedy, Result, Setting};
use crate::output::Output;
use crate::support::memory;
use crate::support::progress::{Abortable, Progress};
use crate::support::workers::map_all;
use crate::table::build::{Estimate, LayoutBuild, Request, SpotCheck, Stopwatch};
use crate::table::{Blocks, Table, TableWriter, Ways, Window};

/// About the bytes of a part's header. That of the whole number line is half as long.
const PART_HEADER_BYTES: u64 = 240;
/// About the memory that a graph and its copies take, for each node and each arc.
const GRAPH_BYTES_PER_ARC: u64 = 24;

/// A build that fits within its limits, wherever its table goes.
pub(crate) struct Job {
    pub request: Request,
    pub build: Box<dyn LayoutBuild>,
}

/// A table that was written, and the time that each phase took.
#[cfg_attr(not(feature = "bench"), allow(dead_code))]
pub(crate) struct Filled {
    pub table: Table,
    /// From the start of the first task to the end of the last.
    pub working: Duration,
    /// Added up over all threads.
    pub packing: Duration,
    pub writing: Duration,
}

impl Job {
    /// Picks a layout and prepares its build. It refuses one that would pass the size limit, the
    /// disk or the memory.
    pub fn admit(mut request: Request, progress: &dyn Progress) -> Result<Self> {
        if stand_in::applies_to(&request) {
            stand_in::refuse_early(&request)?;
        }
        let cycles_are_ruled_out = match request.contents.ways {
            Ways::Stored => request.contents.subject.refuse_free_edges(),
            _ => Ok(()),
        };
        let build = cycles_are_ruled_out.and_then(|()| choose(&mut request, progress));
        match build.and_then(|build| Self::new(request.clone(), build)) {
            Err(error @ Error::TooLarge { need, limit, .. })
                if limit == request.room && stand_in::applies_to(&request) =>
            {
                Err(stand_in::refusal(&request, need).unwrap_or(error))
            }
            Err(error) => Self::admit(request.without_ways(error)?, progress),
            job => job,
        }
    }

    /// [`Self::admit`], for a caller that needs the header before any task runs.
    pub fn admit_with_preamble(request: Request, progress: &dyn Progress) -> Result<Self> {
        let job = Self::admit(request, progress)?;
        match job.build.preamble(progress) {
            Ok(_) => job.require_room().map(|()| job),
            Err(error) => Self::admit_with_preamble(job.request.without_ways(error)?, progress),
        }
    }

    /// Tells `output` if the table will lack the ways that it was `expected` to hold. That fails if
    /// the file to be replaced has them.
    pub fn tell_of_dropped_ways(&self, expected: Ways, output: &mut Output) -> Result<()> {
        let contents = &self.request.contents;
        if contents.ways == expected { Ok(()) } else { output.will_hold(contents.clone()) }
    }

    /// The job for a build whose layout is settled.
    pub fn new(request: Request, build: Box<dyn LayoutBuild>) -> Result<Self> {
        let job = Self { request, build };
        job.require_room().map(|()| job)
    }

    fn require_room(&self) -> Result<()> {
        let (request, estimate) = (&self.request, self.estimate());
        request.require_room(estimate.bytes, estimate.grows_with_pairs)?;
        // The finished table is mapped whole, to be checked.
        let addresses = Limit::Memory(memory::addresses());
        addresses.admit("mapping the table", self.estimate_of_wanted_parts().bytes, |_| {
            let advice = "raise the limit on the address space, or store fewer pairs";
            request.with_advice_on_symmetry(Remedy::new(advice, []))
        })
    }

    /// What the whole table is expected to take, with all its parts.
    pub fn estimate(&self) -> Estimate {
        let (request, mut estimate) = (&self.request, self.build.estimate());
        if request.parts > 1 {
            let header = PART_HEADER_BYTES / if request.is_whole_line() { 2 } else { 1 };
            estimate.bytes += header * u64::from(request.parts);
        }
        if request.contents.subject.rules().is_none() {
            estimate.memory += GRAPH_BYTES_PER_ARC * request.graph.arcs_per_search() as u64;
        }
        estimate
    }

    /// The share of that estimate which falls to the wanted parts.
    pub fn estimate_of_wanted_parts(&self) -> Estimate {
        let Request { parts, wanted_parts, .. } = &self.request;
        let share = match self.build.tasks() {
            Some(tasks) => {
                let all_units = tasks.of_parts(&Vec::from_iter(0..*parts)).units;
                tasks.of_parts(wanted_parts).units as f64 / all_units as f64
            }
            // The preamble is in the first part.
            None => wanted_parts.contains(&0).into(),
        };
        let whole = self.estimate();
        let bytes = (whole.bytes as f64 * share) as u64;
        Estimate { bytes, time: whole.time.mul_f64(share), ..whole }
    }

    /// Writes the table into `file`, or without one into memory. Messages call it `path`.
    ///
    /// It starts again if the layout can recover from an error, or if ways overflow and the request
    /// allows distances alone.
    pub fn fill(
        &mut self,
        file: Option<&File>,
        path: &Path,
        progress: &dyn Progress,
    ) -> Result<Filled> {
        loop {
            let error = match self.try_to_fill(file, path, progress) {
                Ok(filled) => return Ok(filled),
                Err(error) => error,
            };
            match self.build.recover(error) {
                Ok(build) => self.build = build,
                Err(error) => *self = Self::admit(self.request.without_ways(error)?, progress)?,
            }
        }
    }

    fn try_to_fill(
        &self,
        file: Option<&File>,
        path: &Path,
        progress: &dyn Progress,
    ) -> Result<Filled> {
        let (request, preamble) = (&self.request, self.build.preamble(progress)?);
        // A layout that keeps its answers in the preamble knows its exact size only now.
        request.require_room(preamble.bytes(), self.build.estimate().grows_with_pairs)?;
        let (packing, writing) = (Stopwatch::default(), Stopwatch::default());
        let mut writer = writing.time(|| TableWriter::new(file, path, preamble))?;
        let started = Instant::now();
        self.run_tasks(progress, &packing, &mut |pieces| {
            request.room.admit("what is built so far", writer.len_with(pieces), |_| {
                let size_limit = [Setting::Named("size_limit")];
                let remedy = Remedy::new("store fewer pairs, or raise {}", size_limit);
                request.with_advice_on_symmetry(remedy)
            })?;
            writing.time(|| writer.append(pieces))
        })?;
        let working = started.elapsed();
        let table = Table::whole(writing.time(|| writer.finish())?)?;
        Ok(Filled { table, working, packing: packing.total(), writing: writing.total() })
    }

    /// Runs the tasks of the wanted parts, and gives their blocks to `write` in order.
    pub(super) fn run_tasks(
        &self,
        progress: &dyn Progress,
        packing: &Stopwatch,
        write: &mut dyn FnMut(&mut [Blocks]) -> Result<()>,
    ) -> Result<()> {
        let Some(tasks) = self.build.tasks() else { return Ok(()) };
        let wanted = tasks.of_parts(&self.request.wanted_parts);
        progress.start(wanted.units);
        let progress = Abortable::new(progress);
        let run = |task| tasks.run(task, &progress, packing);
        let write_in_order = |pieces: Result<Vec<Blocks>>| {
            let written = pieces.and_then(|mut pieces| {
                write(&mut pieces)?;
                tasks.recycle(pieces);
                Ok(())
            });
            // Aborting only here, in order, makes the reported error the same on every run.
            written.inspect_err(|_| progress.abort())
        };
        self.build.workers().map_in_order(
            tasks.most_in_flight(),
            wanted.numbers,
            run,
            write_in_order,
        )
    }

    /// Compares a finished table with the build's spot checks.
    pub fn check(&self, table: &Table, progress: &dyn Progress) -> Result<()> {
        if self.build.may_hide_overflow() && !self.request.may_drop_ways {
            // The ways were demanded, and only a pass over all pairs can rule an overflow out.
            self.build.workers().install(|| table.stats(progress))?;
        }
        match self.build.spot_checks() {
            [] => Ok(()),
            spot_checks => self.compare(&table.window()?, spot_checks),
        }
    }

    /// Fails if one of `spot_checks` contradicts `window`.
    pub(super) fn compare(&self, window: &Window, spot_checks: &[SpotCheck]) -> Result<()> {
        let one = |index: u32| spot_checks[index as usize].mismatch_in(window, &self.request.graph);
        let all = || map_all(spot_checks.len() as u32, one);
        // The threads may be busy with later parts, and a single check gains nothing from them.
        let outcomes =
            if spot_checks.len() > 1 { self.build.workers().install(all) } else { all() };
        let Some(mismatch) = outcomes.into_iter().find_map(Result::transpose).transpose()? else {
            return Ok(());
        };
        let (kernel, simd) = self.build.kernel();
        let mismatch = format!("{mismatch} (SIMD level {simd})");
        Err(Error::WrongKernel { kernel: kernel.to_string(), mismatch })
    }
}
