//! Runs: the layout for the number line, where answers compress. It is format 1.
//!
//! Fix K and let N grow: the distance is a zigzag of straight pieces, and the ways are constant along
//! each piece. Those pieces are *runs*. The highest bits of N pick a *band*, and the runs of one band
//! make a short record of fixed size, so a lookup takes constant time.

mod bands;
mod block;
mod build;
mod encode;
mod read;
mod scan;
mod schedule;
mod survey;
#[cfg(test)]
mod tests;

pub(crate) use bands::Bands;
pub(crate) use build::RunBuild;
pub(crate) use scan::RunScan;
pub(crate) use survey::Survey;

pub(crate) const TAG: super::Tag = super::Tag(*b"RUNS");
