//! Judges one line by itself: whether it is a comment or decoration, which delimiter it seems to
//! have, and whether its cells look like a header or a row.

use super::cell::{RawCell, trim};
use super::headings;
use super::number::{is_missing, is_number};
use super::split::{BLANKS, Splitter};

/// The delimiters that are recognised without an option, in order of preference.
const DELIMITERS: [u8; 5] = [b'\t', b';', b'|', b',', BLANKS];

/// The most cells in a header or a first row. A cell of a [`SplitLine`] takes about a hundred bytes
/// of memory, so this limit bounds what one wide line can cost.
pub(super) const CELL_LIMIT: usize = 1 << 16;

/// The text after the comment sign, if `line` is a comment.
///
/// A comment starts with `#`, with `%%`, or with a `%` that stands alone or before a space. These
/// lines start with `#` and are still no comments:
///
/// - `#,n,k`, where `#` is the name of a column.
/// - `#N/A,4` and `#WERT!;4`, which start with a spreadsheet's error. Errors are translated, so any
///   word without small letters counts, if it ends in `!` or a value follows it.
#[inline]
pub(crate) fn comment(line: &[u8]) -> Option<&[u8]> {
    let rest = match trim(line) {
        [b'#' | b'%', rest @ ..] if matches!(rest, [] | [b' ', ..]) => return Some(rest),
        [b'%', b'%', rest @ ..] => return Some(rest),
        [b'#', rest @ ..] => rest,
        _ => return None,
    };
    let word = rest.split(|byte| b",;\t".contains(byte)).next()?;
    let is_in_capitals = word.first().is_some_and(|byte| !byte.is_ascii_digit())
        && !word.iter().any(|byte| byte.is_ascii_lowercase() || *byte == b' ');
    let before_value =
        rest.get(word.len() + 1).is_some_and(|byte| byte.is_ascii_digit() || b"#\"".contains(byte));
    let is_error =
        rest.starts_with(b"N/A") || is_in_capitals && (before_value || word.ends_with(b"!"));
    (!is_error && !matches!(rest, [b',' | b';', ..])).then_some(rest)
}

/// Whether the `#` of a comment may be data. That is so if text is joined to the sign, as in
/// `#tag`, or if the sign is a whole cell between tabs.
pub(super) fn is_unspaced(comment: &[u8], delimiter: u8) -> bool {
    matches!(trim(comment), [b'#', next, ..] if !next.is_ascii_whitespace() || [*next, delimiter] == [b'\t'; 2])
}

/// Whether a line is a table's horizontal rule, such as `---+---` or `|:---|---:|`.
pub(super) fn is_rule(line: &[u8]) -> bool {
    line.iter().all(|byte| b"-=+|: ".contains(byte))
        && line.windows(3).any(|three| three == b"---" || three == b"===")
}

/// Whether a line is one that programs print around a table: a rule, a Markdown code fence, psql's
/// `(7 rows)` or MySQL's `7 rows in set`.
pub(super) fn is_decoration(line: &[u8]) -> bool {
    let leading_digits =
        |count: &[u8]| count.iter().take_while(|byte| byte.is_ascii_digit()).count();
    match trim(line) {
        [b'`', b'`', b'`', kind @ ..] | [b'~', b'~', b'~', kind @ ..] => {
            !kind.iter().any(|byte| b",\t".contains(byte))
        }
        [b'(', count @ .., b')'] => matches!(&count[leading_digits(count)..], b" row" | b" rows"),
        count @ [b'0'..=b'9', .., b')' | b't'] => [&b" row in set"[..], b" rows in set"]
            .iter()
            .any(|it| count[leading_digits(count)..].starts_with(it)),
        line => is_rule(line),
    }
}

/// Whether a cell is a number or stands for a missing one.
fn is_value(cell: &[u8]) -> bool {
    is_number(cell) || is_missing(cell) && !matches!(cell, b"" | b"-")
}

/// Whether a cell is a value, a mistyped number such as `9o` or `$5`, or a number with a label such
/// as `n=5`.
pub(super) fn is_like_a_value(cell: &[u8]) -> bool {
    let first =
        String::from_utf8_lossy(cell).chars().find(|&c| c.is_alphanumeric() || c == '\u{fffd}');
    is_value(cell) || first.is_some_and(char::is_numeric) || is_labelled(cell)
}

