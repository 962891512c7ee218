//! Makes a graph's elimination tree and its hub labels at most once for a build.
//!
//! Three steps may need them: the choice of layout, the labels layout, and the kernel that reads
//! tiles off labels. A build that starts again without counts keeps the tree.

use std::sync::Arc;

use super::spot_check::SpotCheck;
use crate::error::Result;
use crate::graph::Graph;
use crate::labels::{EliminationTree, Labels};
use crate::search::{PlainSearch, SimdLevel};
use crate::support::progress::{Abortable, Progress};
use crate::table::Contents;

/// No labels are made that have more hubs than this for a node, on average.
pub(crate) const MOST_HUBS: u32 = 4096;
/// Labels are smaller than tiles only if the graph has at least this many nodes for each such hub.
const NODES_PER_HUB: u32 = 25;
/// Labels are quicker to make than tiles only up to this many hubs for each 64 sources. Searches
/// are far quicker where all costs are equal, so the limit is lower there.
const HUBS_PER_64_SOURCES: u32 = 512;
const HUBS_PER_64_SOURCES_AT_EQUAL_COSTS: u32 = 32;
/// Making any labels takes about as long as this many searches.
const FEWEST_SEARCHES: u32 = 32;
/// Where the limits above allow fewer hubs than this, labels are not tried.
const FEWEST_HUBS: u32 = 16;
pub(crate) const FEWEST_NODES_FOR_LABELS: u32 = NODES_PER_HUB * FEWEST_HUBS;

// Work is counted in steps of about a nanosecond, as in `EliminationTree::making_steps`.
/// What one source adds to the searches for tiles, for each node and for each arc. Routes of equal
/// costs are found by levels, where a source is one bit unless its ways are counted.
const SEARCH_STEPS: [f64; 2] = [4.5, 0.35];
const SEARCH_STEPS_AT_EQUAL_COSTS: [f64; 2] = [3.0, 0.05];
const SEARCH_STEPS_AT_EQUAL_COSTS_WITHOUT_WAYS: [f64; 2] = [1.9, 0.005];
/// What an attempt at a tree takes, for each node and for each arc.
const ORDERING_STEPS: [f64; 2] = [1500.0, 200.0];
/// Long labels are tried only if the searches would take this many times as long as the attempt.
const SEARCHES_PER_ATTEMPT: f64 = 4.0;
/// Long labels seldom take fewer steps than this for each hub, in each direction.
const STEPS_PER_HUB: f64 = 40.0;

#[derive(Clone, Default)]
pub(crate) struct LabelCache {
    /// The tree, and the limit on hubs under which it was found.
    tree: Option<(Arc<EliminationTree>, u32)>,
    /// The highest limit on hubs under which no tree was found.
    hopeless_hubs: u32,
    pub labels: Option<Arc<CheckedLabels>>,
}

/// Labels, and the plain searches that a table of them must agree with.
pub(crate) struct CheckedLabels {
    pub labels: Arc<Labels>,
    pub spot_checks: Vec<SpotCheck>,
}

impl LabelCache {
    /// What is still true for a build without counts.
    pub fn tree_alone(&self) -> Self {
        Self { labels: None, ..self.clone() }
    }

    /// The elimination tree, unless its labels would have over `most_hubs` hubs for a node. It runs
    /// on the current rayon pool.
    pub fn tree(
        &mut self,
        graph: &Graph,
        most_hubs: u32,
        progress: &dyn Progress,
    ) -> Result<Option<Arc<EliminationTree>>> {
        // A tree that was found under a higher limit may not be the one that this limit gives.
        let is_known = self.tree.as_ref().is_some_and(|(_, limit)| *limit <= most_hubs);
        if !is_known && most_hubs > self.hopeless_hubs {
            match EliminationTree::new(graph, most_hubs, progress)? {
                Some(tree) => self.tree = Some((Arc::new(tree), most_hubs)),
                None => self.hopeless_hubs = most_hubs,
            }
        }
        let found = self.tree.as_ref().filter(|(_, limit)| *limit <= most_hubs);
        Ok(found.map(|(tree, _)| Arc::clone(tree)))
    }

    /// The tree, if its labels are short enough to be smaller or quicker to make than tiles.
    pub fn tree_if_worthwhile(
        &mut self,
        contents: &Contents,
        graph: &Graph,
        progress: &dyn Progress,
    ) -> Result<Option<Arc<EliminationTree>>> {
        self.attempt(contents, graph, Self::worthwhile_hubs(contents, graph), progress)
    }

