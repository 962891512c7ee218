//! Hub labels: the answers for all pairs of a graph with small separators, in far less space than
//! one entry for each pair.
//!
//! # The idea
//!
//! The nodes are ranked so that separators come last, and are eliminated in that order. That gives
//! the *elimination tree*, in which every arc joins a node to one of its ancestors. A node's *hubs*
//! are its ancestors and itself, and are numbered by their depth in the tree.
//!
//! Every route has one highest node, which is a hub of both its ends. A node's *label* holds, for
//! each of its hubs, the best routes to that hub that pass only nodes below the hub. So the
//! distance of a pair is the least sum of two label entries, over the hubs that both ends share.
//! Each way is counted exactly once, at its highest node.
//!
//! Most nodes lie in small subtrees at the bottom of the tree, and keep no label. Such a node
//! stores only its routes to a few labelled ancestors, its *portals*, and borrows their labels.
//!
//! The order and the shortcuts are those of customisable contraction hierarchies (Dibbelt, Strasser
//! and Wagner, 2016). The labels are laid out as in H2H (Ouyang and others, SIGMOD 2018). H2H
//! itself stores the best of all routes to each hub, which here would count some ways twice.
//!
//! # The steps
//!
//! 1. `order` ranks the nodes by nested dissection.
//! 2. `tree` makes the elimination tree.
//! 3. `shortcuts` eliminates the nodes, from the leaves up.
//! 4. `fill` works out the labels, from the roots down.
//! 5. `portals` and `pack` turn the labels into the arrays of `docs/format.md`.
//! 6. `second_cost` adds arrays beside those, if the graph has second costs.
//!
//! `reader` reads those arrays. On top of it, `lookup` answers single pairs, `columns` answers
//! whole blocks of pairs, and `reach` bounds the distances in a block.
//!
//! A *direction* or a *side* is 0 for the routes out of a node, which a source needs. It is 1 for
//! the routes into a node, which a target needs.

mod columns;
mod entries;
mod fill;
mod hub_filter;
mod lookup;
mod order;
mod pack;
mod portals;
mod reach;
mod reader;
mod second_cost;
mod shortcuts;
#[cfg(test)]
mod tests;
mod tree;
mod upward;

use std::sync::Arc;

use fearless_simd::Level;

pub(crate) use reach::HubBounds;
pub(crate) use reader::{ARRAYS, LabelReader, WordFormat};
pub(crate) use second_cost::{SECOND_COST_ARRAYS, SecondCostReader};
pub(crate) use tree::EliminationTree;
pub(crate) use upward::UpwardGraph;

use crate::error::Limit;
use crate::error::{Remedy, Result};
use crate::graph::Graph;
use crate::support::huge::HugePageArray;
use crate::support::pages::{Array, Pages};
use crate::support::progress::Progress;

/// A graph's labels in memory, as the arrays that a table stores.
pub(crate) struct Labels {
    pub format: WordFormat,
    pub arrays: [Arc<HugePageArray<u8>>; ARRAYS],
    /// The [`SECOND_COST_ARRAYS`], or none if the graph has no second costs.
    pub second_costs: Vec<Arc<HugePageArray<u8>>>,
    /// Whether the ways of some pair might not fit in 64 bits.
    pub may_overflow: bool,
    /// Stands in for a file's checksums. Arrays that were made in memory need no checking.
    trusted: Pages,
}

/// What the steps that make the labels all work from.
#[derive(Clone, Copy)]
struct Labeller<'a> {
    graph: &'a Graph,
    tree: &'a EliminationTree,
    level: Level,
    progress: &'a dyn Progress,
}

/// Fails if `bytes` would not fit in the machine's memory.
fn admit_memory(bytes: u64) -> Result<()> {
    let remedy = |_| Remedy::new("use a machine with more memory", []);
    Limit::of_memory().admit("the labels", bytes, remedy)
}

impl Labels {
    /// Makes the labels of `graph` on the current rayon pool. Progress counts each node twice: once
    /// for its shortcuts, and once for its label.
    pub fn new(
        graph: &Graph,
        tree: &EliminationTree,
        level: Level,
        progress: &dyn Progress,
    ) -> Result<Self> {
        admit_memory(tree.stored_bytes(graph))?;
        progress.start(2 * tree.len() as u64);
        let labeller = Labeller { graph, tree, level, progress };
        let (shortcuts, _) = labeller.find_shortcuts(0..tree.len() as u32, 0)?;
        // While the labels are filled, each direction has an array of distances and one of ways.
        let directions = 2 - u64::from(graph.is_undirected());
        let arrays = directions * (1 + u64::from(graph.has_counts()));
        let numbers = arrays * shortcuts.label_entries as u64;
        admit_memory(numbers * size_of::<u32>() as u64)?;
        let mut labels = match pack::pack::<u32>(labeller, &shortcuts)? {
            Some(narrow) => narrow,
            None => {
                admit_memory(numbers * size_of::<u64>() as u64)?;
                progress.start(tree.len() as u64);
                pack::pack::<u64>(labeller, &shortcuts)?.expect("the widest words hold any labels")
            }
        };
        if graph.has_second_costs() {
            let arrays = second_cost::arrays(labeller, &shortcuts, &labels.reader(level))?;
            (labels.second_costs, labels.format.has_second_costs) = (arrays.into(), true);
        }
        Ok(labels)
    }

    /// All arrays, in the order in which a table stores them.
    pub fn all_arrays(&self) -> impl Iterator<Item = &Arc<HugePageArray<u8>>> {
        self.arrays.iter().chain(&self.second_costs)
    }

    pub fn bytes(&self) -> u64 {
        self.all_arrays().map(|array| array.len() as u64).sum()
    }

    /// The graph must have second costs.
    pub fn second_cost_reader(&self, level: Level) -> SecondCostReader<'_> {
        let array = |index: usize| Array::new(&self.second_costs[index], &[], &self.trusted);
        SecondCostReader::new(self.reader(level), std::array::from_fn(array))
    }

    pub fn reader(&self, level: Level) -> LabelReader<'_> {
        let arrays = self.arrays.each_ref().map(|array| Array::new(array, &[], &self.trusted));
        LabelReader::new(self.format, arrays, level)
    }
}
