//! Orders a subgraph of at most 64 nodes greedily, with a variant of the minimum-degree rule.
//!
//! The next node to be eliminated is the one with the least product of two factors: its degree,
//! cubed, and the weight of the subtree that it would head. The degree keeps the shortcuts few, and
//! the weight keeps the tree balanced. A node's neighbours are the bits of one word.

use super::subgraph::Subgraph;
use crate::support::lane::bits;

pub(super) const MOST_NODES: usize = 64;

/// Sets `order` to the subgraph's nodes. Returns how many hubs they add to all labels, which is the
/// sum of the weights of their subtrees.
pub(super) fn order_greedily(subgraph: &Subgraph, order: &mut [u32]) -> u64 {
    // For each node, a bit for each neighbour that is not yet eliminated.
    let mut rows = [0u64; MOST_NODES];
    // For each node, its own weight plus that of the eliminated subtrees that it touches.
    let mut weights = [0u64; MOST_NODES];
    // For each node, a bit for the root of each of those subtrees.
    let mut subtrees = [0u64; MOST_NODES];
    let mut costs = [0u64; MOST_NODES];
    // The node's number is in the lowest bits of its cost, so the least cost also names its node.
    let cost = |node: usize, row: u64, weight: u64| {
        u64::from(row.count_ones().pow(3)) * weight * MOST_NODES as u64 + node as u64
    };
    for node in 0..subgraph.len() {
        rows[node] = subgraph.row(node as u32).iter().fold(0, |row, next| row | 1 << next);
        weights[node] = subgraph.weights[node].into();
        costs[node] = cost(node, rows[node], weights[node]);
    }
    let mut hubs = 0;
    for slot in order {
        let least = costs[..subgraph.len()].iter().copied().fold(u64::MAX, u64::min);
        let node = (least % MOST_NODES as u64) as usize;
        *slot = subgraph.ids[node];
        costs[node] = u64::MAX;
        hubs += weights[node];
        // The neighbours become a clique. The node's subtree replaces the subtrees that it absorbs,
        // whose weight a neighbour may have counted already.
        for next in bits(rows[node]) {
            rows[next] = (rows[next] | rows[node]) & !(1 << node | 1 << next);
            let shared: u64 = bits(subtrees[next] & subtrees[node]).map(|root| weights[root]).sum();
            weights[next] += weights[node] - shared;
            subtrees[next] = subtrees[next] & !subtrees[node] | 1 << node;
            costs[next] = cost(next, rows[next], weights[next]);
        }
    }
    hubs
}
