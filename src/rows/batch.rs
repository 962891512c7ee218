//! The rows of a chunk, a few at a time.

use super::cell::{Cell, Written};
use super::dialect::Dialect;
use super::doubt::Doubt;
use super::fault::Fault;
use crate::error::{Error, Result, quoted};

/// So many rows stay in the cache, and can wait for memory together.
pub(crate) const BATCH_ROWS: usize = 64;

pub(crate) enum RowBatch<'a> {
    /// The pairs of rows whose two cells hold only digits, one on each line from this one on.
    Numbers(u64, &'a [(u32, u32)]),
    Cells(&'a Cells<'a>),
    /// A comment that has the shape of a row.
    Comment(Doubt),
    Bad(Error),
}

/// Up to [`BATCH_ROWS`] rows.
#[derive(Default)]
pub(crate) struct Cells<'a> {
    /// Each row's line, its text, and where its cells end in `written`.
    rows: Vec<(u64, &'a [u8], usize)>,
    width: usize,
    pub(super) chosen: Vec<Cell<'a>>,
    pub(super) written: Vec<Written<'a>>,
}

pub(crate) struct Row<'a> {
    /// The line that it starts on, or in Parquet its number, from 1.
    pub line: u64,
    pub text: &'a [u8],
    /// The source and the target, which are never empty, and then the further cells.
    pub cells: &'a [Cell<'a>],
    /// All its cells in delimited text, and its keys in JSON.
    pub written: &'a [Written<'a>],
}

impl Cells<'_> {
    #[inline(always)]
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let (rows, mut start) = (self.rows.iter().zip(self.chosen.chunks(self.width)), 0);
        rows.map(move |(&(line, text, end), cells)| {
            let written = &self.written[std::mem::replace(&mut start, end)..end];
            Row { line, text, cells, written }
        })
    }
}

/// Gathers rows into batches. A reader adds a row's cells to `cells`, and then ends or drops it.
pub(super) struct Batcher<'a, 'take> {
    pub dialect: &'a Dialect,
    pub cells: Cells<'a>,
    /// The pairs of plain rows that come before those, and the line of the first.
    numbers: Vec<(u32, u32)>,
    first_line: u64,
    take: &'take mut dyn FnMut(RowBatch) -> Result<()>,
}

impl<'a, 'take> Batcher<'a, 'take> {
    pub fn new(dialect: &'a Dialect, take: &'take mut dyn FnMut(RowBatch) -> Result<()>) -> Self {
        let cells = Cells { width: dialect.columns.chosen.len(), ..Cells::default() };
        Self { dialect, cells, numbers: Vec::new(), first_line: 0, take }
    }

    /// The chosen cells of the row in hand.
    #[inline(always)]
    pub fn open_row(&self) -> &[Cell<'a>] {
        &self.cells.chosen[self.cells.rows.len() * self.cells.width..]
    }

    /// Ends the row in hand, which is bad unless it was `read` and has both its nodes.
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

    #[inline(always)]
    pub fn end_good_row(&mut self, line: u64, text: &'a [u8]) -> Result<()> {
        self.cells.rows.push((line, text, self.cells.written.len()));
        if self.cells.rows.len() < BATCH_ROWS { Ok(()) } else { self.flush() }
    }

    /// Adds a plain row of one line.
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

    /// Passes on the rows so far, and drops the one in hand.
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
