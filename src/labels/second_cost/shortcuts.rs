//! Gives each shortcut the least second cost among its fastest routes.
//!
//! Such a route is an arc, or two shortcuts that meet at a lower node: a *lower triangle* (Dibbelt,
//! Strasser and Wagner, 2016). So from the leaves up, each node offers every pair of its shortcuts
//! to the shortcut between their two ancestors. An offer counts only if its distance ties.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::{Costs, chain};
use crate::error::Result;
use crate::labels::Labeller;
use crate::labels::shortcuts::{Shortcuts, label_len};

/// A node with more shortcuts than this takes long enough to be worth a check for cancellation, and
/// to share among threads.
const MANY_SHORTCUTS: usize = 128;

/// All shortcuts in one list: by the position of their lower node, and then by rising depth.
pub(super) struct ShortcutCosts {
    /// Where each position's shortcuts start, and last where they end.
    starts: Vec<usize>,
    /// Where each position's label starts, and last where the labels end. A node without a label
    /// takes no room.
    pub label_starts: Vec<usize>,
    /// The position of the ancestor that each shortcut leads to.
    pub ancestors: Vec<u32>,
    /// For each direction of the graph, the distance of each shortcut.
    distances: Vec<Vec<u64>>,
    /// The same for its second cost. Separate subtrees make offers to the same ancestors.
    second_costs: Vec<Vec<AtomicU64>>,
}

impl ShortcutCosts {
    pub fn new(labeller: Labeller, shortcuts: &Shortcuts) -> Result<Self> {
        let directions = 2 - usize::from(labeller.graph.is_undirected());
        let mut costs = Self {
            starts: vec![0],
            label_starts: vec![0],
            ancestors: Vec::new(),
            distances: vec![Vec::new(); directions],
            second_costs: Vec::new(),
        };
        costs.list(labeller, shortcuts, &mut Vec::new());
        let unknown = |_| AtomicU64::new(u64::MAX);
        costs.second_costs =
            Vec::from_iter(costs.distances.iter().map(|all| all.iter().map(unknown).collect()));
        costs.settle(labeller, shortcuts).map(|()| costs)
    }

    /// Appends the nodes that `shortcuts` covers. `path` has the positions above them, by depth.
    fn list(&mut self, labeller: Labeller, shortcuts: &Shortcuts, path: &mut Vec<u32>) {
        for row in shortcuts.rows(0) {
            let depth = labeller.tree.depths[row.position as usize];
            path.truncate(depth.into());
            path.push(row.position);
            self.ancestors.extend(row.depths.iter().map(|&depth| path[usize::from(depth)]));
            self.starts.push(self.ancestors.len());
            let len = if row.is_labelled { label_len(depth) } else { 0 };
            self.label_starts.push(self.label_starts[row.position as usize] + len);
        }
        for (direction, distances) in self.distances.iter_mut().enumerate() {
            for row in shortcuts.rows(direction) {
                distances.extend(row.routes.iter().map(|route| route.distance));
            }
        }
        shortcuts.halves.iter().for_each(|half| self.list(labeller, half, path));
    }

    /// The indexes of the shortcuts of the node at `position`.
    #[inline(always)]
    pub fn of(&self, position: u32) -> Range<usize> {
        self.starts[position as usize]..self.starts[position as usize + 1]
    }

    /// The entries of that node's label. The range is empty if the node has no label.
    #[inline(always)]
    pub fn label(&self, position: u32) -> Range<usize> {
        self.label_starts[position as usize]..self.label_starts[position as usize + 1]
    }

    #[inline(always)]
    pub fn costs(&self, direction: usize, shortcut: usize) -> Costs {
        (self.distances[direction][shortcut], self.second_costs[direction][shortcut].load(Relaxed))
    }

    #[inline(always)]
    fn offer(&self, direction: usize, shortcut: usize, (distance, second_cost): Costs) {
        if distance == self.distances[direction][shortcut] && distance < u64::MAX {
            self.second_costs[direction][shortcut].fetch_min(second_cost, Relaxed);
        }
    }

    /// Makes all offers of the nodes that `shortcuts` covers, each node after its descendants.
    fn settle(&self, labeller: Labeller, shortcuts: &Shortcuts) -> Result<()> {
        shortcuts.halves.par_iter().try_for_each(|half| self.settle(labeller, half))?;
        for position in shortcuts.positions.clone().rev() {
            self.offer_arcs(labeller, position);
            let own = self.of(position);
            let offer_triangles = |lower| self.offer_triangles(own.start..lower, lower);
            if own.len() > MANY_SHORTCUTS {
                labeller.progress.step(0)?;
                own.clone().into_par_iter().for_each(offer_triangles);
            } else {
                own.clone().for_each(offer_triangles);
            }
        }
        labeller.progress.step(0)
    }

    /// Offers the arcs between the node at `position` and its ancestors.
    fn offer_arcs(&self, Labeller { graph, tree, .. }: Labeller, position: u32) {
        let (node, own) = (tree.nodes[position as usize], self.of(position));
        for direction in 0..self.distances.len() {
            let Some(second_arcs) = graph.second_costs(direction) else { return };
            let offer = |((other, cost), (_, second_cost)): ((u32, u64), (u32, u64))| {
                let other = tree.positions[other as usize];
                if let Ok(index) = self.ancestors[own.clone()].binary_search(&other) {
                    self.offer(direction, own.start + index, (cost, second_cost));
                }
            };
            match direction {
                0 => graph.successors(node).zip(second_arcs.of(node)).for_each(offer),
                _ => graph.predecessors(node).zip(second_arcs.of(node)).for_each(offer),
            }
        }
    }

    /// Offers the routes through one node, between the ancestor of its shortcut `lower` and the
    /// ancestors of its `higher` shortcuts.
    fn offer_triangles(&self, higher: Range<usize>, lower: usize) {
        let directions = self.distances.len();
        for direction in 0..directions {
            // A route up from the lower ancestor first comes down to the node.
            let first_leg = self.costs(directions - 1 - direction, lower);
            // The lower ancestor has a shortcut to each of the higher ones, in the same order.
            let mut candidates = self.of(self.ancestors[lower]);
            for shortcut in higher.clone() {
                let ancestor = self.ancestors[shortcut];
                if let Some(between) = candidates.find(|&it| self.ancestors[it] == ancestor) {
                    self.offer(
                        direction,
                        between,
                        chain(first_leg, self.costs(direction, shortcut)),
                    );
                }
            }
        }
    }
}
