//! Columns as text: the judge's format, CSV, TSV and JSON Lines.

use std::ops::Range;

use super::cells::{push_cell, push_json_string};
use super::digits::{GRID_LEN, SHORT, push_decimal, push_grid, push_integer, push_number};
use super::kept::VALUE;
use super::style::Style;
use super::{Column, Encoded, KeptRows, Lists, Scale, Schema, Values};
use crate::error::Result;
use crate::graph::{NameKind, Names};
use crate::table::Array;

/// About how long a row of CSV is, and an item of a list.
const ROW_BYTES: usize = 24;
const ITEM_BYTES: usize = 7;
const GRID_ROWS: usize = GRID_LEN / 4;

/// Prints rows into one buffer. It takes a few rows at a time, so that their columns can be made
/// and printed without leaving the cache.
pub(crate) struct Printer<'a> {
    style: Style,
    schema: &'a Schema,
    names: Names<Array<'a>>,
    /// In JSON, the text before each column's value, such as `"ways":`.
    json_keys: Vec<Vec<u8>>,
    /// For each row, any text that stands in place of its key columns.
    kept: &'a Lists<u8>,
    /// How many rows earlier calls have printed.
    printed: usize,
    text: Vec<u8>,
}

/// The commonest columns, which have a loop of their own: two nodes and two whole numbers.
struct PlainRows<'a> {
    nodes: [&'a [u32]; 2],
    /// One of these may be [`Values::MISSING`].
    wholes: &'a [u64],
    counts: &'a [u64],
}

impl<'a> PlainRows<'a> {
    fn of(columns: &'a [Column]) -> Option<Self> {
        match <&[Column; 4]>::try_from(columns).ok()?.each_ref().map(|column| &column.values) {
            [
                Values::Nodes(first),
                Values::Nodes(second),
                Values::Decimals(wholes, Scale { places: 0, .. }),
                Values::Counts(counts),
            ] => Some(Self { nodes: [first, second], wholes, counts }),
            _ => None,
        }
    }

    fn slice(&self, rows: Range<usize>) -> Self {
        let nodes = self.nodes.map(|nodes| &nodes[rows.clone()]);
        Self { nodes, wholes: &self.wholes[rows.clone()], counts: &self.counts[rows] }
    }
}

impl<'a> Printer<'a> {
    /// `None` unless the format is text. It makes room for `rows`, whose lists have `items` in all.
    pub fn new(schema: &'a Schema, kept: &'a KeptRows, rows: usize, items: usize) -> Option<Self> {
        let style = Style::of(schema)?;
        let mut text = schema.spare.take().unwrap_or_default();
        text.clear();
        text.reserve(rows * ROW_BYTES + items * ITEM_BYTES + kept.text.items.len());
        let json_key = |column: &Column| {
            let mut key = Vec::new();
            push_json_string(&mut key, column.name.as_bytes());
            key.push(b':');
            key
        };
        let json_keys =
            schema.columns.iter().filter(|_| style == Style::Json).map(json_key).collect();
        let names = schema.table.names();
        Some(Self { style, schema, names, json_keys, kept: &kept.text, printed: 0, text })
    }

    /// Prints the next rows. It fails if a name in the table is damaged.
    pub fn push(&mut self, columns: &[Column]) -> Result<()> {
        let rows = Column::rows(columns);
        match (self.style, self.schema.key_len, PlainRows::of(columns)) {
            (Style::Separated(separator), 2, Some(plain)) => {
                for first in (0..rows).step_by(GRID_ROWS) {
                    let some = plain.slice(first..rows.min(first + GRID_ROWS));
                    if !(self.kept.items.is_empty() && self.push_grid(&some, separator)) {
                        self.push_plain_rows(&some, self.printed + first, separator)?;
                    }
                }
            }
            _ => (0..rows).try_for_each(|row| self.push_row(columns, row))?,
        }
        self.printed += rows;
        Ok(())
    }

