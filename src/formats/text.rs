//! Answers as text: the judge's format, CSV, TSV and JSON Lines.

use super::cells::{push_cell, push_json_string};
use super::digits::{GRID_LEN, SHORT, push_decimal, push_grid, push_integer, push_number};
use super::kept::VALUE;
use super::style::Style;
use super::{Batch, Column, Encoded, Field, Schema};
use crate::cells::Cell;
use crate::error::Result;
use crate::graph::{NameKind, Names};
use crate::support::choice::Choice;
use crate::table::Array;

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
            if !self.push_default_rows(cells)? {
                (self.rows..).zip(cells).try_for_each(|(row, &cell)| self.push_row(row, cell))?;
            }
            self.rows += cells.len();
        }
        Ok(())
    }

    pub fn finish(self) -> Encoded {
        Encoded::Text(self.text)
    }

    /// Prints the rows and returns `true` if they have the default columns, and whole distances.
    fn push_default_rows(&mut self, cells: &[Cell]) -> Result<bool> {
        let Self { style, schema, batch, decimals, .. } = *self;
        let (
            Style::Separated(separator),
            [Column::Field(Field::Distance), Column::Field(Field::Ways)],
            0,
        ) = (style, &schema.columns[..], decimals)
        else {
            return Ok(false);
        };
        let is_short = |cell: &Cell| cell.is_reachable() & (cell.distance.max(cell.ways) < SHORT);
        if batch.kept.items.is_empty()
            && cells.iter().fold(true, |all, cell| all & is_short(cell))
            && self.push_grid(cells, separator)
        {
            return Ok(true);
        }
        for (row, cell) in (self.rows..).zip(cells) {
            match batch.kept.get(row) {
                [] => self.push_pair(row)?,
                kept => self.text.extend_from_slice(kept),
            }
            match cell.is_reachable() {
                true => push_number(&mut self.text, cell.distance, separator),
                false => self.push_figure(None, 0),
            }
            push_number(&mut self.text, cell.ways, b'\n');
        }
        Ok(true)
    }

    /// The same for short numbers, which print faster together, if the names are such too.
    fn push_grid(&mut self, cells: &[Cell], separator: u8) -> bool {
        let (NameKind::Counted, Ok(first @ ..SHORT)) =
            (self.names.kind, u64::try_from(self.names.first))
        else {
            return false;
        };
        let (mut lines, mut highest) = ([[0; 4]; GRID_ROWS], 0);
        let rows = self.batch.pairs[self.rows..].iter().zip(cells);
        for (line, (&(n, k), cell)) in lines.iter_mut().zip(rows) {
            *line = [n + first as u32, k + first as u32, cell.distance as u32, cell.ways as u32];
            highest = highest.max(line[0]).max(line[1]);
        }
        let are_short = u64::from(highest) < SHORT;
        if are_short {
            push_grid(&mut self.text, &lines[..cells.len()], separator);
        }
        are_short
    }

    /// Every value is followed by the separator, and the last one is taken back at the end.
    #[inline(always)]
    fn push_row(&mut self, row: usize, cell: Cell) -> Result<()> {
        let Self { style, schema, batch, .. } = *self;
        match (style, batch.kept.get(row)) {
            (Style::Judge, _) => {}
            (_, []) => self.push_pair(row)?,
            (Style::Separated(_), kept) => self.text.extend_from_slice(kept),
            (Style::Json, kept) => {
                let mut columns = schema.columns.iter();
                for piece in kept.split(|&byte| byte == VALUE) {
                    self.text.extend_from_slice(piece);
                    if let Some(&column) = columns.next() {
                        self.push_value(column, row, cell)?;
                        self.text.pop();
                    }
                }
                self.text.push(b'\n');
                return Ok(());
            }
        }
        for &column in &schema.columns {
            if style == Style::Json {
                self.push_key(column.name());
            }
            self.push_value(column, row, cell)?;
        }
        self.text.pop();
        self.text.extend((style == Style::Json).then_some(b'}'));
        self.text.push(b'\n');
        Ok(())
    }

    #[inline(always)]
    fn push_pair(&mut self, row: usize) -> Result<()> {
        self.text.extend((self.style == Style::Json).then_some(b'{'));
        for (name, node) in self.schema.ends.iter().zip(<[u32; 2]>::from(self.batch.pairs[row])) {
            self.push_key(name);
            self.push_node(node, self.style, self.style.separator())?;
        }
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

    /// Appends a column's value and the separator.
    #[inline(always)]
    fn push_value(&mut self, column: Column, row: usize, cell: Cell) -> Result<()> {
        let (batch, after) = (self.batch, self.style.separator());
        match column {
            Column::Field(Field::Ways) => push_number(&mut self.text, cell.ways, after),
            Column::Field(Field::Distance) => {
                let distance = cell.is_reachable().then_some(cell.distance.into());
                self.push_figure(distance, self.decimals);
            }
            Column::Field(Field::Route) => {
                self.push_route(batch.routes.get(row))?;
                self.text.push(after);
            }
            Column::Field(Field::Moves) => {
                self.push_list(self.style, batch.moves.get(row), |printer, index, joiner| {
                    printer.push_word(&printer.schema.move_names[usize::from(index)], joiner);
                    Ok(())
                })?;
                self.text.push(after);
            }
            Column::Field(Field::Next) => match (batch.routes.get(row).get(1), self.style) {
                (Some(&next), style) => self.push_node(next, style, after)?,
                // A node's name may be the judge's -1.
                (None, Style::Judge) => self.text.push(after),
                (None, _) => self.push_figure(None, 0),
            },
            Column::Centrality(index) => self.push_float(batch.centrality(index, row)),
            Column::Verdict => self.push_word(batch.grade(row).verdict.name(), after),
            Column::Figure(it) => self.push_figure(batch.figure(it, row), it.places(self.decimals)),
        }
        Ok(())
    }

    #[inline(always)]
    fn push_figure(&mut self, units: Option<u128>, places: u8) {
        let after = self.style.separator();
        match units {
            Some(units) => push_decimal(&mut self.text, units, places, after),
            None => self.text.extend(self.style.missing().iter().chain([&after])),
        }
    }

    fn push_float(&mut self, value: f64) {
        self.text.extend(format!("{value:?}").bytes().chain([self.style.separator()]));
    }

    /// A word of our own needs no escapes.
    fn push_word(&mut self, word: &str, after: u8) {
        let quote = (self.style == Style::Json).then_some(b'"');
        self.text.extend(quote.into_iter().chain(word.bytes()).chain(quote).chain([after]));
    }

    #[inline(always)]
    fn push_list<T: Copy>(
        &mut self,
        style: Style,
        items: &[T],
        push: impl Fn(&mut Self, T, u8) -> Result<()>,
    ) -> Result<()> {
        let (open, joiner, close) = style.list();
        self.text.extend_from_slice(open);
        items.iter().try_for_each(|&item| push(self, item, joiner))?;
        self.text.truncate(self.text.len() - usize::from(!items.is_empty()));
        self.text.extend_from_slice(close);
        Ok(())
    }

    /// Text names may hold spaces, so a route of them is a JSON array in any style.
    fn push_route(&mut self, route: &[u32]) -> Result<()> {
        let has_text = self.names.kind == NameKind::Text;
        let style = if has_text { Style::Json } else { self.style };
        let start = self.text.len();
        self.push_list(style, route, |printer, node, joiner| {
            printer.push_node(node, style, joiner)
        })?;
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
            (None, Style::Judge) => {
                push_cell(text, names.key(node)?, after, true);
                text.push(after);
            }
            (None, Style::Json) => {
                push_json_string(text, names.key(node)?);
                text.push(after);
            }
        }
        Ok(())
    }
}
