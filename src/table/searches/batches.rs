//! Runs the kernels on a table's graph, from 64 origins at a time.
//!
//! A rectangle's *origins* are the nodes of the side that is searched from. A *batch* is 64 origins
//! with their answers for every node of the other side.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use crate::cells::Cell;
use crate::cells::lanes::{LaneRows, OwnedRows, SIDE};
use crate::error::{Limit, Remedy, Result, Setting};
use crate::graph::{Graph, Nodes, in_balls};
use crate::search::{
    Kernel, KernelChoice, KernelSet, RacingSearch, SearchSpace, SecondCostRows, SimdLevel,
};
use crate::support::buffer_pool::BufferPool;
use crate::support::lock::lock;
use crate::support::progress::Checkpoints;
use crate::support::workers::threads_here;
use crate::table::{SOURCES, Table, Wanted};

/// What a batch holds for each pair. Each has kernels of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fields {
    Distances,
    DistancesAndWays,
    SecondCosts,
}

impl Fields {
    pub fn of(wanted: Wanted) -> Self {
        match wanted {
            Wanted { second_costs: true, .. } => Self::SecondCosts,
            Wanted { ways: true, .. } => Self::DistancesAndWays,
            _ => Self::Distances,
        }
    }
}

/// How the batches will be read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    /// Each once, and in any order. Near origins then share a batch, which suits the kernels.
    Once,
    /// In pieces, one batch after another. The last few batches are kept.
    InTurn,
    /// In pieces that cut across all batches. Every batch is kept.
    Across,
}

/// A batch that some thread has begun. It ends as `None` if that thread's search fails.
type KeptBatch = Arc<OnceLock<Option<OwnedRows>>>;

pub(super) struct Batches<'a> {
    table: &'a Table,
    /// The sources and the targets, and which of them are the origins.
    pub sides: [Nodes; 2],
    pub origin_side: usize,
    pub reading: Reading,
    /// The origins' ranks in their side, in the order of the batches.
    order: OnceLock<Nodes>,
    /// For each of the [`Fields`], once it has been asked for.
    kernels: Mutex<[Option<Arc<Kernels>>; 3]>,
    /// By number and fields, the oldest first.
    kept: Mutex<VecDeque<((usize, Fields), KeptBatch)>>,
}

/// The kernels for some [`Fields`], and their searches that no thread is using.
struct Kernels {
    graph: Graph,
    set: Arc<KernelSet>,
    idle: BufferPool<RacingSearch>,
    idle_second_costs: BufferPool<SecondCostRows>,
}

/// The ranks of the `origins` of a side, in an order in which each `size` of them lie near each other.
pub(super) fn ranks_in_balls(
    table: &Table,
    origins: &Nodes,
    side: usize,
    size: usize,
) -> Result<Vec<u32>> {
    let graph = table.graph_counting(false)?.reversed_if(side != SOURCES);
    let ranks = Nodes::from(in_balls(&graph, origins, size)?).ranks_among(origins);
    Ok(ranks.into_iter().map(|rank| rank as u32).collect())
}

impl<'a> Batches<'a> {
    /// It reads nothing yet.
    pub fn new(table: &'a Table, sides: [Nodes; 2], origin_side: usize, reading: Reading) -> Self {
        let (order, kernels, kept) = (OnceLock::new(), Mutex::default(), Mutex::default());
        Self { table, sides, origin_side, reading, order, kernels, kept }
    }

    pub fn order(&self) -> &Nodes {
        let origins = &self.sides[self.origin_side];
        let near_together =
            || ranks_in_balls(self.table, origins, self.origin_side, SIDE).ok().map(Nodes::from);
        // Damage only leaves the origins as they are. It is reported when a batch is searched.
        self.order.get_or_init(|| {
            let may_reorder = self.reading == Reading::Once && origins.len() > SIDE;
            may_reorder.then(near_together).flatten().unwrap_or((0..origins.len() as u32).into())
        })
    }

    /// The places in [`Self::order`] of a batch's origins.
    pub fn places(&self, batch: usize) -> Range<u32> {
        (batch * SIDE) as u32..self.sides[self.origin_side].len().min((batch + 1) * SIDE) as u32
    }

    /// Gives `read` the answers of a batch: a lane for each origin, and a column for each node of
    /// the other side.
    pub fn read(
        &self,
        batch: usize,
        wanted: Wanted,
        read: &mut dyn FnMut(LaneRows) -> Result<()>,
    ) -> Result<()> {
        let fields = Fields::of(Wanted { ways: wanted.ways && self.table.has_counts(), ..wanted });
        if self.reading != Reading::Once {
            let (kept, is_new) = self.claim(batch, fields);
            if !is_new && kept.get().is_none() {
                self.search_ahead(batch, fields);
            }
            if let Some(rows) = kept.get_or_init(|| self.search_to_keep(batch, fields)) {
                return read(rows.as_rows());
            }
        }
        // A batch that could not be kept is searched again, for the sake of its error.
        self.search(batch, fields, read)
    }