    pub fn finish(self) -> Encoded {
        Encoded::Text(self.text)
    }

    /// `first` is the number of the first row among all that this printer gets.
    fn push_plain_rows(&mut self, rows: &PlainRows, first: usize, separator: u8) -> Result<()> {
        let (style, kept) = (Style::Separated(separator), self.kept);
        for (row, (&whole, &count)) in rows.wholes.iter().zip(rows.counts).enumerate() {
            match kept.get(first + row) {
                [] => {
                    self.push_node(rows.nodes[0][row], style, separator)?;
                    self.push_node(rows.nodes[1][row], style, separator)?;
                }
                kept => self.text.extend_from_slice(kept),
            }
            self.push_decimal(Values::present(whole), 0, style, separator);
            push_number(&mut self.text, count, b'\n');
        }
        Ok(())
    }

    /// Prints the rows in vectors, if every name and number in them is below [`SHORT`]. Returns
    /// whether it did.
    fn push_grid(&mut self, rows: &PlainRows, separator: u8) -> bool {
        let (NameKind::Counted, Ok(first_name @ ..SHORT)) =
            (self.names.kind, u64::try_from(self.names.first))
        else {
            return false;
        };
        let numbers = rows.wholes.iter().zip(rows.counts);
        if numbers.clone().fold(0, |bits, (whole, count)| bits | whole | count) > u32::MAX.into() {
            return false;
        }
        let name = |node: u32| node + first_name as u32;
        let mut lines = [[0; 4]; GRID_ROWS];
        let lines = &mut lines[..rows.counts.len()];
        let pairs = rows.nodes[0].iter().zip(rows.nodes[1]);
        for (line, ((&n, &k), (&whole, &count))) in lines.iter_mut().zip(pairs.zip(numbers)) {
            *line = [name(n), name(k), whole as u32, count as u32];
        }
        let are_short =
            lines.as_flattened().iter().fold(true, |all, &it| all & (it < SHORT as u32));
        if are_short {
            push_grid(&mut self.text, lines, separator);
        }
        are_short
    }

    /// Every value is followed by the separator, and the last separator is then taken back.
    #[inline(always)]
    fn push_row(&mut self, columns: &[Column], row: usize) -> Result<()> {
        let Self { style, schema, kept, .. } = *self;
        let first_column = match (style, kept.get(self.printed + row)) {
            (Style::Judge, _) => schema.key_len,
            (_, []) => 0,
            (Style::Separated(_), kept) => {
                self.text.extend_from_slice(kept);
                schema.key_len
            }
            (Style::Json, kept) => return self.push_record(kept, &columns[schema.key_len..], row),
        };
        let (is_json, separator) = (style == Style::Json, style.separator());
        if is_json {
            self.text.push(b'{');
        }
        for (index, column) in (first_column..).zip(&columns[first_column..]) {
            if is_json {
                self.text.extend_from_slice(&self.json_keys[index]);
            }
            self.push_value(&column.values, row, style, separator)?;
        }
        self.text.pop();
        if is_json {
            self.text.push(b'}');
        }
        self.text.push(b'\n');
        Ok(())
    }

    /// Appends a kept record of JSON, with a column's value in place of each [`VALUE`].
    fn push_record(&mut self, record: &[u8], columns: &[Column], row: usize) -> Result<()> {
        let mut columns = columns.iter();
        for piece in record.split(|&byte| byte == VALUE) {
            self.text.extend_from_slice(piece);
            if let Some(column) = columns.next() {
                self.push_value(&column.values, row, Style::Json, b',')?;
                self.text.pop();
            }
        }
        self.text.push(b'\n');
        Ok(())
    }

