//! Reads what stands above the first query, and settles the file's dialect from it.
//!
//! The start of the file is read under each delimiter, up to the first row that is clearly a query.
//! The reading that finds one soonest wins. Above that row stand a count, titles and a header; a
//! line there that might be a mistyped query is left to be read as a row, and so gets its error.

use std::cmp::Reverse;

use super::columns::{self, Chosen};
use super::input::{Chunker, LINE_LIMIT, Stop, TOO_LONG, foreign_format};
use super::json::starts_json;
use super::number::{is_missing, is_number};
use super::records::{BLANKS, Record, Splitter, trim};
use super::rows::{Dialect, Grid, quoted};

/// In order of preference.
const DELIMITERS: [u8; 5] = [b'\t', b';', b',', b'|', BLANKS];
/// How many lines of titles and the like are looked through for a query.
const TITLE_LIMIT: usize = 100;

pub(super) struct Preamble {
    pub dialect: Dialect,
    /// The line that the rows start on.
    pub first_line: u64,
    /// The line that gives the number of queries, and that number.
    pub count: Option<(u64, u64)>,
}

/// Leaves the chunker at the first row. It reads no further than it must, since a program may be
/// waiting for the answer to its first query.
pub(super) fn read(chunker: &mut Chunker, chosen: Chosen) -> Result<Preamble, Stop> {
    let mut dropped = 0;
    loop {
        let has_more = chunker.read_more()? && chunker.pending.len() <= 2 * LINE_LIMIT;
        let text = &chunker.pending;
        if let Some(advice) = foreign_format(text).filter(|_| dropped == 0) {
            return Err(Stop::Fault(0, advice.to_owned()));
        }
        let lines: Vec<Record> = lines(text).collect();
        let rest = text.len() - lines.iter().map(|line| line.len).sum::<usize>();
        if let Some(line) =
            lines.iter().map(|line| line.text.len()).chain([rest]).position(|len| len > LINE_LIMIT)
        {
            return Err(Stop::Fault(dropped + line as u64, TOO_LONG.to_owned()));
        }
        let first =
            lines.iter().position(|line| line.comment().is_none() && !trim(line.text).is_empty());
        if first.is_some_and(|first| starts_json(trim(lines[first].text))) {
            let dialect = Dialect::JsonLines { chosen: chosen.cloned() };
            return Ok(Preamble { dialect, first_line: dropped + 1, count: None });
        }
        if first.is_none() && has_more && text.len() > LINE_LIMIT {
            // Comments may go on for any length, and only the last of them can be a header.
            let passed = &lines[..lines.len().saturating_sub(TITLE_LIMIT)];
            dropped += passed.len() as u64;
            let len: usize = passed.iter().map(|line| line.len).sum();
            chunker.pending.drain(..len);
            continue;
        }
        let readings = DELIMITERS.map(|delimiter| Reading::new(text, delimiter, dropped, chosen));
        let Some(best) = readings.into_iter().min_by_key(Reading::rank) else { continue };
        if best.query.is_some() || !has_more || best.above.len() >= TITLE_LIMIT {
            let (preamble, len) = best.settle()?;
            chunker.pending.drain(..len);
            return Ok(preamble);
        }
    }
}

fn lines(mut text: &[u8]) -> impl Iterator<Item = Record<'_>> {
    std::iter::from_fn(move || Record::line(text).inspect(|line| text = &text[line.len..]))
}

/// A place in the text.
#[derive(Clone, Copy, Default)]
struct Place {
    offset: usize,
    lines_before: u64,
}

#[derive(Clone)]
struct Row<'a> {
    text: &'a [u8],
    cells: Vec<Vec<u8>>,
    start: Place,
    end: Place,
    is_comment: bool,
}

