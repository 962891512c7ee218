//! Finds a cycle of free arcs, around which the ways would be endless.

use super::{Graph, Moves};
use crate::error::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
enum Visit {
    New,
    OnPath,
    Done,
}

/// Cycles are nearly always low, so a look at these positions first makes most refusals instant.
const FIRST_LOOK: u32 = 1 << 16;

/// Fails if the free moves form a cycle within `0..=ceiling`.
pub(super) fn refuse_moves(moves: &Moves, ceiling: u32) -> Result<()> {
    let look = |ceiling| find(&Graph::of_moves(moves, 0, ceiling, false));
    let cycle =
        moves.may_circle_freely().then(|| look(ceiling.min(FIRST_LOOK)).or_else(|| look(ceiling)));
    let Some(cycle) = cycle.flatten() else { return Ok(()) };
    let graph = Graph::of_moves(moves, 0, ceiling, false);
    let steps = || cycle.iter().zip(cycle.iter().cycle().skip(1));
    let used = moves.0.iter().zip(graph.arcs()).filter(|(_, arc)| {
        arc.cost() == 0 && steps().any(|(&from, &to)| arc.follow(from, ceiling) == Some(to))
    });
    let moves = Moves(used.map(|(&one, _)| one).collect()).to_string();
    Err(Error::FreeCycle { moves, position: cycle[0] })
}

/// The nodes of one such cycle in order, by a depth-first search.
pub(super) fn find(graph: &Graph) -> Option<Vec<u32>> {
    let mut visits = vec![Visit::New; graph.positions()];
    // A node stays here while those above it are explored, and is on the path meanwhile.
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
