//! Runs a kernel that answers source by source, on runs and on tiles alike.

use std::ops::Range;
use std::sync::Arc;

use super::method::{Method, Patience, SheetSearch, SheetTerms};
use super::recorder::Sink;
use super::{Course, Outlook, Recorder, RunSearch, RunTerms};
use crate::graph::Graph;
use crate::runs::{RunRecorder, Strip};
use crate::sheet::{SIDE, Sheet};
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
    fn for_runs(&self, graph: &Graph, outlook: Outlook) -> Result<RunTerms> {
        let make = Arc::clone(&self.0);
        Ok(RunTerms {
            batch: Some(make(graph).batch().max(1)),
            bytes: NODE_BYTES * graph.positions() as u64,
            seconds: (outlook.plain_seconds + 1e-9 * graph.targets() as f64)
                * graph.targets() as f64,
            uses_vectors: false,
            make: Box::new(move |course| {
                Box::new(Rows::new(course, make(&course.graph), Sink::Runs(RunRecorder::default())))
            }),
        })
    }

    fn for_tiles(&self, course: &Course) -> Result<SheetTerms> {
        let (make, row_len) = (Arc::clone(&self.0), course.targets.span().end as usize);
        let cells = course.sources.len().min(SIDE) * course.targets.len();
        Ok(SheetTerms {
            bytes: NODE_BYTES * course.graph.positions() as u64
                + ((row_len + cells) * size_of::<Cell>()) as u64,
            is_promising: false,
            make: Box::new(move |course| {
                let (targets, row) = (course.targets.clone(), bytemuck::zeroed_vec(row_len));
                let sink = Sink::Rows { targets, row, cells: Vec::with_capacity(cells) };
                Box::new(Rows::new(course, make(&course.graph), sink))
            }),
        })
    }
}

struct Rows {
    course: Arc<Course>,
    search: Box<dyn Search>,
    recorder: Recorder,
}

impl Rows {
    fn new(course: &Arc<Course>, search: Box<dyn Search>, sink: Sink) -> Self {
        Self { course: Arc::clone(course), search, recorder: Recorder(sink) }
    }
}

impl RunSearch for Rows {
    fn search(
        &mut self,
        sources: Range<u32>,
        strip: &mut Strip,
        progress: &dyn Progress,
    ) -> Result<()> {
        if let Sink::Runs(runs) = &mut self.recorder.0 {
            runs.restart(sources.start, self.course.targets.len());
        }
        for batch in split(sources.clone(), self.search.batch().max(1)) {
            self.search.search(batch.clone(), &mut self.recorder);
            progress.step(batch.len() as u64)?;
        }
        if let Sink::Runs(runs) = &self.recorder.0 {
            runs.finish(strip);
        }
        assert_eq!(strip.sources, sources, "a kernel must record one row for each source");
        Ok(())
    }
}

impl SheetSearch for Rows {
    fn search(&mut self, ranks: Range<u32>, patience: &mut Patience) -> bool {
        if let Sink::Rows { cells, .. } = &mut self.recorder.0 {
            cells.clear();
        }
        let (stretches, batch) =
            (self.course.sources.part(ranks.clone()).stretches(), self.search.batch().max(1));
        for sources in stretches.into_iter().flat_map(|stretch| split(stretch, batch)) {
            if patience.is_over() {
                return false;
            }
            self.search.search(sources, &mut self.recorder);
        }
        let is_whole = matches!(self.sheet(), Sheet::Rows { cells, columns } if cells.len() == ranks.len() * columns);
        assert!(is_whole, "a kernel must record one row for each source");
        true
    }

    fn sheet(&self) -> Sheet<'_> {
        let cells = if let Sink::Rows { cells, .. } = &self.recorder.0 { &cells[..] } else { &[] };
        Sheet::Rows { cells, columns: self.course.targets.len() }
    }
}
