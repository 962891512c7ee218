//! Format 1: each line's runs, in records of a fixed size.

mod block;
mod encode;
mod layout;
mod lookup;
mod scan;
#[cfg(test)]
mod tests;

pub(super) use block::{ENTRY_LEN, block_len};
pub(crate) use encode::{Bounds, encode};
pub(crate) use layout::Layout;
pub(super) use lookup::{get, get_batch};
pub(super) use scan::Scan;
