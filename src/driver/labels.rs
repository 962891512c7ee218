//! Makes a build's labels, and writes them as a table.

use std::sync::Arc;
use std::time::Duration;

use super::choice::MOST_HUBS;
use super::job::Job;
use super::request::{Estimate, Request};
use super::tiles::DISK_SECONDS;
use super::witness::Witness;
use super::work::{Stopwatch, Tasks, Work};
use crate::cells::Cell;
use crate::error::{Error, Remedy, Result, Setting};
use crate::graph::Nodes;
use crate::labels::{Labels, Tree};
use crate::search::{Kernel, Queue, SimdLevel};
use crate::support::progress::{Abortable, Progress};
use crate::table::{AnyLayout, Blocks, Front, LayoutChoice, Storage};

/// A hub takes about so many bytes in the file, as most nodes keep no label.
const HUB_BYTES: u64 = 1;
/// Measured: making labels takes about so many times their size in memory.
const MAKING_FACTOR: u64 = 3;

/// What a build has worked out for its graph so far.
#[derive(Clone, Default)]
pub(crate) struct Prepared {
    /// The tree, and the number of hubs that it was allowed.
    tree: Option<(Arc<Tree>, u32)>,
    pub(super) labels: Option<Arc<Labels>>,
    witnesses: Vec<Witness>,
}

impl Prepared {
    /// What holds without counts too.
    pub(super) fn order_alone(&self) -> Self {
        Self { tree: self.tree.clone(), ..Self::default() }
    }
}

impl Request {
    /// The graph's labels, unless they would have over `most_hubs` hubs for a node. It makes them
    /// once, on the current rayon pool.
    pub(super) fn labels(
        &mut self,
        most_hubs: u32,
        progress: &dyn Progress,
    ) -> Result<Option<Arc<Labels>>> {
        if self.prepared.tree.is_none() {
            self.prepared.tree = Tree::new(&self.graph, most_hubs, progress)?
                .map(|tree| (Arc::new(tree), most_hubs));
        }
        let Some((tree, _)) =
            self.prepared.tree.as_ref().filter(|(_, allowed)| *allowed <= most_hubs)
        else {
            return Ok(None);
        };
        if self.prepared.labels.is_none() {
            if self.layout == LayoutChoice::Labels {
                self.require_size(tree.stored_bytes(&self.graph), false)?;
            }
            let progress = Abortable::new(progress);
            let (witnesses, labels) = rayon::join(
                || self.hear_witnesses(tree).inspect_err(|_| progress.abort()),
                || Labels::new(&self.graph, tree, self.simd.level(), &progress),
            );
            (self.prepared.witnesses, self.prepared.labels) = (witnesses?, Some(Arc::new(labels?)));
        }
        Ok(self.prepared.labels.clone())
    }

    /// Whether the table will be tiles, whatever the labels of the prepared tree turn out to be.
    pub(super) fn labels_cannot_win(&self) -> bool {
        let most = self.contents.pairs().saturating_mul(size_of::<Cell>() as u64);
        let is_larger = |(tree, _): &(Arc<Tree>, u32)| tree.stored_bytes(&self.graph) > most;
        self.layout == LayoutChoice::Tiles || self.prepared.tree.as_ref().is_some_and(is_larger)
    }

    /// Makes labels of any length that fits, or says why not.
    pub(super) fn insist_on_labels(&mut self, progress: &dyn Progress) -> Result<()> {
        let bytes_per_hub = HUB_BYTES * self.graph.positions() as u64;
        if self.labels(MOST_HUBS, progress)?.is_some() {
            return Ok(());
        }
        let (least, tiles) =
            (bytes_per_hub * u64::from(MOST_HUBS), [Setting::to("layout", "tiles")]);
        let advice = "the graph has no small separators, so use {}";
        self.size
            .admit("the labels, at the least,", least, |_| Remedy::new(advice, tiles.clone()))?;
        Err(Error::LabelsTooLong { hubs: MOST_HUBS, bytes: least })
    }

    /// A plain search from the deepest source, and one back from the target that it has the most
    /// ways to. Where any pair's ways overflow, they mostly do so here.
    fn hear_witnesses(&self, tree: &Tree) -> Result<Vec<Witness>> {
        let (contents, [sources, targets]) = (&self.contents, &self.contents.sides);
        let source = sources.iter().max_by_key(|&node| tree.depth(node)).unwrap_or(0);
        let mut queue = Queue::new(&self.graph);
        let row = queue.row(source);
        let forward = Witness::of_row(contents, source, false, row)?;
        let busiest = |&node: &u32| (row[node as usize].ways, row[node as usize].distance);
        let target = targets.iter().max_by_key(busiest).unwrap_or(0);
        queue = Queue::new(&self.graph.reversed());
        Ok(vec![forward, Witness::of_row(contents, target, true, queue.row(target))?])
    }

    /// The labels are all in the table's front, so the job has no tasks.
    pub(super) fn label_job(&self) -> Result<Job> {
        let Self { contents, graph, simd, prepared, .. } = self;
        let labels =
            prepared.labels.as_ref().ok_or_else(|| Error::invalid("the plan has no labels"))?;
        let slotted = contents.sides.each_ref().map(Nodes::sorted);
        let mut front = Front::new(contents, graph, AnyLayout::Labels(labels.packing), &slotted);
        labels.arrays.iter().for_each(|array| front.push(Arc::clone(array) as _));
        let bytes = front.header.blocks_start(front.header.encode().len());
        let time = Duration::from_secs_f64(DISK_SECONDS * bytes as f64);
        let estimate = Estimate {
            bytes,
            memory: MAKING_FACTOR * labels.bytes(),
            time,
            kernel: Kernel::Labels,
            storage: Storage::Labels,
        };
        let (pool, witnesses) = (self.pool_for(graph)?, prepared.witnesses.clone());
        let (tasks, work) = (Tasks::default(), Box::new(LabelWork(*simd)));
        Ok(Job { request: self.clone(), pool, front, estimate, witnesses, tasks, work })
    }
}

struct LabelWork(SimdLevel);

impl Work for LabelWork {
    fn kernel(&self) -> (Kernel, SimdLevel) {
        (Kernel::Labels, self.0)
    }

    fn run(&self, _: u32, _: &dyn Progress, _: &Stopwatch) -> Result<Vec<Blocks>> {
        Ok(Vec::new())
    }
}
