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
        if self.tree.is_none() && most_hubs > self.hopeless_hubs {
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
        let most_hubs = Self::worthwhile_hubs(contents, graph);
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
