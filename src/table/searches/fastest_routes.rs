//! The nodes of all fastest routes of a pair, from one search.
//!
//! A route is walked by asking for the distance and the second cost from each node to the goal.
//! Where each such lookup would take a search, this answers them all.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;

use super::arcs::StoredArcs;
use super::shared_rows::Row;
use crate::error::Result;
use crate::search::pair::{GOAL, Neighbours, PairSearch, START};
use crate::support::progress::checkpoint_at;
use crate::table::{SOURCES, Table};

#[derive(Debug)]
pub(super) struct FastestRoutes {
    pub distance: u64,
    /// The distance from each node of the routes to K.
    distances_to_k: HashMap<u32, u64>,
    /// See [`Self::second_cost_onward`].
    second_costs: HashMap<u32, u64>,
}

impl FastestRoutes {
    /// The routes of the pair that `search` has been started for, if there are any.
    pub fn found_by(search: &mut PairSearch<StoredArcs>) -> Result<Option<Self>> {
        let nodes = search.find_routes(&())?;
        let with_distance = |&node: &u64| Some((node as u32, search.remaining(node)?));
        Ok((!nodes.is_empty()).then(|| Self {
            distance: search.distance,
            distances_to_k: nodes.iter().filter_map(with_distance).collect(),
            second_costs: HashMap::default(),
        }))
    }

    /// The routes of a pair, followed from one end to the other, whose `row` is known.
    pub fn along(row: &Row, arcs: &StoredArcs, ends: [u32; 2]) -> Result<Option<Self>> {
        let end = if row.side == SOURCES { GOAL } else { START };
        let left_from =
            |node| Some(row.cell(node)).filter(|it| it.is_reachable()).map(|it| it.distance);
        let Some(distance) = left_from(ends[end]) else { return Ok(None) };
        let (mut distances_to_k, mut waiting) = (HashMap::default(), vec![(ends[end], distance)]);
        while let Some((node, left)) = waiting.pop() {
            let to_k = if end == START { left } else { distance - left };
            if distances_to_k.insert(node, to_k).is_none() {
                checkpoint_at(distances_to_k.len())?;
                for (next, cost) in arcs.arcs(end, node.into(), 0)? {
                    let nearer =
                        left.checked_sub(cost).filter(|&it| left_from(next as u32) == Some(it));
                    waiting.extend(nearer.map(|left| (next as u32, left)));
                }
            }
        }
        Ok(Some(Self { distance, distances_to_k, second_costs: HashMap::default() }))
    }

    /// Dijkstra's search on the second costs, from one end and along the routes' arcs alone.
    pub fn add_second_costs(
        &mut self,
        table: &Table,
        arcs: &StoredArcs,
        (end, origin): (usize, u32),
    ) -> Result<()> {
        let mut queue = BinaryHeap::from([Reverse((0u64, origin))]);
        while let Some(Reverse((second_cost, node))) = queue.pop() {
            if self.second_costs.contains_key(&node) {
                continue;
            }
            self.second_costs.insert(node, second_cost);
            checkpoint_at(self.second_costs.len())?;
            for (next, cost) in arcs.arcs(end, node.into(), 0)? {
                let next = next as u32;
                let (from, to) = if end == START { (node, next) } else { (next, node) };
                if let (Some(before), Some(after)) =
                    (self.distance_to_k(from), self.distance_to_k(to))
                    && before.checked_sub(after) == Some(cost)
                {
                    let onward = second_cost.saturating_add(table.arc_second_cost(from, to)?);
                    queue.push(Reverse((onward, next)));
                }
            }
        }
        Ok(())
    }

    /// `None` for a node that is on no fastest route.
    pub fn distance_to_k(&self, node: u32) -> Option<u64> {
        self.distances_to_k.get(&node).copied()
    }

    /// The least second cost between a node of the routes and the end that they are walked to.
    pub fn second_cost_onward(&self, node: u32) -> Option<u64> {
        self.second_costs.get(&node).copied()
    }
}
