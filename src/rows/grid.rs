//! Reads the rows of delimited text, once their shape is known.

use super::cells::{BLANKS, Record, Written, split, trim};
use super::line::{Line, comment, is_frame, is_rule, is_tight};
use super::text::{LINE_LIMIT, TOO_LONG, first_line};
use super::{
    Cell, Chunk, Columns, Commas, Fault, NodeKind, Row, Shape, Sink, Whole, is_number, names, plain,
};
use crate::Result;
use crate::error::quoted;

/// So many rows go the long way after one that was not plain, since trying has its cost.
const ROWS_BETWEEN_TRIES: u64 = 32;

pub(crate) struct Grid {
    /// The delimiter of the first row. A space stands for any blanks.
    pub separator: u8,
    /// The same, unless that is a tab which may give way to spaces.
    pub(super) delimiter: u8,
    /// The number of columns.
    pub width: usize,
    /// The most cells, empty ones included. One more may be a comma that has shifted the others.
    places: usize,
    /// Whether each row has its name before those columns, as R's `write.table` gives it.
    pub has_row_names: bool,
    is_framed: bool,
    /// The cells of the header, as they are written.
    pub header: Vec<Vec<u8>>,
    /// The header's line, which comes again where files were joined.
    pub(super) header_text: Option<Vec<u8>>,
    pub(super) has_numbers: bool,
    /// Whether the first row starts with two numbers, though nodes may be text.
    looks_numeric: bool,
    /// The line under the header, if only the nodes can tell whether it is a rule.
    pub(super) underline: Option<u64>,
    /// Whether the user has said that there is no header, so that no comment is one either.
    pub(super) is_headerless: bool,
}

impl Grid {
    pub(super) fn bare(delimiter: u8, width: usize) -> Self {
        Self {
            separator: delimiter,
            delimiter,
            width,
            places: usize::MAX,
            has_row_names: false,
            is_framed: false,
            header: Vec::new(),
            header_text: None,
            has_numbers: true,
            looks_numeric: false,
            underline: None,
            is_headerless: false,
        }
    }

    /// Rows like `row`, without a header.
    pub(super) fn like(row: &Line) -> Self {
        // Typed input mixes tabs and spaces, so two bare numbers may have either between them.
        let is_digits = |cell: &&[u8]| !cell.is_empty() && cell.iter().all(u8::is_ascii_digit);
        let is_typed =
            row.delimiter == b'\t' && row.width() == 2 && row.cells().iter().all(is_digits);
        Self {
            delimiter: if is_typed { BLANKS } else { row.delimiter },
            places: row.places,
            looks_numeric: row.has_numbers_at(0),
            is_framed: row.is_framed,
            ..Self::bare(row.delimiter, row.width().max(2))
        }
    }

    /// Rows under `header`, the first of which is `row`.
    pub(super) fn under(
        header: &Line,
        row: Option<&Line>,
        has_numbers: bool,
    ) -> Result<Self, Fault> {
        let row = row.map(|row| laid_out(header, row)).transpose()?;
        let row = row.as_ref().filter(|row| row.width() > 1).unwrap_or(header);
        // Among names, a word before them may as well be a node.
        let has_row_names = has_row_names(header, row)
            && (has_numbers || is_number(row.cells()[0]) || row.has_numbers_at(1));
        let places = header.places + usize::from(has_row_names);
        Ok(Self {
            places: if row.may_be_split(header) { places } else { places.max(row.places) },
            looks_numeric: row.has_numbers_at(0),
            has_row_names,
            is_framed: row.is_framed && header.is_framed,
            header: header.written.clone(),
            header_text: Some(trim(&header.text).to_vec()),
            ..Self::bare(row.delimiter, header.width())
        })
    }

    /// Whether `above` has the shape of a header for `row`.
    pub(super) fn fits(above: &Line, row: &Line) -> bool {
        let width = above.width() + usize::from(has_row_names(above, row));
        above.width() > 1 && (row.delimiter != BLANKS || width == row.width())
    }

    /// The same for columns that hold `nodes`. A name may have a space in it.
    pub(super) fn of(mut self, nodes: NodeKind) -> Self {
        if !matches!(nodes, NodeKind::Numbers) {
            (self.delimiter, self.has_numbers) = (self.separator, false);
        }
        self
    }

