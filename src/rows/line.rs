//! Tells what one line is, without a look at any other.

use super::cells::{BLANKS, Written, split, trim};
use super::number::{is_missing, is_number};
use super::{Wanted, names};

/// In order of preference.
const DELIMITERS: [u8; 5] = [b'\t', b';', b'|', b',', BLANKS];

/// The most cells of a header or a first row, which each take a hundred bytes.
pub(super) const CELL_LIMIT: usize = 1 << 16;

/// What follows the sign, if `line` is a comment. In `#,n,k` the sign is a name, and a
/// spreadsheet's error is a cell: `#N/A`, or in any language a word without small letters before
/// another cell's number, as in `#WERT!;4`.
#[inline]
pub(super) fn comment(line: &[u8]) -> Option<&[u8]> {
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
    let line = trim(line);
    line.iter().all(|byte| b"-=+|: ".contains(byte))
        && line.windows(3).any(|three| three == b"---" || three == b"===")
}

/// Whether a line is one of those that programs put around a table: a rule, a fence, `(7 rows)`.
pub(super) fn is_frame(line: &[u8]) -> bool {
    let line = trim(line);
    match line {
        [b'`', b'`', b'`', ..] | [b'~', b'~', b'~', ..] => true,
        [b'-' | b'=' | b'+' | b'|' | b':', ..] => is_rule(line),
        [b'(', count @ .., b')'] | count => {
            let digits = count.iter().take_while(|byte| byte.is_ascii_digit()).count();
            let is_bracketed = count.len() < line.len();
            let after = count[digits..].strip_prefix(b" row").filter(|_| digits > 0);
            after.is_some_and(|after| is_bracketed || after.windows(7).any(|it| it == b" in set"))
        }
    }
}

