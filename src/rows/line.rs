//! Tells what one line is, without a look at any other.

use super::cell::{Written, trim};
use super::names;
use super::number::{is_missing, is_number};
use super::split::{BLANKS, Splitter};

/// In order of preference.
const DELIMITERS: [u8; 5] = [b'\t', b';', b'|', b',', BLANKS];

/// The most cells of a header or a first row, which each take a hundred bytes.
pub(super) const CELL_LIMIT: usize = 1 << 16;

/// What follows the sign, if `line` is a comment. In `#,n,k` the sign is a name, and a
/// spreadsheet's error is a cell: `#N/A`, or in any language a word without small letters before
/// another cell's number, as in `#WERT!;4`.
#[inline]
pub(crate) fn comment(line: &[u8]) -> Option<&[u8]> {
    let rest = match trim(line) {
        [b'#' | b'%', rest @ ..] if matches!(rest, [] | [b' ', ..]) => return Some(rest),
        [b'%', b'%', rest @ ..] => return Some(rest),
        [b'#', rest @ ..] => rest,
        _ => return None,
    };
    let word = rest.split(|byte| b",;\t".contains(byte)).next()?;
    let is_shouted = word.first().is_some_and(|byte| !byte.is_ascii_digit())
        && !word.iter().any(|byte| byte.is_ascii_lowercase() || *byte == b' ');
    let before_value =
        rest.get(word.len() + 1).is_some_and(|byte| byte.is_ascii_digit() || b"#\"".contains(byte));
    let is_error = rest.starts_with(b"N/A") || is_shouted && (before_value || word.ends_with(b"!"));
    (!is_error && !matches!(rest, [b',' | b';', ..])).then_some(rest)
}

/// Whether a comment has no space after a `#`, so that the sign may be a cell or part of one.
pub(super) fn is_tight(comment: &[u8], delimiter: u8) -> bool {
    matches!(trim(comment), [b'#', next, ..] if !next.is_ascii_whitespace() || [*next, delimiter] == [b'\t'; 2])
}

/// Whether a line is drawn as a table's rule is.
pub(super) fn is_rule(line: &[u8]) -> bool {
    line.iter().all(|byte| b"-=+|: ".contains(byte))
        && line.windows(3).any(|three| three == b"---" || three == b"===")
}

/// Whether a line is one of those that programs put around a table: a rule, a fence, `(7 rows)`.
pub(super) fn is_frame(line: &[u8]) -> bool {
    let counted = |count: &[u8]| count.iter().take_while(|byte| byte.is_ascii_digit()).count();
    match trim(line) {
        [b'`', b'`', b'`', kind @ ..] | [b'~', b'~', b'~', kind @ ..] => {
            !kind.iter().any(|byte| b",\t".contains(byte))
        }
        [b'(', count @ .., b')'] => matches!(&count[counted(count)..], b" row" | b" rows"),
        count @ [b'0'..=b'9', .., b')' | b't'] => [&b" row in set"[..], b" rows in set"]
            .iter()
            .any(|it| count[counted(count)..].starts_with(it)),
        line => is_rule(line),
    }
}

/// Whether a cell is a number or stands for a missing one.
fn is_value(cell: &[u8]) -> bool {
    is_number(cell) || is_missing(cell) && !matches!(cell, b"" | b"-")
}

/// Whether a cell may be a number with a slip in it, as `9o` and `$5` may, or with a label.
pub(super) fn is_like_a_value(cell: &[u8]) -> bool {
    let first =
        String::from_utf8_lossy(cell).chars().find(|&c| c.is_alphanumeric() || c == '\u{fffd}');
    is_value(cell) || first.is_some_and(char::is_numeric) || is_labelled(cell)
}

/// Whether a cell ends as `n=5` and `start: 5` do.
pub(super) fn is_labelled(cell: &[u8]) -> bool {
    let sign = cell.iter().rposition(|byte| b"=:".contains(byte));
    !names::is_index(cell) && sign.is_some_and(|sign| is_number(trim(&cell[sign + 1..])))
}

/// The cells of a line that stands alone.
pub(crate) fn cells_of(line: &str) -> Vec<String> {
    let cells = Line::of(0, line.as_bytes(), None).cells;
    cells.iter().map(|cell| String::from_utf8_lossy(cell).into_owned()).collect()
}

/// A line at the top of a file, in cells.
#[derive(Clone, Default)]
pub(crate) struct Line {
    pub(super) number: u64,
    /// Its text, which a quoted cell may carry over several lines, and the bytes that it takes.
    pub(super) text: Vec<u8>,
    pub(super) len: usize,
    pub(super) delimiter: u8,
    pub(super) is_stated: bool,
    /// The number of its cells, with the empty ones at its end.
    pub(super) places: usize,
    /// Whether it stands between bars, as in Markdown. The first of them ends no cell.
    pub(super) is_framed: bool,
    cells: Vec<Vec<u8>>,
    written: Vec<Vec<u8>>,
}