/// Whether a cell is a number with a label, such as `n=5` or `start: 5`.
pub(super) fn is_labelled(cell: &[u8]) -> bool {
    let sign = cell.iter().rposition(|byte| b"=:".contains(byte));
    !headings::is_index(cell) && sign.is_some_and(|sign| is_number(trim(&cell[sign + 1..])))
}

/// The cells of one line, split at the delimiter that the line itself suggests.
pub(crate) fn cells_of(line: &str) -> Vec<String> {
    let cells = SplitLine::of(0, line.as_bytes(), None).cells;
    cells.iter().map(|cell| String::from_utf8_lossy(cell).into_owned()).collect()
}

/// One line that has been split into cells, and owns them. It is slow to make, so it serves the top
/// of a file and bad rows. Ordinary rows go through a [`Splitter`] alone.
#[derive(Clone, Default)]
pub(crate) struct SplitLine {
    /// The line's number in its file, from 1.
    pub number: u64,
    /// The text without its line end. A quoted cell may carry it over several lines.
    pub(super) text: Vec<u8>,
    /// The length in bytes, with the line end.
    pub(super) len: usize,
    pub(super) delimiter: u8,
    /// Whether the delimiter was given, and not guessed from this line.
    pub(super) is_stated: bool,
    /// The number of cells, with the empty ones at the end that [`Self::width`] leaves out.
    pub(super) full_width: usize,
    /// Whether the line starts and ends with `|`, as in Markdown. The first bar ends no cell.
    pub(super) has_outer_bars: bool,
    /// The cells without their quotes and spaces.
    cells: Vec<Vec<u8>>,
    /// The cells as they stand in the file.
    written: Vec<Vec<u8>>,
}

impl SplitLine {
    /// Splits the first line of `text`. `is_all` says that no more text will come. The result is
    /// `None` if the line is unfinished, as when a quote is still open.
    ///
    /// Unless a delimiter is `stated`, it is the first of [`DELIMITERS`] under which the line
    /// starts with two numbers. Failing that, it is the first that the line holds outside quotes.
    pub(super) fn read(number: u64, text: &[u8], stated: Option<u8>, is_all: bool) -> Option<Self> {
        let mut candidates = Vec::new();
        for &delimiter in if stated.is_some() { stated.as_slice() } else { &DELIMITERS } {
            let Some(line) = Self::split_at(delimiter, number, text) else {
                if is_all { continue } else { return None }
            };
            // `1 100,000` is more likely 1 and 100000 than 1100 and 000.
            let is_spaced =
                delimiter == b',' && line.cells.iter().take(2).any(|it| it.contains(&b' '));
            let has_delimiter = match delimiter {
                b'\t' => line.width() > 1,
                _ => line.written.first().is_none_or(|cell| cell.len() < line.text.len()),
            };
            if stated.is_some() || line.has_numbers_at(0) && !is_spaced {
                return Some(Self { is_stated: stated.is_some(), ..line });
            }
            candidates.extend((has_delimiter || delimiter == BLANKS).then_some(line));
        }
        let has_odd_quotes =
            |cell: RawCell| cell.0.iter().filter(|&&byte| byte == b'"').count() % 2 == 1;
        // `false` sorts first, so this takes the first candidate that has neither flaw.
        candidates.into_iter().min_by_key(|line| {
            line.width() < 2 && line.delimiter == BLANKS || line.written().any(has_odd_quotes)
        })
    }

    /// Splits `text`, which is one whole line. If a quote is left open, the line is a single cell.
    pub fn of(number: u64, text: &[u8], stated: Option<u8>) -> Self {
        let unsplit =
            || Self { number, delimiter: BLANKS, cells: vec![text.to_vec()], ..Self::default() };
        Self::read(number, &[text, b"\n"].concat(), stated, true).unwrap_or_else(unsplit)
    }

    fn split_at(delimiter: u8, number: u64, text: &[u8]) -> Option<Self> {
        let (mut splitter, mut cells) = (Splitter::new(text, delimiter), Vec::new());
        let record = splitter.next(&mut cells)?;
        if !record.is_well_quoted && delimiter != BLANKS {
            cells = vec![RawCell(record.text)];
        }
        let has_outer_bars = delimiter == b'|' && matches!(trim(record.text), [b'|', .., b'|']);
        let cells = cells.iter().skip(has_outer_bars.into()).take(CELL_LIMIT + 1);
        Some(Self {
            number,
            text: record.text.to_vec(),
            len: splitter.at,
            delimiter,
            is_stated: false,
            full_width: record.full_width,
            has_outer_bars,
            written: cells.clone().map(|cell| cell.0.to_vec()).collect(),
            cells: cells.map(|cell| cell.name()).collect(),
        })
    }

