//! Finds a cycle of free moves, around which the ways would be endless.

use super::{Move, Moves};
use crate::graph::Graph;
use crate::{Error, Result};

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
pub(crate) fn refuse(moves: &Moves, ceiling: u32) -> Result<()> {
    let free: Vec<Move> = moves.0.iter().copied().filter(|one| one.cost == 0).collect();
    let rises = free.iter().any(|one| one.factor > 1 || one.offset > 0);
    let falls = free.iter().any(|one| one.divisor > 1 || one.offset < 0);
    if rises && falls {
        let free = Moves(free);
        search(&free, ceiling.min(FIRST_LOOK))?;
        search(&free, ceiling)?;
    }
    Ok(())
}

/// A depth-first search. The path holds each position, and how many of its moves have been tried.
fn search(free: &Moves, ceiling: u32) -> Result<()> {
    let graph = Graph::unchecked(free, 0, ceiling, false);
    let mut visits = vec![Visit::New; ceiling as usize + 1];
    let mut path: Vec<(u32, u8)> = Vec::new();
    for root in 0..=ceiling {
        if visits[root as usize] == Visit::New {
            path.push((root, 0));
        }
        while let Some((position, tried)) = path.last_mut() {
            let Some(arc) = graph.arcs().get(usize::from(*tried)) else {
                visits[*position as usize] = Visit::Done;
                path.pop();
                continue;
            };
            visits[*position as usize] = Visit::OnPath;
            *tried += 1;
            let Some(next) = arc.follow(*position, ceiling) else { continue };
            match visits[next as usize] {
                Visit::New => path.push((next, 0)),
                Visit::OnPath => return Err(cycle_error(free, &path, next)),
                Visit::Done => {}
            }
        }
    }
    Ok(())
}

fn cycle_error(free: &Moves, path: &[(u32, u8)], position: u32) -> Error {
    let cycle = path.iter().skip_while(|&&(on_path, _)| on_path != position);
    let used = cycle.fold(0u32, |used, &(_, tried)| used | 1 << (tried - 1));
    let moves = free.0.iter().enumerate().filter(|(index, _)| used >> index & 1 == 1);
    Error::FreeCycle { moves: Moves(moves.map(|(_, &one)| one).collect()).to_string(), position }
}
