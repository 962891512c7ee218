//! Packs 64 rows into a strip of tiles. `tile.rs` describes the result.
//!
//! A column's base is its least value. A lane's base is the lane's least value once the columns'
//! bases are subtracted. What remains of a value after both is its *rest*.
//!
//! Between two clusters of nodes that are far apart, most routes share their middle, so the rests
//! are nearly 0. Where the lanes' bases do not help, they are 0 and take no room.
//!
//! The bytes depend on the values alone, and not on the integer type that the search held them in.

use fearless_simd::Level;
use fearless_simd::prelude::*;

use super::Tiles;
use crate::cells::Cell;
use crate::cells::lanes::{Column, LaneCells, LaneRows, Mask, SIDE, Vector};
use crate::support::lane::Lane;
use crate::support::simd::dispatch;
use crate::table::bits::{BitWriter, width_of};
use crate::table::{Blocks, PackError};

/// Packs the tiles of `strip`. They are appended to `blocks`.
pub(crate) fn pack(
    rows: LaneRows,
    tiles: Tiles,
    strip: u32,
    level: Level,
    blocks: Blocks,
) -> Result<Blocks, PackError> {
    let lanes = tiles.lanes_of(strip);
    let columns = tiles.columns_in(strip) as usize;
    if let Some((lane, column)) = rows.overflow(lanes.len(), tiles.columns as usize) {
        return Err(PackError::TooManyWays {
            source: lanes.start + lane as u32,
            target: column as u32,
        });
    }
    let mut packer = Packer {
        level,
        lanes: lanes.len(),
        blocks,
        widths: Vec::new(),
        bases: Vec::new(),
        rests: Vec::new(),
    };
    match rows {
        LaneRows::U8(cells) => packer.push_columns(cells, columns),
        LaneRows::U16(cells) => packer.push_columns(cells, columns),
        LaneRows::U32(cells) => packer.push_columns(cells, columns),
        LaneRows::U64(cells) => packer.push_columns(cells, columns),
        LaneRows::Rows { cells, columns: stride } => {
            packer.push_rows(cells.chunks(stride), columns)
        }
    }
    Ok(packer.blocks)
}

struct Packer {
    level: Level,
    /// How many lanes the strip has. Only the last strip may have fewer than 64.
    lanes: usize,
    blocks: Blocks,
    /// The current tile's planes of widths, its packed bases and its planes of rests. Each vector
    /// has those of the distances first, and then those of the ways.
    widths: Vec<u64>,
    bases: Vec<u8>,
    rests: Vec<u64>,
}

/// What a tile's head says of a matrix.
#[derive(Clone, Copy)]
struct Head {
    least: u64,
    /// The bits of each column's width.
    width_bits: u8,
    /// The bits of each column's base, and of each lane's base.
    base_bits: [u8; 2],
}

impl Packer {
    /// Packs a strip whose cells are held column by column, as the tiles have them.
    fn push_columns<L: Lane>(&mut self, cells: &LaneCells<L>, columns: usize) {
        for (tile, distances) in cells.distances[..columns].chunks(SIDE).enumerate() {
            let ways = cells.ways.get(tile * SIDE..tile * SIDE + distances.len());
            match cells.is_touched[tile] {
                true => self.push_tile(distances, ways),
                // The search reached no column of this tile, so the tile gets no bytes.
                false => self.close(self.blocks.bytes.len()),
            }
        }
    }

    /// Packs a strip whose cells are held row by row, by transposing one tile at a time.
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

    /// Packs one tile. Without `ways`, each reachable pair is stored with one way.
    fn push_tile<L: Lane>(&mut self, distances: &[Column<L>], ways: Option<&[Column<L>]>) {
        self.widths.clear();
        self.bases.clear();
        self.rests.clear();
        let start = self.blocks.bytes.len();
        let (distance_head, all_reachable) = self.push_matrix(distances);
        if distance_head.least == L::FULL.into() {
            // No pair is reachable, so the tile gets no bytes.
            return self.close(start);
        }
        let distance_planes = self.rests.len() as u16;
        let ways_head = match ways {
            Some(ways) => self.push_matrix(ways).0,
            None if all_reachable => Head { least: 1, width_bits: 0, base_bits: [0; 2] },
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

    /// Ends the tile whose bytes begin at `start`, and adds its entry.
    fn close(&mut self, start: usize) {
        let len = (self.blocks.bytes.len() - start) as u32;
        self.blocks.close(start, &len.to_le_bytes());
    }

    /// Appends a matrix's widths, bases and rests. A cell that is `FULL` has no value. Returns the
    /// matrix's head, and whether every cell has a value.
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
        // ORing a column with `unused` makes the lanes past the end of the strip `FULL`.
        let mut unused = Column::<L>::FULL;
        unused.0[..self.lanes].fill(L::default());

        // First pass: the bases.
        let mut column_bases = Column::<L>::FULL;
        let mut lane_bases = Column::<L>::FULL;
        let mut highest = zero;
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

        // Second pass: each column's rests, and their width.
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
        // The columns' bases are stored less `least`. A column or lane without values gets 0.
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

/// Appends the numbers one after another, each with the bits that the largest needs. Returns that
/// number of bits.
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

/// Appends a bit plane for each bit that the largest number needs. Returns the number of planes.
#[inline(always)]
fn push_planes<S: Simd, L: Lane>(simd: S, numbers: &Column<L>, planes: &mut Vec<u64>) -> u8 {
    let zero = Vector::<S, L>::splat(simd, L::default());
    // The OR of all numbers needs as many bits as the largest.
    let mut ored = zero;
    for first in Column::<L>::vectors::<S>() {
        ored |= numbers.load(simd, first);
    }
    let width = width_of(ored.reduce_max().into());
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
