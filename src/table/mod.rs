//! A table: a graph, its names, its chosen pairs, and their answers in some layout.
//!
//! | Files | Job |
//! |---|---|
//! | `reader`, `graph`, `selection`, `reach` | [`Table`]: opening it, and its lookups, names, arcs and pairs |
//! | `arc_data` | The second costs and the edge ids that a table may have |
//! | `window`, `columns/` | Reading a rectangle of pairs block by block |
//! | `stats/`, `info`, `verify` | Sums over the pairs, and checks of them |
//! | `searches/` | Searches of the table's graph, for what its layout does not store |
//! | `layouts/` | Each way to store the answers, with its side that reads and its side that builds |
//! | `build/` | What those sides that build share |
//! | `header/`, `catalog`, `arrays`, `directory`, `bits` | The bytes that all layouts share |
//! | `mapping`, `file`, `parts`, `plan` | Reading one file, or a folder of them |
//! | `writer`, `sink`, `save`, `contents`, `fingerprint` | Writing one file, and comparing it with another |

mod arc_data;
mod arrays;
mod bits;
pub(crate) mod build;
mod catalog;
mod columns;
mod contents;
mod directory;
mod file;
mod fingerprint;
mod graph;
mod header;
mod info;
pub(crate) mod layouts;
mod mapping;
mod parts;
mod plan;
mod reach;
mod reader;
mod save;
mod searches;
mod selection;
mod sink;
mod stats;
pub(crate) mod verify;
mod window;
mod writer;

pub(crate) use crate::support::pages::Array;
pub use build::Estimate;
pub(crate) use columns::{Block, ColumnScan, PairColumn, Wanted};
pub(crate) use contents::{Contents, Subject, Ways};
pub(crate) use directory::{Blocks, PackError};
pub(crate) use file::TableFile;
pub use header::{FORMAT_VERSION, PART_LIMIT};
pub(crate) use header::{Header, PartsOptions};
pub use info::{Info, NamedExtreme};
pub use layouts::{LayoutChoice, Storage};
pub(crate) use parts::parts_in;
pub(crate) use reader::IN_MEMORY;
pub use reader::Table;
pub(crate) use searches::StoredPair;
pub use stats::{By, Centrality, Extreme, Histogram, Stats, Totals};
pub use verify::Coverage;
pub(crate) use window::Window;
pub(crate) use writer::TableWriter;

/// The index of the sources in an array of two sides, and that of the targets.
const SOURCES: usize = 0;
const TARGETS: usize = 1;
const SIDE_NAMES: [&str; 2] = ["sources", "targets"];
