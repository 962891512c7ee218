//! Which answers a table holds, so that one table can be compared with another.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::arc_data::ArcSections;
use super::mapping::Mapping;
use super::{Header, SIDE_NAMES, Table};
use crate::error::{Error, Result, Uncounted};
use crate::graph::{Graph, Name, Names, Network, NodeSet, Nodes, Rules};
use crate::output::TableContents;

/// What a table answers for: the number line, or a user's graph.
#[derive(Clone, Debug)]
pub(crate) enum Subject {
    Line { rules: Rules, max: u32 },
    Network(Network),
}

#[derive(Clone, Debug)]
pub(crate) struct Contents {
    pub subject: Subject,
    /// The sources and the targets, each node once.
    pub sides: [Nodes; 2],
    /// The sources and the targets as the user listed them, which may repeat a node.
    pub listed: [Nodes; 2],
    pub ways: Ways,
}

/// Where a table's ways come from.
// Format 5 stores the variant's number, so a new variant goes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Ways {
    /// The layout has them beside the distances.
    Stored,
    /// The layout has only distances. A search counts a pair's ways when they are asked for.
    OnRequest,
    /// The table has none, as the user asked.
    Unwanted,
    /// The table has none, though the user wanted them.
    Dropped(Uncounted),
}

impl Ways {
    /// Whether the table can be asked for ways.
    #[inline]
    pub fn are_known(self) -> bool {
        matches!(self, Self::Stored | Self::OnRequest)
    }

    pub fn reason_dropped(self) -> Option<Uncounted> {
        if let Self::Dropped(reason) = self { Some(reason) } else { None }
    }
}

impl Subject {
    /// The graph for searches that count the ways, or for quicker ones that do not.
    pub fn graph(&self, counts: bool) -> Result<Graph> {
        match self {
            Self::Line { rules, max } => Graph::new(rules, *max, counts),
            Self::Network(network) => Ok(network.graph(counts)),
        }
    }

    pub fn rules(&self) -> Option<&Rules> {
        if let Self::Line { rules, .. } = self { Some(rules) } else { None }
    }

    /// Fails if free edges of a graph form a cycle. [`Graph::new`] does that for the number line.
    pub fn refuse_free_edges(&self) -> Result<()> {
        if let Self::Network(network) = self { network.refuse_free_cycle() } else { Ok(()) }
    }

    pub(super) fn may_have_free_cycle(&self) -> bool {
        self.rules().is_some_and(|rules| rules.moves.may_circle_freely())
            || self.refuse_free_edges().is_err()
    }

    /// Words for the rules or the graph of another `table`, or `None` if those are the same as these.
    pub(super) fn difference_from(&self, table: &Header) -> Option<String> {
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

    /// The indexes of the nodes that `set` names.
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

impl Table {
    /// What the table stores, whatever is selected. A graph is read whole.
    pub(crate) fn contents(&self) -> Result<Contents> {
        self.while_unchanged(|| {
            let subject = match &self.header().rules {
                Some(rules) => Subject::Line { rules: rules.clone(), max: self.max() },
                None => Subject::Network(self.network()?),
            };
            Ok(Contents::new(subject, self.stored_sides()?.clone(), self.header().ways))
        })
    }
}

impl Contents {
    pub fn new(subject: Subject, listed: [Nodes; 2], ways: Ways) -> Self {
        let sides = listed.each_ref().map(Nodes::distinct);
        Self { subject, sides, listed, ways }
    }

    pub fn pairs(&self) -> u64 {
        self.sides.iter().map(|side| side.len() as u64).product()
    }

    /// The number of searches that would find all the pairs: one for each node of the smaller side.
    pub fn searches(&self) -> u32 {
        self.sides[0].len().min(self.sides[1].len()) as u32
    }

    /// Whether it is every pair, with the nodes in any order.
    pub fn has_all_pairs(&self) -> bool {
        self.pairs() == u64::from(self.subject.nodes()).pow(2)
    }

    /// Whether it is every pair, with the nodes in the graph's own order.
    pub fn is_full(&self) -> bool {
        self.listed.iter().all(|side| side.as_range() == Some(0..self.subject.nodes()))
    }

    /// Words for the table at `path` with the header `old`, if it has answers that these contents lack.
    fn loss(&self, old: &Header, path: &Path) -> Result<Option<String>> {
        Ok(Some(match self.subject.difference_from(old) {
            _ if old.member.is_some() => "one file of a table in parts".to_owned(),
            Some(other) => format!("a table for {other}"),
            _ if let Some(lost) = old.arc_sections.lacking_in(&ArcSections::of(&self.subject)) => {
                format!("a table with {lost}")
            }
            _ if old.ways.are_known() && !self.ways.are_known() => "a table with counts".to_owned(),
            _ if self.is_full() && old.max < self.subject.nodes() => return Ok(None),
            _ if self.is_full() => format!("a larger table, for 0..={}", old.max),
            _ => return self.lost_node(&Table::open(path)?),
        }))
    }

    /// Words for `old`, if it stores a node that these contents lack. Two tables of one graph may
    /// number its nodes differently, so nodes are matched by name.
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

impl TableContents for Contents {
    fn loss_in_replacing(&self, path: &Path) -> Result<Option<String>> {
        let old = Header::decode(&Mapping::open(path)?, path);
        Ok(match old.and_then(|(header, _)| self.loss(&header, path)) {
            Ok(loss) => loss,
            Err(error) if error.is_from_newer_release() => {
                Some("a table in a newer format, from a newer release".to_owned())
            }
            Err(_) => Some("a damaged table whose contents cannot be read".to_owned()),
        })
    }
}
