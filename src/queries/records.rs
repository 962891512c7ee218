//! Splits text into rows, and rows into cells.

use csv_core::{ReadRecordResult, ReaderBuilder};

/// The delimiter that stands for any amount of spaces and tabs.
pub(super) const BLANKS: u8 = b' ';

/// In order of preference.
pub(super) const DELIMITERS: [u8; 5] = [b'\t', b';', b',', b'|', BLANKS];

/// One row of text, which is one line unless a quoted cell holds line breaks.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    /// The row without its line end.
    pub text: &'a [u8],
    /// Its length with the line end.
    pub len: usize,
}

impl<'a> Record<'a> {
    /// The first line of `input`, if it is complete.
    pub fn line(input: &'a [u8]) -> Option<Self> {
        memchr::memchr2(b'\n', b'\r', input).map(|end| Self::ending_at(input, end))
    }

    fn ending_at(input: &'a [u8], end: usize) -> Self {
        Self {
            text: &input[..end],
            len: end + if input[end..].starts_with(b"\r\n") { 2 } else { 1 },
        }
    }

    pub fn lines(self) -> u64 {
        let breaks = memchr::memchr2_iter(b'\n', b'\r', self.text);
        1 + breaks.filter(|&at| !self.text[at..].starts_with(b"\r\n")).count() as u64
    }

    /// What follows the `#`, if this is a comment. A spreadsheet's error is a cell: `#N/A`, or in
    /// any language a word without small letters before another cell's number, as in `#WERT!;4`.
    pub fn comment(self) -> Option<&'a [u8]> {
        let rest = trim(self.text).strip_prefix(b"#")?;
        let word = rest.split(|byte| b",;\t".contains(byte)).next()?;
        let is_shouted = word.first().is_some_and(|byte| !byte.is_ascii_digit())
            && !word.iter().any(|byte| byte.is_ascii_lowercase() || *byte == b' ');
        let before_value = rest
            .get(word.len() + 1)
            .is_some_and(|byte| byte.is_ascii_digit() || b"#\"".contains(byte));
        (!(rest.starts_with(b"N/A") || is_shouted && (before_value || word.ends_with(b"!"))))
            .then_some(rest)
    }
}

/// Without spaces, no-break and zero-width ones included, or the byte-order mark of a joined file.
pub(super) fn trim(text: &[u8]) -> &[u8] {
    let text = text.trim_ascii();
    if text.is_ascii() {
        return text;
    }
    let is_space = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}');
    str::from_utf8(text).map_or(text, |text| text.trim_matches(is_space).as_bytes())
}

/// The pieces of `text` between quotes and delimiters of any kind.
pub(super) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| DELIMITERS.contains(byte) || *byte == b'"').filter(|word| !word.is_empty())
}

pub(super) struct Splitter {
    delimiter: u8,
    csv: csv_core::Reader,
    /// The last record's cells without their quotes, and where each ends.
    unquoted: Vec<u8>,
    ends: Vec<usize>,
    cell_count: usize,
    line: Vec<u8>,
}

impl Splitter {
    pub fn new(delimiter: u8) -> Self {
        let csv = ReaderBuilder::new().delimiter(delimiter).build();
        Self {
            delimiter,
            csv,
            unquoted: vec![0; 256],
            ends: vec![0; 16],
            cell_count: 0,
            line: Vec::new(),
        }
    }

    /// The first record of `input`, if it is complete. [`Self::cells`] then gives its cells.
    pub fn next<'a>(&mut self, input: &'a [u8]) -> Option<Record<'a>> {
        let line = Record::line(input)?;
        if self.delimiter == BLANKS || line.comment().is_some() || trim(line.text).is_empty() {
            self.split_line(line.text);
            return Some(line);
        }
        self.read(input).map(|len| Record::ending_at(input, len - 1))
    }

    /// Splits one line on its own, whatever quotes it leaves open.
    pub fn split_line(&mut self, text: &[u8]) {
        let mut line = std::mem::take(&mut self.line);
        line.clear();
        line.extend(
            text.iter()
                .map(|&byte| if byte == b'\t' && self.delimiter == BLANKS { BLANKS } else { byte }),
        );
        line.push(b'\n');
        if self.read(&line).is_none() {
            // The whole line is then one cell, which no one takes for a number.
            self.unquoted[..text.len()].copy_from_slice(text);
            (self.ends[0], self.cell_count) = (text.len(), 1);
        }
        self.line = line;
    }

    /// Reads one record, and returns the bytes that it took up to the first of its line end.
    fn read(&mut self, input: &[u8]) -> Option<usize> {
        self.csv.reset();
        let (mut taken, mut written) = (0, 0);
        self.cell_count = 0;
        while taken < input.len() {
            let (result, more_taken, more_written, cells) = self.csv.read_record(
                &input[taken..],
                &mut self.unquoted[written..],
                &mut self.ends[self.cell_count..],
            );
            (taken, written) = (taken + more_taken, written + more_written);
            self.cell_count += cells;
            match result {
                ReadRecordResult::Record => return Some(taken),
                ReadRecordResult::OutputFull => self.unquoted.resize(2 * self.unquoted.len(), 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
                ReadRecordResult::InputEmpty | ReadRecordResult::End => break,
            }
        }
        self.unquoted.resize(self.unquoted.len().max(input.len()), 0);
        None
    }

    /// The trimmed cells of the last record, without empty ones at its end or a comment after it.
    pub fn cells(&self) -> Vec<&[u8]> {
        let ends = self.ends[..self.cell_count].iter();
        let cells = ends
            .scan(0, |start, &end| Some(trim(&self.unquoted[std::mem::replace(start, end)..end])));
        let mut cells: Vec<_> =
            cells.filter(|cell| self.delimiter != BLANKS || !cell.is_empty()).collect();
        if self.delimiter == BLANKS
            && let Some(comment) = cells.iter().skip(2).position(|cell| cell.starts_with(b"#"))
        {
            cells.truncate(2 + comment);
        }
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        cells
    }

    /// How much of `text` is whole records. Only quotes make that more than a look at its end.
    pub fn whole_len(&mut self, text: &[u8]) -> usize {
        if self.delimiter == BLANKS || memchr::memchr(b'"', text).is_none() {
            return memchr::memrchr2(b'\n', b'\r', text).map_or(0, |end| end + 1);
        }
        let mut len = 0;
        while let Some(record) = self.next(&text[len..]) {
            len += record.len;
        }
        len
    }
}
