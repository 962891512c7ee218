//! Orders a piece of a few dozen nodes, with a word of bits for each row.
//!
//! The next node is the one with the least product of its degree, cubed, and the weight of the
//! subtree that it would head. The degree keeps shortcuts few, and the weight keeps the tree even.

use super::piece::Piece;
use crate::support::lane::bits;

pub(super) const MOST_NODES: usize = 64;

/// Fills `order`, and gives the sum of the subtrees' weights.
pub(super) fn place(piece: &Piece, order: &mut [u32]) -> u64 {
    let mut rows = [0u64; MOST_NODES];
    // A node's own weight, and that of the finished subtrees that it touches.
    let mut weights = [0u64; MOST_NODES];
    // The roots of those subtrees.
    let mut subtrees = [0u64; MOST_NODES];
    let mut costs = [0u64; MOST_NODES];
    // The node is the last digit, so a plain minimum finds it.
    let cost = |node: usize, row: u64, weight: u64| {
        u64::from(row.count_ones().pow(3)) * weight * MOST_NODES as u64 + node as u64
    };
    for node in 0..piece.len() {
        rows[node] = piece.row(node as u32).iter().fold(0, |row, next| row | 1 << next);
        weights[node] = piece.weights[node].into();
        costs[node] = cost(node, rows[node], weights[node]);
    }
    let mut hubs = 0;
    for place in order {
        let least = costs[..piece.len()].iter().copied().fold(u64::MAX, u64::min);
        let node = (least % MOST_NODES as u64) as usize;
        *place = piece.ids[node];
        costs[node] = u64::MAX;
        hubs += weights[node];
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
