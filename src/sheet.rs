//! Sheets: the form in which answers that form no runs travel from the kernels to the table.
//!
//! A sheet holds the answers from up to 64 sources, each in a lane, to every target, each in a
//! column. The vector kernels search in place on one, and tiles are packed straight from it.

use fearless_simd::prelude::*;

use crate::Cell;
use crate::support::lane::Lane;

/// The lanes of a sheet, and the side of a tile.
pub(crate) const SIDE: usize = 64;

/// A number for each lane.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Column<L>(pub [L; SIDE]);

pub(crate) type Vector<S, L> = <L as Lane>::Vector<S>;
pub(crate) type Mask<S, L> = <Vector<S, L> as SimdBase<S>>::Mask;

impl<L: Lane> Column<L> {
    pub const FULL: Self = Self([L::FULL; SIDE]);

    #[inline(always)]
    pub fn zero() -> Self {
        Self([L::default(); SIDE])
    }

    /// The first lane of each vector.
    #[inline(always)]
    pub fn vectors<S: Simd>() -> impl Iterator<Item = usize> {
        (0..SIDE / Vector::<S, L>::LEN).map(|vector| vector * Vector::<S, L>::LEN)
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, first: usize) -> Vector<S, L> {
        Vector::<S, L>::from_slice(simd, &self.0[first..first + Vector::<S, L>::LEN])
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, first: usize, vector: Vector<S, L>) {
        vector.store_slice(&mut self.0[first..first + Vector::<S, L>::LEN]);
    }
}

/// A column for each node, the targets first. An unreached lane has a `FULL` distance and no ways.
pub(crate) struct Labels<L> {
    pub distances: Vec<Column<L>>,
    /// Empty without counts.
    pub ways: Vec<Column<L>>,
    /// Whether any lane has reached any node, for each [`SIDE`] of them. The others cost nothing to
    /// clear or to pack.
    pub is_touched: Vec<bool>,
}

impl<L: Lane> Labels<L> {
    pub fn new(nodes: usize, counts: bool) -> Self {
        Self {
            distances: vec![Column::FULL; nodes],
            ways: vec![Column::zero(); if counts { nodes } else { 0 }],
            is_touched: vec![false; nodes.div_ceil(SIDE)],
        }
    }

    pub fn clear(&mut self) {
        let mut ways = self.ways.chunks_mut(SIDE);
        for (distances, is_touched) in self.distances.chunks_mut(SIDE).zip(&mut self.is_touched) {
            let ways = ways.next().unwrap_or_default();
            if std::mem::take(is_touched) {
                distances.fill(Column::FULL);
                ways.fill(Column::zero());
            }
        }
    }

    fn cell(&self, lane: usize, column: usize) -> Cell {
        let distance = self.distances[column].0[lane];
        let ways = self.ways.get(column).map_or(1, |ways| ways.0[lane].into());
        if distance == L::FULL {
            Cell::UNREACHABLE
        } else {
            Cell { distance: distance.into(), ways }
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Sheet<'a> {
    U8(&'a Labels<u8>),
    U16(&'a Labels<u16>),
    U32(&'a Labels<u32>),
    U64(&'a Labels<u64>),
    /// From a kernel that takes a source at a time: each lane's `columns` cells in turn.
    Rows {
        cells: &'a [Cell],
        columns: usize,
    },
}

impl Sheet<'_> {
    pub fn cell(self, lane: usize, column: usize) -> Cell {
        match self {
            Self::U8(labels) => labels.cell(lane, column),
            Self::U16(labels) => labels.cell(lane, column),
            Self::U32(labels) => labels.cell(lane, column),
            Self::U64(labels) => labels.cell(lane, column),
            Self::Rows { cells, columns } => cells[lane * columns + column],
        }
    }
}
