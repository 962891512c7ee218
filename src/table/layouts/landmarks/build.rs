//! Builds a table of landmarks. They are all arrays, so the build has a preamble and no tasks.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::Landmarks;
use crate::error::{Error, Limit, Remedy, Result, Setting};
use crate::graph::{Adjacency, Graph, Links, Nodes};
use crate::landmarks::LandmarkPlan;
use crate::search::{Kernel, PlainSearch, SimdLevel};
use crate::support::pages::stored_len;
use crate::support::progress::Progress;
use crate::support::workers::Workers;
use crate::table::Storage;
use crate::table::build::{
    DISK_SECONDS_PER_BYTE, Estimate, LayoutBuild, Preamble, Request, SpotCheck, Tasks,
};

/// Measured: making the labels takes about this many times their size in memory.
const MEMORY_PER_BYTE: u64 = 3;

pub(crate) struct LandmarkBuild {
    request: Request,
    workers: Workers,
    plan: LandmarkPlan,
    /// The preamble without the labels.
    bare: Preamble,
    /// The whole preamble and its checks, once the labels are made.
    made: OnceLock<(Preamble, Vec<SpotCheck>)>,
}

impl LandmarkBuild {
    /// Whether `request` is for a graph whose edges all cost the same, and more than 0.
    pub fn suits(request: &Request) -> bool {
        request.contents.subject.rules().is_none() && request.graph.uniform_cost().is_some()
    }

    /// Ranks the nodes and samples the labels, which takes as long as a few dozen searches. It
    /// refuses labels that would pass the request's room. The request must not store ways.
    pub fn new(request: &Request, progress: &dyn Progress) -> Result<Self> {
        let Request { contents, graph, .. } = request;
        let Some(cost) = graph.uniform_cost().filter(|_| Self::suits(request)) else {
            return Err(unsuited(request));
        };
        let (workers, reversed) = (request.workers()?, graph.reversed());
        let directions =
            [graph, &reversed].into_iter().take(2 - usize::from(graph.is_undirected()));
        let arcs: Vec<&Adjacency> = directions.filter_map(stored_arcs).collect();
        let plan = workers.install(|| LandmarkPlan::new(&arcs, progress))?;
        let workers = request.fitted(workers, plan.thread_bytes().max(1))?;

        let layout = Landmarks { cost, dense_hubs: plan.dense_hubs() };
        let slotted = contents.sides.each_ref().map(Nodes::sorted);
        let bare = Preamble::new(contents, graph, layout, &slotted);
        let build = Self { request: request.clone(), workers, plan, bare, made: OnceLock::new() };
        build.require_room(build.estimate().bytes).map(|()| build)
    }

    /// Refuses labels that this machine lacks the memory to make. A dry run only tells their cost.
    pub fn admitted(self) -> Result<Self> {
        if !self.request.sampling.is_dry_run {
            admit(self.request.memory(), self.estimate().memory)?;
        }
        Ok(self)
    }

    /// About the bytes of the table, if its labels have `label_bytes`.
    fn table_bytes(&self, label_bytes: u64) -> u64 {
        self.bare.bytes() + stored_len(label_bytes)
    }

    /// About the memory that making labels of `label_bytes` takes.
    fn memory(&self, label_bytes: u64) -> u64 {
        MEMORY_PER_BYTE * label_bytes + self.workers.count() as u64 * self.plan.thread_bytes()
    }

    fn require_room(&self, table_bytes: u64) -> Result<()> {
        admit(self.request.room, table_bytes)
    }

    fn make(&self, progress: &dyn Progress) -> Result<(Preamble, Vec<SpotCheck>)> {
        // The free memory is read once, before the labels take their share of it.
        let memory = self.request.memory();
        let require_fit = |label_bytes| {
            self.require_room(self.table_bytes(label_bytes))?;
            admit(memory, self.memory(label_bytes))
        };
        let threads = self.workers.count();
        let arrays = self.workers.install(|| self.plan.make(threads, &require_fit, progress))?;
        let mut preamble =
            Preamble { header: self.bare.header.clone(), arrays: self.bare.arrays.clone() };
        arrays.into_iter().for_each(|array| preamble.push(Arc::new(array)));
        self.require_room(preamble.bytes())?;
        Ok((preamble, spot_checks(&self.request)?))
    }
}

