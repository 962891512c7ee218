//! Turns a chunk of rows into pairs, once the dialect is known.

use super::input::{LINE_LIMIT, TOO_LONG};
use super::number::{self, Commas, Fault};
use super::records::{BLANKS, Record, Splitter, trim};
use super::{json, plain};
use crate::Error;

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
    /// The pair in a row, or `None` where the row is no query.
    fn row(&self, record: Record, cells: &[&[u8]], max: u32) -> Option<Result<(u32, u32), String>> {
        let has_id = record.may_have_id() && !self.columns.contains(&0);
        if record.comment().is_some() && !has_id {
            return None;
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

/// The position in a cell, or what is wrong with it. `name` is N or K.
pub(super) fn position(name: &str, cell: &[u8], commas: Commas, max: u32) -> Result<u32, String> {
    let cause = match number::parse(cell, commas) {
        Ok(value) if value <= max.into() => return Ok(value as u32),
        Ok(_) => &Error::beyond_table(max),
        Err(Fault::Missing) => "is a missing value",
        Err(Fault::NotANumber) => "is not a number",
        Err(Fault::Negative) => "is negative, and positions start at 0",
        Err(Fault::Fraction) => "is not a whole number",
        Err(Fault::Ambiguous) => {
            "is ambiguous: its separator may mark thousands or decimals; write the digits alone"
        }
    };
    Err(format!("{name} {} {cause}", quoted(cell)))
}

/// A user's text for a message: short, and with nothing in it that a terminal would act on.
pub(super) fn quoted(text: &[u8]) -> String {
    const SHOWN: usize = 80;
    let shown = String::from_utf8_lossy(&text[..text.len().min(SHOWN)]);
    let escape =
        |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    format!(
        "`{}{}`",
        shown.chars().map(escape).collect::<String>(),
        if text.len() > SHOWN { "..." } else { "" }
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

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
            let grid = Grid { delimiter, columns, width, header: None };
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
