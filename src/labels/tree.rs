//! The elimination tree of an order of the nodes.
//!
//! Eliminating a node joins all its higher neighbours to each other, where "higher" means later in
//! the order. The lowest of those neighbours is the node's parent. Every arc then joins a node to
//! one of its ancestors. A node has only one ancestor at each depth, so a depth is enough to name
//! an ancestor.

use std::ops::Range;

use super::order::elimination_order;
use crate::error::Result;
use crate::graph::{Adjacency, Graph, Links};
use crate::support::progress::Progress;

/// Where labels are short, subtrees of up to this many nodes keep no labels. A larger value saves
/// space, and slows lookups down.
const SMALL_SUBTREE: u32 = 3;
/// Where labels are long, subtrees of up to this many nodes keep no labels.
pub(super) const MOST_SMALL_SUBTREE: u32 = 15;
/// Labels count as long if they have at least this many hubs on average.
const MANY_HUBS: u64 = 256;
/// Depths have 16 bits.
const MOST_DEPTH: u32 = u16::MAX as u32 - 1;
const NO_PARENT: u32 = u32::MAX;
/// The least that a node takes beside its label: a record, and one portal in narrow words.
const NODE_BYTES: u64 = 28;

/// An elimination tree, or a forest if the graph is not connected.
///
/// A node's *position* is its place in preorder, so every subtree is a range of positions.
pub(crate) struct EliminationTree {
    /// The position of each node.
    pub(super) positions: Vec<u32>,
    /// The node at each position.
    pub(super) nodes: Vec<u32>,
    /// How many ancestors the node at each position has.
    pub(super) depths: Vec<u16>,
    /// How many nodes the subtree at each position has.
    pub(super) sizes: Vec<u32>,
    /// Subtrees of up to this many nodes keep no labels, unless they have too many portals.
    pub(super) small_subtree: u32,
}

impl EliminationTree {
    /// Orders `graph` on the current rayon pool, and makes the tree. Returns `None` if the nodes
    /// would have more than `most_hubs` hubs on average. Progress is counted in nodes.
    pub fn new(graph: &Graph, most_hubs: u32, progress: &dyn Progress) -> Result<Option<Self>> {
        let both_ways;
        let Adjacency { starts, heads, .. } = match graph.links() {
            Links::Edges(edges) if graph.is_undirected() => &**edges,
            _ => {
                both_ways = undirected(graph);
                &both_ways
            }
        };
        progress.start(graph.positions() as u64);
        let budget = u64::from(most_hubs) * graph.positions() as u64;
        let order = elimination_order(starts, heads, budget, &|nodes| progress.step(nodes).ok());
        // A cancelled order is `None` too. This turns it into an error.
        progress.step(0)?;
        let neighbours =
            |node: u32| &heads[starts[node as usize] as usize..starts[node as usize + 1] as usize];
        Ok(order.and_then(|order| Self::of_order(&order, neighbours, budget)))
    }

    /// The tree of `order`. Returns `None` if the tree is too deep, or if its nodes have more than
    /// `budget` hubs in all.
    pub(super) fn of_order<'a>(
        order: &[u32],
        neighbours: impl Fn(u32) -> &'a [u32],
        budget: u64,
    ) -> Option<Self> {
        let mut ranks = vec![0; order.len()];
        (0..).zip(order).for_each(|(rank, &node)| ranks[node as usize] = rank);
        // Liu's algorithm (1986): each node becomes the parent of the roots of the trees that hold
        // its lower neighbours. `highest_known` compresses the paths to those roots.
        let (mut parents, mut highest_known) =
            (vec![NO_PARENT; order.len()], vec![NO_PARENT; order.len()]);
        let mut sizes = vec![1u32; order.len()];
        for (rank, &node) in (0..).zip(order) {
            for mut lower in neighbours(node).iter().map(|&other| ranks[other as usize]) {
                while lower < rank {
                    let higher = std::mem::replace(&mut highest_known[lower as usize], rank);
                    if higher == NO_PARENT {
                        parents[lower as usize] = rank;
                        sizes[rank as usize] += sizes[lower as usize];
                    }
                    lower = higher;
                }
            }
        }
        // Each node is a hub of its whole subtree.
        let (hubs, len) = (sizes.iter().copied().map(u64::from).sum::<u64>(), order.len());
        if hubs > budget {
            return None;
        }

        let mut tree = Self {
            positions: ranks,
            nodes: vec![0; len],
            depths: vec![0; len],
            sizes: vec![0; len],
            small_subtree: if hubs < MANY_HUBS * len as u64 {
                SMALL_SUBTREE
            } else {
                MOST_SMALL_SUBTREE
            },
        };
        // For each rank, the position and the depth that its next child gets. The last element
        // serves the roots. Parents are placed before their children.
        let mut next_child = vec![(0, 0); len + 1];
        for (rank, &node) in order.iter().enumerate().rev() {
            let siblings = &mut next_child[(parents[rank] as usize).min(len)];
            let (position, depth) = *siblings;
            siblings.0 += sizes[rank];
            next_child[rank] = (position + 1, Some(depth + 1).filter(|&it| it <= MOST_DEPTH)?);
            tree.positions[node as usize] = position;
            let at = position as usize;
            (tree.nodes[at], tree.depths[at], tree.sizes[at]) = (node, depth as u16, sizes[rank]);
        }
        Some(tree)
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// How many ancestors `node` has. The deepest nodes lie in the most intricate component.
    pub fn depth(&self, node: u32) -> u16 {
        self.depths[self.positions[node as usize] as usize]
    }

    /// An estimate of the least space that the labels will take.
    pub fn stored_bytes(&self, graph: &Graph) -> u64 {
        let labelled =
            self.sizes.iter().zip(&self.depths).filter(|&(&size, _)| size > self.small_subtree);
        let entries: u64 = labelled.map(|(_, &depth)| u64::from(depth) + 1).sum();
        let directions = 2 - u64::from(graph.is_undirected());
        (size_of::<u32>() as u64 * entries + NODE_BYTES * self.len() as u64) * directions
    }

    /// Splits a range of whole subtrees into three ranges, for parallel work.
    ///
    /// The first range is the chain of nodes that lie above all the others, and may be empty. The
    /// other two share the subtrees below that chain about evenly. A small subtree is never split.
    pub(super) fn split(&self, Range { start, end }: Range<u32>) -> [Range<u32>; 3] {
        let subtree_end = |position: u32| position + self.sizes[position as usize];
        let ends_chain =
            |&position: &u32| subtree_end(position) < end || end - position <= self.small_subtree;
        let first = (start..end).find(ends_chain).unwrap_or(end);
        let mut middle = first;
        while middle < end
            && (middle == first || middle.midpoint(subtree_end(middle)) < first.midpoint(end))
        {
            middle = subtree_end(middle);
        }
        [start..first, first..middle, middle..end]
    }
}

/// The graph without directions or costs: each node's neighbours, whichever way their arcs lead.
fn undirected(graph: &Graph) -> Adjacency {
    let (mut starts, mut heads, mut neighbours) = (vec![0], Vec::new(), Vec::new());
    for node in 0..=graph.ceiling() {
        neighbours.clear();
        neighbours
            .extend(graph.successors(node).chain(graph.predecessors(node)).map(|(other, _)| other));
        neighbours.sort_unstable();
        neighbours.dedup();
        heads.extend_from_slice(&neighbours);
        starts.push(heads.len() as u32);
    }
    Adjacency { starts, heads, costs: vec![1] }
}
