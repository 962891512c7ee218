//! Tiles: the layout for any graph. It is format 2.
//!
//! Sources that are near each other reach a node at nearly the same distance. So each side of the
//! table numbers its nodes with near nodes together, and a node's number is its *slot*. A *tile*
//! bit-packs the pairs between 64 consecutive slots of each side.
//!
//! The side that was searched from gives a tile its *lanes*, and the other side gives its
//! *columns*. A *strip* is all tiles that have the same 64 lanes.
//!
//! In a table with second costs, each strip's tiles are followed by as many more. Those have the
//! second costs in place of the distances, and no ways.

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
use crate::table::Wanted;

pub(crate) const TAG: Tag = Tag(*b"TILE");

/// Which tiles a table has. They lie in the file strip by strip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tiles {
    /// The number of slots on the side of the lanes.
    pub lanes: u32,
    /// The number of slots on the side of the columns.
    pub columns: u32,
    /// Whether the lanes are the targets.
    pub is_transposed: bool,
    /// Whether (N, K) and (K, N) are one pair, so that half the tiles are left out.
    pub is_mirrored: bool,
    /// The number of files that the strips are dealt out to, round-robin. Adjacent strips take
    /// about the same time and room, so the files do too.
    pub parts: u32,
    pub has_second_costs: bool,
}

impl Tiles {
    /// The tiles of a table with these numbers of sources and targets.
    pub fn new(
        [sources, targets]: [u32; 2],
        is_transposed: bool,
        is_mirrored: bool,
        parts: u32,
        has_second_costs: bool,
    ) -> Self {
        let (lanes, columns) = if is_transposed { (targets, sources) } else { (sources, targets) };
        Self { lanes, columns, is_transposed, is_mirrored, parts, has_second_costs }
    }

    pub fn strips(self) -> u32 {
        self.lanes.div_ceil(SIDE as u32)
    }

    /// The slots of a strip's lanes.
    #[inline(always)]
    pub fn lanes_of(self, strip: u32) -> Range<u32> {
        strip * SIDE as u32..self.lanes.min((strip + 1) * SIDE as u32)
    }

    /// The strips of a part, in the order of its file.
    pub fn strips_of(self, part: u32) -> impl DoubleEndedIterator<Item = u32> {
        (part..self.strips()).step_by(self.parts as usize)
    }

    /// The part that holds the strip, and the block in that part with the strip's first tile: that
    /// of its distances, or that of its second costs if those are `wanted`.
    #[inline(always)]
    pub fn first_tile(self, strip: u32, wanted: Wanted) -> (u32, u64) {
        let (part, before) =
            if self.parts == 1 { (0, strip) } else { (strip % self.parts, strip / self.parts) };
        let skipped = if wanted.second_costs { self.tiles_in(strip) } else { 0 };
        (part, self.blocks_for(self.tiles_in_first(before, part)) + skipped)
    }

    /// How many blocks that many `tiles` take, with any of second costs.
    #[inline(always)]
    fn blocks_for(self, tiles: u64) -> u64 {
        tiles << u8::from(self.has_second_costs)
    }

    /// The number of columns in a strip.
    pub fn columns_in(self, strip: u32) -> u32 {
        (self.tiles_in(strip) as u32 * SIDE as u32).min(self.columns)
    }

    /// The number of tiles in the first `strips` strips of a part.
    #[inline(always)]
    fn tiles_in_first(self, strips: u32, part: u32) -> u64 {
        // An arithmetic series. It starts with the tiles of strip number `part`, and each later
        // strip of the part has `growth` more.
        let (strips, growth) = (u64::from(strips), self.parts * u32::from(self.is_mirrored));
        strips * self.tiles_in(part) + u64::from(growth) * (strips * strips - strips) / 2
    }

    /// The number of tiles in a strip. In a mirrored table a strip ends at the diagonal.
    #[inline(always)]
    pub fn tiles_in(self, strip: u32) -> u64 {
        u64::from(if self.is_mirrored { strip + 1 } else { self.columns.div_ceil(SIDE as u32) })
    }

    /// The number of tiles in all parts together.
    pub fn tile_count(self) -> u64 {
        Self { parts: 1, ..self }.tiles_in_first(self.strips(), 0)
    }

    /// The bytes of the directory, which a table takes even if all its tiles are empty.
    pub fn directory_len(self) -> u64 {
        self.blocks_for(self.tile_count()) * ENTRY_LEN as u64
    }
}
