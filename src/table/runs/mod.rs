//! Format 1: each line's runs, in records of a fixed size.

mod bands;
mod block;
mod encode;
mod lookup;
mod scan;
#[cfg(test)]
mod tests;

pub(crate) use bands::Bands;
use block::{ENTRY_LEN, block_len};
pub(crate) use encode::{Bounds, encode};
pub(crate) use scan::RunScan;

use super::columns::Wanted;
use super::layout::{BATCH, Layout, Scan, Storage};
use super::reader::Table;
use crate::answer::Cell;
use crate::error::Result;
use crate::graph::Nodes;

impl Layout for Bands {
    fn storage(&self) -> Storage {
        match self.is_transposed {
            _ if self.is_cells() => Storage::Cells,
            true => Storage::TransposedRuns,
            false => Storage::Runs,
        }
    }

    fn directory(&self) -> (u64, usize) {
        (self.block_count(), ENTRY_LEN)
    }

    fn block_len(&self, table: &Table, block: u64) -> Option<u64> {
        block_len(&table.directory()[block as usize], *self, block)
    }

    fn get(&self, table: &Table, n: u32, k: u32, _: Wanted) -> Result<Cell> {
        lookup::get(table, *self, n, k)
    }

    fn get_batch(
        &self,
        table: &Table,
        pairs: &[(u32, u32)],
        _: Wanted,
        cells: &mut [Cell; BATCH],
    ) -> Result<()> {
        lookup::get_batch(table, *self, pairs, cells)
    }

    fn scan<'a>(&'a self, table: &'a Table, [sources, targets]: [&Nodes; 2]) -> Result<Scan<'a>> {
        Ok(Scan::Runs(RunScan::new(table, *self, sources, targets)))
    }
}