impl Row<'_> {
    fn cells(&self) -> Vec<&[u8]> {
        self.cells.iter().map(Vec::as_slice).collect()
    }

    fn numbers(&self) -> usize {
        self.cells.iter().filter(|cell| is_number(cell)).count()
    }

    fn has_words(&self) -> bool {
        self.cells.iter().any(|cell| !is_missing(cell) && !cell.iter().any(u8::is_ascii_digit))
    }

    /// Whether this may be a query with a fault, under any delimiter, and not a title or a header.
    fn may_be_query(&self, width: usize) -> bool {
        let words = self
            .text
            .split(|byte| DELIMITERS.contains(byte) || *byte == b'"')
            .filter(|word| !word.is_empty());
        let is_value = |word: &[u8]| is_number(word) || is_missing(word) && word != b"-";
        let is_typo = |word: &[u8]| word.first().is_some_and(u8::is_ascii_digit);
        let has_value_cell = self.cells.len() > 1
            && self.cells.iter().any(|cell| !cell.is_empty() && is_value(cell));
        let is_pair =
            words.clone().count() <= 2 && words.clone().any(|word| is_value(word) || is_typo(word));
        !self.is_comment
            && (has_value_cell && self.cells.len() == width
                || is_pair && (self.cells.len() < 2 || !self.has_words() || has_value_cell))
    }

    /// The `,0,1` that pandas writes above an index and unnamed columns.
    fn is_numbered_header(&self) -> bool {
        let is_numbered =
            |(column, cell): (usize, &Vec<u8>)| *cell == column.to_string().as_bytes();
        matches!(&self.cells[..], [index, rest @ ..] if index.is_empty() && rest.len() > 1 && rest.iter().enumerate().all(is_numbered))
    }
}

/// The start of a file as it reads under one delimiter.
struct Reading<'a> {
    delimiter: u8,
    chosen: Chosen<'a>,
    count: Option<(u64, u64)>,
    /// The rows above the query, without empty ones, and of the comments only likely headers.
    above: Vec<Row<'a>>,
    /// The first row that is clearly a query, or else the first that holds a number.
    query: Option<Row<'a>>,
    is_clear: bool,
    /// Where the rows start if there is nothing else to go by.
    end: Place,
}

impl<'a> Reading<'a> {
    fn new(text: &'a [u8], delimiter: u8, lines_before: u64, chosen: Chosen<'a>) -> Self {
        let end = Place { offset: 0, lines_before };
        let mut reading = Self {
            delimiter,
            chosen,
            count: None,
            above: Vec::new(),
            query: None,
            is_clear: false,
            end,
        };
        let mut splitter = Splitter::new(delimiter);
        while let Some(record) =
            splitter.next(&text[reading.end.offset..]).filter(|_| reading.above.len() < TITLE_LIMIT)
        {
            let start = reading.end;
            reading.end = Place {
                offset: start.offset + record.len,
                lines_before: start.lines_before + record.lines(),
            };
            // NumPy writes its header as a comment, and `#,n,k` is a header as it stands.
            let comment = record.comment();
            if let Some(comment) =
                comment.filter(|comment| !comment.starts_with(&[delimiter]) || delimiter == BLANKS)
            {
                splitter.split_line(comment);
            }
            let cells: Vec<_> = splitter.cells().into_iter().map(<[u8]>::to_vec).collect();
            let row = Row {
                text: trim(record.text),
                cells,
                start,
                end: reading.end,
                is_comment: comment.is_some(),
            };
            let has_id = record.may_have_id()
                && row.cells.len() > 2
                && reading.named_header(Some(&row)).is_some();
            if reading.take(Row { is_comment: row.is_comment && !has_id, ..row }) {
                return reading;
            }
        }
        let has_number = |row: &Row| {
            !row.is_comment && row.cells.len() > 1 && row.numbers() > 0 && !row.is_numbered_header()
        };
        if let Some(at) = reading
            .above
            .iter()
            .position(|row| has_number(row) && (row.numbers() > 1 || !row.has_words()))
        {
            reading.query = reading.above.drain(at..).next();
        }
        reading
    }

    /// Files a row, and returns whether it is clearly a query.
    fn take(&mut self, row: Row<'a>) -> bool {
        if row.is_comment {
            self.above.extend(columns::names_both(&row.cells(), self.chosen).then_some(row));
            return false;
        }
        if row.text.iter().all(|byte| DELIMITERS.contains(byte) || *byte == b'"') {
            return false;
        }
        let is_first = self.count.is_none() && self.above.iter().all(|row| row.is_comment);
        if let Some(count) =
            str::from_utf8(row.text).ok().and_then(|text| text.parse().ok()).filter(|_| is_first)
        {
            self.count = Some((row.start.lines_before + 1, count));
            return false;
        }
        self.is_clear = row.numbers() >= 2
            && !(row.is_numbered_header() && self.above.is_empty())
            && (!row.has_words() || self.named_header(Some(&row)).is_some());
        if self.is_clear {
            self.query = Some(row);
        } else {
            self.above.push(row);
        }
        self.is_clear
    }

