//! Runs a vector kernel on tiles, in the narrowest lanes that hold its numbers.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::Simd;

use super::SearchSpace;
use super::method::{TileKernel, TileSearch, TimeLimit};
use super::space::Renumbered;
use crate::lane_rows::{Column, LaneCells, LaneCellsMut, LaneRows, SIDE};
use crate::support::lane::Lane;
use crate::support::simd::dispatch;

/// After so many batches in wide lanes, narrower ones get another try. The wait doubles each time.
const FIRST_RETRY: u32 = 8;
/// With fewer sources, most of a vector would idle.
const FEWEST_SOURCES: usize = 8;

/// Under a ceiling of so many times `max`, a plain search wins by stopping early.
const TALLEST: usize = 16;

/// Why a vector search was given up.
pub(super) enum Failure {
    /// A distance or count does not fit in a lane.
    Overflow,
    /// It has used up its time or its memory.
    TooCostly,
}

pub(super) trait Vectorised: Send + 'static {
    fn new(space: &SearchSpace) -> Self;

    /// Completes `labels`, in which only `sources` are labelled, each in its own lane.
    fn search<S: Simd, L: Lane>(
        &mut self,
        simd: S,
        graph: &Renumbered,
        sources: &[u32],
        labels: LaneCellsMut<L>,
        limit: &TimeLimit,
    ) -> Result<(), Failure>;

    /// See [`TileSearch::is_unrivalled`].
    fn is_unrivalled(&self) -> bool {
        false
    }
}

/// What a kernel needs that takes `node_bytes` for each node beside its label.
pub(super) fn offer<K: Vectorised>(space: &SearchSpace, node_bytes: usize) -> TileKernel {
    let graph = &space.graph;
    let label_bytes = size_of::<Column<u64>>() * (1 + usize::from(graph.has_counts()));

    TileKernel {
        bytes: ((label_bytes + node_bytes) * graph.positions()) as u64,
        is_promising: graph.positions() <= TALLEST * graph.targets()
            && space.sources.len() >= FEWEST_SOURCES,
        prepare: Box::new(|space| {
            let narrowest = narrowest_lanes(space);
            Ok(Box::new(move |space| Box::new(Wide::<K>::new(space, narrowest))))
        }),
    }
}

/// The lanes to start with, as the logarithm of their bytes. It renumbers the graph.
fn narrowest_lanes(space: &SearchSpace) -> u32 {
    // Counts seldom fit in a byte, and a lane must hold a few of the dearest arc.
    let dearest =
        space.renumbered().forward.costs.iter().max().map_or(0, |cost| cost.saturating_mul(4));
    let fits = |&log2: &u32| dearest >> (8 << log2) == 0;
    (u32::from(space.graph.has_counts())..3).find(fits).unwrap_or(3)
}

enum Width {
    U8(LaneCells<u8>),
    U16(LaneCells<u16>),
    U32(LaneCells<u32>),
    U64(LaneCells<u64>),
}

impl Width {
    /// Lanes of 2^`log2` bytes.
    fn new(log2: u32, space: &SearchSpace) -> Self {
        let (nodes, counts) = (space.graph.positions(), space.graph.has_counts());
        match log2 {
            0 => Self::U8(LaneCells::new(nodes, counts)),
            1 => Self::U16(LaneCells::new(nodes, counts)),
            2 => Self::U32(LaneCells::new(nodes, counts)),
            _ => Self::U64(LaneCells::new(nodes, counts)),
        }
    }
}

struct Wide<K> {
    space: Arc<SearchSpace>,
    kernel: K,
    width: Width,
    log2: u32,
    narrowest: u32,
    /// The batches since the lanes last changed, and how many there must be before they narrow.
    batches: u32,
    retry_after: u32,
}

impl<K: Vectorised> Wide<K> {
    fn new(space: &Arc<SearchSpace>, log2: u32) -> Self {
        let (kernel, width) = (K::new(space), Width::new(log2, space));
        Self {
            space: Arc::clone(space),
            kernel,
            width,
            log2,
            narrowest: log2,
            batches: 0,
            retry_after: FIRST_RETRY,
        }
    }

    fn resize(&mut self, log2: u32) {
        // The old labels go first, so that both are never held at once.
        self.width = Width::U8(LaneCells::new(0, false));
        (self.width, self.log2, self.batches) = (Width::new(log2, &self.space), log2, 0);
    }
}

impl<K: Vectorised> TileSearch for Wide<K> {
    fn search(&mut self, ranks: Range<u32>, limit: &mut TimeLimit) -> bool {
        if self.log2 > self.narrowest && self.batches >= self.retry_after {
            self.retry_after = self.retry_after.saturating_mul(2);
            self.resize(self.log2 - 1);
        }
        loop {
            limit.restart();
            let Self { space, kernel, width, .. } = self;
            let outcome = match width {
                Width::U8(labels) => run(kernel, space, &ranks, labels, limit),
                Width::U16(labels) => run(kernel, space, &ranks, labels, limit),
                Width::U32(labels) => run(kernel, space, &ranks, labels, limit),
                Width::U64(labels) => run(kernel, space, &ranks, labels, limit),
            };
            self.batches += 1;
            match outcome {
                Err(Failure::Overflow) if self.log2 < 3 => self.resize(self.log2 + 1),
                outcome => return outcome.is_ok(),
            }
        }
    }

    fn is_unrivalled(&self) -> bool {
        self.kernel.is_unrivalled()
    }

    fn answers(&self) -> LaneRows<'_> {
        match &self.width {
            Width::U8(labels) => LaneRows::U8(labels),
            Width::U16(labels) => LaneRows::U16(labels),
            Width::U32(labels) => LaneRows::U32(labels),
            Width::U64(labels) => LaneRows::U64(labels),
        }
    }
}

fn run<L: Lane>(
    kernel: &mut impl Vectorised,
    space: &SearchSpace,
    ranks: &Range<u32>,
    labels: &mut LaneCells<L>,
    limit: &TimeLimit,
) -> Result<(), Failure> {
    let graph = space.renumbered();
    let sources = &graph.sources[ranks.start as usize..ranks.end as usize];
    labels.clear();
    for (lane, source) in sources.iter().map(|&source| source as usize).enumerate() {
        labels.distances[source].0[lane] = L::default();
        if let Some(ways) = labels.ways.get_mut(source) {
            ways.0[lane] = L::from(true);
        }
        labels.is_touched[source / SIDE] = true;
    }
    dispatch!(space.level(), simd => kernel.search(simd, graph, sources, labels.as_mut(), limit))
}