    pub(super) fn read(&self, shape: &Shape, chunk: &Chunk, sink: &mut impl Sink) -> Result<()> {
        let Shape { columns, .. } = shape;
        let (mut rest, mut line, mut next_try) = (&chunk.text[..], chunk.line, 0);
        let (mut written, mut cells) = (Vec::new(), Vec::new());
        let may_be_plain = !self.has_row_names && !self.is_framed && columns.chosen.len() == 2;
        loop {
            if may_be_plain && line >= next_try {
                let taken = self.take_plain(columns, &mut rest, line, sink);
                line += taken;
                next_try = line + if taken == 0 { ROWS_BETWEEN_TRIES } else { 0 };
            }
            let may_be_comment =
                !rest.first().is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'"');
            if may_be_comment
                && let Some((len, with_end)) = first_line(rest)
                && let Some(words) = comment(&rest[..len])
            {
                if !self.is_headerless {
                    self.check_order(columns, words).map_err(|fault| shape.error(line, fault))?;
                }
                if let Err(fault) = self.check_comment(columns, &rest[..len]) {
                    sink.bad_row(shape.error(line, fault));
                }
                (rest, line) = (&rest[with_end..], line + 1);
                continue;
            }
            let Some(record) = split(rest, self.delimiter, &mut written) else { return Ok(()) };
            // Among names, `U,V` under `u,v` is a row.
            let is_header = self.header_text.as_deref().is_some_and(|header| {
                let text = trim(record.text);
                header.eq_ignore_ascii_case(text) && (self.has_numbers || header == text)
            });
            // Among names, a rule that stands between the rows is one of them.
            let may_be_frame = !self.has_numbers
                && (self.underline == Some(line)
                    || is_frame(record.text) && (self.is_framed || !is_rule(record.text)));
            let is_doubtful = is_header || may_be_frame;
            let lacks_index =
                is_header && columns.names.first().is_some_and(|it| names::is_index(it));
            if !lacks_index
                && let Err(fault) =
                    self.pick(columns, record, &written, &mut cells).and_then(|whole| {
                        Row { line, cells: &cells, whole }.pass(record.text, is_doubtful, sink)
                    })
                && !is_doubtful
                && !self.is_no_row(record, &written)
            {
                if record.lines > 1 && !record.is_well_quoted {
                    return Err(shape.error(line, fault));
                }
                self.check_order(columns, record.text).map_err(|fault| shape.error(line, fault))?;
                sink.bad_row(shape.error(line, fault));
            }
            (rest, line) = (&rest[record.len..], line + record.lines);
        }
    }

    /// Passes the plain rows that `rest` starts with by a short cut, and returns their number.
    fn take_plain(
        &self,
        columns: &Columns,
        rest: &mut &[u8],
        line: u64,
        sink: &mut impl Sink,
    ) -> u64 {
        let pair = [columns.chosen[0], columns.chosen[1]];
        if self.width == 2 && sink.takes_plain_names() {
            return plain::take_names(self, pair, rest, |rows| sink.plain_names(rows));
        }
        let Some((pairs, max)) = sink.plain_pairs() else { return 0 };
        let before = pairs.len();
        *rest = plain::take_rows(self, pair, rest, max, pairs);
        let taken = pairs.len() - before;
        sink.took_plain_pairs(line);
        taken as u64
    }

    /// Picks the chosen `cells` from those `written`, and returns the whole row.
    #[inline(always)]
    fn pick<'a, 'row>(
        &self,
        columns: &Columns,
        record: Record<'a>,
        written: &'row [Written<'a>],
        cells: &mut Vec<Cell<'a>>,
    ) -> Result<Whole<'row>, Fault> {
        let lacks_frame = self.is_framed && !trim(record.text).starts_with(b"|");
        let whole = written.get(usize::from(self.is_framed && !lacks_frame)..).unwrap_or_default();
        let own = whole.get(self.has_row_names.into()..).unwrap_or_default();
        // Between blanks, a missing cell would shift the others without a trace.
        let is_short = self.delimiter == BLANKS && self.width > 2 && own.len() < self.width;
        if !record.is_well_quoted || record.len > LINE_LIMIT || own.len() > self.width || is_short {
            return Err(self.misshapen(record, own.len()));
        } else if record.places > self.places && self.may_be_shifted(columns, own) {
            return Err(self.misshapen(record, record.places));
        }
        cells.clear();
        for &column in &columns.chosen {
            let cell = own.get(column).copied().unwrap_or(Written(b""));
            // Semicolons are what spreadsheets use where the comma is the decimal mark.
            let groups = self.delimiter == b',' || self.delimiter != b';' && cell.0.contains(&b'"');
            let commas = if groups { Commas::GroupDigits } else { Commas::Ambiguous };
            cells.push(Cell { text: cell.text(), commas });
        }
        Ok(Whole::Cells(whole))
    }

    /// Whether a row that ends in a stray comma could also be read with an empty last cell.
    fn may_be_shifted(&self, columns: &Columns, cells: &[Written]) -> bool {
        self.delimiter == b',' && !cells.is_empty() && !columns.chosen.contains(&(self.width - 1))
    }

    #[cold]
    fn misshapen(&self, record: Record, cells: usize) -> Fault {
        let (row, width) = (quoted(record.text), self.width);
        Fault::from(match self.delimiter {
            _ if record.len > LINE_LIMIT => TOO_LONG.to_owned(),
            _ if !record.is_well_quoted => format!(
                "{row} has a quote that is not closed at the end of its cell; \
                 a quote inside a quoted cell is written twice"
            ),
            b',' => format!(
                "{row} has {cells} cells where {width} are expected; \
                 a cell with a comma in it needs quotes"
            ),
            _ => format!("{row} has {cells} cells where {width} are expected"),
        })
    }

    /// Whether nodes may be text, and yet the first row starts with two numbers.
    pub(super) fn has_numbered_names(&self) -> bool {
        self.looks_numeric && !self.has_numbers
    }

    /// Fails if a comment may be a row whose first cell starts with `#`.
    pub(super) fn check_comment(&self, columns: &Columns, comment: &[u8]) -> Result<(), Fault> {
        let delimiter = if self.has_numbered_names() { BLANKS } else { self.separator };
        if !is_tight(comment, delimiter) || self.header_text.as_deref() == trim(comment).get(1..) {
            return Ok(());
        }
        let (line, mut cells) = ([comment, b"\n"].concat(), Vec::new());
        split(&line, self.delimiter, &mut cells);
        let holds_node = |&column: &usize| {
            let cell = cells.get(column + usize::from(self.has_row_names));
            cell.is_some_and(|cell| {
                !self.has_numbers && cells.len() <= self.width || is_number(&cell.text())
            })
        };
        let is_row = columns.chosen[..2].iter().all(holds_node);
        if is_row { Err(Fault::comment_or_row(comment)) } else { Ok(()) }
    }

    /// Fails if a line that is no row is the header of a joined file, with its columns elsewhere.
    fn check_order(&self, columns: &Columns, text: &[u8]) -> Result<(), Fault> {
        let line = (!names::roles_in(text).contains(&0)).then(|| Line::of(0, text)).flatten();
        let moved = line.filter(|line| line.width() <= self.width).filter(|line| {
            let (cells, own) = (line.cells(), [columns.chosen[0], columns.chosen[1]]);
            cells != columns.names && names::known(&cells).is_some_and(|pair| pair != own)
        });
        let reason =
            "is another header, with its columns in another order; take the files one by one";
        moved.map_or(Ok(()), |_| Err(format!("{} {reason}", quoted(trim(text))).into()))
    }

    /// Whether a record that could not be read is empty, a frame, or a comment that a spreadsheet
    /// has quoted.
    fn is_no_row(&self, record: Record, cells: &[Written]) -> bool {
        let is_comment = matches!(cells, [cell] if cell.text().starts_with(b"# "));
        record.is_well_quoted && (cells.is_empty() || is_comment)
            || trim(record.text).is_empty()
            || is_frame(record.text) && (self.has_numbers || cells.len() != self.width)
    }
}

