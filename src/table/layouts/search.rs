//! Search: the layout that stores no answers. Every table holds its graph, and this one only that.
//!
//! The module [`searches`](crate::table::searches) finds the answers as they are asked for.

use std::time::Duration;

use super::{BATCH, Dimensions, Layout, Scan, ScanCost, Storage, Tag};
use crate::cells::Cell;
use crate::error::{Error, Result, Setting};
use crate::graph::Nodes;
use crate::search::{Kernel, SimdLevel};
use crate::support::progress::Progress;
use crate::support::workers::Workers;
use crate::table::build::{
    DISK_SECONDS_PER_BYTE, Estimate, LayoutBuild, Preamble, Request, SpotCheck, Tasks,
};
use crate::table::columns::LookupScan;
use crate::table::{Table, Wanted, Ways};

pub(crate) const TAG: Tag = Tag(*b"SRCH");

/// The side that reads. It has no fields.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Searches;

impl Searches {
    pub fn decode(fields: &[u8], table: Dimensions) -> Option<Self> {
        let suits =
            table.is_graph && table.search_ceiling == table.max && table.ways != Ways::Stored;
        (fields.is_empty() && suits).then_some(Self)
    }
}

impl Layout for Searches {
    fn tag(&self) -> Tag {
        TAG
    }

    fn fields(&self) -> Vec<u8> {
        Vec::new()
    }

    fn storage(&self) -> Storage {
        Storage::Search
    }

    fn computes_answers(&self) -> bool {
        true
    }

    fn searches_for(&self, _: Wanted) -> bool {
        true
    }

    fn scan_cost(&self, table: &Table, sides: [&Nodes; 2]) -> ScanCost {
        ScanCost::of_nanos(table.layout_nanos(sides, Wanted::DISTANCES), false)
    }

    fn get(&self, table: &Table, n: u32, k: u32, wanted: Wanted) -> Result<Cell> {
        let mut cell = [Cell::UNREACHABLE];
        table.search_pairs(&[(n, k)], wanted, &mut cell).map(|()| cell[0])
    }

    fn get_batch(
        &self,
        table: &Table,
        pairs: &[(u32, u32)],
        wanted: Wanted,
        cells: &mut [Cell; BATCH],
    ) -> Result<()> {
        table.search_pairs(pairs, wanted, cells)
    }

    /// A window uses this scan only where it has too few pairs to be worth the kernels.
    fn scan<'a>(&'a self, table: &'a Table, sides: [&Nodes; 2]) -> Result<Scan<'a>> {
        LookupScan::of(table, sides)
    }

    fn resume(
        &self,
        _: &Table,
        request: &mut Request,
        _: &dyn Progress,
    ) -> Result<Box<dyn LayoutBuild>> {
        Ok(Box::new(SearchBuild::new(request)?))
    }
}

/// The side that builds. It has a preamble, and nothing else.
pub(crate) struct SearchBuild {
    preamble: Preamble,
    workers: Workers,
    simd: SimdLevel,
}

impl SearchBuild {
    pub fn new(request: &Request) -> Result<Self> {
        let Request { contents, graph, simd, .. } = request;
        if contents.subject.rules().is_some() {
            let cause = "the layout search is for a graph, and not for the number line";
            return Err(Error::advised(cause, "use {}", [Setting::to("layout", "auto")]));
        }
        let slotted = contents.sides.each_ref().map(Nodes::sorted);
        let preamble = Preamble::new(contents, graph, Searches, &slotted);
        Ok(Self { preamble, workers: request.workers()?, simd: *simd })
    }
}

impl LayoutBuild for SearchBuild {
    fn estimate(&self) -> Estimate {
        let bytes = self.preamble.bytes();
        Estimate {
            bytes,
            memory: 0,
            time: Duration::from_secs_f64(DISK_SECONDS_PER_BYTE * bytes as f64),
            kernel: Kernel::Queue,
            storage: Storage::Search,
            grows_with_pairs: false,
        }
    }

    fn workers(&self) -> &Workers {
        &self.workers
    }

    fn kernel(&self) -> (Kernel, SimdLevel) {
        (Kernel::Queue, self.simd)
    }

    fn preamble(&self, _: &dyn Progress) -> Result<&Preamble> {
        Ok(&self.preamble)
    }

    fn tasks(&self) -> Option<&dyn Tasks> {
        None
    }

    fn spot_checks(&self) -> &[SpotCheck] {
        &[]
    }
}
