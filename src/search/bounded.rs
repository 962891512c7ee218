//! The plain search, cut off at some distance. Its time follows the nodes that it reaches.

use super::dijkstra::{Bounds, Dijkstra};
use crate::answer::Cell;
use crate::graph::{Graph, Links};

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

    /// Visits the nodes by rising distance, and returns how many it has reached. Once a visit
    /// returns `true`, only those that are as near are still visited.
    pub fn run(&mut self, source: u32, visit: impl FnMut(u32, Cell) -> bool) -> usize {
        match self.graph.links() {
            Links::Moves(moves) => self.dijkstra.run_within(&moves[..], source, self.bounds, visit),
            Links::Edges(edges) => self.dijkstra.run_within(&**edges, source, self.bounds, visit),
        }
        self.dijkstra.reached.len()
    }
}
