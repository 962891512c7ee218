//! Makes the columns of answered pairs, for files and for arrays alike.
//!
//! A [`Batch`] holds what has been found out about some pairs, and a [`Producer`] turns that into
//! named, typed columns. A new field needs a variant of [`Field`], its rules in `fields.rs`, and an
//! arm in `producer.rs`.

mod batch;
mod fields;
mod producer;

pub(crate) use batch::Batch;
pub(crate) use producer::{Producer, distance_scale};
