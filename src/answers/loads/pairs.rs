//! One pair at a time, by breadth-first searches from both ends. All arcs must cost the same.
//!
//! The side with fewer arcs grows a level, until a level meets the other side. Every fastest route
//! passes exactly one of the nodes where they meet. So the pair's trips are shared among those
//! nodes by their ways, and each side hands them back as Brandes' algorithm does. In a small world
//! the two sides stay far smaller than the graph.

use super::search::{RouteTree, sources_per_task};
use super::tasks::{Job, Spreader, Sums, Tasks, add_turned, arcs_of};
use super::trips::Trips;
use super::ways::Ways;
use crate::error::Result;
use crate::graph::Adjacency;
use crate::support::progress::Progress;

/// Spreads all trips. The pairs of one source are expected to take `steps`.
pub(super) fn spread(job: &Job, steps: usize) -> Result<Sums> {
    let [forward, backward] = [job.graph, &job.reversed].map(arcs_of);
    let tasks = Tasks {
        sources: &job.trips.sources,
        batch: 1,
        batches_per_task: sources_per_task(job, steps),
        // The side of the target loads the reversed arcs, which come second.
        arcs: forward.arcs() + backward.arcs(),
        spreader_bytes: 2 * RouteTree::bytes(job.graph),
    };
    let mut sums = job.run(tasks, &|| Box::new(PairSearch::new(job)))?;
    let turned = sums.arcs.split_off(forward.arcs());
    add_turned(backward, &turned, forward, &mut sums.arcs);
    Ok(sums)
}

/// Each array has the side of the source, and then that of the target.
pub(super) struct PairSearch<'a> {
    trips: &'a Trips,
    progress: &'a dyn Progress,
    arcs: [&'a Adjacency; 2],
    trees: [RouteTree<'a>; 2],
    /// The nodes where the sides have met, each with the pair's ways through it.
    meetings: Vec<(u32, Ways)>,
}

impl<'a> PairSearch<'a> {
    pub fn new(job: &'a Job) -> Self {
        let arcs = [job.graph, &job.reversed].map(arcs_of);
        let trees = arcs.map(RouteTree::new);
        Self { trips: job.trips, progress: job.progress, arcs, trees, meetings: Vec::new() }
    }

    /// How many nodes and arcs the search for a pair scans.
    pub fn trial(&mut self, source: u32, target: u32) -> usize {
        self.trees.iter_mut().for_each(|tree| tree.steps = 0);
        self.meet([source, target]);
        self.trees.iter().map(|tree| tree.steps).sum()
    }

    /// Sets the `meetings` of two different nodes. There are none if there is no route.
    fn meet(&mut self, ends: [u32; 2]) {
        let Self { arcs, trees, meetings, .. } = self;
        meetings.clear();
        let degree = |side: usize, node: u32| arcs[side].heads_of(node).len();
        // Where each side's last level starts, and how many arcs leave that level.
        let (mut firsts, mut leaving) = ([0; 2], [0, 1].map(|side| degree(side, ends[side])));
        trees.iter_mut().zip(ends).for_each(|(tree, end)| tree.restart(end));
        while meetings.is_empty() && !leaving.contains(&0) {
            let side = usize::from(leaving[1] < leaving[0]);
            let next = trees[side].settled.len();
            trees[side].grow_level(std::mem::replace(&mut firsts[side], next));
            leaving[side] = 0;
            for &node in &trees[side].settled[next..] {
                leaving[side] += degree(side, node);
                if let (Some(first), Some(second)) = (trees[0].ways(node), trees[1].ways(node)) {
                    meetings.push((node, first.times(second)));
                }
            }
        }
    }

    fn load(&mut self, ends: [u32; 2], trips: f64, sums: &mut Sums) {
        self.meet(ends);
        let Some(all_ways) = self.meetings.iter().map(|it| it.1).reduce(Ways::plus) else {
            sums.unrouted += trips;
            return;
        };
        sums.routed += trips;
        let (forward, backward) = sums.arcs.split_at_mut(self.arcs[0].arcs());
        // Each side sees the trips as ending where the sides meet, so neither loads those nodes.
        self.meetings.sort_unstable_by_key(|&(node, _)| node);
        let share = |ways: Ways| trips * ways.share_of(all_ways);
        for &(node, ways) in self.meetings.iter().filter(|it| !ends.contains(&it.0)) {
            sums.nodes[node as usize] += share(ways);
        }
        let ending = |node: u32| {
            let place = self.meetings.binary_search_by_key(&node, |it| it.0);
            place.map_or(0.0, |place| share(self.meetings[place].1))
        };
        for (tree, arcs) in self.trees.iter_mut().zip([forward, backward]) {
            tree.hand_back(ending, arcs, &mut sums.nodes);
        }
    }
}

impl Spreader for PairSearch<'_> {
    fn spread(&mut self, sources: &[u32], sums: &mut Sums) -> Result<()> {
        let (even_targets, each) = self.trips.even();
        for &source in sources {
            let even = even_targets.iter().filter(|&&it| it != source).map(|&it| (it, each));
            for (target, trips) in even.chain(self.trips.listed_from(source).iter().copied()) {
                self.load([source, target], trips, sums);
                self.progress.step(0)?;
            }
        }
        Ok(())
    }
}
