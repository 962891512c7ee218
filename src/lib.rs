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
mod answers;
#[cfg(feature = "bench")]
pub mod bench;
mod datasets;
mod driver;
mod error;
mod formats;
mod graph;
mod import;
mod lane_rows;
mod output;
#[cfg(feature = "plot")]
mod plot;
mod rows;
mod runs;
mod search;
mod support;
mod table;

pub use answer::{Answer, Grade, Verdict};
pub use answers::{
    Arrays, Attempt, Coverage, KeepColumns, Lookup, MatrixPlan, Route, RouteColumn, Routes,
    SOLVE_LIMIT, Solution, Solve, Tally, Unreachable, Way, solve,
};
pub use datasets::{Drawn, Exclusion, Export, Sample, Split, SplitBy, Summary};
pub use driver::{Build, DEFAULT_MAX, Estimate, Plan, Report};
pub use error::{Error, Remedy, Result, Setting};
pub use formats::{Element, Field, Format};
pub use graph::{
    CEILING_LIMIT, Decimal, EDGE_LIMIT, Generator, ImportNotes, MAX_LIMIT, Moves, NODE_LIMIT, Name,
    Network, NodeSet, Nodes, Rules,
};
pub use import::{Cost, Edges, Import, NodeList};
pub use output::{Output, keep_inputs};
#[cfg(feature = "plot")]
pub use plot::{Axes, Plot};
pub use rows::{DecimalMark, Delimiter, DialectOptions, Input, parse_number};
pub use search::{Kernel, SimdLevel};
pub use support::choice::Choice;
pub use support::limits::{DEFAULT_SIZE_LIMIT, Limit};
pub use support::panics::is_panic_caught;
pub use support::pipeline::{THREAD_LIMIT, on_threads};
pub use support::progress::Progress;
pub use table::{
    By, Extreme, FORMAT_VERSION, Histogram, Info, NamedExtreme, Region, Stats, Storage, Table,
    Totals, Uncounted,
};

use answer::Cell;

/// What it takes to write a kernel of your own.
pub mod kernel {
    pub use crate::answer::Cell;
    pub use crate::graph::{Arc, Graph};
    pub use crate::search::{Recorder, Search};
}
