//! Reads an edge list, in which each row is an edge.
//!
//! [`crate::rows`] gives the cells of each row, and [`RowRules`] makes the edge. The rest of this
//! file deals with lines that may or may not be edges, such as a first line `a,b`. They are put
//! aside until the end, when the nodes of the other rows decide.

use super::deferred::HeaderLikeRow;
use super::first_lines::{LikelyShape, check_first_lines};
use super::row_rules::{Flag, RowRules, Value};
use super::{Edges, Import, networkx};
use crate::error::Setting::{Named, On};
use crate::error::{Error, Result};
use crate::graph::{Name, Network};
use crate::rows::{
    self, Ambiguity, AmbiguousLine, ChosenCell, Dialect, Fault, KnownFlag, KnownNodes, Opened, Row,
    RowBatch, digits, is_number, name_in,
};

/// About the bytes that an [`AmbiguousLine`] takes beside its text.
const BYTES_PER_AMBIGUOUS_LINE: u64 = 256;

struct EdgeListReader<'a> {
    dialect: &'a Dialect,
    edges: Edges,
    rules: RowRules,
    /// Whether a later record of JSON may have a flag of direction that the first lacks.
    may_have_late_flags: bool,
    /// Whether the user has said what the columns beyond two mean.
    are_costs_explained: bool,
    /// Whether to watch for the header of a second file that was appended to the first.
    may_have_more_headers: bool,
    /// How many rows equal the first line, where that line may be a header. Those rows are held
    /// back until [`Self::settle`].
    held_first_lines: u64,
    /// The comments and layout that have the shape of an edge. The file is refused if one of them
    /// turns out to name a node.
    passed_over: Vec<AmbiguousLine>,
}

/// Reads an edge list in any format of rows, or in NetworkX's own.
pub(super) fn read(import: &Import, mut input: Opened) -> Result<Network> {
    let Some(text) = input.text() else { return read_rows(import, input) };
    if let Some(delimiter) = networkx::delimiter(text)? {
        return networkx::read(import, text, delimiter);
    }
    let shape = LikelyShape::of(text, import)?;
    check_first_lines(import, text)
        .and_then(|()| read_rows(import, input))
        .map_err(|it| shape.improve_advice(it))
}

fn read_rows(import: &Import, input: Opened) -> Result<Network> {
    let (header, wanted) = (import.header, import.row_options());
    let (dialect, chunks) = rows::open(input, &wanted, KnownNodes::Unseen)?;
    let rules = RowRules::for_columns(import, &dialect.columns);
    let has_flags = !rules.flags.is_empty();
    let mut reader = EdgeListReader {
        dialect: &dialect,
        edges: import.no_edges_yet(),
        rules,
        may_have_late_flags: import.checks_unasked_flags() && !has_flags,
        are_costs_explained: import.explains_costs(),
        may_have_more_headers: dialect.grid().is_some()
            && import.nodes.is_none()
            && header != Some(false),
        held_first_lines: 0,
        passed_over: Vec::new(),
    };
    // Semicolons are what spreadsheets use where the comma is the decimal mark.
    reader.edges.costs.marks.may_have_commas = dialect.suggests_decimal_commas();
    let has_values = import.value_columns().next().is_some();
    let takes_numbers = import.nodes.is_none()
        && !has_values
        && !has_flags
        && (import.unweighted || dialect.columns.counted <= 2);
    let mut first_line = 0;
    for chunk in chunks {
        let chunk = chunk?;
        first_line = if reader.edges.len() == 0 { chunk.line } else { first_line };
        // A first line that may be a header must come as cells, so that it can be held back.
        let awaits_first_line =
            dialect.first_line.is_some() && reader.held_first_lines + reader.edges.len() == 0;
        rows::read(&dialect, &chunk, takes_numbers && !awaits_first_line, &mut |batch| {
            reader.take(batch)
        })?;
        reader.edges.require_room()?;
    }
    reader.settle()?;
    let EdgeListReader { mut edges, .. } = reader;
    dialect.check_count(edges.given())?;
    if edges.len() == 0 {
        return Err(Error::BadGraph(format!("there is no edge in {}", dialect.name)));
    }
    let may_be_sizes = header.is_none() && !has_values && dialect.columns.names.is_empty();
    edges.deferred.first_line = (may_be_sizes && edges.first.is_none()).then_some(first_line);
    edges.finish(import.direction(), import.decimals, |line, fault| dialect.error(line, fault))
}

/// The fault of an edge list with more than two `columns`, where no option says what the cost is.
#[cold]
pub(super) fn unexplained(columns: usize) -> Fault {
    let reason = format!("there are {columns} columns, so one may hold costs");
    Fault::advised(reason, "name it with {}, or add {}", [Named("cost"), On("unweighted")])
}