    pub fn cells(&self) -> Vec<&[u8]> {
        self.cells.iter().map(Vec::as_slice).collect()
    }

    pub(super) fn written(&self) -> impl Iterator<Item = RawCell<'_>> {
        self.written.iter().map(|cell| RawCell(cell))
    }

    /// The number of cells, without the empty ones at the end.
    pub(super) fn width(&self) -> usize {
        self.cells.len()
    }

    /// Whether the line is empty, or is a comment that a spreadsheet has put in quotes.
    pub(super) fn is_blank(&self) -> bool {
        matches!(self.cells()[..], [] | [[] | [b'#', b' ', ..]])
            && self.text.iter().filter(|&&it| it == b'"').count() % 2 == 0
    }

    /// Whether the line looks like a row of two numbers, even a faulty one such as `5 x` or `NA 7`.
    ///
    /// Prose such as `Run 3 of 10` holds two numbers too. Between blanks they therefore count only
    /// if they stand side by side, or if the line starts with a value.
    pub(super) fn has_pair(&self) -> bool {
        let numbers: Vec<bool> = self.cells.iter().map(|cell| is_number(cell)).collect();
        let starts_as_value = self.cells.first().is_some_and(|cell| is_value(cell));
        let is_unlike_prose = self.delimiter != BLANKS
            || starts_as_value
            || numbers.windows(2).any(|two| two == [true; 2]);
        let count = numbers.iter().filter(|&&is_number| is_number).count();
        let mut words = self.text.split(|byte| DELIMITERS.contains(byte));
        let starts_as_pair = (0..2).all(|_| words.next().is_some_and(is_value));
        let has_two_numbers = is_unlike_prose && count >= 2;
        let is_faulty_pair = starts_as_value && (self.width() <= 2 || numbers[1]);
        has_two_numbers || starts_as_pair || is_faulty_pair
    }

    /// Whether any cell looks like a value, and so not like a heading.
    pub(super) fn has_value(&self) -> bool {
        self.cells.iter().any(|cell| is_like_a_value(cell))
    }

    /// Whether the two cells from `first` on are numbers.
    pub(super) fn has_numbers_at(&self, first: usize) -> bool {
        self.cells.get(first..first + 2).is_some_and(|two| two.iter().all(|cell| is_number(cell)))
    }

    /// Whether the line is `0,1,...` after `empty` empty cells. pandas writes that above unnamed
    /// columns: `,0,1` with its index, and `0,1` without.
    pub(super) fn is_numbered_after(&self, empty: usize) -> bool {
        let name =
            |column: usize| column.checked_sub(empty).map_or(String::new(), |it| it.to_string());
        self.width() >= empty + 2
            && (0..self.width()).all(|at| self.cells[at] == name(at).as_bytes())
    }

    /// Whether this line may be a header from R's `write.table`, which quotes all text and writes
    /// no heading above the row names. The `row` then has one more cell than the header.
    pub(super) fn may_lack_row_names(&self, row: &Self) -> bool {
        [self, row].iter().all(|it| it.text.starts_with(b"\"")) && row.width() == self.width() + 1
    }

    /// Whether the line may underline a header, as `----,--` does. Unless blanks or bars separate
    /// the cells, a cell of a single `-` is more likely a missing value.
    pub(super) fn is_underline(&self) -> bool {
        self.cells.concat().iter().all(|byte| b"-=:+".contains(byte))
            && (matches!(self.delimiter, BLANKS | b'|') || self.cells.iter().all(|it| it != b"-"))
    }

    /// Whether a comma in this row may belong inside a cell. That is so in `100,000`. It is also so
    /// in `Paris, TX`, unless the `header` has spaces after its commas too.
    pub(super) fn may_be_split(&self, header: &Self) -> bool {
        let is_spaced = |line: &Self| line.written.iter().skip(1).any(|it| it.starts_with(b" "));
        let is_grouped = |two: &[Vec<u8>]| {
            let digits = two[1].iter().take_while(|byte| byte.is_ascii_digit()).count();
            two[0].last().is_some_and(u8::is_ascii_digit) && digits == 3
        };
        self.written.windows(2).any(is_grouped) || is_spaced(self) && !is_spaced(header)
    }
}
