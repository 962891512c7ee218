//! Reads an edge list: each row is an edge.

use std::collections::BTreeMap;

use super::cost::Exact;
use super::doubts::Stray;
use super::{Edges, Import};
use crate::Setting::{Named, On};
use crate::error::quoted;
use crate::rows::{
    Cell, Fault, Form, NodeKind, Opened, Row, Shape, Sink, Wanted, Whole, is_known_name, name_in,
};
use crate::{Error, Network, Result};

struct Reader<'a> {
    shape: &'a Shape,
    edges: Edges,
    /// Rows of bare digits that are not yet among the edges.
    plain: Vec<(u32, u32)>,
    /// Whether those may be taken unseen, because nothing can be wrong with them.
    takes_plain: bool,
    /// Whether the user has said what the columns beyond two mean.
    is_explained: bool,
    /// Whether a row may be the header of a joined file.
    may_have_strays: bool,
    /// How often a first row that was held back has come again.
    repeats: u64,
    /// The names in lines that were passed over as a header or a frame, each with its first line.
    passed_over: BTreeMap<Vec<u8>, u64>,
    first_error: Option<Error>,
}

pub(super) fn read(import: &Import, input: Opened) -> Result<Network> {
    let further = import.cost.iter().map(|cost| vec![cost.clone()]).collect();
    let wanted =
        Wanted { columns: import.columns.clone(), header: import.header, further, are_edges: true };
    let (shape, chunks) = input.rows(&wanted, NodeKind::Unseen)?;
    let is_explained = import.unweighted || import.cost.is_some();
    let grid = if let Form::Delimited(grid) = &shape.form { Some(grid) } else { None };
    let mut reader = Reader {
        shape: &shape,
        edges: import.nodes.clone().map_or_else(Edges::default, Edges::among),
        plain: Vec::new(),
        takes_plain: import.nodes.is_none() && (is_explained || shape.columns.counted <= 2),
        is_explained,
        may_have_strays: grid.is_some() && import.nodes.is_none() && import.header != Some(false),
        repeats: 0,
        passed_over: BTreeMap::new(),
        first_error: None,
    };
    // Semicolons are what spreadsheets use where the comma is the decimal mark.
    reader.edges.costs.may_have_commas = grid.is_some_and(|grid| grid.separator == b';');
    let mut first_line = None;
    for chunk in chunks {
        let chunk = chunk?;
        first_line.get_or_insert(chunk.line);
        let outcome = shape.read(&chunk, &mut reader);
        reader.first_error.take().map_or(outcome, Err)?;
        reader.edges.add_plain(reader.plain.drain(..));
        reader.edges.require_room()?;
    }

    if let Some(first) = &shape.first_row {
        let failed = |fault| shape.error(first.line, fault);
        let are_numbers =
            reader.edges.are_numbers() || first.is_numbered && reader.edges.len() == 0;
        if first.is_row(|name| reader.is_node(name), are_numbers).map_err(failed)? {
            (0..=reader.repeats)
                .try_for_each(|_| reader.add(first.line, &first.cells).map_err(failed))?;
            reader.edges.last_came_first = true;
        }
    }
    let is_bare =
        import.header.is_none() && import.cost.is_none() && shape.columns.names.is_empty();
    reader.edges.doubts.first_line =
        first_line.filter(|_| is_bare && !reader.edges.last_came_first);
    if let Some((name, &line)) = reader.passed_over.iter().find(|(name, _)| reader.is_node(name)) {
        let reason = format!(
            "this line looks like the header or a table's rule, but {} is a node; \
             remove the line, or change its quotes if it is an edge",
            quoted(name)
        );
        return Err(shape.error(line, reason.into()));
    }
    shape.check_count(reader.edges.len())?;
    if reader.edges.len() == 0 {
        return Err(Error::BadGraph(format!("there is no edge in {}", shape.name)));
    }
    reader.edges.finish(import.directed, import.decimals, |line, fault| shape.error(line, fault))
}

impl Reader<'_> {
    fn is_node(&self, text: &[u8]) -> bool {
        name_in(text).is_ok_and(|name| self.edges.has_node(&name))
    }

    fn require_explained(&self, columns: usize) -> Result<(), Fault> {
        if self.is_explained || columns <= 2 {
            return Ok(());
        }
        Err(Fault::advised(
            format!("there are {columns} columns, so one may hold costs"),
            "name it with {}, or add {}",
            [Named("cost"), On("unweighted")],
        ))
    }

    #[inline]
    fn add(&mut self, line: u64, cells: &[Cell]) -> Result<(), Fault> {
        self.require_explained(self.shape.columns.counted)?;
        let cost = cells.get(2).map(|cell| Exact::read(&cell.text)).transpose()?;
        self.edges.add([name_in(&cells[0].text)?, name_in(&cells[1].text)?], cost, line)
    }

    /// Notes a row of two words that are names of columns, or that come after numbers alone.
    #[inline]
    fn note_stray(&mut self, row: &Row) {
        let ends = [&*row.cells[0].text, &*row.cells[1].text];
        if !ends.iter().all(|end| end[0].is_ascii_alphabetic()) {
            return;
        }
        let is_column = |end: &&[u8]| {
            let mut names = self.shape.columns.names.iter();
            is_known_name(end) || names.any(|name| name.eq_ignore_ascii_case(end))
        };
        let (names_columns, index) = (ends.iter().all(is_column), self.edges.len() as usize);
        if names_columns || index == 0 || self.edges.are_numbers() {
            self.edges.doubts.strays.push(Stray { index, line: row.line, names_columns });
        }
    }
}

impl Sink for Reader<'_> {
    const ROLES: [&'static str; 2] = ["the source", "the target"];

    #[inline]
    fn row(&mut self, row: &Row) -> Result<(), Fault> {
        self.edges.add_plain(self.plain.drain(..));
        let Shape { columns, first_row, .. } = self.shape;
        if let Whole::Json { keys, .. } = row.whole {
            self.require_explained(
                columns.counted + keys.len().saturating_sub(columns.names.len()),
            )?;
        } else if first_row.as_ref().is_some_and(|first| first.is_repeated_in(row)) {
            self.repeats += 1;
            return Ok(());
        } else if self.may_have_strays {
            self.note_stray(row);
        }
        self.add(row.line, row.cells)
    }

    fn doubtful_row(&mut self, row: &Row) -> Result<(), Fault> {
        row.cells.get(2).map(|cost| Exact::read(&cost.text)).transpose()?;
        for cell in &row.cells[..2] {
            self.passed_over.entry(cell.text.to_vec()).or_insert(row.line);
        }
        Ok(())
    }

    fn bad_row(&mut self, error: Error) {
        self.first_error.get_or_insert(error);
    }

    fn plain_pairs(&mut self) -> Option<(&mut Vec<(u32, u32)>, u32)> {
        self.takes_plain.then_some((&mut self.plain, u32::MAX))
    }
}
