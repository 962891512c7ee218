//! The elimination tree of an order of the nodes.
//!
//! Eliminating a node joins all its higher neighbours to each other, where "higher" means later in
//! the order. The lowest of those neighbours is the node's parent. Every arc then joins a node to
//! one of its ancestors. A node has only one ancestor at each depth, so a depth is enough to name
//! an ancestor.

use std::ops::Range;

use super::order::elimination_order;
use super::shortcuts::MOST_PORTALS;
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

// The work of making labels from their tree, in steps of about a nanosecond.
const STEPS_PER_NODE: f64 = 1500.0;
/// To store and pack one entry of a label.
const STEPS_PER_ENTRY: f64 = 25.0;
/// To merge one entry into a front or a label, which vectors do.
const STEPS_PER_MERGE: f64 = 0.2;
/// To move one entry of a leaf's front to its place in the parent's front.
const STEPS_PER_MOVE: f64 = 2.5;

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
    /// How many ancestors the node at each position has shortcuts to.
    shortcuts: Vec<u16>,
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
            shortcuts: vec![0; len],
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
        tree.count_shortcuts(neighbours);
        Some(tree)
    }

    /// Sets `shortcuts`. The nodes that have a shortcut to some node are those on the tree's paths
    /// from that node's lower neighbours up to it.
    ///
    /// As in Gilbert, Ng and Peyton (1994), the paths are not walked. Each adds 1 at its lower end
    /// and takes 1 away where it meets the earlier ones, so a node's count is its subtree's sum.
    fn count_shortcuts<'a>(&mut self, neighbours: impl Fn(u32) -> &'a [u32]) {
        let mut sums = vec![0i64; self.len()];
        // For each position, that of its lower neighbour that was met last, or else its own.
        let mut last_met = Vec::from_iter(0..self.len() as u32);
        // The positions from a root down to the current one, which rise.
        let mut path: Vec<u32> = Vec::new();
        let mut parents = vec![NO_PARENT; self.len()];
        for (position, &node) in (0u32..).zip(&self.nodes) {
            path.truncate(self.depths[position as usize].into());
            parents[position as usize] = path.last().copied().unwrap_or(NO_PARENT);
            let others = neighbours(node).iter().map(|&other| self.positions[other as usize]);
            for ancestor in others.filter(|&other| other < position) {
                let earlier = std::mem::replace(&mut last_met[ancestor as usize], position);
                let meeting = path[path.partition_point(|&above| above <= earlier) - 1];
                sums[position as usize] += 1;
                sums[meeting as usize] -= 1;
            }
            path.push(position);
        }
        for (position, &parent) in parents.iter().enumerate().rev() {
            self.shortcuts[position] = sums[position] as u16;
            if parent != NO_PARENT {
                sums[parent as usize] += sums[position];
            }
        }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// How many ancestors `node` has. The deepest nodes lie in the most intricate component.
    pub fn depth(&self, node: u32) -> u16 {
        self.depths[self.positions[node as usize] as usize]
    }

    /// How many ancestors a node has on average.
    pub fn mean_depth(&self) -> f64 {
        self.depths.iter().copied().map(f64::from).sum::<f64>() / self.len() as f64
    }

    /// An estimate of the least space that the labels will take.
    pub fn stored_bytes(&self, graph: &Graph) -> u64 {
        let labelled =
            self.sizes.iter().zip(&self.depths).filter(|&(&size, _)| size > self.small_subtree);
        let entries: u64 = labelled.map(|(_, &depth)| u64::from(depth) + 1).sum();
        let directions = 2 - u64::from(graph.is_undirected());
        (size_of::<u32>() as u64 * entries + NODE_BYTES * self.len() as u64) * directions
    }

    /// An estimate of the work of making the labels, in steps of about a nanosecond. It follows
    /// from the graph alone.
    pub fn making_steps(&self, graph: &Graph) -> f64 {
        let steps_at = |position: usize| {
            let (size, shortcuts) = (self.sizes[position], self.shortcuts[position]);
            let is_labelled = size > self.small_subtree || usize::from(shortcuts) > MOST_PORTALS;
            let entries = if is_labelled { f64::from(self.depths[position]) } else { 0.0 };
            let shortcuts = f64::from(shortcuts);
            let moves = if size == 1 { shortcuts * shortcuts } else { 0.0 };
            STEPS_PER_NODE
                + STEPS_PER_ENTRY * entries
                + STEPS_PER_MERGE * shortcuts * (shortcuts + entries)
                + STEPS_PER_MOVE * moves
        };
        let directions = if graph.is_undirected() { 1.0 } else { 2.0 };
        directions * (0..self.len()).map(steps_at).sum::<f64>()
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
