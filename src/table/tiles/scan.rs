//! Walks the tiles of some sources and targets, a column at a time.

use std::ops::Range;
use std::sync::OnceLock;

use fearless_simd::{Level, Simd, dispatch};

use super::Tiled;
use super::tile::{Matrix, matrices, tile_len};
use crate::sheet::{Column, SIDE};
use crate::support::lane::bits;
use crate::table::{SOURCES, TARGETS};
use crate::{Cell, Nodes, Result, Table};

/// Up to so many lanes of a column are taken out one by one.
const FEW_LANES: u32 = 3;

#[derive(Clone)]
pub(crate) struct Scan<'a> {
    table: &'a Table,
    tiled: &'a Tiled,
    /// The slot of each source and of each target, by rank.
    slots: [Nodes; 2],
    groups: OnceLock<[Vec<Group>; 2]>,
    pub(crate) wants_ways: bool,
}

/// The chosen nodes among 64 consecutive slots.
#[derive(Clone)]
struct Group {
    index: u32,
    chosen: u64,
    ranks: [u32; SIDE],
}

/// The pairs between one node and up to 64 of the other side: a column of a tile.
pub(crate) struct Stripe<'a> {
    /// The rank of the one node, and whether it is a source.
    pub rank: u32,
    pub is_source: bool,
    /// A bit for each lane that is in the window. The others hold anything.
    pub lanes: u64,
    pub lane_ranks: &'a [u32; SIDE],
    /// A lane without ways has any distance.
    pub distances: &'a [u64; SIDE],
    pub ways: &'a [u64; SIDE],
}

impl Stripe<'_> {
    /// The ranks of a lane's source and target.
    #[inline]
    pub fn ranks(&self, lane: usize) -> (u32, u32) {
        let other = self.lane_ranks[lane % SIDE];
        if self.is_source { (self.rank, other) } else { (other, self.rank) }
    }

    #[inline]
    pub fn cell(&self, lane: usize) -> Cell {
        let (distance, ways) = (self.distances[lane % SIDE], self.ways[lane % SIDE]);
        Cell { distance: if ways == 0 { 0 } else { distance }, ways }
    }
}

impl<'a> Scan<'a> {
    pub fn new(table: &'a Table, tiled: &'a Tiled, sides: [&Nodes; 2]) -> Result<Self> {
        let slots = |side: usize| -> Result<Nodes> {
            let slots = sides[side].iter().map(|node| tiled.slot(table, side, node));
            slots.collect::<Result<Vec<_>>>().map(Nodes::from)
        };
        Ok(Self {
            table,
            tiled,
            slots: [slots(SOURCES)?, slots(TARGETS)?],
            groups: OnceLock::new(),
            wants_ways: true,
        })
    }

    pub fn part(&self, [rows, columns]: [Range<u32>; 2]) -> Self {
        let slots = [self.slots[SOURCES].part(rows), self.slots[TARGETS].part(columns)];
        Self { slots, groups: OnceLock::new(), ..*self }
    }

    fn groups(&self) -> &[Vec<Group>; 2] {
        self.groups.get_or_init(|| self.slots.each_ref().map(groups_of))
    }

    /// The blocks are numbered by source and then by target.
    pub fn block_count(&self) -> usize {
        self.groups().iter().map(Vec::len).product()
    }

