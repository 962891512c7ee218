//! Tiles as a layout: it looks pairs up, one at a time or in batches.

use std::sync::Arc;

use fearless_simd::{Level, Simd};
use prefetch_index::prefetch_index;

use super::scan::TileScan;
use super::tile::{Addends, matrices, tile_len};
use super::{ENTRY_LEN, Tiles};
use crate::lane_rows::SIDE;
use crate::support::simd::dispatch;
use crate::table::columns::Wanted;
use crate::table::layout::{BATCH, Layout, Scan, Storage};
use crate::table::{SOURCES, TARGETS, directory};
use crate::{Cell, Nodes, Result, Table};

/// The cache lines that a tile's head and widths mostly take.
const HEAD_LINES: usize = 2;

/// Where a pair's answer is.
#[derive(Clone, Copy, Default)]
struct Place {
    tile: u64,
    /// How many lanes the tile has.
    lanes: u32,
    lane: u32,
    column: u32,
}

/// The distance and the ways.
type Located = [Addends; 2];

impl Place {
    #[inline(always)]
    fn of(table: &Table, tiles: Tiles, n: u32, k: u32) -> Result<Self> {
        let (source, target) = (table.slot(SOURCES, n)?, table.slot(TARGETS, k)?);
        let (lane, column) = if tiles.is_transposed { (target, source) } else { (source, target) };
        let (lane, column) =
            if tiles.is_mirrored { (lane.max(column), lane.min(column)) } else { (lane, column) };
        let side = SIDE as u32;
        let tile = tiles.first_tile(lane / side) + u64::from(column / side);
        let lanes = tiles.lanes_of(lane / side).len() as u32;
        Ok(Self { tile, lanes, lane: lane % side, column: column % side })
    }

    /// The tile must have passed its checksum.
    #[inline(always)]
    fn locate(self, file: &[u8], directory: &[[u8; ENTRY_LEN]]) -> Located {
        let [distances, ways] = matrices(file, &directory[self.tile as usize], self.lanes);
        [distances.locate(file, self.lane, self.column), ways.locate(file, self.lane, self.column)]
    }

    #[inline(always)]
    fn cell<S: Simd>(self, simd: S, file: &[u8], [distance, ways]: Located) -> Cell {
        let lane = self.lane;
        Cell { distance: distance.sum(simd, file, lane), ways: ways.sum(simd, file, lane) }
    }
}

impl Layout for Tiles {
    fn storage(&self) -> Storage {
        Storage::Tiles
    }

    fn directory(&self) -> (u64, usize) {
        (self.tile_count(), ENTRY_LEN)
    }

    fn block_len(&self, table: &Table, block: u64) -> Option<u64> {
        Some(tile_len(&table.directory()[block as usize]))
    }

    fn get(&self, table: &Table, n: u32, k: u32, _: Wanted) -> Result<Cell> {
        let (place, file) = (Place::of(table, *self, n, k)?, table.bytes_of_file());
        table.check_block(place.tile)?;
        let directory = table.directory();
        Ok(dispatch!(Level::new(), simd => place.cell(simd, file, place.locate(file, directory))))
    }

    fn get_batch(
        &self,
        table: &Table,
        pairs: &[(u32, u32)],
        _: Wanted,
        cells: &mut [Cell; BATCH],
    ) -> Result<()> {
        dispatch!(Level::new(), simd => look_up(simd, table, *self, pairs, cells))
    }

    fn scan<'a>(&'a self, table: &'a Table, sides: [&Nodes; 2]) -> Result<Scan<'a>> {
        Ok(Scan::Columns(Arc::new(TileScan::new(table, *self, sides)?)))
    }
}

/// A lookup waits for memory three times: for the entry, the tile's head and the cell. Each step
/// is done for the whole batch, and prefetches for the next.
#[inline(always)]
fn look_up<S: Simd>(
    simd: S,
    table: &Table,
    tiles: Tiles,
    pairs: &[(u32, u32)],
    cells: &mut [Cell; BATCH],
) -> Result<()> {
    let (file, entries) = (table.bytes_of_file(), table.directory::<ENTRY_LEN>());
    let (mut places, mut located) = ([Place::default(); BATCH], [Located::default(); BATCH]);
    let prefetch = |start: u64, lines: usize| {
        (0..lines).for_each(|line| prefetch_index(file, (start as usize).wrapping_add(64 * line)));
    };
    for (place, &(n, k)) in places.iter_mut().zip(pairs) {
        *place = Place::of(table, tiles, n, k)?;
        prefetch_index(entries, place.tile as usize);
    }
    let places = &places[..pairs.len()];
    for place in places {
        table.check_block(place.tile)?;
        prefetch(directory::offset(&entries[place.tile as usize]), HEAD_LINES);
    }
    for (located, place) in located.iter_mut().zip(places) {
        *located = place.locate(file, entries);
        for Addends { bases, rests, .. } in located {
            bases.iter().for_each(|base| prefetch(base.bit / 8, 1));
            prefetch(rests.bit / 8, 2 + usize::from(rests.width > 8));
        }
    }
    for ((cell, place), located) in cells.iter_mut().zip(places).zip(located) {
        *cell = place.cell(simd, file, located);
    }
    Ok(())
}
