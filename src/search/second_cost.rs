//! The least second cost among the fastest routes: Dijkstra's search on pairs (distance, second
//! cost), which are compared in that order. It is the reference for every table's second costs.
//!
//! The radix heap orders the nodes by distance alone. All routes to a node come from nearer nodes,
//! so its second cost is final by its turn. Only free arcs break that rule, since they join nodes
//! at one distance. Where there are any, such nodes take turns by rising second cost.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::Arc;

use super::SearchSpace;
use super::frontier::RadixHeap;
use super::labelled::by_position;
use crate::cells::Cell;
use crate::cells::lanes::{Column, LaneCells, LaneRows, SIDE};
use crate::error::Result;
use crate::graph::{Adjacency, Graph, Links};
use crate::labels::Labels;
use crate::support::progress::Progress;

/// The distance and the second cost of a node that has not been reached.
const UNREACHED: u64 = u64::MAX;
/// About the memory that the search takes for each node.
const NODE_BYTES: usize = 32;

/// The search from one source. It reuses its buffers from one source to the next.
pub(crate) struct SecondCostSearch {
    arcs: Arc<Adjacency>,
    /// The same arcs with their second costs.
    second_arcs: Arc<Adjacency>,
    has_free_arcs: bool,
    distances: Vec<u64>,
    second_costs: Vec<u64>,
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
            let second_offer = own_second_cost + second_arcs.cost(arc);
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
        match self.second_costs[node as usize] {
            UNREACHED => Cell::UNREACHABLE,
            distance => Cell { distance, ways: 1 },
        }
    }
}

/// Finds the second costs for strips of tiles. It reads them off labels if the build has made
/// those, and otherwise searches from each source.
pub(crate) struct SecondCostRows {
    space: Arc<SearchSpace>,
    search: SecondCostSearch,
    cells: LaneCells<u64>,
}

impl SecondCostRows {
    /// `graph` is the table's own, with all its arcs and not reversed. It is `None` unless that
    /// graph has second costs.
    pub fn new(graph: &Graph, space: &Arc<SearchSpace>) -> Option<Self> {
        let graph = if space.is_transposed { graph.reversed() } else { graph.clone() };
        let search = SecondCostSearch::new(&graph)?;
        let cells = LaneCells::new(space.targets.len(), false);
        Some(Self { space: Arc::clone(space), search, cells })
    }

    /// About the memory that one takes.
    pub fn bytes(space: &SearchSpace) -> u64 {
        let columns = size_of::<Column<u64>>() * space.targets.len();
        (columns + NODE_BYTES * space.graph.positions()) as u64
    }

    /// The second costs from the sources at `ranks` to the first `columns` targets, in place of
    /// their distances.
    pub fn find(
        &mut self,
        ranks: Range<u32>,
        columns: u32,
        progress: &dyn Progress,
    ) -> Result<LaneRows<'_>> {
        let space = Arc::clone(&self.space);
        self.cells.is_touched.fill(true);
        if let Some(labels) = &space.labels {
            self.read_off(labels, ranks, columns)?;
            return Ok(LaneRows::U64(&self.cells));
        }
        let targets = space.targets.slice(0..columns);
        for (lane, source) in space.sources.slice(ranks).iter().enumerate() {
            progress.step(0)?;
            self.search.run(source);
            for (column, target) in self.cells.distances.iter_mut().zip(targets.iter()) {
                column.0[lane % SIDE] = self.search.second_costs[target as usize];
            }
        }
        Ok(LaneRows::U64(&self.cells))
    }

    fn read_off(&mut self, labels: &Labels, ranks: Range<u32>, columns: u32) -> Result<()> {
        let (space, cells) = (&*self.space, &mut *self.cells.distances);
        let reader = labels.second_cost_reader(space.level());
        let sources = Vec::from_iter(space.sources.slice(ranks).iter());
        let (targets, columns) = by_position(&reader.labels, &space.targets.slice(0..columns))?;
        reader.columns((space.is_transposed.into(), &sources), &targets, &mut |index, costs| {
            cells[columns[index]].0[..costs.len()].copy_from_slice(costs);
            Ok(())
        })
    }
}
