//! The searches of near sources, side by side in SIMD lanes.
//!
//! Where routes are long or costs differ, near sources reach a node on different levels, so
//! bit-parallel BFS gains nothing. Instead they share one queue, ordered by the first lane to
//! arrive, and labels are corrected until nothing changes. On runs most nodes can share a label
//! (`shared.rs`); on tiles each has its own (`heap.rs`).

mod batch;
mod heap;
mod shape;
mod shapes;
mod shared;

use super::method::TileKernel;
use super::{RunFigures, RunKernel, SearchSpace, wide};
use crate::graph::Graph;

/// The sources in one batch of runs.
const LANES: usize = 128;

/// The memory that a batch's shapes may take. Past it, sharing has failed and the lanes gain
/// little.
const SHAPE_BYTES: usize = 128 << 20;

pub(super) fn for_runs(graph: &Graph, figures: RunFigures) -> RunKernel {
    let (positions, sources) = (graph.positions() as u64, graph.targets() as f64);
    // Measured: a batch takes 6 ns for each arc where routes seldom meet, and runs add to that.
    let batches = (sources / LANES as f64).ceil();
    let runs = sources * figures.runs_per_line as f64;
    RunKernel {
        batch: Some(LANES as u32),
        bytes: 20 * positions + (512 * positions).min(SHAPE_BYTES as u64),
        seconds: 6e-9 * batches * graph.arcs_per_search() as f64 + 4e-8 * runs,
        make: Box::new(shared::search),
    }
}

pub(super) fn for_tiles(space: &SearchSpace) -> TileKernel {
    wide::offer::<heap::Heap>(space, 24)
}
