//! Counts the fastest routes, and keeps the first, by a depth-first walk over a search's labels.
//!
//! It takes each move that lowers what remains by exactly its cost. Any such walk that gets to K
//! has cost the distance, whatever the labels off the routes say.

use super::search::{Search, admit};
use super::{Solution, Solve};
use crate::{Answer, Cell, Error, Progress, Result};

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    New,
    OnPath,
    /// On the path, and free moves lead back to it.
    Circled,
    Done,
}

struct Stop {
    position: u64,
    slot: usize,
    /// How many of the moves have been tried from here.
    tried: u8,
}

pub(super) fn walk(
    solve: &Solve,
    search: &Search,
    [n, k]: [u64; 2],
    progress: &dyn Progress,
) -> Result<Solution> {
    let (Some(distance), Some(first)) = (search.distance(), search.slot(n)) else {
        return Ok(Solution::of(Answer::Unreachable));
    };
    let mut solution = Solution::of(Answer::Reachable { distance, ways: None });
    admit(search.slots(), (size_of::<u64>() + size_of::<Visit>()) as u64)?;
    let (mut ways, mut visits) = (vec![0u64; search.slots()], vec![Visit::New; search.slots()]);
    let mut path = vec![Stop { position: n, slot: first, tried: 0 }];
    for turn in 0u64.. {
        let Some(&Stop { position, slot, tried }) = path.last() else { break };
        let top = path.len() - 1;
        if turn % (1 << 20) == 0 {
            progress.step(0)?;
        }
        if tried == 0 {
            (visits[slot], ways[slot]) = (Visit::OnPath, u64::from(position == k));
            if position == k && solve.route {
                solution.route = path.iter().map(|stop| stop.position).collect();
                solution.moves = path[..top].iter().map(|stop| stop.tried - 1).collect();
            }
            if position == k && !solve.counts {
                return Ok(solution);
            }
        }
        let Some(one) = solve.moves.0.get(usize::from(tried)) else {
            if std::mem::replace(&mut visits[slot], Visit::Done) == Visit::Circled && ways[slot] > 0
            {
                let cause =
                    format!("free moves form a cycle through {position}, so the ways are endless");
                return Err(Error::Uncountable(cause));
            }
            path.pop();
            path.last()
                .inspect(|stop| ways[stop.slot] = ways[stop.slot].saturating_add(ways[slot]));
            continue;
        };
        path[top].tried += 1;
        let Some(landing) = one.follow(position) else { continue };
        let left = search.remaining(slot).and_then(|left| left.checked_sub(one.cost.into()));
        let is_tight = |&next: &usize| left.is_some() && search.remaining(next) == left;
        let Some(next) = search.slot(landing).filter(is_tight) else { continue };
        match visits[next] {
            Visit::New => {
                if path.len() == path.capacity() {
                    // The path doubles, and the route is a copy of its positions.
                    admit(2 * path.len(), (size_of::<Stop>() + size_of::<u64>()) as u64)?;
                }
                path.push(Stop { position: landing, slot: next, tried: 0 });
            }
            Visit::OnPath | Visit::Circled => visits[next] = Visit::Circled,
            Visit::Done => ways[slot] = ways[slot].saturating_add(ways[next]),
        }
    }
    if ways[first] == Cell::TOO_MANY_WAYS {
        let cause = format!("the number of ways from {n} to {k} does not fit in 64 bits");
        return Err(Error::Uncountable(cause));
    }
    Ok(Solution { answer: Answer::Reachable { distance, ways: Some(ways[first]) }, ..solution })
}
