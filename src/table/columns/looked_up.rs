//! A scan that looks each pair up, for a layout that has no quicker way to give a rectangle.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use fearless_simd::Level;

use super::{Block, ColumnScan, Group, PairColumn, Wanted};
use crate::cells::Cell;
use crate::cells::lanes::Column;
use crate::error::Result;
use crate::graph::Nodes;
use crate::support::lane::bits;
use crate::table::layouts::{BATCH, Scan};
use crate::table::{SOURCES, TARGETS, Table};

/// A block is a group of sources against a group of targets.
pub(crate) struct LookupScan<'a> {
    table: &'a Table,
    sides: [Nodes; 2],
    groups: OnceLock<[Vec<Group>; 2]>,
}

impl<'a> LookupScan<'a> {
    /// It fails if one of the nodes is not stored.
    pub fn of(table: &'a Table, sides: [&Nodes; 2]) -> Result<Scan<'a>> {
        for side in [SOURCES, TARGETS] {
            sides[side].iter().try_for_each(|node| table.slot(side, node).map(drop))?;
        }
        let sides = sides.map(Nodes::clone);
        Ok(Scan::Columns(Arc::new(Self { table, sides, groups: OnceLock::new() })))
    }
}

impl ColumnScan for LookupScan<'_> {
    fn groups(&self) -> &[Vec<Group>; 2] {
        self.groups.get_or_init(|| self.sides.each_ref().map(|side| Group::in_order(side.len())))
    }

    fn block_count(&self) -> usize {
        self.groups().iter().map(Vec::len).product()
    }

    fn block(&self, block: usize) -> Block<'_> {
        let [sources, targets] = self.groups();
        let (sources, targets) = (&sources[block / targets.len()], &targets[block % targets.len()]);
        let lanes_are_sources = sources.chosen > targets.chosen;
        let (lanes, columns) =
            if lanes_are_sources { (sources, targets) } else { (targets, sources) };
        Block { lanes, columns: std::slice::from_ref(columns), lanes_are_sources, copies: 1 }
    }

    fn has_slow_blocks(&self) -> bool {
        true
    }

    fn read(
        &self,
        block: &Block,
        wanted: Wanted,
        visit: &mut dyn FnMut(&PairColumn),
    ) -> Result<()> {
        let (layout, [sources, targets]) = (self.table.layout()?, &self.sides);
        let (mut pairs, mut cells) = (Vec::new(), [Cell::UNREACHABLE; BATCH]);
        let (mut distances, mut ways) = (Column::zero(), Column::zero());
        for column in bits(block.columns[0].chosen) {
            let rank = block.columns[0].ranks[column];
            pairs.clear();
            pairs.extend(bits(block.lanes.chosen).map(|lane| match block.lanes_are_sources {
                true => (sources.at(block.lanes.ranks[lane]), targets.at(rank)),
                false => (sources.at(rank), targets.at(block.lanes.ranks[lane])),
            }));
            layout.get_batch(self.table, &pairs, wanted, &mut cells)?;
            let mut lanes = 0;
            for (lane, cell) in bits(block.lanes.chosen).zip(cells) {
                (distances.0[lane], ways.0[lane]) = (cell.distance, cell.ways);
                lanes |= u64::from(cell.is_reachable()) << lane;
            }
            if lanes != 0 {
                visit(&PairColumn {
                    level: Level::new(),
                    column,
                    rank,
                    is_source: !block.lanes_are_sources,
                    lanes,
                    lane_ranks: &block.lanes.ranks,
                    distances: &distances,
                    ways: &ways,
                });
            }
        }
        Ok(())
    }

    fn slice<'a>(&self, ranks: [Range<u32>; 2]) -> Arc<dyn ColumnScan + 'a>
    where
        Self: 'a,
    {
        let sides = [SOURCES, TARGETS].map(|side| self.sides[side].slice(ranks[side].clone()));
        Arc::new(Self { table: self.table, sides, groups: OnceLock::new() })
    }
}
