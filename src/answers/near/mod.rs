//! Finds the pairs at some distances, or each source's nearest targets, in time that follows the rows.
//!
//! There are four methods, and `choice.rs` takes the cheapest. All give the same rows.
//!
//! | Method | Suits |
//! |---|---|
//! | A bounded search from each source | Many targets, and a short distance |
//! | A bounded search back from each target | Few targets |
//! | One search back from all targets | The nearest few of scattered targets |
//! | A scan of the table | Small rectangles, and long distances |

mod choice;
mod gather;
mod question;
mod rows;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

pub(crate) use rows::NearRows;

/// Which of a table's selected pairs are near. A pair must pass both tests, and have a route.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Near {
    /// Only the pairs at these distances, by source and then target.
    /// [`Table::distances`](crate::Table::distances) makes them from decimal ones.
    pub distance: Option<RangeInclusive<u64>>,
    /// Only this many targets of each source, nearest first. Ties go by the order of the targets,
    /// and one that is listed twice counts once.
    ///
    /// Where the targets were chosen, in the build or by [`Table::select`](crate::Table::select), a
    /// source that is one of them is its own nearest. Among all nodes it is left out.
    /// [`Export::include_self`](crate::Export::include_self) says either.
    pub nearest: Option<u64>,
}
