//! Format 2: bit-packed tiles of 64 near sources by 64 near targets.
//!
//! Each side of the table puts its nodes into slots, near ones together. The side that was searched
//! from gives a tile its lanes, and the other its columns. `docs/format.md` is the specification.

mod layout;
mod pack;
mod scan;
mod tile;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub(crate) use pack::pack;
use tile::ENTRY_LEN;

use crate::lane_rows::SIDE;

/// Which tiles there are. A strip is those of 64 lanes, and they lie in the file strip by strip.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tiles {
    pub lanes: u32,
    pub columns: u32,
    /// Whether the lanes are the targets.
    pub is_transposed: bool,
    /// Whether (N, K) and (K, N) are one pair, so that half the tiles are left out.
    pub is_mirrored: bool,
}

impl Tiles {
    /// The tiles between so many sources and targets.
    pub fn new(mut lens: [u32; 2], is_transposed: bool, is_mirrored: bool) -> Self {
        lens.rotate_left(is_transposed.into());
        Self { lanes: lens[0], columns: lens[1], is_transposed, is_mirrored }
    }

    pub(super) fn is_valid(self) -> bool {
        !self.is_mirrored || self.lanes == self.columns
    }

    pub fn strips(self) -> u32 {
        self.lanes.div_ceil(SIDE as u32)
    }

    /// The slots of a strip's lanes.
    #[inline(always)]
    pub fn lanes_of(self, strip: u32) -> Range<u32> {
        strip * SIDE as u32..self.lanes.min((strip + 1) * SIDE as u32)
    }

    /// The number of the strip's first tile.
    #[inline(always)]
    pub fn first_tile(self, strip: u32) -> u64 {
        let strip = u64::from(strip);
        if self.is_mirrored {
            strip * (strip + 1) / 2
        } else {
            strip * u64::from(self.columns.div_ceil(SIDE as u32))
        }
    }

    pub fn tiles_in(self, strip: u32) -> u64 {
        self.first_tile(strip + 1) - self.first_tile(strip)
    }

    pub fn tile_count(self) -> u64 {
        self.first_tile(self.strips())
    }

    /// The least that a table with these tiles takes.
    pub fn directory_len(self) -> u64 {
        self.tile_count() * ENTRY_LEN as u64
    }
}
