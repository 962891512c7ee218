//! Hands the rows of a chunk to the caller in small batches, in the order of the input.

use super::ambiguous::AmbiguousLine;
use super::cell::{ChosenCell, RawCell};
use super::dialect::Dialect;
use super::fault::Fault;
use crate::error::{Error, Result, quoted};

/// The most rows in a batch of cells. That many stay in the cache, and a caller that looks up all
/// their names together can overlap its waits for memory.
pub(crate) const BATCH_ROWS: usize = 64;

/// What a reader passes to its caller.
pub(crate) enum RowBatch<'a> {
    /// Rows on consecutive lines whose ends are bare digits: the first row's line, and each row's
    /// ends.
    Numbers(u64, &'a [(u32, u32)]),
    /// Any other good rows.
    Cells(&'a CellBatch<'a>),
    /// A comment that has the shape of a row. The caller decides by its nodes.
    Comment(AmbiguousLine),
    /// One row that cannot be read.
    Bad(Error),
}

/// Up to [`BATCH_ROWS`] rows.
#[derive(Default)]
pub(crate) struct CellBatch<'a> {
    /// For each row: its line, its text, and the index in `written` at which its cells end.
    rows: Vec<(u64, &'a [u8], usize)>,
    /// The number of chosen cells in each row.
    width: usize,
    /// The chosen cells of all rows, one row after another.
    pub(super) chosen: Vec<ChosenCell<'a>>,
    /// Each [`Row::written`], one row after another.
    pub(super) written: Vec<RawCell<'a>>,
}

/// One good row.
pub(crate) struct Row<'a> {
    /// The line on which the row starts, or in Parquet the row's number. Both count from 1.
    pub line: u64,
    pub text: &'a [u8],
    /// The source and the target, which are never empty, and then the further cells.
    pub cells: &'a [ChosenCell<'a>],
    /// In delimited text, all cells of the row. In JSON, its keys. In Parquet, nothing.
    pub written: &'a [RawCell<'a>],
}

impl CellBatch<'_> {
    #[inline(always)]
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let (rows, mut start) = (self.rows.iter().zip(self.chosen.chunks(self.width)), 0);
        rows.map(move |(&(line, text, end), cells)| {
            let written = &self.written[std::mem::replace(&mut start, end)..end];
            Row { line, text, cells, written }
        })
    }
}

/// Gathers rows into batches.
///
/// A reader adds the cells of one row to `cells`. That row is *open* until [`Self::end_row`] ends
/// it, or [`Self::flush`] drops it.
pub(super) struct Batcher<'a, 'take> {
    pub dialect: &'a Dialect,
    pub cells: CellBatch<'a>,
    /// The ends of rows of digits, which come before the rows in `cells`.
    numbers: Vec<(u32, u32)>,
    /// The line of the first row in `numbers`.
    first_line: u64,
    take: &'take mut dyn FnMut(RowBatch) -> Result<()>,
}

impl<'a, 'take> Batcher<'a, 'take> {
    pub fn new(dialect: &'a Dialect, take: &'take mut dyn FnMut(RowBatch) -> Result<()>) -> Self {
        let cells = CellBatch { width: dialect.columns.chosen.len(), ..CellBatch::default() };
        Self { dialect, cells, numbers: Vec::new(), first_line: 0, take }
    }

    /// The chosen cells of the open row.
    #[inline(always)]
    pub fn open_row(&self) -> &[ChosenCell<'a>] {
        &self.cells.chosen[self.cells.rows.len() * self.cells.width..]
    }

    /// Ends the open row. The row is bad if `read` is a fault, or if one of its ends is empty.
    #[inline(always)]
    pub fn end_row(&mut self, line: u64, text: &'a [u8], read: Result<(), Fault>) -> Result<()> {
        let missing = || self.open_row()[..2].iter().position(|cell| cell.text.is_empty());
        let fault = match read.map(|()| missing()) {
            Ok(None) => return self.end_good_row(line, text),
            Ok(Some(role)) => {
                let row =
                    if text.is_empty() { String::new() } else { format!(" from {}", quoted(text)) };
                format!("{} is missing{row}", self.dialect.wanted.roles()[role]).into()
            }
            Err(fault) => fault,
        };
        self.flush()?;
        self.dialect.refuse(line, text, fault)?.map_or(Ok(()), |it| self.pass(RowBatch::Bad(it)))
    }

    /// Ends the open row without any check.
    #[inline(always)]
    pub fn end_good_row(&mut self, line: u64, text: &'a [u8]) -> Result<()> {
        self.cells.rows.push((line, text, self.cells.written.len()));
        if self.cells.rows.len() < BATCH_ROWS { Ok(()) } else { self.flush() }
    }

    /// Adds a row of one line whose ends are bare digits.
    #[inline(always)]
    pub fn push_numbers(&mut self, line: u64, pair: (u32, u32)) -> Result<()> {
        if self.numbers.is_empty() || !self.cells.rows.is_empty() {
            self.flush()?;
            self.first_line = line;
        }
        self.numbers.push(pair);
        Ok(())
    }

    /// Passes on the rows so far, and then `batch`.
    pub fn pass(&mut self, batch: RowBatch) -> Result<()> {
        self.flush().and_then(|()| (self.take)(batch))
    }

    /// Passes on the rows that have been ended, and drops the open one.
    pub fn flush(&mut self) -> Result<()> {
        if !self.numbers.is_empty() {
            (self.take)(RowBatch::Numbers(self.first_line, &self.numbers))?;
            self.numbers.clear();
        }
        if !self.cells.rows.is_empty() {
            (self.take)(RowBatch::Cells(&self.cells))?;
        }
        self.cells.rows.clear();
        self.cells.chosen.clear();
        self.cells.written.clear();
        Ok(())
    }
}