    /// Appends the value in `row`, and the byte `after` it.
    #[inline(always)]
    fn push_value(&mut self, values: &Values, row: usize, style: Style, after: u8) -> Result<()> {
        match values {
            Values::Nodes(nodes) => self.push_node(nodes[row], style, after)?,
            Values::OptionalNodes(nodes) => match (nodes[row], style) {
                (Some(node), _) => self.push_node(node, style, after)?,
                // The judge's -1 for a missing value could be a node's name.
                (None, Style::Judge) => self.text.push(after),
                (None, _) => self.push_missing(style, after),
            },
            Values::Counts(counts) => push_number(&mut self.text, counts[row], after),
            Values::Integers(integers) => push_integer(&mut self.text, integers[row], after),
            Values::Decimals(units, scale) => {
                self.push_decimal(Values::present(units[row]), scale.places, style, after);
            }
            Values::LongDecimals(units, scale) => {
                self.push_decimal(units[row], scale.places, style, after);
            }
            Values::Floats(floats) => self.push_float(floats[row], after),
            Values::Words(indexes, words) => {
                self.push_word(&words[usize::from(indexes[row])], style, after);
            }
            Values::Texts(texts) => {
                push_text(&mut self.text, texts[row].as_bytes(), style, self.schema.verbatim);
                self.text.push(after);
            }
            Values::Lists { items, ends } => {
                self.push_list(items, Values::list_range(ends, row), style)?;
                self.text.push(after);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn push_decimal(&mut self, units: Option<u128>, places: u8, style: Style, after: u8) {
        match units {
            Some(units) => push_decimal(&mut self.text, units, places, after),
            None => self.push_missing(style, after),
        }
    }

    #[inline(always)]
    fn push_missing(&mut self, style: Style, after: u8) {
        self.text.extend(style.missing().iter().chain([&after]));
    }

    fn push_float(&mut self, value: f64, after: u8) {
        self.text.extend(format!("{value:?}").bytes().chain([after]));
    }

    fn push_word(&mut self, word: &str, style: Style, after: u8) {
        let quote = (style == Style::Json).then_some(b'"');
        self.text.extend(quote.into_iter().chain(word.bytes()).chain(quote).chain([after]));
    }

    /// Text may hold spaces, so a list of text is a JSON array in any style.
    #[inline(never)]
    fn push_list(&mut self, items: &Values, mut range: Range<usize>, outer: Style) -> Result<()> {
        let has_text = match items {
            Values::Nodes(_) | Values::OptionalNodes(_) => self.names.kind == NameKind::Text,
            other => matches!(other, Values::Texts(_)),
        };
        let style = if has_text { Style::Json } else { outer };
        let (open, joiner, close) = style.list();
        let (start, has_items) = (self.text.len(), !range.is_empty());
        self.text.extend_from_slice(open);
        match items {
            // Routes are long, so their type is looked at only once.
            Values::Nodes(nodes) => {
                nodes[range].iter().try_for_each(|&node| self.push_node(node, style, joiner))?;
            }
            _ => range.try_for_each(|item| self.push_value(items, item, style, joiner))?,
        }
        if has_items {
            self.text.pop();
        }
        self.text.extend_from_slice(close);
        if let (true, Style::Separated(separator)) = (has_text, outer) {
            let array = self.text.split_off(start);
            push_cell(&mut self.text, &array, separator, true);
        }
        Ok(())
    }

    /// The one place where a node is spelled, the grid of short numbers aside.
    #[inline(always)]
    fn push_node(&mut self, node: u32, style: Style, after: u8) -> Result<()> {
        match self.names.integer(node)? {
            Some(name) => push_integer(&mut self.text, name, after),
            None => {
                push_text(&mut self.text, self.names.key(node)?, style, self.schema.verbatim);
                self.text.push(after);
            }
        }
        Ok(())
    }
}

/// Appends `value` with the quotes and escapes that `style` needs.
#[inline(always)]
fn push_text(text: &mut Vec<u8>, value: &[u8], style: Style, verbatim: bool) {
    match style {
        Style::Separated(separator) => push_cell(text, value, separator, verbatim),
        Style::Judge => push_cell(text, value, style.separator(), true),
        Style::Json => push_json_string(text, value),
    }
}
