//! Format 3: hub labels. They are all arrays, so the table has no blocks of its own.

mod scan;

use std::sync::Arc;

use fearless_simd::Level;

use super::arrays::COMMON;
use super::columns::Wanted;
use super::file::TableFile;
use super::layout::{BATCH, Layout, Scan, Storage};
use super::reader::Table;
use crate::cells::Cell;
use crate::error::{Error, Result};
use crate::graph::{Name, Nodes};
use crate::labels::{Packing, Reader};

impl Layout for Packing {
    fn storage(&self) -> Storage {
        Storage::Labels
    }

    fn is_implicit(&self) -> bool {
        true
    }

    fn directory(&self, _: u32) -> (u64, usize) {
        (0, 0)
    }

    fn block_len(&self, _: &TableFile, _: u64) -> Option<u64> {
        None
    }

    fn get(&self, table: &Table, n: u32, k: u32, wanted: Wanted) -> Result<Cell> {
        let mut cell = [Cell::UNREACHABLE];
        look_up(table, *self, &[(n, k)], wanted, &mut cell).map(|()| cell[0])
    }

    fn get_batch(
        &self,
        table: &Table,
        pairs: &[(u32, u32)],
        wanted: Wanted,
        cells: &mut [Cell; BATCH],
    ) -> Result<()> {
        look_up(table, *self, pairs, wanted, cells)
    }

    fn scan<'a>(&'a self, table: &'a Table, sides: [&Nodes; 2]) -> Result<Scan<'a>> {
        Ok(Scan::Columns(Arc::new(scan::LabelScan::new(table, *self, sides)?)))
    }
}

#[inline]
fn reader(table: &Table, packing: Packing) -> Result<Reader<'_>> {
    let part = table.part(0)?;
    Ok(Reader::new(packing, std::array::from_fn(|index| part.array(COMMON + index)), Level::new()))
}

#[inline]
fn look_up(
    table: &Table,
    packing: Packing,
    pairs: &[(u32, u32)],
    wanted: Wanted,
    cells: &mut [Cell],
) -> Result<()> {
    pairs.iter().try_for_each(|&(n, k)| table.require_stored(n, k))?;
    reader(table, packing)?.look_up(pairs, wanted.ways, cells)?;
    let overflow = pairs.iter().zip(cells).find(|(_, cell)| cell.ways == Cell::TOO_MANY_WAYS);
    overflow.map_or(Ok(()), |(&pair, _)| Err(too_many_ways(table, pair)))
}

/// The build has not seen every pair, so an overflow may show only now.
#[cold]
fn too_many_ways(table: &Table, (n, k): (u32, u32)) -> Error {
    match [n, k].map(|node| table.name(node).map(Name::into_owned)) {
        [Ok(n), Ok(k)] => Error::TooManyWays { n, k },
        [Err(damage), _] | [_, Err(damage)] => damage,
    }
}
