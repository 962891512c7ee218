//! The plain search for unequal costs, free moves and high ceilings.
//!
//! Levels come in Dijkstra's order, and the search stops once every target is final. Free moves
//! stay within a level, so there the positions go in topological order: each has all of its ways
//! before it passes them on.

use super::frontier::{CostQueues, Frontier};
use crate::Cell;
use crate::graph::Graph;

/// The bit in [`Dijkstra::awaited`] that says that a position's ways are not real yet.
const PLACEHOLDER: u8 = 0x80;

pub(super) struct Dijkstra {
    /// The positions that the last search reached, so that only those need clearing.
    reached: Vec<u32>,
    /// For each position of the level in hand, the free arcs that have yet to bring it their ways.
    awaited: Vec<u8>,
    /// The positions of that level that await none.
    ready: Vec<u32>,
    frontier: CostQueues,
}

impl Dijkstra {
    pub fn new(graph: &Graph) -> Self {
        Self {
            reached: Vec::new(),
            awaited: vec![0; graph.positions()],
            ready: Vec::new(),
            frontier: CostQueues::default(),
        }
    }

    /// Sets `cells`, which the last search left as they are, to the answers from `source`.
    pub fn run(&mut self, graph: &Graph, source: u32, cells: &mut [Cell]) {
        self.reached.drain(..).for_each(|position| cells[position as usize] = Cell::UNREACHABLE);
        self.reached.push(source);
        cells[source as usize] = Cell::SOURCE;
        self.frontier = CostQueues::new(graph.arcs());

        let has_free_moves = graph.arcs().iter().any(|arc| arc.cost() == 0);
        let mut targets_left = graph.targets();
        let mut level = vec![source];
        loop {
            let distance = self.frontier.distance();
            // A position that was later reached more cheaply has been scanned already.
            level.retain(|&position| cells[position as usize].distance == distance);
            if has_free_moves {
                self.widen_by_free_moves(graph, &mut level, cells);
            }
            targets_left -= level.iter().filter(|&&position| position <= graph.max()).count();
            self.ready
                .extend(level.drain(..).filter(|&position| self.awaited[position as usize] == 0));
            while let Some(position) = self.ready.pop() {
                self.scan(graph, position, cells);
            }
            match (targets_left > 0).then(|| self.frontier.pop()).flatten() {
                Some(position) => level.push(position),
                _ => return,
            }
            level.extend(std::iter::from_fn(|| self.frontier.pop_equal()));
        }
    }

    /// Whether the last search got as far as scanning the position that has this cell.
    pub fn has_scanned(&self, cell: Cell) -> bool {
        cell.is_reachable() && cell.distance <= self.frontier.distance()
    }

    /// Adds what free moves reach to `level`, and counts the free arcs into each of its positions.
    /// A new position has a placeholder way, which marks it as reached until real ones arrive.
    fn widen_by_free_moves(&mut self, graph: &Graph, level: &mut Vec<u32>, cells: &mut [Cell]) {
        let distance = self.frontier.distance();
        let mut index = 0;
        while let Some(&position) = level.get(index) {
            index += 1;
            for arc in graph.arcs().iter().filter(|arc| arc.cost() == 0) {
                let Some(next) = arc.follow(position, graph.ceiling()) else { continue };
                let cell = &mut cells[next as usize];
                if self.improves(next, cell, Cell { distance, ways: 1 }) {
                    self.awaited[next as usize] = PLACEHOLDER;
                    level.push(next);
                }
                if cell.distance == distance {
                    self.awaited[next as usize] += 1;
                }
            }
        }
    }

    /// Passes a position's final ways on.
    fn scan(&mut self, graph: &Graph, position: u32, cells: &mut [Cell]) {
        let Cell { distance, ways } = cells[position as usize];
        for (index, arc) in graph.arcs().iter().enumerate() {
            let Some(next) = arc.follow(position, graph.ceiling()) else { continue };
            let (cell, distance) = (&mut cells[next as usize], distance + arc.cost());
            if self.improves(next, cell, Cell { distance, ways }) {
                self.frontier.push(index, next);
            } else if cell.distance == distance {
                let awaited = &mut self.awaited[next as usize];
                let known = if *awaited & PLACEHOLDER == 0 { cell.ways } else { 0 };
                cell.ways = known.saturating_add(ways).min(graph.ways_cap());
                if arc.cost() == 0 {
                    *awaited = (*awaited & !PLACEHOLDER) - 1;
                    self.ready.extend((*awaited == 0).then_some(next));
                }
            }
        }
    }

    /// Gives `position` the `offer`, if that is nearer than what its `cell` holds.
    #[inline]
    fn improves(&mut self, position: u32, cell: &mut Cell, offer: Cell) -> bool {
        if !cell.is_reachable() {
            self.reached.push(position);
        } else if cell.distance <= offer.distance {
            return false;
        }
        *cell = offer;
        true
    }
}
