//! The kernels: ways to search a graph from many sources. They know nothing of files.
//!
//! Each kernel's file opens with its method:
//! - `queue` and `dijkstra`: the plain search, from one source at a time;
//! - `lanes`: near sources side by side, in one queue;
//! - `levels`: multi-source breadth-first search;
//! - `sweep`: a search on whole lists of runs;
//! - `labelled`: lookups in hub labels, with no search.
//!
//! `choose` picks a kernel, and `method` is the interface through which the driver calls it.
//! `rows`, `plain` and `wide` fit searches to that interface. `second_cost` finds second costs,
//! whichever kernel finds the rest.
//!
//! The other searches build no table:
//! - `pair` answers one pair, from both ends;
//! - `bounded` and `nearest` find near pairs;
//! - `tally` counts the nodes at each distance, by the steps of `wave`.

mod bounded;
mod choose;
mod dijkstra;
mod frontier;
mod labelled;
mod lanes;
mod levels;
mod method;
mod nearest;
pub(crate) mod pair;
mod plain;
mod prune;
mod queue;
mod race;
mod recorder;
mod rows;
mod second_cost;
mod simd;
mod space;
mod sweep;
mod tally;
mod unrolled;
pub(crate) mod wave;
mod wide;

use std::fmt;

pub(crate) use bounded::BoundedSearch;
pub(crate) use choose::KernelChoice;
pub(crate) use frontier::RadixHeap;
pub(crate) use method::{RunFigures, RunKernel, RunSearch};
pub(crate) use nearest::NearestTargets;
pub(crate) use queue::PlainSearch;
pub(crate) use race::{KernelSet, RacingSearch};
pub use recorder::Recorder;
pub(crate) use rows::MakeSearch;
pub use rows::Search;
pub(crate) use second_cost::{SecondCostRows, SecondCostSearch};
pub use simd::SimdLevel;
pub(crate) use space::SearchSpace;
pub(crate) use tally::TallySearch;

use crate::support::choice::Choice;

/// A way to search. Every kernel finds the same answers, and so writes the same table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kernel {
    /// Whichever is fastest, except that the classic table up to a max of 200000 takes lanes.
    #[default]
    Auto,
    /// The plain search, one source at a time.
    Queue,
    /// Near sources side by side in SIMD lanes, in one queue. It suits costs and long routes.
    Lanes,
    /// Works on whole runs, for tables that compress.
    Sweep,
    /// Near sources side by side, a level at a time. It suits small worlds with equal costs.
    Levels,
    /// Reads tiles off hub labels. It suits a few pairs of a large graph with small separators.
    Labels,
}

impl Choice for Kernel {
    const ALL: &[(&str, Self)] = &[
        ("auto", Self::Auto),
        ("queue", Self::Queue),
        ("lanes", Self::Lanes),
        ("sweep", Self::Sweep),
        ("levels", Self::Levels),
        ("labels", Self::Labels),
    ];
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