pub(super) fn is_passed_over(line: &[u8]) -> bool {
    trim(line).is_empty() || comment(line).is_some() || is_frame(line)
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
fn is_labelled(cell: &[u8]) -> bool {
    let sign = cell.iter().rposition(|byte| b"=:".contains(byte));
    !names::is_index(cell) && sign.is_some_and(|sign| is_number(trim(&cell[sign + 1..])))
}

/// The cells of a line that stands alone.
pub(crate) fn cells_of(line: &str) -> Vec<String> {
    let cells = Line::of(0, line.as_bytes()).into_iter().flat_map(|line| line.cells);
    cells.map(|cell| String::from_utf8_lossy(&cell).into_owned()).collect()
}

/// A line at the top of a file, in cells.
#[derive(Clone)]
pub(super) struct Line {
    pub number: u64,
    /// Its text, which a quoted cell may carry over several lines, and the bytes that it takes.
    pub text: Vec<u8>,
    pub len: usize,
    pub delimiter: u8,
    /// The number of its cells, with the empty ones at its end.
    pub places: usize,
    /// Whether it stands between bars, as in Markdown. The first of them ends no cell.
    pub is_framed: bool,
    cells: Vec<Vec<u8>>,
    /// Its cells with their quotes.
    pub written: Vec<Vec<u8>>,
}

impl Line {
    /// The first line of `text`, split at the first delimiter under which it starts with two
    /// numbers, or else at the first that it holds. `None` if a quote is open and more may come.
    pub fn read(number: u64, text: &[u8], is_all: bool) -> Option<Self> {
        let mut holding = None;
        for delimiter in DELIMITERS {
            let Some(line) = Self::split_at(delimiter, number, text) else {
                if is_all { continue } else { return None }
            };
            // `1 100,000` is sooner two numbers than 1100 and 000.
            let is_plain = |cell: &Vec<u8>| delimiter != b',' || !cell.contains(&b' ');
            let numbers = line.cells.iter().take_while(|it| is_number(it) && is_plain(it)).count();
            if numbers >= 2 {
                return Some(line);
            }
            let is_held = line.written.first().is_none_or(|cell| cell.len() < line.text.len());
            let is_stray_tab = delimiter == b'\t' && line.width() < 2;
            holding = holding.or((is_held && !is_stray_tab || delimiter == BLANKS).then_some(line));
        }
        holding
    }

    /// `text` as one whole line.
    pub fn of(number: u64, text: &[u8]) -> Option<Self> {
        Self::read(number, &[text, b"\n"].concat(), true)
    }

    /// The same line at another delimiter.
    pub fn under(&self, delimiter: u8) -> Option<Self> {
        Self::split_at(delimiter, self.number, &[&self.text[..], b"\n"].concat())
    }

    fn split_at(delimiter: u8, number: u64, text: &[u8]) -> Option<Self> {
        let mut cells = Vec::new();
        let record = split(text, delimiter, &mut cells)?;
        if !record.is_well_quoted && delimiter != BLANKS {
            cells = vec![Written(record.text)];
        }
        let is_framed = delimiter == b'|' && matches!(trim(record.text), [b'|', .., b'|']);
        let cells = cells.iter().skip(is_framed.into()).take(CELL_LIMIT + 1);
        Some(Self {
            number,
            text: record.text.to_vec(),
            len: record.len,
            delimiter,
            places: record.places,
            is_framed,
            written: cells.clone().map(|cell| cell.0.to_vec()).collect(),
            cells: cells.map(|cell| cell.text().into_owned()).collect(),
        })
    }

    pub fn cells(&self) -> Vec<&[u8]> {
        self.cells.iter().map(Vec::as_slice).collect()
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// Whether it holds two numbers, or starts like a pair of them. Prose may hold two, but seldom
    /// side by side or at its start.
    pub fn has_pair(&self) -> bool {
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

    pub fn has_value(&self) -> bool {
        self.cells.iter().any(|cell| is_like_a_value(cell))
    }

    /// Whether its names are known ones, or those that were asked for.
    pub fn is_header(&self, wanted: &Wanted) -> bool {
        let cells = self.cells();
        let is_named = wanted.is_named_in(&cells)
            || names::known(&cells)
                .is_some_and(|pair| !pair.iter().any(|&it| is_labelled(cells[it])));
        is_named && self.width() > 1 && !self.has_pair() || self.is_numbered_after(1)
    }

    /// Whether it is `0,1,...` after so many empty cells, as pandas writes above unnamed columns.
    pub fn is_numbered_after(&self, empty: usize) -> bool {
        let names =
            std::iter::repeat_n(String::new(), empty).chain((0..).map(|n: u32| n.to_string()));
        self.width() >= empty + 2
            && self.cells.iter().zip(names).all(|(cell, name)| cell == name.as_bytes())
    }

    /// Whether it may only underline the line above. Outside a drawn table, dashes are sooner
    /// names, and among numbers a single one is a missing value.
    pub fn is_underline(&self, has_numbers: bool) -> bool {
        let is_drawn = matches!(self.delimiter, BLANKS | b'|');
        self.cells.concat().iter().all(|byte| b"-=:+".contains(byte))
            && (is_drawn || has_numbers && self.cells.iter().all(|cell| cell != b"-"))
    }

    /// Whether a comma in it may be part of a cell, as in `100,000`, or in `Paris, TX` unless the
    /// `header` has such spaces too.
    pub fn may_be_split(&self, header: &Self) -> bool {
        let is_spaced = |line: &Self| line.written.iter().skip(1).any(|it| it.starts_with(b" "));
        let is_grouped = |two: &[Vec<u8>]| {
            let digits = two[1].iter().take_while(|byte| byte.is_ascii_digit()).count();
            two[0].last().is_some_and(u8::is_ascii_digit) && digits == 3
        };
        self.written.windows(2).any(is_grouped) || is_spaced(self) && !is_spaced(header)
    }

    /// Whether the two cells from `first` on are numbers.
    pub fn has_numbers_at(&self, first: usize) -> bool {
        self.cells.get(first..first + 2).is_some_and(|two| two.iter().all(|cell| is_number(cell)))
    }

    /// Whether it may be a contest's numbers of nodes and edges, above an `edge` with a cost.
    pub fn may_be_sizes(&self, edge: &Self) -> bool {
        let has_numbers = |line: &Self| line.cells.iter().all(|cell| is_number(cell));
        self.width() == 2 && edge.width() > 2 && has_numbers(self) && has_numbers(edge)
    }
}
