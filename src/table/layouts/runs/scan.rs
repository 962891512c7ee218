//! Walks the runs of some sources and targets.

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
    /// The indexes and the lines as rising ranges, once a walk needs them.
    stretches: OnceLock<[Vec<Range<u32>>; 2]>,
}

impl<'a> RunScan<'a> {
    pub fn new(table: &'a Table, bands: Bands, sources: &Nodes, targets: &Nodes) -> Self {
        let (indexes, lines) = bands.orient(sources.clone(), targets.clone());
        Self { table, bands, indexes, lines, stretches: OnceLock::new() }
    }

    /// The blocks are numbered in file order.
    pub fn block_count(&self) -> usize {
        let (bands, columns) = self.grid();
        bands.len() * columns.len()
    }

    fn stretches(&self) -> &[Vec<Range<u32>>; 2] {
        self.stretches
            .get_or_init(|| [&self.indexes, &self.lines].map(|nodes| nodes.sorted().stretches()))
    }

    fn grid(&self) -> (Range<u32>, Range<u32>) {
        let [indexes, lines] =
            self.stretches().each_ref().map(|all| (all[0].start, all[all.len() - 1].end - 1));
        let column = |line: u32| line >> self.bands.block_lines_log2;
        let bands = self.bands.band_of(indexes.0)..self.bands.band_of(indexes.1) + 1;
        (bands, column(lines.0)..column(lines.1) + 1)
    }

    #[inline]
    pub fn for_each_run(&self, block: usize, mut visit: impl FnMut(u32, Run)) -> Result<()> {
        let (Self { table, bands, .. }, (touched, columns)) = (self, self.grid());
        let band = touched.start as usize + block / columns.len();
        let column = columns.start as usize + block % columns.len();
        let block = band as u64 * bands.blocks_per_band() + column as u64;
        let ((band, block_lines), [indexes, lines]) = (bands.block(block), self.stretches());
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
