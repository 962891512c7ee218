//! The searches of adjacent sources, side by side in SIMD lanes.
//!
//! Neighbouring sources reach a position a few levels apart, so bit-parallel BFS, which needs them
//! on the same level, gains nothing here. Instead they share one queue, ordered by the first lane
//! to arrive, and a position's label is that lane's distance (the base) plus a shape: every lane's
//! distance above the base, and its ways. Most positions are reached from one side only and just
//! point at their predecessor's shape, so the vector work is done only where routes meet.
//!
//! Lanes start as bytes. A batch whose numbers do not fit is done again with wider ones, and in the
//! last resort by the plain search.

mod batch;
mod shape;

use std::ops::Range;

use fearless_simd::Level;

use super::{Queue, Search, SimdLevel};
use crate::graph::Graph;
use crate::runs::Recorder;
use batch::{Batch, Failure};

/// The sources in one batch.
pub(super) const LANES: usize = 128;

/// The memory that a batch's shapes may take. Past it, sharing has failed and the lanes gain
/// little.
pub(super) const SHAPE_BYTES: usize = 128 << 20;

/// The buffers for one size of lane.
enum Width {
    U8(Batch<u8>),
    U16(Batch<u16>),
    U32(Batch<u32>),
    U64(Batch<u64>),
}

/// After so many batches in wide lanes, bytes get another try: low sources have the largest counts.
const RETRY_NARROW_AFTER: u32 = 16;

pub(super) struct Lanes {
    graph: Graph,
    level: Level,
    width: Width,
    wide_batches: u32,
}

impl Lanes {
    pub fn new(graph: &Graph, simd: SimdLevel) -> Self {
        let level = simd.token().unwrap_or(Level::fallback());
        Self {
            graph: graph.clone(),
            level,
            width: Width::U8(Batch::new(graph, level)),
            wide_batches: 0,
        }
    }
}

impl Search for Lanes {
    fn batch(&self) -> u32 {
        LANES as u32
    }

    fn search(&mut self, sources: Range<u32>, recorder: &mut Recorder) {
        let Self { graph, level, width, wide_batches } = self;
        if *wide_batches == RETRY_NARROW_AFTER {
            (*width, *wide_batches) = (Width::U8(Batch::new(graph, *level)), 0);
        }
        loop {
            let outcome = match width {
                Width::U8(batch) => batch.run(&sources, recorder),
                Width::U16(batch) => batch.run(&sources, recorder),
                Width::U32(batch) => batch.run(&sources, recorder),
                Width::U64(batch) => batch.run(&sources, recorder),
            };
            *width = match (outcome, &width) {
                (Ok(()), _) => break,
                (Err(Failure::Overflow), Width::U8(_)) => Width::U16(Batch::new(graph, *level)),
                (Err(Failure::Overflow), Width::U16(_)) => Width::U32(Batch::new(graph, *level)),
                (Err(Failure::Overflow), Width::U32(_)) => Width::U64(Batch::new(graph, *level)),
                (Err(_), _) => break Queue::new(graph).search(sources, recorder),
            };
        }
        *wide_batches += u32::from(!matches!(width, Width::U8(_)));
    }
}
