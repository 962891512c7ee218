//! Tiles: the layout for any graph. It is format 2.
//!
//! Near sources reach a node at nearly the same distance. So each side of the table puts its nodes
//! into *slots*, near nodes together, and a *tile* bit-packs the pairs between 64 slots of each side.
//! The side that was searched from gives a tile its *lanes*, and the other side its *columns*.

mod build;
mod order;
mod pack;
mod read;
mod scan;
mod strips;
mod tile;

use std::ops::Range;

pub(crate) use build::TileBuild;
pub(crate) use order::TileOrder;
use tile::ENTRY_LEN;

use super::Tag;
use crate::cells::lanes::SIDE;

pub(crate) const TAG: Tag = Tag(*b"TILE");

/// Which tiles there are. A strip is those of 64 lanes, and they lie in the file strip by strip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tiles {
    pub lanes: u32,
    pub columns: u32,
    /// Whether the lanes are the targets.
    pub is_transposed: bool,
    /// Whether (N, K) and (K, N) are one pair, so that half the tiles are left out.
    pub is_mirrored: bool,
    /// The strips are dealt out to so many files in turn. Neighbours take about the same time and
    /// room, and so the files do.
    pub parts: u32,
}

impl Tiles {
    /// The tiles between so many sources and targets.
    pub fn new(mut lens: [u32; 2], is_transposed: bool, is_mirrored: bool, parts: u32) -> Self {
        lens.rotate_left(is_transposed.into());
        Self { lanes: lens[0], columns: lens[1], is_transposed, is_mirrored, parts }
    }

    pub fn strips(self) -> u32 {
        self.lanes.div_ceil(SIDE as u32)
    }

    /// The slots of a strip's lanes.
    #[inline(always)]
    pub fn lanes_of(self, strip: u32) -> Range<u32> {
        strip * SIDE as u32..self.lanes.min((strip + 1) * SIDE as u32)
    }

    /// Those of a part, in the order of its file.
    pub fn strips_of(self, part: u32) -> impl DoubleEndedIterator<Item = u32> {
        (part..self.strips()).step_by(self.parts as usize)
    }

    /// The strip's part, and the number there of its first tile.
    #[inline(always)]
    pub fn first_tile(self, strip: u32) -> (u32, u64) {
        let (part, before) =
            if self.parts == 1 { (0, strip) } else { (strip % self.parts, strip / self.parts) };
        (part, self.tiles_in_first(before, part))
    }

    /// The tiles in the first so many strips of a part.
    #[inline(always)]
    fn tiles_in_first(self, strips: u32, part: u32) -> u64 {
        let (strips, growth) = (u64::from(strips), self.parts * u32::from(self.is_mirrored));
        strips * self.tiles_in(part) + u64::from(growth) * (strips * strips - strips) / 2
    }

    #[inline(always)]
    pub fn tiles_in(self, strip: u32) -> u64 {
        u64::from(if self.is_mirrored { strip + 1 } else { self.columns.div_ceil(SIDE as u32) })
    }

    /// Those of all parts.
    pub fn tile_count(self) -> u64 {
        Self { parts: 1, ..self }.tiles_in_first(self.strips(), 0)
    }

    /// The least that a table with these tiles takes.
    pub fn directory_len(self) -> u64 {
        self.tile_count() * ENTRY_LEN as u64
    }
}
