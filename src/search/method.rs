//! What a kernel tells the driver about itself, and how the driver calls it.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::SearchSpace;
use crate::cells::lanes::LaneRows;
use crate::cells::runs::RunLists;
use crate::error::Result;
use crate::support::progress::Progress;

/// What a few trial searches have found out about a table of runs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RunFigures {
    /// How many runs one target has over all sources.
    pub runs_per_target: usize,
    /// The seconds that one plain search takes.
    pub plain_seconds: f64,
}

/// Makes one thread's search, which owns its buffers.
pub(crate) type Make<T> = Box<dyn Fn(&Arc<SearchSpace>) -> Box<T> + Send + Sync>;

/// Does the work that all threads share, such as renumbering the graph, and returns the maker of
/// their searches. It runs once, on the current rayon pool.
type Prepare = Box<dyn FnOnce(&SearchSpace) -> Result<Make<dyn TileSearch>> + Send>;

/// What a kernel needs for a table of runs, and how to make its searches.
pub(crate) struct RunKernel {
    /// How many adjacent sources the kernel wants at once.
    ///
    /// `None` asks for whole bands. That suits a kernel whose time follows the runs and not the
    /// sources. The lists of such a kernel hold every position, and not only the targets.
    pub batch: Option<u32>,
    /// The memory of one thread's buffers, apart from the answers.
    pub bytes: u64,
    /// The time that one thread is expected to take for the whole table.
    pub seconds: f64,
    pub make: Make<RunSearch>,
}

/// What a kernel needs for a table of tiles, and how to make its searches.
pub(super) struct TileKernel {
    /// The most memory that one thread takes.
    pub bytes: u64,
    /// Whether `auto` should try it.
    pub is_promising: bool,
    pub prepare: Prepare,
}

/// One thread's search for a table of runs. A call sets the lists to all answers from a range of
/// sources. A kernel that takes batches reports one unit of progress for each source.
pub(crate) type RunSearch =
    dyn FnMut(Range<u32>, &mut RunLists, &dyn Progress) -> Result<()> + Send;

/// One thread's search for a table of tiles.
pub(super) trait TileSearch: Send {
    /// Searches from the space's sources at these ranks. Returns `false` if it has given up.
    fn search(&mut self, ranks: Range<u32>, limit: &mut TimeLimit) -> bool;

    /// The answers of the last search, if that succeeded.
    fn answers(&self) -> LaneRows<'_>;

    /// Whether that search went so well that no other kernel need be tried.
    fn is_clearly_fastest(&self) -> bool {
        false
    }
}

/// Tells the time. Tests supply their own.
pub(super) type Clock = fn() -> Instant;

/// How long a kernel may take before another gets its turn.
pub(super) struct TimeLimit<'a> {
    allowed: Duration,
    started: Instant,
    clock: Clock,
    progress: &'a dyn Progress,
}

impl<'a> TimeLimit<'a> {
    pub fn new(allowed: Duration, clock: Clock, progress: &'a dyn Progress) -> Self {
        Self { allowed, started: clock(), clock, progress }
    }

    /// Forgets the time so far, which was spent on setting up.
    pub fn restart(&mut self) {
        self.started = (self.clock)();
    }

    pub fn elapsed(&self) -> Duration {
        (self.clock)() - self.started
    }

    pub fn is_over(&self) -> bool {
        self.elapsed() > self.allowed || self.progress.is_cancelled()
    }
}