    /// The row that names both columns. Between blanks and in comments, prose can do that by chance,
    /// so there it must be as wide as the query; and a real header goes before a comment.
    fn named_header(&self, query: Option<&Row>) -> Option<&Row<'a>> {
        let fits = |row: &Row| match query {
            Some(query) if self.delimiter == BLANKS || row.is_comment => {
                row.cells.len() + row_names(row, query) == query.cells.len()
            }
            _ => true,
        };
        let named = self
            .above
            .iter()
            .filter(|row| columns::names_both(&row.cells(), self.chosen) && fits(row));
        let is_last = |row: &&Row| {
            self.above.last().is_some_and(|last| last.start.offset == row.start.offset)
        };
        named.clone().find(|row| !row.is_comment).or_else(|| named.clone().find(is_last))
    }

    /// Lower is better.
    fn rank(&self) -> impl Ord + use<> {
        let row = self.query.as_ref().or(self.above.last());
        let share = row.map_or(0, |row| 1000 * row.numbers() / row.cells.len().max(1));
        (
            !self.is_clear,
            self.query.as_ref().map_or(usize::MAX, |query| query.start.offset),
            self.named_header(self.query.as_ref()).is_none(),
            row.is_none_or(|row| row.cells.len() < 2),
            Reverse(share),
            // With nothing to go by, blanks are what people type.
            row.is_none_or(|row| row.cells.len() < 2) && self.delimiter != BLANKS,
        )
    }

    /// The preamble, and its length.
    fn settle(self) -> Result<(Preamble, usize), Stop> {
        let query = self.query.as_ref();
        let width = query.map_or(2, |query| query.cells.len());
        let titles: Vec<&Row> = self.above.iter().filter(|row| !row.is_comment).collect();
        let doubtful =
            titles.iter().position(|row| row.may_be_query(width) && !row.is_numbered_header());
        let unnamed_header =
            titles[..doubtful.unwrap_or(titles.len())].last().copied().filter(|row| {
                query.is_some_and(|query| {
                    row.cells.len() > 1
                        && (self.delimiter != BLANKS
                            || row.cells.len() + row_names(row, query) == width)
                })
            });
        let fault = |row: &Row, reason| Stop::Fault(row.start.lines_before, reason);

        let (grid, start) = if let Some(header) = self.named_header(query).or(unnamed_header) {
            let shift = query.map_or(0, |query| row_names(header, query));
            let columns = columns::find(&header.cells(), self.chosen)
                .map_err(|reason| fault(header, reason))?;
            let grid = Grid {
                delimiter: self.delimiter,
                columns: columns.map(|column| column + shift),
                width: header.cells.len() + shift,
                header: Some(header.text.to_vec()),
            };
            // Between a comment and the query there may be a count.
            (grid, query.filter(|_| header.is_comment).map_or(header.end, |query| query.start))
        } else if let Some(first) = doubtful.map(|at| titles[at]).or(query) {
            let widest = query.unwrap_or(first);
            let columns = columns::without_header(widest.text, width, self.chosen)
                .map_err(|reason| fault(widest, reason))?;
            // Typed input mixes tabs and spaces, so two bare columns may have either between them.
            let is_typed =
                self.delimiter == b'\t' && width == 2 && !widest.cells.concat().contains(&b' ');
            (
                Grid {
                    delimiter: if is_typed { BLANKS } else { self.delimiter },
                    columns,
                    width,
                    header: None,
                },
                first.start,
            )
        } else if let Some(first) = titles.first() {
            let reason = format!(
                "{} is not a query, and none follows; a query is two whole numbers, as in `5 17`",
                quoted(first.text)
            );
            return Err(fault(first, reason));
        } else {
            (Grid { delimiter: BLANKS, columns: [0, 1], width, header: None }, self.end)
        };
        let preamble = Preamble {
            dialect: Dialect::Cells(grid),
            first_line: start.lines_before + 1,
            count: self.count,
        };
        Ok((preamble, start.offset))
    }
}

/// 1 where R's `write.table` has put a quoted name before each row and none in the header, else 0.
fn row_names(header: &Row, query: &Row) -> usize {
    let is_quoted = |row: &Row| row.text.starts_with(b"\"");
    usize::from(
        is_quoted(header) && is_quoted(query) && query.cells.len() == header.cells.len() + 1,
    )
}
