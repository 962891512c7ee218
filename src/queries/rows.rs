//! Turns a chunk of rows into pairs, once the dialect is known.

use super::input::{LINE_LIMIT, TOO_LONG};
use super::records::{BLANKS, Record, Splitter, trim, words};
use super::{columns, json, plain};
use crate::error::quoted;
use crate::queries::number::{Commas, is_number, position};

/// How a file spells its rows.
pub(super) enum Dialect {
    JsonLines { chosen: Option<[String; 2]> },
    Cells(Grid),
}

pub(super) struct Grid {
    pub delimiter: u8,
    /// The columns of N and K.
    pub columns: [usize; 2],
    /// The number of columns.
    pub width: usize,
    /// The header line, which comes again where files were joined.
    pub header: Option<Vec<u8>>,
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Parsed {
    pub pairs: Vec<(u32, u32)>,
    pub bad_rows: Vec<BadRow>,
    /// The rows that are queries, good or bad.
    pub rows: u64,
    pub lines: u64,
    /// Why no row after those lines can be trusted.
    pub fault: Option<String>,
}

#[derive(Debug, PartialEq)]
pub(super) struct BadRow {
    pub lines_before: u64,
    pub pairs_before: usize,
    pub reason: String,
}

impl Dialect {
    pub fn splitter(&self) -> Splitter {
        Splitter::new(if let Self::Cells(grid) = self { grid.delimiter } else { BLANKS })
    }

    /// Parses whole rows. Positions above `max` make bad rows.
    pub fn parse(&self, chunk: &[u8], max: u32) -> Parsed {
        self.parse_with(chunk, max, plain::take_rows)
    }

    fn parse_with(&self, mut chunk: &[u8], max: u32, plain_rows: PlainRows) -> Parsed {
        let mut parsed = Parsed { pairs: Vec::with_capacity(chunk.len() / 8), ..Parsed::default() };
        let mut splitter = None;
        loop {
            let read = match self {
                Self::JsonLines { chosen } => Record::line(chunk).map(|line| {
                    let is_query = line.comment().is_none() && !trim(line.text).is_empty();
                    (line, is_query.then(|| json::pair(trim(line.text), chosen.as_ref(), max)))
                }),
                Self::Cells(grid) => {
                    let before = parsed.pairs.len();
                    chunk = plain_rows(grid, chunk, max, &mut parsed.pairs);
                    parsed.lines += (parsed.pairs.len() - before) as u64;
                    // Most chunks are plain to their end, and never pay for a splitter.
                    let splitter = (!chunk.is_empty())
                        .then(|| splitter.get_or_insert_with(|| self.splitter()));
                    splitter.and_then(|splitter| {
                        splitter
                            .next(chunk)
                            .map(|record| (record, grid.row(record, &splitter.cells(), max)))
                    })
                }
            };
            let Some((record, row)) = read else { break };
            if !matches!(row, Some(Ok(_)))
                && matches!(self, Self::Cells(grid) if grid.is_reordered_by(record))
            {
                parsed.fault = Some(format!(
                    "{} is another header, with N and K in other columns; answer the files one by one",
                    quoted(record.text)
                ));
                break;
            }
            match if record.text.len() > LINE_LIMIT { Some(Err(TOO_LONG.to_owned())) } else { row }
            {
                Some(Ok(pair)) => parsed.pairs.push(pair),
                Some(Err(reason)) => {
                    parsed.bad_rows.push(BadRow {
                        lines_before: parsed.lines,
                        pairs_before: parsed.pairs.len(),
                        reason,
                    });
                }
                None => {}
            }
            parsed.lines += record.lines();
            chunk = &chunk[record.len..];
        }
        parsed.rows = (parsed.pairs.len() + parsed.bad_rows.len()) as u64;
        parsed
    }
}

type PlainRows = for<'a> fn(&Grid, &'a [u8], u32, &mut Vec<(u32, u32)>) -> &'a [u8];

impl Grid {
    /// Rows without a header.
    pub fn bare(delimiter: u8, columns: [usize; 2], width: usize) -> Self {
        Self { delimiter, columns, width, header: None }
    }

    /// Whether the columns of N and K both hold numbers.
    pub fn has_pair(&self, cells: &[&[u8]]) -> bool {
        self.columns.iter().all(|&column| cells.get(column).is_some_and(|cell| is_number(cell)))
    }

