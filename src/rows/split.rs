//! Splits delimited text into records and cells. No other code does that.
//!
//! A *mark* is a byte that can end or quote a cell: the delimiter, a quote or a line end. One
//! vector comparison finds all marks in 64 bytes, as in simdjson (Langdale and Lemire), and the
//! splitter then jumps from mark to mark.
//!
//! No CSV library is used, since those let bad quoting pass. A quote that is left open would then
//! swallow rows in silence.

use fearless_simd::prelude::*;
use fearless_simd::{Level, u8x64};

use super::cell::{RawCell, trim};
use super::text::{LINE_LIMIT, first_line, line_ends, past_line_end};
use crate::support::simd::dispatch;
use crate::support::slices::bytes_at;

/// The delimiter that stands for any amount of spaces and tabs.
pub(super) const BLANKS: u8 = b' ';
/// How many bytes one vector comparison covers.
const BLOCK_BYTES: usize = 64;
pub(super) const NEVER_CLOSED: &str = "a quote opens a cell here and is never closed";

/// One row of text, which is one line unless a quoted cell holds line breaks.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    /// The row without its line end.
    pub text: &'a [u8],
    /// How many lines the row takes.
    pub lines: u64,
    /// The number of cells, with the empty ones at the end.
    pub full_width: usize,
    /// Whether every quote that opens a cell is closed at the end of that cell.
    pub is_well_quoted: bool,
}

/// Walks through text, one record at a time.
pub(super) struct Splitter<'a> {
    text: &'a [u8],
    delimiter: u8,
    /// Where the next record starts.
    pub at: usize,
    /// A bit for each mark that has not been visited, in the block that ends at `scanned`.
    marks: u64,
    scanned: usize,
    level: Level,
}

impl<'a> Splitter<'a> {
    pub fn new(text: &'a [u8], delimiter: u8) -> Self {
        Self { text, delimiter, at: 0, marks: 0, scanned: 0, level: Level::new() }
    }

    #[inline(always)]
    pub fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    /// Passes over `len` bytes that the caller has dealt with.
    pub fn skip(&mut self, len: usize) {
        (self.at, self.scanned, self.marks) = (self.at + len, self.at + len, 0);
    }

    /// The next record, or `None` if the text ends before the record does.
    ///
    /// The record's cells are appended to `cells`, without the empty ones at its end. Between
    /// blanks, a `#` after at least two cells starts a comment, as in `1 2 # bridge`.
    #[inline(always)]
    pub fn next(&mut self, cells: &mut Vec<RawCell<'a>>) -> Option<Record<'a>> {
        let (text, is_blanks, before) = (self.text, self.delimiter == BLANKS, cells.len());
        let (mut start, mut lines, mut is_well_quoted) = (self.at, 1, true);
        let end = loop {
            let mut end = self.next_mark()?;
            if text[end] == b'"' {
                // A quote opens a cell only at the cell's start. In `5" pipe` it is ordinary text.
                if !text[start..end].iter().rev().all(|&byte| byte == b' ') {
                    continue;
                }
                let (close, has_breaks) = self.closing_quote(is_blanks)?;
                lines += if has_breaks { line_ends(&text[end..close]) } else { 0 };
                end = if text[close] == b'"' { self.next_mark()? } else { close };
                let is_spaces = |after: &[u8]| after.iter().all(|&byte| byte == b' ');
                is_well_quoted &=
                    text[close] == b'"' && text[end] != b'"' && is_spaces(&text[close + 1..end]);
                while text[end] == b'"' {
                    end = self.next_mark()?;
                }
            }
            if !is_blanks || end > start {
                cells.push(RawCell(&text[start..end]));
            }
            start = end + 1;
            if matches!(text[end], b'\n' | b'\r') {
                break end;
            } else if is_blanks && text.get(start) == Some(&b'#') && cells.len() >= before + 2 {
                let end = start + first_line(&text[start..])?.0;
                (self.scanned, self.marks) = (end + 1, 0);
                break end;
            }
        };
        let (full_width, text) = (cells.len() - before, &text[self.at..end]);
        while let [.., last] = cells[before..]
            && !is_blanks
            && matches!(trim(last.0), b"" | b"\"\"")
        {
            cells.pop();
        }
        self.end_line(end);
        Some(Record { text, lines, full_width, is_well_quoted })
    }

    /// The fast path for the most common record: two names without quotes or spaces around them. It
    /// gives the record's text and its cells. For any other record it gives `None` and does not
    /// move.
    #[inline(always)]
    pub fn bare_pair(&mut self) -> Option<(&'a [u8], [&'a [u8]; 2])> {
        let (text, before) = (self.text, (self.marks, self.scanned));
        let is_bare = |cell: &[u8]| matches!(cell, [b'0'..=b'z', .., b'!'..=b'~'] | [b'0'..=b'z']);
        if let (Some(middle), Some(end)) = (self.next_mark(), self.next_mark())
            && text[middle] == self.delimiter
            && matches!(text[end], b'\n' | b'\r')
            && end - self.at <= LINE_LIMIT
            && let cells = [&text[self.at..middle], &text[middle + 1..end]]
            && cells.into_iter().all(is_bare)
        {
            let record = &text[self.at..end];
            self.end_line(end);
            return Some((record, cells));
        }
        (self.marks, self.scanned) = before;
        None
    }

    /// Moves past the line end at `end`. The line feed of a CRLF is a mark too, and is used up.
    #[inline(always)]
    fn end_line(&mut self, end: usize) {
        self.at = past_line_end(self.text, end);
        if self.at > end + 1 {
            self.next_mark();
        }
    }

    /// The place of the quote that closes the open one, and whether line breaks lie between them. A
    /// doubled quote closes nothing. If the cell `is_one_line`, the search stops at a line end, and
    /// gives that place instead.
    #[inline(always)]
    fn closing_quote(&mut self, is_one_line: bool) -> Option<(usize, bool)> {
        let mut has_breaks = false;
        loop {
            let at = self.next_mark()?;
            match self.text[at] {
                b'"' if *self.text.get(at + 1)? == b'"' => _ = self.next_mark(),
                b'"' => return Some((at, has_breaks)),
                b'\n' | b'\r' if is_one_line => return Some((at, false)),
                byte => has_breaks |= matches!(byte, b'\n' | b'\r'),
            }
        }
    }

    /// The place of the next mark, or `None` at the end of the text.
    #[inline(always)]
    fn next_mark(&mut self) -> Option<usize> {
        while self.marks == 0 {
            let rest = self.text.get(self.scanned..)?;
            self.marks = dispatch!(self.level, simd => marks_in(simd, rest, self.delimiter));
            self.scanned += BLOCK_BYTES;
        }
        let at = self.scanned - BLOCK_BYTES + self.marks.trailing_zeros() as usize;
        self.marks &= self.marks - 1;
        Some(at)
    }
}

/// A bit for each mark in the first [`BLOCK_BYTES`] of `text`.
#[inline(always)]
fn marks_in<S: Simd>(simd: S, text: &[u8], delimiter: u8) -> u64 {
    let block = u8x64::load_array(simd, bytes_at(text, 0));
    let other = if delimiter == BLANKS { b'\t' } else { delimiter };
    let ends = block.simd_eq(b'\n') | block.simd_eq(b'\r');
    (ends | block.simd_eq(b'"') | block.simd_eq(delimiter) | block.simd_eq(other)).to_bitmask()
}
