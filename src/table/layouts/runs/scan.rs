//! Walks the runs of a rectangle of pairs. `bands.rs` defines index, line, band and block.
//!
//! The blocks form a grid, with a row for each band and a column for each set of adjacent lines.

use std::ops::Range;
use std::sync::OnceLock;

use super::Bands;
use super::block::{Entry, Record};
use crate::cells::runs::Run;
use crate::error::Result;
use crate::graph::Nodes;
use crate::table::Table;

#[derive(Clone)]
pub(crate) struct RunScan<'a> {
    table: &'a Table,
    pub bands: Bands,
    indexes: Nodes,
    lines: Nodes,
    /// The indexes and the lines, each as rising ranges of consecutive numbers. They are found when
    /// first needed.
    stretches: OnceLock<[Vec<Range<u32>>; 2]>,
}

impl<'a> RunScan<'a> {
    pub fn new(table: &'a Table, bands: Bands, sources: &Nodes, targets: &Nodes) -> Self {
        let (indexes, lines) = bands.orient(sources.clone(), targets.clone());
        Self { table, bands, indexes, lines, stretches: OnceLock::new() }
    }

    /// The number of blocks in the part of the grid that the scan touches. The scan numbers them
    /// from 0, in file order.
    pub fn block_count(&self) -> usize {
        let (bands, columns) = self.grid();
        bands.len() * columns.len()
    }

    fn stretches(&self) -> &[Vec<Range<u32>>; 2] {
        self.stretches
            .get_or_init(|| [&self.indexes, &self.lines].map(|nodes| nodes.sorted().stretches()))
    }

    /// The bands and the columns of the grid, from the first that the scan touches to the last.
    fn grid(&self) -> (Range<u32>, Range<u32>) {
        let [(first_index, last_index), (first_line, last_line)] =
            self.stretches().each_ref().map(|all| (all[0].start, all[all.len() - 1].end - 1));
        let column = |line: u32| line >> self.bands.block_lines_log2;
        let bands = self.bands.band_of(first_index)..self.bands.band_of(last_index) + 1;
        (bands, column(first_line)..column(last_line) + 1)
    }

    /// Visits each run of the scan's `block`th block with its line. Runs are cut to the scan's
    /// indexes.
    #[inline]
    pub fn for_each_run(&self, block: usize, mut visit: impl FnMut(u32, Run)) -> Result<()> {
        let Self { table, bands, .. } = self;
        let (touched_bands, columns) = self.grid();
        let band = touched_bands.start as usize + block / columns.len();
        let column = columns.start as usize + block % columns.len();
        let block = band as u64 * bands.blocks_per_band() + column as u64;
        let (band, block_lines) = bands.block(block);
        let [indexes, lines] = self.stretches();
        let indexes: Vec<_> = overlap(indexes, &band).collect();
        let band_bits = bands.band_bits(band.start);
        for lines in overlap(lines, &block_lines).filter(|_| !indexes.is_empty()) {
            let part = table.part(0)?;
            part.check_block(block)?;
            let entry = Entry::decode(&part.directory()[block as usize]);
            for line in lines {
                let bit = entry.record_bit(band_bits, line - block_lines.start);
                let record = Record { file: &part.bytes, entry, band_bits, bit };
                for indexes in &indexes {
                    record.for_each_run(band.start, indexes, |run| visit(line, run));
                }
            }
        }
        Ok(())
    }
}

/// The parts of rising `stretches` that lie in `range`.
fn overlap(stretches: &[Range<u32>], range: &Range<u32>) -> impl Iterator<Item = Range<u32>> {
    let later = &stretches[stretches.partition_point(|stretch| stretch.end <= range.start)..];
    let clipped =
        later.iter().map(|stretch| stretch.start.max(range.start)..stretch.end.min(range.end));
    clipped.take_while(|part| !part.is_empty())
}
