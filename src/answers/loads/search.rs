//! Brandes' algorithm (2001), one source at a time.
//!
//! A search from the source counts each node's ways, and notes the arcs by which they arrive. It
//! stops once the source's targets are settled. The nodes are then taken in reverse. Each hands its
//! *flow*, which is its own trips and those that pass through it, back along the noted arcs in
//! proportion to their ways.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::mem::take;

use super::tasks::{Job, Spreader, Sums, Tasks, arcs_of};
use super::ties::{FreeArcs, Ties};
use super::trips::Trips;
use super::ways::Ways;
use crate::error::Result;
use crate::graph::{Adjacency, Graph};
use crate::search::RadixHeap;

/// A task's searches take about this many steps for each sum that the task adds to the total.
const STEPS_PER_SUM: usize = 8;
const UNREACHED: u64 = u64::MAX;
const NO_LINK: u32 = u32::MAX;

/// Spreads all trips. One source is expected to take `steps`.
pub(super) fn spread(job: &Job, steps: usize) -> Result<Sums> {
    let tasks = Tasks {
        sources: &job.trips.sources,
        batch: 1,
        batches_per_task: sources_per_task(job, steps),
        arcs: arcs_of(job.graph).arcs(),
        spreader_bytes: RouteTree::bytes(job.graph),
    };
    job.run(tasks, &|| Box::new(SourceSearch::new(job)))
}

/// How many sources make a task, if each takes `steps`.
pub(super) fn sources_per_task(job: &Job, steps: usize) -> usize {
    // Handing a task to a thread takes about as long as adding this many sums.
    const LEAST_SUMS: usize = 1 << 12;
    (STEPS_PER_SUM * job.graph.arcs_per_search().max(LEAST_SUMS)).div_ceil(steps.max(1))
}

/// What a search knows of a node.
#[derive(Clone, Copy)]
struct NodeState {
    distance: u64,
    ways: Ways,
    /// The latest of the links by which the ways arrive.
    last_link: u32,
    /// The free arcs on each of the routes. They are counted only where they form a cycle.
    free_arcs: u32,
    is_settled: bool,
}

/// The last arc of some fastest routes to a node.
#[derive(Clone, Copy)]
struct Link {
    tail: u32,
    arc: u32,
    /// The link to the same node that was found before this one.
    previous: u32,
}

/// The fastest routes from one source, as far as they have been searched.
pub(super) struct RouteTree<'a> {
    arcs: &'a Adjacency,
    labels: Vec<NodeState>,
    links: Vec<Link>,
    /// The nodes whose ways are final. A node comes after all nodes on its routes.
    pub settled: Vec<u32>,
    /// The nodes that Dijkstra's search has labelled, settled or not.
    reached: Vec<u32>,
    /// The trips that have yet to be handed back from each node.
    flows: Vec<f64>,
    /// How many nodes and arcs have been scanned.
    pub steps: usize,
}

impl<'a> RouteTree<'a> {
    const BLANK: NodeState = NodeState {
        distance: UNREACHED,
        ways: Ways::ONE,
        last_link: NO_LINK,
        free_arcs: 0,
        is_settled: false,
    };

    pub fn new(arcs: &'a Adjacency) -> Self {
        Self {
            arcs,
            labels: vec![Self::BLANK; arcs.nodes()],
            links: Vec::new(),
            settled: Vec::new(),
            reached: Vec::new(),
            flows: vec![0.0; arcs.nodes()],
            steps: 0,
        }
    }

    /// About the most memory that a search of `graph` takes.
    pub fn bytes(graph: &Graph) -> usize {
        2 * size_of::<NodeState>() * graph.positions()
            + size_of::<Link>() * arcs_of(graph).arcs() / 2
    }

    /// Forgets the last search, and settles `source`.
    pub fn restart(&mut self, source: u32) {
        let labelled = if self.reached.is_empty() { &self.settled } else { &self.reached };
        labelled.iter().for_each(|&node| self.labels[node as usize] = Self::BLANK);
        self.reached.clear();
        self.links.clear();
        self.settled.clear();
        self.settled.push(source);
        self.labels[source as usize] = NodeState { distance: 0, is_settled: true, ..Self::BLANK };
    }

    /// The ways to `node`, if it is settled.
    #[inline]
    pub fn ways(&self, node: u32) -> Option<Ways> {
        let label = &self.labels[node as usize];
        label.is_settled.then_some(label.ways)
    }

