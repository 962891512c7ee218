//! Some pairs, and what has been found out about them so far.

use std::ops::Range;

use crate::answers::verdict::Grade;
use crate::cells::Cell;
use crate::formats::{KeptRows, Lists};

/// Each member has an entry for each pair, or is empty.
#[derive(Default)]
pub(crate) struct Batch {
    pub pairs: Vec<(u32, u32)>,
    pub cells: Vec<Cell>,
    /// Cells with the second costs in place of the distances, if a scan has given those. Otherwise
    /// the column of second costs looks them up.
    pub second_costs: Vec<Cell>,
    /// As many nodes of each route as the columns need.
    pub routes: Lists<u32>,
    /// The indexes of each route's moves.
    pub moves: Lists<u8>,
    pub grades: Vec<Grade>,
    pub kept: KeptRows,
}

impl Batch {
    /// A copy of some rows. The batch must have its cells.
    pub fn slice(&self, rows: Range<usize>) -> Self {
        Self {
            pairs: self.pairs[rows.clone()].to_vec(),
            cells: self.cells[rows.clone()].to_vec(),
            second_costs: self.second_costs.get(rows.clone()).unwrap_or_default().to_vec(),
            routes: self.routes.slice(rows.clone()),
            moves: self.moves.slice(rows.clone()),
            grades: self.grades.get(rows.clone()).unwrap_or_default().to_vec(),
            kept: self.kept.slice(rows),
        }
    }
}
