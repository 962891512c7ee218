//! What a build is asked to store, and the threads, memory and disk that it may use.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::label_cache::{CheckedLabels, LabelCache};
use crate::error::Setting::{Named, Off};
use crate::error::{Error, Limit, Remedy, Result, Setting, Uncounted};
use crate::graph::Graph;
use crate::labels::{EliminationTree, Labels};
use crate::search::{KernelChoice, SimdLevel};
use crate::support::pipeline::thread_pool;
use crate::support::progress::Progress;
use crate::support::workers::Workers;
use crate::table::{Contents, LayoutChoice, Subject, Ways};

/// The memory for each node that a plain search takes, with its row of answers.
const SEARCH_BYTES_PER_NODE: u64 = 32;

/// A [`Build`](crate::Build) whose options have been checked and resolved.
#[derive(Clone)]
pub(crate) struct Request {
    pub contents: Contents,
    /// The graph to search. It counts ways only if the table will store them.
    pub graph: Graph,
    /// Whether a graph whose ways cannot be stored gets its distances alone, and is not refused.
    pub may_drop_ways: bool,
    pub layout: LayoutChoice,
    pub kernel: KernelChoice,
    pub simd: SimdLevel,
    pub threads: Option<usize>,
    /// Whether the build would be over before a thread had started, and so starts none.
    pub is_tiny: bool,
    /// The most bytes that the table may take.
    pub room: Limit,
    /// The user's own limit, which is the same on every machine. The choice of layout goes by it.
    pub size_limit: u64,
    pub sampling: Sampling,
    /// The number of parts. A table in one file has one.
    pub parts: u32,
    /// The parts to build.
    pub wanted_parts: Vec<u32>,
    pub label_cache: LabelCache,
}

/// How much a build searches ahead, to estimate itself and to check its table.
#[derive(Clone)]
pub(crate) struct Sampling {
    /// How many strips of tiles an estimate goes by. A larger graph gets fewer.
    pub strips: RangeInclusive<usize>,
    /// The most spot checks of tiles in each direction.
    pub spot_checks: u32,
    /// Whether the estimate is all that is wanted.
    pub is_dry_run: bool,
}

impl Sampling {
    pub const USUAL: Self = Self { strips: 2..=16, spot_checks: 3, is_dry_run: false };
    pub const DRY_RUN: Self = Self { strips: 32..=32, is_dry_run: true, ..Self::USUAL };
    /// For parts of a plan that was admitted before. Only two strips would leave threads waiting.
    pub const RESUMED: Self = Self { strips: 1..=6, spot_checks: 1, ..Self::USUAL };
    /// For a small table that is only weighed, in place of a large one.
    pub const STAND_IN: Self = Self { strips: 1..=2, spot_checks: 1, ..Self::USUAL };
    /// For a tiny table in memory, which takes hardly longer to build than to check.
    pub const UNCHECKED: Self = Self { spot_checks: 0, ..Self::USUAL };
}

impl Request {
    /// The same request for distances alone, if `error` calls for that and it is allowed. Otherwise
    /// it gives `error` back.
    pub fn without_ways(&self, error: Error) -> Result<Self> {
        self.with_ways(Ways::Dropped(match error {
            Error::TooManyWays { .. } if self.may_drop_ways => Uncounted::TooManyWays,
            Error::FreeEdges { .. } if self.may_drop_ways => Uncounted::FreeCycle,
            error => return Err(error),
        }))
    }

    pub fn with_ways(&self, ways: Ways) -> Result<Self> {
        if ways == self.contents.ways {
            return Ok(self.clone());
        }
        Ok(Self {
            contents: Contents { ways, ..self.contents.clone() },
            graph: self.contents.subject.graph(ways == Ways::Stored)?,
            may_drop_ways: self.may_drop_ways && ways == Ways::Stored,
            label_cache: self.label_cache.tree_alone(),
            ..self.clone()
        })
    }

    /// Whether it is for every pair of the number line, in order.
    pub fn is_whole_line(&self) -> bool {
        self.contents.subject.rules().is_some() && self.contents.is_full()
    }

    /// Whether the mirror image of every wanted pair is wanted too, and has the same answer.
    pub fn is_symmetric(&self) -> bool {
        let [sources, targets] = &self.contents.sides;
        self.graph.is_undirected() && sources.sorted() == targets.sorted()
    }

    /// The labels of `tree`. The first call makes them, on the current rayon pool.
    pub fn labels(
        &mut self,
        tree: &EliminationTree,
        progress: &dyn Progress,
    ) -> Result<Arc<Labels>> {
        let checked = match self.label_cache.labels.take() {
            Some(checked) => checked,
            None => CheckedLabels::new(&self.contents, &self.graph, tree, self.simd, progress)?,
        };
        Ok(Arc::clone(&self.label_cache.labels.insert(checked).labels))
    }

