//! The order in which nodes are eliminated, which decides how many hubs their labels hold.
//!
//! Nodes with few neighbours go first (`peel`). What is left is dissected: a small set of nodes
//! that parts it (`cut`) goes last, and the pieces are ordered in the same way, side by side, until
//! they are small enough for a greedy rule (`leaf`). A cut is a hub of every node in its piece, so
//! the labels' size is known from the top down, and the first cut shows a graph to be hopeless.

mod cut;
mod flow;
mod leaf;
mod pace;
mod peel;
mod piece;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use pace::Step;
use piece::{NONE, Piece};

/// Gives the nodes in the order of their elimination, lowest first, or `None` if it gave up or was
/// cancelled. The result follows from the graph and the budget alone.
///
/// `starts` and `neighbours` are a symmetric graph in compressed rows, without loops or repeats.
/// It gives up once the sum of the depths in the elimination tree, where a root has depth 1, must
/// pass `most_hubs`. That count leaves out some of what peeled nodes add, so an order may pass it.
pub(super) fn elimination_order(
    starts: &[u32],
    neighbours: &[u32],
    most_hubs: u64,
    step: Step,
) -> Option<Vec<u32>> {
    let nodes = starts.len() - 1;
    // A node is its own hub, and one end of an edge is a hub of the other.
    if (nodes + neighbours.len() / 2) as u64 > most_hubs {
        return None;
    }
    let graph = Piece {
        starts: starts.to_vec(),
        neighbours: neighbours.to_vec(),
        ids: (0..nodes as u32).collect(),
        weights: vec![1; nodes],
    };
    let mut order = Vec::with_capacity(nodes);
    let pieces = peel::peel(graph, &mut order, step)?.split(&[], step)?;
    let edges = pieces.iter().map(Piece::edges).sum();
    let dissection = Dissection { most_hubs, hubs: 0.into(), stopped: false.into(), step };
    dissection.spend(edges)?;
    let peeled = order.len();
    order.resize(nodes, NONE);
    dissection.place_all(pieces, &mut order[peeled..], edges)?;
    Some(order)
}

struct Dissection<'a> {
    most_hubs: u64,
    /// What the cuts so far add to the labels, and one for each edge of the pieces still to do. It
    /// only grows, so whether it passes the budget does not depend on which piece comes first.
    hubs: AtomicU64,
    stopped: AtomicBool,
    step: Step<'a>,
}

impl Dissection<'_> {
    /// Fills `order` with the pieces. `spent` is the part of `hubs` that was counted on the way
    /// down to them.
    fn place_all(&self, pieces: Vec<Piece>, mut order: &mut [u32], spent: u64) -> Option<()> {
        let tasks: Vec<_> = pieces
            .into_iter()
            .map(|piece| Some((order.split_off_mut(..piece.len())?, piece)))
            .collect::<Option<_>>()?;
        tasks
            .into_par_iter()
            .try_for_each(|(order, piece)| self.place(piece, order, spent).or_else(|| self.stop()))
    }

    fn place(&self, piece: Piece, order: &mut [u32], spent: u64) -> Option<()> {
        let step = &|placed| self.step(placed);
        if piece.len() <= leaf::MOST_NODES {
            self.spend(leaf::place(&piece, order) - piece.edges())?;
            return step(order.len() as u64);
        }
        let (weight, edges) = (piece.weight(), piece.edges());
        let mut cut = cut::find(&piece, (self.most_hubs - (spent - edges)) / weight, step)?;
        // The heaviest go highest, as that lifts the most peeled nodes.
        cut.sort_by_key(|&node| piece.weights[node as usize]);
        let (below, top) = order.split_at_mut(piece.len() - cut.len());
        let mut subtree = weight;
        let mut hubs = 0;
        for (place, &node) in top.iter_mut().zip(&cut).rev() {
            *place = piece.ids[node as usize];
            hubs += subtree;
            subtree -= u64::from(piece.weights[node as usize]);
        }
        step(cut.len() as u64)?;
        let pieces = piece.split(&cut, step)?;
        drop(piece);
        let more = hubs + pieces.iter().map(Piece::edges).sum::<u64>() - edges;
        self.spend(more)?;
        self.place_all(pieces, below, spent + more)
    }

    fn step(&self, placed: u64) -> Option<()> {
        if self.stopped.load(Relaxed) { None } else { (self.step)(placed).or_else(|| self.stop()) }
    }

    /// Once one task gives up or is cancelled, all do.
    fn stop(&self) -> Option<()> {
        self.stopped.store(true, Relaxed);
        None
    }

    fn spend(&self, hubs: u64) -> Option<()> {
        (self.hubs.fetch_add(hubs, Relaxed) + hubs <= self.most_hubs).then_some(())
    }
}
