//! Tells what a line at the top of a file is, before the file's delimiter is known.

use std::cmp::Reverse;

use super::columns::{self, Chosen};
use super::records::{BLANKS, DELIMITERS, Record, Splitter, trim, words};
use crate::queries::number::{is_missing, is_number};

/// A line as it reads under one delimiter.
#[derive(Clone)]
pub(super) struct Reading {
    pub delimiter: u8,
    /// Its text. Under some delimiters a quoted cell may carry it over several lines.
    pub text: Vec<u8>,
    cells: Vec<Vec<u8>>,
    /// The bytes and the lines that it takes.
    pub len: usize,
    pub lines: u64,
}

impl Reading {
    pub fn cells(&self) -> Vec<&[u8]> {
        self.cells.iter().map(Vec::as_slice).collect()
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// Whether some cell is a number or a missing value.
    pub fn has_value(&self) -> bool {
        self.cells.iter().any(|cell| is_value(cell))
    }

    /// Whether each cell is a number. `1 100,000` is sooner two numbers than 1100 and 000.
    fn numbers(&self) -> Vec<bool> {
        let is_plain = |cell: &[u8]| self.delimiter != b',' || !cell.contains(&b' ');
        self.cells.iter().map(|cell| is_number(cell) && is_plain(cell)).collect()
    }

    /// Whether it has two numbers in it. Prose may too, but seldom side by side or at its start.
    fn has_pair(&self) -> bool {
        let numbers = self.numbers();
        let stand_out = self.delimiter != BLANKS
            || numbers.first() == Some(&true)
            || numbers.windows(2).any(|two| two == [true; 2]);
        stand_out && numbers.iter().filter(|&&is_number| is_number).count() >= 2
    }

    /// The `,0,1` that pandas writes above an index and unnamed columns.
    fn is_numbered_header(&self) -> bool {
        let numbered =
            std::iter::once(String::new()).chain((0..).map(|column: u32| column.to_string()));
        self.width() > 2
            && self.cells.iter().zip(numbered).all(|(cell, name)| cell == name.as_bytes())
    }
}

fn is_value(cell: &[u8]) -> bool {
    is_number(cell) || is_missing(cell) && !matches!(cell, b"" | b"-")
}

fn starts_as_value(word: &[u8]) -> bool {
    is_value(word) || word.first().is_some_and(u8::is_ascii_digit)
}

pub(super) enum Kind {
    Empty,
    /// A comment, and its reading if it names both columns, as the header that NumPy writes does.
    Comment(Option<Reading>),
    /// A lone number, which at the very top is the number of queries.
    Number(u64),
    /// It names both columns under this reading.
    Header(Reading),
    /// A query, or what can only be a faulty one.
    Query,
    /// A title, a header with other names, or a query with a word in it.
    Text,
}

/// One line under every delimiter.
pub(super) struct Line {
    readings: Vec<Reading>,
    is_comment: bool,
}

/// Reads lines under every delimiter.
pub(super) struct LineReader([Splitter; DELIMITERS.len()]);

impl LineReader {
    pub fn new() -> Self {
        Self(DELIMITERS.map(Splitter::new))
    }

    /// The first line of `text`, if it is whole. Unless `text` is all there is, that means whole
    /// under every delimiter.
    pub fn read(&mut self, text: &[u8], is_all: bool) -> Option<Line> {
        let line = Record::line(text)?;
        // In `#,n,k`, the sign is the name of a column.
        let comment = line
            .comment()
            .filter(|comment| !comment.starts_with(b",") && !comment.starts_with(b";"));
        let mut readings = Vec::new();
        for (splitter, delimiter) in self.0.iter_mut().zip(DELIMITERS) {
            let record = splitter.next(text);
            if record.is_none() && !is_all {
                return None;
            }
            if comment.is_some() || record.is_none() {
                splitter.split_line(comment.unwrap_or(line.text));
            }
            let record = record.unwrap_or(line);
            let cells = splitter.cells().into_iter().map(<[u8]>::to_vec).collect();
            readings.push(Reading {
                delimiter,
                text: trim(record.text).to_vec(),
                cells,
                len: record.len,
                lines: record.lines(),
            });
        }
        Some(Line { readings, is_comment: comment.is_some() })
    }
}

impl Line {
    pub fn under(&self, delimiter: u8) -> &Reading {
        self.readings
            .iter()
            .find(|reading| reading.delimiter == delimiter)
            .unwrap_or(&self.readings[0])
    }

    /// The reading that makes the most sense of the line: the one with the highest share of
    /// numbers.
    pub fn likeliest(&self) -> &Reading {
        let rank = |reading: &&Reading| {
            let numbers = reading.numbers().into_iter().filter(|&is_number| is_number).count();
            (
                !reading.has_pair(),
                Reverse(reading.len),
                reading.width() < 2,
                Reverse(1000 * numbers / reading.width().max(1)),
            )
        };
        // With nothing to go by, blanks are what people type.
        let best = self.readings.iter().min_by_key(rank);
        best.filter(|best| best.width() > 1).unwrap_or(self.under(BLANKS))
    }

    fn words(&self) -> Vec<&[u8]> {
        words(&self.under(BLANKS).text).collect()
    }

    /// Whether it holds two numbers, or is at most two words with a value among them, as `nine 40`
    /// and `Round 3` are.
    pub fn is_like_a_query(&self) -> bool {
        let words = self.words();
        self.readings.iter().any(Reading::has_pair)
            || words.len() <= 2 && words.iter().any(|word| starts_as_value(word))
    }

    /// Whether its first word is plain text, as that of `December 31, 2026` is.
    pub fn starts_as_prose(&self) -> bool {
        self.words().first().is_some_and(|word| !starts_as_value(word))
    }

    /// Whether it only underlines the line above.
    pub fn is_rule(&self) -> bool {
        self.words().concat().iter().all(|byte| b"-=:+".contains(byte))
    }

    pub fn kind(&self, chosen: Chosen) -> Kind {
        let names_both = |reading: &&Reading| {
            !reading.has_pair() && columns::names_both(&reading.cells(), chosen)
        };
        let header = self.readings.iter().find(names_both).cloned();
        let words = self.words();
        let number =
            str::from_utf8(&self.under(BLANKS).text).ok().and_then(|text| text.parse().ok());
        match (header, number) {
            (header, _) if self.is_comment => Kind::Comment(header),
            _ if words.is_empty() => Kind::Empty,
            (_, Some(number)) => Kind::Number(number),
            (Some(header), _) => Kind::Header(header),
            _ if self.readings.iter().any(Reading::has_pair) => Kind::Query,
            _ if is_value(words[0]) && (words.len() <= 2 || is_number(words[1])) => Kind::Query,
            _ => Kind::Text,
        }
    }

    /// Its reading as the header that pandas writes for unnamed columns, if it is that.
    pub fn numbered_header(&self) -> Option<&Reading> {
        self.readings.iter().find(|reading| reading.is_numbered_header())
    }
}
