//! Reads the rows of delimited text, once its dialect is settled.

use super::batch::{Batcher, RowBatch};
use super::cell::{Cell, Written, trim};
use super::chunks::Chunk;
use super::dialect::Dialect;
use super::doubt::{Doubt, Suspect};
use super::fault::Fault;
use super::grid::Grid;
use super::line::{comment, is_tight};
use super::split::{BLANKS, Record, Splitter};
use super::text::{LINE_LIMIT, TOO_LONG, first_line};
use super::{names, plain};
use crate::error::Result;

/// So many rows go the long way after one that was not plain, since trying has its cost.
const ROWS_BETWEEN_TRIES: u64 = 32;
const BAD_QUOTE: &str = "has a quote that is not closed at the end of its cell; \
                         a quote inside a quoted cell is written twice";

pub(super) fn read<'a>(
    grid: &Grid,
    chunk: &'a Chunk,
    takes_numbers: bool,
    mut batcher: Batcher<'a, '_>,
) -> Result<()> {
    let columns = &batcher.dialect.columns;
    let may_be_plain = takes_numbers && !grid.has_row_names && !grid.is_framed;
    // Above an index, the header's other names may be numbers, and still make no row.
    let has_index = columns.names.first().is_some_and(|name| names::is_index(name));
    let (mut splitter, mut line) = (Splitter::new(&chunk.text, grid.delimiter), chunk.line);
    let may_be_bare = !takes_numbers
        && grid.width == 2
        && columns.chosen.len() == 2
        && !grid.has_row_names
        && !grid.quotes_text
        && !has_index;
    let (mark, commas_group) =
        (batcher.dialect.wanted.dialect.decimal_mark, grid.delimiter == b',');
    let (mut pairs, mut next_try) = (Vec::new(), 0);
    loop {
        if may_be_plain && line >= next_try {
            splitter.skip(plain::take_rows(grid, columns.ends(), splitter.rest(), &mut pairs));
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
                batcher.cells.chosen.push(Cell { text, mark, commas_group, is_delimited: true });
            }
            cells.iter().for_each(|cell| batcher.cells.written.push(Written(cell)));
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
        if may_be_plain
            && !has_index
            && let Some(pair) =
                plain::pair(grid, columns.ends(), record, &batcher.cells.written[first..])
        {
            batcher.cells.written.truncate(first);
            batcher.push_numbers(line, pair)?;
            line += 1;
            continue;
        }
        match pick(grid, record, first, &mut batcher) {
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

/// Passes on the comment `text`, which has `words` after its sign, if it has the shape of a row.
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
    let is_tight = is_tight(text, grid.separator);
    // No number starts as a comment does, so among numbers only a tight one can be a row.
    if (is_tight || !grid.has_numbers)
        && !grid.is_header(words)
        && let Some(record) = Splitter::new(text, grid.delimiter).next(&mut batcher.cells.written)
        && pick(grid, record, 0, batcher).is_ok()
        && !batcher.open_row()[..2].iter().any(|cell| cell.text.is_empty())
    {
        let kind = Suspect::Comment(batcher.cells.written[0].name(), is_tight);
        let doubt = Doubt::new(kind, line, record.text, batcher.open_row());
        return batcher.pass(RowBatch::Comment(doubt));
    }
    batcher.flush()
}

/// Adds the chosen cells of `record`, whose cells were written from the place `first` on.
#[inline(always)]
fn pick(grid: &Grid, record: Record, first: usize, batcher: &mut Batcher) -> Result<(), Fault> {
    let (Dialect { columns, wanted, .. }, cells) = (batcher.dialect, &mut batcher.cells);
    if grid.is_framed && trim(record.text).starts_with(b"|") && cells.written.len() > first {
        cells.written.remove(first);
    }
    let own = cells.written.get(first + usize::from(grid.has_row_names)..).unwrap_or_default();
    // Between blanks, a missing cell would shift the others without a trace.
    let is_short = grid.delimiter == BLANKS && grid.width > 2 && own.len() < grid.width;
    // A stray comma at its end may be an empty last cell, after a comma within a cell.
    let asked = columns.chosen.iter().take(2 + wanted.further.len());
    let may_be_shifted = || grid.delimiter == b',' && asked.clone().all(|&it| it != grid.width - 1);
    let cell = |column: usize| own.get(column).copied().unwrap_or(Written(b""));
    if record.text.len() > LINE_LIMIT {
        return Err(TOO_LONG.into());
    } else if !record.is_well_quoted {
        return Err(Fault::about(record.text, BAD_QUOTE));
    } else if own.len() > grid.width || is_short {
        return Err(miscounted(grid, record, own.len()));
    } else if record.places > grid.places && may_be_shifted() {
        return Err(miscounted(grid, record, record.places));
    } else if grid.has_bare_na(columns.ends().map(cell)) {
        return Err("`NA` is a missing value among quoted text; quote it if it is a name".into());
    }
    for cell in columns.chosen.iter().map(|&column| cell(column)) {
        // Semicolons are what spreadsheets use where the comma is the decimal mark.
        let commas_group = grid.delimiter == b',' || grid.delimiter != b';' && cell.is_quoted();
        let mark = wanted.dialect.decimal_mark;
        cells.chosen.push(Cell { text: cell.text(), mark, commas_group, is_delimited: true });
    }
    Ok(())
}

#[cold]
fn miscounted(grid: &Grid, record: Record, cells: usize) -> Fault {
    let hint = if grid.delimiter == b',' { "; a cell with a comma in it needs quotes" } else { "" };
    Fault::about(record.text, &format!("has {cells} cells where {} are expected{hint}", grid.width))
}
