//! The plain search from one source: the reference for everything else.
//!
//! Positions are scanned level by level, a level being all positions at one distance. The first
//! arc to reach a position gives it a level and its ways, and an arc that ties adds its ways. Where
//! all moves cost the same, one first-in, first-out queue gives that order. `dijkstra.rs` gives it
//! for other costs.

use std::ops::Range;

use super::Search;
use super::dijkstra::Dijkstra;
use super::frontier::{Fifo, Frontier};
use super::unrolled::{Arcs, Unrolled, steps_first, with_unrolled};
use crate::Cell;
use crate::graph::{Arc, Graph};
use crate::runs::Recorder;

pub(crate) struct Queue {
    graph: Graph,
    method: Method,
    cells: Vec<Cell>,
}

enum Method {
    BreadthFirst(BreadthFirst),
    Dijkstra(Dijkstra),
}

impl Queue {
    pub fn new(graph: &Graph) -> Self {
        let method = match graph.uniform_cost().filter(|_| !graph.is_tall()) {
            Some(cost) => Method::BreadthFirst(BreadthFirst::new(graph, cost)),
            None => Method::Dijkstra(Dijkstra::new(graph)),
        };
        // Zeroed memory costs nothing until it is touched, which suits a high ceiling.
        Self { graph: graph.clone(), method, cells: bytemuck::zeroed_vec(graph.positions()) }
    }

    /// The answers from `source` to every target.
    pub fn row(&mut self, source: u32) -> &[Cell] {
        self.run(source);
        let row = &mut self.cells[..self.graph.targets()];
        if let Method::BreadthFirst(search) = &self.method {
            row.iter_mut().zip(search.cells()).for_each(|(place, cell)| *place = cell);
        }
        row
    }

    /// Searches from `source`, and leaves the answers where the method keeps them.
    pub fn run(&mut self, source: u32) {
        match &mut self.method {
            Method::BreadthFirst(search) => search.run(source),
            Method::Dijkstra(search) => search.run(&self.graph, source, &mut self.cells),
        }
    }

    /// How many arcs leave the positions that the last search scanned.
    pub fn arcs_traversed(&self) -> u64 {
        let (arcs, ceiling) = (self.graph.arcs(), self.graph.ceiling());
        let was_scanned = |&position: &u32| match &self.method {
            Method::BreadthFirst(search) => search.levels[position as usize] != UNREACHED,
            Method::Dijkstra(search) => search.has_scanned(self.cells[position as usize]),
        };
        let leaving = |position| arcs.iter().filter_map(move |arc| arc.follow(position, ceiling));
        (0..=ceiling).filter(was_scanned).flat_map(leaving).count() as u64
    }
}

impl Search for Queue {
    fn search(&mut self, sources: Range<u32>, recorder: &mut Recorder) {
        for source in sources {
            self.run(source);
            match &self.method {
                Method::BreadthFirst(search) => recorder.push_row(search.cells()),
                Method::Dijkstra(_) => recorder.push_row(self.cells.iter().copied()),
            }
        }
    }
}

const UNREACHED: u32 = u32::MAX;

/// The textbook search, for moves that all cost `cost`.
struct BreadthFirst {
    arcs: Vec<Arc>,
    cost: u64,
    ways_cap: u64,
    /// Apart from the ways, so that the test for a visited position reads less memory.
    levels: Vec<u32>,
    ways: Vec<u64>,
    queue: Vec<u32>,
}

impl BreadthFirst {
    fn new(graph: &Graph, cost: u64) -> Self {
        let (arcs, ways_cap, len) = (steps_first(graph), graph.ways_cap(), graph.positions());
        Self { arcs, cost, ways_cap, levels: vec![0; len], ways: vec![0; len], queue: vec![0; len] }
    }

    fn run(&mut self, source: u32) {
        with_unrolled!(&self.arcs.clone()[..], arcs => self.run_over(arcs, source));
    }

    #[inline(never)]
    fn run_over(&mut self, arcs: impl Arcs, source: u32) {
        let levels = &mut self.levels[..];
        let (ways, ways_cap) = (&mut self.ways[..levels.len()], self.ways_cap);
        let mut queue = Fifo::new(&mut self.queue);
        levels.fill(UNREACHED);
        (levels[source as usize], ways[source as usize]) = (0, 1);
        queue.push(0, source);
        while let Some(position) = queue.pop() {
            let (next_level, arriving) = (levels[position as usize] + 1, ways[position as usize]);
            arcs.for_each(
                position,
                #[inline(always)]
                |_, _, next| match levels.get(next) {
                    Some(&level) if level > next_level => {
                        (levels[next], ways[next]) = (next_level, arriving);
                        queue.push(0, next as u32);
                    }
                    Some(&level) if level == next_level => {
                        std::hint::cold_path();
                        ways[next] = ways[next].saturating_add(arriving).min(ways_cap);
                    }
                    _ => {}
                },
            );
        }
    }

    /// The last search's answers for every position.
    fn cells(&self) -> impl Iterator<Item = Cell> {
        let cost = self.cost;
        self.levels.iter().zip(&self.ways).map(move |(&level, &ways)| match level {
            UNREACHED => Cell::UNREACHABLE,
            _ => Cell { distance: u64::from(level) * cost, ways },
        })
    }
}
