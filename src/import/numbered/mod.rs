//! The formats that number their nodes from 1, and promise their size at the top.

pub(super) mod dimacs;
pub(super) mod matrix_market;
pub(super) mod metis;
mod reader;

pub(super) use reader::{Reader, Words};
