//! Packs 64 rows into a strip of tiles. `tile.rs` describes the result.
//!
//! A column's base is its least value. A lane's base is the least that it then has left in any
//! column. Between two far balls most routes share their middle, so the two bases leave almost
//! nothing; where they do not, the lanes' bases are 0 and cost nothing. The bytes depend on the
//! values alone, not on the width of the lanes that held them.

use fearless_simd::Level;
use fearless_simd::prelude::*;

use super::Tiles;
use crate::cells::Cell;
use crate::cells::lanes::{Column, LaneCells, LaneRows, Mask, SIDE, Vector};
use crate::support::lane::Lane;
use crate::support::simd::dispatch;
use crate::table::bits::{BitWriter, width_of};
use crate::table::{Blocks, Unfit};

/// Packs the tiles of `strip` into `blocks`, whose memory it takes over.
pub(crate) fn pack(
    rows: LaneRows,
    tiles: Tiles,
    strip: u32,
    level: Level,
    mut blocks: Blocks,
) -> Result<Blocks, Unfit> {
    blocks.entries.clear();
    blocks.bytes.clear();
    let lanes = tiles.lanes_of(strip);
    let columns = (tiles.tiles_in(strip) as usize * SIDE).min(tiles.columns as usize);
    if let Some((lane, column)) = rows.overflow(lanes.len(), tiles.columns as usize) {
        return Err(Unfit::TooManyWays {
            source: lanes.start + lane as u32,
            target: column as u32,
        });
    }
    let (widths, bases, rests) = Default::default();
    let mut packer = Packer { level, lanes: lanes.len(), blocks, widths, bases, rests };
    match rows {
        LaneRows::U8(labels) => packer.push_labels(labels, columns),
        LaneRows::U16(labels) => packer.push_labels(labels, columns),
        LaneRows::U32(labels) => packer.push_labels(labels, columns),
        LaneRows::U64(labels) => packer.push_labels(labels, columns),
        LaneRows::Rows { cells, columns: stride } => {
            packer.push_rows(cells.chunks(stride), columns)
        }
    }
    Ok(packer.blocks)
}

struct Packer {
    level: Level,
    lanes: usize,
    blocks: Blocks,
    /// The parts of the tile in hand.
    widths: Vec<u64>,
    bases: Vec<u8>,
    rests: Vec<u64>,
}

/// What a tile's head says of a matrix.
#[derive(Clone, Copy)]
struct Head {
    least: u64,
    /// The bits that each of its widths takes, and each of its two kinds of base.
    width_bits: u8,
    base_bits: [u8; 2],
}

impl Packer {
    fn push_labels<L: Lane>(&mut self, labels: &LaneCells<L>, columns: usize) {
        for (tile, distances) in labels.distances[..columns].chunks(SIDE).enumerate() {
            let ways = labels.ways.get(tile * SIDE..tile * SIDE + distances.len());
            match labels.is_touched[tile] {
                true => self.push_tile(distances, ways),
                false => self.close(self.blocks.bytes.len()),
            }
        }
    }