impl Line {
    /// The first line of `text`. Unless a delimiter is `stated`, that is the first under which it
    /// starts with two numbers, or else the first that it holds outside quotes. `None` if a quote
    /// is open, and the text is not all.
    pub(super) fn read(number: u64, text: &[u8], stated: Option<u8>, is_all: bool) -> Option<Self> {
        let mut holding = Vec::new();
        for &delimiter in if stated.is_some() { stated.as_slice() } else { &DELIMITERS } {
            let Some(line) = Self::split_at(delimiter, number, text) else {
                if is_all { continue } else { return None }
            };
            // `1 100,000` is sooner two numbers than 1100 and 000.
            let is_spaced =
                delimiter == b',' && line.cells.iter().take(2).any(|it| it.contains(&b' '));
            let is_held = match delimiter {
                b'\t' => line.width() > 1,
                _ => line.written.first().is_none_or(|cell| cell.len() < line.text.len()),
            };
            if stated.is_some() || line.has_numbers_at(0) && !is_spaced {
                return Some(Self { is_stated: stated.is_some(), ..line });
            }
            holding.extend((is_held || delimiter == BLANKS).then_some(line));
        }
        let is_cut = |cell: Written| cell.0.iter().filter(|&&byte| byte == b'"').count() % 2 == 1;
        holding.into_iter().min_by_key(|line| {
            line.width() < 2 && line.delimiter == BLANKS || line.written().any(is_cut)
        })
    }

    /// `text` as one whole line.
    pub fn of(number: u64, text: &[u8], stated: Option<u8>) -> Self {
        let unsplit =
            || Self { number, delimiter: BLANKS, cells: vec![text.to_vec()], ..Self::default() };
        Self::read(number, &[text, b"\n"].concat(), stated, true).unwrap_or_else(unsplit)
    }

    fn split_at(delimiter: u8, number: u64, text: &[u8]) -> Option<Self> {
        let (mut splitter, mut cells) = (Splitter::new(text, delimiter), Vec::new());
        let record = splitter.next(&mut cells)?;
        if !record.is_well_quoted && delimiter != BLANKS {
            cells = vec![Written(record.text)];
        }
        let is_framed = delimiter == b'|' && matches!(trim(record.text), [b'|', .., b'|']);
        let cells = cells.iter().skip(is_framed.into()).take(CELL_LIMIT + 1);
        Some(Self {
            number,
            text: record.text.to_vec(),
            len: splitter.at,
            delimiter,
            is_stated: false,
            places: record.places,
            is_framed,
            written: cells.clone().map(|cell| cell.0.to_vec()).collect(),
            cells: cells.map(|cell| cell.name()).collect(),
        })
    }

    pub fn cells(&self) -> Vec<&[u8]> {
        self.cells.iter().map(Vec::as_slice).collect()
    }

    pub(super) fn written(&self) -> impl Iterator<Item = Written<'_>> {
        self.written.iter().map(|cell| Written(cell))
    }

    pub(super) fn width(&self) -> usize {
        self.cells.len()
    }

    /// Whether it is empty, or a comment that a spreadsheet has quoted.
    pub(super) fn is_blank(&self) -> bool {
        matches!(self.cells()[..], [] | [[] | [b'#', b' ', ..]])
            && self.text.iter().filter(|&&it| it == b'"').count() % 2 == 0
    }

    /// Whether it holds two numbers, or starts like a pair of them. Prose may hold two, but seldom
    /// side by side or at its start.
    pub(super) fn has_pair(&self) -> bool {
        let numbers: Vec<bool> = self.cells.iter().map(|cell| is_number(cell)).collect();
        let starts_as_value = self.cells.first().is_some_and(|cell| is_value(cell));
        let stand_out = self.delimiter != BLANKS
            || starts_as_value
            || numbers.windows(2).any(|two| two == [true; 2]);
        let count = numbers.iter().filter(|&&is_number| is_number).count();
        let mut words = self.text.split(|byte| DELIMITERS.contains(byte));
        let starts_as_pair = (0..2).all(|_| words.next().is_some_and(is_value));
        stand_out && count >= 2
            || starts_as_pair
            || starts_as_value && (self.width() <= 2 || numbers[1])
    }

    pub(super) fn has_value(&self) -> bool {
        self.cells.iter().any(|cell| is_like_a_value(cell))
    }

    /// Whether the two cells from `first` on are numbers.
    pub(super) fn has_numbers_at(&self, first: usize) -> bool {
        self.cells.get(first..first + 2).is_some_and(|two| two.iter().all(|cell| is_number(cell)))
    }

    /// Whether it is `0,1,...` after so many empty cells, as pandas writes above unnamed columns.
    pub(super) fn is_numbered_after(&self, empty: usize) -> bool {
        let name =
            |column: usize| column.checked_sub(empty).map_or(String::new(), |it| it.to_string());
        self.width() >= empty + 2
            && (0..self.width()).all(|at| self.cells[at] == name(at).as_bytes())
    }

    /// Whether it may be a header that R has written above a `row` that starts with its name.
    pub(super) fn may_lack_row_names(&self, row: &Self) -> bool {
        [self, row].iter().all(|it| it.text.starts_with(b"\"")) && row.width() == self.width() + 1
    }

    /// Whether it may underline the line above. Outside a drawn table, one dash is sooner a value.
    pub(super) fn is_underline(&self) -> bool {
        self.cells.concat().iter().all(|byte| b"-=:+".contains(byte))
            && (matches!(self.delimiter, BLANKS | b'|') || self.cells.iter().all(|it| it != b"-"))
    }

    /// Whether a comma in it may be part of a cell, as in `100,000`, or in `Paris, TX` unless the
    /// `header` has such spaces too.
    pub(super) fn may_be_split(&self, header: &Self) -> bool {
        let is_spaced = |line: &Self| line.written.iter().skip(1).any(|it| it.starts_with(b" "));
        let is_grouped = |two: &[Vec<u8>]| {
            let digits = two[1].iter().take_while(|byte| byte.is_ascii_digit()).count();
            two[0].last().is_some_and(u8::is_ascii_digit) && digits == 3
        };
        self.written.windows(2).any(is_grouped) || is_spaced(self) && !is_spaced(header)
    }
}
