//! Takes the rows of a kernel that answers one source after another.

use crate::cells::Cell;
use crate::cells::runs::RunRecorder;
use crate::graph::Nodes;

/// Collects the answers of a [`Search`](crate::kernel::Search), in rising order of source.
#[derive(Debug)]
pub struct Recorder {
    /// Takes the rows for a table of runs.
    pub(super) runs: RunRecorder,
    /// For a table of tiles: the targets, and scratch space for one row, indexed by node.
    tiled: Option<(Nodes, Vec<Cell>)>,
    /// For a table of tiles: row after row, the cells of the targets in their order.
    pub(super) cells: Vec<Cell>,
}

impl Recorder {
    pub(super) fn new(tiled: Option<(Nodes, Vec<Cell>)>, cells: usize) -> Self {
        Self { runs: RunRecorder::default(), tiled, cells: Vec::with_capacity(cells) }
    }

    /// Records the next source, from its answers for the targets 0, 1, 2 and so on. Cells beyond
    /// [`Graph::max`](crate::kernel::Graph::max) are ignored.
    ///
    /// # Panics
    ///
    /// If `row` ends before the last target.
    pub fn push_row(&mut self, row: impl IntoIterator<Item = Cell>) {
        let Some((targets, by_node)) = &mut self.tiled else { return self.runs.push_row(row) };
        let recorded = by_node.iter_mut().zip(row).map(|(place, cell)| *place = cell).count();
        assert_eq!(recorded, by_node.len(), "a row needs a cell for every target");
        self.cells.extend(targets.iter().map(|node| by_node[node as usize]));
    }
}
