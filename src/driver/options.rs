//! The options of a build, and the request that they make.

use std::path::Path;

use super::parts::{Folder, PartsRequest};
use crate::error::{Error, Limit, Result, Setting, Uncounted};
use crate::graph::{Network, NodeSet, Nodes, Rules};
use crate::search::{Kernel, KernelChoice, SimdLevel};
use crate::support::conflicts::refuse_conflicts_of;
use crate::support::limits::DEFAULT_SIZE_LIMIT;
use crate::support::pipeline::on_threads;
use crate::table::build::{FEWEST_NODES_FOR_LABELS, LabelCache, Request, Sampling};
use crate::table::{Contents, LayoutChoice, PART_LIMIT, PartsOptions, Subject, Table, Ways};

/// The `max` of the classic problem.
pub const DEFAULT_MAX: u32 = 100_000;

/// With few nodes and no more arcs than this, a build takes a few milliseconds at the most.
const TINY_ARCS: u64 = 1 << 13;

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
    /// Whether to store ways as well as distances. A graph gets its distances alone if its ways are
    /// endless, if they pass 64 bits, or if its costs were computed. [`Report::uncounted`] says which.
    ///
    /// [`Report::uncounted`]: crate::Report::uncounted
    pub counts: bool,
    /// Whether the table must have ways. It then has them for computed costs too, and a graph whose
    /// ways are endless or pass 64 bits is refused. Such a number line is always refused.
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
    /// Make the table a folder of this many parts, and build those that it lacks.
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
    /// The build of what `table` holds: its rules and `max` or its graph, its pairs and its counts.
    pub fn like(table: &Table) -> Result<Self> {
        let Contents { subject, listed: [sources, targets], .. } = table.contents()?;
        let set = |side: Nodes| match side.as_range() {
            Some(range) if range == (0..table.nodes()) => NodeSet::All,
            _ => NodeSet::of(side.iter().map(|node| subject.name(node))),
        };
        let (sources, targets) = (set(sources), set(targets));
        let build = Self { sources, targets, counts: table.has_counts(), ..Self::default() };
        Ok(match subject {
            Subject::Line { rules, max } => Self { rules, max, ..build },
            Subject::Network(network) => Self { graph: Some(network), ..build },
        })
    }

    /// The indexes of the sources and of the targets that the table will hold, each once.
    #[doc(hidden)]
    pub fn sides(&self) -> Result<[Nodes; 2]> {
        self.contents().map(|contents| contents.sides)
    }

    /// Whether the graph is so small that the build stays on the calling thread.
    #[doc(hidden)]
    pub fn is_tiny(&self) -> bool {
        let is_small =
            |it: &Network| it.nodes() < FEWEST_NODES_FOR_LABELS && it.arcs() <= TINY_ARCS;
        let needs_pool = self.layout.indexes_every_node() || self.kernel == Kernel::Labels;
        self.graph.as_ref().is_some_and(is_small)
            && (self.threads, self.parts) == (None, None)
            && !needs_pool
    }

    /// The request for these options, with room for a table of any size.
    pub(crate) fn request(&self) -> Result<Request> {
        let parts = match (self.parts, self.part) {
            (Some(parts), _) => parts,
            (None, None) => 1,
            (None, Some(_)) => return Err(part_needs_parts()),
        };
        if !(1..=PART_LIMIT).contains(&parts) {
            return Err(Error::invalid(format!("the parts must number from 1 to {PART_LIMIT}")));
        } else if let Some(part) = self.part.filter(|&part| part >= parts) {
            let last = parts - 1;
            let cause = format!("there is no part {part}: they count from 0 to {last}");
            return Err(Error::invalid(cause));
        }
        let (simd, contents) = (SimdLevel::choose(self.simd)?, self.contents()?);
        Ok(Request {
            graph: contents.subject.graph(contents.ways == Ways::Stored)?,
            contents,
            may_drop_ways: self.graph.is_some() && !self.require_counts,
            layout: self.layout,
            kernel: KernelChoice::Own(self.kernel),
            simd,
            threads: self.threads,
            is_tiny: self.is_tiny(),
            room: Limit::Size(u64::MAX),
            size_limit: self.size_limit,
            sampling: Sampling::USUAL,
            parts,
            wanted_parts: self.part.map_or(0..parts, |part| part..part + 1).collect(),
            label_cache: LabelCache::default(),
        })
    }

    pub(super) fn parts_request(&self, path: &Path) -> Result<PartsRequest> {
        let folder = Folder::at(path)?;
        let Some(parts) = self.parts else { return self.as_planned(&folder)?.parts_request(path) };
        let options =
            PartsOptions { parts, layout: self.layout, require_counts: self.require_counts };
        let request = Request { room: Limit::Size(self.size_limit), ..self.request()? };
        Ok(PartsRequest { folder, request, options })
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
        Ok(Contents::new(subject, sides, self.ways()))
    }

    fn ways(&self) -> Ways {
        let has_computed_costs =
            self.graph.as_ref().is_some_and(|it| it.notes().has_computed_costs);
        if !self.counts {
            Ways::Unwanted
        } else if has_computed_costs && !self.require_counts {
            Ways::Dropped(Uncounted::ComputedCosts)
        } else if self.layout.searches_for_ways() {
            Ways::OnRequest
        } else {
            Ways::Stored
        }
    }

    /// The build that the plan in `folder` is for. `self` may say only which part to build, and how
    /// to search.
    pub(super) fn as_planned(&self, folder: &Folder) -> Result<Self> {
        let says_what_to_store = self.graph.is_some()
            || (self.max, &self.rules) != (DEFAULT_MAX, &Rules::default())
            || [&self.sources, &self.targets] != [&NodeSet::All; 2]
            || (self.counts, self.require_counts, self.layout) != (true, false, LayoutChoice::Auto);
        if says_what_to_store {
            return Err(part_needs_parts());
        } else if !folder.has_plan() {
            let cause = format!("there is no plan of a table in parts in {folder}");
            let parts = [Setting::Named("parts")];
            return Err(Error::advised(cause, "give the whole build, with {}", parts));
        }
        let plan = on_threads(self.threads, || folder.open())?;
        let options = plan.header().member.ok_or_else(part_needs_parts)?.options;
        let Self { max, rules, graph, sources, targets, .. } = Self::like(&plan)?;
        Ok(Self {
            max,
            rules,
            graph,
            sources,
            targets,
            counts: plan.header().ways != Ways::Unwanted,
            require_counts: options.require_counts,
            layout: options.layout,
            size_limit: u64::MAX,
            parts: Some(options.parts),
            ..*self
        })
    }
}

fn part_needs_parts() -> Error {
    let cause =
        "to build one part, give all the options of the table, or none if its folder exists";
    Error::advised(cause, "give {} alone, or add {}", ["part", "parts"].map(Setting::Named))
}
