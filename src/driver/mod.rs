//! Builds a table: joins the kernels to the file.

mod driver;
mod forecast;

mod schedule;
mod survey;

use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;
use std::time::{Duration, Instant};

use rayon::ThreadPool;

pub(crate) use driver::{Driver, Workers};
pub use forecast::Estimate;
pub(crate) use forecast::{affordable_pool, require_memory};
pub(crate) use schedule::Schedule;
pub(crate) use survey::Survey;

use crate::graph::Graph;
use crate::table::{Contents, Header, Unfit, Writer};
use crate::{
    DEFAULT_SIZE_LIMIT, Error, Kernel, Limit, Output, Progress, Remedy, Result, Rules, Setting,
    SimdLevel, Storage,
};

/// The `max` of the classic problem.
pub const DEFAULT_MAX: u32 = 100_000;

/// What to build, and how. The default is the classic table.
///
/// ```
/// use hideseek::{Build, Rules, Table};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("520b.table");
/// let rules = Rules { moves: "x*2,x-1".parse()?, ceiling: None };
/// Build { max: 1000, rules, ..Build::default() }.run(&path)?;
/// assert_eq!(Table::open(&path)?.get(4, 6)?.distance(), Some(2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Build {
    /// The table holds every N and K in `0..=max`.
    pub max: u32,
    /// The moves and the ceiling.
    pub rules: Rules,
    /// Whether to store ways as well as distances.
    pub counts: bool,
    /// How to search. It changes the time that a build takes, and never the file.
    pub kernel: Kernel,
    /// The number of threads, or `None` for one on each core.
    pub threads: Option<usize>,
    /// The SIMD level, or `None` for the processor's best.
    pub simd: Option<SimdLevel>,
    /// The most bytes that the table may take.
    pub size_limit: u64,
    /// Whether to replace a table that holds answers which the new one will not.
    pub force: bool,
}

impl Default for Build {
    fn default() -> Self {
        Self {
            max: DEFAULT_MAX,
            rules: Rules::default(),
            counts: true,
            kernel: Kernel::Auto,
            threads: None,
            simd: None,
            size_limit: DEFAULT_SIZE_LIMIT,
            force: false,
        }
    }
}

/// A build that has passed every check, and has only the long part left.
#[derive(Debug)]
pub struct Plan {
    build: Build,
    output: Output,
    pool: ThreadPool,
    survey: Survey,
    schedule: Schedule,
    simd: SimdLevel,
    started: Instant,
}

/// What a build did.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The number of pairs stored.
    pub pairs: u64,
    /// The size of the file.
    pub bytes: u64,
    /// The time from the first check to the rename.
    pub elapsed: Duration,
    /// The kernel that ran. Never [`Kernel::Auto`].
    pub kernel: Kernel,
    /// The SIMD level that it ran with. Only [`Kernel::Lanes`] uses vectors.
    pub simd: SimdLevel,
    /// The threads that searched, which is fewer than were asked for where memory is short.
    pub threads: usize,
    /// How the answers are stored.
    pub storage: Storage,
}

impl Build {
    /// Builds the table at `path`, where it appears whole or not at all.
    pub fn run(&self, path: impl AsRef<Path>) -> Result<Report> {
        self.plan(path)?.run(&())
    }

    /// Checks the rules and the path, and estimates the build from a sample of searches. Refuses a
    /// build that would pass the size limit, the free disk or the memory.
    pub fn plan(&self, path: impl AsRef<Path>) -> Result<Plan> {
        let started = Instant::now();
        let simd = SimdLevel::choose(self.simd)?;
        let graph = Graph::new(&self.rules, self.max, self.counts)?;
        let contents = Contents { rules: self.rules.clone(), max: self.max, counts: self.counts };
        let output = Output::for_table(path.as_ref(), contents, self.force)?;
        let limit = output.limit(self.size_limit);
        let (pool, survey, schedule) = forecast::admit(self, &graph, limit)?;
        Ok(Plan { build: self.clone(), output, pool, survey, schedule, simd, started })
    }
}

