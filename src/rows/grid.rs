//! Where the cells of delimited text lie, as its header and its first row show.

use super::cell::{Written, trim};
use super::line::{Line, is_frame, is_rule};
use super::number::{digits, is_number};
use super::split::BLANKS;

#[derive(Clone)]
pub(crate) struct Grid {
    /// The delimiter of the first row.
    pub separator: u8,
    /// The same, unless that is a tab which may give way to spaces.
    pub(super) delimiter: u8,
    pub header: Option<Line>,
    /// The number of columns.
    pub width: usize,
    /// The most cells, empty ones included. One more may be a comma that has shifted the others.
    pub(super) places: usize,
    /// Whether each row has its name before the columns, as R's `write.table` gives it.
    pub has_row_names: bool,
    /// Whether all text is in quotes, as R writes it.
    pub(super) quotes_text: bool,
    pub(super) is_framed: bool,
    /// Whether the nodes are known to be numbers.
    pub(super) has_numbers: bool,
    /// The line under the header, if it may underline it.
    underline: Option<u64>,
}

impl Grid {
    /// For rows like `row`, with their nodes in the columns `ends`.
    pub(super) fn new(header: Option<Line>, row: &Line, ends: &[usize], has_numbers: bool) -> Self {
        let first = header.as_ref().unwrap_or(row);
        let row = if row.width() > 1 { row } else { first };
        // Among names, a word before them may as well be a node.
        let has_row_names = first.may_lack_row_names(row)
            && (has_numbers || is_number(row.cells()[0]) || row.has_numbers_at(1));
        let places = first.places + usize::from(has_row_names);
        // Typed input mixes tabs and spaces, so two bare numbers may have either between them.
        let is_pair = matches!(first.cells()[..], [n, k] if digits(n).and(digits(k)).is_some());
        let is_typed = has_numbers && is_pair && row.delimiter == b'\t' && !row.is_stated;
        let ends = ends.iter().filter_map(|&it| row.written().nth(it + usize::from(has_row_names)));
        let is_word =
            |cell: Written| cell.text().iter().all(|&it| it.is_ascii_alphanumeric() || it == b'_');
        let quotes_words =
            first.written().chain(ends.clone()).any(|it| it.is_quoted() && is_word(it));
        Self {
            separator: row.delimiter,
            delimiter: if is_typed { BLANKS } else { row.delimiter },
            width: first.width().max(2),
            places: if row.may_be_split(first) { places } else { places.max(row.places) },
            has_row_names,
            quotes_text: quotes_words && !ends.clone().any(is_bare_text),
            is_framed: row.is_framed && first.is_framed,
            has_numbers,
            underline: (header.is_some() && row.is_underline()).then_some(row.number),
            header,
        }
    }

    /// The cells of the header as they are written, with one above any row names.
    pub fn written_header(&self) -> Vec<Written<'_>> {
        let names = self.header.iter().flat_map(Line::written);
        self.has_row_names.then_some(Written(b"\"\"")).into_iter().chain(names).collect()
    }

    /// Among names, `U,V` under `u,v` is a row.
    pub(super) fn is_header(&self, text: &[u8]) -> bool {
        let (Some(header), text) = (self.header.as_ref().map(|it| trim(&it.text)), trim(text))
        else {
            return false;
        };
        header.eq_ignore_ascii_case(text) && (self.has_numbers || header == text)
    }

    /// Whether a line is a frame or the header again, unless its names are nodes.
    pub fn is_layout(&self, line: u64, text: &[u8]) -> bool {
        let may_be_names = || {
            let is_between_rows = !self.has_numbers && !self.is_framed && is_rule(text);
            is_between_rows && Line::of(line, text, Some(self.delimiter)).width() == self.width
        };
        self.is_header(text) || self.underline == Some(line) || is_frame(text) && !may_be_names()
    }

    /// Whether one of two cells is R's missing value.
    #[inline(always)]
    pub(super) fn has_bare_na(&self, ends: [Written; 2]) -> bool {
        self.quotes_text
            && ends.iter().any(|cell| trim(cell.0) == b"NA")
            && !ends.into_iter().any(is_bare_text)
    }
}

/// Whether a cell is text that R would have put in quotes.
fn is_bare_text(cell: Written) -> bool {
    !cell.is_quoted() && !matches!(trim(cell.0), b"NA" | b"") && !is_number(trim(cell.0))
}
