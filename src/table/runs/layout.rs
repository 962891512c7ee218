//! Runs as a layout: it looks pairs up, one at a time or in batches.

use fearless_simd::Level;
use prefetch_index::prefetch_index;

use super::block::{ENTRY_LEN, Entry, Record, block_len};
use super::{Bands, RunScan};
use crate::cells::Cell;
use crate::error::{Error, Result};
use crate::graph::Nodes;
use crate::support::simd::dispatch;
use crate::table::Table;
use crate::table::bits::low_bits;
use crate::table::columns::Wanted;
use crate::table::file::TableFile;
use crate::table::layout::{BATCH, Layout, Scan, Storage};

type Directory = [[u8; ENTRY_LEN]];

/// Where a pair's answer is, in a block that has passed its checksum.
#[derive(Clone, Copy, Default)]
struct Place {
    block: u64,
    /// Where its record starts in the file.
    bit: u64,
    band_bits: u32,
    /// How far into the band it lies.
    offset: u32,
}

impl Place {
    /// The caller passes the bands and the directory, so that a loop can keep them in registers.
    #[inline(always)]
    fn of(file: &TableFile, bands: Bands, directory: &Directory, n: u32, k: u32) -> Result<Self> {
        if n.max(k) > bands.max {
            return Err(Error::BeyondTable { position: n.max(k).into(), max: bands.max });
        }
        let (index, line) = bands.orient(n, k);
        let (block, band_bits) = (bands.block_of(index, line), bands.band_bits(index));
        file.check_block(block)?;
        let line_in_block = low_bits(line.into(), bands.block_lines_log2.into()) as u32;
        let bit = Entry::decode(&directory[block as usize]).record_bit(band_bits, line_in_block);
        Ok(Self { block, bit, band_bits, offset: low_bits(index.into(), band_bits) as u32 })
    }

    #[inline(always)]
    fn cell(self, file: &[u8], directory: &Directory) -> Cell {
        let Self { block, bit, band_bits, offset } = self;
        Record { file, entry: Entry::decode(&directory[block as usize]), band_bits, bit }
            .cell(offset)
    }
}

impl Layout for Bands {
    fn storage(&self) -> Storage {
        match self.is_transposed {
            _ if self.is_cells() => Storage::Cells,
            true => Storage::TransposedRuns,
            false => Storage::Runs,
        }
    }

    fn directory(&self, _: u32) -> (u64, usize) {
        (self.block_count(), ENTRY_LEN)
    }

    fn block_len(&self, file: &TableFile, block: u64) -> Option<u64> {
        block_len(&file.directory()[block as usize], *self, block)
    }

    fn get(&self, table: &Table, n: u32, k: u32, _: Wanted) -> Result<Cell> {
        let (part, directory) = table.part(0).map(|part| (part, part.directory()))?;
        Ok(Place::of(part, *self, directory, n, k)?.cell(&part.bytes, directory))
    }

    fn get_batch(
        &self,
        table: &Table,
        pairs: &[(u32, u32)],
        _: Wanted,
        cells: &mut [Cell; BATCH],
    ) -> Result<()> {
        // The higher SIMD levels bring instructions for bit fields with them.
        dispatch!(Level::new(), _ => look_up(table.part(0)?, *self, pairs, cells))
    }

    fn scan<'a>(&'a self, table: &'a Table, [sources, targets]: [&Nodes; 2]) -> Result<Scan<'a>> {
        Ok(Scan::Runs(RunScan::new(table, *self, sources, targets)))
    }
}

/// Finds and prefetches all records before it reads any.
#[inline(always)]
fn look_up(
    part: &TableFile,
    bands: Bands,
    pairs: &[(u32, u32)],
    cells: &mut [Cell; BATCH],
) -> Result<()> {
    let (file, directory, mut places) = (&*part.bytes, part.directory(), [Place::default(); BATCH]);
    for (place, &(n, k)) in places.iter_mut().zip(pairs) {
        *place = Place::of(part, bands, directory, n, k)?;
        // A short record may still straddle two cache lines.
        prefetch_index(file, (place.bit / 8) as usize);
        prefetch_index(file, (place.bit / 8) as usize + 16);
    }
    for (cell, place) in cells.iter_mut().zip(&places[..pairs.len()]) {
        *cell = place.cell(file, directory);
    }
    Ok(())
}
