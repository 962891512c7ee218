//! The plain search for unequal costs, free arcs and high ceilings.
//!
//! Levels come in Dijkstra's order, and the search stops once every target is final. Free arcs
//! stay within a level, so where ways are counted its nodes go in topological order: each has all
//! of its ways before it passes them on.

use super::frontier::RadixHeap;
use super::unrolled::Arcs;
use crate::Cell;
use crate::graph::Graph;

/// The bit in [`Dijkstra::awaited`] that says that a node's ways are not real yet.
const PLACEHOLDER: u32 = 1 << 31;

pub(super) struct Dijkstra {
    /// The nodes that the last search reached, so that only those need clearing.
    reached: Vec<u32>,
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
            reached: Vec::new(),
            awaited: vec![0; if is_ordered { graph.positions() } else { 0 }],
            ready: Vec::new(),
            frontier: RadixHeap::new(),
            ways_cap: graph.ways_cap(),
        }
    }

    /// Sets `cells`, which the last search left as they are, to the answers from `source` for the
    /// nodes up to `max`.
    #[inline(never)]
    pub fn run(&mut self, arcs: impl Arcs, source: u32, max: u32, cells: &mut [Cell]) {
        self.reached.drain(..).for_each(|node| cells[node as usize] = Cell::UNREACHABLE);
        self.reached.push(source);
        cells[source as usize] = Cell::SOURCE;
        self.frontier.restart(source);

        let mut targets_left = max as usize + 1;
        while targets_left > 0 && self.frontier.pop_nearest(&mut self.ready) {
            let distance = self.frontier.distance();
            // A node that was later reached more cheaply has been scanned already.
            self.ready.retain(|&node| cells[node as usize].distance == distance);
            if !self.awaited.is_empty() {
                self.widen_by_free_arcs(arcs, cells);
                self.ready.retain(|&node| self.awaited[node as usize] == 0);
            }
            while let Some(node) = self.ready.pop() {
                targets_left -= usize::from(node <= max);
                self.scan(arcs, node, cells);
            }
        }
    }

    /// Whether the last search got as far as scanning the node that has this cell.
    #[cfg(feature = "bench")]
    pub fn has_scanned(&self, cell: Cell) -> bool {
        cell.is_reachable() && cell.distance <= self.frontier.distance()
    }

    /// Adds what free arcs reach to the level, and counts the free arcs into each of its nodes.
    /// A new node has a placeholder way, which marks it as reached until real ones arrive.
    fn widen_by_free_arcs(&mut self, arcs: impl Arcs, cells: &mut [Cell]) {
        let distance = self.frontier.distance();
        let mut index = 0;
        while let Some(&node) = self.ready.get(index) {
            index += 1;
            arcs.for_each(node, |_, cost, next| {
                let Some(cell) = cells.get_mut(next).filter(|_| cost == 0 && next != node as usize)
                else {
                    return;
                };
                if self.improves(next, cell, Cell { distance, ways: 1 }) {
                    self.awaited[next] = PLACEHOLDER;
                    self.ready.push(next as u32);
                }
                if cell.distance == distance {
                    self.awaited[next] += 1;
                }
            });
        }
    }

    /// Passes a node's final ways on.
    #[inline(always)]
    fn scan(&mut self, arcs: impl Arcs, node: u32, cells: &mut [Cell]) {
        let Cell { distance, ways } = cells[node as usize];
        arcs.for_each(
            node,
            #[inline(always)]
            |_, cost, next| {
                let Some(cell) = cells.get_mut(next).filter(|_| next != node as usize) else {
                    return;
                };
                let distance = distance + cost;
                if self.improves(next, cell, Cell { distance, ways }) {
                    self.frontier.push(distance, next as u32);
                } else if cell.distance == distance {
                    if let Some(awaited) = self.awaited.get_mut(next).filter(|_| cost == 0) {
                        cell.ways *= u64::from(*awaited & PLACEHOLDER == 0);
                        *awaited = (*awaited & !PLACEHOLDER) - 1;
                        self.ready.extend((*awaited == 0).then_some(next as u32));
                    }
                    cell.ways = cell.ways.saturating_add(ways).min(self.ways_cap);
                }
            },
        );
    }

    /// Gives `node` the `offer`, if that is nearer than what its `cell` holds.
    #[inline(always)]
    fn improves(&mut self, node: usize, cell: &mut Cell, offer: Cell) -> bool {
        if !cell.is_reachable() {
            self.reached.push(node as u32);
        } else if cell.distance <= offer.distance {
            return false;
        }
        *cell = offer;
        true
    }
}
