//! Reads a tile.
//!
//! A tile is two matrices, the distances and the ways. A cell of either is the sum of the matrix's
//! least value, its column's base, its lane's base and a rest, which has as many bits as its column
//! needs. Rests and widths are stored as bit planes: bit 0 of all 64, then bit 1, and so on. One
//! vector comparison makes a plane, or takes a number out of eight planes.
//!
//! Damage that a checksum misses must not panic, so the arithmetic here wraps and clamps.

use fearless_simd::prelude::*;

use crate::cells::lanes::{Column, Mask, SIDE, Vector};
use crate::support::slices::bytes_at;
use crate::table::bits::{self, read_narrow};
use crate::table::directory;

pub(crate) const ENTRY_LEN: usize = 16;
/// Each matrix's least value; the bits of each one's widths and bases; and the planes of the distances' rests.
pub(super) const HEAD_LEN: usize = 24;

#[inline(always)]
pub(crate) fn tile_len(entry: &[u8; ENTRY_LEN]) -> u64 {
    u32::from_le_bytes(entry.as_chunks().0[2]).into()
}

/// 64 numbers as planes, or fewer where `stride` says so.
#[derive(Clone, Copy, Default)]
pub(super) struct Planes {
    /// Where they start in the file.
    pub bit: u64,
    pub width: u32,
    /// The bits in each plane.
    stride: u32,
}

/// A number of `width` bits, and perhaps more of them after it.
#[derive(Clone, Copy, Default)]
pub(super) struct Packed {
    pub bit: u64,
    width: u8,
}

impl Packed {
    #[inline(always)]
    pub fn at(self, index: u32) -> Self {
        Self { bit: self.bit.wrapping_add(u64::from(index * u32::from(self.width))), ..self }
    }

    #[inline(always)]
    pub fn get(self, file: &[u8]) -> u64 {
        bits::read(file, self.bit, self.width)
    }
}

/// Where the addends of one cell's value are.
#[derive(Clone, Copy, Default)]
pub(super) struct Addends {
    least: u64,
    pub bases: [Packed; 2],
    pub rests: Planes,
}

impl Addends {
    #[inline(always)]
    pub fn sum<S: Simd>(self, simd: S, file: &[u8], lane: u32) -> u64 {
        let bases = self.bases[0].get(file).wrapping_add(self.bases[1].get(file));
        self.least.wrapping_add(bases).wrapping_add(self.rests.get(simd, file, lane))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Matrix {
    pub least: u64,
    pub column_bases: Packed,
    pub lane_bases: Packed,
    /// The width of each column's rests.
    pub widths: Planes,
    rests: Planes,
}

/// The distances and the ways of a tile with `lanes` lanes that has passed its checksum.
#[inline(always)]
pub(super) fn matrices(file: &[u8], entry: &[u8; ENTRY_LEN], lanes: u32) -> [Matrix; 2] {
    let start = directory::offset(entry);
    // A tile without bytes reads as zeros, which is no route anywhere.
    let head: [u8; HEAD_LEN] =
        if tile_len(entry) == 0 { [0; HEAD_LEN] } else { bytes_at(file, start as usize) };
    let mut bit = start.wrapping_add(HEAD_LEN as u64).wrapping_mul(8);
    let mut next = |index: usize| {
        let vector = Packed { bit, width: head[16 + index].min(64) };
        bit = bit.wrapping_add(64 * u64::from(vector.width));
        vector
    };
    let (widths, bases) = ([next(0), next(1)], [[next(2), next(3)], [next(4), next(5)]]);
    let distance_planes = u64::from(u16::from_le_bytes([head[22], head[23]]));
    let matrix = |index: usize, skipped: u64| {
        let [column_bases, lane_bases] = bases[index];
        let Packed { bit: widths, width } = widths[index];
        let widths = Planes { bit: widths, width: width.into(), stride: SIDE as u32 };
        let bit = bit.wrapping_add(skipped * u64::from(lanes));
        let rests = Planes { bit, width: 0, stride: lanes };
        let least = u64::from_le_bytes(head.as_chunks().0[index]);
        Matrix { least, column_bases, lane_bases, widths, rests }
    };
    [matrix(0, 0), matrix(1, distance_planes)]
}

impl Matrix {
    /// The rests of a column that has `width` planes, after `before` of other columns.
    #[inline(always)]
    pub fn rests(self, before: u64, width: u64) -> Planes {
        let bit = self.rests.bit.wrapping_add(before.wrapping_mul(self.rests.stride.into()));
        Planes { bit, width: width.min(64) as u32, ..self.rests }
    }

    #[inline(always)]
    pub fn locate(self, file: &[u8], lane: u32, column: u32) -> Addends {
        let (mut before, mut width) = (0, 0);
        for plane in 0..self.widths.width.min(7) {
            let word = self.widths.word(file, plane);
            before += u64::from((word & ((1 << column) - 1)).count_ones()) << plane;
            width += (word >> column & 1) << plane;
        }
        let bases = [self.column_bases.at(column), self.lane_bases.at(lane)];
        Addends { least: self.least, bases, rests: self.rests(before, width) }
    }
}

impl Planes {
    #[inline(always)]
    fn byte(self, plane: u32) -> usize {
        (self.bit / 8) as usize + 8 * plane as usize
    }

    /// A plane, with anything in the bits past its stride.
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

    /// Sets `sums` to the numbers, each plus `common` and its own of `bases`.
    #[inline(always)]
    pub fn unpack<S: Simd>(
        self,
        simd: S,
        file: &[u8],
        common: u64,
        bases: &Column<u64>,
        sums: &mut Column<u64>,
    ) {
        let mut local = *bases;
        for first in Column::<u64>::vectors::<S>() {
            local.store::<S>(first, local.load(simd, first) + common);
        }
        for plane in 0..self.width {
            let (word, worth) = (self.word(file, plane), Vector::<S, u64>::splat(simd, 1 << plane));
            for first in Column::<u64>::vectors::<S>() {
                let held = local.load(simd, first);
                let is_set = Mask::<S, u64>::from_bitmask(simd, word >> first);
                local.store::<S>(first, is_set.select(held + worth, held));
            }
        }
        *sums = local;
    }
}
