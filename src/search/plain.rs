//! The `queue` kernel: the plain search of `queue.rs`, from one source after another.
//!
//! On tiles, the answers reach the table in one of two ways. [`Scatter`] writes each reached node
//! straight into the source's lane. `rows.rs` copies a whole row for each source, which is faster
//! on a large graph.

use std::sync::Arc;

use fearless_simd::Simd;

use super::method::{TileKernel, TimeLimit};
use super::space::Renumbered;
use super::wide::{self, Failure, VectorKernel};
use super::{MakeSearch, PlainSearch, SearchSpace, rows};
use crate::cells::lanes::{LaneCellsMut, SIDE};
use crate::support::lane::Lane;

/// With more nodes than this, the columns of 64 lanes leave the processor's cache, and rows are
/// faster.
const MOST_NODES_TO_SCATTER: usize = 1 << 18;
/// The memory for each node, beside its column of distances and ways.
const NODE_BYTES: usize = 32;

/// The maker of plain searches.
pub(super) fn queue() -> Arc<MakeSearch> {
    Arc::new(|graph| Box::new(PlainSearch::new(graph)))
}

pub(super) fn for_tiles(space: &SearchSpace) -> TileKernel {
    let scatter = wide::tile_kernel::<Scatter>(space, NODE_BYTES);
    let should_scatter = scatter.is_promising && space.graph.positions() <= MOST_NODES_TO_SCATTER;
    if should_scatter { scatter } else { rows::for_tiles(queue(), space) }
}

/// Copies the nodes that each search has reached into that search's lane. Unlike a row, this takes
/// no time for the unreached nodes.
struct Scatter {
    /// Searches the graph in its original numbering, whose patterns the processor often predicts.
    queue: PlainSearch,
}

impl VectorKernel for Scatter {
    fn new(space: &SearchSpace) -> Self {
        Self { queue: PlainSearch::new(&space.graph) }
    }

    #[inline(always)]
    fn search<S: Simd, L: Lane>(
        &mut self,
        _: S,
        graph: &Renumbered,
        sources: &[u32],
        cells: LaneCellsMut<L>,
        limit: &TimeLimit,
    ) -> Result<(), Failure> {
        self.scatter(graph, sources, cells, limit)
    }
}

impl Scatter {
    #[inline(never)]
    fn scatter<L: Lane>(
        &mut self,
        Renumbered { numbers, nodes, .. }: &Renumbered,
        sources: &[u32],
        cells: LaneCellsMut<L>,
        limit: &TimeLimit,
    ) -> Result<(), Failure> {
        for (lane, &source) in sources.iter().enumerate() {
            let mut highest = 0;
            self.queue.run(nodes[source as usize]);
            self.queue.for_each_reached(|node, cell| {
                let node = numbers[node as usize];
                cells.distances[node as usize].0[lane % SIDE] = L::saturating_from(cell.distance);
                if let Some(ways) = cells.ways.get_mut(node as usize) {
                    ways.0[lane % SIDE] = L::saturating_from(cell.ways);
                }
                cells.is_touched[node as usize / SIDE] = true;
                highest = highest.max(cell.distance).max(cell.ways);
            });
            // In the widest lanes an overflowed count is kept, so that the build can name its pair
            // when it refuses the table.
            if highest >= L::FULL.into() && size_of::<L>() < size_of::<u64>() {
                return Err(Failure::Overflow);
            } else if limit.is_over() {
                return Err(Failure::TooCostly);
            }
        }
        Ok(())
    }
}
