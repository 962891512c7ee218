//! Reads an edge list: each row is an edge.

use super::doubts::{Stray, WrongAdvice, check_top};
use super::row_rules::{Flag, RowRules, Value};
use super::{Edges, Import, networkx};
use crate::error::Setting::{Named, On};
use crate::error::{Error, Result};
use crate::graph::{Name, Network};
use crate::rows::{
    self, Cell, Dialect, Doubt, Fault, KnownFlag, Nodes, Opened, Row, RowBatch, Suspect, digits,
    is_number, name_in,
};

/// About what a [`Doubt`] takes beside its text.
const BYTES_PER_DOUBT: u64 = 256;

struct Reader<'a> {
    dialect: &'a Dialect,
    edges: Edges,
    rules: RowRules,
    /// Whether a later record of JSON may have a flag of direction that the first lacks.
    may_have_late_flags: bool,
    /// Whether the user has said what the columns beyond two mean.
    is_explained: bool,
    /// Whether a row may be the header of a joined file.
    may_have_strays: bool,
    /// How often a first line that may be a header has come as a row. It is held back.
    held: u64,
    /// The lines that were passed over, and must not turn out to be edges.
    passed_over: Vec<Doubt>,
}

pub(super) fn read(import: &Import, mut input: Opened) -> Result<Network> {
    let Some(text) = input.text() else { return read_rows(import, input) };
    if let Some(delimiter) = networkx::delimiter(text)? {
        return networkx::read(import, text, delimiter);
    }
    let advice = WrongAdvice::of(text, import)?;
    check_top(import, text).and_then(|()| read_rows(import, input)).map_err(|it| advice.mend(it))
}

fn read_rows(import: &Import, input: Opened) -> Result<Network> {
    let (header, wanted) = (import.header, import.row_options());
    let (dialect, chunks) = rows::open(input, &wanted, Nodes::Unseen)?;
    let rules = RowRules::for_columns(import, &dialect.columns);
    let has_flags = !rules.flags.is_empty();
    let mut reader = Reader {
        dialect: &dialect,
        edges: import.no_edges_yet(),
        rules,
        may_have_late_flags: import.checks_unasked_flags() && !has_flags,
        is_explained: import.explains_costs(),
        may_have_strays: dialect.grid().is_some()
            && import.nodes.is_none()
            && header != Some(false),
        held: 0,
        passed_over: Vec::new(),
    };
    // Semicolons are what spreadsheets use where the comma is the decimal mark.
    reader.edges.costs.may_have_commas = dialect.grid().is_some_and(|grid| grid.separator == b';');
    let is_bare = import.nodes.is_none()
        && import.cost.is_none()
        && !has_flags
        && (import.unweighted || dialect.columns.counted <= 2);
    let mut first_line = 0;
    for chunk in chunks {
        let chunk = chunk?;
        first_line = if reader.edges.len() == 0 { chunk.line } else { first_line };
        let is_due = dialect.first_line.is_some() && reader.held + reader.edges.len() == 0;
        rows::read(&dialect, &chunk, is_bare && !is_due, &mut |batch| reader.take(batch))?;
        reader.edges.require_room()?;
    }
    reader.settle()?;
    let Reader { mut edges, .. } = reader;
    dialect.check_count(edges.given())?;
    if edges.len() == 0 {
        return Err(Error::BadGraph(format!("there is no edge in {}", dialect.name)));
    }
    let may_be_sizes =
        header.is_none() && import.cost.is_none() && dialect.columns.names.is_empty();
    edges.doubts.first_line = (may_be_sizes && edges.first.is_none()).then_some(first_line);
    edges.finish(import.direction(), import.decimals, |line, fault| dialect.error(line, fault))
}

#[cold]
pub(super) fn unexplained(columns: usize) -> Fault {
    let reason = format!("there are {columns} columns, so one may hold costs");
    Fault::advised(reason, "name it with {}, or add {}", [Named("cost"), On("unweighted")])
}

