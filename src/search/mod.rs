//! The kernels: ways to search a graph from a range of sources. They know nothing of files.

mod dijkstra;
mod frontier;
mod lanes;
mod queue;
mod simd;
mod sweep;
mod unrolled;

use std::fmt;
use std::ops::Range;

pub(crate) use queue::Queue;
pub use simd::SimdLevel;

use crate::graph::Graph;
use crate::runs::{Recorder, Strip};
use crate::support::slices::split;
use crate::{Choice, Progress, Result};

/// A way to search. Every kernel finds the same answers, and so writes the same table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kernel {
    /// Lanes up to a max of 200000 and sweep above; queue where the table does not compress.
    #[default]
    Auto,
    /// The plain breadth-first search, one source at a time.
    Queue,
    /// The searches of adjacent sources, side by side in SIMD lanes.
    Lanes,
    /// Works on whole runs, for tables that compress.
    Sweep,
}

impl Choice for Kernel {
    const ALL: &[(&str, Self)] = &[
        ("auto", Self::Auto),
        ("queue", Self::Queue),
        ("lanes", Self::Lanes),
        ("sweep", Self::Sweep),
    ];
}

impl Kernel {
    /// How many adjacent sources this kernel wants at once.
    pub(crate) fn batch(self) -> u32 {
        if self == Self::Lanes { lanes::LANES as u32 } else { 1 }
    }

    /// The memory that one thread's buffers are expected to take, apart from the answers.
    pub(crate) fn worker_bytes(self, graph: &Graph, compresses: bool) -> u64 {
        let positions = graph.positions() as u64;
        match self {
            Self::Sweep => 9 * positions,
            Self::Queue => 32 * positions,
            Self::Auto | Self::Lanes if !compresses => 52 * positions + lanes::SHAPE_BYTES as u64,
            Self::Auto | Self::Lanes => {
                20 * positions + (512 * positions).min(lanes::SHAPE_BYTES as u64)
            }
        }
    }

    /// The kernel's buffers for one thread.
    pub(crate) fn worker(self, graph: &Graph, simd: SimdLevel) -> Worker {
        match self {
            Self::Queue => Worker::of(Box::new(Queue::new(graph))),
            Self::Auto | Self::Lanes => Worker::of(Box::new(lanes::Lanes::new(graph, simd))),
            Self::Sweep => Worker::Sweep,
        }
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// One thread's search over one graph. Implement it to time and check a kernel of your own with
/// [`Bench`](crate::bench::Bench), which has an example.
pub trait Search: Send {
    /// The most sources that one call of [`Search::search`] takes.
    fn batch(&self) -> u32 {
        1
    }

    /// Searches from each of `sources`, and records one row for each, in that order.
    fn search(&mut self, sources: Range<u32>, recorder: &mut Recorder);
}

/// A kernel at work on one thread.
pub(crate) enum Worker {
    Batches(Box<dyn Search>, Recorder),
    Sweep,
}

impl Worker {
    pub fn of(search: Box<dyn Search>) -> Self {
        Self::Batches(search, Recorder::new())
    }

    /// Sets `strip` to all answers from `sources`. Reports a unit of progress for each source,
    /// except in a sweep, which finishes them all at once.
    pub fn search(
        &mut self,
        graph: &Graph,
        sources: Range<u32>,
        strip: &mut Strip,
        progress: &dyn Progress,
    ) -> Result<()> {
        let Self::Batches(search, recorder) = self else {
            return sweep::sweep(graph, sources, strip, progress);
        };
        recorder.restart(sources.start, graph.targets());
        for batch in split(sources.clone(), search.batch().max(1)) {
            search.search(batch.clone(), recorder);
            progress.step(batch.len() as u64)?;
        }
        recorder.finish(strip);
        assert_eq!(strip.sources, sources, "a kernel must record one row for each source");
        Ok(())
    }
}