    fn push_rows<'a>(&mut self, rows: impl Iterator<Item = &'a [Cell]> + Clone, columns: usize) {
        let (mut distances, mut ways) = ([Column::FULL; SIDE], [Column::zero(); SIDE]);
        for first in (0..columns).step_by(SIDE) {
            let len = SIDE.min(columns - first);
            for (lane, row) in rows.clone().enumerate() {
                for (column, cell) in row[first..first + len].iter().enumerate() {
                    distances[column].0[lane] =
                        if cell.is_reachable() { cell.distance } else { u64::FULL };
                    ways[column].0[lane] = cell.ways;
                }
            }
            self.push_tile(&distances[..len], Some(&ways[..len]));
        }
    }

    /// Without `ways`, each reachable pair has one.
    fn push_tile<L: Lane>(&mut self, distances: &[Column<L>], ways: Option<&[Column<L>]>) {
        self.widths.clear();
        self.bases.clear();
        self.rests.clear();
        let start = self.blocks.bytes.len();
        let (distance_head, is_whole) = self.push_matrix(distances);
        if distance_head.least == L::FULL.into() {
            return self.close(start);
        }
        let distance_planes = self.rests.len() as u16;
        let ways_head = match ways {
            Some(ways) => self.push_matrix(ways).0,
            None if is_whole => Head { least: 1, width_bits: 0, base_bits: [0; 2] },
            None => {
                let reached = |column: &Column<L>| {
                    Column(column.0.map(|distance| u8::from(distance != L::FULL)))
                };
                self.push_matrix(&distances.iter().map(reached).collect::<Vec<_>>()).0
            }
        };

        let bytes = &mut self.blocks.bytes;
        bytes.extend([distance_head.least, ways_head.least].map(u64::to_le_bytes).as_flattened());
        bytes.extend([distance_head.width_bits, ways_head.width_bits]);
        bytes.extend([distance_head.base_bits, ways_head.base_bits].as_flattened());
        bytes.extend(distance_planes.to_le_bytes());
        bytes.extend(self.widths.iter().flat_map(|word| word.to_le_bytes()));
        bytes.extend_from_slice(&self.bases);
        if self.lanes == SIDE {
            bytes.extend(self.rests.iter().flat_map(|word| word.to_le_bytes()));
        } else {
            let mut bits = BitWriter::new(bytes);
            self.rests.iter().for_each(|&plane| bits.push(plane, self.lanes as u8));
            bits.finish();
        }
        self.close(start);
    }

    fn close(&mut self, start: usize) {
        let len = (self.blocks.bytes.len() - start) as u32;
        self.blocks.close(start, &len.to_le_bytes());
    }

    /// Appends a matrix's planes. A `FULL` cell has no value, and the result says if there is none.
    #[inline(never)]
    fn push_matrix<L: Lane>(&mut self, columns: &[Column<L>]) -> (Head, bool) {
        dispatch!(self.level, simd => self.push_matrix_with(simd, columns))
    }

    #[inline(always)]
    fn push_matrix_with<S: Simd, L: Lane>(
        &mut self,
        simd: S,
        columns: &[Column<L>],
    ) -> (Head, bool) {
        let (zero, full) =
            (Vector::<S, L>::splat(simd, L::default()), Vector::<S, L>::splat(simd, L::FULL));
        let mut unused = Column::<L>::FULL;
        unused.0[..self.lanes].fill(L::default());

        let (mut column_bases, mut lane_bases, mut highest) =
            (Column::<L>::FULL, Column::<L>::FULL, zero);
        for (column, base) in columns.iter().zip(&mut column_bases.0) {
            let mut least = full;
            for first in Column::<L>::vectors::<S>() {
                least = least.min(column.load(simd, first) | unused.load(simd, first));
                highest = highest.max(column.load(simd, first) & !unused.load(simd, first));
            }
            *base = least.reduce_min();
            for first in Column::<L>::vectors::<S>() {
                let values = column.load(simd, first) | unused.load(simd, first);
                let above = values.simd_eq(full).select(full, values - *base);
                lane_bases.store::<S>(first, lane_bases.load(simd, first).min(above));
            }
        }
        let least = column_bases.0.into_iter().min().unwrap_or(L::FULL);

        let mut widths = Column::<L>::zero();
        for ((column, &base), width) in columns.iter().zip(&column_bases.0).zip(&mut widths.0) {
            let mut rests = Column::<L>::zero();
            for first in Column::<L>::vectors::<S>() {
                let values = column.load(simd, first) | unused.load(simd, first);
                let rest = values - base - lane_bases.load(simd, first);
                rests.store::<S>(first, values.simd_eq(full).select(zero, rest));
            }
            *width = L::saturating_from(push_planes(simd, &rests, &mut self.rests).into());
        }
        for first in Column::<L>::vectors::<S>() {
            let (of_columns, of_lanes) =
                (column_bases.load(simd, first), lane_bases.load(simd, first));
            column_bases
                .store::<S>(first, of_columns.simd_eq(full).select(zero, of_columns - least));
            lane_bases.store::<S>(first, of_lanes.simd_eq(full).select(zero, of_lanes));
        }
        let width_bits = push_planes(simd, &widths, &mut self.widths);
        let base_bits =
            [&column_bases, &lane_bases].map(|bases| push_packed(bases, &mut self.bases));
        (Head { least: least.into(), width_bits, base_bits }, highest.reduce_max() != L::FULL)
    }
}

/// Appends the numbers with as many bits each as they need, and returns how many that is.
#[inline(never)]
fn push_packed<L: Lane>(numbers: &Column<L>, bytes: &mut Vec<u8>) -> u8 {
    let width = width_of(numbers.0.into_iter().max().map_or(0, Into::into));
    if width > 0 {
        let mut bits = BitWriter::new(bytes);
        numbers.0.iter().for_each(|&number| bits.push(number.into(), width));
        bits.finish();
    }
    width
}

/// Appends as many planes as the numbers need, and returns how many that is.
#[inline(always)]
fn push_planes<S: Simd, L: Lane>(simd: S, numbers: &Column<L>, planes: &mut Vec<u64>) -> u8 {
    let zero = Vector::<S, L>::splat(simd, L::default());
    let mut any = zero;
    for first in Column::<L>::vectors::<S>() {
        any |= numbers.load(simd, first);
    }
    let width = width_of(any.reduce_max().into());
    let mut bit = Vector::<S, L>::splat(simd, L::from(true));
    for _ in 0..width {
        let mut plane = 0;
        for first in Column::<L>::vectors::<S>() {
            let is_set: Mask<S, L> = (numbers.load(simd, first) & bit).simd_eq(bit);
            plane |= is_set.to_bitmask() << first;
        }
        planes.push(plane);
        bit = bit + bit;
    }
    width
}
