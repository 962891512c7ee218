//! Distances and route counts for every pair of positions on the number line, precomputed.
//!
//! A walker at N moves to x-1, x+1 or 2x, a second each. How soon can it reach K, and in how many
//! ways? A [`Build`] answers that for all N and K up to some `max`, for these or other [`Moves`],
//! and writes a compact file. A [`Table`] maps the file and answers any pair in O(1).
//!
//! ```
//! use hideseek::{Answer, Build, Table};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("hideseek.table");
//! Build { max: 1000, ..Build::default() }.run(&path)?;
//!
//! let table = Table::open(&path)?;
//! assert_eq!(table.get(5, 17)?, Answer::Reachable { distance: 4, ways: Some(2) });
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The library prints nothing and never exits. Long jobs report to a [`Progress`], which can also
//! cancel them.

mod answer;
pub mod bench;
mod build;
mod chart;
mod datasets;
mod error;
mod formats;
mod limits;
mod number;
mod output;
mod pipeline;
mod plot;
mod progress;
mod queries;
mod random;
mod rules;
mod runs;
mod search;
mod slices;
mod solve;
mod stock;
mod table;
mod verify;

pub use answer::Answer;
pub use build::{Build, DEFAULT_MAX, Estimate, Plan, Report};
pub use datasets::{Export, Sample, Split, SplitBy};
pub use error::{Error, Result};
pub use formats::{Field, Format};
pub use limits::DEFAULT_SIZE_LIMIT;
pub use number::parse_number;
pub use output::Output;
pub use pipeline::THREAD_LIMIT;
pub use plot::{Axes, Plot};
pub use progress::Progress;
pub use queries::{Input, Lookup};
pub use rules::{CEILING_LIMIT, MAX_LIMIT, Moves, Rules};
pub use search::{Kernel, SimdLevel};
pub use solve::{SOLVE_LIMIT, solve};
pub use table::{Extreme, FORMAT_VERSION, Region, Route, Stats, Storage, Table};
pub use verify::Coverage;

use answer::Cell;

/// What it takes to write a kernel of your own.
pub mod kernel {
    pub use crate::answer::Cell;
    pub use crate::rules::{Arc, Graph};
    pub use crate::runs::Recorder;
    pub use crate::search::Search;
}
