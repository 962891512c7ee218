//! The arrays that a table holds beside its blocks: its sides, its names, its arcs and its labels.

use std::ops::Range;

use super::Table;
use crate::error::Result;
use crate::graph::Bytes;
use crate::support::pages::Array;

/// For the sources and then the targets: each node's slot, and the nodes in order.
pub(super) const SIDES: usize = 0;
/// The four arrays of `Names`.
pub(super) const NAMES: usize = 4;
/// For the arcs and then their reverses: the three arrays of `Adjacency`.
pub(super) const ARCS: usize = 8;
/// Every table has so many. Those of its layout follow, and then optional ones.
pub(super) const COMMON_ARRAYS: usize = 14;

impl Table {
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
