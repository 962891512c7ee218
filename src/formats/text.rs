//! Answers as text: the judge's format, CSV, TSV and JSON Lines.

use super::digits::{GRID_LEN, SHORT, push_grid, push_number};
use super::kept::{KeptForm, VALUE};
use super::{Batch, Encoded, Field, Format, Schema};
use crate::{Cell, Choice};

/// About how long a row of CSV is, and a position of a route.
const ROW_BYTES: usize = 24;
const POSITION_BYTES: usize = 7;
const GRID_ROWS: usize = GRID_LEN / 4;

/// The text of a batch, made as its answers come in, while those are still in the cache.
pub(crate) struct Printer<'a> {
    style: Style,
    schema: &'a Schema,
    batch: &'a Batch,
    rows: usize,
    text: Vec<u8>,
}

impl<'a> Printer<'a> {
    /// `None` unless the format is text.
    pub fn new(schema: &'a Schema, batch: &'a Batch) -> Option<Self> {
        let (style, Batch { pairs, routes, kept, .. }) = (Style::of(schema)?, batch);
        let mut text = schema.spare.take().unwrap_or_default();
        text.clear();
        text.reserve(
            pairs.len() * ROW_BYTES + routes.items.len() * POSITION_BYTES + kept.items.len(),
        );
        Some(Self { style, schema, batch, rows: 0, text })
    }

    /// Takes the answers of the next rows.
    pub fn push(&mut self, cells: &[Cell]) {
        for cells in cells.chunks(GRID_ROWS) {
            self.style.push_rows(&mut self.text, self.schema, self.batch, self.rows, cells);
            self.rows += cells.len();
        }
    }

    pub fn finish(self) -> Encoded {
        Encoded::Text(self.text)
    }
}

/// The punctuation of one text format.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Judge,
    Separated(u8),
    Json,
}

impl Style {
    pub fn of(schema: &Schema) -> Option<Self> {
        match (schema.kept.as_ref().map(|kept| &kept.form), schema.format) {
            (Some(KeptForm::Delimited(text)), _) => Some(Self::Separated(text.separator)),
            (_, Format::Judge) => Some(Self::Judge),
            (_, Format::Csv) => Some(Self::Separated(b',')),
            (_, Format::Tsv) => Some(Self::Separated(b'\t')),
            (_, Format::Jsonl) => Some(Self::Json),
            (_, Format::Parquet | Format::Npy) => None,
        }
    }

    pub fn header(self, schema: &Schema) -> Vec<u8> {
        let Self::Separated(separator) = self else { return Vec::new() };
        let mut header = match schema.kept.as_ref().map(|kept| &kept.form) {
            Some(KeptForm::Delimited(text)) if text.header.is_empty() => return Vec::new(),
            Some(KeptForm::Delimited(text)) => text.header.clone(),
            _ => schema
                .pair_names()
                .iter()
                .flat_map(|name| name.bytes().chain([separator]))
                .collect(),
        };
        header.extend(schema.field_names().flat_map(|name| name.bytes().chain([separator])));
        header.pop();
        header.push(b'\n');
        header
    }

    /// Appends the rows of `batch` from the `first` on, whose answers are `cells`.
    fn push_rows(
        self,
        text: &mut Vec<u8>,
        schema: &Schema,
        batch: &Batch,
        first: usize,
        cells: &[Cell],
    ) {
        // The default columns mostly hold only short numbers, which print faster together.
        if let (Self::Separated(separator), [Field::Distance, Field::Ways]) =
            (self, &schema.fields[..])
        {
            let (mut lines, mut are_short) = ([[0; 4]; GRID_ROWS], true);
            for (line, (&(n, k), cell)) in
                lines.iter_mut().zip(batch.pairs[first..].iter().zip(cells))
            {
                are_short &= cell.is_reachable()
                    & (cell.distance.max(cell.ways).max(n.max(k).into()) < SHORT);
                *line = [n, k, cell.distance as u32, cell.ways as u32];
            }
            if are_short && schema.kept.is_none() {
                return push_grid(text, &lines[..cells.len()], separator);
            } else if are_short && !batch.kept.items.is_empty() {
                return (first..).zip(cells).for_each(|(row, cell)| {
                    text.extend_from_slice(batch.kept.get(row));
                    push_distance(text, cell.distance, separator);
                    push_number(text, cell.ways, b'\n');
                });
            }
        }
        (first..).zip(cells).for_each(|(row, &cell)| self.push_row(text, schema, batch, row, cell));
    }

