//! A build's plan: the layout and its tasks, as data. With the graph it decides every byte of the
//! table, so the tasks of any part can run anywhere, with any kernel.

use super::job::Job;
use super::request::{Estimate, Request};
use super::survey::Survey;
use crate::cells::lanes::SIDE;
use crate::error::{Remedy, Result};
use crate::graph::{Graph, Nodes, in_balls};
use crate::support::limits::Limit;
use crate::support::memory;
use crate::support::progress::Progress;
use crate::support::workers::join;
use crate::table::Storage;
use crate::table::tiles::Tiles;

/// About the header of a part of tiles or labels. That of runs is half as long.
const PART_HEADER_BYTES: u64 = 240;
/// About the memory of a graph and of its copies, for each node and arc.
const ARC_BYTES: u64 = 24;
/// With fewer lanes, the order of the columns hardly matters.
const LANES_WORTH_ORDERING: u32 = 8;

#[derive(Clone, Debug)]
pub(crate) enum TaskPlan {
    /// A task for each band.
    Runs(Survey),
    /// A task for each strip.
    Tiles(TilePlan),
    /// Labels are made whole in memory, and leave no task but writing them.
    Labels,
}

#[derive(Clone, Debug)]
pub(crate) struct TilePlan {
    pub tiles: Tiles,
    /// The sources and the targets, in the order of their slots.
    pub slotted: [Nodes; 2],
}

impl Request {
    /// Makes a plan's tasks ready to run, with a pool that has memory for them.
    pub(super) fn job(&self, plan: TaskPlan, progress: &dyn Progress) -> Result<Job> {
        let mut job = match plan {
            TaskPlan::Runs(survey) => self.run_job(survey, Vec::new())?,
            TaskPlan::Tiles(plan) => self.tile_job(&plan, progress)?,
            TaskPlan::Labels => self.label_job()?,
        };
        job.estimate.bytes += self.part_headers();
        if self.contents.subject.rules().is_none() {
            job.estimate.memory += ARC_BYTES * self.graph.arcs_per_search() as u64;
        }
        let Estimate { bytes, storage, .. } = job.estimate;
        self.require_size(bytes, storage == Storage::Tiles)?;
        // The finished table is mapped whole, to be checked.
        let advice = "raise the limit on the address space, or store fewer pairs";
        let smaller = |_| self.keeping_mirror(Remedy::new(advice, []));
        let wanted = job.wanted_estimate().bytes;
        Limit::Memory(memory::addresses()).admit("mapping the table", wanted, smaller)?;
        Ok(job)
    }

    /// What a folder takes beyond one file.
    pub(super) fn part_headers(&self) -> u64 {
        let each = if self.is_whole_line() { PART_HEADER_BYTES / 2 } else { PART_HEADER_BYTES };
        if self.parts > 1 { each * u64::from(self.parts) } else { 0 }
    }
}

/// The tiles of a request, which are searched from the smaller side.
pub(super) fn tiles_of(Request { contents, graph, parts, .. }: &Request) -> Tiles {
    let [sources, targets] = &contents.sides;
    let is_mirrored = graph.is_undirected() && sources.sorted() == targets.sorted();
    let lens = [sources.len() as u32, targets.len() as u32];
    Tiles::new(lens, targets.len() < sources.len(), is_mirrored, *parts)
}

impl TilePlan {
    /// Orders the nodes, on the current rayon pool.
    pub fn new(request @ Request { contents, graph, .. }: &Request) -> Self {
        let (tiles, [sources, targets]) = (tiles_of(request), &contents.sides);
        let slot = |graph: &Graph, nodes: &Nodes| {
            if nodes.len() > SIDE && tiles.lanes >= LANES_WORTH_ORDERING {
                Nodes::from(in_balls(graph, nodes, SIDE))
            } else {
                nodes.sorted()
            }
        };
        let slotted = if tiles.is_mirrored {
            let both = slot(graph, sources);
            [both.clone(), both]
        } else {
            join(|| slot(graph, sources), || slot(&graph.reversed(), targets)).into()
        };
        Self { tiles, slotted }
    }
}
