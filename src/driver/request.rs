//! Estimates a build before its long part, and refuses one that would not fit.

use std::time::Duration;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::job::Job;
use super::labels::Prepared;
use super::plan::tiles_of;
use crate::error::Setting::{Named, Off};
use crate::error::{Error, Remedy, Result, Setting};
use crate::graph::Graph;
use crate::search::{Kernel, Pick, SimdLevel};
use crate::support::limits::Limit;
use crate::support::pipeline::thread_pool;
use crate::support::progress::Progress;
use crate::support::workers::Workers;
use crate::table::{Contents, LayoutChoice, Storage, Subject, Uncounted};

/// The memory that a plain search and the look at its row take for each node.
const SEARCH_BYTES: u64 = 32;

/// What a build is expected to take, going by a sample of searches.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Estimate {
    /// The size of the file.
    pub bytes: u64,
    /// The peak of memory.
    pub memory: u64,
    /// The time, roughly.
    pub time: Duration,
    /// The kernel that is expected to do the most.
    pub kernel: Kernel,
    /// How the answers will be stored.
    pub storage: Storage,
}

/// As `storage`, `bytes`, `memory_bytes` and `seconds`.
impl Serialize for Estimate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Estimate", 4)?;
        fields.serialize_field("storage", &self.storage.to_string())?;
        fields.serialize_field("bytes", &self.bytes)?;
        fields.serialize_field("memory_bytes", &self.memory)?;
        fields.serialize_field("seconds", &self.time.as_secs_f64())?;
        fields.end()
    }
}

/// How closely a table of tiles is looked at before it is built.
#[derive(Clone, Copy)]
pub(crate) struct Scrutiny {
    /// The fewest and the most strips that its estimate goes by.
    pub strips: [usize; 2],
    /// The most plain searches in each direction.
    pub witnesses: u32,
}

impl Scrutiny {
    pub const USUAL: Self = Self { strips: [2, 16], witnesses: 3 };
    /// Where nothing but the estimate is wanted.
    pub const CLOSE: Self = Self { strips: [32, 32], ..Self::USUAL };
    /// For parts whose plan has been admitted. Two strips alone would leave threads waiting.
    pub const RESUMED: Self = Self { strips: [1, 6], witnesses: 1 };
    /// For a table that only stands in for another.
    pub const BRIEF: Self = Self { strips: [1, 2], witnesses: 1 };
    /// For a table in memory that takes hardly longer to build than to compare with plain searches.
    pub const NONE: Self = Self { witnesses: 0, ..Self::USUAL };
}

/// A build that asks to be admitted.
#[derive(Clone)]
pub(crate) struct Request {
    pub contents: Contents,
    /// Never transposed.
    pub graph: Graph,
    /// Whether a graph whose ways cannot be stored gets its distances alone.
    pub may_drop_counts: bool,
    pub layout: LayoutChoice,
    pub pick: Pick,
    pub simd: SimdLevel,
    pub threads: Option<usize>,
    /// The room for the file.
    pub size: Limit,
    pub prepared: Prepared,
    pub scrutiny: Scrutiny,
    /// Whether it is over before threads would have started.
    pub is_brief: bool,
    /// The number of parts, and those to build. A file is one part.
    pub parts: u32,
    pub wanted: Vec<u32>,
}

impl Request {
    /// Everything that the build needs to start, if it fits within its size and the memory.
    pub fn admit(mut self, progress: &dyn Progress) -> Result<Job> {
        let job = self.plan(None, progress).and_then(|plan| self.job(plan, progress));
        job.or_else(|error| self.without_counts(error)?.admit(progress))
    }

    /// The same request for distances alone, if that is allowed and `error` calls for it.
    pub fn without_counts(&self, error: Error) -> Result<Self> {
        self.uncounted(match error {
            Error::TooManyWays { .. } if self.may_drop_counts => Uncounted::TooManyWays,
            Error::FreeEdges { .. } if self.may_drop_counts => Uncounted::FreeCycle,
            error => return Err(error),
        })
    }

    pub(super) fn uncounted(&self, reason: Uncounted) -> Result<Self> {
        let contents = Contents { counts: false, uncounted: Some(reason), ..self.contents.clone() };
        let (graph, prepared) = (contents.subject.graph(false)?, self.prepared.order_alone());
        Ok(Self { contents, graph, may_drop_counts: false, prepared, ..self.clone() })
    }

