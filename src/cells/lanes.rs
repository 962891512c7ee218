//! Rows in lanes: the form in which answers travel from the kernels to a table of tiles.
//!
//! The rows hold the answers from up to 64 sources to every target. Each source has a *lane*, and
//! each target has a *column*, which holds one number for each lane. The vector kernels search in
//! place in these columns, and tiles are packed straight from them.

use std::iter::zip;

use fearless_simd::Level;
use fearless_simd::prelude::*;
use prefetch_index::prefetch_index;

use crate::cells::Cell;
use crate::support::huge::HugePageArray;
use crate::support::lane::{Lane, bits};
use crate::support::simd::dispatch;

/// The number of lanes, and the side of a tile.
pub(crate) const SIDE: usize = 64;

/// Up to this many lanes of a column are quicker to copy one by one.
const FEW_LANES: u32 = 4;

/// A number for each lane.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Column<L>(pub [L; SIDE]);

/// One SIMD vector of lanes of type `L`, at the SIMD level `S`.
pub(crate) type Vector<S, L> = <L as Lane>::Vector<S>;
/// The result of comparing two such vectors: a flag for each lane.
pub(crate) type Mask<S, L> = <Vector<S, L> as SimdBase<S>>::Mask;

impl<L: Lane> Column<L> {
    /// The greatest value in every lane. As a distance, that means unreached.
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

    /// The vector that starts at the lane `first`.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, first: usize) -> Vector<S, L> {
        Vector::<S, L>::from_slice(simd, &self.0[first..first + Vector::<S, L>::LEN])
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, first: usize, vector: Vector<S, L>) {
        vector.store_slice(&mut self.0[first..first + Vector::<S, L>::LEN]);
    }
}

/// A column of distances and a column of ways for each node, with the targets first. An unreached
/// lane has a `FULL` distance and no ways.
pub(crate) struct LaneCells<L> {
    pub distances: HugePageArray<Column<L>>,
    /// Empty without counts.
    pub ways: HugePageArray<Column<L>>,
    /// For each group of [`SIDE`] nodes, whether any lane has reached any of them. An untouched
    /// group costs nothing to clear or to pack.
    pub is_touched: Vec<bool>,
}

/// The arrays of [`LaneCells`], borrowed as slices.
pub(crate) struct LaneCellsMut<'a, L> {
    pub distances: &'a mut [Column<L>],
    pub ways: &'a mut [Column<L>],
    pub is_touched: &'a mut [bool],
}

/// Starts to fetch a column from memory. The index may be past the end.
#[inline(always)]
pub(crate) fn prefetch<L: Lane>(columns: &[Column<L>], index: u32) {
    let lanes: &[L] = bytemuck::cast_slice(columns);
    // A column has 64 lanes and a cache line 64 bytes, so a column takes one line for each byte of
    // `L`.
    for cache_line in 0..size_of::<L>() {
        prefetch_index(lanes, index as usize * SIDE + cache_line * SIDE / size_of::<L>());
    }
}

impl<L: Lane> LaneCells<L> {
    /// Unreached cells for `nodes` nodes, with ways if `counts` is set.
    pub fn new(nodes: usize, counts: bool) -> Self {
        let (mut distances, mut ways) =
            (HugePageArray::zeroed(nodes), HugePageArray::zeroed(if counts { nodes } else { 0 }));
        distances.fill(Column::FULL);
        // Touching the pages now keeps their faults out of the first search, which is timed.
        ways.fill(Column::zero());
        Self { distances, ways, is_touched: vec![false; nodes.div_ceil(SIDE)] }
    }

    /// The cells as plain slices, whose addresses a loop can keep in registers.
    #[inline(always)]
    pub fn as_mut(&mut self) -> LaneCellsMut<'_, L> {
        let Self { distances, ways, is_touched } = self;
        LaneCellsMut { distances, ways, is_touched }
    }

    /// Makes every lane of every node unreached.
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

    /// A copy of the first `columns` columns.
    fn copy(&self, columns: usize) -> Self {
        Self {
            distances: HugePageArray::copy_of(&self.distances[..columns]),
            ways: HugePageArray::copy_of(self.ways.get(..columns).unwrap_or_default()),
            is_touched: vec![true; columns.div_ceil(SIDE)],
        }
    }

    /// See [`LaneRows::widen`].
    #[inline(always)]
    fn widen<S: Simd>(
        &self,
        simd: S,
        column: usize,
        [distances, ways]: [&mut Column<u64>; 2],
    ) -> (u64, u64) {
        let copy_and_find_full = |narrow: &Column<L>, wide: &mut Column<u64>| {
            zip(&mut wide.0, &narrow.0).for_each(|(wide, &narrow)| *wide = narrow.into());
            let full = |first| narrow.load(simd, first).simd_eq(L::FULL).to_bitmask() << first;
            Column::<L>::vectors::<S>().map(full).fold(0, |all, some| all | some)
        };
        let reached = !copy_and_find_full(&self.distances[column], distances);
        (reached, self.ways.get(column).map_or(0, |narrow| copy_and_find_full(narrow, ways)))
    }

    fn cell(&self, lane: usize, column: usize) -> Cell {
        let distance = self.distances[column].0[lane];
        let ways = self.ways.get(column).map_or(1, |ways| ways.0[lane].into());
        let cell = Cell { distance: distance.into(), ways };
        if distance == L::FULL { Cell::UNREACHABLE } else { cell }
    }
}

