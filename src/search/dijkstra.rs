//! The plain search for unequal costs, free arcs and high ceilings.
//!
//! Levels come in Dijkstra's order, and the search stops once every target is final. Free arcs
//! stay within a level, so where ways are counted its nodes go in topological order: each has all
//! of its ways before it passes them on.

use super::frontier::RadixHeap;
use super::unrolled::Arcs;
use crate::answer::Cell;
use crate::graph::Graph;

/// Where a search ends.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub radius: u64,
    /// It gives up once it has reached more.
    pub most_nodes: usize,
    /// No arc costs less.
    pub least_cost: u64,
}

pub(super) struct Dijkstra {
    /// Each distance with its bits inverted. So 0 is unreached, and memory that is never touched
    /// costs nothing, which suits a high ceiling.
    nearness: Vec<u64>,
    ways: Vec<u64>,
    /// The nodes that the last search reached, so that only those need clearing.
    pub reached: Vec<u32>,
    /// For each node of the level in hand, the free arcs that have yet to bring it their ways. It
    /// is empty where there is no such order to keep.
    awaited: Vec<u32>,
    /// The nodes of that level that await none.
    ready: Vec<u32>,
    frontier: RadixHeap,
    ways_cap: u64,
}

impl Dijkstra {
    pub fn new(graph: &Graph) -> Self {
        let is_ordered = graph.has_counts() && graph.has_free_arcs();
        Self {
            nearness: vec![0; graph.positions()],
            ways: vec![0; graph.positions()],
            reached: Vec::new(),
            awaited: vec![0; if is_ordered { graph.positions() } else { 0 }],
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

    /// Visits each node within `bounds` once it is final. A visit that returns `true` makes its
    /// level the last.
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
        self.reached.drain(..).for_each(|node| self.nearness[node as usize] = 0);
        self.improve(source as usize, 0, 1);
        self.frontier.restart(source);
    }

    /// Leaves ready those of the nodes just popped that can be scanned.
    #[inline(always)]
    fn begin_level(&mut self, arcs: impl Arcs) {
        let distance = self.frontier.distance();
        // A node that was later reached more cheaply has been scanned already.
        self.ready.retain(|&node| self.nearness[node as usize] == !distance);
        if !self.awaited.is_empty() {
            self.widen_by_free_arcs(arcs);
            self.ready.retain(|&node| self.awaited[node as usize] == 0);
        }
    }

    #[inline]
    pub fn cell(&self, node: usize) -> Cell {
        match self.nearness[node] {
            0 => Cell::UNREACHABLE,
            nearness => Cell { distance: !nearness, ways: self.ways[node] },
        }
    }

    /// Whether the last search got as far as scanning a node that it reached.
    #[cfg(feature = "bench")]
    pub fn has_scanned(&self, node: u32) -> bool {
        !self.nearness[node as usize] <= self.frontier.distance()
    }

    /// Adds what free arcs reach to the level, and counts the free arcs into each of its nodes.
    fn widen_by_free_arcs(&mut self, arcs: impl Arcs) {
        let distance = self.frontier.distance();
        let mut index = 0;
        while let Some(&node) = self.ready.get(index) {
            index += 1;
            arcs.for_each(node, |_, cost, next| {
                let Some(&held) =
                    self.nearness.get(next).filter(|_| cost == 0 && next != node as usize)
                else {
                    return;
                };
                if held < !distance {
                    self.improve(next, distance, 0);
                    self.ready.push(next as u32);
                }
                self.awaited[next] += u32::from(held <= !distance);
            });
        }
    }

    /// Passes a node's final ways on, as far as `radius`.
    #[inline(always)]
    fn scan(&mut self, arcs: impl Arcs, node: u32, radius: u64) {
        let (distance, ways) = (self.frontier.distance(), self.ways[node as usize]);
        arcs.for_each(
            node,
            #[inline(always)]
            |_, cost, next| match self.nearness.get(next) {
                Some(&held) if held < !(distance + cost) && distance + cost <= radius => {
                    self.improve(next, distance + cost, ways);
                    self.frontier.push(distance + cost, next as u32);
                }
                Some(&held) if held == !(distance + cost) && next != node as usize => {
                    self.ways[next] = self.ways[next].saturating_add(ways).min(self.ways_cap);
                    if let Some(awaited) = self.awaited.get_mut(next).filter(|_| cost == 0) {
                        *awaited -= 1;
                        self.ready.extend((*awaited == 0).then_some(next as u32));
                    }
                }
                _ => {}
            },
        );
    }

    #[inline(always)]
    fn improve(&mut self, node: usize, distance: u64, ways: u64) {
        if self.nearness[node] == 0 {
            self.reached.push(node as u32);
        }
        (self.nearness[node], self.ways[node]) = (!distance, ways);
    }
}
