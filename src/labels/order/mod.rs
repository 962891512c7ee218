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

use pace::{Pace, Step};
use piece::{NONE, Piece, Rows, split};

/// Gives the nodes in the order of their elimination, lowest first, or `None` if it gave up or was
/// cancelled. The result follows from the graph and the budget alone.
///
/// `starts` and `neighbours` are a symmetric graph in compressed rows, without loops or repeats.
/// `most_hubs` is the budget for the sum of the depths in the elimination tree, where a root has
/// depth 1. `step` is told how many more nodes are placed, often none, and returns false to cancel.
pub(crate) fn elimination_order(
    starts: &[u32],
    neighbours: &[u32],
    most_hubs: u64,
    step: &(dyn Fn(u64) -> bool + Sync),
) -> Option<Vec<u32>> {
    let graph = Rows { starts, neighbours };
    let nodes = graph.len();
    // A node is its own hub, and one end of an edge is a hub of the other.
    if (nodes + neighbours.len() / 2) as u64 > most_hubs {
        return None;
    }
    let mut order = Vec::with_capacity(nodes);
    let (pieces, rounds) = peel::peel(graph, &mut order, step)?;
    let edges = pieces.iter().map(Piece::edges).sum();
    let dissection = Dissection { most_hubs, hubs: 0.into(), stopped: false.into(), step };
    dissection.spend(edges)?;
    let peeled = order.len();
    order.resize(nodes, NONE);
    let height = rounds + dissection.place_all(pieces, &mut order[peeled..], edges)?;
    // The cuts' count leaves out what peeled nodes add, which matters only near the budget.
    let fits = height as u64 * nodes as u64 <= most_hubs || hubs(graph, &order, step)? <= most_hubs;
    fits.then_some(order)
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
    /// Fills `order` with the pieces, and gives a bound on the height of their trees. `spent` is
    /// the part of `hubs` that was counted on the way down to them.
    fn place_all(&self, pieces: Vec<Piece>, mut order: &mut [u32], spent: u64) -> Option<usize> {
        let tasks: Vec<_> = pieces
            .into_iter()
            .map(|piece| Some((order.split_off_mut(..piece.len())?, piece)))
            .collect::<Option<_>>()?;
        let heights = tasks.into_par_iter().map(|(order, piece)| {
            let height = self.place(piece, order, spent);
            if height.is_none() {
                self.stopped.store(true, Relaxed);
            }
            height
        });
        heights.try_reduce(|| 0, |one, other| Some(one.max(other)))
    }

    fn place(&self, piece: Piece, order: &mut [u32], spent: u64) -> Option<usize> {
        let step = &|placed| self.step(placed);
        if piece.len() <= leaf::MOST_NODES {
            self.spend(leaf::place(&piece, order) - piece.edges())?;
            return step(order.len() as u64).then_some(order.len());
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
        step(cut.len() as u64).then_some(())?;
        let pieces = split(piece.rows(), &piece.ids, &piece.weights, &cut, step)?;
        drop(piece);
        let more = hubs + pieces.iter().map(Piece::edges).sum::<u64>() - edges;
        self.spend(more)?;
        Some(cut.len() + self.place_all(pieces, below, spent + more)?)
    }

    /// Once one task is told to stop, all do.
    fn step(&self, placed: u64) -> bool {
        if self.stopped.load(Relaxed) || !(self.step)(placed) {
            self.stopped.store(true, Relaxed);
            return false;
        }
        true
    }

    fn spend(&self, hubs: u64) -> Option<()> {
        (self.hubs.fetch_add(hubs, Relaxed) + hubs <= self.most_hubs).then_some(())
    }
}

/// The sum of the depths, which is that of the subtrees' sizes, by Liu's method.
fn hubs(graph: Rows, order: &[u32], step: Step) -> Option<u64> {
    let mut ancestors = vec![NONE; order.len()];
    let mut sizes = vec![1u32; order.len()];
    let mut pace = Pace::new(step);
    for &node in order {
        pace.visit(graph.row(node))?;
        ancestors[node as usize] = node;
        for mut lower in graph.row(node).iter().copied() {
            while lower != node && ancestors[lower as usize] != NONE {
                let next = std::mem::replace(&mut ancestors[lower as usize], node);
                if next == lower {
                    sizes[node as usize] += sizes[lower as usize];
                    break;
                }
                lower = next;
            }
        }
    }
    Some(sizes.into_iter().map(u64::from).sum())
}
