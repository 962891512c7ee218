//! The rayon driver: runs a layout's tasks in parallel, and writes their blocks in order.

use std::fs::File;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use rayon::ThreadPool;

use super::witness::contradiction;
use super::work::{Setback, Stopwatch, Work};
use crate::graph::Graph;
use crate::search::Course;
use crate::support::pipeline::map_in_order;
use crate::table::{Contents, Header, Unfit, Writer};
use crate::{Error, Limit, Progress, Remedy, Result, Setting, Table};

/// A build that has been admitted, apart from where it goes.
pub(crate) struct Job {
    pub contents: Contents,
    /// Never transposed.
    pub graph: Graph,
    pub pool: ThreadPool,
    pub work: Box<dyn Work>,
    /// The room for the file.
    pub size: Limit,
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
    /// Writes the table into `file`, which messages call `path`.
    pub fn fill(&mut self, file: &File, path: &Path, progress: &dyn Progress) -> Result<Filled> {
        loop {
            let setback = match self.attempt(file, path, progress) {
                Ok(filled) => return Ok(filled),
                Err(setback) => setback,
            };
            self.work
                .recover(setback)
                .map_err(|it| it.into_error(&self.contents, self.work.course()))?;
        }
    }

    fn attempt(
        &self,
        file: &File,
        path: &Path,
        progress: &dyn Progress,
    ) -> Result<Filled, Setback> {
        let (failed, work) = (Error::io("write", path), &*self.work);
        let ((shape, arrays), tasks) = (work.shape(), work.tasks());
        let header = Header::new(self.contents.subject.rules(), shape, &self.graph);
        let (packing, writing) = (Stopwatch::default(), Stopwatch::default());
        let mut writer = writing.time(|| Writer::new(file, header, arrays)).map_err(&failed)?;
        let mut write = |mut pieces: Vec<_>| {
            let remedy = |_| {
                Remedy::new(
                    "store fewer pairs, or make room and raise {}",
                    [Setting::Named("size_limit")],
                )
            };
            self.size.admit("the part built so far", writer.len_with(&pieces), remedy)?;
            writing.time(|| writer.append(&mut pieces)).map_err(&failed)?;
            work.recycle(pieces);
            Ok(())
        };

        progress.start(tasks.units);
        let started = Instant::now();
        let progress = Abortable { inner: progress, is_aborted: AtomicBool::new(false) };
        // Aborting only here, in order, makes the error that is reported the same on every run.
        map_in_order(
            &self.pool,
            tasks.most_in_flight,
            0..tasks.count,
            |task| Ok(work.run(task, &progress, &packing)),
            |pieces| {
                pieces
                    .and_then(&mut write)
                    .inspect_err(|_| progress.is_aborted.store(true, Relaxed))
            },
        )?;
        let working = started.elapsed();
        let bytes = writing.time(|| writer.finish()).map_err(&failed)?;
        Ok(Filled { bytes, working, packing: packing.total(), writing: writing.total() })
    }

    /// Compares the table in `file` with the plain searches that were made to plan it.
    pub fn check(&self, file: &File, path: &Path) -> Result<()> {
        let table = Table::from_file(file, path)?;
        match self.pool.install(|| contradiction(&table, &self.graph, self.work.witnesses()))? {
            Some(mismatch) => {
                let (kernel, simd) = self.work.kernel();
                let mismatch = format!("{} (SIMD level {simd})", mismatch.describe(&table));
                Err(Error::WrongKernel { kernel: kernel.to_string(), mismatch })
            }
            None => Ok(()),
        }
    }
}

impl Setback {
    pub(super) fn into_error(self, contents: &Contents, course: &Course) -> Error {
        match self {
            Self::Failed(error) => error,
            Self::Unfit(Unfit::TooManyRuns) => Error::DoesNotCompress,
            Self::Unfit(Unfit::TooManyWays { source, target }) => {
                let (n, k) = course.pair(course.sources.at(source), course.targets.at(target));
                Error::TooManyWays { n: contents.subject.name(n), k: contents.subject.name(k) }
            }
        }
    }
}

/// Also cancels the tasks in flight once one of them has failed.
struct Abortable<'a> {
    inner: &'a dyn Progress,
    is_aborted: AtomicBool,
}

impl Progress for Abortable<'_> {
    fn advance(&self, units: u64) {
        self.inner.advance(units);
    }

    fn is_cancelled(&self) -> bool {
        self.is_aborted.load(Relaxed) || self.inner.is_cancelled()
    }
}
