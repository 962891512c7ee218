//! Scans a rectangle of pairs in a table of labels.
//!
//! Each side is cut into groups of 64 nodes that lie together in the labels' tree. The smaller side
//! fills the lanes, and the other side gives the columns; `table/columns` defines those words. A
//! block is one group of lanes against one *span*: up to [`GROUPS_PER_SPAN`] groups of columns.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use fearless_simd::Level;

use super::read::{reader, second_cost_reader};
use crate::cells::Cell;
use crate::cells::lanes::{Column, SIDE};
use crate::error::Result;
use crate::graph::Nodes;
use crate::labels::{HubBounds, WordFormat};
use crate::table::Table;
use crate::table::columns::{Block, ColumnScan, Group, PairColumn, Wanted};
use crate::table::{SOURCES, TARGETS};

/// The groups of columns in a block. The labels of the block's lanes are expanded once for them
/// all.
const GROUPS_PER_SPAN: usize = 64;
/// The fewest groups of lanes for which it pays to compute bounds on the distances between groups.
const FEWEST_GROUPS: usize = 16;

pub(super) struct LabelScan<'a> {
    table: &'a Table,
    format: WordFormat,
    /// The sources and the targets.
    sides: [Nodes; 2],
    /// The position in the tree of each node of `sides`.
    positions: [Nodes; 2],
    /// Each side's groups, once they are needed. A slice that keeps a side whole shares that side's
    /// groups.
    side_groups: [Arc<OnceLock<Vec<Group>>>; 2],
    /// A copy of `side_groups`, in the form that [`ColumnScan::groups`] returns.
    groups: OnceLock<[Vec<Group>; 2]>,
    /// The bounds of both sides: first for a scan that wants all distances, then for one that wants
    /// a range of them. `None` means that no bounds are used.
    bounds: [OnceLock<Option<[SideBounds; 2]>>; 2],
}

/// The bounds on the distances between one side's nodes and their hubs, by group and by span.
struct SideBounds {
    groups: Vec<HubBounds>,
    spans: Vec<HubBounds>,
}

impl<'a> LabelScan<'a> {
    pub fn new(table: &'a Table, format: WordFormat, sides: [&Nodes; 2]) -> Result<Self> {
        let reader = reader(table, format)?;
        let positions = |side: usize| -> Result<Nodes> {
            let position = |node| table.slot(side, node).and_then(|_| reader.position(node));
            sides[side].iter().map(position).collect::<Result<Vec<_>>>().map(Nodes::from)
        };
        Ok(Self {
            table,
            format,
            sides: sides.map(Nodes::clone),
            positions: [positions(SOURCES)?, positions(TARGETS)?],
            side_groups: [Arc::default(), Arc::default()],
            groups: OnceLock::new(),
            bounds: [OnceLock::new(), OnceLock::new()],
        })
    }

    /// The side that fills the lanes, and the number of spans on the other side.
    fn shape(&self) -> (usize, usize) {
        let side = usize::from(self.sides[1].len() < self.sides[0].len());
        (side, self.sides[1 - side].len().div_ceil(SIDE * GROUPS_PER_SPAN))
    }

    /// The block's groups of columns that may have a pair within `distances`.
    fn groups_in_range<'b>(
        &self,
        block: &Block<'b>,
        distances: [u64; 2],
    ) -> Result<Vec<&'b Group>> {
        let lane_side = usize::from(!block.lanes_are_sources);
        let reader = reader(self.table, self.format)?;
        let is_ranged = distances != Wanted::ALL.distances;
        // Damage only leaves the scan without bounds. It is reported when the block is read.
        let bounds_of_side = |side: usize| {
            let of_group =
                |group| reader.hub_bounds(side, &self.nodes(side, [group]), is_ranged).ok();
            let groups: Vec<HubBounds> =
                self.groups()[side].iter().map(of_group).collect::<Option<_>>()?;
            let of_span = |span: &[HubBounds]| span.iter().fold(span[0].clone(), HubBounds::and);
            let spans = groups.chunks(GROUPS_PER_SPAN).map(of_span).collect();
            Some(SideBounds { groups, spans })
        };
        let find_bounds = || {
            if self.groups()[lane_side].len() < FEWEST_GROUPS {
                return None;
            }
            Some([bounds_of_side(SOURCES)?, bounds_of_side(TARGETS)?])
        };
        let Some(bounds) = self.bounds[usize::from(is_ranged)].get_or_init(find_bounds) else {
            return Ok(block.columns.iter().collect());
        };

        let lanes = &bounds[lane_side].groups[block.lanes.place];
        let columns = &bounds[1 - lane_side];
        let span = &columns.spans[block.columns[0].place / GROUPS_PER_SPAN];
        let mut kept = Vec::new();
        if reader.may_lie_within([lanes, span], distances)? {
            for group in block.columns {
                if reader.may_lie_within([lanes, &columns.groups[group.place]], distances)? {
                    kept.push(group);
                }
            }
        }
        Ok(kept)
    }

    /// The nodes in some groups of one side.
    fn nodes<'b>(&self, side: usize, groups: impl IntoIterator<Item = &'b Group>) -> Vec<u32> {
        let ranks =
            groups.into_iter().flat_map(|group| &group.ranks[..group.chosen.count_ones() as usize]);
        ranks.map(|&rank| self.sides[side].at(rank)).collect()
    }
}

