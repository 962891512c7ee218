//! Walks the tiles of some sources and targets, a column at a time.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use fearless_simd::{Level, Simd};

use super::Tiles;
use super::tile::{Matrix, matrices, tile_len};
use crate::cells::lanes::{Column, SIDE};
use crate::error::Result;
use crate::graph::Nodes;
use crate::support::lane::bits;
use crate::support::simd::dispatch;
use crate::table::columns::{Block, ColumnScan, Group, PairColumn, Wanted, between};
use crate::table::{SOURCES, TARGETS, Table};

/// With at most this many lanes wanted, reading each alone is quicker than unpacking the column.
const FEW_LANES: u32 = 3;

pub(super) struct TileScan<'a> {
    table: &'a Table,
    tiles: Tiles,
    /// The slot of each source and of each target, in the order in which the scan lists them.
    slots: [Nodes; 2],
    groups: OnceLock<[Vec<Group>; 2]>,
    /// Whether the table is mirrored, and the scan's sources equal its targets. The scan then holds
    /// the mirror image of each of its blocks.
    is_symmetric: bool,
}

impl<'a> TileScan<'a> {
    pub fn new(table: &'a Table, tiles: Tiles, sides: [&Nodes; 2]) -> Result<Self> {
        let slots = |side: usize| -> Result<Nodes> {
            let slots = sides[side].iter().map(|node| table.slot(side, node));
            slots.collect::<Result<Vec<_>>>().map(Nodes::from)
        };
        let slots = [slots(SOURCES)?, slots(TARGETS)?];
        let is_symmetric = tiles.is_mirrored && slots[SOURCES] == slots[TARGETS];
        Ok(Self { table, tiles, slots, groups: OnceLock::new(), is_symmetric })
    }
}

impl ColumnScan for TileScan<'_> {
    fn slice<'a>(&self, [rows, columns]: [Range<u32>; 2]) -> Arc<dyn ColumnScan + 'a>
    where
        Self: 'a,
    {
        let slots = [self.slots[SOURCES].slice(rows), self.slots[TARGETS].slice(columns)];
        Arc::new(Self { slots, groups: OnceLock::new(), is_symmetric: false, ..*self })
    }

    fn groups(&self) -> &[Vec<Group>; 2] {
        self.groups.get_or_init(|| self.slots.each_ref().map(groups_of))
    }

    /// A block is a tile. The blocks are numbered by group of sources, and then by group of
    /// targets.
    fn block_count(&self) -> usize {
        self.groups().iter().map(Vec::len).product()
    }

    fn block(&self, block: usize) -> Block<'_> {
        let [sources, targets] = self.groups();
        let (sources, targets) = (&sources[block / targets.len()], &targets[block % targets.len()]);
        // A mirrored table does not store a tile above the diagonal. Such a block is read from its
        // mirror image, with lanes and columns swapped.
        let is_image = self.tiles.is_mirrored && sources.index < targets.index;
        let lanes_are_sources = self.tiles.is_transposed == is_image;
        let (lanes, columns) =
            if lanes_are_sources { (sources, targets) } else { (targets, sources) };
        let has_image = self.is_symmetric && sources.index != targets.index;
        // A sum takes the stored block twice, and skips its image.
        let copies = if has_image { 2 * u64::from(!is_image) } else { 1 };
        Block { lanes, columns: std::slice::from_ref(columns), lanes_are_sources, copies }
    }

    fn read(
        &self,
        block: &Block,
        wanted: Wanted,
        visit: &mut dyn FnMut(&PairColumn),
    ) -> Result<()> {
        let (Block { lanes, lanes_are_sources, .. }, columns) = (*block, &block.columns[0]);
        let (part, first) = self.tiles.first_tile(lanes.index, wanted);
        let (part, tile) = (self.table.part(part)?, first + u64::from(columns.index));
        part.check_block(tile)?;
        let entry = &part.directory()[tile as usize];
        if tile_len(entry) == 0 {
            return Ok(());
        }
        let file = &*part.bytes;
        let matrices = matrices(file, entry, self.tiles.lanes_of(lanes.index).len() as u32);
        let level = Level::new();
        dispatch!(level, simd => {
            let mut distances = MatrixDecoder::new(simd, file, matrices[0]);
            let mut ways = MatrixDecoder::new(simd, file, matrices[1]);
            for column in bits(columns.chosen) {
                // Only an unreachable pair has 0 ways, and a column's base is its least value.
                let has_gaps = ways.column_bases.0[column] == 0;
                let mut reached = lanes.chosen;
                if wanted.ways || has_gaps {
                    ways.read(simd, column, lanes.chosen);
                }
                if has_gaps {
                    reached &= between(simd, &ways.values, 1, u64::MAX);
                }
                if reached == 0 {
                    continue;
                }
                distances.read(simd, column, reached);
                visit(&PairColumn {
                    level,
                    column,
                    rank: columns.ranks[column],
                    is_source: !lanes_are_sources,
                    lanes: reached,
                    lane_ranks: &lanes.ranks,
                    distances: &distances.values,
                    ways: if wanted.ways { &ways.values } else { &Column::FULL },
                });
            }
        });
        Ok(())
    }
}

