//! A build's plan: the layout and its tasks, as data. With the graph it decides every byte of the
//! table, so any range of the tasks can run anywhere, with any kernel.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::job::Job;
use super::request::{Estimate, Request};
use super::survey::Survey;
use crate::error::{Remedy, Result};
use crate::graph::{Graph, Nodes, in_balls};
use crate::lane_rows::SIDE;
use crate::support::limits::Limit;
use crate::support::memory;
use crate::support::progress::Progress;
use crate::table::tiles::Tiles;
use crate::table::{Contents, Storage};

/// The strips of tiles that an estimate goes by.
const SAMPLED_STRIPS: usize = 16;
/// With fewer lanes, the order of the columns hardly matters.
const LANES_WORTH_ORDERING: u32 = 8;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum TaskPlan {
    /// A task for each band.
    Runs(Survey),
    /// A task for each strip.
    Tiles(TilePlan),
    /// Labels are made whole in memory, and leave no task but writing them.
    Labels,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TilePlan {
    pub tiles: Tiles,
    /// The sources and the targets, in the order of their slots.
    pub slotted: [Nodes; 2],
}

impl TaskPlan {
    pub fn tasks(&self) -> u32 {
        match self {
            Self::Runs(survey) => survey.bands.band_count(),
            Self::Tiles(plan) => plan.tiles.strips(),
            Self::Labels => 0,
        }
    }
}

impl Request {
    /// Makes some of a plan's tasks ready to run, with a pool that has memory for them.
    pub(super) fn job(
        &self,
        plan: TaskPlan,
        tasks: Range<u32>,
        progress: &dyn Progress,
    ) -> Result<Job> {
        let job = match plan {
            TaskPlan::Runs(survey) => self.run_job(survey, tasks, Vec::new())?,
            TaskPlan::Tiles(plan) => self.tile_job(&plan, tasks, SAMPLED_STRIPS, progress)?,
            TaskPlan::Labels => self.label_job()?,
        };
        let Estimate { bytes, storage, .. } = job.estimate;
        self.require_size(bytes, storage == Storage::Tiles)?;
        // The finished table is mapped whole, to be checked.
        let smaller =
            |_| Remedy::new("raise the limit on the address space, or store fewer pairs", []);
        Limit::Memory(memory::addresses()).admit("mapping the table", bytes, smaller)?;
        Ok(job)
    }
}

/// The tiles of `contents`, which are searched from the smaller side.
pub(super) fn tiles_of(contents: &Contents, graph: &Graph) -> Tiles {
    let [sources, targets] = &contents.sides;
    let is_mirrored = graph.is_undirected() && sources.sorted() == targets.sorted();
    let lens = [sources.len() as u32, targets.len() as u32];
    Tiles::new(lens, targets.len() < sources.len(), is_mirrored)
}

impl TilePlan {
    /// Orders the nodes, on the current rayon pool.
    pub fn new(contents: &Contents, graph: &Graph) -> Self {
        let (tiles, [sources, targets]) = (tiles_of(contents, graph), &contents.sides);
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
            rayon::join(|| slot(graph, sources), || slot(&graph.reversed(), targets)).into()
        };
        Self { tiles, slotted }
    }
}