impl ColumnScan for LabelScan<'_> {
    fn groups(&self) -> &[Vec<Group>; 2] {
        let side_groups =
            |side: usize| self.side_groups[side].get_or_init(|| groups_of(&self.positions[side]));
        self.groups.get_or_init(|| [0, 1].map(|side| side_groups(side).clone()))
    }

    fn block_count(&self) -> usize {
        let (side, spans) = self.shape();
        self.sides[side].len().div_ceil(SIDE) * spans
    }

    fn block(&self, block: usize) -> Block<'_> {
        let ((side, spans), groups) = (self.shape(), self.groups());
        let columns =
            groups[1 - side].chunks(GROUPS_PER_SPAN).nth(block % spans).unwrap_or_default();
        Block {
            lanes: &groups[side][block / spans],
            columns,
            lanes_are_sources: side == 0,
            copies: 1,
        }
    }

    fn read(
        &self,
        block: &Block,
        wanted: Wanted,
        visit: &mut dyn FnMut(&PairColumn),
    ) -> Result<()> {
        let (side, level) = (usize::from(!block.lanes_are_sources), Level::new());
        let groups = self.groups_in_range(block, wanted.distances)?;
        if groups.is_empty() {
            return Ok(());
        }
        let (lanes, columns) =
            (self.nodes(side, [block.lanes]), self.nodes(1 - side, groups.iter().copied()));
        let mut ways = Column([1; SIDE]);
        let mut distances = Column::FULL;
        let mut take_column = |column: usize, found_distances: &[u64], found_ways: &[u64]| {
            distances.0[..found_distances.len()].copy_from_slice(found_distances);
            ways.0[..found_ways.len()].copy_from_slice(found_ways);
            let (group, column) = (groups[column / SIDE], column % SIDE);
            let (rank, column) =
                (group.ranks[column], group.place % GROUPS_PER_SPAN * SIDE + column);
            let (lanes, lane_ranks) = (block.lanes.chosen, &block.lanes.ranks);
            let mut pairs = PairColumn {
                level,
                column,
                rank,
                is_source: side == 1,
                lanes,
                lane_ranks,
                distances: &distances,
                ways: &ways,
            };
            // A lane without a route holds a distance above `i64::MAX`.
            pairs.lanes = pairs.within(&(0..=i64::MAX as u64));
            if !wanted.allows_overflow
                && let Some(lane) = found_ways.iter().position(|&it| it == Cell::TOO_MANY_WAYS)
            {
                let (row, column) = pairs.ranks(lane);
                let pair = (self.sides[0].at(row), self.sides[1].at(column));
                return Err(self.table.too_many_ways(pair));
            } else if pairs.lanes != 0 {
                visit(&pairs);
            }
            Ok(())
        };
        if wanted.second_costs {
            let reader = second_cost_reader(self.table, self.format)?;
            return reader.columns((side, &lanes), &columns, &mut |column, second_costs| {
                take_column(column, second_costs, &[])
            });
        }
        let reader = reader(self.table, self.format)?;
        reader.columns((side, &lanes), &columns, wanted.ways, &mut take_column)
    }

    fn slice<'a>(&self, ranks: [Range<u32>; 2]) -> Arc<dyn ColumnScan + 'a>
    where
        Self: 'a,
    {
        let slice = |whole: &[Nodes; 2]| [0, 1].map(|side| whole[side].slice(ranks[side].clone()));
        let (sides, positions) = (slice(&self.sides), slice(&self.positions));
        let is_whole = |side: usize| sides[side].len() == self.sides[side].len();
        let side_groups = [0, 1].map(|it| {
            if is_whole(it) { Arc::clone(&self.side_groups[it]) } else { Arc::default() }
        });
        let (groups, bounds) = (OnceLock::new(), [OnceLock::new(), OnceLock::new()]);
        Arc::new(Self { sides, positions, side_groups, groups, bounds, ..*self })
    }
}

/// Sorts a side's nodes by their position in the tree, and cuts them into groups of 64.
fn groups_of(positions: &Nodes) -> Vec<Group> {
    // A key has the position in its upper half, and the node's rank in its lower half.
    let mut keys: Vec<u64> = (0..)
        .zip(positions.iter())
        .map(|(rank, position)| u64::from(position) << 32 | rank)
        .collect();
    keys.sort_unstable();
    let group = |(place, keys): (usize, &[u64])| {
        let ranks = std::array::from_fn(|lane| keys.get(lane).map_or(0, |&key| key as u32));
        Group { index: place as u32, place, chosen: u64::MAX >> (SIDE - keys.len()), ranks }
    };
    keys.chunks(SIDE).enumerate().map(group).collect()
}
