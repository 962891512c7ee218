//! Finds a cycle of free arcs, which are arcs of cost 0. A route could go round such a cycle any
//! number of times, so its ways could not be counted.

use super::{Graph, Moves};
use crate::error::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
enum Visit {
    New,
    OnPath,
    Done,
}

/// A cycle of moves nearly always lies at low positions. Searching up to this ceiling first makes
/// most refusals instant.
pub(super) const LOW_CEILING: u32 = 1 << 16;

/// Fails if the free moves form a cycle within `0..=ceiling`.
pub(super) fn refuse_moves(moves: &Moves, ceiling: u32) -> Result<()> {
    let find_below = |ceiling| find(&Graph::of_moves(moves, 0, ceiling, false));
    let cycle = moves
        .may_circle_freely()
        .then(|| find_below(ceiling.min(LOW_CEILING)).or_else(|| find_below(ceiling)));
    let Some(cycle) = cycle.flatten() else { return Ok(()) };
    let graph = Graph::of_moves(moves, 0, ceiling, false);
    // The error names only the moves that the cycle uses.
    let steps = || cycle.iter().zip(cycle.iter().cycle().skip(1));
    let used = moves.0.iter().zip(graph.arcs()).filter(|(_, arc)| {
        arc.cost() == 0 && steps().any(|(&from, &to)| arc.follow(from, ceiling) == Some(to))
    });
    let moves = Moves(used.map(|(&one, _)| one).collect()).to_string();
    Err(Error::FreeCycle { moves, position: cycle[0] })
}

/// The nodes of one cycle of free arcs, in order, found by a depth-first search.
pub(super) fn find(graph: &Graph) -> Option<Vec<u32>> {
    let mut visits = vec![Visit::New; graph.positions()];
    // A node stays on the stack `waiting` while its successors are explored. During that time it is
    // also on `path`.
    let (mut waiting, mut path) = (Vec::new(), Vec::new());
    for root in 0..=graph.ceiling() {
        waiting.push(root);
        while let Some(&node) = waiting.last() {
            if visits[node as usize] != Visit::New {
                path.pop_if(|last| *last == node);
                visits[node as usize] = Visit::Done;
                waiting.pop();
                continue;
            }
            visits[node as usize] = Visit::OnPath;
            path.push(node);
            for (next, _) in graph.successors(node).filter(|&(_, cost)| cost == 0) {
                match visits[next as usize] {
                    Visit::New => waiting.push(next),
                    Visit::OnPath => {
                        return Some(path.into_iter().skip_while(|&it| it != next).collect());
                    }
                    Visit::Done => {}
                }
            }
        }
    }
    None
}
