//! What the driver needs of the side of a layout that builds, and what that side gets to work with.
//!
//! A layout turns a [`Request`] into a [`LayoutBuild`]. That step is short, and ends with an
//! [`Estimate`]. The driver then writes the build's [`Preamble`], runs its [`Tasks`], appends the
//! blocks that those give, and compares the table with the build's [`SpotCheck`]s.

mod estimate;
mod label_cache;
mod preamble;
mod request;
mod spot_check;
mod stopwatch;

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use estimate::DISK_SECONDS_PER_BYTE;
pub use estimate::Estimate;
pub(crate) use label_cache::{CheckedLabels, FEWEST_NODES_FOR_LABELS, LabelCache, MOST_HUBS};
pub(crate) use preamble::Preamble;
pub(crate) use request::{Request, Sampling};
pub(crate) use spot_check::SpotCheck;
pub(crate) use stopwatch::Stopwatch;

use super::{Blocks, Table, Window};
use crate::cells::Cell;
use crate::error::{Error, Result};
use crate::search::{Kernel, SearchSpace, SimdLevel};
use crate::support::progress::Progress;
use crate::support::workers::Workers;

/// The side of a layout that builds. What it writes follows from the request's graph and pairs
/// alone, and never from the kernel, the threads or the machine. So any part can be built anywhere.
pub(crate) trait LayoutBuild: Send + Sync {
    /// What the whole table is expected to take, in one file.
    fn estimate(&self) -> Estimate;

    /// Whether that estimate's size may be far off, by a factor that a smaller table would share.
    fn has_rough_size(&self) -> bool {
        false
    }

    /// The threads that the memory has room for.
    fn workers(&self) -> &Workers;

    /// The kernel that has done the most so far, and the SIMD level that it used.
    fn kernel(&self) -> (Kernel, SimdLevel);

    /// The header and the arrays. A layout that keeps its answers in arrays makes them on the first
    /// call, which is then the long part of its build.
    fn preamble(&self, progress: &dyn Progress) -> Result<&Preamble>;

    /// The tasks that make the blocks, if the layout has blocks.
    fn tasks(&self) -> Option<&dyn Tasks>;

    /// The plain searches that the finished table must agree with.
    fn spot_checks(&self) -> &[SpotCheck];

    /// Whether the finished table may hold a pair whose ways overflow, unseen by the build.
    fn may_hide_overflow(&self) -> bool {
        false
    }

    /// A build that starts again in a way that avoids `error`, or else that error.
    fn recover(&self, error: Error) -> Result<Box<dyn LayoutBuild>> {
        Err(error)
    }
}

/// Numbered tasks that search and pack. They may run at the same time, in any order.
pub(crate) trait Tasks: Sync {
    /// The tasks for these parts, in the order of the parts' files and of the blocks in each.
    fn of_parts(&self, parts: &[u32]) -> TaskList;

    /// How many tasks may be begun and not yet written. It bounds the memory.
    fn most_in_flight(&self) -> usize;

    /// Runs a task, and gives the blocks that it completes, which may be none. `packing` gets the
    /// time that went into packing them.
    fn run(&self, task: u32, progress: &dyn Progress, packing: &Stopwatch) -> Result<Vec<Blocks>>;

    /// Takes back blocks that have been written, whose memory later tasks can use.
    fn recycle(&self, _written: Vec<Blocks>) {}

    /// A check of some pairs that lie in this part alone, and the window of those pairs. Without
    /// one, part 0 is compared with the build's own spot checks.
    fn spot_check_of_part<'t>(
        &self,
        _plan: &'t Table,
        _part: u32,
    ) -> Result<Option<(Window<'t>, SpotCheck)>> {
        Ok(None)
    }

    /// For benchmarks: what the kernel searches, and how many adjacent sources it takes at once.
    /// It is `None` for a kernel whose time does not follow the number of sources.
    #[cfg_attr(not(feature = "bench"), allow(dead_code))]
    fn search_space(&self) -> Option<(Arc<SearchSpace>, u32)>;

    /// For benchmarks: searches from that space's sources at `ranks`, and stores nothing. `look` gets
    /// the answers, for some of the ranks at a time. Returns the time that the search alone took.
    #[cfg_attr(not(feature = "bench"), allow(dead_code))]
    fn search_only(
        &self,
        ranks: Range<u32>,
        look: &mut dyn FnMut(Range<u32>, AnswerAt) -> Result<()>,
    ) -> Result<Duration>;
}

/// The numbers of some tasks.
#[derive(Default)]
pub(crate) struct TaskList {
    pub numbers: Vec<u32>,
    /// The units of progress that they report between them.
    pub units: u64,
}

/// Gives the answer for the ranks of a source and a target in a [`SearchSpace`].
pub(crate) type AnswerAt<'a> = &'a dyn Fn(u32, u32) -> Cell;
