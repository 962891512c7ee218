//! Reads a rectangle of pairs run by run, without a lookup for each.

use std::ops::{Range, RangeInclusive};

use super::Table;
use super::block::Record;
use crate::runs::Run;
use crate::{Cell, Error, Result};

/// A rectangle of pairs. `None` stands for all of a table's sources or targets, as in the default.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Region {
    /// The values of N.
    pub sources: Option<RangeInclusive<u32>>,
    /// The values of K.
    pub targets: Option<RangeInclusive<u32>>,
}

/// A region that is known to be within its table, and not empty.
#[derive(Clone)]
pub(crate) struct Window<'a> {
    pub table: &'a Table,
    pub sources: Range<u32>,
    pub targets: Range<u32>,
}

impl Table {
    pub(crate) fn window(&self, region: &Region) -> Result<Window<'_>> {
        let within = |range: &Option<RangeInclusive<u32>>| {
            let (first, last) = range.clone().map_or((0, self.max()), RangeInclusive::into_inner);
            self.require_within(first.max(last))?;
            if first > last {
                return Err(Error::invalid(format!("the range {first}..={last} is empty")));
            }
            Ok(first..last + 1)
        };
        Ok(Window {
            table: self,
            sources: within(&region.sources)?,
            targets: within(&region.targets)?,
        })
    }
}

impl Window<'_> {
    pub fn pairs(&self) -> u64 {
        self.sources.len() as u64 * self.targets.len() as u64
    }

    /// The part of this window at these sources and targets.
    pub fn part(&self, sources: Range<u32>, targets: Range<u32>) -> Self {
        Self { table: self.table, sources, targets }
    }

    /// How many blocks the window touches. They are its tiles, numbered in file order.
    pub fn tile_count(&self) -> usize {
        let (bands, columns) = self.tile_grid();
        bands.len() * columns.len()
    }

    fn tile_grid(&self) -> (Range<u32>, Range<u32>) {
        let layout = self.table.layout();
        let (indexes, lines) = layout.orient(&self.sources, &self.targets);
        let column = |line: u32| line >> layout.block_lines_log2;
        (
            layout.band_of(indexes.start)..layout.band_of(indexes.end - 1) + 1,
            column(lines.start)..column(lines.end - 1) + 1,
        )
    }

    /// Visits each of a tile's runs with its line. [`Self::pair`] names the pairs.
    #[inline]
    pub fn for_each_run(&self, tile: usize, mut visit: impl FnMut(u32, Run)) -> Result<()> {
        let layout = self.table.layout();
        let (bands, columns) = self.tile_grid();
        let (band, column) = (
            bands.start as usize + tile / columns.len(),
            columns.start as usize + tile % columns.len(),
        );
        let block = band as u64 * layout.blocks_per_band() + column as u64;
        let entry = self.table.entry(block)?;

        let overlap = |a: &Range<u32>, b: &Range<u32>| a.start.max(b.start)..a.end.min(b.end);
        let (band, block_lines) = layout.block(block);
        let (indexes, lines) = layout.orient(&self.sources, &self.targets);
        let (indexes, band_bits) = (overlap(indexes, &band), layout.band_bits(band.start));
        for line in overlap(lines, &block_lines) {
            let bit = entry.record_bit(band_bits, line - block_lines.start);
            let record = Record { file: self.table.file(), entry, band_bits, bit };
            record.for_each_run(band.start, &indexes, |run| visit(line, run));
        }
        Ok(())
    }

    /// The (N, K) at `index` on `line`.
    #[inline]
    pub fn pair(&self, index: u32, line: u32) -> (u32, u32) {
        self.table.layout().orient(index, line)
    }

    /// Sets `matrix`, which has a place for each pair, to their values, ordered by N and then K.
    pub fn fill<T: Copy>(&self, matrix: &mut [T], value: impl Fn(Cell) -> T) -> Result<()> {
        let layout = self.table.layout();
        let (first_index, first_line) = layout.orient(self.sources.start, self.targets.start);
        let (index_stride, line_stride) = layout.orient(self.targets.len(), 1);
        for tile in 0..self.tile_count() {
            self.for_each_run(tile, |line, run| {
                let mut at = (run.start - first_index) as usize * index_stride
                    + (line - first_line) as usize * line_stride;
                for index in run.start..run.end {
                    matrix[at] = value(run.cell(index));
                    at += index_stride;
                }
            })?;
        }
        Ok(())
    }
}
