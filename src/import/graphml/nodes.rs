//! The nodes that GraphML declares, and the names that an attribute gives them.

use foldhash::HashMap;

use crate::error::Setting::Named;
use crate::error::quoted;
use crate::import::{Edges, NodeList};
use crate::rows::Fault;

/// A `node` element.
pub(super) struct Node {
    /// The number that [`Edges`] has for its id.
    pub number: u32,
    pub line: u64,
    /// Its name, where an attribute names the nodes.
    pub name: Option<String>,
}

/// Tracks which nodes have a `node` element, so that an edge to any other can be refused.
#[derive(Default)]
pub(super) struct DeclaredNodes {
    pub count: u64,
    /// For each node's number, whether its `node` element has come.
    is_declared: Vec<bool>,
    /// The ends of edges that are not declared so far, each with its first line and its id.
    undeclared: HashMap<u32, (u64, String)>,
    /// The nodes that an attribute has named.
    pub named: Vec<Node>,
}

impl DeclaredNodes {
    /// Notes a `node` element, whose `id` has this `number`.
    pub fn declare(&mut self, number: u32, id: &str) -> Result<(), Fault> {
        let index = number as usize;
        self.is_declared.resize(self.is_declared.len().max(index + 1), false);
        if std::mem::replace(&mut self.is_declared[index], true) {
            return Err(format!("two nodes have one id, {}", quoted(id.as_bytes())).into());
        }
        self.undeclared.remove(&number);
        self.count += 1;
        Ok(())
    }

    /// Notes the end of an edge. Its node may still be declared further down.
    #[inline]
    pub fn mention(&mut self, number: u32, id: &str, line: u64) {
        if self.is_declared.get(number as usize) != Some(&true) {
            self.undeclared.entry(number).or_insert_with(|| (line, id.to_owned()));
        }
    }

    /// Fails, with the edge's line, if an edge leads to a node that is not declared.
    pub fn require_declared(&self) -> Result<(), (u64, Fault)> {
        self.undeclared.values().min().map_or(Ok(()), |(line, id)| {
            let fault = Fault::about(id.as_bytes(), "is the end of an edge, but the id of no node");
            Err((*line, fault.advise("correct it, or declare the node", [])))
        })
    }

    /// Puts the names in place of the ids in `edges`. All nodes must be declared and named.
    pub fn rename(&self, edges: &mut Edges, listed: Option<NodeList>) -> Result<(), (u64, Fault)> {
        let mut renamed = listed.map_or_else(Edges::default, Edges::among);
        let mut numbers = vec![0; self.is_declared.len()];
        let mut first_lines = HashMap::default();
        for node in &self.named {
            let name = node.name.as_deref().unwrap_or_default();
            let number = renamed.number(&name.into(), node.line).map_err(|it| (node.line, it))?;
            if let Some(line) = first_lines.insert(number, node.line) {
                let fault =
                    Fault::about(name.as_bytes(), &format!("also names the node of line {line}"));
                let advice = "give {} an attribute that differs for each node";
                return Err((node.line, fault.advise(advice, [Named("node_name")])));
            }
            numbers[node.number as usize] = number;
        }
        edges.take_names_of(renamed, &numbers);
        Ok(())
    }
}