/// The first `row` in its cells. The header's delimiter holds, unless the row has only another, or
/// that is spaces and the row is plainly laid out by another.
fn laid_out(header: &Line, row: &Line) -> Result<Line, Fault> {
    let Some(alike) = row.under(header.delimiter).filter(|alike| alike.width() > 1) else {
        return Ok(row.clone());
    };
    let is_cut = |cell: &Vec<u8>| [cell.first(), cell.last()].contains(&Some(&row.delimiter));
    let fits_spaces = alike.width() == header.width() && !alike.written.iter().any(is_cut);
    match row.delimiter {
        _ if header.delimiter != BLANKS || row.delimiter == BLANKS => Ok(alike),
        b'\t' => Ok(row.clone()),
        _ if row.has_numbers_at(0) => Ok(row.clone()),
        _ if row.width() != header.width() => Ok(alike),
        _ if !fits_spaces => Ok(row.clone()),
        other => Err(Fault::from(format!(
            "{} may be split at its spaces, as the header is, or at `{}`; \
             give both one delimiter, or quote the names",
            quoted(&row.text),
            char::from(other)
        ))),
    }
}

fn has_row_names(header: &Line, row: &Line) -> bool {
    let is_quoted = |line: &Line| line.text.starts_with(b"\"");
    is_quoted(header) && is_quoted(row) && row.width() == header.width() + 1
}
