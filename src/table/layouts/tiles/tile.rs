//! Reads a tile.
//!
//! A tile is two matrices, the distances and the ways. A cell of either is the sum of four
//! *addends*: the matrix's least value, the column's base, the lane's base and a *rest*. All rests
//! of a column have the same number of bits, which is the column's *width*.
//!
//! Rests and widths are stored as *bit planes* (bit slicing): bit 0 of all 64 numbers, then bit 1,
//! and so on. One vector comparison makes a plane, or takes a number out of eight planes.
//!
//! Damage that a checksum misses must not panic, so the arithmetic here wraps and clamps.

use fearless_simd::prelude::*;

use crate::cells::lanes::{Column, Mask, SIDE, Vector};
use crate::support::slices::bytes_at;
use crate::table::bits::{self, read_narrow};
use crate::table::directory;

pub(crate) const ENTRY_LEN: usize = 16;
/// The bytes of a tile's head. It has each matrix's least value, the bits of each matrix's widths
/// and bases, and the number of planes in the distances' rests.
pub(super) const HEAD_LEN: usize = 24;
/// Where the head has the bits of its six vectors: two of widths, and then four of bases.
const VECTOR_BITS_AT: usize = 16;
/// Where the head has the number of planes in the distances' rests, as a `u16`.
const PLANE_COUNT_AT: usize = 22;
/// A width is at most 64, so it has at most this many bits.
const WIDTH_BITS: u32 = 7;

/// The bytes of a tile, from its entry in the directory.
#[inline(always)]
pub(crate) fn tile_len(entry: &[u8; ENTRY_LEN]) -> u64 {
    u32::from_le_bytes(entry.as_chunks().0[2]).into()
}

/// Up to 64 numbers, stored as bit planes.
#[derive(Clone, Copy, Default)]
pub(super) struct Planes {
    /// The bit of the file at which the first plane starts.
    pub bit: u64,
    /// The number of planes, which is the bits of each number.
    pub width: u32,
    /// The bits in each plane, which is how many numbers there are.
    stride: u32,
}

/// Numbers of `width` bits that lie one after another in the file, from `bit` on.
#[derive(Clone, Copy, Default)]
pub(super) struct Packed {
    pub bit: u64,
    width: u8,
}

impl Packed {
    /// The numbers from the one at `index` on.
    #[inline(always)]
    pub fn at(self, index: u32) -> Self {
        Self { bit: self.bit.wrapping_add(u64::from(index * u32::from(self.width))), ..self }
    }

    /// The first of the numbers.
    #[inline(always)]
    pub fn get(self, file: &[u8]) -> u64 {
        bits::read(file, self.bit, self.width)
    }
}

/// Where the addends of one cell's value are.
#[derive(Clone, Copy, Default)]
pub(super) struct Addends {
    least: u64,
    /// The column's base and the lane's base.
    pub bases: [Packed; 2],
    /// The rests of the whole column.
    pub rests: Planes,
}

impl Addends {
    #[inline(always)]
    pub fn sum<S: Simd>(self, simd: S, file: &[u8], lane: u32) -> u64 {
        let bases = self.bases[0].get(file).wrapping_add(self.bases[1].get(file));
        self.least.wrapping_add(bases).wrapping_add(self.rests.get(simd, file, lane))
    }
}

/// Where the parts of one matrix lie in the file.
#[derive(Clone, Copy)]
pub(super) struct Matrix {
    pub least: u64,
    pub column_bases: Packed,
    pub lane_bases: Packed,
    /// The width of each column's rests.
    pub widths: Planes,
    rests: Planes,
}

