//! What the driver needs of a layout: tasks that search and pack, in file order.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::job::Job;
use crate::cells::Cell;
use crate::error::{Error, Result};
use crate::search::{Kernel, SearchSpace, SimdLevel};
use crate::support::progress::Progress;
use crate::table::{Blocks, Subject, Unfit};

#[derive(Default)]
pub(crate) struct Tasks {
    pub count: u32,
    /// How many may be begun and not yet written.
    pub most_in_flight: usize,
    /// The units of progress that they report between them.
    pub units: u64,
    /// How many adjacent sources a kernel takes at once, and from which space, unless its time does
    /// not follow them.
    #[cfg_attr(not(feature = "bench"), allow(dead_code))]
    pub batches: Option<(u32, Arc<SearchSpace>)>,
}

/// Gives the answer for the ranks of a source and a target in the space.
pub(crate) type Answers<'a> = &'a dyn Fn(u32, u32) -> Cell;

pub(crate) trait Work: Send + Sync {
    /// The kernel that has done the most, and the SIMD level that it used.
    fn kernel(&self) -> (Kernel, SimdLevel);

    /// The blocks that a task completes, which may be none.
    fn run(&self, task: u32, progress: &dyn Progress, packing: &Stopwatch) -> Result<Vec<Blocks>>;

    /// Takes back blocks that have been written, whose memory later tasks can use.
    fn recycle(&self, _written: Vec<Blocks>) {}

    /// A job that starts again in a way that avoids `error`, or else that error.
    fn recover(&self, error: Error) -> Result<Job> {
        Err(error)
    }

    /// Searches from the sources at `ranks`, and only shows their answers to `look`, some at a
    /// time. Returns the time of the search. Only work that takes batches has any.
    #[cfg_attr(not(feature = "bench"), allow(dead_code))]
    fn rehearse(
        &self,
        _ranks: Range<u32>,
        _look: &mut dyn FnMut(Range<u32>, Answers) -> Result<()>,
    ) -> Result<Duration> {
        Ok(Duration::ZERO)
    }
}

/// The error for answers from `space` that cannot be stored.
pub(super) fn refusal(unfit: Unfit, subject: &Subject, space: &SearchSpace) -> Error {
    match unfit {
        Unfit::TooManyRuns => Error::DoesNotCompress,
        Unfit::TooManyWays { source, target } => subject.too_many_ways(space.pair(source, target)),
    }
}

/// Adds up time over several threads.
#[derive(Default)]
pub(crate) struct Stopwatch(AtomicU64);

impl Stopwatch {
    pub fn time<T>(&self, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        self.0.fetch_add(started.elapsed().as_nanos() as u64, Relaxed);
        result
    }

    pub fn total(&self) -> Duration {
        Duration::from_nanos(self.0.load(Relaxed))
    }
}
