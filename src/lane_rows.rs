//! Rows in lanes: the form in which answers that form no runs travel from the kernels to the table.
//!
//! They hold the answers from up to 64 sources, each in a lane, to every target, each in a column.
//! The vector kernels search in place on them, and tiles are packed straight from them.

use fearless_simd::prelude::*;
use prefetch_index::prefetch_index;

use crate::answer::Cell;
use crate::support::huge::Huge;
use crate::support::lane::Lane;

/// The number of lanes, and the side of a tile.
pub(crate) const SIDE: usize = 64;

/// A number for each lane.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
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
pub(crate) struct LaneCells<L> {
    pub distances: Huge<Column<L>>,
    /// Empty without counts.
    pub ways: Huge<Column<L>>,
    /// Whether any lane has reached any node, for each [`SIDE`] of them. The others cost nothing to
    /// clear or to pack.
    pub is_touched: Vec<bool>,
}

pub(crate) struct LaneCellsMut<'a, L> {
    pub distances: &'a mut [Column<L>],
    pub ways: &'a mut [Column<L>],
    pub is_touched: &'a mut [bool],
}

/// Starts to fetch a column from memory. The index may be past the end.
#[inline(always)]
pub(crate) fn prefetch<L: Lane>(columns: &[Column<L>], index: u32) {
    let lanes: &[L] = bytemuck::cast_slice(columns);
    for line in 0..size_of::<L>() {
        prefetch_index(lanes, index as usize * SIDE + line * SIDE / size_of::<L>());
    }
}

impl<L: Lane> LaneCells<L> {
    pub fn new(nodes: usize, counts: bool) -> Self {
        let (mut distances, mut ways) =
            (Huge::zeroed(nodes), Huge::zeroed(if counts { nodes } else { 0 }));
        distances.fill(Column::FULL);
        // Touching the pages now keeps their faults out of the first search, which is timed.
        ways.fill(Column::zero());
        Self { distances, ways, is_touched: vec![false; nodes.div_ceil(SIDE)] }
    }

    /// The labels as plain slices, which a loop can keep in registers.
    #[inline(always)]
    pub fn as_mut(&mut self) -> LaneCellsMut<'_, L> {
        let Self { distances, ways, is_touched } = self;
        LaneCellsMut { distances, ways, is_touched }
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
        let cell = Cell { distance: distance.into(), ways };
        if distance == L::FULL { Cell::UNREACHABLE } else { cell }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum LaneRows<'a> {
    U8(&'a LaneCells<u8>),
    U16(&'a LaneCells<u16>),
    U32(&'a LaneCells<u32>),
    U64(&'a LaneCells<u64>),
    /// From a kernel that takes a source at a time: each lane's `columns` cells in turn.
    Rows {
        cells: &'a [Cell],
        columns: usize,
    },
}

impl LaneRows<'_> {
    /// The lane and the column of the first count that has overflowed. Narrow lanes never hold one.
    pub fn overflow(self, lanes: usize, columns: usize) -> Option<(usize, usize)> {
        let is_over = |ways: u64| ways == Cell::TOO_MANY_WAYS;
        let has_one = match self {
            Self::U64(cells) => cells.ways.iter().any(|ways| ways.0.contains(&Cell::TOO_MANY_WAYS)),
            Self::Rows { cells, .. } => cells.iter().any(|cell| is_over(cell.ways)),
            _ => false,
        };
        let mut places = (0..lanes).flat_map(|lane| (0..columns).map(move |column| (lane, column)));
        has_one.then(|| places.find(|&(lane, column)| is_over(self.cell(lane, column).ways)))?
    }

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
