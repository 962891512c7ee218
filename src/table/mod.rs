//! The table file: its format, its writer and its reader. It knows nothing of kernels.

mod bits;
mod block;
mod encode;
mod header;
mod layout;
mod lookup;
mod reader;
mod region;
mod route;
mod stats;
#[cfg(test)]
mod tests;
mod writer;

pub(crate) use encode::{Blocks, Bounds, Unfit};
pub use header::FORMAT_VERSION;
pub(crate) use header::Header;
pub(crate) use layout::Layout;
pub use reader::{Storage, Table};
pub use region::Region;
pub(crate) use region::Window;
pub use route::Route;
pub use stats::{Extreme, Stats};
pub(crate) use writer::Writer;
