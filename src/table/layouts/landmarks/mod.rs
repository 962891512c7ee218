//! Landmarks: the layout for a small world whose edges all cost the same.
//!
//! The module [`landmarks`](crate::landmarks) has the method, and makes and reads the arrays. This
//! folder fits those into a table. The labels give distances, and searches give everything else.

mod build;
mod read;

pub(crate) use build::LandmarkBuild;
pub(crate) use read::Landmarks;

pub(crate) const TAG: super::Tag = super::Tag(*b"LMRK");