    /// Refuses a table of this many `bytes`, with advice that suits how it grows.
    pub fn require_room(&self, bytes: u64, grows_with_pairs: bool) -> Result<()> {
        self.room.admit("the table", bytes, |_| {
            let remedy = match self.layout {
                LayoutChoice::Search => return Remedy::new("raise {}", [Named("size_limit")]),
                layout if layout.indexes_every_node() => Remedy::new(
                    "labels hold every node, so use {}, or raise {}",
                    [Setting::to("layout", "auto"), Named("size_limit")],
                ),
                _ => self.advice_on_fewer_pairs(grows_with_pairs),
            };
            self.with_advice_on_search(self.with_advice_on_parts(remedy, grows_with_pairs))
        })
    }

    /// Any graph fits in a table that stores no answers.
    fn with_advice_on_search(&self, remedy: Remedy) -> Remedy {
        let advice = "{} stores only the graph, and finds each answer when it is asked for";
        match self.contents.subject {
            Subject::Line { .. } => remedy,
            Subject::Network(_) => {
                Remedy::new(advice, [Setting::to("layout", "search")]).and(remedy)
            }
        }
    }

    fn advice_on_fewer_pairs(&self, grows_with_pairs: bool) -> Remedy {
        let one_side_is_enough = grows_with_pairs && !self.is_symmetric();
        let joint = if one_side_is_enough { "or" } else { "and" };
        let mut advice = format!("store fewer pairs with {{}} {joint} {{}}, or raise {{}}");
        let mut settings = vec![Named("sources"), Named("targets"), Named("size_limit")];
        if grows_with_pairs && self.contents.ways == Ways::Stored {
            advice.insert_str(0, "store distances alone with {}, ");
            settings.insert(0, Off("counts"));
        }
        self.with_advice_on_symmetry(Remedy::new(advice, settings))
    }

    /// A large table that grows with its pairs also takes long, which parts make bearable.
    pub fn with_advice_on_parts(&self, remedy: Remedy, grows_with_pairs: bool) -> Remedy {
        if !(grows_with_pairs && self.parts == 1 && matches!(self.room, Limit::Size(_))) {
            return remedy;
        }
        let advice = "with {} and a higher {}, a large build can resume and use many machines";
        Remedy::new(advice, [Named("parts"), Named("size_limit")]).and(remedy)
    }

    /// Completes the advice to store fewer pairs. Choosing one side alone can double a symmetric table.
    pub fn with_advice_on_symmetry(&self, remedy: Remedy) -> Remedy {
        if !self.is_symmetric() {
            return remedy;
        }
        let advice = "give {} and {} the same nodes, since (a, b) and (b, a) are then stored once";
        remedy.and(Remedy::new(advice, [Named("sources"), Named("targets")]))
    }

    /// The threads that were asked for, or as many of them as have the memory for a plain search.
    pub fn workers(&self) -> Result<Workers> {
        let pool = if self.is_tiny { None } else { Some(thread_pool(self.threads)?) };
        self.fitted(Workers(pool), self.plain_search_bytes())
    }

    /// `workers`, or fewer threads if the memory does not have `thread_bytes` for each.
    pub fn fitted(&self, workers: Workers, thread_bytes: u64) -> Result<Workers> {
        let available = self.require_memory(thread_bytes)?;
        // A third of the memory is left for the answers on their way to the file.
        let affordable = (available / 3 * 2 / thread_bytes).max(1);
        if affordable >= workers.count() as u64 {
            return Ok(workers);
        }
        Ok(Workers(Some(thread_pool(Some(affordable as usize))?)))
    }

    /// The memory that the build may take. A tiny one does not spend the time to find that out.
    pub fn memory(&self) -> Limit {
        Limit::of_memory_for(if self.is_tiny { 0 } else { u64::MAX })
    }

    /// The bytes of memory that are available. It fails if those are fewer than `bytes`.
    pub fn require_memory(&self, bytes: u64) -> Result<u64> {
        let (memory, graph) = (self.memory(), &self.graph);
        memory.admit("the search", bytes, |room| match self.contents.subject {
            Subject::Line { .. } => {
                let setting = if graph.has_high_ceiling() { "ceiling" } else { "max" };
                let fitting = room.fitting(graph.ceiling().into(), 1.0);
                Remedy::new("{} would fit", [Setting::to(setting, fitting)])
            }
            Subject::Network(_) if bytes <= self.plain_search_bytes() => {
                Remedy::new("use a machine with more memory", [])
            }
            Subject::Network(_) => self.with_advice_on_symmetry(Remedy::new(
                "store fewer pairs with {} and {}",
                [Named("sources"), Named("targets")],
            )),
        })?;
        Ok(memory.bytes())
    }

    fn plain_search_bytes(&self) -> u64 {
        SEARCH_BYTES_PER_NODE * self.graph.positions() as u64
    }
}
