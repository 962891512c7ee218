//! The shortcuts that fastest routes use, with their ways.
//!
//! `labels` orders the nodes, and finds the cost of each shortcut between a node and an ancestor.
//! Every route is one chain of shortcuts that first goes up the tree and then down. Three steps
//! follow here:
//!
//! 1. From the roots down, each shortcut is compared with the true distance between its ends, and
//!    is dropped if it is slower. That is the perfect customisation of Dibbelt, Strasser and Wagner
//!    (2016), except that a tie is kept.
//! 2. From the leaves up, each shortcut gets its ways: one for an arc that ties with it, and those
//!    of each *triangle*, which is two shortcuts that meet at a lower node and tie with it.
//! 3. When the sweeps have loaded the shortcuts, step 2 is run backwards to load the arcs.

use std::ops::Range;
use std::sync::Arc;

use super::lanes::{MOST_WAYS, too_many_ways};
use super::tasks::{Job, Sums, arcs_of};
use super::ties::{FreeArcs, Slack};
use crate::error::{Error, Limit, Remedy, Result};
use crate::graph::{Adjacency, Graph};
use crate::labels::{EliminationTree, UpwardGraph};
use crate::search::SimdLevel;
use crate::support::progress::Progress;

/// The directions of a shortcut: from a node up to its ancestor, or down from the ancestor.
pub(super) const UP: usize = 0;
pub(super) const DOWN: usize = 1;
pub(super) const NO_PARENT: u32 = u32::MAX;
/// A loop over the nodes asks whether to stop after this many.
const NODES_PER_CHECK: usize = 256;

/// The fastest routes between a node and one of its ancestors that pass only lower nodes.
#[derive(Clone, Copy)]
pub(super) struct Shortcut {
    /// It is below 2^63.
    pub cost: u64,
    pub ways: f64,
    /// The position and the depth of the ancestor.
    pub ancestor: u32,
    pub depth: u16,
}

/// Nodes go by their position in the elimination tree, where every subtree is a range.
pub(super) struct Hierarchy {
    /// The graph whose costs the shortcuts have.
    graph: Graph,
    pub slack: Slack,
    /// The position of each of the graph's nodes.
    pub positions: Vec<u32>,
    pub parents: Vec<u32>,
    pub depths: Vec<u16>,
    /// How many nodes each subtree has.
    pub sizes: Vec<u32>,
    /// The number of different depths.
    pub height: usize,
    /// For each direction, where each node's shortcuts start. They come by rising depth. In an
    /// undirected graph both directions have the same shortcuts.
    starts: [Vec<usize>; 2],
    pub shortcuts: Vec<Shortcut>,
}

fn unsuited(need: &'static str) -> Error {
    Error::Unsuited { kernel: "sweep", need }
}

/// The job's graph, with costs by which every cycle is slower than no step at all.
///
/// Where free arcs form a cycle they cost 1, and all other costs are multiplied by more than the
/// free arcs of any route. The fastest routes are then those that count.
fn without_free_cycles(job: &Job) -> Result<Graph> {
    if !matches!(job.ties.free_arcs, FreeArcs::Cyclic) {
        return Ok(job.graph.clone());
    }
    let arcs = arcs_of(job.graph);
    let factor = 1 + arcs.all().filter(|arc| arc.2 == 0).count().min(arcs.nodes()) as u64;
    let fits = (arcs.longest_route() + 1) * u128::from(factor) <= i64::MAX as u128;
    if !fits || !job.ties.slack.is_exact() {
        return Err(unsuited("costs with fewer digits, where free edges form a cycle"));
    }
    let costs = arcs.costs.iter().map(|&cost| (cost * factor).max(1)).collect();
    let arcs = Adjacency { starts: arcs.starts.clone(), heads: arcs.heads.clone(), costs };
    let both: [Arc<Adjacency>; 2] = arcs.with_reverse(job.graph.is_undirected())?;
    Ok(Graph::of_edges(both, false))
}

