//! The arrays that a table holds beside its blocks: its sides, its names, its arcs and its labels.
//!
//! The constants here are indexes into a file's list of arrays, which `docs/format.md` gives.

use std::ops::Range;

use super::Table;
use crate::error::Result;
use crate::graph::Bytes;
use crate::support::pages::Array;

/// The first of four arrays: each source's slot, the sources as listed, and those two for the
/// targets. `catalog.rs` says what a slot is.
pub(super) const SIDES: usize = 0;
/// The first of the four arrays of `Names`.
pub(super) const NAMES: usize = 4;
/// The first of six arrays: the three of an `Adjacency`, and three more for the reversed arcs.
pub(super) const ARCS: usize = 8;
/// How many arrays every table has. Any of `arc_data.rs` follow, and then the layout's.
pub(super) const COMMON_ARRAYS: usize = 14;

impl Table {
    /// An array of the table's own file, which in a folder is the plan.
    #[inline]
    pub(super) fn array(&self, index: usize) -> Array<'_> {
        self.file.own.array(index)
    }
}

impl Bytes for Array<'_> {
    #[inline(always)]
    fn get(&self, range: Range<usize>) -> Result<&[u8]> {
        self.slice(range)
    }
}
