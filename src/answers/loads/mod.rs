//! Spreads trips over the fastest routes, and sums them for each edge or node. With one trip for
//! each pair, those sums are the betweenness.
//!
//! Loads come from the table's graph alone, so the layout and the stored ways play no part.
//!
//! | File | Job |
//! |---|---|
//! | `demand`, `read` | The trips as a caller lists them, in memory or in a file |
//! | `trips` | The trips grouped by source |
//! | `ties` | Which routes are equally fast |
//! | `choice` | Which method runs |
//! | `search`, `ways` | Brandes' algorithm for one source. It serves any graph, and is the reference. |
//! | `pairs` | Two such searches that meet, for a few pairs in a small world |
//! | `levels` | Brandes' algorithm for a batch of sources, in a small world |
//! | `hierarchy`, `sweep` | A batch of sources over shortcuts, where separators are small |
//! | `lanes` | What the two methods for batches share |
//! | `tasks` | Runs a method on any number of threads, with the same sums |

mod choice;
mod demand;
mod hierarchy;
mod lanes;
mod levels;
mod pairs;
mod read;
mod search;
mod sweep;
mod tasks;
mod ties;
mod trips;
mod ways;

use std::ops::Range;
use std::sync::Arc;

pub use choice::LoadMethod;
pub use demand::Demand;
pub use read::{DemandFile, TripsColumn};

use super::write_columns;
use crate::error::{Error, Result, Setting};
use crate::formats::{Column, Format, Schema, Values};
use crate::graph::{Adjacency, Graph};
use crate::output::Output;
use crate::support::choice::Choice;
use crate::support::progress::Progress;
use crate::support::workers::Workers;
use crate::table::Table;
use tasks::{Job, Sums, add_turned, arcs_of};
use ties::Ties;
use trips::Trips;

/// A graph starts no thread if searches from all its nodes would visit at most this many nodes and
/// arcs, which takes a few milliseconds.
const TINY_STEPS: u64 = 1 << 19;

/// What gets a row of loads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadsBy {
    /// Each arc, or each edge of an undirected graph: `source`, `target` and `load`, and then
    /// `edge` if the table has edge ids.
    #[default]
    Edge,
    /// Each node: `node` and `load`. The trips that start or end at the node are left out.
    Node,
}

impl Choice for LoadsBy {
    const ALL: &[(&str, Self)] = &[("edge", Self::Edge), ("node", Self::Node)];
}

/// The trips on each edge or through each node, where a pair's trips are shared evenly among its
/// fastest routes.
///
/// ```
/// use hideseek::{Build, Demand, Loads, LoadsBy, Network, Output};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("loads.csv");
/// let square = Network::numbered(4, &[(0, 1, 1), (0, 2, 1), (1, 3, 1), (2, 3, 1)], true)?;
/// let table = Build { graph: Some(square), ..Build::default() }.in_memory(&())?;
/// let mut demand = Demand::default();
/// demand.push(table.node(0)?, table.node(3)?, 5.0)?;
/// let loads = Loads { demand: Some(demand), by: LoadsBy::Node, ..Loads::default() };
/// assert_eq!(loads.run(&table, Output::create(&path)?, &())?.trips, 5.0);
/// assert!(std::fs::read_to_string(&path)?.contains("\n1,2.5\n2,2.5\n"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Loads {
    /// The trips, of which [`Table::select`] may choose some. With `None`, each of the table's
    /// pairs has one trip, or half a trip in an undirected graph. That gives the betweenness.
    pub demand: Option<Demand>,
    /// What gets a row.
    pub by: LoadsBy,
    /// CSV, TSV, JSON Lines or Parquet.
    pub format: Format,
    /// Whether to leave a name as it is in CSV and TSV where a spreadsheet would run it.
    pub verbatim: bool,
    /// The number of threads, or `None` for one on each core. The loads do not depend on it.
    pub threads: Option<usize>,
    /// The method to use, or `None` for the one that is expected to be quickest.
    #[doc(hidden)]
    pub method: Option<LoadMethod>,
}

/// What became of the trips.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Loaded {
    /// The number of rows.
    pub rows: u64,
    /// The trips that had a route. A demand's trips from a node to itself are among them.
    pub trips: f64,
    /// The trips that had no route.
    pub unrouted_trips: f64,
    /// Whether every edge leads both ways, so that its row has the trips of both directions.
    pub is_undirected: bool,
    /// The method that was used.
    #[doc(hidden)]
    pub method: LoadMethod,
}

impl Loads {
    /// Writes the rows, and commits `output`.
    pub fn run(&self, table: &Table, output: Output, progress: &dyn Progress) -> Result<Loaded> {
        self.format.require_named_columns("loads")?;
        let workers = self.workers(table)?;
        let (rows, loaded) = self.rows(table, &workers, progress)?;
        let columns = |range| rows.columns(table, range);
        let schema = Schema::new(table, self.format, columns(0..0)?, self.verbatim);
        write_columns(&schema, rows.loads.len(), columns, &workers, output, progress)?;
        Ok(loaded)
    }

