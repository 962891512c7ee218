//! The SET of `--sources` and `--targets`. What it means depends on the nodes that there are.

use std::path::Path;

use hideseek::{Input, NodeSet, Result, Table, parse_number};

use crate::common::misuse;

/// `A..B`, `A..=B`, `A..`, one node or `@FILE`, as it was typed.
#[derive(Clone)]
pub struct Set(pub String);

impl From<String> for Set {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl Set {
    pub fn file(&self) -> Option<&Path> {
        self.0.strip_prefix('@').map(Path::new)
    }

    pub fn in_table(&self, table: &Table) -> Result<NodeSet> {
        match table.is_graph() {
            true => self.in_graph(|name| table.node(name).is_ok()),
            false => self.on_line(),
        }
    }

    pub fn on_line(&self) -> Result<NodeSet> {
        if let Some(path) = self.file() {
            return NodeSet::read_positions(Input::open(path)?);
        }
        let bound = |text: &str| match position(text)? {
            value if value > u32::MAX.into() => Err(misuse(format!("{value} is beyond any table"))),
            value => Ok(value),
        };
        match self.0.split_once("..") {
            Some((first, last)) => self.range(bound(first)?, last, bound),
            None => bound(&self.0).map(|only| NodeSet::Range(only..=only)),
        }
    }

    /// A node's name is that node, whatever else it looks like.
    pub fn in_graph(&self, is_node: impl Fn(&str) -> bool) -> Result<NodeSet> {
        let bound = |text: &str| text.parse().or_else(|_| position(text));
        let ends =
            self.0.split_once("..").and_then(|(first, last)| Some((bound(first).ok()?, last)));
        match (is_node(&self.0), self.file(), ends) {
            (false, Some(path), _) => NodeSet::read(Input::open(path)?),
            (false, _, Some((first, last))) => self.range(first, last, bound),
            _ => Ok(NodeSet::of([&self.0])),
        }
    }

    /// `rest` is what follows the two dots.
    fn range(&self, first: i64, rest: &str, bound: fn(&str) -> Result<i64>) -> Result<NodeSet> {
        let last = match rest.strip_prefix('=') {
            _ if rest.is_empty() => return Ok(NodeSet::From(first)),
            Some(last) => Some(bound(last)?),
            None => bound(rest)?.checked_sub(1),
        };
        let range = last.filter(|&last| first <= last).map(|last| NodeSet::Range(first..=last));
        range.ok_or_else(|| misuse(format!("the range `{}` is empty", self.0)))
    }
}

fn position(text: &str) -> Result<i64> {
    let value = parse_number(text).map_err(|why| {
        misuse(format!("{why}; write A..=B, A..B without B, A.., one node or @FILE"))
    })?;
    value.try_into().map_err(|_| misuse(format!("`{text}` is beyond any table")))
}
