//! Reads an edge list: each row is an edge.

use std::collections::BTreeMap;

use super::cost::Exact;
use super::{Edges, Import};
use crate::Setting::{Named, On};
use crate::error::quoted;
use crate::rows::{Cell, Fault, Form, NodeKind, Opened, Row, Sink, Wanted, name_in};
use crate::{Error, Network, Result};

struct Reader {
    edges: Edges,
    /// Rows of bare digits that are not yet among the edges.
    plain: Vec<(u32, u32)>,
    /// Whether those may be taken unseen, because nothing can be wrong with them.
    takes_plain: bool,
    /// The number of columns, if nobody has said what those beyond two mean.
    unexplained: Option<usize>,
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
    let unexplained = Some(shape.columns.counted).filter(|&count| count > 2 && !is_explained);
    let mut reader = Reader {
        edges: import.nodes.clone().map_or_else(Edges::default, Edges::among),
        plain: Vec::new(),
        takes_plain: import.nodes.is_none() && unexplained.is_none(),
        unexplained,
        passed_over: BTreeMap::new(),
        first_error: None,
    };
    let is_bare = import.header.is_none() && shape.columns.names.is_empty() && !is_explained;
    reader.edges.doubted = is_bare.then(|| shape.name.clone());
    // Semicolons are what spreadsheets use where the comma is the decimal mark.
    reader.edges.costs.may_have_commas =
        matches!(&shape.form, Form::Delimited(grid) if grid.separator == b';');
    for chunk in chunks {
        let outcome = shape.read(&chunk?, &mut reader);
        reader.first_error.take().map_or(outcome, Err)?;
        reader.edges.add_plain(reader.plain.drain(..));
        reader.edges.require_room()?;
    }

    if let Some(first) = &shape.first_row {
        let failed = |fault| shape.error(first.line, fault);
        let are_numbers =
            reader.edges.are_numbers() || first.is_numbered && reader.edges.len() == 0;
        if first.is_row(|name| reader.is_node(name), are_numbers).map_err(failed)? {
            reader.add(first.line, &first.cells).map_err(failed)?;
            reader.edges.last_came_first = true;
        }
    }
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

impl Reader {
    fn is_node(&self, text: &[u8]) -> bool {
        name_in(text).is_ok_and(|name| self.edges.has_node(&name))
    }

    #[inline]
    fn add(&mut self, line: u64, cells: &[Cell]) -> Result<(), Fault> {
        if let Some(count) = self.unexplained {
            return Err(Fault::advised(
                format!("there are {count} columns, so one may hold costs"),
                "name it with {}, or add {}",
                [Named("cost"), On("unweighted")],
            ));
        }
        let cost = cells.get(2).map(|cell| Exact::read(&cell.text)).transpose()?;
        self.edges.add([name_in(&cells[0].text)?, name_in(&cells[1].text)?], cost, line)
    }
}

impl Sink for Reader {
    const ROLES: [&str; 2] = ["the source", "the target"];

    #[inline]
    fn row(&mut self, row: &Row) -> Result<(), Fault> {
        self.edges.add_plain(self.plain.drain(..));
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
