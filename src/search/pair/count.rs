//! Counts the fastest routes of a pair, by a depth-first walk with memoisation.
//!
//! [`PairSearch::find_routes`] tells the distance that remains from each node of a fastest route.
//! The walk takes each arc that lowers that distance by exactly the arc's cost. Unlike the search's
//! own count, the walk copes with free arcs, and it shows each arc of the routes to its caller.

use super::{Neighbours, PairSearch, START, STEPS_BETWEEN_POLLS};
use crate::error::Limit;
use crate::error::Result;
use crate::support::progress::{Progress, checkpoint_at};

/// How far the walk has got with a node.
#[derive(Clone, Copy, PartialEq)]
enum Visit {
    New,
    OnPath,
    /// On the path, and arcs that cost nothing lead back to the node.
    OnFreeCycle,
    /// The node's ways to K are known.
    Done,
}

/// A node on the walk's path.
pub(crate) struct Stop {
    pub node: u64,
    slot: usize,
    /// How many of the untried arcs belong to earlier stops. When only those are left, this stop is
    /// done.
    earlier_arcs: usize,
}

/// The number of routes, which saturates. `Err` holds a node on a free cycle that makes the routes
/// endless.
pub(crate) type Ways = Result<u64, u64>;

/// Counts the fastest routes that `search` has found.
///
/// `on_arrival` gets the first route in the order of the arcs, and says whether to count the rest.
/// If it says no, the count is 1. `on_arc` gets the two nodes and the cost of each arc of a fastest
/// route.
pub(crate) fn count_ways<G: Neighbours>(
    search: &PairSearch<G>,
    progress: &dyn Progress,
    mut on_arrival: impl FnMut(&[Stop]) -> bool,
    mut on_arc: impl FnMut(u64, u64, u64),
) -> Result<Ways> {
    let ([n, k], slots) = (search.ends, search.own.costs.len());
    Limit::admit_search(slots, size_of::<(u64, Visit)>() as u64, G::remedy)?;
    // By slot: the routes from each node to K that have been found so far.
    let mut ways = vec![0u64; slots];
    let mut visits = vec![Visit::New; slots];
    let mut path: Vec<Stop> = Vec::new();
    // A stack of the slot and the node that each untried arc leads to. It starts with N itself.
    let mut untried: Vec<(usize, u64)> = search.slot(n).map(|slot| (slot, n)).into_iter().collect();
    let remaining = |node| search.remaining(node).unwrap_or(0);
    for turn in 0usize.. {
        checkpoint_at(turn)?;
        if turn % STEPS_BETWEEN_POLLS == 0 {
            progress.step(0)?;
        }
        // Steps back from the last stop if all its arcs have been tried, or else tries an arc.
        let (slot, node) = match path.pop_if(|stop| stop.earlier_arcs == untried.len()) {
            Some(Stop { node, slot, .. })
                if visits[slot] == Visit::OnFreeCycle && ways[slot] > 0 =>
            {
                return Ok(Err(node));
            }
            Some(Stop { node, slot, .. }) => {
                visits[slot] = Visit::Done;
                (slot, node)
            }
            None => untried.pop().unwrap_or_default(),
        };
        match (visits[slot], path.last()) {
            (Visit::OnPath | Visit::OnFreeCycle, _) => visits[slot] = Visit::OnFreeCycle,
            // With the path empty, the node that is done is N.
            (Visit::Done, None) => return Ok(Ok(ways[slot])),
            (Visit::Done, Some(_)) if ways[slot] == 0 => {}
            (Visit::Done, Some(last)) => {
                ways[last.slot] = ways[last.slot].saturating_add(ways[slot]);
                on_arc(last.node, node, remaining(last.node) - remaining(node));
            }
            (Visit::New, _) => {
                if path.len() == path.capacity() {
                    // The path is about to double, and the caller keeps about as much for each
                    // stop.
                    Limit::admit_search(2 * path.len(), 2 * size_of::<Stop>() as u64, G::remedy)?;
                }
                let (earlier_arcs, left_here) = (untried.len(), remaining(node));
                path.push(Stop { node, slot, earlier_arcs });
                (visits[slot], ways[slot]) = (Visit::OnPath, u64::from(node == k));
                if node == k && !on_arrival(&path) {
                    break;
                }
                let arcs =
                    search.graph.arcs(START, node, search.distance.saturating_sub(left_here))?;
                for (next, cost) in arcs {
                    if cost <= left_here
                        && search.remaining(next) == Some(left_here - cost)
                        && let Some(slot) = search.slot(next)
                    {
                        untried.push((slot, next));
                    }
                }
                // The stack gives its last element first, and the arcs must be tried in order.
                untried[earlier_arcs..].reverse();
            }
        }
    }
    Ok(Ok(1))
}
