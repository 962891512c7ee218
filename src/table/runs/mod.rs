//! Format 1: each line's runs, in records of a fixed size.

mod bands;
mod block;
mod encode;
mod layout;
mod scan;
#[cfg(test)]
mod tests;

pub(crate) use bands::Bands;
pub(crate) use encode::{Bounds, encode};
pub(crate) use scan::RunScan;
