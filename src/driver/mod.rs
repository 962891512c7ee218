//! Builds a table: joins the kernels to the file.

mod choice;
mod job;
mod labels;
mod parts;
mod plan;
mod replacement;
mod request;
mod run;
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

use std::path::Path;
use std::time::Instant;

use choice::FEWEST_LABELLED;
#[cfg(feature = "bench")]
pub(crate) use job::Job;
use parts::{OtherPlan, PartsRequest};
pub use replacement::Replacement;
pub use request::Estimate;
pub(crate) use request::Request;
use request::Scrutiny;
use run::Destination;
pub use run::{Plan, Report};
#[cfg(feature = "bench")]
pub(crate) use work::Answers;

use crate::error::{Error, Result, Setting};
use crate::graph::{Network, NodeSet, Nodes, Rules};
use crate::output::{Folder, Output};
use crate::search::{Kernel, Pick, SimdLevel};
use crate::support::conflicts::refuse_conflicts_of;
use crate::support::limits::{DEFAULT_SIZE_LIMIT, Limit};
use crate::support::memory;
use crate::support::progress::Progress;
use crate::table::parts::PartsOptions;
use crate::table::{Contents, IN_MEMORY, LayoutChoice, PART_LIMIT, Storage, Subject, Table};

/// With few nodes and no more arcs than this, a build takes a few milliseconds at the most.
const BRIEF_ARCS: u64 = 1 << 13;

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
    /// Make the table a folder of so many parts, and build those that it lacks.
    pub parts: Option<u32>,
    /// Build only this part, from 0. Without `parts`, the folder's plan says what the table holds.
    pub part: Option<u32>,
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
            parts: None,
            part: None,
        }
    }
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
        let (started, path) = (Instant::now(), path.as_ref());
        if self.parts.or(self.part).is_some() {
            let asked = self.parts_request(path)?;
            let destination = match Replacement::begin(&asked, self.force, progress)? {
                Some((replacement, job)) => {
                    Destination::Replacement(Box::new(job), Box::new(replacement))
                }
                None => {
                    let parts = asked.settle(self.other_plan(), progress)?;
                    Destination::Folder(Box::new(parts.ready(progress)?))
                }
            };
            return Ok(Plan { destination, started });
        }
        let request = self.request()?;
        let mut output = Output::for_table(path, request.contents.clone(), self.force)?;
        let job = Request { size: output.limit(self.size_limit), ..request }.admit(progress)?;
        output.will_hold(&job.request.contents)?;
        Ok(Plan { destination: Destination::File(Box::new(job), output), started })
    }

    /// Writes only the plan of a table in parts, and returns the parts that are left to build. A
    /// build that sets [`Build::part`] alone then makes one, on any machine that sees the folder.
    ///
    /// Where [`Build::force`] replaces another table, this call also builds the first part, so that
    /// the old answers last until then. [`Build::plan_replacement`] leaves that part to the caller.
    ///
    /// ```
    /// use hideseek::{Build, Generator, Table};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// let build = Build { graph: Some(Generator::Kron(9).generate(1)?), parts: Some(3), ..Build::default() };
    /// for part in build.plan_parts(&folder, &())? {
    ///     Build { part: Some(part), ..Build::default() }.run(&folder)?;
    /// }
    /// assert!(Table::open(&folder)?.missing_parts().is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn plan_parts(&self, path: impl AsRef<Path>, progress: &dyn Progress) -> Result<Vec<u32>> {
        let asked = self.parts_request(path.as_ref())?;
        if let Some((replacement, job)) = Replacement::begin(&asked, self.force, progress)? {
            replacement.build_first_part(job, progress)?;
            replacement.commit()?;
        }
        Ok(asked.settle(self.other_plan(), progress)?.missing)
    }

    /// Plans a table in parts beside the other one that [`Build::force`] would replace. It gives
    /// `None` where the folder has no answers to lose. Either way, [`Build::plan_parts`] comes next.
    pub fn plan_replacement(
        &self,
        path: impl AsRef<Path>,
        progress: &dyn Progress,
    ) -> Result<Option<Replacement>> {
        let asked = self.parts_request(path.as_ref())?;
        Ok(Replacement::begin(&asked, self.force, progress)?.map(|(replacement, _)| replacement))
    }

    fn other_plan(&self) -> OtherPlan {
        if self.force { OtherPlan::Replace } else { OtherPlan::ReplaceIfNoParts }
    }

    /// Builds the table in memory, and touches no disk. [`Table::save`] can write it later.
    pub fn in_memory(&self, progress: &dyn Progress) -> Result<Table> {
        if self.parts.or(self.part).is_some() {
            return Err(Error::advised(
                "parts need a folder",
                "name one with {}",
                [Setting::Named("table")],
            ));
        }
        let request = self.request()?;
        let size = Limit::Size(self.size_limit).or_tighter(Some(request.memory()));
        let scrutiny = if request.is_brief { Scrutiny::NONE } else { request.scrutiny };
        let mut job = Request { size, scrutiny, ..request }.admit(progress)?;
        let table = job.fill(None, IN_MEMORY.as_ref(), progress)?.table;
        job.check(&table, progress).map(|()| table)
    }

    /// What the build, or its one part, would take, whatever its size. It writes nothing, and goes
    /// by more searches than [`Build::plan`] does. Labels are made whole, and so are runs that
    /// take a second or two. It looks at `path` only
    /// for the plan that a lone [`Build::part`] needs.
    ///
    /// The memory is that of the whole process, as a job scheduler counts it. On Linux it is at least
    /// the process's peak so far, and so covers reading the graph.
    pub fn estimate(&self, path: impl AsRef<Path>, progress: &dyn Progress) -> Result<Estimate> {
        if self.parts.is_none() && self.part.is_some() {
            return self.as_planned(&Folder::at(path.as_ref())?)?.estimate(path.as_ref(), progress);
        }
        let (started, request) = (Instant::now(), self.request()?);
        let held = memory::resident();
        let mut job = Request { scrutiny: Scrutiny::CLOSE, ..request }.admit(progress)?;
        match job.estimate.storage {
            Storage::Tiles => {}
            Storage::Labels => job.estimate.time += started.elapsed(),
            _ => job.estimate.bytes = job.request.corrected_run_bytes(job.estimate, progress)?,
        }
        job.estimate.memory = (held + job.estimate.memory).max(memory::peak().unwrap_or(0));
        Ok(job.wanted_estimate())
    }

    /// Whether the graph is so small that the build stays on the calling thread.
    pub fn is_brief(&self) -> bool {
        self.graph
            .as_ref()
            .is_some_and(|it| it.nodes() < FEWEST_LABELLED && it.arcs() <= BRIEF_ARCS)
            && (self.threads, self.parts) == (None, None)
            && self.layout != LayoutChoice::Labels
            && self.kernel != Kernel::Labels
    }

    fn parts_request(&self, path: &Path) -> Result<PartsRequest> {
        let folder = Folder::at(path)?;
        let Some(parts) = self.parts else { return self.as_planned(&folder)?.parts_request(path) };
        let options =
            PartsOptions { parts, layout: self.layout, require_counts: self.require_counts };
        let request = Request { size: Limit::Size(self.size_limit), ..self.request()? };
        Ok(PartsRequest { folder, request, options })
    }

    /// With no limit on its size.
    pub(crate) fn request(&self) -> Result<Request> {
        let parts = self.parts.or(self.part.is_none().then_some(1)).ok_or_else(needs_parts)?;
        if !(1..=PART_LIMIT).contains(&parts) {
            return Err(Error::invalid(format!("the parts must number from 1 to {PART_LIMIT}")));
        } else if let Some(part) = self.part.filter(|&part| part >= parts) {
            return Err(Error::invalid(format!(
                "there is no part {part}: they count from 0 to {}",
                parts - 1
            )));
        }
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
            scrutiny: Scrutiny::USUAL,
            is_brief: self.is_brief(),
            parts,
            wanted: self.part.map_or(0..parts, |part| part..part + 1).collect(),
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

fn needs_parts() -> Error {
    let settings = [Setting::Named("part"), Setting::Named("parts")];
    Error::advised(
        "one part needs the whole build or only its folder",
        "give {} alone, or add {}",
        settings,
    )
}
