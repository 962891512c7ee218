//! The arrays that a table holds beside its blocks: its sides, its names and its arcs.
//!
//! Each array is followed by a checksum for each of its pages, which is checked on first touch.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Table;
use crate::Result;
use crate::graph::Bytes;
use crate::support::slices::bytes_at;

/// For the sources and then the targets: each node's slot, and the nodes in order.
pub(super) const SIDES: usize = 0;
/// The four arrays of `Names`.
pub(super) const NAMES: usize = 4;
/// For the arcs and then their reverses: the three arrays of `Adjacency`.
pub(super) const ARCS: usize = 8;
pub(super) const COUNT: usize = 14;

const PAGE: usize = 4096;

/// The room that an array of `len` bytes takes in the file.
pub(super) fn stored_len(len: u64) -> u64 {
    len.saturating_add(4 * len.div_ceil(PAGE as u64))
}

/// What follows `array` in the file.
pub(super) fn checksums(array: &[u8]) -> Vec<u8> {
    array.chunks(PAGE).flat_map(|page| crc32fast::hash(page).to_le_bytes()).collect()
}

/// Where an array lies in the file, and which of its pages have passed their checksum.
#[derive(Default)]
pub(super) struct Place {
    bytes: Range<usize>,
    checked: Box<[AtomicBool]>,
}

/// The places of arrays with these lengths, from `start` on.
pub(super) fn places(mut start: usize, lens: [u64; COUNT]) -> [Place; COUNT] {
    lens.map(|len| {
        let bytes = start..start + len as usize;
        start += stored_len(len) as usize;
        Place { checked: bytemuck::zeroed_slice_box(bytes.len().div_ceil(PAGE)), bytes }
    })
}

#[derive(Clone, Copy)]
pub(crate) struct Array<'a> {
    table: &'a Table,
    bytes: &'a [u8],
    place: &'a Place,
}

impl Table {
    #[inline]
    pub(super) fn array(&self, index: usize) -> Array<'_> {
        let place = &self.file.arrays[index];
        Array { table: self, bytes: &self.bytes_of_file()[place.bytes.clone()], place }
    }
}

impl<'a> Array<'a> {
    #[inline]
    pub fn len(self) -> usize {
        self.bytes.len()
    }

    #[inline(always)]
    pub fn slice(self, range: Range<usize>) -> Result<&'a [u8]> {
        let Some(bytes) = self.bytes.get(range.clone()) else {
            return Err(self.damaged("points outside an array"));
        };
        for page in range.start / PAGE..range.end.div_ceil(PAGE) {
            if !self.place.checked[page].load(Relaxed) {
                self.check(page)?;
            }
        }
        Ok(bytes)
    }

    /// All its elements, each made from `LEN` bytes.
    pub fn to_vec<T, const LEN: usize>(self, element: impl Fn([u8; LEN]) -> T) -> Result<Vec<T>> {
        Ok(self.slice(0..self.len())?.as_chunks().0.iter().map(|&bytes| element(bytes)).collect())
    }

    #[cold]
    fn check(self, page: usize) -> Result<()> {
        let stored = bytes_at(self.table.bytes_of_file(), self.place.bytes.end + 4 * page);
        let bytes = self.bytes.chunks(PAGE).nth(page).unwrap_or_default();
        if crc32fast::hash(bytes).to_le_bytes() != stored {
            return Err(self.damaged("fails a checksum"));
        }
        self.place.checked[page].store(true, Relaxed);
        Ok(())
    }

    #[cold]
    fn damaged(self, how: &str) -> crate::Error {
        self.table.damaged(format!("its graph {how}"))
    }
}

impl Bytes for Array<'_> {
    #[inline(always)]
    fn get(&self, range: Range<usize>) -> Result<&[u8]> {
        self.slice(range)
    }
}