impl Plan {
    /// What the build is expected to take.
    pub fn estimate(&self) -> Estimate {
        Estimate::new(&self.survey, &self.schedule)
    }

    /// Searches, writes the table and gives it its name.
    pub fn run(mut self, progress: &dyn Progress) -> Result<Report> {
        let path = self.output.path().to_owned();
        let failed = Error::io("write", &path);
        let bytes = if let Some(file) = self.output.file() {
            self.fill(&file.try_clone().map_err(&failed)?, progress)?
        } else {
            // A device or pipe cannot be mapped, so the table goes there once it is complete.
            let mut file = tempfile::tempfile().map_err(&failed)?;
            self.fill(&file, progress)?;
            file.rewind().and_then(|()| io::copy(&mut file, &mut self.output)).map_err(&failed)?
        };
        progress.step(0)?;
        self.output.commit()?;
        let Schedule { kernel, threads, layout, .. } = self.schedule;
        Ok(Report {
            pairs: (u64::from(self.build.max) + 1).pow(2),
            bytes,
            elapsed: self.started.elapsed(),
            kernel,
            simd: if kernel == Kernel::Lanes { self.simd } else { SimdLevel::Scalar },
            threads,
            storage: Storage::of(layout),
        })
    }

    /// Writes the table, starting again where the sample proves to have been too hopeful.
    fn fill(&mut self, file: &File, progress: &dyn Progress) -> Result<u64> {
        loop {
            let Schedule { mut kernel, mut layout, threads, .. } = self.schedule;
            match self.attempt(file, progress) {
                Ok(bytes) => return Ok(bytes),
                Err(Unfit::TooManyRuns) => layout = layout.finer(),
                Err(Unfit::Failed(Error::DoesNotCompress)) if self.build.kernel == Kernel::Auto => {
                    kernel = Kernel::Lanes
                }
                Err(Unfit::Failed(error)) => return Err(error),
            }
            self.schedule =
                Schedule::new(&self.survey, layout, kernel, threads, Limit::of_memory().bytes());
        }
    }

    fn attempt(&self, file: &File, progress: &dyn Progress) -> Result<u64, Unfit> {
        let Self { build, schedule, .. } = self;
        let failed = Error::io("write", self.output.path());
        let header = Header::new(&build.rules, schedule.layout, &schedule.graph);
        let mut writer = Writer::new(file, header).map_err(&failed)?;
        let workers = Workers::new(|| schedule.kernel.worker(&schedule.graph, self.simd));
        Driver { pool: &self.pool, schedule, workers: &workers }.run(progress, |pieces| {
            let lower = |_| Remedy::new("lower {}", [Setting::Named("max")]);
            Limit::Size(build.size_limit).admit(
                "the part built so far",
                writer.len_with(&pieces),
                lower,
            )?;
            writer.append(&pieces).map_err(&failed)
        })?;
        Ok(writer.finish().map_err(&failed)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::Layout;
    use crate::{Coverage, Table};

    /// Builds a table that does not compress as if the survey had found that it does.
    fn build_misled(max: u32, asked: Kernel, running: Kernel) -> Result<Report> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("misled.table");
        let rules = Rules { moves: "x+2,x-2".parse()?, ceiling: None };
        let mut plan = Build { max, rules, kernel: asked, ..Build::default() }.plan(&path)?;
        plan.schedule =
            Schedule::new(&plan.survey, Layout::runs(max, false, 0), running, 2, u64::MAX);
        let report = plan.run(&())?;
        Table::open(&path)?.verify(Coverage::Full, &())?;
        Ok(report)
    }

    #[test]
    fn a_record_with_too_many_runs_restarts_with_narrower_bands() {
        assert_eq!(
            build_misled(1100, Kernel::Queue, Kernel::Queue).unwrap().storage,
            Storage::Runs
        );
    }

    #[test]
    fn a_sweep_that_shatters_hands_over() {
        assert_eq!(build_misled(4000, Kernel::Auto, Kernel::Sweep).unwrap().kernel, Kernel::Lanes);
    }
}
