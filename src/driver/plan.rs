//! A build's plan: the layout and its tasks, as data. With the graph it decides every byte of the
//! table, so any range of the tasks can run anywhere, with any kernel.

use serde::{Deserialize, Serialize};

use super::survey::Survey;
use crate::graph::{Graph, Nodes, in_balls};
use crate::lane_rows::SIDE;
use crate::table::Contents;
use crate::table::tiles::Tiles;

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
