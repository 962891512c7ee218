//! Splits delimited text into rows, and rows into cells.
//!
//! The CSV libraries let bad quoting pass, and a quote left open then swallows rows in silence.

use std::borrow::Cow;

use memchr::{memchr, memrchr, memrchr2};

use super::line::comment;
use super::text::{first_line, line_ends, past_line_end};
use crate::support::slices::bytes_at;

/// The delimiter that stands for any amount of spaces and tabs.
pub(super) const BLANKS: u8 = b' ';
pub(super) const NEVER_CLOSED: &str = "a quote opens a cell here and is never closed";

/// A cell as the file has it, with its quotes and spaces.
#[derive(Clone, Copy)]
pub(crate) struct Written<'a>(pub &'a [u8]);

impl<'a> Written<'a> {
    #[inline(always)]
    pub fn text(self) -> Cow<'a, [u8]> {
        match trim(self.0) {
            [b'"', inner @ .., b'"'] => unescaped(trim(inner)),
            text => Cow::Borrowed(text),
        }
    }
}

fn unescaped(text: &[u8]) -> Cow<'_, [u8]> {
    if !text.contains(&b'"') {
        return Cow::Borrowed(text);
    }
    let mut is_second = true;
    let is_kept = |&byte: &u8| {
        is_second ^= byte == b'"';
        byte != b'"' || is_second
    };
    text.iter().copied().filter(is_kept).collect()
}

/// Without spaces, no-break and zero-width ones included, or the byte-order mark of a joined file.
#[inline(always)]
pub(super) fn trim(text: &[u8]) -> &[u8] {
    match text {
        [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] => text,
        _ => trim_spaces(text.trim_ascii()),
    }
}

fn trim_spaces(text: &[u8]) -> &[u8] {
    let is_space = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}');
    str::from_utf8(text).map_or(text, |text| text.trim_matches(is_space).as_bytes())
}

/// One row of text, which is one line unless a quoted cell holds line breaks.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    /// The row without its line end.
    pub text: &'a [u8],
    /// Its length with the line end.
    pub len: usize,
    pub lines: u64,
    /// The number of its cells, with the empty ones at its end.
    pub places: usize,
    /// Whether every quote that opens a cell is closed at the end of that cell.
    pub is_well_quoted: bool,
}

/// The first record of `text`, if it is whole. Sets `cells` to its cells, without empty ones at its
/// end or a comment after it.
#[inline(always)]
pub(super) fn split<'a>(
    text: &'a [u8],
    delimiter: u8,
    cells: &mut Vec<Written<'a>>,
) -> Option<Record<'a>> {
    let is_blanks = delimiter == BLANKS;
    let other = if is_blanks { b'\t' } else { delimiter };
    let ends_cell = |byte| byte == delimiter || byte == other || matches!(byte, b'\n' | b'\r');
    let past_spaces = |at: usize| at + text[at..].iter().take_while(|&&byte| byte == b' ').count();
    let (mut start, mut lines, mut is_well_quoted) = (0, 1, true);
    cells.clear();
    let end = loop {
        let first = if is_blanks { start } else { past_spaces(start) };
        let mut end = first;
        match *text.get(first)? {
            b'#' if is_blanks && cells.len() >= 2 => break first + first_line(&text[first..])?.0,
            b'"' => {
                let (len, has_breaks) = quoted_len(&text[first..], is_blanks)?;
                lines += if has_breaks { line_ends(&text[first..][..len]) } else { 0 };
                end = if is_blanks { first + len } else { past_spaces(first + len) };
                is_well_quoted &= len > 1 && ends_cell(*text.get(end)?);
            }
            _ => {}
        }
        end = find(text, end, [delimiter, other, b'\n', b'\r'])?;
        if !is_blanks || end > start {
            cells.push(Written(&text[start..end]));
        }
        if matches!(text[end], b'\n' | b'\r') {
            break end;
        }
        start = end + 1;
    };
    let places = cells.len();
    while cells.pop_if(|cell| !is_blanks && matches!(trim(cell.0), b"" | b"\"\"")).is_some() {}
    Some(Record {
        text: &text[..end],
        len: past_line_end(text, end),
        lines,
        places,
        is_well_quoted,
    })
}

/// The place of the first of `bytes` from `start` on. Cells are short, so a word at a time beats a
/// call for vectors.
#[inline(always)]
fn find<const LEN: usize>(text: &[u8], mut start: usize, bytes: [u8; LEN]) -> Option<usize> {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    while start < text.len() {
        let word = u64::from_le_bytes(bytes_at(text, start));
        let zeros = |word: u64| word.wrapping_sub(ONES) & !word & ONES << 7;
        let found =
            bytes.iter().fold(0, |found, &byte| found | zeros(word ^ (ONES * u64::from(byte))));
        if found != 0 {
            return Some(start + found.trailing_zeros() as usize / 8);
        }
        start += 8;
    }
    None
}

/// The length of the quoted text that `text` starts with, and whether it holds line breaks. Where
/// it must end with its line and does not, it is the quote alone.
#[inline(always)]
fn quoted_len(text: &[u8], is_one_line: bool) -> Option<(usize, bool)> {
    let (mut len, mut has_breaks) = (1, false);
    loop {
        len = find(text, len, *b"\"\n\r")? + 1;
        match text[len - 1] {
            b'"' if *text.get(len)? == b'"' => len += 1,
            b'"' => return Some((len, has_breaks)),
            _ if is_one_line => return Some((1, false)),
            _ => has_breaks = true,
        }
    }
}

/// How much of `text` is whole records and comments.
pub(super) fn whole_len(text: &[u8], delimiter: u8) -> usize {
    let text = &text[..memrchr2(b'\n', b'\r', text).map_or(0, |end| end + 1)];
    if delimiter == BLANKS || memchr(b'"', text).is_none() {
        return text.len();
    }
    // A lone quote in the middle or at the end of a cell leaves none open, whatever came before.
    let before_last_quote = memrchr(b'"', text).and_then(|quote| text[..quote].last());
    if before_last_quote.is_some_and(|&byte| byte != delimiter && !b"\" \n\r".contains(&byte)) {
        return text.len();
    }
    let (mut len, mut cells) = (0, Vec::new());
    while let Some((line, with_end)) = first_line(&text[len..]) {
        len += match comment(&text[len..][..line]) {
            Some(_) => with_end,
            None => match split(&text[len..], delimiter, &mut cells) {
                Some(record) => record.len,
                None => break,
            },
        };
    }
    len
}
