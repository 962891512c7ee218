//! The elimination tree. A node's parent is its lowest higher neighbour once all lower nodes are
//! eliminated, so every arc joins a node to an ancestor, which its depth alone then names.

use std::ops::Range;

use super::order::elimination_order;
use crate::error::Result;
use crate::graph::{Adjacency, Graph, Links};
use crate::support::progress::Progress;

/// The largest subtree whose nodes keep no labels, where labels are short and where they are long.
/// Larger ones save space, and slow lookups down.
const SMALL: u32 = 3;
pub(super) const MOST_SMALL: u32 = 15;
/// The mean number of hubs from which labels count as long.
const MANY_HUBS: u64 = 256;
/// Depths have 16 bits.
const MOST_DEPTH: u32 = u16::MAX as u32 - 1;
const NO_PARENT: u32 = u32::MAX;

/// The nodes stand in preorder, each at a position, so a subtree is a range of positions.
pub(crate) struct Tree {
    /// The position of each node.
    pub(super) positions: Vec<u32>,
    /// By position: the node, the number of its ancestors, and the size of its subtree.
    pub(super) nodes: Vec<u32>,
    pub(super) depths: Vec<u16>,
    pub(super) sizes: Vec<u32>,
    /// The largest subtree whose nodes keep no labels.
    pub(super) small: u32,
}

impl Tree {
    /// Orders `graph` on the current rayon pool, unless its nodes would have more than `most_hubs`
    /// ancestors on average. Progress is in nodes.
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
        progress.step(0)?;
        let neighbours =
            |node: u32| &heads[starts[node as usize] as usize..starts[node as usize + 1] as usize];
        Ok(order.and_then(|order| Self::of_order(&order, neighbours, budget)))
    }

    /// The tree of `order`, unless it is too deep or its nodes have over `budget` hubs in all.
    pub(super) fn of_order<'a>(
        order: &[u32],
        neighbours: impl Fn(u32) -> &'a [u32],
        budget: u64,
    ) -> Option<Self> {
        let mut ranks = vec![0; order.len()];
        (0..).zip(order).for_each(|(rank, &node)| ranks[node as usize] = rank);
        // Liu's method: each node adopts the trees that its lower neighbours are in by then.
        let (mut parents, mut tops) = (vec![NO_PARENT; order.len()], vec![NO_PARENT; order.len()]);
        let mut sizes = vec![1u32; order.len()];
        for (rank, &node) in (0..).zip(order) {
            for mut lower in neighbours(node).iter().map(|&other| ranks[other as usize]) {
                while lower < rank {
                    let top = std::mem::replace(&mut tops[lower as usize], rank);
                    if top == NO_PARENT {
                        parents[lower as usize] = rank;
                        sizes[rank as usize] += sizes[lower as usize];
                    }
                    lower = top;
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
            small: if hubs < MANY_HUBS * len as u64 { SMALL } else { MOST_SMALL },
        };
        // For each rank, the position and the depth of its next child. The roots' come last.
        let mut next = vec![(0, 0); len + 1];
        for (rank, &node) in order.iter().enumerate().rev() {
            let siblings = &mut next[(parents[rank] as usize).min(len)];
            let (position, depth) = *siblings;
            siblings.0 += sizes[rank];
            next[rank] = (position + 1, Some(depth + 1).filter(|&it| it <= MOST_DEPTH)?);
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

    /// About the least that the labels will take.
    pub fn stored_bytes(&self, graph: &Graph) -> u64 {
        let labelled = self.sizes.iter().zip(&self.depths).filter(|&(&size, _)| size > self.small);
        let entries: u64 = labelled.map(|(_, &depth)| u64::from(depth) + 1).sum();
        (4 * entries + 28 * self.len() as u64) * (2 - u64::from(graph.is_undirected()))
    }

    /// Cuts whole subtrees into the chain of nodes above all the others, and two halves of those.
    /// A small subtree stays whole.
    pub(super) fn split(&self, Range { start, end }: Range<u32>) -> [Range<u32>; 3] {
        let after = |position: u32| position + self.sizes[position as usize];
        let ends_chain = |&position: &u32| after(position) < end || end - position <= self.small;
        let first = (start..end).find(ends_chain).unwrap_or(end);
        let mut middle = first;
        while middle < end
            && (middle == first || middle.midpoint(after(middle)) < first.midpoint(end))
        {
            middle = after(middle);
        }
        [start..first, first..middle, middle..end]
    }
}

/// Each node's neighbours, whichever way their arcs lead.
fn undirected(graph: &Graph) -> Adjacency {
    let (mut starts, mut heads, mut own) = (vec![0], Vec::new(), Vec::new());
    for node in 0..=graph.ceiling() {
        own.clear();
        own.extend(graph.successors(node).chain(graph.predecessors(node)).map(|(other, _)| other));
        own.sort_unstable();
        own.dedup();
        heads.extend_from_slice(&own);
        starts.push(heads.len() as u32);
    }
    Adjacency { starts, heads, costs: vec![1] }
}
