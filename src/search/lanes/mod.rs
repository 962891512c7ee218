//! The `lanes` kernel: the searches from near sources, side by side in SIMD lanes.
//!
//! Where routes are long or costs differ, near sources reach a node at different distances, so the
//! multi-source BFS of `levels.rs` gains nothing. Here the sources share one queue instead, which
//! is ordered by the nearest lane of each node. That order is not exact for the other lanes, so
//! nodes are corrected until nothing changes.
//!
//! On runs, most positions can share their vector with a predecessor (`shared.rs`). On tiles, each
//! node has its own vector (`heap.rs`).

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

/// The most memory that the shapes of one batch may take. A batch that needs more shares too few
/// shapes to gain from lanes, and is left to the plain search.
const SHAPE_BYTES: usize = 128 << 20;

/// The memory for each position on runs: its state and its slot in the queue.
const POSITION_BYTES: u64 = 20;
/// The memory that shapes are expected to take for each position, up to [`SHAPE_BYTES`].
const SHAPE_BYTES_PER_POSITION: u64 = 512;
/// The memory for each node on tiles, beside its distances and ways.
const HEAP_NODE_BYTES: usize = 24;

/// The measured time that a batch takes for each arc, where routes seldom meet.
const SECONDS_PER_ARC: f64 = 6e-9;
/// The measured time that each run of the table adds.
const SECONDS_PER_RUN: f64 = 4e-8;

pub(super) fn for_runs(graph: &Graph, figures: RunFigures) -> RunKernel {
    let (positions, sources) = (graph.positions() as u64, graph.targets() as f64);
    let batches = (sources / LANES as f64).ceil();
    let runs = sources * figures.runs_per_target as f64;
    RunKernel {
        batch: Some(LANES as u32),
        bytes: POSITION_BYTES * positions
            + (SHAPE_BYTES_PER_POSITION * positions).min(SHAPE_BYTES as u64),
        seconds: SECONDS_PER_ARC * batches * graph.arcs_per_search() as f64
            + SECONDS_PER_RUN * runs,
        make: Box::new(shared::search),
    }
}

pub(super) fn for_tiles(space: &SearchSpace) -> TileKernel {
    wide::tile_kernel::<heap::HeapSearch>(space, HEAP_NODE_BYTES)
}
