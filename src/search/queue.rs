//! The plain search from one source: the reference for everything else.
//!
//! Positions are scanned level by level, a level being all positions at one distance. The first
//! arc to reach a position gives it a distance and its ways, and an arc that ties adds its ways.
//! Where all moves cost the same, one first-in, first-out queue gives that order. Other costs need
//! Dijkstra's order, and free moves need an order within the level too, so that a position has all
//! of its ways before it passes them on.

use std::ops::Range;

use super::Search;
use super::frontier::{CostQueues, Frontier};
use crate::Cell;
use crate::rules::{Arc, Graph};
use crate::runs::Recorder;

pub(crate) struct Queue {
    graph: Graph,
    cells: Vec<Cell>,
    /// The positions that the last search reached, in the order that it found them.
    reached: Vec<u32>,
    /// For each position of the level in hand, the free arcs that have yet to bring it their ways.
    awaited: Vec<u8>,
}

impl Queue {
    pub fn new(graph: &Graph) -> Self {
        // Zeroed memory costs nothing until it is touched, which suits a high ceiling.
        let cells = bytemuck::zeroed_vec(graph.positions());
        Self {
            graph: graph.clone(),
            cells,
            reached: Vec::new(),
            awaited: vec![0; graph.positions()],
        }
    }

    /// The answers from `source` to every target.
    pub fn row(&mut self, source: u32) -> &[Cell] {
        if self.reached.len() > self.cells.len() / 8 {
            self.cells.fill(Cell::UNREACHABLE);
        } else {
            self.reached
                .iter()
                .for_each(|&position| self.cells[position as usize] = Cell::UNREACHABLE);
        }
        self.reached.clear();
        self.reached.push(source);
        self.cells[source as usize] = Cell::SOURCE;

        match self.graph.uniform_cost() {
            Some(cost) if !self.graph.is_tall() => {
                let Self { graph, cells, reached, .. } = self;
                let cap = graph.ways_cap();
                // A known number of arcs lets the compiler unroll the loop over them.
                match *graph.arcs() {
                    [a, b] => breadth_first([a, b], cost, cap, cells, reached),
                    [a, b, c] => breadth_first([a, b, c], cost, cap, cells, reached),
                    ref arcs => breadth_first(arcs, cost, cap, cells, reached),
                }
            }
            _ => self.cheapest_first(source),
        }
        &self.cells[..self.graph.targets()]
    }

    /// How many arcs leave the positions that the last search reached.
    pub fn arcs_traversed(&self) -> u64 {
        let arcs = self.graph.arcs();
        let leaving = |&position: &u32| {
            arcs.iter().filter_map(move |arc| arc.follow(position, self.graph.ceiling()))
        };
        self.reached.iter().flat_map(leaving).count() as u64
    }

    /// Dijkstra's search, which stops once every target is final.
    fn cheapest_first(&mut self, source: u32) {
        let mut frontier = CostQueues::new(&self.graph);
        let has_free_moves = self.graph.arcs().iter().any(|arc| arc.cost() == 0);
        let mut targets_left = self.graph.targets();
        let (mut level, mut ready) = (vec![source], Vec::new());
        loop {
            let distance = frontier.distance();
            // A position that was later reached more cheaply has been scanned already.
            level.retain(|&position| self.cells[position as usize].distance == distance);
            if has_free_moves {
                self.widen_by_free_moves(&mut level, distance);
            }
            targets_left -= level.iter().filter(|&&position| position <= self.graph.max()).count();
            ready.extend(level.drain(..).filter(|&position| self.awaited[position as usize] == 0));
            while let Some(position) = ready.pop() {
                self.scan(position, &mut frontier, &mut ready);
            }
            match frontier.pop() {
                Some(position) if targets_left > 0 => level.push(position),
                _ => return,
            }
            level.extend(std::iter::from_fn(|| frontier.pop_equal()));
        }
    }

    /// Adds what free moves reach to `level`, and counts the free arcs into each of its positions.
    /// A new position has a placeholder way, which marks it as reached until real ones arrive.
    fn widen_by_free_moves(&mut self, level: &mut Vec<u32>, distance: u64) {
        let mut index = 0;
        while let Some(&position) = level.get(index) {
            index += 1;
            for arc in self.graph.arcs().iter().filter(|arc| arc.cost() == 0) {
                let Some(next) = arc.follow(position, self.graph.ceiling()) else { continue };
                let cell = &mut self.cells[next as usize];
                if !cell.is_reachable() {
                    self.reached.push(next);
                }
                if !cell.is_reachable() || cell.distance > distance {
                    *cell = Cell { distance, ways: 1 };
                    self.awaited[next as usize] = PLACEHOLDER;
                    level.push(next);
                }
                if cell.distance == distance {
                    self.awaited[next as usize] += 1;
                }
            }
        }
    }

    /// Passes a position's final ways on. A successor on the same level is `ready` once every free
    /// arc has come in: that is Kahn's topological order.
    fn scan(&mut self, position: u32, frontier: &mut CostQueues, ready: &mut Vec<u32>) {
        let Cell { distance, ways } = self.cells[position as usize];
        for (index, arc) in self.graph.arcs().iter().enumerate() {
            let Some(next) = arc.follow(position, self.graph.ceiling()) else { continue };
            let (cell, distance) = (&mut self.cells[next as usize], distance + arc.cost());
            if !cell.is_reachable() || cell.distance > distance {
                if !cell.is_reachable() {
                    self.reached.push(next);
                }
                *cell = Cell { distance, ways };
                frontier.push(index, next);
            } else if cell.distance == distance {
                let awaited = &mut self.awaited[next as usize];
                let known = if *awaited & PLACEHOLDER == 0 { cell.ways } else { 0 };
                cell.ways = known.saturating_add(ways).min(self.graph.ways_cap());
                if arc.cost() == 0 {
                    *awaited = (*awaited & !PLACEHOLDER) - 1;
                    ready.extend((*awaited == 0).then_some(next));
                }
            }
        }
    }
}

/// The bit in `Queue::awaited` that says that a position's ways are not real yet.
const PLACEHOLDER: u8 = 0x80;

/// The textbook search, for moves that all cost `cost`. `queue` starts with the source.
#[inline(never)]
fn breadth_first(
    arcs: impl AsRef<[Arc]>,
    cost: u64,
    ways_cap: u64,
    cells: &mut [Cell],
    queue: &mut Vec<u32>,
) {
    let mut head = 0;
    while let Some(&position) = queue.get(head) {
        head += 1;
        let Cell { distance, ways } = cells[position as usize];
        let distance = distance + cost;
        for arc in arcs.as_ref() {
            let next = usize::try_from(arc.landing(position)).unwrap_or(usize::MAX);
            let Some(cell) = cells.get_mut(next) else { continue };
            if !cell.is_reachable() {
                *cell = Cell { distance, ways };
                queue.push(next as u32);
            } else if cell.distance == distance {
                cell.ways = cell.ways.saturating_add(ways).min(ways_cap);
            }
        }
    }
}

impl Search for Queue {
    fn search(&mut self, sources: Range<u32>, recorder: &mut Recorder) {
        for source in sources {
            recorder.push_row(self.row(source));
        }
    }
}
