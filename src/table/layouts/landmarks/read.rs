//! The reading side of the landmarks layout.

use super::{LandmarkBuild, TAG};
use crate::cells::Cell;
use crate::error::Result;
use crate::graph::Nodes;
use crate::landmarks::{ARRAYS, LandmarkReader};
use crate::support::progress::Progress;
use crate::table::build::{LayoutBuild, Request};
use crate::table::header::{decoded, encoded};
use crate::table::layouts::search::Searches;
use crate::table::layouts::{BATCH, Dimensions, Layout, Scan, ScanCost, Storage, Tag};
use crate::table::{Table, Wanted};

/// Measured: a lookup takes about this long, and more for each byte that the table has for a node.
const LOOKUP_NANOS: f64 = 200.0;
const NANOS_PER_BYTE: f64 = 2.0;

/// The layout's fields in a header.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Landmarks {
    /// What each arc costs. The labels count arcs.
    pub(super) cost: u64,
    /// How many hubs have a place in the dense part of each label.
    pub(super) dense_hubs: u32,
}

impl Landmarks {
    /// The layout with these `fields` in a header, unless they make no sense.
    pub fn decode(fields: &[u8], table: Dimensions) -> Option<Self> {
        let (cost, dense_hubs) = decoded(fields)?;
        Searches::decode(&[], table).filter(|_| cost > 0).map(|_| Self { cost, dense_hubs })
    }

    /// Sets `cells` to the answers for `pairs`.
    fn look_up(
        &self,
        table: &Table,
        pairs: &[(u32, u32)],
        wanted: Wanted,
        cells: &mut [Cell],
    ) -> Result<()> {
        pairs.iter().try_for_each(|&(n, k)| table.require_stored(n, k))?;
        // In a folder, the labels all lie in part 0.
        let part = table.part(0)?;
        let arrays = std::array::from_fn(|index| part.array(part.header.graph_arrays() + index));
        LandmarkReader::new(arrays, self.dense_hubs).look_up(pairs, &mut |index, arcs| {
            let distance = arcs.map(|arcs| self.cost.wrapping_mul(arcs.into()));
            cells[index] = Cell::without_ways(distance);
        })?;
        if !table.searches_for(wanted) {
            return Ok(());
        }
        // A pair without a route is spared its search, which could pass much of the graph.
        let reachable = pairs.iter().zip(cells).filter(|(_, cell)| cell.is_reachable());
        let (pairs, places): (Vec<(u32, u32)>, Vec<&mut Cell>) = reachable.unzip();
        let mut found = vec![Cell::UNREACHABLE; pairs.len()];
        table.search_pairs(&pairs, wanted, &mut found)?;
        places.into_iter().zip(found).for_each(|(place, cell)| *place = cell);
        Ok(())
    }
}

impl Layout for Landmarks {
    fn tag(&self) -> Tag {
        TAG
    }

    fn fields(&self) -> Vec<u8> {
        encoded((self.cost, self.dense_hubs))
    }

    fn storage(&self) -> Storage {
        Storage::Landmarks
    }

    fn array_count(&self) -> usize {
        ARRAYS
    }

    fn computes_answers(&self) -> bool {
        true
    }

    fn searches_for(&self, wanted: Wanted) -> bool {
        wanted.ways || wanted.second_costs
    }

    fn nanos_per_pair(&self, table: &Table, _: usize) -> f64 {
        LOOKUP_NANOS + NANOS_PER_BYTE * table.bytes() as f64 / f64::from(table.nodes())
    }

    fn scan_cost(&self, table: &Table, sides: [&Nodes; 2]) -> ScanCost {
        Searches.scan_cost(table, sides)
    }

    fn get(&self, table: &Table, n: u32, k: u32, wanted: Wanted) -> Result<Cell> {
        let mut cell = [Cell::UNREACHABLE];
        self.look_up(table, &[(n, k)], wanted, &mut cell).map(|()| cell[0])
    }

    fn get_batch(
        &self,
        table: &Table,
        pairs: &[(u32, u32)],
        wanted: Wanted,
        cells: &mut [Cell; BATCH],
    ) -> Result<()> {
        self.look_up(table, pairs, wanted, cells)
    }

    /// That scan looks each pair up in the table's own layout, and so in the labels.
    fn scan<'a>(&'a self, table: &'a Table, sides: [&Nodes; 2]) -> Result<Scan<'a>> {
        Searches.scan(table, sides)
    }

    fn resume(
        &self,
        _: &Table,
        request: &mut Request,
        progress: &dyn Progress,
    ) -> Result<Box<dyn LayoutBuild>> {
        Ok(Box::new(LandmarkBuild::new(request, progress)?.admitted()?))
    }
}
