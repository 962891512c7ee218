//! Makes a build's labels, and writes them as a table.

use std::sync::Arc;
use std::time::Duration;

use super::choice::MOST_HUBS;
use super::request::{Estimate, Request};
use super::tiles::DISK_SECONDS;
use super::witness::Witness;
use super::work::{Stopwatch, TaskError, Tasks, Work};
use crate::answer::Cell;
use crate::error::{Error, Remedy, Result, Setting};
use crate::graph::Nodes;
use crate::labels::{Labels, Tree};
use crate::search::{Kernel, Queue, SearchSpace, SimdLevel};
use crate::support::progress::{Abortable, Progress};
use crate::table::{AnyLayout, Blocks, Front, Storage};

/// A hub takes about so many bytes in the file, as most nodes keep no label.
const HUB_BYTES: u64 = 1;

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
            if self.layout == super::LayoutChoice::Labels {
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
        let sides = &self.contents.sides;
        let mut rank = (0..)
            .zip(sides[0].iter())
            .max_by_key(|&(_, node)| tree.depth(node))
            .map_or(0, |it| it.0);
        let hear = |(side, graph): (usize, _)| {
            let (origin, others, mut queue) =
                (sides[side].at(rank), &sides[1 - side], Queue::new(&graph));
            let row = queue.row(origin);
            let cells = || others.iter().map(|node| row[node as usize]);
            let (far, most) = (0..)
                .zip(cells())
                .max_by_key(|(_, cell)| (cell.ways, cell.distance))
                .unwrap_or_default();
            if most.ways == Cell::TOO_MANY_WAYS {
                let mut pair =
                    [origin, others.at(far)].map(|node| self.contents.subject.name(node));
                pair.rotate_left(side);
                let [n, k] = pair;
                return Err(Error::TooManyWays { n, k });
            }
            Ok(Witness::new(std::mem::replace(&mut rank, far), side == 1, cells()))
        };
        [self.graph.clone(), self.graph.reversed()].into_iter().enumerate().map(hear).collect()
    }
}

pub(super) struct LabelWork {
    space: SearchSpace,
    front: Front,
    witnesses: Vec<Witness>,
}

impl LabelWork {
    pub fn new(Request { contents, graph, simd, prepared, .. }: &Request) -> Result<Self> {
        let labels =
            prepared.labels.as_ref().ok_or_else(|| Error::invalid("the plan has no labels"))?;
        let slotted = contents.sides.each_ref().map(Nodes::sorted);
        let mut front = Front::new(contents, graph, AnyLayout::Labels(labels.packing), &slotted);
        labels.arrays.iter().for_each(|array| front.push(Arc::clone(array) as _));
        let space = SearchSpace::new(graph, slotted, false, *simd);
        Ok(Self { space, front, witnesses: prepared.witnesses.clone() })
    }
}

impl Work for LabelWork {
    fn space(&self) -> &SearchSpace {
        &self.space
    }

    fn front(&self) -> &Front {
        &self.front
    }

    fn estimate(&self) -> Estimate {
        let bytes = self.front.header.blocks_start(self.front.header.encode().len());
        let time = Duration::from_secs_f64(DISK_SECONDS * bytes as f64);
        Estimate { bytes, memory: bytes, time, kernel: Kernel::Labels, storage: Storage::Labels }
    }

    fn kernel(&self) -> (Kernel, SimdLevel) {
        (Kernel::Labels, self.space.simd)
    }

    fn witnesses(&self) -> &[Witness] {
        &self.witnesses
    }

    fn tasks(&self) -> Tasks {
        Tasks { count: 0, most_in_flight: 1, units: 0, batch: None }
    }

    fn run(&self, _: usize, _: &dyn Progress, _: &Stopwatch) -> Result<Vec<Blocks>, TaskError> {
        Ok(Vec::new())
    }
}