    /// The same rows in memory.
    #[doc(hidden)]
    pub fn columns(&self, table: &Table, progress: &dyn Progress) -> Result<(Vec<Column>, Loaded)> {
        let (rows, loaded) = self.rows(table, &self.workers(table)?, progress)?;
        Ok((table.while_unchanged(|| rows.columns(table, 0..rows.loads.len()))?, loaded))
    }

    /// Whether the graph is so small that its loads are worked out on the calling thread.
    #[doc(hidden)]
    pub fn is_tiny(table: &Table) -> bool {
        let nodes = u64::from(table.nodes());
        nodes.saturating_mul(nodes + table.arcs()) <= TINY_STEPS
    }

    /// Fails for a table of the number line, which has no loads.
    #[doc(hidden)]
    pub fn require_graph(table: &Table) -> Result<()> {
        if table.is_graph() {
            return Ok(());
        }
        let cause = "loads need a graph, and this table is of the number line, \
                     whose routes may pass positions beyond it";
        Err(Error::advised(cause, "build a table with {}", [Setting::Named("graph")]))
    }

    fn workers(&self, table: &Table) -> Result<Workers> {
        Workers::new(self.threads, Self::is_tiny(table) && self.method != Some(LoadMethod::Sweep))
    }

    fn rows(
        &self,
        table: &Table,
        workers: &Workers,
        progress: &dyn Progress,
    ) -> Result<(Rows, Loaded)> {
        Self::require_graph(table)?;
        let (graph, trips) = table.while_unchanged(|| {
            let graph = graph_of(table)?;
            Trips::new(table, &graph, self.demand.as_ref()).map(|trips| (graph, trips))
        })?;

        let reversed = graph.reversed();
        let searched = if trips.is_turned { &reversed } else { &graph };
        let ties = Ties::new(table, arcs_of(searched));
        let job = Job::new(searched, &ties, &trips, self.by, workers, progress);
        let (mut sums, method) = choice::spread(&job, self.method)?;
        if trips.is_turned && !graph.is_undirected() {
            let turned = std::mem::replace(&mut sums.arcs, vec![0.0; arcs_of(&graph).arcs()]);
            add_turned(arcs_of(&reversed), &turned, arcs_of(&graph), &mut sums.arcs);
        }
        let [routed, unrouted_trips] = trips.outcome(&sums);
        let rows = Rows::new(self.by, &graph, sums);
        let loaded = Loaded {
            rows: rows.loads.len() as u64,
            trips: routed,
            unrouted_trips,
            is_undirected: graph.is_undirected(),
            method,
        };
        Ok((rows, loaded))
    }
}

/// The table's graph. It is directed if the two directions of some edge have different ids, even
/// where their costs agree, so that each id gets a row.
fn graph_of(table: &Table) -> Result<Graph> {
    let graph = table.graph_counting(false)?;
    if graph.is_undirected() && table.has_edge_ids() {
        for (tail, head, _) in arcs_of(&graph).all().filter(|(tail, head, _)| tail < head) {
            if table.edge_id(tail, head)? != table.edge_id(head, tail)? {
                let both_ways = [(); 2].map(|()| Arc::new(arcs_of(&graph).clone()));
                return Ok(Graph::of_edges(both_ways, false));
            }
        }
    }
    Ok(graph)
}

/// The numbers of a result, from which any range of its rows can be made.
struct Rows {
    /// The two ends of each row's edge, or `None` where the rows are the nodes in their order.
    edges: Option<Vec<(u32, u32)>>,
    loads: Vec<f64>,
}

impl Rows {
    fn new(by: LoadsBy, graph: &Graph, sums: Sums) -> Self {
        if by == LoadsBy::Node {
            return Self { edges: None, loads: sums.nodes };
        }
        let (arcs, mut loads): (&Adjacency, _) = (arcs_of(graph), sums.arcs);
        if graph.is_undirected() {
            add_turned(arcs, &loads.clone(), arcs, &mut loads);
        }
        let rows = arcs.all().zip(loads).map(|((tail, head, _), load)| ((tail, head), load));
        let (edges, loads) =
            rows.filter(|((tail, head), _)| tail < head || !graph.is_undirected()).unzip();
        Self { edges: Some(edges), loads }
    }

    fn columns(&self, table: &Table, rows: Range<usize>) -> Result<Vec<Column>> {
        let loads = Column::new("load", Values::Floats(self.loads[rows.clone()].to_vec()));
        let Some(edges) = &self.edges else {
            let nodes = rows.map(|node| node as u32).collect();
            return Ok(vec![Column::new("node", Values::Nodes(nodes)), loads]);
        };
        let edges = &edges[rows];
        let (sources, targets) = edges.iter().copied().unzip();
        let mut columns = vec![
            Column::new("source", Values::Nodes(sources)),
            Column::new("target", Values::Nodes(targets)),
            loads,
        ];
        if table.has_edge_ids() {
            columns.push(Column::new("edge", table.edge_id_values(edges)?));
        }
        Ok(columns)
    }
}
