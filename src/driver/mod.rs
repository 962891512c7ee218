//! Builds a table: joins the kernels to the file.

mod choice;
mod job;
mod labels;
mod plan;
mod request;
mod runs;
mod schedule;
mod stand_in;
mod stored;
mod survey;
#[cfg(test)]
mod tests;
mod tiles;
mod witness;
mod work;

use std::io::{self, Seek};
use std::path::Path;
use std::time::{Duration, Instant};

pub use choice::LayoutChoice;
pub(crate) use job::Job;
pub use request::Estimate;
pub(crate) use request::Request;
#[cfg(feature = "bench")]
pub(crate) use work::Answers;

use crate::search::Pick;
use crate::support::conflicts::refuse_conflicts_of;
use crate::table::{Contents, Subject, Uncounted};
use crate::{
    DEFAULT_SIZE_LIMIT, Error, Kernel, Limit, Network, NodeSet, Nodes, Output, Progress, Result,
    Rules, SimdLevel, Storage,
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
    /// A graph to search in place of the number line. `max` and `rules` must keep their defaults.
    pub graph: Option<Network>,
    /// Store only the pairs from these nodes. Routes may still pass anywhere.
    pub sources: NodeSet,
    /// Store only the pairs to these nodes.
    pub targets: NodeSet,
    /// Whether to store ways as well as distances. A graph whose ways are endless, or pass 64 bits,
    /// gets its distances alone, and [`Report::uncounted`] says so.
    pub counts: bool,
    /// Whether to refuse such a graph instead. The number line is always refused.
    pub require_counts: bool,
    /// How to store the answers.
    pub layout: LayoutChoice,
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
            graph: None,
            sources: NodeSet::All,
            targets: NodeSet::All,
            counts: true,
            require_counts: false,
            layout: LayoutChoice::Auto,
            kernel: Kernel::Auto,
            threads: None,
            simd: None,
            size_limit: DEFAULT_SIZE_LIMIT,
            force: false,
        }
    }
}

/// A build that has passed every check, and has only the long part left.
pub struct Plan {
    job: Job,
    output: Output,
    started: Instant,
}

impl std::fmt::Debug for Plan {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { job, output, .. } = self;
        f.debug_struct("Plan").field("output", output).field("estimate", &job.estimate).finish()
    }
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
    /// The kernel that did the most. Never [`Kernel::Auto`].
    pub kernel: Kernel,
    /// The SIMD level that it ran with.
    pub simd: SimdLevel,
    /// The threads that searched, which is fewer than were asked for where memory is short.
    pub threads: usize,
    /// How the answers are stored.
    pub storage: Storage,
    /// Why the table holds no ways, if they were wanted.
    pub uncounted: Option<Uncounted>,
}

impl Build {
    /// Builds the table at `path`, where it appears whole or not at all.
    pub fn run(&self, path: impl AsRef<Path>) -> Result<Report> {
        self.plan(path, &())?.run(&())
    }

    /// Checks the rules and the path, and estimates the build from a sample of searches. Refuses a
    /// build that would pass the size limit, the free disk or the memory. Labels are made here, and
    /// are then only left to write.
    pub fn plan(&self, path: impl AsRef<Path>, progress: &dyn Progress) -> Result<Plan> {
        let (started, request) = (Instant::now(), self.request()?);
        let mut output = Output::for_table(path.as_ref(), request.contents.clone(), self.force)?;
        let job = Request { size: output.limit(self.size_limit), ..request }.admit(progress)?;
        output.will_hold(&job.request.contents)?;
        Ok(Plan { job, output, started })
    }

    /// With no limit on its size.
    pub(crate) fn request(&self) -> Result<Request> {
        let (simd, contents) = (SimdLevel::choose(self.simd)?, self.contents()?);
        Ok(Request {
            graph: contents.subject.graph(self.counts)?,
            contents,
            may_drop_counts: self.graph.is_some() && !self.require_counts,
            layout: self.layout,
            pick: Pick::Own(self.kernel),
            simd,
            threads: self.threads,
            size: Limit::Size(u64::MAX),
            prepared: Default::default(),
        })
    }

    /// The indexes of the sources and of the targets that the table will hold, each once.
    pub fn sides(&self) -> Result<[Nodes; 2]> {
        self.contents().map(|contents| contents.sides)
    }

    fn contents(&self) -> Result<Contents> {
        refuse_conflicts_of(&[
            ("graph", self.graph.is_some()),
            ("max", self.max != DEFAULT_MAX),
            ("moves", self.rules.moves != Rules::default().moves),
            ("ceiling", self.rules.ceiling.is_some()),
        ])?;
        Rules::require_max(self.max)?;
        let line = || Subject::Line { rules: self.rules.clone(), max: self.max };
        let subject = self.graph.clone().map_or_else(line, Subject::Network);
        let sides = [subject.resolve(&self.sources)?, subject.resolve(&self.targets)?];
        Ok(Contents::new(subject, sides, self.counts))
    }
}

impl Plan {
    /// What the build is expected to take.
    pub fn estimate(&self) -> Estimate {
        self.job.estimate
    }

    /// Searches, writes the table, compares it with the plan's plain searches and gives it its name.
    pub fn run(self, progress: &dyn Progress) -> Result<Report> {
        let Self { mut job, mut output, started } = self;
        let path = output.path().to_owned();
        let failed = Error::io("write", &path);
        // A device or pipe cannot be mapped, so the table goes there once it is complete.
        let own = output.file().map(|file| file.try_clone());
        let mut file = own.unwrap_or_else(tempfile::tempfile).map_err(&failed)?;
        let bytes = job.fill(&file, &path, progress)?.bytes;
        job.check(&file, &path, progress)?;
        if output.file().is_none() {
            file.rewind().and_then(|()| io::copy(&mut file, &mut output)).map_err(&failed)?;
        }
        progress.step(0)?;
        output.will_hold(&job.request.contents)?;
        output.commit()?;
        let (kernel, simd) = job.work.kernel();
        Ok(Report {
            pairs: job.request.contents.pairs(),
            bytes,
            elapsed: started.elapsed(),
            kernel,
            simd,
            threads: job.pool.current_num_threads(),
            storage: job.estimate.storage,
            uncounted: job.request.contents.uncounted,
        })
    }
}
