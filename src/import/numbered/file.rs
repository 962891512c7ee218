//! What the numbered formats share: reading lines of words, and checking the edges against the size
//! line.

use std::sync::Arc;

use crate::error::{Error, Result, quoted};
use crate::graph::{Name, Names, Network};
use crate::import::cost::{ExactCost, OnBadCost};
use crate::import::{Edges, Import, NodeList};
use crate::rows::{DecimalMark, Fault, Text, digits};

/// A file in one of the numbered formats, with the edges that have been read from it.
pub(in crate::import) struct NumberedFile<'a> {
    pub import: &'a Import,
    pub text: Text,
    /// The number of the last line that was read.
    line: u64,
    graph: SizedEdges,
}

/// The edges so far, and what the size line says of them.
#[derive(Default)]
pub(super) struct SizedEdges {
    edges: Edges,
    size_line: u64,
    size: Size,
    drops_costs: bool,
    decimal_mark: Option<DecimalMark>,
}

/// What a size line states.
#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    pub nodes: u64,
    /// The number of edges. A dense matrix states none.
    pub edges: Option<u64>,
    /// Whether the file lists each edge at both its ends.
    pub is_doubled: bool,
}

impl Size {
    /// How many edges the file must list, counting both listings of a doubled edge.
    fn entries(self) -> Option<u64> {
        self.edges.map(|edges| edges << u8::from(self.is_doubled))
    }
}

impl<'a> NumberedFile<'a> {
    pub fn new(import: &'a Import, text: Text) -> Self {
        Self { import, text, line: 1, graph: SizedEdges::default() }
    }

    /// Calls `read` on the next line that is not `skipped`. It gives `None` at the end of the file.
    pub(super) fn next<T>(
        &mut self,
        skipped: impl Fn(&[u8]) -> bool,
        read: impl FnOnce(&mut SizedEdges, Words) -> Result<T, Fault>,
    ) -> Result<Option<T>> {
        self.graph.edges.require_room()?;
        while let Some((number, line)) = self.text.next_line()? {
            self.line = number;
            if !skipped(line.trim_ascii()) {
                let item = read(&mut self.graph, Words { rest: line, line: number });
                return item.map(Some).map_err(|fault| self.text.error(number, fault));
            }
        }
        Ok(None)
    }

    /// Like [`Self::next`], but the end of the file is an error, which says that `what` is missing.
    pub(super) fn expect<T>(
        &mut self,
        what: &str,
        skipped: impl Fn(&[u8]) -> bool,
        read: impl FnOnce(&mut SizedEdges, Words) -> Result<T, Fault>,
    ) -> Result<T> {
        let item = self.next(skipped, read)?;
        item.ok_or_else(|| self.text.error(self.line, format!("{what} is missing").into()))
    }

    /// Sets the `size` that the last line has stated. It fails at once if such a graph is too
    /// large.
    pub(super) fn promise(&mut self, size: Size) -> Result<()> {
        Network::check_size(size.nodes, size.edges.unwrap_or(0)).map_err(|error| match error {
            Error::BadGraph(reason) => self.text.error(self.line, reason.into()),
            error => error,
        })?;
        let counted = || NodeList(Arc::new(Names::counted(1, size.nodes as u32)));
        let edges = Edges::among(self.import.nodes.clone().unwrap_or_else(counted));
        let (drops_costs, decimal_mark) =
            (self.import.unweighted, self.import.dialect.decimal_mark);
        self.graph = SizedEdges { edges, size_line: self.line, size, drops_costs, decimal_mark };
        Ok(())
    }

    /// Makes the graph, unless the file has fewer edges than its size line states.
    pub fn finish(self, directed: Option<bool>) -> Result<Network> {
        let SizedEdges { edges, size_line, size, .. } = self.graph;
        if let Some(promised) = size.edges.filter(|_| Some(edges.len()) < size.entries()) {
            let held = edges.len() as f64 / if size.is_doubled { 2.0 } else { 1.0 };
            let reason = format!("this promises {promised} edges, but the file holds {held}");
            return Err(self.text.error(size_line, reason.into()));
        }
        edges.finish(directed, self.import.decimals, |line, fault| self.text.error(line, fault))
    }
}

impl SizedEdges {
    /// Adds an edge, unless its ends or the number of edges exceed the size line.
    #[inline]
    pub fn add(&mut self, ends: [u64; 2], cost: Option<&[u8]>, line: u64) -> Result<(), Fault> {
        let Size { nodes, edges, .. } = self.size;
        if let Some(node) = ends.into_iter().find(|node| !(1..=nodes).contains(node)) {
            return Err(format!("{node} is no node, since they run from 1 to {nodes}").into());
        } else if let Some(edges) = edges.filter(|_| Some(self.edges.len()) == self.size.entries())
        {
            return Err(format!(
                "there are more edges than the {edges} of line {}",
                self.size_line
            )
            .into());
        }
        let cost = cost
            .filter(|_| !self.drops_costs)
            .map(|it| ExactCost::read(it, self.decimal_mark, OnBadCost::Refused));
        self.edges.add(ends.map(|node| Name::Integer(node as i64)), cost.transpose()?, line)
    }
}

/// An iterator over the remaining words of a line, which blanks separate.
pub(in crate::import) struct Words<'a> {
    pub rest: &'a [u8],
    pub line: u64,
}

impl<'a> Words<'a> {
    pub fn of(text: &'a [u8]) -> Self {
        Self { rest: text, line: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.rest.trim_ascii_start().is_empty()
    }

    /// The next word, which must be there.
    #[inline]
    pub fn cost(&mut self) -> Result<&'a [u8], Fault> {
        self.next().ok_or_else(|| "the cost is missing".into())
    }

    /// The next word as a whole number. A message calls it `what`.
    #[inline]
    pub fn number(&mut self, what: &str) -> Result<u64, Fault> {
        let word = self.next().ok_or_else(|| format!("{what} is missing"))?;
        digits(word)
            .ok_or_else(|| format!("{} stands where {what} is expected", quoted(word)).into())
    }

    /// Fails if a word is left.
    pub fn end(mut self) -> Result<(), Fault> {
        self.next()
            .map_or(Ok(()), |word| Err(format!("{} is one word too many", quoted(word)).into()))
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        let rest = self.rest.trim_ascii_start();
        let len = rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len());
        self.rest = &rest[len..];
        (len > 0).then(|| &rest[..len])
    }
}