impl EdgeListReader<'_> {
    fn take(&mut self, batch: RowBatch) -> Result<()> {
        match batch {
            RowBatch::Numbers(_, pairs) => self.edges.add_integer_pairs(pairs),
            RowBatch::Cells(cells) => {
                for row in cells.rows() {
                    if let Err(fault) = self.take_row(&row) {
                        self.dialect.refuse(row.line, row.text, fault)?.map_or(Ok(()), Err)?;
                    }
                }
            }
            RowBatch::Comment(ambiguous) => self.pass_over(ambiguous),
            RowBatch::Bad(error) => return Err(error),
        }
        Ok(())
    }

    /// Adds the edge in `row`, unless the row must be put aside.
    #[inline]
    fn take_row(&mut self, row: &Row) -> Result<(), Fault> {
        let Dialect { columns, first_line, .. } = self.dialect;
        let is_held = |first: &AmbiguousLine| {
            first.names.iter().zip(row.cells).all(|(name, cell)| name == cell.name())
        };
        let ends = [row.cells[0].name(), row.cells[1].name()];
        if self.dialect.grid().is_none() {
            // A later record of JSON may have more keys than the first.
            self.require_explained(row.written.len().saturating_sub(columns.names.len()))?;
            if self.may_have_late_flags && row.written.len() > 2 {
                self.add(row.line, ends, &row.cells[2..])?;
                return self.take_late_flags(row);
            }
        } else if first_line.as_ref().is_some_and(is_held) {
            self.held_first_lines += 1;
            return Ok(());
        } else if self.dialect.grid().is_some_and(|grid| grid.is_layout(row.line, row.text)) {
            self.pass_over(AmbiguousLine::new(
                Ambiguity::HeaderOrRule,
                row.line,
                row.text,
                row.cells,
            ));
            return Ok(());
        } else if self.may_have_more_headers
            && ends.iter().all(|end| end.first().is_some_and(u8::is_ascii_alphabetic))
        {
            // Two words may be an appended file's header: if they are headings, or if they stand
            // among numbers.
            let has_headings = ends.iter().all(|end| self.dialect.is_heading(end));
            if has_headings || self.edges.len() == 0 || self.edges.are_numbers() {
                let index = self.edges.len() as usize;
                self.edges.deferred.header_like_rows.push(HeaderLikeRow {
                    index,
                    line: row.line,
                    has_headings,
                });
            }
        }
        self.add(row.line, ends, &row.cells[2..])
    }

    /// Looks for flags among the keys of a record of JSON, whose edge has just been added.
    fn take_late_flags(&mut self, row: &Row) -> Result<(), Fault> {
        for key in row.written {
            let Some(flag) = KnownFlag::named(key.0) else { continue };
            let record: serde_json::Value = serde_json::from_slice(row.text).unwrap_or_default();
            let text = record[&*String::from_utf8_lossy(key.0)].to_string();
            let value = Value::Written(text.trim_matches('"').as_bytes(), None);
            Flag::Unasked(flag).apply(&mut self.edges, value, row.line)?;
        }
        Ok(())
    }

    /// Adds the edge of one row. `cells` are the chosen cells after the two ends.
    #[inline(always)]
    fn add(&mut self, line: u64, ends: [&[u8]; 2], cells: &[ChosenCell]) -> Result<(), Fault> {
        self.require_explained(0)?;
        let value = |index: usize| Value::Written(cells[index].name(), cells[index].mark);
        self.rules.add(&mut self.edges, [name(ends[0])?, name(ends[1])?], value, line)
    }

    /// Fails if there are columns beyond the ends, and the user has not said whether one is the
    /// cost. `more_columns` counts the keys that a record of JSON has beyond those of the first.
    #[inline]
    fn require_explained(&self, more_columns: usize) -> Result<(), Fault> {
        let columns = self.dialect.columns.counted + more_columns;
        if self.are_costs_explained || columns <= 2 { Ok(()) } else { Err(unexplained(columns)) }
    }

    /// Keeps a comment or a line of layout for [`Self::settle`]. A line whose cost is no number
    /// cannot be an edge, and is simply dropped.
    fn pass_over(&mut self, ambiguous: AmbiguousLine) {
        if self.rules.may_be_edge(&ambiguous.names[2..]) {
            self.edges.deferred.bytes += BYTES_PER_AMBIGUOUS_LINE + 3 * ambiguous.text.len() as u64;
            self.passed_over.push(ambiguous);
        }
    }

    /// Decides the lines that were put aside, now that the nodes are known. The first line is added
    /// if it is an edge. The others can only be dropped or refused.
    fn settle(&mut self) -> Result<()> {
        let dialect = self.dialect;
        if let Some(first) = &dialect.first_line
            && self.is_row(first)?
        {
            let mark = dialect.wanted.dialect.decimal_mark;
            let cells = Vec::from_iter(first.names[2..].iter().map(|it| ChosenCell::new(it, mark)));
            self.edges.first = Some(self.edges.len() as usize);
            for _ in 0..self.held_first_lines {
                let added = self.add(first.line, [&first.names[0], &first.names[1]], &cells);
                added.map_err(|fault| dialect.error(first.line, fault))?;
            }
        }
        self.passed_over.iter().try_for_each(|ambiguous| self.is_row(ambiguous).map(drop))
    }

    fn is_row(&self, ambiguous: &AmbiguousLine) -> Result<bool> {
        let is_node = |text: &[u8]| name_in(text).is_ok_and(|name| self.edges.has_node(&name));
        let are_numbers =
            self.edges.are_numbers() || self.edges.len() == 0 && is_number(&ambiguous.names[0]);
        ambiguous
            .is_row(is_node, are_numbers)
            .map_err(|fault| self.dialect.error(ambiguous.line, fault))
    }
}

/// The name in a cell. Most ids are bare digits, which become integers without a check for UTF-8.
#[inline(always)]
pub(super) fn name(text: &[u8]) -> Result<Name<'_>, Fault> {
    match digits(text).filter(|_| text[0] != b'0').map(i64::try_from) {
        Some(Ok(value)) => Ok(Name::Integer(value)),
        _ => name_in(text),
    }
}
