//! Routes. A table stores none: they follow from its distances and its graph.

mod all;
mod one;
mod second_cost;

pub use all::{Routes, Way};
pub use one::Route;
