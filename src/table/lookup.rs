//! Looks pairs up, one at a time or in batches.

use fearless_simd::{Level, dispatch};
use prefetch_index::prefetch_index;

use super::Table;
use super::bits::low_bits;
use super::block::{Entry, Record};
use super::layout::Layout;
use super::reader::Directory;
use crate::{Answer, Cell, Result};

/// How many lookups of a batch wait for memory together.
const BATCH: usize = 128;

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
    #[inline(always)]
    fn cell(self, file: &[u8], directory: &Directory) -> Cell {
        let Self { block, bit, band_bits, offset } = self;
        Record { file, entry: Entry::decode(&directory[block as usize]), band_bits, bit }
            .cell(offset)
    }
}

impl Table {
    /// The answer for a walker at `n` who wants to reach `k`, in O(1).
    #[inline]
    pub fn get(&self, n: u32, k: u32) -> Result<Answer> {
        self.require_sealed()?;
        let place = self.locate(self.layout(), self.directory(), n, k)?;
        Ok(place.cell(self.file(), self.directory()).to_answer(self.has_counts()))
    }

    /// The answers for many (N, K) pairs, in order. On a table larger than the processor's cache
    /// this is faster than [`Table::get`], because the lookups wait for memory together.
    ///
    /// ```
    /// # let table = hideseek::Table::open("data/golden/runs.table")?;
    /// let answers = table.get_many(&[(5, 17), (1, 2)])?;
    /// assert_eq!(answers[0].distance(), Some(4));
    /// assert_eq!(answers[1].ways(), Some(2));
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn get_many(&self, pairs: &[(u32, u32)]) -> Result<Vec<Answer>> {
        let mut answers = Vec::with_capacity(pairs.len());
        self.steady(|| {
            self.for_each_batch(pairs, |_, cells| {
                answers.extend(cells.iter().map(|cell| cell.to_answer(self.has_counts())));
            })
        })?;
        Ok(answers)
    }

    /// Looks `pairs` up a batch at a time, and visits each batch with its cells.
    pub(crate) fn for_each_batch(
        &self,
        pairs: &[(u32, u32)],
        mut visit: impl FnMut(&[(u32, u32)], &[Cell]),
    ) -> Result<()> {
        let (mut places, mut cells) = ([Place::default(); BATCH], [Cell::UNREACHABLE; BATCH]);
        for pairs in pairs.chunks(BATCH) {
            // The higher SIMD levels bring instructions for bit fields with them.
            dispatch!(Level::new(), _ => self.look_up(pairs, &mut places, &mut cells))?;
            visit(pairs, &cells[..pairs.len()]);
        }
        Ok(())
    }

    /// Finds and prefetches all records before it reads any.
    #[inline(always)]
    fn look_up(
        &self,
        pairs: &[(u32, u32)],
        places: &mut [Place; BATCH],
        cells: &mut [Cell; BATCH],
    ) -> Result<()> {
        let (layout, file, directory) = (self.layout(), self.file(), self.directory());
        for (place, &(n, k)) in places.iter_mut().zip(pairs) {
            *place = self.locate(layout, directory, n, k)?;
            // A short record may still straddle two cache lines.
            prefetch_index(file, (place.bit / 8) as usize);
            prefetch_index(file, (place.bit / 8) as usize + 16);
        }
        for (cell, place) in cells.iter_mut().zip(&places[..pairs.len()]) {
            *cell = place.cell(file, directory);
        }
        Ok(())
    }

    /// The caller passes the layout and the directory, so that a loop can keep them in registers.
    #[inline(always)]
    fn locate(&self, layout: Layout, directory: &Directory, n: u32, k: u32) -> Result<Place> {
        self.require_within(n.max(k))?;
        let (index, line) = layout.orient(n, k);
        let (block, band_bits) = (layout.block_of(index, line), layout.band_bits(index));
        self.check_block(block)?;
        let line_in_block = low_bits(line.into(), layout.block_lines_log2.into()) as u32;
        let bit = Entry::decode(&directory[block as usize]).record_bit(band_bits, line_in_block);
        Ok(Place { block, bit, band_bits, offset: low_bits(index.into(), band_bits) as u32 })
    }
}
