//! The `lanes` kernel on runs, where most positions share their vector with a predecessor.
//!
//! A position holds a *base*, which is the distance of its nearest lane, and the index of a
//! *shape*, which gives every lane's distance above the base and its ways. Most positions are
//! reached from one side only. They take their predecessor's shape with a greater base, so vector
//! work is done only where routes meet. `batch.rs` has that search.
//!
//! This file picks the width of the lanes. They start as bytes. A batch whose numbers do not fit is
//! searched again in wider lanes, and in the last resort by the plain search.

use std::ops::Range;
use std::sync::Arc;

use super::LANES;
use super::batch::Batch;
use crate::cells::runs::RunRecorder;
use crate::search::wide::Failure;
use crate::search::{PlainSearch, RunSearch, SearchSpace};
use crate::support::lane::Lane;
use crate::support::slices::split;

/// Searches from a batch of sources, with the buffers for one size of lane.
type BatchSearch = Box<dyn FnMut(&Range<u32>, &mut RunRecorder) -> Result<(), Failure> + Send>;

/// From the narrowest lanes to the widest.
const WIDTHS: [fn(&SearchSpace) -> BatchSearch; 4] =
    [batch_search::<u8>, batch_search::<u16>, batch_search::<u32>, batch_search::<u64>];

/// After this many batches in wide lanes, bytes get another try. Low sources have the largest
/// counts, so later batches often fit again.
const RETRY_NARROW_AFTER: u32 = 16;

fn batch_search<L: Lane>(space: &SearchSpace) -> BatchSearch {
    let mut batch = Batch::<L>::new(&space.graph, space.level());
    Box::new(move |sources, recorder| batch.run(sources, recorder))
}

/// Makes one thread's search, which cuts its sources into batches of [`LANES`].
pub(super) fn search(space: &Arc<SearchSpace>) -> Box<RunSearch> {
    let (space, mut recorder) = (Arc::clone(space), RunRecorder::default());
    // An index into `WIDTHS`.
    let mut width = 0;
    let mut wide_batches = 0;
    let mut search = WIDTHS[0](&space);
    Box::new(move |sources, lists, progress| {
        recorder.restart(sources.start, space.graph.targets());
        for batch in split(sources, LANES as u32) {
            if wide_batches == RETRY_NARROW_AFTER {
                (search, width, wide_batches) = (WIDTHS[0](&space), 0, 0);
            }
            let mut outcome = search(&batch, &mut recorder);
            while let (Err(Failure::Overflow), Some(wider)) = (&outcome, WIDTHS.get(width + 1)) {
                (search, width) = (wider(&space), width + 1);
                outcome = search(&batch, &mut recorder);
            }
            if outcome.is_err() {
                let mut queue = PlainSearch::new(&space.graph);
                batch
                    .clone()
                    .for_each(|source| recorder.push_row(queue.row(source).iter().copied()));
            }
            wide_batches += u32::from(width > 0);
            progress.step(batch.len() as u64)?;
        }
        recorder.finish(lists);
        Ok(())
    })
}
