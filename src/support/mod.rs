//! Helpers that several parts share, and that know nothing of graphs or tables.

pub mod buffer_pool;
mod cgroup;
pub mod choice;
pub mod conflicts;
pub mod huge;
pub mod lane;
pub mod limits;
pub(crate) mod lock;
pub mod memory;
pub mod pages;
pub mod panics;
pub mod pipeline;
pub mod progress;
pub mod random;
pub mod simd;
pub mod slices;
pub mod url;
pub mod workers;
pub mod write_behind;
