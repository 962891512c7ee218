//! Runs a vector kernel on tiles, in the narrowest lanes that hold its numbers.
//!
//! Narrow lanes are faster, since more of them fit in a vector and in the cache. A batch of sources
//! that overflows its lanes is searched again in lanes of twice the width, up to 64 bits. Narrower
//! lanes get another try now and then.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::Simd;

use super::SearchSpace;
use super::method::{TileKernel, TileSearch, TimeLimit};
use super::space::Renumbered;
use crate::cells::lanes::{Column, LaneCells, LaneCellsMut, LaneRows, OwnedRows, SIDE};
use crate::support::lane::Lane;
use crate::support::simd::dispatch;

/// After this many batches in wide lanes, narrower lanes get another try. The wait doubles each
/// time.
const FIRST_RETRY: u32 = 8;
/// With fewer sources, most of a vector would idle.
const FEWEST_SOURCES: usize = 8;

/// With more positions than this for each target, a plain search wins by stopping early.
const MOST_POSITIONS_PER_TARGET: usize = 16;

/// Lanes have 2^`width_log2` bytes. This is the value for the widest, of 64 bits.
const WIDEST_LOG2: u32 = 3;

/// Why a vector search was given up.
pub(super) enum Failure {
    /// A distance or count does not fit in a lane.
    Overflow,
    /// The search has used up its time or its memory.
    TooCostly,
}

/// A search from up to 64 sources, each in its own lane, that works in lanes of any width.
pub(super) trait VectorKernel: Send + 'static {
    fn new(space: &SearchSpace) -> Self;

    /// Fills in `cells` with all answers from `sources`. On entry, each source is at distance 0 in
    /// its own lane, and everything else is unreached.
    fn search<S: Simd, L: Lane>(
        &mut self,
        simd: S,
        graph: &Renumbered,
        sources: &[u32],
        cells: LaneCellsMut<L>,
        limit: &TimeLimit,
    ) -> Result<(), Failure>;

    /// See [`TileSearch::is_clearly_fastest`].
    fn is_clearly_fastest(&self) -> bool {
        false
    }
}

/// Describes the kernel `K` to the driver. `K` takes `node_bytes` of memory for each node, beside
/// the node's distances and ways.
pub(super) fn tile_kernel<K: VectorKernel>(space: &SearchSpace, node_bytes: usize) -> TileKernel {
    let graph = &space.graph;
    let column_bytes = size_of::<Column<u64>>() * (1 + usize::from(graph.has_counts()));

    TileKernel {
        bytes: ((column_bytes + node_bytes) * graph.positions()) as u64,
        is_promising: graph.positions() <= MOST_POSITIONS_PER_TARGET * graph.targets()
            && space.sources.len() >= FEWEST_SOURCES,
        prepare: Box::new(|space| {
            space.renumber()?;
            let narrowest = narrowest_lanes(space);
            Ok(Box::new(move |space| Box::new(WideningSearch::<K>::new(space, narrowest))))
        }),
    }
}

/// The width of lane to start with, as the base-2 logarithm of its bytes.
fn narrowest_lanes(space: &SearchSpace) -> u32 {
    // A lane must hold the cost of a few of the dearest arcs.
    let costs = &space.renumbered().forward.costs;
    let needed = costs.iter().max().map_or(0, |cost| cost.saturating_mul(4));
    let fits = |&width_log2: &u32| needed >> (8 << width_log2) == 0;
    // Counts seldom fit in a byte, so they start in two.
    let narrowest = u32::from(space.graph.has_counts());
    (narrowest..WIDEST_LOG2).find(fits).unwrap_or(WIDEST_LOG2)
}