    /// Whether a row that is no query is the header of a joined file, with its columns elsewhere.
    fn is_reordered_by(&self, record: Record) -> bool {
        let text = record.comment().unwrap_or(record.text);
        let names: Vec<&[u8]> = words(text).map(trim).collect();
        let is_k_first = |[n, k]: [usize; 2]| k < n;
        names.len() <= self.width
            && self.header.as_deref() != Some(trim(record.text))
            && columns::names_both(&names, None)
            && columns::find(&names, None).is_ok_and(|found| {
                is_k_first(found) != is_k_first(self.columns)
                    || names.len() == self.width && found != self.columns
            })
    }

    /// The pair in a row, or `None` where the row is no query.
    fn row(&self, record: Record, cells: &[&[u8]], max: u32) -> Option<Result<(u32, u32), String>> {
        if let Some(comment) = record.comment() {
            let may_be_row = self.has_pair(cells) && !comment.starts_with(b" ");
            let reason =
                "may be a comment or a row; put a space after the #, or quote the first cell";
            return may_be_row.then(|| Err(format!("{} {reason}", quoted(record.text))));
        }
        let is_header = self.header.as_deref() == Some(trim(record.text));
        let is_quoted_comment = matches!(cells, [cell] if cell.starts_with(b"# "));
        (!cells.is_empty() && !is_header && !is_quoted_comment)
            .then(|| self.pair(record.text, cells, max))
    }

    fn pair(&self, text: &[u8], cells: &[&[u8]], max: u32) -> Result<(u32, u32), String> {
        // Between blanks, a missing cell would shift the others without a trace.
        let is_short = self.delimiter == BLANKS && self.width > 2 && cells.len() < self.width;
        if cells.len() > self.width || is_short {
            let hint = if self.delimiter == b',' {
                "; a number with a comma in it needs quotes"
            } else {
                ""
            };
            return Err(format!(
                "{} has {} cells where {} are expected{hint}",
                quoted(text),
                cells.len(),
                self.width
            ));
        }
        // Semicolons are what spreadsheets use where the comma is the decimal mark.
        let groups = self.delimiter == b',' || self.delimiter != b';' && text.contains(&b'"');
        let commas = if groups { Commas::GroupDigits } else { Commas::Ambiguous };
        let value = |name, column: usize| match cells.get(column).copied().unwrap_or_default() {
            b"" => Err(format!("{name} is missing from {}", quoted(text))),
            cell => position(name, cell, commas, max),
        };
        Ok((value("N", self.columns[0])?, value("K", self.columns[1])?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::random::Random;

    #[test]
    fn the_plain_path_equals_the_general_one() {
        let mut random = Random::new(1);
        let mut plain_pairs = 0;
        for _ in 0..3000 {
            let delimiter = b" ,;\t"[random.below(4) as usize];
            let width = 2 + random.below(3) as usize;
            let columns = [0, 1].map(|_| random.below(width as u64) as usize);
            let mut text = Vec::new();
            for cell in 1..=width * 8 {
                let digits = random.below(9) as u32;
                text.extend(
                    format!("{:01$}", random.below(10u64.pow(digits)), random.below(4) as usize)
                        .bytes(),
                );
                let line_end: &[u8] = [&b"\n"[..], b"\r\n", b"\r"][random.below(3) as usize];
                text.extend(if cell % width == 0 {
                    line_end
                } else {
                    std::slice::from_ref(&delimiter)
                });
            }
            for _ in 0..random.below(4) {
                let noise = b"0123456789 ,;\t\n\r\"#.-e/:\0\xb0\xff";
                text.insert(
                    random.below(text.len() as u64) as usize,
                    noise[random.below(noise.len() as u64) as usize],
                );
            }
            let grid = Grid::bare(delimiter, columns, width);
            let mut pairs = Vec::new();
            plain::take_rows(&grid, &text, 5_000_000, &mut pairs);
            plain_pairs += pairs.len();

            let dialect = Dialect::Cells(grid);
            let general = dialect.parse_with(&text, 5_000_000, |_, chunk, _, _| chunk);
            assert_eq!(dialect.parse(&text, 5_000_000), general, "{}", text.escape_ascii());
        }
        assert!(plain_pairs > 3000, "the plain path took only {plain_pairs} rows");
    }
}