impl LayoutBuild for LandmarkBuild {
    /// Until the labels are made, it goes by their sample.
    fn estimate(&self) -> Estimate {
        let (bytes, making_seconds) = match self.made.get() {
            Some((preamble, _)) => (preamble.bytes(), 0.0),
            None => {
                let seconds = self.plan.seconds() / self.workers.at_once() as f64;
                (self.table_bytes(self.plan.bytes()), seconds)
            }
        };
        Estimate {
            bytes,
            memory: self.memory(self.plan.bytes()),
            time: Duration::from_secs_f64(making_seconds + DISK_SECONDS_PER_BYTE * bytes as f64),
            kernel: self.kernel().0,
            storage: Storage::Landmarks,
            grows_with_pairs: false,
        }
    }

    fn workers(&self) -> &Workers {
        &self.workers
    }

    /// Most entries come from searches that take many hubs side by side, a level at a time.
    fn kernel(&self) -> (Kernel, SimdLevel) {
        (Kernel::Levels, self.request.simd)
    }

    /// A dry run gets no labels, since it must also tell the cost of labels that do not fit.
    fn preamble(&self, progress: &dyn Progress) -> Result<&Preamble> {
        if self.request.sampling.is_dry_run {
            return Ok(&self.bare);
        } else if let Some((preamble, _)) = self.made.get() {
            return Ok(preamble);
        }
        let made = self.make(progress)?;
        Ok(&self.made.get_or_init(|| made).0)
    }

    fn tasks(&self) -> Option<&dyn Tasks> {
        None
    }

    fn spot_checks(&self) -> &[SpotCheck] {
        self.made.get().map_or(&[], |(_, spot_checks)| spot_checks)
    }
}

fn stored_arcs(graph: &Graph) -> Option<&Adjacency> {
    if let Links::Edges(arcs) = graph.links() { Some(arcs) } else { None }
}

/// The refusal of a request that does not suit landmarks.
fn unsuited(request: &Request) -> Error {
    let [auto, search] = ["auto", "search"].map(|layout| Setting::to("layout", layout));
    if request.contents.subject.rules().is_some() {
        let cause = "landmarks are for a graph, and not for the number line";
        return Error::advised(cause, "use {}", [auto]);
    }
    let cause = "landmarks are for a graph whose edges all cost the same, and more than 0";
    Error::advised(cause, "use {} or {}", [auto, search])
}

/// Refuses landmarks that `need` more bytes than `limit`.
fn admit(limit: Limit, need: u64) -> Result<()> {
    limit.admit("the landmarks", need, |_| {
        let search = Setting::to("layout", "search");
        match limit {
            Limit::Size(_) => Remedy::new(
                "use {}, which stores only the graph, or raise {}",
                [search, Setting::Named("size_limit")],
            ),
            _ => Remedy::new("use {}, which stores only the graph", [search]),
        }
    })
}

/// A plain search from the source with the most arcs, and one back from its farthest target.
fn spot_checks(Request { contents, graph, .. }: &Request) -> Result<Vec<SpotCheck>> {
    let [sources, targets] = &contents.sides;
    let source = sources.iter().max_by_key(|&node| graph.successors(node).count()).unwrap_or(0);
    let mut search = PlainSearch::new(graph);
    let row = search.row(source);
    let forward = SpotCheck::of_row(contents, source, false, row)?;
    let distance =
        |&node: &u32| Some(row[node as usize]).filter(|it| it.is_reachable()).map(|it| it.distance);
    let target = targets.iter().max_by_key(distance).unwrap_or(0);
    search = PlainSearch::new(&graph.reversed());
    Ok(vec![forward, SpotCheck::of_row(contents, target, true, search.row(target))?])
}