    pub(super) fn is_whole_line(&self) -> bool {
        self.contents.subject.rules().is_some() && self.contents.is_full()
    }

    pub(super) fn require_size(&self, bytes: u64, is_tiled: bool) -> Result<()> {
        self.require_room(bytes, is_tiled, || {
            if self.is_whole_line() && self.layout == LayoutChoice::Auto {
                return self.max_that_fits(bytes, is_tiled);
            } else if self.layout == LayoutChoice::Labels {
                let settings = [Setting::to("layout", "auto"), Named("size_limit")];
                return Remedy::new("labels hold every node, so use {}, or raise {}", settings);
            }
            let mut settings = vec![Named("sources"), Named("targets"), Named("size_limit")];
            // Labels and mirrored tiles shrink only if both sides do.
            let joint = if is_tiled && !tiles_of(self).is_mirrored { "or" } else { "and" };
            let mut advice = format!("store fewer pairs with {{}} {joint} {{}}, or raise {{}}");
            if is_tiled && self.contents.counts {
                settings.insert(0, Off("counts"));
                advice.insert_str(0, "store distances alone with {}, ");
            }
            self.keeping_mirror(Remedy::new(advice, settings))
        })
    }

    /// Completes the advice to store fewer pairs. Choosing one side alone can double a mirrored table.
    pub(super) fn keeping_mirror(&self, remedy: Remedy) -> Remedy {
        if !tiles_of(self).is_mirrored {
            return remedy;
        }
        let advice = "give {} and {} the same nodes, so that each pair is still stored only once";
        remedy.and(Remedy::new(advice, [Named("sources"), Named("targets")]))
    }

    /// Refuses a table of so many `bytes`. Large tiles also take long, which parts make bearable.
    pub(super) fn require_room(
        &self,
        bytes: u64,
        is_tiled: bool,
        remedy: impl FnOnce() -> Remedy,
    ) -> Result<()> {
        let would_gain = is_tiled && self.parts == 1 && matches!(self.size, Limit::Size(_));
        self.size.admit("the table", bytes, |_| match would_gain {
            true => Remedy::new(
                "with {}, a large build can resume and use many machines",
                [Named("parts")],
            )
            .and(remedy()),
            false => remedy(),
        })
    }

    /// The threads that were asked for, or as many of them as can make a plain search of `graph`.
    pub(super) fn pool_for(&self, graph: &Graph) -> Result<Workers> {
        let pool = (!self.is_brief).then(|| thread_pool(self.threads)).transpose()?;
        self.fitted(Workers(pool), SEARCH_BYTES * graph.positions() as u64)
    }

    /// The pool, or a smaller one whose threads can have `thread_bytes` each.
    pub(super) fn fitted(&self, pool: Workers, thread_bytes: u64) -> Result<Workers> {
        let affordable = (self.require_memory(thread_bytes)? / 3 * 2 / thread_bytes).max(1);
        if affordable < pool.count() as u64 {
            thread_pool(Some(affordable as usize)).map(Some).map(Workers)
        } else {
            Ok(pool)
        }
    }

    pub(super) fn memory(&self) -> Limit {
        Limit::of_memory_for(if self.is_brief { 0 } else { u64::MAX })
    }

    /// The memory that is available, unless that is less than `bytes`.
    pub(super) fn require_memory(&self, bytes: u64) -> Result<u64> {
        let (memory, graph) = (self.memory(), &self.graph);
        memory.admit("the search", bytes, |room| match self.contents.subject {
            Subject::Line { .. } => {
                let setting = if graph.is_tall() { "ceiling" } else { "max" };
                let fitting = room.fitting(graph.ceiling().into(), 1.0);
                Remedy::new("{} would fit", [Setting::to(setting, fitting)])
            }
            Subject::Network(_) if bytes <= SEARCH_BYTES * graph.positions() as u64 => {
                Remedy::new("use a machine with more memory", [])
            }
            Subject::Network(_) => self.keeping_mirror(Remedy::new(
                "store fewer pairs with {} and {}",
                [Named("sources"), Named("targets")],
            )),
        })?;
        Ok(memory.bytes())
    }
}
