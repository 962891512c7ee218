//! Builds a table that is a folder: a *plan* file with the graph, and *parts* with the answers.
//!
//! Any number of builds may work in one folder at once. The first to make a plan writes it, and the
//! others adopt it. A part's bytes follow from the plan alone, so it does not matter who builds a
//! part, or how often.
//!
//! | File | Job |
//! |---|---|
//! | `folder` | Creates and replaces the folder's files, without locks |
//! | `request` | Finds or writes the plan, and sees which parts are missing |
//! | `build` | Builds the missing parts |
//! | `replacement` | Replaces another table, whose answers last until a new part is whole |

mod build;
mod folder;
mod replacement;
mod request;

pub(super) use build::PartsBuild;
pub(super) use folder::Folder;
pub use replacement::Replacement;
pub(super) use request::{OtherPlan, PartsRequest};