    /// Every value is followed by the separator, and the last one is taken back at the end.
    #[inline(always)]
    fn push_row(self, text: &mut Vec<u8>, schema: &Schema, batch: &Batch, row: usize, cell: Cell) {
        let ((n, k), route) = (batch.pairs[row], batch.routes.get(row));
        match (self, batch.kept.get(row)) {
            (Self::Judge, _) => {}
            (_, []) => {
                text.extend((self == Self::Json).then_some(b'{'));
                for (name, node) in schema.pair_names().into_iter().zip([n, k]) {
                    self.push_key(text, name);
                    push_node(text, node, self.separator());
                }
            }
            (Self::Separated(_), kept) => text.extend_from_slice(kept),
            (Self::Json, kept) => {
                let mut fields = schema.fields.iter();
                for piece in kept.split(|&byte| byte == VALUE) {
                    text.extend_from_slice(piece);
                    if let Some(&field) = fields.next() {
                        self.push_value(text, field, cell, route);
                        text.pop();
                    }
                }
                return text.push(b'\n');
            }
        }
        for &field in &schema.fields {
            if self == Self::Json {
                self.push_key(text, field.name());
            }
            self.push_value(text, field, cell, route);
        }
        text.pop();
        if self == Self::Json {
            text.push(b'}');
        }
        text.push(b'\n');
    }

    #[inline(always)]
    fn separator(self) -> u8 {
        match self {
            Self::Judge => b'\n',
            Self::Separated(separator) => separator,
            Self::Json => b',',
        }
    }

    #[inline(always)]
    fn push_key(self, text: &mut Vec<u8>, name: &str) {
        if self == Self::Json {
            [b"\"", name.as_bytes(), b"\":"]
                .into_iter()
                .for_each(|part| text.extend_from_slice(part));
        }
    }

    /// Appends a field's value and the separator.
    #[inline(always)]
    fn push_value(self, text: &mut Vec<u8>, field: Field, cell: Cell, route: &[u32]) {
        match field {
            Field::Ways => return push_number(text, cell.ways, self.separator()),
            Field::Distance if cell.is_reachable() => {
                return push_distance(text, cell.distance, self.separator());
            }
            Field::Distance => text.extend_from_slice(match self {
                Self::Judge => b"-1",
                Self::Json => b"null",
                Self::Separated(b' ') => b"\"\"",
                Self::Separated(_) => b"",
            }),
            Field::Route => {
                let (open, joiner, close) = match self {
                    Self::Json => ("[", b',', "]"),
                    Self::Separated(b' ') => ("\"", b' ', "\""),
                    _ => ("", b' ', ""),
                };
                text.extend(open.bytes());
                route.iter().for_each(|&node| push_node(text, node, joiner));
                text.truncate(text.len() - usize::from(!route.is_empty()));
                text.extend(close.bytes());
            }
        }
        text.push(self.separator());
    }
}

/// The one place where a node is spelled, the grid of short numbers aside.
#[inline(always)]
fn push_node(text: &mut Vec<u8>, node: u32, after: u8) {
    push_number(text, node.into(), after);
}

/// The same for a distance.
#[inline(always)]
fn push_distance(text: &mut Vec<u8>, distance: u64, after: u8) {
    push_number(text, distance, after);
}
