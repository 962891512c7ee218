//! The nodes of all fastest routes of a pair, from one search.
//!
//! A route is walked by asking for the distance and the second cost from each node to the goal.
//! Where each such lookup would take a search, this answers them all.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;

use super::arcs::StoredArcs;
use crate::error::Result;
use crate::search::pair::{Buffers, DenseSlots, GOAL, Neighbours, PairSearch, START, UNREACHED};
use crate::support::progress::checkpoint_at;
use crate::table::Table;

#[derive(Debug)]
pub(super) struct FastestRoutes {
    pub distance: u64,
    /// The distance from each node of the routes to K.
    distances_to_k: HashMap<u32, u64>,
    /// See [`Self::second_cost_onward`].
    second_costs: HashMap<u32, u64>,
}

impl FastestRoutes {
    /// The routes from `n` to `k`, if there are any. `is_backward` says that they will be walked
    /// from `k` to `n`.
    pub fn find(
        table: &Table,
        arcs: &mut StoredArcs,
        buffers: &mut Buffers<DenseSlots>,
        [n, k]: [u32; 2],
        is_backward: bool,
    ) -> Result<Option<Self>> {
        arcs.keep_between([n, k]);
        let mut search = PairSearch::new(&*arcs, buffers, [n.into(), k.into()], 0, UNREACHED)?;
        let nodes = search.find_routes(&())?;
        table.file.searches.pruning.add_steps(search.work());
        if nodes.is_empty() {
            return Ok(None);
        }
        let with_distance = |node: u64| Some((node as u32, search.remaining(node)?));
        let mut routes = Self {
            distance: search.distance,
            distances_to_k: nodes.into_iter().filter_map(with_distance).collect(),
            second_costs: HashMap::default(),
        };
        if table.has_second_cost() {
            routes.add_second_costs(
                table,
                arcs,
                if is_backward { (START, n) } else { (GOAL, k) },
            )?;
        }
        Ok(Some(routes))
    }

    /// Dijkstra's search on the second costs, from one end and along the routes' arcs alone.
    fn add_second_costs(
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
