//! What the kernels of one build search: a graph, from some sources to some targets.

use std::sync::{Arc, OnceLock};

use fearless_simd::Level;

use super::SimdLevel;
use crate::error::Result;
use crate::graph::{Adjacency, Graph, Nodes};
use crate::labels::Labels;

pub(crate) struct SearchSpace {
    /// The graph to search. For a transposed table it is reversed, and `sources` and `targets` are
    /// swapped.
    pub graph: Graph,
    pub sources: Nodes,
    pub targets: Nodes,
    pub is_transposed: bool,
    pub simd: SimdLevel,
    /// The hub labels, if the plan has made any. They belong to the graph as it was given, even
    /// where `graph` is reversed.
    pub labels: Option<Arc<Labels>>,
    /// Made on first use, since only some kernels need it.
    renumbered: OnceLock<Renumbered>,
}

/// The graph with new numbers for its nodes: the targets come first, in their order. A target's
/// number is then its column in the tiles, so a kernel can search in place.
pub(super) struct Renumbered {
    pub forward: Arc<Adjacency>,
    pub backward: Arc<Adjacency>,
    /// The new number of each source, by rank.
    pub sources: Vec<u32>,
    /// The new number of each of the space's nodes.
    pub numbers: Vec<u32>,
    /// The node that has each new number.
    pub nodes: Vec<u32>,
}

impl SearchSpace {
    /// The space for all pairs from the first of `sides` to the second. If it `is_transposed`, the
    /// searches run backward, from the second side to the first.
    pub fn new(graph: &Graph, mut sides: [Nodes; 2], is_transposed: bool, simd: SimdLevel) -> Self {
        let graph = graph.reversed_if(is_transposed);
        sides.rotate_left(is_transposed.into());
        let [sources, targets] = sides;
        let renumbered = OnceLock::new();
        Self { graph, sources, targets, is_transposed, simd, labels: None, renumbered }
    }

    /// The table's (N, K) for the ranks of a source and a target of the space.
    pub fn pair(&self, source: u32, target: u32) -> (u32, u32) {
        let (source, target) = (self.sources.at(source), self.targets.at(target));
        if self.is_transposed { (target, source) } else { (source, target) }
    }

    pub fn level(&self) -> Level {
        self.simd.level()
    }

    /// The renumbered graph. A kernel that uses it calls [`Self::renumber`] when it prepares.
    pub(super) fn renumbered(&self) -> &Renumbered {
        self.renumbered.get().expect("the kernel has been prepared")
    }

    pub(super) fn renumber(&self) -> Result<()> {
        if self.renumbered.get().is_some() {
            return Ok(());
        }
        let Self { graph, sources, targets, .. } = self;
        let mut numbers = vec![u32::MAX; graph.positions()];
        (0..).zip(targets.iter()).for_each(|(number, node)| numbers[node as usize] = number);
        let others = numbers.iter_mut().filter(|number| **number == u32::MAX);
        (targets.len() as u32..).zip(others).for_each(|(next, number)| *number = next);

        let number = |node: u32| numbers[node as usize];
        let mut nodes = vec![0; numbers.len()];
        (0..).zip(&numbers).for_each(|(node, &number)| nodes[number as usize] = node);
        let backward = graph.arcs_into(&nodes, number)?;
        let [backward, forward] = backward.with_reverse(graph.is_undirected())?;
        let sources = sources.iter().map(number).collect();
        self.renumbered.get_or_init(|| Renumbered { forward, backward, sources, numbers, nodes });
        Ok(())
    }
}