    /// Settles the next level of a breadth-first search, whose last level is `settled[first..]`.
    /// Distances count arcs here, so all arcs must cost the same.
    pub fn grow_level(&mut self, first: usize) {
        let Self { arcs, labels, links, settled, steps, .. } = self;
        let labels = &mut labels[..];
        for place in first..settled.len() {
            let tail = settled[place];
            let (distance, ways) = (labels[tail as usize].distance + 1, labels[tail as usize].ways);
            let heads = arcs.heads_of(tail);
            *steps += 1 + heads.len();
            for (&head, arc) in heads.iter().zip(arcs.starts[tail as usize]..) {
                let label = &mut labels[head as usize];
                if label.distance < distance {
                    continue;
                } else if label.distance == distance {
                    label.ways = label.ways.plus(ways);
                } else {
                    (label.distance, label.ways, label.is_settled) = (distance, ways, true);
                    settled.push(head);
                }
                links.push(Link { tail, arc, previous: label.last_link });
                label.last_link = links.len() as u32 - 1;
            }
        }
    }

    /// The step of Dijkstra's search: offers the routes to `tail` to each of its successors.
    #[inline(always)]
    fn scan(&mut self, tail: u32, ties: &Ties, queue: &mut Queue) {
        let (own, slack) = (self.labels[tail as usize], ties.slack);
        let counts_free_arcs = matches!(ties.free_arcs, FreeArcs::Cyclic);
        self.steps += 1 + self.arcs.heads_of(tail).len();
        for ((head, cost), arc) in self.arcs.of(tail).zip(self.arcs.starts[tail as usize]..) {
            let label = &mut self.labels[head as usize];
            let distance = own.distance + cost;
            if label.is_settled || distance > slack.limit(label.distance) {
                continue;
            }
            let free_arcs = own.free_arcs + u32::from(counts_free_arcs && cost == 0);
            if slack.limit(distance) < label.distance || free_arcs < label.free_arcs {
                if label.distance == UNREACHED {
                    self.reached.push(head);
                }
                *label = NodeState { distance, ways: own.ways, free_arcs, ..Self::BLANK };
                queue.push(ties, head, distance, free_arcs);
            } else if free_arcs == label.free_arcs {
                label.ways = label.ways.plus(own.ways);
            } else {
                continue;
            }
            self.links.push(Link { tail, arc, previous: label.last_link });
            label.last_link = self.links.len() as u32 - 1;
        }
    }

    /// Hands the `trips` that end at each settled node back to the source. Adds
    /// them to the loads of the `arcs` and `nodes` that they pass, and returns the sum of `trips`.
    #[inline]
    pub fn hand_back(
        &mut self,
        trips: impl Fn(u32) -> f64,
        arcs: &mut [f64],
        nodes: &mut [f64],
    ) -> f64 {
        let mut routed = 0.0;
        for &node in self.settled[1..].iter().rev() {
            let (passing, ending) = (take(&mut self.flows[node as usize]), trips(node));
            let flow = passing + ending;
            if flow == 0.0 {
                continue;
            }
            routed += ending;
            nodes[node as usize] += passing;
            let NodeState { ways, last_link: mut link, .. } = self.labels[node as usize];
            while let Some(&Link { tail, arc, previous }) = self.links.get(link as usize) {
                let share = flow * self.labels[tail as usize].ways.share_of(ways);
                arcs[arc as usize] += share;
                self.flows[tail as usize] += share;
                link = previous;
            }
        }
        self.flows[self.settled[0] as usize] = 0.0;
        routed
    }
}

/// The nodes that Dijkstra's search has reached, in the order in which their ways become final.
enum Queue {
    /// Without free arcs, that is by distance. The list holds nodes at the least distance.
    ByDistance(RadixHeap, Vec<u32>),
    /// A free arc joins two nodes whose distances tie, and its tail must come first.
    WithFreeArcs(BinaryHeap<Waiting>),
}

/// A node in [`Queue::WithFreeArcs`]. The greatest comes first.
struct Waiting {
    distance: u64,
    /// The longest distance that ties with `distance`.
    limit: u64,
    /// Of nodes that tie, the one with the lowest turn comes first.
    turn: u32,
    node: u32,
}

impl Ord for Waiting {
    fn cmp(&self, other: &Self) -> Ordering {
        if self.distance <= other.limit && other.distance <= self.limit {
            other.turn.cmp(&self.turn)
        } else {
            other.distance.cmp(&self.distance)
        }
    }
}

impl PartialOrd for Waiting {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Waiting {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Waiting {}

impl Queue {
    /// Empties the queue. It may keep `source`, which is settled and so is passed over.
    fn restart(&mut self, source: u32) {
        match self {
            Self::ByDistance(heap, nearest) => {
                heap.restart(source);
                nearest.clear();
            }
            Self::WithFreeArcs(heap) => heap.clear(),
        }
    }

