//! The reading side of the tiles layout. It looks pairs up, one at a time or in batches.

use std::sync::Arc;

use fearless_simd::{Level, Simd};
use prefetch_index::prefetch_index;

use super::scan::TileScan;
use super::tile::{Addends, matrices, tile_len};
use super::{ENTRY_LEN, TAG, TileBuild, TileOrder, Tiles};
use crate::cells::Cell;
use crate::cells::lanes::SIDE;
use crate::error::Result;
use crate::graph::Nodes;
use crate::support::progress::Progress;
use crate::support::simd::dispatch;
use crate::table::build::{LayoutBuild, Request};
use crate::table::columns::Wanted;
use crate::table::file::TableFile;
use crate::table::header::{decoded, encoded};
use crate::table::layouts::{
    BATCH, BlockLayout, Dimensions, Layout, Scan, ScanCost, Spread, Storage, Tag,
};
use crate::table::{SOURCES, TARGETS, Table, directory};

/// The cache lines that a tile's head and widths usually take.
const HEAD_LINES: usize = 2;
const CACHE_LINE: usize = 64;
/// Opening a tile for a scan takes about as long as this many lookups.
const LOOKUPS_PER_TILE: u64 = 64;

/// Where a pair's answer is.
#[derive(Clone, Copy)]
struct PairAddress<'a> {
    file: &'a TableFile,
    /// The tile's number in `file`.
    tile: u64,
    /// How many lanes the tile has.
    lanes: u32,
    /// The pair's lane and column within the tile.
    lane: u32,
    column: u32,
}

/// Where the addends of a pair's distance are, and those of its ways if they have to be read.
type Located = (Addends, Option<Addends>);

impl<'a> PairAddress<'a> {
    #[inline(always)]
    fn of(table: &'a Table, tiles: Tiles, n: u32, k: u32, wanted: Wanted) -> Result<Self> {
        let (source, target) = (table.slot(SOURCES, n)?, table.slot(TARGETS, k)?);
        let (lane, column) = if tiles.is_transposed { (target, source) } else { (source, target) };
        let (lane, column) =
            if tiles.is_mirrored { (lane.max(column), lane.min(column)) } else { (lane, column) };
        let side = SIDE as u32;
        let (part, first) = tiles.first_tile(lane / side, wanted);
        let (file, tile) = (table.part(part)?, first + u64::from(column / side));
        let lanes = tiles.lanes_of(lane / side).len() as u32;
        Ok(Self { file, tile, lanes, lane: lane % side, column: column % side })
    }

    /// Reads the tile's head, to find the pair's addends. The tile must have passed its checksum.
    #[inline(always)]
    fn locate(self, wanted: Wanted) -> Located {
        let (file, entry) = (&*self.file.bytes, &self.file.directory()[self.tile as usize]);
        let [distances, ways] = matrices(file, entry, self.lanes);
        // Only the ways tell that a pair has no route, but in most tiles every pair has one.
        let needs_ways = wanted.ways || ways.least == 0;
        let ways = if needs_ways { Some(ways.locate(file, self.lane, self.column)) } else { None };
        (distances.locate(file, self.lane, self.column), ways)
    }

    #[inline(always)]
    fn cell<S: Simd>(self, simd: S, (distance, ways): Located) -> Cell {
        let (file, lane) = (&*self.file.bytes, self.lane);
        let ways = if let Some(ways) = ways { ways.sum(simd, file, lane) } else { 1 };
        Cell { distance: distance.sum(simd, file, lane), ways }
    }
}

impl Tiles {
    /// The layout with these `fields` in a header, unless they make no sense.
    pub fn decode(fields: &[u8], table: Dimensions) -> Option<Self> {
        let (is_transposed, is_mirrored) = decoded(fields)?;
        let Dimensions { sides, parts, has_second_costs, .. } = table;
        let tiles = Self::new(sides, is_transposed, is_mirrored, parts, has_second_costs);
        (!is_mirrored || tiles.lanes == tiles.columns).then_some(tiles)
    }
}

impl BlockLayout for Tiles {
    fn count_in(&self, part: u32) -> u64 {
        self.blocks_for(self.tiles_in_first((self.strips() - part).div_ceil(self.parts), part))
    }

    fn entry_len(&self) -> usize {
        ENTRY_LEN
    }

    fn block_len(&self, file: &TableFile, block: u64) -> Option<u64> {
        Some(tile_len(&file.directory()[block as usize]))
    }

    fn are_bulky(&self) -> bool {
        true
    }
}

impl Layout for Tiles {
    fn tag(&self) -> Tag {
        TAG
    }

