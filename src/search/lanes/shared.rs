//! The lanes kernel on runs, where most positions share a label.
//!
//! A position's label is the nearest lane's distance (the base) plus a shape: every lane's distance
//! above the base, and its ways. Most positions are reached from one side only and just point at
//! their predecessor's shape, so the vector work is done only where routes meet.
//!
//! Lanes start as bytes. A batch whose numbers do not fit is done again with wider ones, and in the
//! last resort by the plain search.

use std::ops::Range;

use fearless_simd::Level;

use super::LANES;
use super::batch::Batch;
use super::shapes::Failure;
use crate::graph::Graph;
use crate::runs::{RunLists, RunRecorder};
use crate::search::{Queue, RunSearch, SearchSpace};
use crate::support::slices::split;
use crate::{Progress, Result};

/// The buffers for one size of lane.
enum Width {
    U8(Batch<u8>),
    U16(Batch<u16>),
    U32(Batch<u32>),
    U64(Batch<u64>),
}

/// After so many batches in wide lanes, bytes get another try: low sources have the largest counts.
const RETRY_NARROW_AFTER: u32 = 16;

pub(super) struct Shared {
    graph: Graph,
    level: Level,
    width: Width,
    wide_batches: u32,
    recorder: RunRecorder,
}

impl Shared {
    pub fn new(space: &SearchSpace) -> Self {
        let (graph, level) = (&space.graph, space.level());
        Self {
            graph: graph.clone(),
            level,
            width: Width::U8(Batch::new(graph, level)),
            wide_batches: 0,
            recorder: RunRecorder::default(),
        }
    }

    fn search_batch(&mut self, sources: Range<u32>) {
        let Self { graph, level, width, wide_batches, recorder } = self;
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
                (Err(_), _) => {
                    let mut queue = Queue::new(graph);
                    break sources
                        .for_each(|source| recorder.push_row(queue.row(source).iter().copied()));
                }
            };
        }
        *wide_batches += u32::from(!matches!(width, Width::U8(_)));
    }
}

impl RunSearch for Shared {
    fn search(
        &mut self,
        sources: Range<u32>,
        lists: &mut RunLists,
        progress: &dyn Progress,
    ) -> Result<()> {
        self.recorder.restart(sources.start, self.graph.targets());
        for batch in split(sources, LANES as u32) {
            self.search_batch(batch.clone());
            progress.step(batch.len() as u64)?;
        }
        self.recorder.finish(lists);
        Ok(())
    }
}