impl Hierarchy {
    /// Fails as unsuited if a node would have more than `most_hubs` ancestors on average.
    pub fn new(job: &Job, most_hubs: u32) -> Result<Self> {
        let (graph, progress) = (without_free_cycles(job)?, job.progress);
        let upward = job.workers.install(|| {
            let tree = EliminationTree::new(&graph, most_hubs, progress)?;
            let tree = tree.ok_or_else(|| unsuited("a graph with small separators"))?;
            UpwardGraph::new(&graph, tree, SimdLevel::best().level(), progress)
        })?;
        let mut hierarchy = Self::of_fastest(graph, job.ties.slack, upward, progress)?;
        hierarchy.count_ways(progress)?;
        Ok(hierarchy)
    }

    /// Step 1: keeps the shortcuts of `upward` that no route beats.
    fn of_fastest(
        graph: Graph,
        slack: Slack,
        upward: UpwardGraph,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let UpwardGraph { positions, depths, sizes, starts, ancestor_depths, costs } = upward;
        let height = depths.iter().max().map_or(0, |&depth| usize::from(depth) + 1);
        let remedy = |_| Remedy::new("use a machine with more memory", []);
        let need = height * height * size_of::<u64>() + 2 * costs.len() * size_of::<Shortcut>();
        Limit::admit_memory("the shortcuts", need as u64, remedy)?;
        // For the current node's ancestor at each depth: its position, and its true distances to
        // and from the higher ancestors with which it has a shortcut.
        let mut ancestors = vec![NO_PARENT; height];
        let mut distances = Vec::from_iter((0..height).map(|depth| vec![[0u64; 2]; depth]));
        let mut fastest: Vec<[u64; 2]> = Vec::new();
        let mut parents = Vec::with_capacity(depths.len());
        let mut kept: [Vec<Shortcut>; 2] = [Vec::new(), Vec::new()];
        let mut kept_starts = [vec![0], vec![0]];
        let directions = if graph.is_undirected() { UP..DOWN } else { UP..DOWN + 1 };
        progress.start(depths.len() as u64);
        for (position, &depth) in depths.iter().enumerate() {
            let (depth, range) = (usize::from(depth), starts[position]..starts[position + 1]);
            parents.push(depth.checked_sub(1).map_or(NO_PARENT, |above| ancestors[above]));
            ancestors[depth] = position as u32;
            let (ends, costs) = (&ancestor_depths[range.clone()], &costs[range]);
            // A fastest route to an ancestor starts with a shortcut, and any two ancestors that
            // have a shortcut to this node have one between them.
            fastest.clear();
            fastest.extend_from_slice(costs);
            for (low, &[up, down]) in costs.iter().enumerate() {
                let (row, mut best) = (&distances[usize::from(ends[low])], [up, down]);
                for ((&end, cost), high) in ends[..low].iter().zip(costs).zip(&mut fastest) {
                    let [rising, falling] = row[usize::from(end)];
                    high[UP] = high[UP].min(up.saturating_add(rising));
                    high[DOWN] = high[DOWN].min(down.saturating_add(falling));
                    best[UP] = best[UP].min(cost[UP].saturating_add(falling));
                    best[DOWN] = best[DOWN].min(cost[DOWN].saturating_add(rising));
                }
                fastest[low] = best;
            }
            for ((&end, costs), &fastest) in ends.iter().zip(costs).zip(&fastest) {
                distances[depth][usize::from(end)] = fastest;
                for direction in directions.clone() {
                    let (cost, ancestor) = (costs[direction], ancestors[usize::from(end)]);
                    if cost <= slack.limit(fastest[direction]).min(i64::MAX as u64) {
                        kept[direction].push(Shortcut { cost, ways: 0.0, ancestor, depth: end });
                    }
                }
            }
            directions.clone().for_each(|it| kept_starts[it].push(kept[it].len()));
            check(position, progress)?;
        }
        kept_starts[DOWN] = match graph.is_undirected() {
            true => kept_starts[UP].clone(),
            false => kept_starts[DOWN].iter().map(|start| kept[UP].len() + start).collect(),
        };
        let [mut shortcuts, downward] = kept;
        shortcuts.extend(downward);
        let starts = kept_starts;
        Ok(Self { graph, slack, positions, parents, depths, sizes, height, starts, shortcuts })
    }