/// A copy of [`LaneRows`], which outlasts the kernel's next search.
pub(crate) enum OwnedRows {
    U8(LaneCells<u8>),
    U16(LaneCells<u16>),
    U32(LaneCells<u32>),
    U64(LaneCells<u64>),
    Rows { cells: Vec<Cell>, columns: usize },
}

impl OwnedRows {
    pub fn as_rows(&self) -> LaneRows<'_> {
        match self {
            Self::U8(cells) => LaneRows::U8(cells),
            Self::U16(cells) => LaneRows::U16(cells),
            Self::U32(cells) => LaneRows::U32(cells),
            Self::U64(cells) => LaneRows::U64(cells),
            Self::Rows { cells, columns } => LaneRows::Rows { cells, columns: *columns },
        }
    }
}

/// The answers of one search, in whichever form the kernel has left them.
#[derive(Clone, Copy)]
pub(crate) enum LaneRows<'a> {
    U8(&'a LaneCells<u8>),
    U16(&'a LaneCells<u16>),
    U32(&'a LaneCells<u32>),
    U64(&'a LaneCells<u64>),
    /// From a kernel that takes one source at a time: a row of `columns` cells for each lane.
    Rows {
        cells: &'a [Cell],
        columns: usize,
    },
}

impl LaneRows<'_> {
    /// `columns` is the number of targets.
    pub fn copy(self, columns: usize) -> OwnedRows {
        match self {
            Self::U8(cells) => OwnedRows::U8(cells.copy(columns)),
            Self::U16(cells) => OwnedRows::U16(cells.copy(columns)),
            Self::U32(cells) => OwnedRows::U32(cells.copy(columns)),
            Self::U64(cells) => OwnedRows::U64(cells.copy(columns)),
            Self::Rows { cells, columns } => OwnedRows::Rows { cells: cells.to_vec(), columns },
        }
    }

    /// Copies `lanes` of one column into `wide`: its distances, and its ways if it has any. Returns
    /// those of the lanes that are reached, and those whose ways have overflowed.
    #[inline]
    pub fn widen(
        self,
        level: Level,
        column: usize,
        lanes: u64,
        wide: [&mut Column<u64>; 2],
    ) -> (u64, u64) {
        let (reached, overflowed) = match self {
            _ if lanes.count_ones() <= FEW_LANES => self.widen_each(column, lanes, wide),
            Self::Rows { .. } => self.widen_each(column, lanes, wide),
            Self::U8(cells) => dispatch!(level, simd => cells.widen(simd, column, wide)),
            Self::U16(cells) => dispatch!(level, simd => cells.widen(simd, column, wide)),
            Self::U32(cells) => dispatch!(level, simd => cells.widen(simd, column, wide)),
            Self::U64(cells) => dispatch!(level, simd => cells.widen(simd, column, wide)),
        };
        (reached & lanes, overflowed & lanes)
    }

    #[inline]
    fn widen_each(
        self,
        column: usize,
        lanes: u64,
        [distances, ways]: [&mut Column<u64>; 2],
    ) -> (u64, u64) {
        bits(lanes).fold((0, 0), |(reached, overflowed), lane| {
            let cell = self.cell(lane, column);
            (distances.0[lane], ways.0[lane]) = (cell.distance, cell.ways);
            let has_overflowed = cell.ways == Cell::TOO_MANY_WAYS;
            (
                reached | u64::from(cell.is_reachable()) << lane,
                overflowed | u64::from(has_overflowed) << lane,
            )
        })
    }

    /// The lane and the column of the first count that has overflowed 64 bits.
    ///
    /// Narrow lanes never hold such a count, since a search that overflows them is repeated in
    /// wider lanes.
    pub fn overflow(self, lanes: usize, columns: usize) -> Option<(usize, usize)> {
        let has_overflowed = |ways: u64| ways == Cell::TOO_MANY_WAYS;
        let any_overflowed = match self {
            Self::U64(cells) => cells.ways.iter().any(|ways| ways.0.contains(&Cell::TOO_MANY_WAYS)),
            Self::Rows { cells, .. } => cells.iter().any(|cell| has_overflowed(cell.ways)),
            _ => false,
        };
        let mut places = (0..lanes).flat_map(|lane| (0..columns).map(move |column| (lane, column)));
        any_overflowed
            .then(|| places.find(|&(lane, column)| has_overflowed(self.cell(lane, column).ways)))?
    }

    #[inline]
    pub fn cell(self, lane: usize, column: usize) -> Cell {
        match self {
            Self::U8(cells) => cells.cell(lane, column),
            Self::U16(cells) => cells.cell(lane, column),
            Self::U32(cells) => cells.cell(lane, column),
            Self::U64(cells) => cells.cell(lane, column),
            Self::Rows { cells, columns } => cells[lane * columns + column],
        }
    }
}
