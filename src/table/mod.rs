//! The table file: its format, its writer and its reader. It knows nothing of kernels.

mod bits;
mod block;
mod contents;
mod encode;
mod header;
mod layout;
mod lookup;
mod mapping;
mod reader;
mod region;

mod stats;
#[cfg(test)]
mod tests;
mod writer;

pub(crate) use contents::Contents;
pub(crate) use encode::{Blocks, Bounds, Unfit};
pub use header::FORMAT_VERSION;
pub(crate) use header::{Header, starts_like_table};
pub(crate) use layout::Layout;
pub use reader::{Storage, Table};
pub use region::Region;
pub(crate) use region::Window;
pub use stats::{Extreme, Stats};
pub(crate) use writer::Writer;
