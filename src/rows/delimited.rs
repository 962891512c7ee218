//! Reads the rows of delimited text, once its dialect is settled.
//!
//! Each row takes the first of these paths that fits it. The first three are only faster ways to
//! the result of the last.
//!
//! 1. Rows of nothing but digits are converted many at a time, by [`digit_rows::take_rows`].
//! 2. A row of two unquoted names is split by [`Splitter::bare_pair`].
//! 3. A row whose ends are digits, beside other cells, is converted by [`digit_rows::pair`].
//! 4. Any other row is checked in full by [`choose_cells`].

use super::ambiguous::{Ambiguity, AmbiguousLine};
use super::batch::{Batcher, RowBatch};
use super::cell::{ChosenCell, RawCell, trim};
use super::chunks::Chunk;
use super::dialect::Dialect;
use super::fault::Fault;
use super::grid::Grid;
use super::line::{comment, is_unspaced};
use super::split::{BLANKS, Record, Splitter};
use super::text::{LINE_LIMIT, TOO_LONG, first_line};
use super::{digit_rows, headings};
use crate::error::Result;

/// After a failed try of [`digit_rows::take_rows`], this many rows are read before the next try,
/// since each try takes time.
const ROWS_BETWEEN_TRIES: u64 = 32;
const BAD_QUOTE: &str = "has a quote that is not closed at the end of its cell; \
                         a quote inside a quoted cell is written twice";

/// Passes the rows of `chunk` to `batcher`.
pub(super) fn read<'a>(
    grid: &Grid,
    chunk: &'a Chunk,
    takes_numbers: bool,
    mut batcher: Batcher<'a, '_>,
) -> Result<()> {
    let columns = &batcher.dialect.columns;
    let may_be_digits = takes_numbers && !grid.has_row_names && !grid.has_outer_bars;
    // A header with pandas' index, such as `,0,1`, may have numbers above the ends. Where that
    // header comes again, no fast path may take it for a row.
    let has_index = columns.names.first().is_some_and(|name| headings::is_index(name));
    let (mut splitter, mut line) = (Splitter::new(&chunk.text, grid.delimiter), chunk.line);
    let may_be_bare = !takes_numbers
        && grid.width == 2
        && columns.chosen.len() == 2
        && !grid.has_row_names
        && !grid.quotes_text
        && !has_index;
    let mark = batcher.dialect.wanted.dialect.decimal_mark;
    let commas_group = grid.delimiter == b',';
    let mut pairs: Vec<(u32, u32)> = Vec::new();
    let mut next_try = 0;
    loop {
        if may_be_digits && line >= next_try {
            splitter.skip(digit_rows::take_rows(grid, columns.ends(), splitter.rest(), &mut pairs));
            batcher.pass(RowBatch::Numbers(line, &pairs))?;
            line += pairs.len() as u64;
            if !pairs.is_empty() {
                continue;
            }
            next_try = line + ROWS_BETWEEN_TRIES;
        }
        while may_be_bare && let Some((text, cells)) = splitter.bare_pair() {
            for text in columns.ends().map(|column| cells[column]) {
                let text = text.into();
                batcher.cells.chosen.push(ChosenCell {
                    text,
                    mark,
                    commas_group,
                    is_delimited: true,
                });
            }
            cells.iter().for_each(|cell| batcher.cells.written.push(RawCell(cell)));
            batcher.end_good_row(line, text)?;
            line += 1;
        }
        let rest = splitter.rest();
        if !rest.first().is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'"')
            && let Some((len, with_end)) = first_line(rest)
            && let Some(words) = comment(&rest[..len])
        {
            pass_comment(grid, line, &rest[..with_end], words, &mut batcher)?;
            splitter.skip(with_end);
            line += 1;
            continue;
        }
        let first = batcher.cells.written.len();
        let Some(record) = splitter.next(&mut batcher.cells.written) else {
            return batcher.flush();
        };
        if may_be_digits
            && !has_index
            && let Some(pair) =
                digit_rows::pair(grid, columns.ends(), record, &batcher.cells.written[first..])
        {
            batcher.cells.written.truncate(first);
            batcher.push_numbers(line, pair)?;
            line += 1;
            continue;
        }
        match choose_cells(grid, record, first, &mut batcher) {
            // The rows that an open quote has swallowed cannot be told apart.
            Err(fault) if record.lines > 1 && !record.is_well_quoted => {
                return batcher.flush().and(Err(batcher.dialect.error(line, fault)));
            }
            _ if has_index && grid.is_header(record.text) => batcher.flush()?,
            picked => batcher.end_row(line, record.text, picked)?,
        }
        line += record.lines;
    }
}

