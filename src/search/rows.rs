//! Runs a kernel that answers source by source, on runs and on tiles alike.

use std::ops::Range;
use std::sync::Arc;

use super::method::{Method, TileKernel, TileSearch, TimeLimit};
use super::recorder::Destination;
use super::{Recorder, RunFigures, RunKernel, RunSearch, SearchSpace};
use crate::graph::Graph;
use crate::lane_rows::{LaneRows, SIDE};
use crate::runs::{RunLists, RunRecorder};
use crate::support::slices::split;
use crate::{Cell, Progress, Result};

/// The memory that such a kernel is expected to take for each node.
const NODE_BYTES: u64 = 32;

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

pub(crate) type MakeSearch = dyn Fn(&Graph) -> Box<dyn Search> + Send + Sync;

pub(super) struct RowByRow(pub Arc<MakeSearch>);

impl Method for RowByRow {
    fn for_runs(&self, graph: &Graph, figures: RunFigures) -> Result<RunKernel> {
        let make = Arc::clone(&self.0);
        Ok(RunKernel {
            batch: Some(make(graph).batch().max(1)),
            bytes: NODE_BYTES * graph.positions() as u64,
            seconds: (figures.plain_seconds + 1e-9 * graph.targets() as f64)
                * graph.targets() as f64,
            uses_vectors: false,
            make: Box::new(move |space| {
                Box::new(Rows::new(
                    space,
                    make(&space.graph),
                    Destination::Runs(RunRecorder::default()),
                ))
            }),
        })
    }

    fn for_tiles(&self, space: &SearchSpace) -> Result<TileKernel> {
        let (make, row_len) = (Arc::clone(&self.0), space.targets.span().end as usize);
        let cells = space.sources.len().min(SIDE) * space.targets.len();
        Ok(TileKernel {
            bytes: NODE_BYTES * space.graph.positions() as u64
                + ((row_len + cells) * size_of::<Cell>()) as u64,
            is_promising: false,
            prepare: Box::new(move |_, _| {
                let make = Arc::clone(&make);
                Ok(Box::new(move |space| {
                    let (targets, row) = (space.targets.clone(), bytemuck::zeroed_vec(row_len));
                    let sink = Destination::Rows { targets, row, cells: Vec::with_capacity(cells) };
                    Box::new(Rows::new(space, make(&space.graph), sink))
                }))
            }),
        })
    }
}

struct Rows {
    space: Arc<SearchSpace>,
    search: Box<dyn Search>,
    recorder: Recorder,
}

impl Rows {
    fn new(space: &Arc<SearchSpace>, search: Box<dyn Search>, sink: Destination) -> Self {
        Self { space: Arc::clone(space), search, recorder: Recorder(sink) }
    }
}

impl RunSearch for Rows {
    fn search(
        &mut self,
        sources: Range<u32>,
        lists: &mut RunLists,
        progress: &dyn Progress,
    ) -> Result<()> {
        if let Destination::Runs(runs) = &mut self.recorder.0 {
            runs.restart(sources.start, self.space.targets.len());
        }
        for batch in split(sources.clone(), self.search.batch().max(1)) {
            self.search.search(batch.clone(), &mut self.recorder);
            progress.step(batch.len() as u64)?;
        }
        if let Destination::Runs(runs) = &self.recorder.0 {
            runs.finish(lists);
        }
        assert_eq!(lists.sources, sources, "a kernel must record one row for each source");
        Ok(())
    }
}

impl TileSearch for Rows {
    fn search(&mut self, ranks: Range<u32>, limit: &mut TimeLimit) -> bool {
        if let Destination::Rows { cells, .. } = &mut self.recorder.0 {
            cells.clear();
        }
        let (stretches, batch) =
            (self.space.sources.part(ranks.clone()).stretches(), self.search.batch().max(1));
        for sources in stretches.into_iter().flat_map(|stretch| split(stretch, batch)) {
            if limit.is_over() {
                return false;
            }
            self.search.search(sources, &mut self.recorder);
        }
        let is_whole = matches!(self.answers(), LaneRows::Rows { cells, columns } if cells.len() == ranks.len() * columns);
        assert!(is_whole, "a kernel must record one row for each source");
        true
    }

    fn answers(&self) -> LaneRows<'_> {
        let cells =
            if let Destination::Rows { cells, .. } = &self.recorder.0 { &cells[..] } else { &[] };
        LaneRows::Rows { cells, columns: self.space.targets.len() }
    }
}
