//! Counts the fastest routes of a pair, by a depth-first walk over the labels of its search.
//!
//! It takes each arc that lowers what remains by exactly its cost. Any such walk that gets to K
//! has cost the distance, whatever the labels off the routes say.

use super::{Neighbours, PairSearch, START, TURNS_BETWEEN_POLLS};
use crate::error::Limit;
use crate::error::Result;
use crate::support::progress::{Progress, checkpoint_at};

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    New,
    OnPath,
    /// On the path, and free arcs lead back to it.
    Circled,
    Done,
}

/// A node on the walk's path.
pub(crate) struct Stop {
    pub node: u64,
    slot: usize,
    /// How many of the untried arcs leave earlier stops.
    earlier_arcs: usize,
}

/// The number of routes, which saturates, or else a node on a free cycle that makes them endless.
pub(crate) type Ways = Result<u64, u64>;

/// `on_arrival` gets the first route in the order of the arcs, and says whether to count the rest.
/// `on_arc` gets the two nodes and the cost of each arc of a fastest route.
pub(crate) fn count_ways<G: Neighbours>(
    search: &PairSearch<G>,
    [n, k]: [u64; 2],
    progress: &dyn Progress,
    mut on_arrival: impl FnMut(&[Stop]) -> bool,
    mut on_arc: impl FnMut(u64, u64, u64),
) -> Result<Ways> {
    let slots = search.labels.len();
    Limit::admit_search(slots, size_of::<(u64, Visit)>() as u64, G::remedy)?;
    let (mut ways, mut visits) = (vec![0u64; slots], vec![Visit::New; slots]);
    let (mut path, mut untried) = (Vec::<Stop>::new(), Vec::from_iter(search.slot(n).zip(Some(n))));
    let left = |slot| search.remaining(slot).unwrap_or(0);
    for turn in 0usize.. {
        checkpoint_at(turn)?;
        if turn % TURNS_BETWEEN_POLLS == 0 {
            progress.step(0)?;
        }
        let (slot, node) = match path.pop_if(|stop| stop.earlier_arcs == untried.len()) {
            Some(Stop { node, slot, .. }) if visits[slot] == Visit::Circled && ways[slot] > 0 => {
                return Ok(Err(node));
            }
            Some(Stop { node, slot, .. }) => {
                visits[slot] = Visit::Done;
                (slot, node)
            }
            None => untried.pop().unwrap_or_default(),
        };
        match (visits[slot], path.last()) {
            (Visit::OnPath | Visit::Circled, _) => visits[slot] = Visit::Circled,
            (Visit::Done, None) => return Ok(Ok(ways[slot])),
            (Visit::Done, Some(_)) if ways[slot] == 0 => {}
            (Visit::Done, Some(last)) => {
                ways[last.slot] = ways[last.slot].saturating_add(ways[slot]);
                on_arc(last.node, node, left(last.slot) - left(slot));
            }
            (Visit::New, _) => {
                if path.len() == path.capacity() {
                    // The path doubles, and the caller keeps about as much of each stop.
                    Limit::admit_search(2 * path.len(), 2 * size_of::<Stop>() as u64, G::remedy)?;
                }
                let (earlier_arcs, here) = (untried.len(), left(slot));
                path.push(Stop { node, slot, earlier_arcs });
                (visits[slot], ways[slot]) = (Visit::OnPath, u64::from(node == k));
                if node == k && !on_arrival(&path) {
                    break;
                }
                let arcs = search.graph.arcs(START, node, search.distance.saturating_sub(here))?;
                for (next, cost) in arcs {
                    if cost <= here
                        && let Some(slot) = search.slot(next)
                        && search.remaining(slot) == Some(here - cost)
                    {
                        untried.push((slot, next));
                    }
                }
                untried[earlier_arcs..].reverse();
            }
        }
    }
    Ok(Ok(1))
}
