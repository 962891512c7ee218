//! The formats that number their nodes from 1, and state the graph's size in a *size line* at the
//! top. `file` holds what they share.

pub(super) mod dimacs;
mod file;
pub(super) mod matrix_market;
pub(super) mod metis;

pub(super) use file::{NumberedFile, Words};
