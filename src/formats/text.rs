//! Answers as text: the judge's format, CSV, TSV and JSON Lines.

use super::cells::{push_cell, push_json_string};
use super::digits::{GRID_LEN, SHORT, push_decimal, push_grid, push_integer, push_number};
use super::kept::VALUE;
use super::style::Style;
use super::{Batch, Encoded, Field, Schema};
use crate::graph::{NameKind, Names};
use crate::table::Array;
use crate::{Cell, Choice, Result};

/// About how long a row of CSV is, and a position of a route.
const ROW_BYTES: usize = 24;
const POSITION_BYTES: usize = 7;
const GRID_ROWS: usize = GRID_LEN / 4;

/// The text of a batch, made as its answers come in, while those are still in the cache.
pub(crate) struct Printer<'a> {
    style: Style,
    schema: &'a Schema,
    names: Names<Array<'a>>,
    decimals: u8,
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
        let (names, decimals) = (schema.table.names(), schema.table.decimals());
        Some(Self { style, schema, names, decimals, batch, rows: 0, text })
    }

    /// Takes the answers of the next rows. It fails if a name in the table is damaged.
    pub fn push(&mut self, cells: &[Cell]) -> Result<()> {
        for cells in cells.chunks(GRID_ROWS) {
            if !self.push_short_rows(cells) {
                (self.rows..).zip(cells).try_for_each(|(row, &cell)| self.push_row(row, cell))?;
            }
            self.rows += cells.len();
        }
        Ok(())
    }

    pub fn finish(self) -> Encoded {
        Encoded::Text(self.text)
    }

    /// The default columns mostly hold only short numbers, which print faster together. Returns
    /// whether they do here.
    fn push_short_rows(&mut self, cells: &[Cell]) -> bool {
        let Self { schema, batch, names, text, .. } = self;
        let (Style::Separated(separator), [Field::Distance, Field::Ways], 0) =
            (self.style, &schema.fields[..], self.decimals)
        else {
            return false;
        };
        let is_short = |cell: &Cell| cell.is_reachable() & (cell.distance.max(cell.ways) < SHORT);
        if !cells.iter().fold(true, |all, cell| all & is_short(cell)) {
            return false;
        }
        if !batch.kept.items.is_empty() {
            for (row, cell) in (self.rows..).zip(cells) {
                text.extend_from_slice(batch.kept.get(row));
                push_number(text, cell.distance, separator);
                push_number(text, cell.ways, b'\n');
            }
            return true;
        }
        let (NameKind::Counted, Ok(first @ ..SHORT)) = (names.kind, u64::try_from(names.first))
        else {
            return false;
        };
        let (mut lines, mut highest) = ([[0; 4]; GRID_ROWS], 0);
        for (line, (&(n, k), cell)) in
            lines.iter_mut().zip(batch.pairs[self.rows..].iter().zip(cells))
        {
            *line = [n + first as u32, k + first as u32, cell.distance as u32, cell.ways as u32];
            highest = highest.max(line[0]).max(line[1]);
        }
        let are_short = u64::from(highest) < SHORT;
        if are_short {
            push_grid(text, &lines[..cells.len()], separator);
        }
        are_short
    }

    /// Every value is followed by the separator, and the last one is taken back at the end.
    #[inline(always)]
    fn push_row(&mut self, row: usize, cell: Cell) -> Result<()> {
        let Self { style, schema, batch, .. } = *self;
        match (style, batch.kept.get(row)) {
            (Style::Judge, _) => {}
            (_, []) => {
                let ((n, k), [source, target]) = (batch.pairs[row], schema.pair_names());
                self.text.extend((style == Style::Json).then_some(b'{'));
                self.push_key(source);
                self.push_node(n, style, style.separator())?;
                self.push_key(target);
                self.push_node(k, style, style.separator())?;
            }
            (Style::Separated(_), kept) => self.text.extend_from_slice(kept),
            (Style::Json, kept) => {
                let mut fields = schema.fields.iter();
                for piece in kept.split(|&byte| byte == VALUE) {
                    self.text.extend_from_slice(piece);
                    if let Some(&field) = fields.next() {
                        self.push_value(field, row, cell)?;
                        self.text.pop();
                    }
                }
                self.text.push(b'\n');
                return Ok(());
            }
        }
        for &field in &schema.fields {
            if style == Style::Json {
                self.push_key(field.name());
            }
            self.push_value(field, row, cell)?;
        }
        self.text.pop();
        self.text.extend((style == Style::Json).then_some(b'}'));
        self.text.push(b'\n');
        Ok(())
    }

    #[inline(always)]
    fn push_key(&mut self, name: &str) {
        if self.style == Style::Json {
            [b"\"", name.as_bytes(), b"\":"]
                .into_iter()
                .for_each(|part| self.text.extend_from_slice(part));
        }
    }

    /// Appends a field's value and the separator.
    #[inline(always)]
    fn push_value(&mut self, field: Field, row: usize, cell: Cell) -> Result<()> {
        let after = self.style.separator();
        match field {
            Field::Ways => push_number(&mut self.text, cell.ways, after),
            Field::Distance => {
                self.push_figure(cell.is_reachable().then_some(cell.distance), self.decimals);
            }
            Field::Route => {
                self.push_route(self.batch.routes.get(row))?;
                self.text.push(after);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn push_figure(&mut self, units: Option<u64>, places: u8) {
        let after = self.style.separator();
        match units {
            Some(units) => push_decimal(&mut self.text, units.into(), places, after),
            None => self.text.extend(self.style.missing().iter().chain([&after])),
        }
    }

    /// Text names may hold spaces, so a route of them is a JSON array in any style.
    fn push_route(&mut self, route: &[u32]) -> Result<()> {
        let has_text = self.names.kind == NameKind::Text;
        let style = if has_text { Style::Json } else { self.style };
        let (start, (open, joiner, close)) = (self.text.len(), style.list());
        self.text.extend_from_slice(open);
        route.iter().try_for_each(|&node| self.push_node(node, style, joiner))?;
        self.text.truncate(self.text.len() - usize::from(!route.is_empty()));
        self.text.extend_from_slice(close);
        if let (true, Style::Separated(separator)) = (has_text, self.style) {
            let array = self.text.split_off(start);
            push_cell(&mut self.text, &array, separator, true);
        }
        Ok(())
    }

    /// The one place where a node is spelled, the grid of short numbers aside.
    #[inline(always)]
    fn push_node(&mut self, node: u32, style: Style, after: u8) -> Result<()> {
        let Self { names, text, schema, .. } = self;
        match (names.integer(node)?, style) {
            (Some(name), _) => push_integer(text, name, after),
            (None, Style::Separated(separator)) => {
                push_cell(text, names.key(node)?, separator, schema.verbatim);
                text.push(after);
            }
            (None, _) => {
                push_json_string(text, names.key(node)?);
                text.push(after);
            }
        }
        Ok(())
    }
}
