//! Hub labels: all pairs of a graph with small separators, in space that follows its nodes.
//!
//! The nodes are eliminated in an `order` that puts separators last, which gives a `tree`. Every
//! route has one highest node, its hub, which is an ancestor of both its ends. A node's label holds
//! the best routes to each ancestor that pass only nodes below that one. So a pair's answer is the
//! least sum over the hubs that the two share, and each way is counted exactly once.
//!
//! Most nodes lie in tiny subtrees. They keep no label, only their routes to the few labelled nodes
//! around them, their portals. The steps are `order`, `tree`, `shortcuts`, `fill` and `pack`; then
//! `lookup` answers pairs and `columns` whole blocks. `docs/format.md` gives the bytes.

mod columns;
mod entries;
mod fill;
mod lookup;
mod order;
mod pack;
mod portals;
mod reach;
mod reader;
mod rivals;
mod shortcuts;
#[cfg(test)]
mod tests;
mod tree;

use std::sync::Arc;

use fearless_simd::Level;

pub(crate) use reach::Reach;
pub(crate) use reader::{ARRAYS, Packing, Reader};
pub(crate) use tree::Tree;

use crate::error::{Remedy, Result};
use crate::graph::Graph;
use crate::support::huge::Huge;
use crate::support::limits::Limit;
use crate::support::pages::{Array, Pages};
use crate::support::progress::Progress;

/// A graph's labels in memory, as the arrays that a table stores.
pub(crate) struct Labels {
    pub packing: Packing,
    pub arrays: [Arc<Huge<u8>>; ARRAYS],
    /// Whether their ways are so many that those of some pair might not fit in 64 bits.
    pub may_overflow: bool,
    trusted: Pages,
}

/// What every step works from.
#[derive(Clone, Copy)]
struct Labeller<'a> {
    graph: &'a Graph,
    tree: &'a Tree,
    level: Level,
    progress: &'a dyn Progress,
}

fn admit(bytes: u64) -> Result<()> {
    let remedy = |_| Remedy::new("use a machine with more memory", []);
    Limit::of_memory().admit("the labels", bytes, remedy)
}

impl Labels {
    /// Labels `graph` on the current rayon pool. Progress is in nodes, twice over.
    pub fn new(graph: &Graph, tree: &Tree, level: Level, progress: &dyn Progress) -> Result<Self> {
        admit(tree.stored_bytes(graph))?;
        progress.start(2 * tree.len() as u64);
        let labeller = Labeller { graph, tree, level, progress };
        let (piece, _) = labeller.piece(0..tree.len() as u32, 0)?;
        let halves = (1 + u64::from(graph.has_counts())) * (2 - u64::from(graph.is_undirected()));
        admit(4 * halves * piece.entries as u64)?;
        if let Some(narrow) = pack::pack::<u32>(labeller, &piece)? {
            return Ok(narrow);
        }
        admit(8 * halves * piece.entries as u64)?;
        progress.start(tree.len() as u64);
        Ok(pack::pack::<u64>(labeller, &piece)?.expect("the widest words hold any labels"))
    }

    pub fn bytes(&self) -> u64 {
        self.arrays.iter().map(|array| array.len() as u64).sum()
    }

    pub fn reader(&self, level: Level) -> Reader<'_> {
        let arrays = self.arrays.each_ref().map(|array| Array::new(array, &[], &self.trusted));
        Reader::new(self.packing, arrays, level)
    }
}
