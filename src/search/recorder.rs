//! Takes the rows of a kernel that answers one source after another.

use crate::runs::RunRecorder;
use crate::{Cell, Nodes};

/// Collects the answers of a [`Search`](crate::kernel::Search), in rising order of source.
#[derive(Debug)]
pub struct Recorder(pub(super) Destination);

#[derive(Debug)]
pub(super) enum Destination {
    Runs(RunRecorder),
    /// Each row's cells for `targets`, in that order. `row` is one as it came, by node.
    Rows {
        targets: Nodes,
        row: Vec<Cell>,
        cells: Vec<Cell>,
    },
}

impl Recorder {
    /// Records the next source, from its answers for the targets 0, 1, 2 and so on. Cells beyond
    /// [`Graph::max`](crate::kernel::Graph::max) are ignored.
    ///
    /// # Panics
    ///
    /// If `row` ends before the last target.
    pub fn push_row(&mut self, row: impl IntoIterator<Item = Cell>) {
        match &mut self.0 {
            Destination::Runs(runs) => runs.push_row(row),
            Destination::Rows { targets, row: by_node, cells } => {
                let recorded =
                    by_node.iter_mut().zip(row).map(|(place, cell)| *place = cell).count();
                assert_eq!(recorded, by_node.len(), "a row needs a cell for every target");
                cells.extend(targets.iter().map(|node| by_node[node as usize]));
            }
        }
    }
}