/// Deals with the comment `text`, which has `words` after its sign. A comment with the shape of a
/// row, such as `#tag,5`, is passed on as [`RowBatch::Comment`], since only the caller knows the
/// nodes. Any other comment is dropped.
fn pass_comment<'a>(
    grid: &Grid,
    line: u64,
    text: &'a [u8],
    words: &[u8],
    batcher: &mut Batcher<'a, '_>,
) -> Result<()> {
    batcher.flush()?;
    if batcher.dialect.wanted.header != Some(false) {
        batcher.dialect.check_order(line, words)?;
    }
    let is_unspaced = is_unspaced(text, grid.separator);
    // Where nodes are numbers, `# 1 2` cannot be a row. An unspaced `#7,1,2` still can, since its
    // first cell need not be an end.
    if (is_unspaced || !grid.nodes_are_numbers)
        && !grid.is_header(words)
        && let Some(record) = Splitter::new(text, grid.delimiter).next(&mut batcher.cells.written)
        && choose_cells(grid, record, 0, batcher).is_ok()
        && !batcher.open_row()[..2].iter().any(|cell| cell.text.is_empty())
    {
        let kind = Ambiguity::Comment { first_cell: batcher.cells.written[0].name(), is_unspaced };
        let ambiguous = AmbiguousLine::new(kind, line, record.text, batcher.open_row());
        return batcher.pass(RowBatch::Comment(ambiguous));
    }
    batcher.flush()
}

/// Checks the shape of `record`, and adds its chosen cells to `batcher`. All cells of the record
/// are already in `batcher.cells.written`, from the index `first` on.
#[inline(always)]
fn choose_cells(
    grid: &Grid,
    record: Record,
    first: usize,
    batcher: &mut Batcher,
) -> Result<(), Fault> {
    let (Dialect { columns, wanted, .. }, cells) = (batcher.dialect, &mut batcher.cells);
    if grid.has_outer_bars && trim(record.text).starts_with(b"|") && cells.written.len() > first {
        cells.written.remove(first);
    }
    let row_cells =
        cells.written.get(first + usize::from(grid.has_row_names)..).unwrap_or_default();
    // Between blanks, a missing cell would shift the others without a trace.
    let is_short = grid.delimiter == BLANKS && grid.width > 2 && row_cells.len() < grid.width;
    // A row with one comma too many may have an unquoted comma in a cell, and an empty last cell.
    // That would go unnoticed, unless the last column is one that is read.
    let asked = columns.chosen.iter().take(2 + wanted.further.len());
    let may_be_shifted = || grid.delimiter == b',' && asked.clone().all(|&it| it != grid.width - 1);
    let cell = |column: usize| row_cells.get(column).copied().unwrap_or(RawCell(b""));
    if record.text.len() > LINE_LIMIT {
        return Err(TOO_LONG.into());
    } else if !record.is_well_quoted {
        return Err(Fault::about(record.text, BAD_QUOTE));
    } else if row_cells.len() > grid.width || is_short {
        return Err(miscounted(grid, record, row_cells.len()));
    } else if record.full_width > grid.full_width && may_be_shifted() {
        return Err(miscounted(grid, record, record.full_width));
    } else if grid.has_bare_na(columns.ends().map(cell)) {
        return Err("`NA` is a missing value among quoted text; quote it if it is a name".into());
    }
    for cell in columns.chosen.iter().map(|&column| cell(column)) {
        // Semicolons are what spreadsheets use where the comma is the decimal mark.
        let commas_group = grid.delimiter == b',' || grid.delimiter != b';' && cell.is_quoted();
        let mark = wanted.dialect.decimal_mark;
        cells.chosen.push(ChosenCell { text: cell.text(), mark, commas_group, is_delimited: true });
    }
    Ok(())
}

/// The fault of a row with the wrong number of `cells`.
#[cold]
fn miscounted(grid: &Grid, record: Record, cells: usize) -> Fault {
    let hint = if grid.delimiter == b',' { "; a cell with a comma in it needs quotes" } else { "" };
    Fault::about(record.text, &format!("has {cells} cells where {} are expected{hint}", grid.width))
}
