//! One plain search for many pairs that share their source, or their target.
//!
//! Pairs arrive a few at a time, so nobody knows how many more will share an end. They are searched
//! one by one at first. Once those searches have taken about as long as one search from that end to
//! every node would, that search is made and kept as the end's *row*. So a job takes at most about
//! twice as long as the quicker of the two methods.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use crate::cells::Cell;
use crate::error::{Limit, Result};
use crate::search::PlainSearch;
use crate::support::lock::lock;
use crate::support::workers::threads_here;
use crate::table::{SOURCES, TARGETS, Table};

/// A row takes about as long as searches from both ends that look at this many times the graph's
/// nodes and arcs.
const PASSES_PER_ROW: u64 = 2;
/// The memory for each node that finding a row takes.
const BYTES_PER_NODE: u64 = 64;

/// The source or the target that some pairs share.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct SharedEnd {
    side: usize,
    node: u32,
    has_ways: bool,
}

impl SharedEnd {
    /// The ends that all `pairs` share.
    pub fn of(pairs: &[(u32, u32)], has_ways: bool) -> Vec<Self> {
        let shared = |side: usize| {
            let mut nodes = pairs.iter().map(|&(n, k)| [n, k][side]);
            let node = nodes.next()?;
            nodes.all(|other| other == node).then_some(Self { side, node, has_ways })
        };
        [SOURCES, TARGETS].into_iter().filter_map(shared).collect()
    }
}

/// The answers between one end, which is on `side`, and every node.
pub(super) struct Row {
    pub side: usize,
    cells: Vec<Cell>,
}

impl Row {
    /// `None` if the memory is short.
    fn find(table: &Table, SharedEnd { side, node, has_ways }: SharedEnd) -> Result<Option<Self>> {
        let bytes = BYTES_PER_NODE * u64::from(table.nodes());
        if Limit::of_memory_for(bytes).bytes() < bytes {
            return Ok(None);
        }
        let graph = table.graph_counting(has_ways)?.reversed_if(side == TARGETS);
        Ok(Some(Self { side, cells: PlainSearch::new(&graph).row(node).to_vec() }))
    }

    pub fn cell(&self, node: u32) -> Cell {
        self.cells.get(node as usize).copied().unwrap_or(Cell::UNREACHABLE)
    }
}

struct Entry {
    end: SharedEnd,
    /// The nodes and arcs that the searches for this end's pairs have looked at.
    steps: u64,
    row: Option<Arc<Row>>,
}

/// The ends that pairs have shared lately, the latest last.
#[derive(Default)]
pub(super) struct SharedRows(Mutex<VecDeque<Entry>>);

impl SharedRows {
    /// The row of one of `ends`, if it has been found.
    pub fn get(&self, ends: &[SharedEnd]) -> Option<Arc<Row>> {
        ends.iter().find_map(|&end| self.with_entry(end, |entry| entry.row.clone()))
    }

    /// Notes the `steps` that some pairs with these `ends` took, and finds a row that is now due.
    pub fn add_steps(&self, table: &Table, ends: &[SharedEnd], steps: u64) -> Result<()> {
        let most_steps = PASSES_PER_ROW * (u64::from(table.nodes()) + table.arcs());
        let is_due = |entry: &mut Entry| {
            let before = entry.steps;
            entry.steps += steps;
            // Only one thread sees the steps cross the limit.
            (before..entry.steps).contains(&most_steps)
        };
        if let Some(&end) = ends.iter().find(|&&end| self.with_entry(end, is_due)) {
            let row = Row::find(table, end)?.map(Arc::new);
            self.with_entry(end, |entry| entry.row = row);
        }
        Ok(())
    }

    fn with_entry<T>(&self, end: SharedEnd, work: impl FnOnce(&mut Entry) -> T) -> T {
        let mut entries = lock(&self.0);
        let known = entries.iter().position(|it| it.end == end).and_then(|at| entries.remove(at));
        let mut entry = known.unwrap_or(Entry { end, steps: 0, row: None });
        let result = work(&mut entry);
        // Each thread may be at another source and another target.
        let excess = entries.len().saturating_sub(2 * threads_here());
        entries.drain(..excess);
        entries.push_back(entry);
        result
    }
}
