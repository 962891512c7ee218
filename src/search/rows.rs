//! Fits a kernel that answers one source after another to both layouts, runs and tiles.
//!
//! Such a kernel implements [`Search`], and gives each source's row to a [`Recorder`]. The recorder
//! folds the rows into runs, or keeps the targets' cells for a strip of tiles.

use std::ops::Range;
use std::sync::Arc;

use super::method::{TileKernel, TileSearch, TimeLimit};
use super::{Recorder, RunFigures, RunKernel, SearchSpace};
use crate::cells::Cell;
use crate::cells::lanes::{LaneRows, SIDE};
use crate::graph::Graph;
use crate::support::slices::split;

/// The memory that such a kernel is expected to take for each node.
const NODE_BYTES: u64 = 32;
/// The time that recording one answer is expected to take.
const SECONDS_PER_CELL: f64 = 1e-9;

/// One thread's search over one graph. Implement it to time and check a kernel of your own with
/// `bench::Bench`, which has an example.
pub trait Search: Send {
    /// The most sources that one call of [`Search::search`] takes.
    fn batch(&self) -> u32 {
        1
    }

    /// Searches from each of `sources`, and records one row for each, in that order.
    fn search(&mut self, sources: Range<u32>, recorder: &mut Recorder);
}

/// Makes one thread's search over a graph.
pub(crate) type MakeSearch = dyn Fn(&Graph) -> Box<dyn Search> + Send + Sync;

pub(super) fn for_runs(make: Arc<MakeSearch>, graph: &Graph, figures: RunFigures) -> RunKernel {
    let targets = graph.targets();
    RunKernel {
        batch: Some(make(graph).batch().max(1)),
        bytes: NODE_BYTES * graph.positions() as u64,
        seconds: (figures.plain_seconds + SECONDS_PER_CELL * targets as f64) * targets as f64,
        make: Box::new(move |space| {
            let (mut search, mut recorder) = (make(&space.graph), Recorder::new(None, 0));
            Box::new(move |sources, lists, progress| {
                recorder.runs.restart(sources.start, targets);
                for batch in split(sources.clone(), search.batch().max(1)) {
                    search.search(batch.clone(), &mut recorder);
                    progress.step(batch.len() as u64)?;
                }
                recorder.runs.finish(lists);
                assert_eq!(lists.sources, sources, "a kernel must record one row for each source");
                Ok(())
            })
        }),
    }
}

pub(super) fn for_tiles(make: Arc<MakeSearch>, space: &SearchSpace) -> TileKernel {
    let row_len = space.targets.span().end as usize;
    let cells = space.sources.len().min(SIDE) * space.targets.len();
    TileKernel {
        bytes: NODE_BYTES * space.graph.positions() as u64
            + ((row_len + cells) * size_of::<Cell>()) as u64,
        is_promising: false,
        prepare: Box::new(move |_| {
            Ok(Box::new(move |space| {
                let tiled = (space.targets.clone(), bytemuck::zeroed_vec(row_len));
                let recorder = Recorder::new(Some(tiled), cells);
                Box::new(RowSearch {
                    space: Arc::clone(space),
                    search: make(&space.graph),
                    recorder,
                })
            }))
        }),
    }
}

/// A [`Search`] at work on tiles.
struct RowSearch {
    space: Arc<SearchSpace>,
    search: Box<dyn Search>,
    recorder: Recorder,
}

impl TileSearch for RowSearch {
    fn search(&mut self, ranks: Range<u32>, limit: &mut TimeLimit) -> bool {
        let Self { space, search, recorder } = self;
        recorder.cells.clear();
        let stretches = space.sources.slice(ranks.clone()).stretches();
        let batch = search.batch().max(1);
        for sources in stretches.into_iter().flat_map(|stretch| split(stretch, batch)) {
            if limit.is_over() {
                return false;
            }
            search.search(sources, recorder);
        }
        let is_whole = recorder.cells.len() == ranks.len() * space.targets.len();
        assert!(is_whole, "a kernel must record one row for each source");
        true
    }

    fn answers(&self) -> LaneRows<'_> {
        LaneRows::Rows { cells: &self.recorder.cells, columns: self.space.targets.len() }
    }
}
