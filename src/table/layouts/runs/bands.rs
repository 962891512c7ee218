//! Where each pair lives. `docs/format.md` is the specification.
//!
//! A *line* is the answers for one fixed K, and N is the *index* along it. In a transposed table N
//! and K swap roles.
//!
//! An *octave* is the indexes from 2^j up to 2^(j+1). Each octave is cut into equal *bands*, so
//! bands get wider as the indexes grow. A *block* holds one band of some adjacent lines.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Splitting each octave into 2^24 bands leaves one index in each, whatever `max` is. A run is
/// then a bit-packed cell.
const CELL_SPLIT: u8 = 24;
/// A build puts 256 lines in a block.
const BUILT_LINES_LOG2: u8 = 8;
/// The format allows up to 2048 lines in a block.
const MOST_LINES_LOG2: u8 = 11;

/// How a table's pairs are arranged into blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Bands {
    pub max: u32,
    pub is_transposed: bool,
    /// Each octave is split into 2^`octave_split` bands, or into single indexes if it has fewer.
    pub octave_split: u8,
    /// A block holds 2^`block_lines_log2` lines.
    pub block_lines_log2: u8,
}

impl Bands {
    pub fn runs(max: u32, is_transposed: bool, octave_split: u8) -> Self {
        Self { max, is_transposed, octave_split, block_lines_log2: BUILT_LINES_LOG2 }
    }

    /// This arrangement with bands a quarter as wide, which hold fewer runs.
    pub fn finer(self) -> Self {
        Self { octave_split: (self.octave_split + 2).min(CELL_SPLIT), ..self }
    }

    /// Whether every band is one index wide.
    pub fn is_cells(self) -> bool {
        self.octave_split == CELL_SPLIT
    }

    pub fn is_valid(self) -> bool {
        self.octave_split <= CELL_SPLIT && self.block_lines_log2 <= MOST_LINES_LOG2
    }

    /// Turns (N, K) into (index, line), and back.
    #[inline]
    pub fn orient<T>(self, n: T, k: T) -> (T, T) {
        if self.is_transposed { (k, n) } else { (n, k) }
    }

    /// The base-2 logarithm of the width of the band that holds `index`.
    #[inline]
    pub fn band_bits(self, index: u32) -> u32 {
        (index | 1).ilog2().saturating_sub(self.octave_split.into())
    }

    /// The number of the band that holds `index`.
    #[inline]
    pub fn band_of(self, index: u32) -> u32 {
        let bits = self.band_bits(index);
        (bits << self.octave_split) + (index >> bits)
    }

    /// The indexes in the band with this number.
    pub fn band(self, band: u32) -> Range<u32> {
        let bits = (band >> self.octave_split).saturating_sub(1);
        let start = (band - (bits << self.octave_split)) << bits;
        start..(start + (1 << bits)).min(self.max + 1)
    }

    pub fn band_count(self) -> u32 {
        self.band_of(self.max) + 1
    }

    #[inline]
    pub fn blocks_per_band(self) -> u64 {
        u64::from(self.max >> self.block_lines_log2) + 1
    }

    pub fn block_count(self) -> u64 {
        u64::from(self.band_count()) * self.blocks_per_band()
    }

    #[inline]
    pub fn block_of(self, index: u32, line: u32) -> u64 {
        u64::from(self.band_of(index)) * self.blocks_per_band()
            + u64::from(line >> self.block_lines_log2)
    }

    /// A block's indexes and lines.
    pub fn block(self, block: u64) -> (Range<u32>, Range<u32>) {
        let first_line = ((block % self.blocks_per_band()) as u32) << self.block_lines_log2;
        let lines = first_line..(first_line + (1 << self.block_lines_log2)).min(self.max + 1);
        (self.band((block / self.blocks_per_band()) as u32), lines)
    }
}
