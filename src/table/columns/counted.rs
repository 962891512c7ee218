//! A scan of a table whose ways are found on request. It adds them to the stored distances.

use std::ops::Range;
use std::sync::Arc;

use super::{Block, ColumnScan, Group, PairColumn, Wanted};
use crate::cells::lanes::Column;
use crate::error::Result;
use crate::graph::Nodes;
use crate::support::lane::bits;
use crate::table::Table;

/// Wraps a scan of distances, and counts the ways of each reachable pair by a search.
pub(crate) struct Counted<'a> {
    pub table: &'a Table,
    pub distances: Arc<dyn ColumnScan + 'a>,
    /// The scan's sources and targets.
    pub sides: [Nodes; 2],
}

impl Counted<'_> {
    fn ways_of(&self, pairs: &PairColumn, wanted: Wanted) -> Result<Column<u64>> {
        let mut ways = Column::zero();
        for lane in bits(pairs.lanes) {
            let (row, column) = pairs.ranks(lane);
            let pair = (self.sides[0].at(row), self.sides[1].at(column));
            ways.0[lane] = self.table.count_ways(pair, pairs.distances.0[lane], wanted)?;
        }
        Ok(ways)
    }
}

impl ColumnScan for Counted<'_> {
    fn groups(&self) -> &[Vec<Group>; 2] {
        self.distances.groups()
    }

    fn block_count(&self) -> usize {
        self.distances.block_count()
    }

    fn block(&self, block: usize) -> Block<'_> {
        self.distances.block(block)
    }

    fn read(
        &self,
        block: &Block,
        wanted: Wanted,
        visit: &mut dyn FnMut(&PairColumn),
    ) -> Result<()> {
        if !wanted.ways {
            return self.distances.read(block, wanted, visit);
        }
        // The visitor cannot fail, so the first error is kept here and ends the counting.
        let mut outcome = Ok(());
        self.distances.read(block, Wanted { ways: false, ..wanted }, &mut |pairs| {
            if outcome.is_ok() {
                let ways = self.ways_of(pairs, wanted);
                outcome = ways.map(|ways| visit(&PairColumn { ways: &ways, ..*pairs }));
            }
        })?;
        outcome
    }

    fn slice<'a>(&self, ranks: [Range<u32>; 2]) -> Arc<dyn ColumnScan + 'a>
    where
        Self: 'a,
    {
        let sides = [0, 1].map(|side| self.sides[side].slice(ranks[side].clone()));
        Arc::new(Counted { table: self.table, distances: self.distances.slice(ranks), sides })
    }
}
