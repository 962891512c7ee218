//! The reading side of the runs layout. It looks pairs up, one at a time or in batches.

use fearless_simd::Level;
use prefetch_index::prefetch_index;

use super::block::{ENTRY_LEN, Entry, Record, block_len};
use super::{Bands, RunBuild, RunScan, Survey, TAG};
use crate::cells::Cell;
use crate::error::{Error, Result};
use crate::graph::Nodes;
use crate::support::progress::Progress;
use crate::support::simd::dispatch;
use crate::table::Table;
use crate::table::bits::low_bits;
use crate::table::build::{LayoutBuild, Request};
use crate::table::columns::Wanted;
use crate::table::file::TableFile;
use crate::table::header::{decoded, encoded};
use crate::table::layouts::{BATCH, BlockLayout, Dimensions, Layout, Scan, ScanCost, Storage, Tag};

type Directory = [[u8; ENTRY_LEN]];

/// Where a pair's answer is, in a block that has passed its checksum.
#[derive(Clone, Copy, Default)]
struct PairAddress {
    block: u64,
    /// The bit of the file at which the pair's record starts.
    bit: u64,
    band_bits: u32,
    /// The pair's index, counted from the start of the band.
    offset: u32,
}

impl PairAddress {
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

impl Bands {
    /// The layout with these `fields` in a header, unless they make no sense.
    pub fn decode(fields: &[u8], table: Dimensions) -> Option<Self> {
        // Runs hold every pair of the number line, and no search can add ways to a run.
        let suits = !table.is_graph;
        decoded(fields).filter(|bands: &Self| suits && bands.max == table.max && bands.is_valid())
    }
}

impl BlockLayout for Bands {
    fn count_in(&self, _: u32) -> u64 {
        self.block_count()
    }

    fn entry_len(&self) -> usize {
        ENTRY_LEN
    }

    fn block_len(&self, file: &TableFile, block: u64) -> Option<u64> {
        block_len(&file.directory()[block as usize], *self, block)
    }

    fn are_bulky(&self) -> bool {
        false
    }
}

impl Layout for Bands {
    fn tag(&self) -> Tag {
        TAG
    }

    fn fields(&self) -> Vec<u8> {
        encoded(self)
    }

    fn storage(&self) -> Storage {
        match self.is_transposed {
            _ if self.is_cells() => Storage::Cells,
            true => Storage::TransposedRuns,
            false => Storage::Runs,
        }
    }

    fn blocks(&self) -> Option<&dyn BlockLayout> {
        Some(self)
    }

    /// A scan gains only where it can take long stretches of a run.
    fn scan_cost(&self, _: &Table, [sources, targets]: [&Nodes; 2]) -> ScanCost {
        let (indexes, lines) = self.orient(sources, targets);
        let consecutive = indexes.as_range().map_or(1, |range| range.len());
        ScanCost {
            beats_lookups: consecutive >= 4 && lines.as_range().is_some(),
            pairs_per_step: 4.0,
            pairs_per_step_by_runs: consecutive.clamp(4, 1024) as f64,
            skips_far_pairs: false,
        }
    }

    fn get(&self, table: &Table, n: u32, k: u32, _: Wanted) -> Result<Cell> {
        let (part, directory) = table.part(0).map(|part| (part, part.directory()))?;
        Ok(PairAddress::of(part, *self, directory, n, k)?.cell(&part.bytes, directory))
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

    /// The survey depends on the graph alone, so taking it again gives the result that the plan
    /// had.
    fn resume(
        &self,
        plan: &Table,
        request: &mut Request,
        _: &dyn Progress,
    ) -> Result<Box<dyn LayoutBuild>> {
        let survey = request.workers()?.install(|| Survey::take(&request.graph))?;
        let survey = survey.ok_or_else(|| plan.damaged("its answers form no runs".to_owned()))?;
        Ok(Box::new(RunBuild::new(request, survey)?))
    }
}

/// Finds and prefetches all records before it reads any, so that the waits for memory overlap.
#[inline(always)]
fn look_up(
    part: &TableFile,
    bands: Bands,
    pairs: &[(u32, u32)],
    cells: &mut [Cell; BATCH],
) -> Result<()> {
    let (file, directory, mut addresses) =
        (&*part.bytes, part.directory(), [PairAddress::default(); BATCH]);
    for (address, &(n, k)) in addresses.iter_mut().zip(pairs) {
        *address = PairAddress::of(part, bands, directory, n, k)?;
        // A short record may still straddle two cache lines.
        prefetch_index(file, (address.bit / 8) as usize);
        prefetch_index(file, (address.bit / 8) as usize + 16);
    }
    for (cell, address) in cells.iter_mut().zip(&addresses[..pairs.len()]) {
        *cell = address.cell(file, directory);
    }
    Ok(())
}
