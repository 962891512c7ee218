//! Finds the least second cost among the fastest routes, whichever kernel finds the distances.

mod levels;
mod plain;

use std::ops::Range;
use std::sync::Arc;

use levels::LevelSearch;
pub(crate) use plain::SecondCostSearch;

use super::SearchSpace;
use super::labelled::by_position;
use crate::cells::lanes::{Column, LaneCells, LaneRows, SIDE};
use crate::error::Result;
use crate::graph::Graph;
use crate::labels::Labels;
use crate::support::progress::Progress;

/// About the memory that a search takes for each node, beside its columns.
const NODE_BYTES: usize = 32;
/// A search by levels needs a column for every node. That pays from this many sources on.
const FEWEST_SOURCES_FOR_LEVELS: usize = 16;
/// It may take this many columns beyond those of the targets.
const MOST_EXTRA_COLUMNS: usize = 1 << 19;
/// How many targets are read off labels between two checks for cancellation.
const TARGETS_PER_CHECK: usize = 1 << 14;

/// Finds the second costs for strips of tiles.
pub(crate) struct SecondCostRows {
    space: Arc<SearchSpace>,
    method: Method,
    cells: LaneCells<u64>,
}

enum Method {
    /// The build has made labels, and the second costs are read off those.
    Labels(Arc<Labels>),
    Levels(LevelSearch),
    Plain(Box<SecondCostSearch>),
}

/// Whether to search `graph` by levels.
fn suits_levels(graph: &Graph, space: &SearchSpace) -> bool {
    space.labels.is_none()
        && space.sources.len() >= FEWEST_SOURCES_FOR_LEVELS
        && graph.positions() <= space.targets.len() + MOST_EXTRA_COLUMNS
        && graph.uniform_cost().is_some()
}

fn column_count(graph: &Graph, space: &SearchSpace) -> usize {
    if suits_levels(graph, space) { graph.positions() } else { space.targets.len() }
}

impl SecondCostRows {
    /// `graph` is the table's own, with all its arcs and not reversed. It is `None` unless that
    /// graph has second costs.
    pub fn new(graph: &Graph, space: &Arc<SearchSpace>) -> Option<Self> {
        let graph = graph.reversed_if(space.is_transposed);
        let second_arcs = graph.second_costs(0)?;
        let method = match &space.labels {
            Some(labels) => Method::Labels(Arc::clone(labels)),
            None if suits_levels(&graph, space) => {
                Method::Levels(LevelSearch::new(second_arcs, &space.targets))
            }
            None => Method::Plain(Box::new(SecondCostSearch::new(&graph)?)),
        };
        let mut cells = LaneCells::new(column_count(&graph, space), false);
        cells.is_touched.fill(true);
        Some(Self { space: Arc::clone(space), method, cells })
    }

    /// About the memory that one takes.
    pub fn bytes(graph: &Graph, space: &SearchSpace) -> u64 {
        let columns = size_of::<Column<u64>>() * column_count(graph, space);
        if graph.has_second_costs() { (columns + NODE_BYTES * graph.positions()) as u64 } else { 0 }
    }

    /// The second costs from the sources at `ranks` to the first `columns` targets, in place of
    /// their distances.
    pub fn find(
        &mut self,
        ranks: Range<u32>,
        columns: u32,
        progress: &dyn Progress,
    ) -> Result<LaneRows<'_>> {
        let (space, cells) = (&*self.space, &mut *self.cells.distances);
        let (sources, targets) = (space.sources.slice(ranks), space.targets.slice(0..columns));
        match &mut self.method {
            Method::Labels(labels) => {
                let reader = labels.second_cost_reader(space.level());
                let (side, sources) = (space.is_transposed.into(), Vec::from_iter(sources.iter()));
                let (targets, columns) = by_position(&reader.labels, &targets)?;
                reader.columns((side, &sources), &targets, &mut |index, costs| {
                    cells[columns[index]].0[..costs.len()].copy_from_slice(costs);
                    if index % TARGETS_PER_CHECK == 0 { progress.step(0) } else { Ok(()) }
                })?;
            }
            Method::Levels(search) => search.run(&sources, cells),
            Method::Plain(search) => {
                for (lane, source) in sources.iter().enumerate() {
                    progress.step(0)?;
                    search.run(source);
                    for (column, target) in cells.iter_mut().zip(targets.iter()) {
                        column.0[lane % SIDE] = search.second_costs[target as usize];
                    }
                }
            }
        }
        Ok(LaneRows::U64(&self.cells))
    }
}
