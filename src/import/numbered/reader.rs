//! What the numbered formats share: lines of words in, and as many edges out as were promised.

use std::sync::Arc;

use crate::Setting::On;
use crate::error::quoted;
use crate::graph::Names;
use crate::import::NodeList;
use crate::import::cost::Exact;
use crate::rows::{Fault, Text};
use crate::{Edges, Error, Import, Name, Network, Result};

pub(super) struct Reader<'a> {
    pub import: &'a Import,
    pub text: Text,
    /// The last line that was read.
    line: u64,
    graph: Promised,
}

/// The edges so far, and what the size line says of them.
#[derive(Default)]
pub(super) struct Promised {
    edges: Edges,
    size_line: u64,
    size: Size,
    drops_costs: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    pub nodes: u64,
    pub edges: u64,
    /// Whether the file lists each edge at both its ends.
    pub is_doubled: bool,
}

impl Size {
    fn entries(self) -> u64 {
        self.edges << u8::from(self.is_doubled)
    }
}

impl<'a> Reader<'a> {
    pub fn new(import: &'a Import, text: Text) -> Self {
        Self { import, text, line: 1, graph: Promised::default() }
    }

    /// What `read` makes of the next line that is not `skipped`, if there is one.
    pub fn next<T>(
        &mut self,
        skipped: impl Fn(&[u8]) -> bool,
        read: impl FnOnce(&mut Promised, Words) -> Result<T, Fault>,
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

    /// The same for a line that must come.
    pub fn expect<T>(
        &mut self,
        what: &str,
        skipped: impl Fn(&[u8]) -> bool,
        read: impl FnOnce(Words) -> Result<T, Fault>,
    ) -> Result<T> {
        let item = self.next(skipped, |_, words| read(words))?;
        item.ok_or_else(|| self.text.error(self.line, format!("{what} is missing").into()))
    }

    /// Takes the size from the line that was just read.
    pub fn promise(&mut self, size: Size) -> Result<()> {
        Network::admit(size.nodes, size.edges).map_err(|error| match error {
            Error::BadGraph(reason) => self.text.error(self.line, reason.into()),
            error => error,
        })?;
        let counted = || NodeList(Arc::new(Names::counted(1, size.nodes as u32)));
        let edges = Edges::among(self.import.nodes.clone().unwrap_or_else(counted));
        let drops_costs = self.import.unweighted;
        self.graph = Promised { edges, size_line: self.line, size, drops_costs };
        Ok(())
    }

    pub fn refuse_directed(&self, kind: &str) -> Result<()> {
        if self.import.directed != Some(true) {
            return Ok(());
        }
        let cause = format!("{} is {kind}, so its edges lead both ways", self.text.name());
        Err(Error::advised(cause, "leave out {}", [On("directed")]))
    }

    pub fn finish(self, directed: Option<bool>) -> Result<Network> {
        let Promised { edges, size_line, size, .. } = self.graph;
        if edges.len() < size.entries() {
            let held = edges.len() as f64 / if size.is_doubled { 2.0 } else { 1.0 };
            let reason = format!("this promises {} edges, but the file holds {held}", size.edges);
            return Err(self.text.error(size_line, reason.into()));
        }
        edges.finish(directed, self.import.decimals, |line, fault| self.text.error(line, fault))
    }
}

impl Promised {
    /// Adds the edge from `from` to the node in the next word, and its cost from the word after.
    pub fn add(&mut self, from: u64, words: &mut Words, has_cost: bool) -> Result<(), Fault> {
        let (to, Size { nodes, edges, .. }) = (words.number("a node")?, self.size);
        if let Some(node) = [from, to].into_iter().find(|node| !(1..=nodes).contains(node)) {
            return Err(format!("{node} is no node, since they run from 1 to {nodes}").into());
        } else if self.edges.len() == self.size.entries() {
            let line = self.size_line;
            return Err(format!("there are more edges than the {edges} of line {line}").into());
        }
        let cost = has_cost.then(|| words.next().ok_or("the cost is missing")).transpose()?;
        let cost = cost.filter(|_| !self.drops_costs).map(Exact::read).transpose()?;
        self.edges.add([from, to].map(|node| Name::Integer(node as i64)), cost, words.line)
    }

    /// Adds the edge that is all the rest of a line.
    pub fn add_line(&mut self, mut words: Words, has_cost: bool) -> Result<(), Fault> {
        self.add(words.number("a node")?, &mut words, has_cost)?;
        words.end()
    }
}

/// What is left of a line, between blanks.
pub(super) struct Words<'a> {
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

    pub fn number(&mut self, what: &str) -> Result<u64, Fault> {
        let word = self.next().ok_or_else(|| format!("{what} is missing"))?;
        let number = str::from_utf8(word).ok().and_then(|word| word.parse().ok());
        number.ok_or_else(|| format!("{} stands where {what} is expected", quoted(word)).into())
    }

    pub fn end(mut self) -> Result<(), Fault> {
        self.next()
            .map_or(Ok(()), |word| Err(format!("{} is one word too many", quoted(word)).into()))
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        let rest = self.rest.trim_ascii_start();
        let len = rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len());
        self.rest = &rest[len..];
        (len > 0).then(|| &rest[..len])
    }
}
