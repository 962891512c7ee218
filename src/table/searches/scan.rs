//! Scans a rectangle of pairs by searching the table's graph. A block is one batch of the kernels.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use fearless_simd::Level;

use super::batches::{Batches, Reading};
use crate::cells::Cell;
use crate::cells::lanes::{Column, LaneRows, SIDE};
use crate::error::{Limit, Result};
use crate::graph::Nodes;
use crate::support::lane::bits;
use crate::support::progress::checkpoint_at;
use crate::table::columns::{Block, ColumnScan, Group, PairColumn, Wanted};
use crate::table::{SOURCES, TARGETS, Table};

/// The share of the free memory that the answers of a whole rectangle may take, to be kept.
const KEPT_SHARE: u64 = 3;

pub(crate) struct SearchScan<'a> {
    table: &'a Table,
    batches: Arc<Batches<'a>>,
    /// The ranks in the batches' sides that this scan covers.
    ranks: [Range<u32>; 2],
    groups: OnceLock<[Vec<Group>; 2]>,
    /// The batches that all slices of this scan share.
    for_slices: OnceLock<Arc<Batches<'a>>>,
}

impl<'a> SearchScan<'a> {
    /// The searches start from the smaller side, or from the `preferred` one if it is no larger.
    pub fn new(table: &'a Table, sides: [&Nodes; 2], preferred: usize) -> Self {
        let is_larger = sides[preferred].len() > sides[1 - preferred].len();
        let origin_side = if is_larger { 1 - preferred } else { preferred };
        let batches = Batches::new(table, sides.map(Nodes::clone), origin_side, Reading::Once);
        Self::of(table, Arc::new(batches), sides.map(|side| 0..side.len() as u32))
    }

    fn of(table: &'a Table, batches: Arc<Batches<'a>>, ranks: [Range<u32>; 2]) -> Self {
        Self { table, batches, ranks, groups: OnceLock::new(), for_slices: OnceLock::new() }
    }

    /// Slices come by source. Each needs every batch of targets, so the searches start from the
    /// targets only if all their answers can be kept.
    fn batches_for_slices(&self) -> Arc<Batches<'a>> {
        let Batches { sides, origin_side, reading, .. } = &*self.batches;
        if *reading != Reading::Once {
            return Arc::clone(&self.batches);
        }
        let lanes = sides[TARGETS].len().next_multiple_of(SIDE);
        let bytes = KEPT_SHARE * (size_of::<Cell>() * lanes) as u64 * sides[SOURCES].len() as u64;
        let (origin_side, reading) = match *origin_side {
            TARGETS if bytes <= Limit::of_memory_for(bytes).bytes() => (TARGETS, Reading::Across),
            _ => (SOURCES, Reading::InTurn),
        };
        Arc::new(Batches::new(self.table, sides.clone(), origin_side, reading))
    }

    /// A group for each batch that has origins in this scan.
    fn origin_groups(&self) -> Vec<Group> {
        let (order, ranks) = (self.batches.order(), &self.ranks[self.batches.origin_side]);
        // Only a scan of all origins has reordered them.
        let batches = ranks.start as usize / SIDE..(ranks.end as usize).div_ceil(SIDE);
        let group = |(place, batch): (usize, usize)| {
            let mut group = Group { index: batch as u32, place, chosen: 0, ranks: [0; SIDE] };
            let lanes = self.batches.places(batch).map(|place| order.at(place)).enumerate();
            for (lane, rank) in lanes.filter(|(_, rank)| ranks.contains(rank)) {
                group.chosen |= 1 << lane;
                group.ranks[lane] = rank - ranks.start;
            }
            group
        };
        batches.enumerate().map(group).collect()
    }

    fn visit_columns(
        &self,
        rows: LaneRows,
        block: &Block,
        wanted: Wanted,
        visit: &mut dyn FnMut(&PairColumn),
    ) -> Result<()> {
        let (level, chosen) = (Level::new(), block.lanes.chosen);
        let (mut distances, mut ways) = (Column::FULL, Column([1; SIDE]));
        for (rank, column) in self.ranks[1 - self.batches.origin_side].clone().enumerate() {
            checkpoint_at(rank)?;
            let (lanes, overflowed) =
                rows.widen(level, column as usize, chosen, [&mut distances, &mut ways]);
            let pairs = PairColumn {
                level,
                column: rank,
                rank: rank as u32,
                is_source: !block.lanes_are_sources,
                lanes,
                lane_ranks: &block.lanes.ranks,
                distances: &distances,
                ways: &ways,
            };
            if let Some(lane) = bits(overflowed).next().filter(|_| !wanted.allows_overflow) {
                let node =
                    |side: usize, rank| self.batches.sides[side].at(self.ranks[side].start + rank);
                let (row, column) = pairs.ranks(lane);
                return Err(self.table.too_many_ways((node(SOURCES, row), node(TARGETS, column))));
            } else if lanes != 0 {
                visit(&pairs);
            }
        }
        Ok(())
    }
}

impl ColumnScan for SearchScan<'_> {
    fn groups(&self) -> &[Vec<Group>; 2] {
        self.groups.get_or_init(|| {
            [SOURCES, TARGETS].map(|side| match side == self.batches.origin_side {
                true => self.origin_groups(),
                false => Group::in_order(self.ranks[side].len()),
            })
        })
    }

    fn block_count(&self) -> usize {
        self.groups()[self.batches.origin_side].len()
    }

    fn block(&self, block: usize) -> Block<'_> {
        let (groups, side) = (self.groups(), self.batches.origin_side);
        let lanes_are_sources = side == SOURCES;
        Block {
            lanes: &groups[side][block],
            columns: &groups[1 - side],
            lanes_are_sources,
            copies: 1,
        }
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
        let batch = block.lanes.index as usize;
        self.batches.read(batch, wanted, &mut |rows| self.visit_columns(rows, block, wanted, visit))
    }

    fn slice<'a>(&self, ranks: [Range<u32>; 2]) -> Arc<dyn ColumnScan + 'a>
    where
        Self: 'a,
    {
        let batches = Arc::clone(self.for_slices.get_or_init(|| self.batches_for_slices()));
        let ranks = [SOURCES, TARGETS].map(|side| {
            self.ranks[side].start + ranks[side].start..self.ranks[side].start + ranks[side].end
        });
        Arc::new(Self::of(self.table, batches, ranks))
    }
}
