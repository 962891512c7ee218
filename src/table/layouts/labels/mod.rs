//! Labels: the layout for a graph with small separators, such as roads. It is format 3.
//!
//! The module [`labels`](crate::labels) has the method, and makes and reads the arrays. This folder
//! fits those into a table.

mod build;
mod read;
mod scan;

pub(crate) use build::LabelBuild;

pub(crate) const TAG: super::Tag = super::Tag(*b"LABL");
