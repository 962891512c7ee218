//! What a kernel tells the driver about itself, and how the driver calls it.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Course;
use crate::graph::Graph;
use crate::runs::Strip;
use crate::sheet::Sheet;
use crate::{Progress, Result};

/// A kernel. For each layout it states its terms, or why it cannot do the job.
pub(super) trait Method: Sync {
    fn for_runs(&self, graph: &Graph, outlook: Outlook) -> Result<RunTerms>;

    fn for_tiles(&self, course: &Course) -> Result<SheetTerms>;
}

/// What a survey has found out about a table of runs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outlook {
    pub runs_per_line: usize,
    /// The seconds that one plain search takes.
    pub plain_seconds: f64,
}

type Make<T> = Box<dyn Fn(&Arc<Course>) -> Box<T> + Send + Sync>;

pub(crate) struct RunTerms {
    /// How many adjacent sources it wants at once. `None` is whole bands, for a kernel whose time
    /// follows the runs and not the sources, and whose strips hold every position.
    pub batch: Option<u32>,
    /// The memory of one thread's buffers, apart from the answers.
    pub bytes: u64,
    /// The time that one thread is expected to take for the whole table.
    pub seconds: f64,
    pub uses_vectors: bool,
    pub make: Make<dyn RunSearch>,
}

pub(super) struct SheetTerms {
    /// The most memory that one thread takes.
    pub bytes: u64,
    /// Whether `auto` should try it.
    pub is_promising: bool,
    pub make: Make<dyn SheetSearch>,
}

/// A kernel at work on runs, on one thread.
pub(crate) trait RunSearch: Send {
    /// Sets `strip` to all answers from `sources`. One that takes batches reports a unit of
    /// progress for each source.
    fn search(
        &mut self,
        sources: Range<u32>,
        strip: &mut Strip,
        progress: &dyn Progress,
    ) -> Result<()>;
}

/// A kernel at work on tiles, on one thread.
pub(super) trait SheetSearch: Send {
    /// Searches from the course's sources at these ranks. Returns `false` if it has given up.
    fn search(&mut self, ranks: Range<u32>, patience: &mut Patience) -> bool;

    /// The answers of the last search, if that succeeded.
    fn sheet(&self) -> Sheet<'_>;
}

/// How long a kernel may take before another gets its turn.
pub(super) struct Patience<'a> {
    pub allowed: Duration,
    pub started: Instant,
    pub progress: &'a dyn Progress,
}

impl<'a> Patience<'a> {
    pub fn new(allowed: Duration, progress: &'a dyn Progress) -> Self {
        Self { allowed, started: Instant::now(), progress }
    }

    pub fn is_over(&self) -> bool {
        self.started.elapsed() > self.allowed || self.progress.is_cancelled()
    }
}
