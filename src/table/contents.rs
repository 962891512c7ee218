//! Which answers a table holds, so that one can be compared with another.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::mapping::Mapping;
use super::{Header, SIDE_NAMES, Table};
use crate::error::{Error, Result};
use crate::graph::{Graph, Name, Names, Network, NodeSet, Nodes, Rules};

/// What a table answers for.
#[derive(Clone, Debug)]
pub(crate) enum Subject {
    Line { rules: Rules, max: u32 },
    Network(Network),
}

#[derive(Clone, Debug)]
pub(crate) struct Contents {
    pub subject: Subject,
    /// The sources and the targets, each once.
    pub sides: [Nodes; 2],
    /// The same as the user listed them, which may repeat a node.
    pub listed: [Nodes; 2],
    pub counts: bool,
    /// Why there are no counts, if they were wanted.
    pub uncounted: Option<Uncounted>,
}

/// Why a graph's table holds distances alone, though ways were wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Uncounted {
    /// Some pair has more than 2^64 - 2 ways.
    TooManyWays,
    /// Edges that cost nothing lead in a circle.
    FreeCycle,
}

impl fmt::Display for Uncounted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::TooManyWays => "the ways of some pairs do not fit in 64 bits",
            Self::FreeCycle => "free edges form a cycle, so the ways are endless",
        })
    }
}

impl Subject {
    pub fn graph(&self, counts: bool) -> Result<Graph> {
        match self {
            Self::Line { rules, max } => Graph::new(rules, *max, counts),
            Self::Network(network) => Ok(network.graph(counts)),
        }
    }

    pub fn rules(&self) -> Option<&Rules> {
        if let Self::Line { rules, .. } = self { Some(rules) } else { None }
    }

    /// The rules or the graph of a table, unless they are these.
    pub(super) fn other_in(&self, table: &Header) -> Option<String> {
        match (self, &table.rules) {
            (_, Some(rules)) => (self.rules() != Some(rules)).then(|| rules.to_string()),
            (Self::Line { .. }, None) => Some("a graph".to_owned()),
            (Self::Network(network), None) => (table.catalog.fingerprint != network.fingerprint())
                .then(|| "another graph".to_owned()),
        }
    }

    #[cfg(feature = "bench")]
    pub fn decimals(&self) -> u8 {
        if let Self::Network(network) = self { network.decimals() } else { 0 }
    }

    fn names(&self) -> Cow<'_, Names> {
        match self {
            Self::Line { max, .. } => Cow::Owned(Names::counted(0, max + 1)),
            Self::Network(network) => Cow::Borrowed(&network.names),
        }
    }

    pub fn nodes(&self) -> u32 {
        self.names().len
    }

    pub fn name(&self, node: u32) -> Name<'static> {
        self.names().name(node).map_or(node.into(), Name::into_owned)
    }

    pub fn too_many_ways(&self, (n, k): (u32, u32)) -> Error {
        Error::TooManyWays { n: self.name(n), k: self.name(k) }
    }

    pub fn resolve(&self, set: &NodeSet) -> Result<Nodes> {
        if let Self::Line { max, .. } = self {
            set.require_on_line(*max)?;
        }
        let unknown = |name: &Name| Error::UnknownNode {
            name: name.clone().into_owned(),
            among: "the graph".to_owned(),
        };
        set.resolve(&self.names(), &(0..self.nodes()).into(), unknown)
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line { rules, .. } => rules.fmt(f),
            Self::Network(network) => network.fmt(f),
        }
    }
}

impl Contents {
    pub fn new(subject: Subject, listed: [Nodes; 2], counts: bool) -> Self {
        let sides = listed.each_ref().map(Nodes::distinct);
        Self { subject, sides, listed, counts, uncounted: None }
    }

    pub fn pairs(&self) -> u64 {
        self.sides.iter().map(|side| side.len() as u64).product()
    }

    /// Whether it is every pair, in the graph's own order.
    pub fn is_full(&self) -> bool {
        self.listed.iter().all(|side| side.as_range() == Some(0..self.subject.nodes()))
    }

    /// What the table at `path` is, if it has answers that these contents lack.
    pub fn loss_in_replacing(&self, path: &Path) -> Result<Option<String>> {
        let loss =
            Header::decode(&Mapping::open(path)?, path).and_then(|(old, _)| self.loss(&old, path));
        Ok(loss.unwrap_or_else(|error| match error {
            Error::NewerFormat { .. } => Some("a table in a newer format".to_owned()),
            _ => Some("a damaged table whose contents cannot be read".to_owned()),
        }))
    }

    fn loss(&self, old: &Header, path: &Path) -> Result<Option<String>> {
        Ok(Some(match self.subject.other_in(old) {
            _ if old.member.is_some() => "one file of a table in parts".to_owned(),
            Some(other) => format!("a table for {other}"),
            _ if old.has_counts && !self.counts => "a table with counts".to_owned(),
            _ if self.is_full() && old.max < self.subject.nodes() => return Ok(None),
            _ if self.is_full() => format!("a larger table, for 0..={}", old.max),
            _ => return self.lost_node(&Table::open(path)?),
        }))
    }

    /// The same graph may number its nodes differently, so they are matched by name.
    fn lost_node(&self, old: &Table) -> Result<Option<String>> {
        for ((stored, own), side) in old.stored_sides()?.iter().zip(&self.sides).zip(SIDE_NAMES) {
            let own = own.sorted();
            for node in stored.iter() {
                let name = old.name(node)?;
                if !self.subject.names().find(&name)?.is_some_and(|node| own.contains(node)) {
                    return Ok(Some(format!("a table whose {side} include {}", name.shown())));
                }
            }
        }
        Ok(None)
    }
}
