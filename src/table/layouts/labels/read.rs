//! The reading side of the labels layout. It looks pairs up, one at a time or in batches.

use std::sync::Arc;

use fearless_simd::Level;

use super::scan::LabelScan;
use super::{LabelBuild, TAG};
use crate::cells::Cell;
use crate::cells::lanes::SIDE;
use crate::error::Result;
use crate::graph::Nodes;
use crate::labels::{ARRAYS, LabelReader, SECOND_COST_ARRAYS, SecondCostReader, WordFormat};
use crate::support::progress::Progress;
use crate::table::build::{LayoutBuild, Request};
use crate::table::header::{decoded, encoded};
use crate::table::layouts::{BATCH, Dimensions, Layout, Scan, ScanCost, Storage, Tag};
use crate::table::{Table, Wanted, Ways};

/// The fewest nodes on the smaller side for which a scan beats lookups, if the larger side is
/// dense.
const FEWEST_LANES_IF_DENSE: usize = 48;

impl WordFormat {
    /// The layout with these `fields` in a header, unless they make no sense.
    pub fn decode(fields: &[u8], table: Dimensions) -> Option<Self> {
        let (is_wide, ways_bits) = decoded(fields)?;
        let (nodes, has_counts) =
            (table.search_ceiling.wrapping_add(1), table.ways == Ways::Stored);
        let has_second_costs = table.has_second_costs;
        Some(Self { nodes, is_wide, ways_bits, has_counts, has_second_costs })
            .filter(|format| format.is_valid())
    }
}

impl Layout for WordFormat {
    fn tag(&self) -> Tag {
        TAG
    }

    fn fields(&self) -> Vec<u8> {
        encoded((self.is_wide, self.ways_bits))
    }

    fn storage(&self) -> Storage {
        Storage::Labels
    }

    fn array_count(&self) -> usize {
        ARRAYS + if self.has_second_costs { SECOND_COST_ARRAYS } else { 0 }
    }

    fn computes_answers(&self) -> bool {
        true
    }

    /// A scan first expands each node's label. That is cheap just after the labels of the node's
    /// neighbours were expanded. On a *dense* side, which has at least half of all nodes, they
    /// usually were.
    fn scan_cost(&self, table: &Table, sides: [&Nodes; 2]) -> ScanCost {
        let [rows, columns] = sides.map(Nodes::len);
        let has_dense_side = 2 * rows.max(columns) >= table.nodes() as usize;
        let fewest_lanes = if has_dense_side { FEWEST_LANES_IF_DENSE } else { 2 * SIDE };
        let beats_lookups = rows.min(columns) >= fewest_lanes;
        ScanCost { skips_far_pairs: true, ..ScanCost::of_columns(sides, beats_lookups) }
    }

    /// Measured: a column takes about a nanosecond for each byte of its node's label, and twice that
    /// with all its lanes.
    fn nanos_per_pair(&self, table: &Table, lanes: usize) -> f64 {
        let lanes = lanes.min(SIDE) as f64;
        table.bytes() as f64 / f64::from(table.nodes()) * (1.0 / lanes + 1.0 / SIDE as f64)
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
        Ok(Scan::Columns(Arc::new(LabelScan::new(table, *self, sides)?)))
    }

    fn resume(
        &self,
        _: &Table,
        request: &mut Request,
        progress: &dyn Progress,
    ) -> Result<Box<dyn LayoutBuild>> {
        Ok(Box::new(LabelBuild::of_any_length(request, progress)?))
    }
}

/// A reader of the labels, which in a folder all lie in part 0.
#[inline]
pub(super) fn reader(table: &Table, format: WordFormat) -> Result<LabelReader<'_>> {
    let part = table.part(0)?;
    let first = part.header.graph_arrays();
    let arrays = std::array::from_fn(|index| part.array(first + index));
    Ok(LabelReader::new(format, arrays, Level::new()))
}

/// The same with their second costs, which the table must have.
#[inline(never)]
pub(super) fn second_cost_reader(
    table: &Table,
    format: WordFormat,
) -> Result<SecondCostReader<'_>> {
    let part = table.part(0)?;
    let first = part.header.graph_arrays() + ARRAYS;
    let arrays = std::array::from_fn(|index| part.array(first + index));
    Ok(SecondCostReader::new(reader(table, format)?, arrays))
}

#[inline]
fn look_up(
    table: &Table,
    format: WordFormat,
    pairs: &[(u32, u32)],
    wanted: Wanted,
    cells: &mut [Cell],
) -> Result<()> {
    pairs.iter().try_for_each(|&(n, k)| table.require_stored(n, k))?;
    if wanted.second_costs {
        return second_cost_reader(table, format)?.look_up(pairs, cells);
    }
    reader(table, format)?.look_up(pairs, wanted.ways, cells)?;
    // The build has not seen every pair, so an overflow may show only now.
    let overflow = pairs.iter().zip(cells).find(|(_, cell)| cell.ways == Cell::TOO_MANY_WAYS);
    overflow.map_or(Ok(()), |(&pair, _)| Err(table.too_many_ways(pair)))
}