impl Reader<'_> {
    fn take(&mut self, batch: RowBatch) -> Result<()> {
        match batch {
            RowBatch::Numbers(_, pairs) => self.edges.add_plain(pairs),
            RowBatch::Cells(cells) => {
                for row in cells.rows() {
                    if let Err(fault) = self.take_row(&row) {
                        self.dialect.refuse(row.line, row.text, fault)?.map_or(Ok(()), Err)?;
                    }
                }
            }
            RowBatch::Comment(doubt) => self.pass_over(doubt),
            RowBatch::Bad(error) => return Err(error),
        }
        Ok(())
    }

    #[inline]
    fn take_row(&mut self, row: &Row) -> Result<(), Fault> {
        let Dialect { columns, first_line, .. } = self.dialect;
        let is_held = |first: &Doubt| {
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
            self.held += 1;
            return Ok(());
        } else if self.dialect.grid().is_some_and(|grid| grid.is_layout(row.line, row.text)) {
            self.pass_over(Doubt::new(Suspect::Layout, row.line, row.text, row.cells));
            return Ok(());
        } else if self.may_have_strays
            && ends.iter().all(|end| end.first().is_some_and(u8::is_ascii_alphabetic))
        {
            let has_headings = ends.iter().all(|end| self.dialect.is_heading(end));
            if has_headings || self.edges.len() == 0 || self.edges.are_numbers() {
                let index = self.edges.len() as usize;
                self.edges.doubts.strays.push(Stray { index, line: row.line, has_headings });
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

    /// `cells` are those that follow the ends.
    #[inline(always)]
    fn add(&mut self, line: u64, ends: [&[u8]; 2], cells: &[Cell]) -> Result<(), Fault> {
        self.require_explained(0)?;
        let value = |index: usize| Value::Written(cells[index].name(), cells[index].mark);
        self.rules.add(&mut self.edges, [name(ends[0])?, name(ends[1])?], value, line)
    }

    #[inline]
    fn require_explained(&self, more_columns: usize) -> Result<(), Fault> {
        let columns = self.dialect.columns.counted + more_columns;
        if self.is_explained || columns <= 2 { Ok(()) } else { Err(unexplained(columns)) }
    }

    /// A line whose cost is no number cannot be an edge.
    fn pass_over(&mut self, doubt: Doubt) {
        if self.rules.may_be_edge(&doubt.names[2..]) {
            self.edges.doubts.bytes += BYTES_PER_DOUBT + 3 * doubt.text.len() as u64;
            self.passed_over.push(doubt);
        }
    }

    /// Now that the nodes are known, they settle the lines that were in doubt.
    fn settle(&mut self) -> Result<()> {
        let dialect = self.dialect;
        if let Some(first) = &dialect.first_line
            && self.is_row(first)?
        {
            let mark = dialect.wanted.dialect.decimal_mark;
            let cells = Vec::from_iter(first.names[2..].iter().map(|it| Cell::new(it, mark)));
            self.edges.first = Some(self.edges.len() as usize);
            for _ in 0..self.held {
                let added = self.add(first.line, [&first.names[0], &first.names[1]], &cells);
                added.map_err(|fault| dialect.error(first.line, fault))?;
            }
        }
        self.passed_over.iter().try_for_each(|doubt| self.is_row(doubt).map(drop))
    }

    fn is_row(&self, doubt: &Doubt) -> Result<bool> {
        let is_node = |text: &[u8]| name_in(text).is_ok_and(|name| self.edges.has_node(&name));
        let are_numbers =
            self.edges.are_numbers() || self.edges.len() == 0 && is_number(&doubt.names[0]);
        doubt.is_row(is_node, are_numbers).map_err(|fault| self.dialect.error(doubt.line, fault))
    }
}

/// Most ids are bare digits, which need not be checked as text.
#[inline(always)]
pub(super) fn name(text: &[u8]) -> Result<Name<'_>, Fault> {
    match digits(text).filter(|_| text[0] != b'0').map(i64::try_from) {
        Some(Ok(value)) => Ok(Name::Integer(value)),
        _ => name_in(text),
    }
}
