//! Dijkstra's search, which also counts ways. It serves unequal costs, free arcs and high ceilings.
//!
//! A *level* is the set of all nodes at one distance. The search takes the levels from a radix
//! heap, nearest first, and scans each node: it passes the node's distance and ways along its arcs.
//! The search stops once every target is final.
//!
//! A free arc, of cost 0, joins two nodes of one level. A node must have all its ways before it
//! passes them on. So where ways are counted, the nodes of a level are scanned in a topological
//! order of the free arcs (Kahn's algorithm).

use super::frontier::RadixHeap;
use super::unrolled::Arcs;
use crate::cells::Cell;
use crate::graph::Graph;

/// Where a search ends.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    /// The greatest distance at which nodes are visited.
    pub radius: u64,
    /// The search gives up once it has reached more nodes than this.
    pub most_nodes: usize,
    /// The cost of the graph's cheapest arc. A node closer than this to the radius needs no scan.
    pub least_cost: u64,
}

/// The buffers of the search, which are reused from one source to the next.
pub(super) struct Dijkstra {
    /// Each node's distance with its bits inverted, so a greater value is a nearer node.
    ///
    /// An unreached node is then 0. Zeroed memory costs nothing until it is touched, which suits a
    /// high ceiling.
    inverted_distances: Vec<u64>,
    ways: Vec<u64>,
    /// The nodes that the last search reached, so that only those need clearing.
    pub reached: Vec<u32>,
    /// For each node of the current level, how many free arcs have yet to bring it their ways. The
    /// vector is empty if the graph has no free arcs, or if ways are not counted.
    pending_free_arcs: Vec<u32>,
    /// The nodes of the current level that have all their ways, and have yet to be scanned.
    ready: Vec<u32>,
    frontier: RadixHeap,
    ways_cap: u64,
}

impl Dijkstra {
    pub fn new(graph: &Graph) -> Self {
        let needs_topological_order = graph.has_counts() && graph.has_free_arcs();
        Self {
            inverted_distances: vec![0; graph.positions()],
            ways: vec![0; graph.positions()],
            reached: Vec::new(),
            pending_free_arcs: vec![0; if needs_topological_order { graph.positions() } else { 0 }],
            ready: Vec::new(),
            frontier: RadixHeap::new(),
            ways_cap: graph.ways_cap(),
        }
    }

    /// Finds the answers from `source` for the nodes up to `max`.
    #[inline(never)]
    pub fn run(&mut self, arcs: impl Arcs, source: u32, max: u32) {
        self.restart(source);
        let mut targets_left = max as usize + 1;
        while targets_left > 0 && self.frontier.pop_nearest(&mut self.ready) {
            self.begin_level(arcs);
            while let Some(node) = self.ready.pop() {
                targets_left -= usize::from(node <= max);
                self.scan(arcs, node, u64::MAX);
            }
        }
    }

    /// Visits each node within the bounds once its answer is final.
    ///
    /// A visit returns `true` to make the current level the last.
    #[inline(never)]
    pub fn run_within(
        &mut self,
        arcs: impl Arcs,
        source: u32,
        Bounds { mut radius, most_nodes, least_cost }: Bounds,
        mut visit: impl FnMut(u32, Cell) -> bool,
    ) {
        self.restart(source);
        while self.reached.len() <= most_nodes
            && self.frontier.pop_nearest(&mut self.ready)
            && self.frontier.distance() <= radius
        {
            let distance = self.frontier.distance();
            self.begin_level(arcs);
            while let Some(node) = self.ready.pop() {
                if visit(node, Cell { distance, ways: self.ways[node as usize] }) {
                    radius = distance;
                }
                if least_cost <= radius - distance {
                    self.scan(arcs, node, radius);
                }
            }
        }
        self.ready.clear();
    }

    fn restart(&mut self, source: u32) {
        self.reached.drain(..).for_each(|node| self.inverted_distances[node as usize] = 0);
        self.improve(source as usize, 0, 1);
        self.frontier.restart(source);
    }

    /// Starts the level that was just popped into `ready`. Keeps in `ready` only the nodes that can
    /// be scanned at once.
    #[inline(always)]
    fn begin_level(&mut self, arcs: impl Arcs) {
        let distance = self.frontier.distance();
        // A node that was later reached more cheaply has been scanned already.
        self.ready.retain(|&node| self.inverted_distances[node as usize] == !distance);
        if !self.pending_free_arcs.is_empty() {
            self.add_free_successors(arcs);
            self.ready.retain(|&node| self.pending_free_arcs[node as usize] == 0);
        }
    }

    /// The last search's answer for `node`.
    #[inline]
    pub fn cell(&self, node: usize) -> Cell {
        match self.inverted_distances[node] {
            0 => Cell::UNREACHABLE,
            inverted_distances => Cell { distance: !inverted_distances, ways: self.ways[node] },
        }
    }

    /// Whether the last search got as far as scanning a node that it reached.
    #[cfg(feature = "bench")]
    pub fn has_scanned(&self, node: u32) -> bool {
        !self.inverted_distances[node as usize] <= self.frontier.distance()
    }

    /// Adds to the current level the nodes that its free arcs reach. Counts the free arcs into each
    /// node of the level.
    fn add_free_successors(&mut self, arcs: impl Arcs) {
        let distance = self.frontier.distance();
        let mut index = 0;
        while let Some(&node) = self.ready.get(index) {
            index += 1;
            arcs.for_each(node, |_, cost, next| {
                let Some(&held) = self
                    .inverted_distances
                    .get(next)
                    .filter(|_| cost == 0 && next != node as usize)
                else {
                    return;
                };
                if held < !distance {
                    self.improve(next, distance, 0);
                    self.ready.push(next as u32);
                }
                self.pending_free_arcs[next] += u32::from(held <= !distance);
            });
        }
    }

    /// Passes the final distance and ways of `node` to its successors within `radius`.
    #[inline(always)]
    fn scan(&mut self, arcs: impl Arcs, node: u32, radius: u64) {
        let (distance, ways) = (self.frontier.distance(), self.ways[node as usize]);
        arcs.for_each(
            node,
            #[inline(always)]
            |_, cost, next| match self.inverted_distances.get(next) {
                // A shorter route to `next`, which replaces the routes found so far.
                Some(&held) if held < !(distance + cost) && distance + cost <= radius => {
                    self.improve(next, distance + cost, ways);
                    self.frontier.push(distance + cost, next as u32);
                }
                // A route that ties, and so adds its ways.
                Some(&held) if held == !(distance + cost) && next != node as usize => {
                    self.ways[next] = self.ways[next].saturating_add(ways).min(self.ways_cap);
                    if let Some(pending) =
                        self.pending_free_arcs.get_mut(next).filter(|_| cost == 0)
                    {
                        *pending -= 1;
                        self.ready.extend((*pending == 0).then_some(next as u32));
                    }
                }
                _ => {}
            },
        );
    }

    /// Gives `node` a shorter distance, with the ways that come with it.
    #[inline(always)]
    fn improve(&mut self, node: usize, distance: u64, ways: u64) {
        if self.inverted_distances[node] == 0 {
            self.reached.push(node as u32);
        }
        (self.inverted_distances[node], self.ways[node]) = (!distance, ways);
    }
}
