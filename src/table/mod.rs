//! The table file: its layouts, its writer and its reader. It knows nothing of kernels.

mod arrays;
mod bits;
mod catalog;
mod columns;
mod contents;
mod directory;
mod file;
mod fingerprint;
mod front;
mod graph;
mod header;
mod info;
mod labels;
mod layout;
mod mapping;
pub(crate) mod parts;
mod plan;
mod reach;
mod reader;
pub(crate) mod runs;
mod selection;
mod stats;
mod store;
mod stored_pair;
pub(crate) mod tiles;
pub(crate) mod verify;
mod window;
mod writer;

pub(crate) use crate::support::pages::Array;
pub(crate) use columns::Wanted;
pub use contents::Uncounted;
pub(crate) use contents::{Contents, Subject};
pub(crate) use directory::{Blocks, Unfit};
pub(crate) use file::TableFile;
pub(crate) use front::Front;
pub use header::FORMAT_VERSION;
pub(crate) use header::{AnyLayout, Header, starts_like_table};
pub use info::{Info, NamedExtreme};
pub use layout::{LayoutChoice, Storage};
pub use parts::PART_LIMIT;
pub(crate) use reader::IN_MEMORY;
pub use reader::Table;
pub use stats::{By, Centrality, Extreme, Histogram, Stats, Totals};
pub(crate) use stored_pair::StoredPair;
pub use verify::Coverage;
pub(crate) use window::Window;
pub(crate) use writer::Writer;

/// The index of the sources in a pair of sides, and that of the targets.
const SOURCES: usize = 0;
const TARGETS: usize = 1;
const SIDE_NAMES: [&str; 2] = ["sources", "targets"];
