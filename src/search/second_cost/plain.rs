//! The least second cost among the fastest routes: Dijkstra's search on pairs (distance, second
//! cost), which are compared in that order. It is the reference for every table's second costs.
//!
//! The radix heap orders the nodes by distance alone. All routes to a node come from nearer nodes,
//! so its second cost is final by its turn. Only free arcs break that rule, since they join nodes
//! at one distance. Where there are any, such nodes take turns by rising second cost.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use crate::cells::Cell;
use crate::graph::{Adjacency, Graph, Links};
use crate::search::frontier::RadixHeap;

/// The distance and the second cost of a node that has not been reached.
const UNREACHED: u64 = u64::MAX;

/// The search from one source. It reuses its buffers from one source to the next.
pub(crate) struct SecondCostSearch {
    arcs: Arc<Adjacency>,
    /// The same arcs with their second costs.
    second_arcs: Arc<Adjacency>,
    has_free_arcs: bool,
    distances: Vec<u64>,
    pub(super) second_costs: Vec<u64>,
    frontier: RadixHeap,
    /// The nodes at the current distance that wait for their turn, by second cost.
    waiting: BinaryHeap<Reverse<(u64, u32)>>,
}

impl SecondCostSearch {
    /// `None` unless the graph has second costs.
    pub fn new(graph: &Graph) -> Option<Self> {
        let (Links::Edges(arcs), Some(second_arcs)) = (graph.links(), graph.second_costs(0)) else {
            return None;
        };
        Some(Self {
            arcs: Arc::clone(arcs),
            second_arcs: Arc::clone(second_arcs),
            has_free_arcs: graph.has_free_arcs(),
            distances: vec![0; graph.positions()],
            second_costs: vec![0; graph.positions()],
            frontier: RadixHeap::new(),
            waiting: BinaryHeap::new(),
        })
    }

    pub fn run(&mut self, source: u32) {
        self.distances.fill(UNREACHED);
        self.second_costs.fill(UNREACHED);
        (self.distances[source as usize], self.second_costs[source as usize]) = (0, 0);
        self.frontier.restart(source);
        let mut level = Vec::new();
        while self.frontier.pop_nearest(&mut level) {
            let distance = self.frontier.distance();
            for node in level.drain(..) {
                if self.distances[node as usize] != distance {
                    // The node was reached more cheaply since, and has been scanned.
                } else if self.has_free_arcs {
                    self.waiting.push(Reverse((self.second_costs[node as usize], node)));
                } else {
                    self.scan::<false>(node, distance);
                }
            }
            while let Some(Reverse((second_cost, node))) = self.waiting.pop() {
                if second_cost == self.second_costs[node as usize] {
                    self.scan::<true>(node, distance);
                }
            }
        }
    }

    /// Passes the final costs of `node` to its successors.
    #[inline(always)]
    fn scan<const HAS_FREE_ARCS: bool>(&mut self, node: u32, distance: u64) {
        let (arcs, second_arcs) = (&*self.arcs, &*self.second_arcs);
        let (distances, second_costs) = (&mut self.distances[..], &mut self.second_costs[..]);
        let own_second_cost = second_costs[node as usize];
        for (arc, (next, cost)) in arcs.range(node).zip(arcs.of(node)) {
            let (offer, held) = (distance + cost, distances[next as usize]);
            if offer > held {
                continue;
            }
            let second_offer = own_second_cost.saturating_add(second_arcs.cost(arc));
            let second_held = &mut second_costs[next as usize];
            if HAS_FREE_ARCS && cost == 0 {
                if (offer, second_offer) < (held, *second_held) {
                    (distances[next as usize], *second_held) = (offer, second_offer);
                    self.waiting.push(Reverse((second_offer, next)));
                }
            } else if offer < held {
                (distances[next as usize], *second_held) = (offer, second_offer);
                self.frontier.push(offer, next);
            } else {
                *second_held = second_offer.min(*second_held);
            }
        }
    }

    /// The last search's answer for `node`, with the second cost in place of the distance.
    pub fn cell(&self, node: u32) -> Cell {
        Cell::without_ways(Some(self.second_costs[node as usize]).filter(|&it| it != UNREACHED))
    }
}