    /// Step 2: counts the ways of each shortcut.
    fn count_ways(&mut self, progress: &dyn Progress) -> Result<()> {
        let mut ways = vec![0.0; self.shortcuts.len()];
        self.for_each_fastest_arc(|_, shortcut| ways[shortcut] = 1.0);
        progress.start(self.depths.len() as u64);
        for middle in (0..self.depths.len()).rev() {
            self.for_each_triangle(middle, |first, second, whole| {
                ways[whole] += ways[first] * ways[second];
            });
            check(middle, progress)?;
        }
        if !ways.iter().all(|&ways| ways <= MOST_WAYS) {
            return Err(too_many_ways("sweep"));
        }
        self.shortcuts.iter_mut().zip(ways).for_each(|(shortcut, ways)| shortcut.ways = ways);
        Ok(())
    }

    /// Step 3: turns the `sums` of shortcuts and positions into those of the graph's arcs and
    /// nodes. An undirected edge gets the load of both directions on one of its arcs.
    pub fn unpack(&self, mut sums: Sums, progress: &dyn Progress) -> Result<Sums> {
        let (loads, ways) = (&mut sums.arcs, |shortcut: usize| self.shortcuts[shortcut].ways);
        progress.start(self.depths.len() as u64);
        for (middle, passing) in sums.nodes.iter_mut().enumerate() {
            self.for_each_triangle(middle, |first, second, whole| {
                if loads[whole] > 0.0 {
                    let flow = loads[whole] * (ways(first) * ways(second) / ways(whole));
                    loads[first] += flow;
                    loads[second] += flow;
                    *passing += flow;
                }
            });
            check(middle, progress)?;
        }
        let mut arcs = vec![0.0; arcs_of(&self.graph).arcs()];
        self.for_each_fastest_arc(|arc, shortcut| arcs[arc] = loads[shortcut] / ways(shortcut));
        let nodes = self.positions.iter().map(|&position| sums.nodes[position as usize]).collect();
        Ok(Sums { arcs, nodes, ..sums })
    }

    /// The least cost of an arc that is not free.
    pub fn least_cost(&self) -> u64 {
        let costs = arcs_of(&self.graph).costs.iter().copied();
        costs.filter(|&cost| cost > 0).min().unwrap_or(u64::MAX)
    }

    /// The indexes of the shortcuts of the node at `position`, in one direction.
    #[inline(always)]
    pub fn range(&self, position: usize, direction: usize) -> Range<usize> {
        self.starts[direction][position]..self.starts[direction][position + 1]
    }

    /// The shortcut from the position `from` to the position `to`, if it ties with `cost`.
    #[inline]
    fn tying(&self, from: u32, to: u32, cost: u64) -> Option<usize> {
        let range = self.range(from.max(to) as usize, if from > to { UP } else { DOWN });
        let own = &self.shortcuts[range.clone()];
        let place = own.binary_search_by_key(&from.min(to), |it| it.ancestor).ok()?;
        (cost <= self.slack.limit(own[place].cost)).then_some(range.start + place)
    }

    /// Visits each arc that is one of the ways of a shortcut, with that shortcut. Of an undirected
    /// edge it visits one arc.
    fn for_each_fastest_arc(&self, mut visit: impl FnMut(usize, usize)) {
        for (arc, (tail, head, cost)) in arcs_of(&self.graph).all().enumerate() {
            let [from, to] = [tail, head].map(|node| self.positions[node as usize]);
            if (tail < head || !self.graph.is_undirected())
                && let Some(shortcut) = self.tying(from, to, cost)
            {
                visit(arc, shortcut);
            }
        }
    }

    /// Visits each triangle at the position `middle`: the shortcut down to it, the shortcut up from
    /// it, and the shortcut that ties with the two. In an undirected graph it visits one direction.
    #[inline]
    fn for_each_triangle(&self, middle: usize, mut visit: impl FnMut(usize, usize, usize)) {
        let upward = self.range(middle, UP);
        for first in self.range(middle, DOWN) {
            let down = self.shortcuts[first];
            for second in upward.start..if self.graph.is_undirected() { first } else { upward.end }
            {
                let up = self.shortcuts[second];
                if let Some(whole) = self.tying(down.ancestor, up.ancestor, down.cost + up.cost) {
                    visit(first, second, whole);
                }
            }
        }
    }
}

/// Reports progress now and then in a loop over the positions, and fails if the job should stop.
fn check(position: usize, progress: &dyn Progress) -> Result<()> {
    let is_due = position.is_multiple_of(NODES_PER_CHECK);
    if is_due { progress.step(NODES_PER_CHECK as u64) } else { Ok(()) }
}
