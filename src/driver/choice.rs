//! Which layout a build gets. That follows the graph and its pairs alone, never the machine.

use std::sync::Arc;

use super::plan::{TaskPlan, TilePlan, tiles_of};
use super::request::Request;
use super::tiles::sampled_bytes;
use crate::error::{Error, Result, Setting};
use crate::labels::Labels;
use crate::search::{Kernel, Pick};
use crate::support::progress::Progress;
use crate::table::{LayoutChoice, Subject};

/// Labels are slower to read, so for all pairs they must be so many times smaller than tiles.
const LABELS_GAIN: u64 = 3;
/// Tiles take at least a byte for so many pairs, unless nearly all are unreachable.
const PAIRS_PER_BYTE: u64 = 100;
/// The most hubs for a node, on average: as a share of the nodes, for 64 searches that tiles would
/// take with costs and without, and at all. With more, labels are neither smaller nor quicker to make.
const NODES_PER_HUB: u32 = 25;
const HUBS_PER_BATCH: [u32; 2] = [512, 32];
pub(super) const MOST_HUBS: u32 = 4096;
/// Making labels takes about as long as so many searches.
const FEWEST_SEARCHES: u32 = 32;
/// A graph that is too small for this many is too small to gain.
const FEWEST_HUBS: u32 = 16;
pub(super) const FEWEST_LABELLED: u32 = NODES_PER_HUB * FEWEST_HUBS;
/// The labels kernel, when it is asked for, takes so many on any graph.
const KERNEL_HUBS: u32 = 256;

impl Request {
    /// Tiles that are `planned` already need only what a kernel prepares.
    pub(super) fn plan(
        &mut self,
        planned: Option<TilePlan>,
        progress: &dyn Progress,
    ) -> Result<TaskPlan> {
        let (pool, layout) = (self.pool_for(&self.graph)?, self.layout);
        if let Subject::Network(network) = &self.contents.subject
            && self.contents.counts
        {
            network.refuse_free_cycle()?;
        }
        if matches!(layout, LayoutChoice::Auto | LayoutChoice::Runs)
            && self.is_whole_line()
            && let Some(survey) = self.survey(&pool)?
        {
            return Ok(TaskPlan::Runs(survey));
        } else if layout == LayoutChoice::Runs {
            let cause = "runs hold only every pair of a number line whose answers compress";
            return Err(Error::advised(cause, "use {}", [Setting::to("layout", "auto")]));
        }
        pool.install(|| self.plan_tiles_or_labels(planned, progress))
    }

    fn plan_tiles_or_labels(
        &mut self,
        planned: Option<TilePlan>,
        progress: &dyn Progress,
    ) -> Result<TaskPlan> {
        let (tiles, pairs) = (tiles_of(self), self.contents.pairs());
        let is_square = pairs == u64::from(self.contents.subject.nodes()).pow(2);
        let per_batch = HUBS_PER_BATCH[usize::from(self.graph.uniform_cost().is_some())];
        let worthwhile = (self.contents.subject.nodes() / NODES_PER_HUB)
            .min(per_batch.saturating_mul(tiles.lanes) / 64)
            .min(MOST_HUBS);
        let is_worth_trying = self.contents.subject.rules().is_none()
            && !(is_square && self.layout == LayoutChoice::Tiles)
            && worthwhile >= FEWEST_HUBS
            && tiles.lanes >= FEWEST_SEARCHES
            && cfg!(target_endian = "little");
        let tried = match is_worth_trying.then(|| self.labels(worthwhile, progress)) {
            // Labels that would only have saved time are not worth a refusal.
            Some(Err(Error::TooLarge { .. })) if self.labels_cannot_win() => None,
            tried => tried.transpose()?.flatten(),
        };
        if self.layout == LayoutChoice::Labels {
            return self.insist_on_labels(progress).map(|()| TaskPlan::Labels);
        }

        let gain = if is_square { LABELS_GAIN } else { 1 };
        let rival = tried.filter(|_| self.layout == LayoutChoice::Auto);
        let to_beat = |labels: &Arc<Labels>| gain * labels.bytes();
        if rival.as_ref().is_some_and(|labels| pairs / PAIRS_PER_BYTE > to_beat(labels)) {
            return Ok(TaskPlan::Labels);
        } else if rival.is_none() {
            self.require_size(tiles.directory_len(), true)?;
        }
        let plan = planned.unwrap_or_else(|| TilePlan::new(self));
        if let Some(labels) = &rival
            && sampled_bytes(self, &plan, progress)? > to_beat(labels)
        {
            return Ok(TaskPlan::Labels);
        }
        if matches!(self.pick, Pick::Own(Kernel::Labels)) {
            self.labels(worthwhile.max(KERNEL_HUBS), progress)?;
        } else if is_square {
            // Labels that lose on size are long, and searches are then quicker.
            self.prepared = Default::default();
        }
        Ok(TaskPlan::Tiles(plan))
    }
}