/// The matrices of a tile's distances and ways. The tile has `lanes` lanes, and must have passed
/// its checksum.
#[inline(always)]
pub(super) fn matrices(file: &[u8], entry: &[u8; ENTRY_LEN], lanes: u32) -> [Matrix; 2] {
    let start = directory::offset(entry);
    // A tile without bytes reads as zeros, which is no route anywhere.
    let head: [u8; HEAD_LEN] =
        if tile_len(entry) == 0 { [0; HEAD_LEN] } else { bytes_at(file, start as usize) };
    let mut bit = start.wrapping_add(HEAD_LEN as u64).wrapping_mul(8);
    let mut next_vector = |index: usize| {
        let vector = Packed { bit, width: head[VECTOR_BITS_AT + index].min(64) };
        bit = bit.wrapping_add(64 * u64::from(vector.width));
        vector
    };
    let widths = [next_vector(0), next_vector(1)];
    let bases = [[next_vector(2), next_vector(3)], [next_vector(4), next_vector(5)]];
    // The rests follow the vectors, so `bit` is now where they start.
    let distance_planes =
        u64::from(u16::from_le_bytes([head[PLANE_COUNT_AT], head[PLANE_COUNT_AT + 1]]));
    let matrix = |index: usize, planes_before: u64| {
        let [column_bases, lane_bases] = bases[index];
        let Packed { bit: widths, width } = widths[index];
        let widths = Planes { bit: widths, width: width.into(), stride: SIDE as u32 };
        let bit = bit.wrapping_add(planes_before * u64::from(lanes));
        let rests = Planes { bit, width: 0, stride: lanes };
        let least = u64::from_le_bytes(head.as_chunks().0[index]);
        Matrix { least, column_bases, lane_bases, widths, rests }
    };
    [matrix(0, 0), matrix(1, distance_planes)]
}

impl Matrix {
    /// The rests of a column that has `width` planes. The earlier columns have `before` planes in
    /// all.
    #[inline(always)]
    pub fn rests(self, before: u64, width: u64) -> Planes {
        let bit = self.rests.bit.wrapping_add(before.wrapping_mul(self.rests.stride.into()));
        Planes { bit, width: width.min(64) as u32, ..self.rests }
    }

    /// Finds the addends of one cell.
    #[inline(always)]
    pub fn locate(self, file: &[u8], lane: u32, column: u32) -> Addends {
        // The sum of the earlier columns' widths takes one population count for each plane.
        let (mut before, mut width) = (0, 0);
        for plane in 0..self.widths.width.min(WIDTH_BITS) {
            let word = self.widths.word(file, plane);
            before += u64::from((word & ((1 << column) - 1)).count_ones()) << plane;
            width += (word >> column & 1) << plane;
        }
        let bases = [self.column_bases.at(column), self.lane_bases.at(lane)];
        Addends { least: self.least, bases, rests: self.rests(before, width) }
    }
}

impl Planes {
    /// The byte of the file at which a plane starts, where each plane has 64 bits.
    #[inline(always)]
    fn byte(self, plane: u32) -> usize {
        (self.bit / 8) as usize + 8 * plane as usize
    }

    /// One plane. The bits from `stride` up may hold anything.
    #[inline(always)]
    fn word(self, file: &[u8], plane: u32) -> u64 {
        if self.stride == SIDE as u32 {
            return u64::from_le_bytes(bytes_at(file, self.byte(plane)));
        }
        let bit = self.bit.wrapping_add((plane * self.stride).into());
        read_narrow(file, bit) | read_narrow(file, bit.wrapping_add(32)) << 32
    }

    /// The number at `index`.
    #[inline(always)]
    pub fn get<S: Simd>(self, simd: S, file: &[u8], index: u32) -> u64 {
        if self.stride != SIDE as u32 {
            return (0..self.width)
                .map(|plane| (self.word(file, plane) >> index & 1) << plane)
                .sum();
        }
        // Eight planes at a time, needed or not, so that few branches depend on the width.
        let mut value = 0;
        for first in (0..64).step_by(8) {
            let words = bytemuck::cast::<[u8; 64], [u64; 8]>(bytes_at(file, self.byte(first)));
            let words = fearless_simd::u64x8::load_array(simd, words.map(u64::from_le));
            value |= (words & (1 << index)).simd_ne(0).to_bitmask() << first;
            if first + 8 >= self.width {
                break;
            }
        }
        value & !u64::MAX.unbounded_shl(self.width)
    }

    /// Unpacks all numbers: `sums[i]` becomes number `i` plus `common` plus `bases[i]`.
    #[inline(always)]
    pub fn unpack<S: Simd>(
        self,
        simd: S,
        file: &[u8],
        common: u64,
        bases: &Column<u64>,
        sums: &mut Column<u64>,
    ) {
        let mut running = *bases;
        for first in Column::<u64>::vectors::<S>() {
            running.store::<S>(first, running.load(simd, first) + common);
        }
        for plane in 0..self.width {
            let (word, bit_value) =
                (self.word(file, plane), Vector::<S, u64>::splat(simd, 1 << plane));
            for first in Column::<u64>::vectors::<S>() {
                let held = running.load(simd, first);
                let is_set = Mask::<S, u64>::from_bitmask(simd, word >> first);
                running.store::<S>(first, is_set.select(held + bit_value, held));
            }
        }
        *sums = running;
    }
}
