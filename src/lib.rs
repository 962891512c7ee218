//! Shortest paths for all pairs of a graph or of the number line, precomputed.
//!
//! A [`Build`] searches from every source and writes a compact file. A [`Table`] maps that file, and
//! gives any pair's distance, its number of shortest routes, and those routes. A graph comes from a
//! file through [`Import`], from memory through [`Edges`], or from a [`Generator`].
//!
//! ```
//! use hideseek::{Build, Edges, Table};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("roads.table");
//! let mut roads = Edges::default();
//! roads.push_with_cost("Ash", "Elm", 3)?;
//! roads.push_with_cost("Elm", "Oak", 4)?;
//! Build { graph: Some(roads.into_network(Some(false), None)?), ..Build::default() }.run(&path)?;
//! assert_eq!(Table::open(&path)?.get_by_name("Oak", "Ash")?.distance(), Some(7));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Without a graph, the nodes are the positions up to `max`, and the arcs are [`Moves`]: by default
//! x-1, x+1 and 2x.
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
//! A table may also live [in memory](Build::in_memory), or be a folder of [parts](Build::parts).
//! [`Lookup`] answers files of queries, and [`Arrays`] fills columns and matrices. [`Export`],
//! [`Sample`] and [`Summary`] write datasets.
//!
//! The library prints nothing and never exits. Long jobs report to a [`Progress`], which can also
//! cancel them.

mod answers;
#[cfg(feature = "bench")]
pub mod bench;
mod cells;
mod datasets;
mod driver;
mod error;
mod formats;
mod graph;
mod import;
mod labels;
mod landmarks;
mod output;
#[cfg(feature = "plot")]
mod plot;
mod rows;
mod search;
mod support;
mod table;

pub use answers::{Aggregate, Decay, Weights};
pub use answers::{
    Arrays, Attempt, Grade, KeepColumns, Lookup, MatrixPlan, Near, NearColumns, Route, RouteColumn,
    Routes, SOLVE_LIMIT, Solution, Solve, Tally, Unreachable, Verdict, Way, solve,
};
pub use answers::{Demand, DemandFile, Loaded, Loads, LoadsBy, TripsColumn};
pub use cells::Answer;
pub use datasets::{Drawn, Exclusion, Export, Sample, Split, SplitBy, Summary};
pub use driver::{Build, DEFAULT_MAX, Plan, Report};
pub use error::{Error, Limit, Remedy, Result, Setting, Uncounted};
pub use formats::{Element, Field, Format};
pub use graph::{
    CEILING_LIMIT, Decimal, EDGE_LIMIT, Generator, ImportNotes, MAX_LIMIT, Moves, NODE_LIMIT, Name,
    Network, NodeSet, Nodes, Rules,
};
pub use import::{Cost, Edges, GraphFormat, Import, NodeList};
pub use output::Output;
#[cfg(feature = "plot")]
pub use plot::{Axes, Plot};
pub use rows::{DecimalMark, Delimiter, DialectOptions, Input};
pub use search::{Kernel, SimdLevel};
pub use support::choice::Choice;
pub use support::limits::DEFAULT_SIZE_LIMIT;
pub use support::progress::{Progress, interruptible};
pub use table::{
    By, Centrality, Coverage, Estimate, Extreme, FORMAT_VERSION, Histogram, Info, LayoutChoice,
    NamedExtreme, PART_LIMIT, Stats, Storage, Table, Totals,
};

// What the two programs and the Python package share, beyond the documented API. Like the hidden
// methods, it may change in any release.
#[doc(hidden)]
pub use {
    answers::AggregateMethod,
    answers::LoadMethod,
    driver::Replacement,
    formats::{Column, Scale, Values},
    output::keep_inputs,
    rows::parse_number,
    support::conflicts::refuse_conflicts,
    support::panics::is_panic_caught,
    support::pipeline::{THREAD_LIMIT, on_threads},
    support::url::refuse_url,
};

/// What it takes to write a kernel of your own.
pub mod kernel {
    pub use crate::cells::Cell;
    pub use crate::graph::{Arc, Graph};
    pub use crate::search::{Recorder, Search};
}
