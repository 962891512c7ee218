//! The steps of a fastest route that has the least second cost.
//!
//! A step is taken if the table shows that both costs still add up after it. Where the table cannot
//! show that for any step, a search finds all the rest of the route. Where all other steps are
//! ruled out, the last is taken without a lookup.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;

use crate::error::Result;
use crate::search::pair::{Buffers, DenseSlots, GOAL, Neighbours, PairSearch, START, UNREACHED};
use crate::support::progress::checkpoint_at;
use crate::table::StoredPair;

/// Finds the next piece of the route from `node`, which was reached for `cost`, and stacks its
/// nodes on `ahead`. Returns the cost up to the end of that piece, and the node there.
///
/// `previous` is the node before `node`. `second_left` is the second cost from `node` to the goal,
/// and becomes that from the piece's end.
pub(super) fn advance(
    pair: &StoredPair,
    (cost, node): (u64, u64),
    previous: u64,
    second_left: &mut u64,
    ahead: &mut Vec<u64>,
) -> Result<(u64, u64)> {
    let (goal, left) = (pair.ends[GOAL], pair.distance - cost);
    let arcs = pair.arcs(START, node, cost)?;
    let mut arcs = arcs.filter(|&(next, arc_cost)| next != previous && arc_cost <= left).peekable();
    let mut others_ruled_out = true;
    while let Some((next, arc_cost)) = arcs.next() {
        let second_cost = pair.second_cost_of_step(node, next)?;
        let Some(onward) = second_left.checked_sub(second_cost) else { continue };
        let is_next = if next == goal {
            (arc_cost, onward) == (left, 0)
        } else if (arc_cost, second_cost) == (0, 0) || !pair.is_stored(START, next)? {
            // A step that is free in both costs may lead round a cycle.
            others_ruled_out = false;
            continue;
        } else {
            let is_only_choice = others_ruled_out && arcs.peek().is_none();
            is_only_choice
                || pair.is_tight(START, next, cost + arc_cost)?
                    && pair.second_cost_to_goal(next)? == Some(onward)
        };
        if is_next {
            *second_left = onward;
            ahead.push(next);
            return Ok((cost + arc_cost, next));
        }
    }
    let second_left = std::mem::take(second_left);
    pair.table.with_search_buffers(|buffers| {
        search_to_goal(pair, buffers, (cost, node), second_left, ahead)
    })?;
    Ok((pair.distance, goal))
}

/// Stacks the rest of the route on `ahead`. A search from both ends finds the nodes of the fastest
/// routes, and Dijkstra's search on both costs then keeps to those nodes.
#[inline(never)]
fn search_to_goal(
    pair: &StoredPair,
    buffers: &mut Buffers<DenseSlots>,
    (start_cost, start): (u64, u64),
    second_left: u64,
    ahead: &mut Vec<u64>,
) -> Result<()> {
    let goal = pair.ends[GOAL];
    let mut fastest = PairSearch::new(pair, buffers, [start, goal], start_cost, UNREACHED)?;
    fastest.find_routes(&())?;
    let may_pass = |node, cost| {
        let left = fastest.remaining(node);
        left.is_some() && left == pair.distance.checked_sub(cost)
    };
    // The node before each settled node. An entry of the queue has both costs, a node and that parent.
    let mut parents = HashMap::default();
    let mut queue = BinaryHeap::from([Reverse((start_cost, 0u64, start, start))]);
    while let Some(Reverse((cost, second_cost, node, parent))) = queue.pop() {
        if parents.contains_key(&node) {
            continue;
        }
        parents.insert(node, parent);
        checkpoint_at(parents.len())?;
        if (cost, second_cost, node) == (pair.distance, second_left, goal) {
            let back = std::iter::successors(Some(goal), |later| parents.get(later).copied());
            ahead.extend(back.take_while(|&earlier| earlier != start));
            return Ok(());
        }
        for (next, arc_cost) in pair.arcs(START, node, cost)? {
            let cost = cost.saturating_add(arc_cost);
            if may_pass(next, cost) && !parents.contains_key(&next) {
                let second_cost = second_cost.saturating_add(pair.second_cost_of_step(node, next)?);
                queue.push(Reverse((cost, second_cost, next, node)));
            }
        }
    }
    Err(pair.leads_nowhere())
}
