//! Walks some sources and targets of a table of labels, with the smaller side in the lanes.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use fearless_simd::Level;

use super::read::reader;
use crate::cells::Cell;
use crate::cells::lanes::{Column, SIDE};
use crate::error::Result;
use crate::graph::Nodes;
use crate::labels::{HubBounds, WordFormat};
use crate::table::Table;
use crate::table::columns::{Block, ColumnScan, Group, PairColumn, Wanted};

/// The groups of columns in a block. They share the work of spreading its lanes' labels out.
const SPAN: usize = 64;
/// So many groups of lanes make it pay to bound the distances between groups first.
const FEWEST_GROUPS: usize = 16;

pub(super) struct LabelScan<'a> {
    table: &'a Table,
    packing: WordFormat,
    /// The sources and the targets, and their positions in the tree.
    sides: [Nodes; 2],
    positions: [Nodes; 2],
    /// Each side's groups. A slice shares those of a side that it keeps whole.
    sorted: [Arc<OnceLock<Vec<Group>>>; 2],
    groups: OnceLock<[Vec<Group>; 2]>,
    /// For a scan of all distances, and for one of some.
    reaches: [OnceLock<Option<[SideBounds; 2]>>; 2],
}

/// Those of one side's groups, and of its spans.
struct SideBounds {
    groups: Vec<HubBounds>,
    spans: Vec<HubBounds>,
}

impl<'a> LabelScan<'a> {
    pub fn new(table: &'a Table, packing: WordFormat, sides: [&Nodes; 2]) -> Result<Self> {
        let reader = reader(table, packing)?;
        let positions = |side: usize| -> Result<Nodes> {
            let position = |node| table.slot(side, node).and_then(|_| reader.position(node));
            sides[side].iter().map(position).collect::<Result<Vec<_>>>().map(Nodes::from)
        };
        let (positions, sides) = ([positions(0)?, positions(1)?], sides.map(Nodes::clone));
        let (sorted, groups, reaches) = Default::default();
        Ok(Self { table, packing, sides, positions, sorted, groups, reaches })
    }

    /// The side of the lanes, and how many blocks each of its groups has.
    fn shape(&self) -> (usize, usize) {
        let side = usize::from(self.sides[1].len() < self.sides[0].len());
        (side, self.sides[1 - side].len().div_ceil(SIDE * SPAN))
    }

    /// The groups of columns of a block in which a pair may lie within `distances`.
    fn worthwhile<'b>(&self, block: &Block<'b>, distances: [u64; 2]) -> Result<Vec<&'b Group>> {
        let (side, reader) =
            (usize::from(!block.lanes_are_sources), reader(self.table, self.packing)?);
        let in_full = distances != Wanted::ALL.distances;
        let of_side = |side: usize| {
            let reach = |group| reader.hub_bounds(side, &self.nodes(side, [group]), in_full).ok();
            let groups: Vec<HubBounds> =
                self.groups()[side].iter().map(reach).collect::<Option<_>>()?;
            let spans =
                groups.chunks(SPAN).map(|span| span.iter().fold(span[0].clone(), HubBounds::and));
            Some(SideBounds { spans: spans.collect(), groups })
        };
        // A scan of few lanes has little to save. Damage shows when the block is read.
        let find = || {
            (self.groups()[side].len() >= FEWEST_GROUPS)
                .then(|| Some([of_side(0)?, of_side(1)?]))?
        };
        let Some(reaches) = self.reaches[usize::from(in_full)].get_or_init(find) else {
            return Ok(block.columns.iter().collect());
        };
        let (lanes, columns) = (&reaches[side].groups[block.lanes.place], &reaches[1 - side]);
        let mut kept = Vec::new();
        if reader
            .may_lie_within([lanes, &columns.spans[block.columns[0].place / SPAN]], distances)?
        {
            for group in block.columns {
                kept.extend(
                    reader
                        .may_lie_within([lanes, &columns.groups[group.place]], distances)?
                        .then_some(group),
                );
            }
        }
        Ok(kept)
    }

    fn nodes<'b>(&self, side: usize, groups: impl IntoIterator<Item = &'b Group>) -> Vec<u32> {
        let ranks =
            groups.into_iter().flat_map(|group| &group.ranks[..group.chosen.count_ones() as usize]);
        ranks.map(|&rank| self.sides[side].at(rank)).collect()
    }
}

impl ColumnScan for LabelScan<'_> {
    fn groups(&self) -> &[Vec<Group>; 2] {
        let sorted =
            |side: usize| self.sorted[side].get_or_init(|| groups_of(&self.positions[side]));
        self.groups.get_or_init(|| [0, 1].map(|side| sorted(side).clone()))
    }

    fn block_count(&self) -> usize {
        let (side, blocks) = self.shape();
        self.sides[side].len().div_ceil(SIDE) * blocks
    }

    fn block(&self, block: usize) -> Block<'_> {
        let ((side, blocks), groups) = (self.shape(), self.groups());
        let columns = groups[1 - side].chunks(SPAN).nth(block % blocks).unwrap_or_default();
        Block {
            lanes: &groups[side][block / blocks],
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
        let groups = self.worthwhile(block, wanted.distances)?;
        if groups.is_empty() {
            return Ok(());
        }
        let (lanes, columns) =
            (self.nodes(side, [block.lanes]), self.nodes(1 - side, groups.iter().copied()));
        let mut ways = Column([1; SIDE]);
        let mut distances = Column::FULL;
        reader(self.table, self.packing)?.columns(
            (side, &lanes),
            &columns,
            wanted.ways,
            &mut |column, found, counted| {
                distances.0[..found.len()].copy_from_slice(found);
                ways.0[..counted.len()].copy_from_slice(counted);
                let (group, column) = (groups[column / SIDE], column % SIDE);
                let (rank, column) = (group.ranks[column], group.place % SPAN * SIDE + column);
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
                pairs.lanes = pairs.within(&(0..=i64::MAX as u64));
                if !wanted.allows_overflow
                    && let Some(lane) = counted.iter().position(|&it| it == Cell::TOO_MANY_WAYS)
                {
                    let (row, column) = pairs.ranks(lane);
                    let pair = (self.sides[0].at(row), self.sides[1].at(column));
                    return Err(self.table.too_many_ways(pair));
                } else if pairs.lanes != 0 {
                    visit(&pairs);
                }
                Ok(())
            },
        )
    }

    fn slice<'a>(&self, ranks: [Range<u32>; 2]) -> Arc<dyn ColumnScan + 'a>
    where
        Self: 'a,
    {
        let slice = |whole: &[Nodes; 2]| [0, 1].map(|side| whole[side].slice(ranks[side].clone()));
        let (sides, positions) = (slice(&self.sides), slice(&self.positions));
        let is_whole = |side: usize| sides[side].len() == self.sides[side].len();
        let sorted = [0, 1]
            .map(|it| if is_whole(it) { Arc::clone(&self.sorted[it]) } else { Arc::default() });
        let (groups, reaches) = Default::default();
        Arc::new(Self { sides, positions, sorted, groups, reaches, ..*self })
    }
}

/// The nodes by rising position, 64 at a time.
fn groups_of(positions: &Nodes) -> Vec<Group> {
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
