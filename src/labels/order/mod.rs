//! The order in which the nodes are eliminated, which decides how many hubs their labels hold.
//!
//! The method is nested dissection (George, 1973):
//! 1. Nodes with few neighbours are eliminated first (`peel`).
//! 2. A small set of nodes that cuts the rest apart (`cut`) goes last in the order.
//! 3. Each part is ordered in the same way, in parallel with the others.
//! 4. A part that is small enough is ordered by a greedy rule (`leaf`).
//!
//! The nodes of a cut are hubs of every node in the parts below. So the size of the labels becomes
//! known from the top down. A graph without small separators is given up at its first cut.

mod cut;
mod flow;
mod leaf;
mod peel;
mod subgraph;
#[cfg(test)]
mod tests;
mod ticker;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use subgraph::{NONE, Subgraph};
use ticker::Report;

/// The nodes in the order of their elimination. Returns `None` if the labels would be too large, or
/// if the work was cancelled. The result depends only on the graph and on `most_hubs`.
///
/// `starts` and `neighbours` are a symmetric graph in compressed sparse rows, without loops or
/// repeated edges.
///
/// `most_hubs` is a budget for the hubs of all nodes together, where each node counts as one of its
/// own hubs. The search gives up once it is sure to exceed the budget. Its count leaves out some
/// hubs of the peeled nodes, so the caller must check a returned order again.
pub(super) fn elimination_order(
    starts: &[u32],
    neighbours: &[u32],
    most_hubs: u64,
    report: Report,
) -> Option<Vec<u32>> {
    let nodes = starts.len() - 1;
    // A node is its own hub, and one end of an edge is a hub of the other.
    if (nodes + neighbours.len() / 2) as u64 > most_hubs {
        return None;
    }
    let graph = Subgraph {
        starts: starts.to_vec(),
        neighbours: neighbours.to_vec(),
        ids: (0..nodes as u32).collect(),
        weights: vec![1; nodes],
    };
    let mut order = Vec::with_capacity(nodes);
    let core = peel::peel(graph, &mut order, report)?;
    let subgraphs = core.split(&[], report)?;
    drop(core);
    let edges = subgraphs.iter().map(Subgraph::edges).sum();
    let dissection = Dissection { most_hubs, hubs: 0.into(), stopped: false.into(), report };
    dissection.count_hubs(edges)?;
    let peeled = order.len();
    order.resize(nodes, NONE);
    dissection.place_all(subgraphs, &mut order[peeled..], edges)?;
    Some(order)
}

/// What all tasks of one nested dissection share.
struct Dissection<'a> {
    most_hubs: u64,
    /// A lower bound on the hubs of all nodes: those that the cuts so far add, and one for each
    /// edge of the subgraphs that are still to be ordered.
    ///
    /// The bound only grows. So whether it exceeds the budget does not depend on which subgraph is
    /// ordered first.
    hubs: AtomicU64,
    /// Whether some task has given up or been cancelled.
    stopped: AtomicBool,
    report: Report<'a>,
}

impl Dissection<'_> {
    /// Orders each of the `subgraphs` into its own stretch of `order`, in parallel.
    ///
    /// `counted` is the part of `hubs` that was counted on the way down to these subgraphs. Unlike
    /// `hubs`, it does not depend on the timing of other tasks.
    fn place_all(
        &self,
        subgraphs: Vec<Subgraph>,
        mut order: &mut [u32],
        counted: u64,
    ) -> Option<()> {
        let tasks: Vec<_> = subgraphs
            .into_iter()
            .map(|subgraph| Some((order.split_off_mut(..subgraph.len())?, subgraph)))
            .collect::<Option<_>>()?;
        tasks.into_par_iter().try_for_each(|(order, subgraph)| {
            self.place(subgraph, order, counted).or_else(|| self.stop())
        })
    }

    /// Orders one connected subgraph into `order`: its cut last, and the parts before that.
    fn place(&self, subgraph: Subgraph, order: &mut [u32], counted: u64) -> Option<()> {
        let report = &|placed| self.report(placed);
        if subgraph.len() <= leaf::MOST_NODES {
            self.count_hubs(leaf::order_greedily(&subgraph, order) - subgraph.edges())?;
            return report(order.len() as u64);
        }
        let (weight, edges) = (subgraph.weight(), subgraph.edges());
        // Each node of the cut is a hub of about the whole weight, which limits the cut's size.
        let hubs_left = self.most_hubs - (counted - edges);
        let mut cut = cut::find(&subgraph, hubs_left / weight, report)?;
        // The heaviest nodes go highest, so that the most peeled nodes get few hubs.
        cut.sort_by_key(|&node| subgraph.weights[node as usize]);
        let (below, top) = order.split_at_mut(subgraph.len() - cut.len());
        let mut subtree_weight = weight;
        let mut hubs = 0;
        for (slot, &node) in top.iter_mut().zip(&cut).rev() {
            *slot = subgraph.ids[node as usize];
            hubs += subtree_weight;
            subtree_weight -= u64::from(subgraph.weights[node as usize]);
        }
        report(cut.len() as u64)?;
        let subgraphs = subgraph.split(&cut, report)?;
        drop(subgraph);
        // The cut and the edges of the parts now replace the subgraph's edges in the count.
        let added_hubs = hubs + subgraphs.iter().map(Subgraph::edges).sum::<u64>() - edges;
        self.count_hubs(added_hubs)?;
        self.place_all(subgraphs, below, counted + added_hubs)
    }

    /// Reports that `placed` more nodes are ordered. Returns `None` if the task should stop.
    fn report(&self, placed: u64) -> Option<()> {
        if self.stopped.load(Relaxed) {
            None
        } else {
            (self.report)(placed).or_else(|| self.stop())
        }
    }

    /// Once one task gives up or is cancelled, all do.
    fn stop(&self) -> Option<()> {
        self.stopped.store(true, Relaxed);
        None
    }

    /// Adds `hubs` to the count. Returns `None` if that exceeds the budget.
    fn count_hubs(&self, hubs: u64) -> Option<()> {
        (self.hubs.fetch_add(hubs, Relaxed) + hubs <= self.most_hubs).then_some(())
    }
}