    fn fields(&self) -> Vec<u8> {
        encoded((self.is_transposed, self.is_mirrored))
    }

    fn storage(&self) -> Storage {
        Storage::Tiles
    }

    fn blocks(&self) -> Option<&dyn BlockLayout> {
        Some(self)
    }

    fn spread(&self) -> Spread {
        Spread::Dealt { shares: self.strips() }
    }

    /// At worst the nodes are scattered, so that each lies in another 64 slots and opens tiles of
    /// its own.
    fn scan_cost(&self, table: &Table, sides: [&Nodes; 2]) -> ScanCost {
        let [rows, columns] = sides.map(Nodes::len);
        let [row_groups, column_groups] =
            table.stored_lens().map(|it| (it as usize).div_ceil(SIDE));
        let tiles = rows.min(row_groups) as u64 * columns.min(column_groups) as u64;
        let pairs = rows as u64 * columns as u64;
        let beats_lookups = rows.min(columns) >= 8 && pairs >= LOOKUPS_PER_TILE * tiles;
        ScanCost::of_columns(sides, beats_lookups)
    }

    fn get(&self, table: &Table, n: u32, k: u32, wanted: Wanted) -> Result<Cell> {
        let address = PairAddress::of(table, *self, n, k, wanted)?;
        address.file.check_block(address.tile)?;
        Ok(dispatch!(Level::new(), simd => address.cell(simd, address.locate(wanted))))
    }

    fn get_batch(
        &self,
        table: &Table,
        pairs: &[(u32, u32)],
        wanted: Wanted,
        cells: &mut [Cell; BATCH],
    ) -> Result<()> {
        dispatch!(Level::new(), simd => look_up(simd, table, *self, pairs, wanted, cells))
    }

    fn scan<'a>(&'a self, table: &'a Table, sides: [&Nodes; 2]) -> Result<Scan<'a>> {
        Ok(Scan::Columns(Arc::new(TileScan::new(table, *self, sides)?)))
    }

    fn resume(
        &self,
        plan: &Table,
        request: &mut Request,
        progress: &dyn Progress,
    ) -> Result<Box<dyn LayoutBuild>> {
        let order = TileOrder { tiles: *self, slotted: plan.slotted()? };
        Ok(Box::new(TileBuild::new(request, order, progress)?))
    }
}

/// A lookup waits for memory three times: for the entry, the tile's head and the cell. So each step
/// is done for the whole batch, and prefetches what the next step reads.
#[inline(always)]
fn look_up<S: Simd>(
    simd: S,
    table: &Table,
    tiles: Tiles,
    pairs: &[(u32, u32)],
    wanted: Wanted,
    cells: &mut [Cell; BATCH],
) -> Result<()> {
    let unused = PairAddress { file: &table.file.own, tile: 0, lanes: 0, lane: 0, column: 0 };
    let (mut addresses, mut located) = ([unused; BATCH], [Located::default(); BATCH]);
    let prefetch = |file: &[u8], start: u64, lines: usize| {
        (0..lines).for_each(|line| {
            prefetch_index(file, (start as usize).wrapping_add(CACHE_LINE * line))
        });
    };
    for (address, &(n, k)) in addresses.iter_mut().zip(pairs) {
        *address = PairAddress::of(table, tiles, n, k, wanted)?;
        prefetch_index(address.file.directory::<ENTRY_LEN>(), address.tile as usize);
    }
    let addresses = &addresses[..pairs.len()];
    for &PairAddress { file, tile, .. } in addresses {
        file.check_block(tile)?;
        let start = directory::offset(&file.directory::<ENTRY_LEN>()[tile as usize]);
        prefetch(&file.bytes, start, HEAD_LINES);
    }
    for (located, address) in located.iter_mut().zip(addresses) {
        *located = address.locate(wanted);
    }
    // A prefetch may miss the TLB. Those misses overlap only in a short loop, so this loop is kept
    // apart from the one above.
    for (located, address) in located.iter().zip(addresses) {
        let file = &*address.file.bytes;
        let prefetch_cell = |Addends { bases, rests, .. }: &Addends| {
            bases.iter().for_each(|base| prefetch(file, base.bit / 8, 1));
            prefetch(file, rests.bit / 8, 2 + usize::from(rests.width > 8));
        };
        prefetch_cell(&located.0);
        located.1.iter().for_each(prefetch_cell);
    }
    for ((cell, address), located) in cells.iter_mut().zip(addresses).zip(located) {
        *cell = address.cell(simd, located);
    }
    Ok(())
}