    #[inline(always)]
    fn push(&mut self, ties: &Ties, node: u32, distance: u64, free_arcs: u32) {
        match self {
            Self::ByDistance(heap, _) => heap.push(distance, node),
            Self::WithFreeArcs(heap) => {
                let turn = match &ties.free_arcs {
                    FreeArcs::Acyclic(places) => places[node as usize],
                    _ => free_arcs,
                };
                heap.push(Waiting { distance, limit: ties.slack.limit(distance), turn, node });
            }
        }
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<u32> {
        match self {
            Self::ByDistance(heap, nearest) => {
                if nearest.is_empty() {
                    heap.pop_nearest(nearest);
                }
                nearest.pop()
            }
            Self::WithFreeArcs(heap) => heap.pop().map(|waiting| waiting.node),
        }
    }
}

/// What the search from one source was like.
#[derive(Clone, Copy, Default)]
pub(super) struct Trial {
    /// How many nodes and arcs it scanned.
    pub steps: usize,
    /// Where all arcs cost the same, the number of arcs to the farthest node that it settled.
    pub levels: usize,
    pub most_ways: f64,
}

/// Spreads the trips of one source after another.
pub(super) struct SourceSearch<'a> {
    ties: &'a Ties,
    trips: &'a Trips,
    tree: RouteTree<'a>,
    /// `None` where all arcs cost the same, and the search is breadth-first.
    queue: Option<Queue>,
    /// The trips from the current source to each node.
    ending: Vec<f64>,
}

impl<'a> SourceSearch<'a> {
    pub fn new(job: &Job<'a>) -> Self {
        let mut ending = vec![0.0; job.nodes()];
        let (targets, each) = job.trips.even();
        targets.iter().for_each(|&target| ending[target as usize] = each);
        let queue = job.graph.uniform_cost().is_none().then(|| match job.ties.free_arcs {
            FreeArcs::None => Queue::ByDistance(RadixHeap::new(), Vec::new()),
            _ => Queue::WithFreeArcs(BinaryHeap::new()),
        });
        let tree = RouteTree::new(arcs_of(job.graph));
        Self { ties: job.ties, trips: job.trips, tree, queue, ending }
    }

    /// Searches from `source`, and loads nothing.
    pub fn trial(&mut self, source: u32) -> Trial {
        self.tree.steps = 0;
        self.search(source);
        self.trips.listed_from(source).iter().for_each(|it| self.ending[it.0 as usize] = 0.0);
        let labels = self.tree.settled.iter().map(|&node| &self.tree.labels[node as usize]);
        Trial {
            steps: self.tree.steps,
            levels: labels.clone().next_back().map_or(0, |label| label.distance as usize),
            most_ways: labels.map(|label| label.ways.to_float()).fold(0.0, f64::max),
        }
    }

    /// Notes the trips of `source` in `ending`, and settles all its targets that have a route.
    fn search(&mut self, source: u32) {
        let Self { ties, trips, tree, queue, ending } = self;
        let mut targets_left = trips.even().0.len() - usize::from(ending[source as usize] > 0.0);
        for &(target, trips) in trips.listed_from(source) {
            targets_left += usize::from(ending[target as usize] == 0.0);
            ending[target as usize] += trips;
        }
        let is_target = |node: u32| ending[node as usize] > 0.0;
        tree.restart(source);
        let Some(queue) = queue else {
            let mut first = 0;
            while targets_left > 0 && first < tree.settled.len() {
                let next = tree.settled.len();
                tree.grow_level(first);
                targets_left -= tree.settled[next..].iter().filter(|&&it| is_target(it)).count();
                first = next;
            }
            return;
        };
        queue.restart(source);
        tree.reached.push(source);
        tree.scan(source, ties, queue);
        while targets_left > 0
            && let Some(node) = queue.pop()
        {
            if !std::mem::replace(&mut tree.labels[node as usize].is_settled, true) {
                tree.settled.push(node);
                targets_left -= usize::from(is_target(node));
                tree.scan(node, ties, queue);
            }
        }
    }
}

impl Spreader for SourceSearch<'_> {
    fn spread(&mut self, sources: &[u32], sums: &mut Sums) -> Result<()> {
        for &source in sources {
            self.search(source);
            let Self { tree, ending, .. } = self;
            sums.routed +=
                tree.hand_back(|node| ending[node as usize], &mut sums.arcs, &mut sums.nodes);
            for &(target, trips) in self.trips.listed_from(source) {
                ending[target as usize] = 0.0;
                sums.unrouted += if tree.ways(target).is_none() { trips } else { 0.0 };
            }
        }
        Ok(())
    }
}