    /// The tree, if its labels might be quicker to make than the searches for tiles, however large
    /// they are.
    pub fn tree_if_searches_are_slow(
        &mut self,
        contents: &Contents,
        graph: &Graph,
        progress: &dyn Progress,
    ) -> Result<Option<Arc<EliminationTree>>> {
        let searching = Self::search_steps(contents, graph);
        if searching < SEARCHES_PER_ATTEMPT * steps_for(graph, ORDERING_STEPS) {
            return Ok(None);
        }
        let directions = if graph.is_undirected() { 1.0 } else { 2.0 };
        let most_hubs = searching / (directions * STEPS_PER_HUB * graph.positions() as f64);
        self.attempt(contents, graph, (most_hubs as u32).min(MOST_HUBS), progress)
    }

    /// An estimate of the work of making tiles by searches. It follows from the graph and its pairs
    /// alone.
    pub fn search_steps(contents: &Contents, graph: &Graph) -> f64 {
        let steps = match (graph.uniform_cost(), graph.has_counts()) {
            (None, _) => SEARCH_STEPS,
            (Some(_), true) => SEARCH_STEPS_AT_EQUAL_COSTS,
            (Some(_), false) => SEARCH_STEPS_AT_EQUAL_COSTS_WITHOUT_WAYS,
        };
        f64::from(contents.searches()) * steps_for(graph, steps)
    }

    /// [`Self::tree`], unless labels are of no use for these `contents` or under this limit.
    fn attempt(
        &mut self,
        contents: &Contents,
        graph: &Graph,
        most_hubs: u32,
        progress: &dyn Progress,
    ) -> Result<Option<Arc<EliminationTree>>> {
        let is_worth_trying = contents.subject.rules().is_none()
            && most_hubs >= FEWEST_HUBS
            && contents.searches() >= FEWEST_SEARCHES
            // Labels are read in place, and are stored in little-endian order.
            && cfg!(target_endian = "little");
        if is_worth_trying { self.tree(graph, most_hubs, progress) } else { Ok(None) }
    }

    /// The most hubs for a node with which labels could beat tiles.
    pub fn worthwhile_hubs(contents: &Contents, graph: &Graph) -> u32 {
        let per_64_sources = match graph.uniform_cost() {
            Some(_) => HUBS_PER_64_SOURCES_AT_EQUAL_COSTS,
            None => HUBS_PER_64_SOURCES,
        };
        let for_size = contents.subject.nodes() / NODES_PER_HUB;
        let for_time = per_64_sources.saturating_mul(contents.searches()) / 64;
        for_size.min(for_time).min(MOST_HUBS)
    }
}

fn steps_for(graph: &Graph, [per_node, per_arc]: [f64; 2]) -> f64 {
    per_node * graph.positions() as f64 + per_arc * graph.arcs_per_search() as f64
}

impl CheckedLabels {
    /// Makes the labels of `tree` on the current rayon pool. It fails early if a spot check finds
    /// ways that overflow.
    pub fn new(
        contents: &Contents,
        graph: &Graph,
        tree: &EliminationTree,
        simd: SimdLevel,
        progress: &dyn Progress,
    ) -> Result<Arc<Self>> {
        let progress = Abortable::new(progress);
        let (spot_checks, labels) = rayon::join(
            || spot_checks(contents, graph, tree).inspect_err(|_| progress.abort()),
            || Labels::new(graph, tree, simd.level(), &progress),
        );
        Ok(Arc::new(Self { spot_checks: spot_checks?, labels: Arc::new(labels?) }))
    }
}

/// A plain search from the deepest source, and one back from the target that this source has the
/// most ways to. If the ways of any pair overflow, they mostly do so in these two searches.
fn spot_checks(
    contents: &Contents,
    graph: &Graph,
    tree: &EliminationTree,
) -> Result<Vec<SpotCheck>> {
    let [sources, targets] = &contents.sides;
    let source = sources.iter().max_by_key(|&node| tree.depth(node)).unwrap_or(0);
    let mut queue = PlainSearch::new(graph);
    let row = queue.row(source);
    let forward = SpotCheck::of_row(contents, source, false, row)?;
    let ways_then_distance = |&node: &u32| (row[node as usize].ways, row[node as usize].distance);
    let target = targets.iter().max_by_key(ways_then_distance).unwrap_or(0);
    queue = PlainSearch::new(&graph.reversed());
    Ok(vec![forward, SpotCheck::of_row(contents, target, true, queue.row(target))?])
}
