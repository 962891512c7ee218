//! The plain search as a kernel: one source after another.

use std::sync::Arc;

use fearless_simd::Simd;

use super::method::{TileKernel, TimeLimit};
use super::space::Renumbered;
use super::wide::{self, Failure, Vectorised};
use super::{MakeSearch, Queue, SearchSpace, rows};
use crate::lane_rows::{LaneCellsMut, SIDE};
use crate::support::lane::Lane;

/// Above so many nodes, the cells of 64 lanes leave the processor's cache, and rows are faster.
const MOST_SCATTERED: usize = 1 << 18;

pub(super) fn queue() -> Arc<MakeSearch> {
    Arc::new(|graph| Box::new(Queue::new(graph)))
}

pub(super) fn for_tiles(space: &SearchSpace) -> TileKernel {
    let offer = wide::offer::<Scatter>(space, 32);
    let is_scattered = offer.is_promising && space.graph.positions() <= MOST_SCATTERED;
    if is_scattered { offer } else { rows::for_tiles(queue(), space) }
}

/// Copies what each search has reached into its lane. Unlike rows, that takes no time for the rest.
struct Scatter {
    /// It searches the graph as it was numbered, whose patterns the processor often predicts.
    queue: Queue,
}

impl Vectorised for Scatter {
    fn new(space: &SearchSpace) -> Self {
        Self { queue: Queue::new(&space.graph) }
    }

    #[inline(always)]
    fn search<S: Simd, L: Lane>(
        &mut self,
        _: S,
        graph: &Renumbered,
        sources: &[u32],
        labels: LaneCellsMut<L>,
        limit: &TimeLimit,
    ) -> Result<(), Failure> {
        self.scatter(graph, sources, labels, limit)
    }
}

impl Scatter {
    #[inline(never)]
    fn scatter<L: Lane>(
        &mut self,
        Renumbered { numbers, nodes, .. }: &Renumbered,
        sources: &[u32],
        labels: LaneCellsMut<L>,
        limit: &TimeLimit,
    ) -> Result<(), Failure> {
        for (lane, &source) in sources.iter().enumerate() {
            let mut highest = 0;
            self.queue.run(nodes[source as usize]);
            self.queue.for_each_reached(|node, cell| {
                let node = numbers[node as usize];
                labels.distances[node as usize].0[lane % SIDE] = L::saturating_from(cell.distance);
                if let Some(ways) = labels.ways.get_mut(node as usize) {
                    ways.0[lane % SIDE] = L::saturating_from(cell.ways);
                }
                labels.is_touched[node as usize / SIDE] = true;
                highest = highest.max(cell.distance).max(cell.ways);
            });
            // A count that fills the widest lane stays there, for the packer to refuse.
            if highest >= L::FULL.into() && size_of::<L>() < size_of::<u64>() {
                return Err(Failure::Overflow);
            } else if limit.is_over() {
                return Err(Failure::TooCostly);
            }
        }
        Ok(())
    }
}
