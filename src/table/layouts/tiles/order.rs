//! Which tiles a table has, and which nodes share them.

use super::Tiles;
use crate::cells::lanes::SIDE;
use crate::error::Result;
use crate::graph::{Graph, Nodes, in_balls};
use crate::support::workers::join;
use crate::table::build::Request;

/// With fewer lanes than this, the order of the columns hardly changes the size.
const LANES_WORTH_ORDERING: u32 = 8;

/// Near nodes are put side by side, since their distances differ little and so pack into few bits.
#[derive(Clone, Debug)]
pub(crate) struct TileOrder {
    pub tiles: Tiles,
    /// The sources and the targets, in the order of their slots.
    pub slotted: [Nodes; 2],
}

impl Tiles {
    /// The tiles for a request. Searches start from its smaller side.
    pub fn of_request(request: &Request) -> Self {
        let [sources, targets] = &request.contents.sides;
        let lens = [sources.len() as u32, targets.len() as u32];
        let (is_transposed, is_mirrored) = (targets.len() < sources.len(), request.is_symmetric());
        Self::new(lens, is_transposed, is_mirrored, request.parts, request.graph.has_second_costs())
    }
}

impl TileOrder {
    /// Orders the nodes, on the current rayon pool.
    pub fn new(request: &Request) -> Result<Self> {
        let (graph, [sources, targets]) = (&request.graph, &request.contents.sides);
        let tiles = Tiles::of_request(request);
        let slot = |graph: &Graph, nodes: &Nodes| {
            if nodes.len() > SIDE && tiles.lanes >= LANES_WORTH_ORDERING {
                in_balls(graph, nodes, SIDE).map(Nodes::from)
            } else {
                Ok(nodes.sorted())
            }
        };
        let slotted = if tiles.is_mirrored {
            let both = slot(graph, sources)?;
            [both.clone(), both]
        } else {
            let (sources, targets) =
                join(|| slot(graph, sources), || slot(&graph.reversed(), targets));
            [sources?, targets?]
        };
        Ok(Self { tiles, slotted })
    }
}