/// Unreached cells for all nodes, in lanes of 2^`width_log2` bytes.
fn new_cells(width_log2: u32, space: &SearchSpace) -> OwnedRows {
    let (nodes, counts) = (space.graph.positions(), space.graph.has_counts());
    match width_log2 {
        0 => OwnedRows::U8(LaneCells::new(nodes, counts)),
        1 => OwnedRows::U16(LaneCells::new(nodes, counts)),
        2 => OwnedRows::U32(LaneCells::new(nodes, counts)),
        _ => OwnedRows::U64(LaneCells::new(nodes, counts)),
    }
}

/// One thread's vector kernel, with the cells that it searches in.
struct WideningSearch<K> {
    space: Arc<SearchSpace>,
    kernel: K,
    cells: OwnedRows,
    /// The present width of the lanes, and the width that they started with.
    width_log2: u32,
    narrowest: u32,
    /// How many batches have been searched since the width last changed.
    batches: u32,
    /// How many batches must pass before narrower lanes are tried.
    retry_after: u32,
}

impl<K: VectorKernel> WideningSearch<K> {
    fn new(space: &Arc<SearchSpace>, width_log2: u32) -> Self {
        let (kernel, cells) = (K::new(space), new_cells(width_log2, space));
        Self {
            space: Arc::clone(space),
            kernel,
            cells,
            width_log2,
            narrowest: width_log2,
            batches: 0,
            retry_after: FIRST_RETRY,
        }
    }

    fn resize(&mut self, width_log2: u32) {
        // The old cells are freed first, so that the old and the new are never held at once.
        self.cells = OwnedRows::U8(LaneCells::new(0, false));
        (self.cells, self.width_log2, self.batches) =
            (new_cells(width_log2, &self.space), width_log2, 0);
    }
}

impl<K: VectorKernel> TileSearch for WideningSearch<K> {
    fn search(&mut self, ranks: Range<u32>, limit: &mut TimeLimit) -> bool {
        if self.width_log2 > self.narrowest && self.batches >= self.retry_after {
            self.retry_after = self.retry_after.saturating_mul(2);
            self.resize(self.width_log2 - 1);
        }
        loop {
            limit.restart();
            let Self { space, kernel, cells, .. } = self;
            let outcome = match cells {
                OwnedRows::U8(cells) => search_batch(kernel, space, &ranks, cells, limit),
                OwnedRows::U16(cells) => search_batch(kernel, space, &ranks, cells, limit),
                OwnedRows::U32(cells) => search_batch(kernel, space, &ranks, cells, limit),
                OwnedRows::U64(cells) => search_batch(kernel, space, &ranks, cells, limit),
                OwnedRows::Rows { .. } => unreachable!("a vector kernel's cells are in lanes"),
            };
            self.batches += 1;
            match outcome {
                Err(Failure::Overflow) if self.width_log2 < WIDEST_LOG2 => {
                    self.resize(self.width_log2 + 1)
                }
                outcome => return outcome.is_ok(),
            }
        }
    }

    fn is_clearly_fastest(&self) -> bool {
        self.kernel.is_clearly_fastest()
    }

    fn answers(&self) -> LaneRows<'_> {
        self.cells.as_rows()
    }
}

/// Clears `cells`, puts the sources at these `ranks` in their lanes, and runs `kernel`.
fn search_batch<L: Lane>(
    kernel: &mut impl VectorKernel,
    space: &SearchSpace,
    ranks: &Range<u32>,
    cells: &mut LaneCells<L>,
    limit: &TimeLimit,
) -> Result<(), Failure> {
    let graph = space.renumbered();
    let sources = &graph.sources[ranks.start as usize..ranks.end as usize];
    cells.clear();
    for (lane, source) in sources.iter().map(|&source| source as usize).enumerate() {
        cells.distances[source].0[lane] = L::default();
        if let Some(ways) = cells.ways.get_mut(source) {
            ways.0[lane] = L::from(true);
        }
        cells.is_touched[source / SIDE] = true;
    }
    dispatch!(space.level(), simd => kernel.search(simd, graph, sources, cells.as_mut(), limit))
}
