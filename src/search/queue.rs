//! The plain search from one source: the reference for everything else.
//!
//! Nodes are scanned level by level, a level being all nodes at one distance. The first
//! arc to reach a node gives it a level and its ways, and an arc that ties adds its ways. Where
//! all arcs cost the same, one first-in, first-out queue gives that order. `dijkstra.rs` gives it
//! for other costs.

use std::ops::Range;

use super::dijkstra::Dijkstra;
use super::frontier::{Fifo, Frontier};
use super::method::{Method, SheetTerms};
use super::rows::RowByRow;
use super::unrolled::{Arcs, Unrolled, steps_first, with_unrolled};
use super::{Course, Outlook, Recorder, RunTerms, Search};
use crate::graph::{Arc, Graph, Links};
use crate::{Cell, Result};

pub(super) struct Plain;

impl Plain {
    fn rows() -> RowByRow {
        RowByRow(std::sync::Arc::new(|graph| Box::new(Queue::new(graph))))
    }
}

impl Method for Plain {
    fn for_runs(&self, graph: &Graph, outlook: Outlook) -> Result<RunTerms> {
        Self::rows().for_runs(graph, outlook)
    }

    fn for_tiles(&self, course: &Course) -> Result<SheetTerms> {
        Self::rows().for_tiles(course)
    }
}

pub(crate) struct Queue {
    graph: Graph,
    /// The moves, if there are any, in the order to unroll them.
    moves: Vec<Arc>,
    order: Order,
    cells: Vec<Cell>,
}

enum Order {
    BreadthFirst(BreadthFirst),
    Dijkstra(Box<Dijkstra>),
}

impl Queue {
    pub fn new(graph: &Graph) -> Self {
        let order = match graph.uniform_cost().filter(|_| !graph.is_tall()) {
            Some(cost) => Order::BreadthFirst(BreadthFirst::new(graph, cost)),
            None => Order::Dijkstra(Box::new(Dijkstra::new(graph))),
        };
        // Zeroed memory costs nothing until it is touched, which suits a high ceiling.
        Self {
            graph: graph.clone(),
            moves: steps_first(graph),
            order,
            cells: bytemuck::zeroed_vec(graph.positions()),
        }
    }

    /// The answers from `source` to every target.
    pub fn row(&mut self, source: u32) -> &[Cell] {
        self.run(source);
        self.answers()
    }

    /// The answers of the last search, for every target.
    pub fn answers(&mut self) -> &[Cell] {
        let row = &mut self.cells[..self.graph.targets()];
        if let Order::BreadthFirst(search) = &self.order {
            row.iter_mut().zip(search.cells()).for_each(|(place, cell)| *place = cell);
        }
        row
    }

    /// Searches from `source`, and leaves the answers where the order keeps them.
    pub fn run(&mut self, source: u32) {
        let Self { graph, moves, order, cells } = self;
        match (order, graph.links()) {
            (Order::BreadthFirst(search), Links::Moves(_)) => {
                with_unrolled!(&moves[..], arcs => search.run(arcs, source))
            }
            (Order::BreadthFirst(search), Links::Edges(edges)) => search.run(&**edges, source),
            (Order::Dijkstra(search), Links::Moves(_)) => {
                search.run(&moves[..], source, graph.max(), cells)
            }
            (Order::Dijkstra(search), Links::Edges(edges)) => {
                search.run(&**edges, source, graph.max(), cells)
            }
        }
    }

    /// How many arcs leave the positions that the last search scanned.
    #[cfg(feature = "bench")]
    pub fn arcs_traversed(&self) -> u64 {
        let was_scanned = |&position: &u32| match &self.order {
            Order::BreadthFirst(search) => search.levels[position as usize] != UNREACHED,
            Order::Dijkstra(search) => search.has_scanned(self.cells[position as usize]),
        };
        let scanned = (0..=self.graph.ceiling()).filter(was_scanned);
        scanned.flat_map(|node| self.graph.successors(node)).count() as u64
    }
}

impl Search for Queue {
    fn search(&mut self, sources: Range<u32>, recorder: &mut Recorder) {
        for source in sources {
            self.run(source);
            match &self.order {
                Order::BreadthFirst(search) => recorder.push_row(search.cells()),
                Order::Dijkstra(_) => recorder.push_row(self.cells.iter().copied()),
            }
        }
    }
}

const UNREACHED: u32 = u32::MAX;

/// The textbook search, for arcs that all cost `cost`.
struct BreadthFirst {
    cost: u64,
    ways_cap: u64,
    /// Apart from the ways, so that the test for a visited position reads less memory.
    levels: Vec<u32>,
    ways: Vec<u64>,
    queue: Vec<u32>,
}

impl BreadthFirst {
    fn new(graph: &Graph, cost: u64) -> Self {
        let (ways_cap, len) = (graph.ways_cap(), graph.positions());
        Self { cost, ways_cap, levels: vec![0; len], ways: vec![0; len], queue: vec![0; len] }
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