/// Makes a group of each 64 slots that share their tiles, if any of them is among `slots`.
fn groups_of(slots: &Nodes) -> Vec<Group> {
    let span = slots.span();
    let first = span.start as usize / SIDE;
    // For each 64 slots, the place of their group. It is first marked, and then numbered.
    let mut places = vec![None; (span.end as usize).div_ceil(SIDE) - first];
    slots.iter().for_each(|slot| places[slot as usize / SIDE - first] = Some(0));
    let mut groups = Vec::new();
    for (index, place) in (first as u32..).zip(&mut places).filter(|(_, place)| place.is_some()) {
        *place = Some(groups.len());
        groups.push(Group { index, place: groups.len(), chosen: 0, ranks: [0; SIDE] });
    }
    for (rank, slot) in (0..).zip(slots.iter().map(|slot| slot as usize)) {
        let group = &mut groups[places[slot / SIDE - first].unwrap_or(0)];
        group.chosen |= 1 << (slot % SIDE);
        group.ranks[slot % SIDE] = rank;
    }
    groups
}

/// One matrix of a tile, with its bases unpacked.
struct MatrixDecoder<'a> {
    file: &'a [u8],
    matrix: Matrix,
    /// Each column's base plus the matrix's least value.
    column_bases: Column<u64>,
    lane_bases: Column<u64>,
    /// For each column, how many planes of rests come before its own. The last element is the
    /// total.
    planes_before: [u64; SIDE + 1],
    /// The column that was read last.
    values: Column<u64>,
}

impl<'a> MatrixDecoder<'a> {
    #[inline(always)]
    fn new<S: Simd>(simd: S, file: &'a [u8], matrix: Matrix) -> Self {
        let zero = Column::zero();
        let mut decoder = Self {
            file,
            matrix,
            column_bases: zero,
            lane_bases: zero,
            planes_before: [0; SIDE + 1],
            values: zero,
        };
        for index in 0..SIDE {
            let base = matrix.column_bases.at(index as u32).get(file);
            decoder.column_bases.0[index] = matrix.least.wrapping_add(base);
            decoder.lane_bases.0[index] = matrix.lane_bases.at(index as u32).get(file);
        }
        matrix.widths.unpack(simd, file, 0, &zero, &mut decoder.values);
        for (column, width) in decoder.values.0.into_iter().enumerate() {
            decoder.planes_before[column + 1] = decoder.planes_before[column] + width.min(64);
        }
        decoder
    }

    /// Decodes a column into `values`: at least the lanes whose bits are set in `lanes`.
    #[inline(always)]
    fn read<S: Simd>(&mut self, simd: S, column: usize, lanes: u64) {
        let (base, planes_before) = (self.column_bases.0[column], self.planes_before[column]);
        let rests =
            self.matrix.rests(planes_before, self.planes_before[column + 1] - planes_before);
        if lanes.count_ones() > FEW_LANES {
            return rests.unpack(simd, self.file, base, &self.lane_bases, &mut self.values);
        }
        for lane in bits(lanes) {
            let rest = rests.get(simd, self.file, lane as u32);
            self.values.0[lane] = base.wrapping_add(self.lane_bases.0[lane]).wrapping_add(rest);
        }
    }
}
