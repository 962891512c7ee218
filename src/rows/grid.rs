//! The shape of the rows in delimited text, as the header and the first row show it.

use super::cell::{RawCell, trim};
use super::line::{SplitLine, is_decoration, is_rule};
use super::number::{digits, is_number};
use super::split::BLANKS;

/// The part of a dialect that only delimited text has.
#[derive(Clone)]
pub(crate) struct Grid {
    /// The delimiter as the first row has it, which output that keeps the rows repeats.
    pub separator: u8,
    /// The delimiter to split at. It is `separator`, except that two bare numbers with a tab
    /// between them may have been typed, so that any blanks are accepted below.
    pub(super) delimiter: u8,
    pub header: Option<SplitLine>,
    /// The number of columns.
    pub width: usize,
    /// The most cells that a row may have, with the empty ones at its end. More may mean that a
    /// comma inside a cell has shifted the other cells.
    pub(super) full_width: usize,
    /// Whether each row has its name before the columns, as R's `write.table` gives it.
    pub has_row_names: bool,
    /// Whether all text is in quotes, as R writes it.
    pub(super) quotes_text: bool,
    /// Whether each row starts and ends with `|`, as in Markdown.
    pub(super) has_outer_bars: bool,
    /// Whether the nodes are known to be numbers.
    pub(super) nodes_are_numbers: bool,
    /// The number of the line under the header, if that line may be an underline such as `--,--`.
    underline: Option<u64>,
}

impl Grid {
    /// The grid for rows like the first `row`, whose nodes are in the columns `ends`.
    pub(super) fn new(
        header: Option<SplitLine>,
        row: &SplitLine,
        ends: &[usize],
        nodes_are_numbers: bool,
    ) -> Self {
        let first = header.as_ref().unwrap_or(row);
        let row = if row.width() > 1 { row } else { first };
        // Where nodes have names, an extra first cell could be a node. It is taken as R's row name
        // only if it is a number, or if two numbers follow it.
        let has_row_names = first.may_lack_row_names(row)
            && (nodes_are_numbers || is_number(row.cells()[0]) || row.has_numbers_at(1));
        let full_width = first.full_width + usize::from(has_row_names);
        // Typed input mixes tabs and spaces, so two bare numbers may have either between them.
        let is_pair = matches!(first.cells()[..], [n, k] if digits(n).and(digits(k)).is_some());
        let is_typed = nodes_are_numbers && is_pair && row.delimiter == b'\t' && !row.is_stated;
        let ends = ends.iter().filter_map(|&it| row.written().nth(it + usize::from(has_row_names)));
        let is_word =
            |cell: RawCell| cell.text().iter().all(|&it| it.is_ascii_alphanumeric() || it == b'_');
        let quotes_words =
            first.written().chain(ends.clone()).any(|it| it.is_quoted() && is_word(it));
        Self {
            separator: row.delimiter,
            delimiter: if is_typed { BLANKS } else { row.delimiter },
            width: first.width().max(2),
            full_width: if row.may_be_split(first) {
                full_width
            } else {
                full_width.max(row.full_width)
            },
            has_row_names,
            quotes_text: quotes_words && !ends.clone().any(is_bare_text),
            has_outer_bars: row.has_outer_bars && first.has_outer_bars,
            nodes_are_numbers,
            underline: (header.is_some() && row.is_underline()).then_some(row.number),
            header,
        }
    }

    /// The cells of the header as they are written. An empty one is added above any row names.
    pub fn written_header(&self) -> Vec<RawCell<'_>> {
        let names = self.header.iter().flat_map(SplitLine::written);
        self.has_row_names.then_some(RawCell(b"\"\"")).into_iter().chain(names).collect()
    }

    /// Whether `text` repeats the header. Case is ignored only where nodes are numbers: among
    /// names, `U,V` under `u,v` is a row.
    pub(super) fn is_header(&self, text: &[u8]) -> bool {
        let (Some(header), text) = (self.header.as_ref().map(|it| trim(&it.text)), trim(text))
        else {
            return false;
        };
        header.eq_ignore_ascii_case(text) && (self.nodes_are_numbers || header == text)
    }

    /// Whether a line repeats the header, underlines it, or is decoration. A rule with a row's
    /// width, such as `--- ---`, is not layout where it could name two nodes.
    pub fn is_layout(&self, line: u64, text: &[u8]) -> bool {
        let may_be_names = || {
            let is_between_rows = !self.nodes_are_numbers && !self.has_outer_bars && is_rule(text);
            is_between_rows && SplitLine::of(line, text, Some(self.delimiter)).width() == self.width
        };
        self.is_header(text)
            || self.underline == Some(line)
            || is_decoration(text) && !may_be_names()
    }

    /// Whether one of the `ends` is R's missing value: an unquoted `NA` in a file that quotes all
    /// text.
    #[inline(always)]
    pub(super) fn has_bare_na(&self, ends: [RawCell; 2]) -> bool {
        self.quotes_text
            && ends.iter().any(|cell| trim(cell.0) == b"NA")
            && !ends.into_iter().any(is_bare_text)
    }
}

/// Whether a cell is text that R would have put in quotes.
fn is_bare_text(cell: RawCell) -> bool {
    !cell.is_quoted() && !matches!(trim(cell.0), b"NA" | b"") && !is_number(trim(cell.0))
}
