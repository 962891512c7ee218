//! Routes. A table stores none: they follow from its distances and its graph.

mod all;
mod one;

pub use all::{Routes, Way};
pub use one::Route;
