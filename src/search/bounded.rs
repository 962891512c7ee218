//! Dijkstra's search from one source, cut off at a radius.
//!
//! The search clears only the nodes that it reached, so its time does not grow with the graph.

use super::dijkstra::{Bounds, Dijkstra};
use crate::cells::Cell;
use crate::graph::{Graph, Links};

/// A search that can be run from one source after another, and reuses its buffers.
pub(crate) struct BoundedSearch {
    graph: Graph,
    dijkstra: Dijkstra,
    bounds: Bounds,
}

impl BoundedSearch {
    /// Each search ends at `radius`, or gives up once it has reached more than `most_nodes`.
    pub fn new(graph: &Graph, radius: u64, most_nodes: usize) -> Self {
        let bounds = Bounds { radius, most_nodes, least_cost: graph.least_cost() };
        Self { graph: graph.clone(), dijkstra: Dijkstra::new(graph), bounds }
    }

    /// Visits the nodes by rising distance from `source`, and returns how many nodes were reached.
    ///
    /// A visit returns `true` to end the search. The other nodes at that distance are still
    /// visited.
    pub fn run(&mut self, source: u32, visit: impl FnMut(u32, Cell) -> bool) -> usize {
        match self.graph.links() {
            Links::Moves(moves) => self.dijkstra.run_within(&moves[..], source, self.bounds, visit),
            Links::Edges(edges) => self.dijkstra.run_within(&**edges, source, self.bounds, visit),
        }
        self.dijkstra.reached.len()
    }
}