    /// Visits the columns of a block, unless none of its pairs is reachable.
    pub fn for_each_stripe(&self, block: usize, visit: &mut dyn FnMut(&Stripe)) -> Result<()> {
        let [sources, targets] = self.groups();
        let (sources, targets) = (&sources[block / targets.len()], &targets[block % targets.len()]);
        let is_source =
            self.tiled.is_transposed ^ (self.tiled.is_mirrored && sources.index < targets.index);
        let (lanes, columns) = if is_source { (targets, sources) } else { (sources, targets) };
        let grid = self.tiled.grid();
        let tile = grid.first_tile(lanes.index) + u64::from(columns.index);
        self.table.check_block(tile)?;
        let entry = &self.table.directory()[tile as usize];
        if tile_len(entry) == 0 {
            return Ok(());
        }
        let file = self.table.bytes_of_file();
        let matrices = matrices(file, entry, grid.lanes_of(lanes.index).len() as u32);
        dispatch!(Level::new(), simd => {
            let [mut distances, mut ways] = [Reader::new(simd, file, matrices[0]), Reader::new(simd, file, matrices[1])];
            for column in bits(columns.chosen) {
                distances.read(simd, column, lanes.chosen);
                if self.wants_ways || ways.column_bases.0[column] == 0 {
                    ways.read(simd, column, lanes.chosen);
                } else {
                    ways.values = Column::FULL;
                }
                visit(&Stripe {
                    rank: columns.ranks[column],
                    is_source,
                    lanes: lanes.chosen,
                    lane_ranks: &lanes.ranks,
                    distances: &distances.values.0,
                    ways: &ways.values.0,
                });
            }
        });
        Ok(())
    }
}

fn groups_of(slots: &Nodes) -> Vec<Group> {
    let span = slots.span();
    let first = span.start as usize / SIDE;
    let mut places = vec![None; (span.end as usize).div_ceil(SIDE) - first];
    slots.iter().for_each(|slot| places[slot as usize / SIDE - first] = Some(0));
    let mut groups = Vec::new();
    for (index, place) in (first as u32..).zip(&mut places).filter(|(_, place)| place.is_some()) {
        *place = Some(groups.len());
        groups.push(Group { index, chosen: 0, ranks: [0; SIDE] });
    }
    for (rank, slot) in (0..).zip(slots.iter().map(|slot| slot as usize)) {
        let group = &mut groups[places[slot / SIDE - first].unwrap_or(0)];
        group.chosen |= 1 << (slot % SIDE);
        group.ranks[slot % SIDE] = rank;
    }
    groups
}

/// One matrix of a tile, with its bases unpacked.
struct Reader<'a> {
    file: &'a [u8],
    matrix: Matrix,
    /// With the matrix's least value.
    column_bases: Column<u64>,
    lane_bases: Column<u64>,
    /// The planes before each column's, and last in all.
    before: [u64; SIDE + 1],
    /// The column that was read last.
    values: Column<u64>,
}

impl<'a> Reader<'a> {
    #[inline(always)]
    fn new<S: Simd>(simd: S, file: &'a [u8], matrix: Matrix) -> Self {
        let zero = Column::zero();
        let mut reader = Self {
            file,
            matrix,
            column_bases: zero,
            lane_bases: zero,
            before: [0; SIDE + 1],
            values: zero,
        };
        for index in 0..SIDE {
            let base = matrix.column_bases.at(index as u32).get(file);
            reader.column_bases.0[index] = matrix.least.wrapping_add(base);
            reader.lane_bases.0[index] = matrix.lane_bases.at(index as u32).get(file);
        }
        matrix.widths.unpack(simd, file, 0, &zero, &mut reader.values);
        for (column, width) in reader.values.0.into_iter().enumerate() {
            reader.before[column + 1] = reader.before[column] + width.min(64);
        }
        reader
    }

    #[inline(always)]
    fn read<S: Simd>(&mut self, simd: S, column: usize, lanes: u64) {
        let (base, before) = (self.column_bases.0[column], self.before[column]);
        let rests = self.matrix.rests(before, self.before[column + 1] - before);
        if lanes.count_ones() > FEW_LANES {
            return rests.unpack(simd, self.file, base, &self.lane_bases, &mut self.values);
        }
        for lane in bits(lanes) {
            let rest = rests.get(simd, self.file, lane as u32);
            self.values.0[lane] = base.wrapping_add(self.lane_bases.0[lane]).wrapping_add(rest);
        }
    }
}