    /// Searches a later batch that no thread has begun, in place of waiting for another thread.
    fn search_ahead(&self, batch: usize, fields: Fields) {
        let count = self.sides[self.origin_side].len().div_ceil(SIDE);
        for later in batch + 1..count.min(batch + threads_here()) {
            if let (kept, true) = self.claim(later, fields) {
                kept.get_or_init(|| self.search_to_keep(later, fields));
                return;
            }
        }
    }

    /// The place for a batch, and whether this call has made it.
    fn claim(&self, batch: usize, fields: Fields) -> (KeptBatch, bool) {
        let mut kept = lock(&self.kept);
        if let Some((_, found)) = kept.iter().find(|(key, _)| *key == (batch, fields)) {
            return (Arc::clone(found), false);
        }
        let is_alike = |(key, _): &((usize, Fields), KeptBatch)| key.1 == fields;
        if self.reading == Reading::InTurn
            && kept.iter().filter(|it| is_alike(it)).count() > threads_here()
            && let Some(oldest) = kept.iter().position(is_alike)
        {
            kept.remove(oldest);
        }
        let new = KeptBatch::default();
        kept.push_back(((batch, fields), Arc::clone(&new)));
        (new, true)
    }

    fn search_to_keep(&self, batch: usize, fields: Fields) -> Option<OwnedRows> {
        let (mut owned, columns) = (None, self.sides[1 - self.origin_side].len());
        let mut keep = |rows: LaneRows| {
            owned = Some(rows.copy(columns));
            Ok(())
        };
        self.search(batch, fields, &mut keep).ok().and(owned)
    }

    fn search(
        &self,
        batch: usize,
        fields: Fields,
        read: &mut dyn FnMut(LaneRows) -> Result<()>,
    ) -> Result<()> {
        let Kernels { graph, set, idle, idle_second_costs } = &*self.kernels(fields)?;
        let (places, columns) = (self.places(batch), set.space.targets.len() as u32);
        // Only the graph for `Fields::SecondCosts` has second costs.
        if let Some(mut rows) =
            idle_second_costs.take().or_else(|| SecondCostRows::new(graph, &set.space))
        {
            read(rows.find(places, columns, &Checkpoints)?)?;
            idle_second_costs.give(rows);
        } else {
            let plain_time = Duration::from_nanos(self.table.plain_search_nanos() as u64);
            let mut search = idle.take().unwrap_or_else(|| RacingSearch::new(set, plain_time));
            read(search.search(places, &Checkpoints)?)?;
            idle.give(search);
        }
        Ok(())
    }

    fn kernels(&self, fields: Fields) -> Result<Arc<Kernels>> {
        let known = &mut lock(&self.kernels)[fields as usize];
        let kernels = known.take().map_or_else(|| self.prepare(fields).map(Arc::new), Ok)?;
        Ok(Arc::clone(known.insert(kernels)))
    }

    fn prepare(&self, fields: Fields) -> Result<Kernels> {
        let graph = match fields {
            Fields::SecondCosts => self.table.graph_with_second_costs()?,
            _ => self.table.graph_counting(fields == Fields::DistancesAndWays)?,
        };
        let (mut sides, origins) = (self.sides.clone(), &self.sides[self.origin_side]);
        sides[self.origin_side] =
            Vec::from_iter(self.order().iter().map(|it| origins.at(it))).into();
        let is_transposed = self.origin_side != SOURCES;
        let space =
            Arc::new(SearchSpace::new(&graph, sides, is_transposed, SimdLevel::choose(None)?));

        let threads = threads_here().min(origins.len().div_ceil(SIDE)) as u64;
        let memory = Limit::of_memory();
        let kernel = if graph.has_second_costs() { Kernel::Queue } else { Kernel::Auto };
        let candidates = KernelChoice::Own(kernel).for_tiles(&space, memory.bytes() / threads)?;
        let thread_bytes = candidates.thread_bytes().max(SecondCostRows::bytes(&graph, &space));
        // Batches that are read in turn are kept: one for each thread, and one more.
        let batch_bytes =
            (size_of::<Cell>() * origins.len().min(SIDE) * space.targets.len()) as u64;
        let kept_bytes = u64::from(self.reading == Reading::InTurn) * (threads + 1) * batch_bytes;
        memory.admit("the searches", thread_bytes * threads + kept_bytes, |_| {
            let settings = ["threads", "sources", "targets"].map(Setting::Named);
            Remedy::new("lower {}, or narrow {} or {}", settings)
        })?;
        let set = Arc::new(candidates.prepare(&space)?);
        Ok(Kernels { graph, set, idle: BufferPool::new(), idle_second_costs: BufferPool::new() })
    }
}
