//! The plain search from one source, which is the reference for every other kernel.
//!
//! Nodes are scanned level by level, where a level is all nodes at one distance. The first arc to
//! reach a node gives the node its level and its ways. An arc that ties adds its ways.
//!
//! Where all arcs cost the same, the first-in, first-out queue of a breadth-first search gives that
//! order. `dijkstra.rs` gives the order for other costs, and for a high ceiling, under which a
//! search must stop early.

use std::ops::Range;

use super::dijkstra::Dijkstra;
use super::frontier::{Fifo, Frontier};
use super::unrolled::{Arcs, Unrolled, steps_first, with_unrolled};
use super::{Recorder, Search};
use crate::cells::Cell;
use crate::graph::{Arc, Graph, Links};

/// The plain search. It owns its buffers, and reuses them from one source to the next.
pub(crate) struct PlainSearch {
    graph: Graph,
    /// The moves of the number line, in the order that `with_unrolled!` expects. Other graphs have
    /// none.
    moves: Vec<Arc>,
    method: Method,
    /// The row that [`Self::answers`] returned last.
    cells: Vec<Cell>,
}

/// The algorithm that suits the graph, with its buffers.
enum Method {
    BreadthFirst(BreadthFirst),
    Dijkstra(Box<Dijkstra>),
}

impl PlainSearch {
    pub fn new(graph: &Graph) -> Self {
        let method = match graph.uniform_cost().filter(|_| !graph.has_high_ceiling()) {
            Some(cost) => Method::BreadthFirst(BreadthFirst::new(graph, cost)),
            None => Method::Dijkstra(Box::new(Dijkstra::new(graph))),
        };
        Self { graph: graph.clone(), moves: steps_first(graph), method, cells: Vec::new() }
    }

    /// The answers from `source` to every target.
    pub fn row(&mut self, source: u32) -> &[Cell] {
        self.run(source);
        self.answers()
    }

    /// The answers of the last search, for every target.
    pub fn answers(&mut self) -> &[Cell] {
        let (cells, targets) = (&mut self.cells, self.graph.targets());
        cells.clear();
        match &self.method {
            Method::BreadthFirst(search) => cells.extend(search.cells().take(targets)),
            Method::Dijkstra(search) => cells.extend((0..targets).map(|node| search.cell(node))),
        }
        cells
    }

    /// Visits each node that the last search reached. The answers above `max` may not be final.
    #[inline(always)]
    pub fn for_each_reached(&self, mut visit: impl FnMut(u32, Cell)) {
        match &self.method {
            Method::BreadthFirst(search) => {
                for &node in &search.queue[..search.reached] {
                    visit(
                        node,
                        search.cell(search.levels[node as usize], search.ways[node as usize]),
                    );
                }
            }
            Method::Dijkstra(search) => {
                search.reached.iter().for_each(|&node| visit(node, search.cell(node as usize)))
            }
        }
    }

    /// Searches from `source`. [`Self::answers`] and [`Self::for_each_reached`] then give the
    /// results.
    pub fn run(&mut self, source: u32) {
        let (moves, max) = (&self.moves[..], self.graph.max());
        match (&mut self.method, self.graph.links()) {
            (Method::BreadthFirst(search), Links::Moves(_)) => {
                with_unrolled!(moves, arcs => search.run(arcs, source))
            }
            (Method::BreadthFirst(search), Links::Edges(edges)) => search.run(&**edges, source),
            (Method::Dijkstra(search), Links::Moves(_)) => search.run(moves, source, max),
            (Method::Dijkstra(search), Links::Edges(edges)) => search.run(&**edges, source, max),
        }
    }

    /// How many arcs leave the positions that the last search scanned.
    #[cfg(feature = "bench")]
    pub fn arcs_traversed(&self) -> u64 {
        let mut arcs = 0;
        self.for_each_reached(|node, _| match &self.method {
            Method::Dijkstra(search) if !search.has_scanned(node) => {}
            _ => arcs += self.graph.successors(node).count() as u64,
        });
        arcs
    }
}

impl Search for PlainSearch {
    fn search(&mut self, sources: Range<u32>, recorder: &mut Recorder) {
        for source in sources {
            self.run(source);
            match &self.method {
                Method::BreadthFirst(search) => recorder.push_row(search.cells()),
                Method::Dijkstra(search) => {
                    recorder.push_row((0..self.graph.targets()).map(|node| search.cell(node)))
                }
            }
        }
    }
}

const UNREACHED: u32 = u32::MAX;

/// The textbook breadth-first search, for arcs that all cost `cost`.
struct BreadthFirst {
    cost: u64,
    ways_cap: u64,
    /// Each position's level, or [`UNREACHED`]. Levels are kept apart from the ways, so that the
    /// test for a visited position reads less memory.
    levels: Vec<u32>,
    ways: Vec<u64>,
    queue: Vec<u32>,
    /// How many positions the last search reached. They are at the start of `queue`.
    reached: usize,
}

impl BreadthFirst {
    fn new(graph: &Graph, cost: u64) -> Self {
        let (ways_cap, len) = (graph.ways_cap(), graph.positions());
        Self {
            cost,
            ways_cap,
            levels: vec![0; len],
            ways: vec![0; len],
            queue: vec![0; len],
            reached: 0,
        }
    }

    #[inline(never)]
    fn run(&mut self, arcs: impl Arcs, source: u32) {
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
        self.reached = queue.entered();
    }

    /// The last search's answers for every position.
    fn cells(&self) -> impl Iterator<Item = Cell> {
        self.levels.iter().zip(&self.ways).map(|(&level, &ways)| self.cell(level, ways))
    }

    #[inline(always)]
    fn cell(&self, level: u32, ways: u64) -> Cell {
        match level {
            UNREACHED => Cell::UNREACHABLE,
            _ => Cell { distance: u64::from(level) * self.cost, ways },
        }
    }
}
