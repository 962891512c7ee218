//! The search for a single pair: Dijkstra's search from both ends.
//!
//! A *level* is the set of nodes that one end reaches for the same cost. In each turn, the end with
//! less work expands its nearest level. So the end that branches less gets further. Neither end
//! keeps a node that the other end shows to be off the fastest routes.
//!
//! Where all arcs cost the same, `hops.rs` takes the turns until the ends meet, with less to note.

mod count;
mod hops;
mod slots;

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

pub(crate) use count::{Stop, Ways, count_ways};
pub(crate) use slots::{DenseSlots, PagedSlots, Slots};

use super::RadixHeap;
use crate::error::{Limit, Remedy, Result};
use crate::support::progress::{Progress, checkpoint};

/// The two ends of the search, as indexes.
pub(crate) const START: usize = 0;
pub(crate) const GOAL: usize = 1;
/// The cost of a node that an end has not reached.
pub(crate) const UNREACHED: u64 = u64::MAX;
/// How many steps a loop takes between two questions whether to stop.
const STEPS_BETWEEN_POLLS: usize = 1 << 16;
/// The bytes for each slot: its costs, and its share of the frontiers.
const SLOT_BYTES: u64 = 32;

/// A graph as the search sees it. An `end` is [`START`] or [`GOAL`], and a `cost` is counted from
/// that end.
pub(crate) trait Neighbours {
    type Slots: Slots;

    /// The other node and the cost of each arc that leads on from `node`.
    fn arcs(&self, end: usize, node: u64, cost: u64) -> Result<impl Iterator<Item = (u64, u64)>>;
    /// About how many arcs those are.
    fn degree(&self, end: usize, node: u64) -> usize;
    /// Starts to fetch them from memory.
    fn prefetch(&self, _end: usize, _node: u64) {}
    /// False only if no fastest route passes `node` at this cost, after an arc of `arc_cost`.
    fn may_pass(&self, end: usize, node: u64, cost: u64, arc_cost: u64) -> Result<bool>;
    /// A cost that no arc is below, and one that no arc is above.
    fn cost_bounds(&self) -> [u64; 2];
    /// What to do about a search that outgrows the memory.
    fn remedy() -> Remedy;
}

/// The buffers of a search, which serve one pair after another.
pub(crate) struct Buffers<S> {
    slots: S,
    /// The least known cost of each node from each end, by slot.
    costs: Vec<[u64; 2]>,
    /// How many routes have those costs. It stays empty unless the search counts the ways.
    ways: Vec<[u64; 2]>,
    frontiers: [Frontier; 2],
    /// The nodes whose two costs add up to the best route so far.
    meetings: Vec<u64>,
    /// The memory of a level that has been expanded.
    spare_level: Vec<u64>,
}

impl<S> Buffers<S> {
    pub fn new(slots: S) -> Self {
        let frontier =
            |_| Frontier { level: Vec::new(), cost: 0, work: 0, later: RadixHeap::new() };
        let (costs, ways, meetings) = (Vec::new(), Vec::new(), Vec::new());
        let spare_level = Vec::new();
        Self { slots, costs, ways, frontiers: [START, GOAL].map(frontier), meetings, spare_level }
    }
}

/// The nodes that one end has reached, and has yet to expand.
struct Frontier {
    /// The nearest level. It may hold nodes that have since been reached for less.
    level: Vec<u64>,
    /// The cost of that level, or [`UNREACHED`] if no node is left.
    cost: u64,
    /// The nodes and arcs of all levels so far, with that one.
    work: usize,
    later: RadixHeap<u64>,
}

pub(crate) struct PairSearch<'a, G: Neighbours> {
    graph: &'a G,
    own: &'a mut Buffers<G::Slots>,
    ends: [u64; 2],
    least_cost: u64,
    /// No route that costs more than this is looked for.
    radius: u64,
    /// Whether all arcs cost the same, and the slots suit `hops.rs`.
    can_hop: bool,
    counts_ways: bool,
    has_met_free_arc: bool,
    /// After [`Self::go_node_by_node`], the rest of the start's level.
    rest_of_level: Option<BinaryHeap<Reverse<u64>>>,
    /// The cost of the best route so far.
    pub distance: u64,
}

impl<'a, G: Neighbours> PairSearch<'a, G> {
    /// Starts a search in which the first of `ends` is reached for `cost`. `distance` is the pair's
    /// distance, or [`UNREACHED`] if that is not known.
    pub fn new(
        graph: &'a G,
        own: &'a mut Buffers<G::Slots>,
        ends: [u64; 2],
        cost: u64,
        distance: u64,
    ) -> Result<Self> {
        own.slots.clear();
        own.costs.clear();
        own.ways.clear();
        own.meetings.clear();
        let [least_cost, most_cost] = graph.cost_bounds();
        let can_hop = G::Slots::KNOWS_ENDS && least_cost == most_cost && least_cost > 0;
        let (counts_ways, has_met_free_arc) = (false, false);
        let mut search = Self {
            graph,
            own,
            ends,
            least_cost,
            radius: UNREACHED,
            can_hop,
            counts_ways,
            has_met_free_arc,
            rest_of_level: None,
            distance,
        };
        for (end, cost) in [(START, cost), (GOAL, 0)] {
            search.own.frontiers[end].later.clear();
            search.own.frontiers[end].work = 0;
            let slot = search.slot(ends[end]).map_or_else(|| search.add_slot(ends[end]), Ok)?;
            search.improve(end, (ends[end], slot), cost);
            search.next_level(end);
            search.weigh_level(end, &())?;
        }
        Ok(search)
    }

    /// Gives each end one of the first two turns, whatever its degree. With no work counted, the
    /// start goes first, and has then more work than the goal.
    pub fn expand_both_ends_first(&mut self) {
        self.own.frontiers.iter_mut().for_each(|frontier| frontier.work = 0);
    }

    /// Makes the start's end expand one node in each turn: the lowest of its nearest. That order
    /// decides between tied routes, and so must stay the same in every release.
    pub fn go_node_by_node(&mut self) {
        self.rest_of_level = Some(BinaryHeap::new());
    }

    /// The distance, or [`UNREACHED`] if there is no route.
    pub fn find_distance(&mut self, progress: &dyn Progress) -> Result<u64> {
        self.run(0, progress).map(|()| self.distance)
    }

    /// Finds the distance if that is at most `radius`, and returns whether it is.
    pub fn has_route_within(&mut self, radius: u64) -> Result<bool> {
        self.radius = radius;
        Ok(self.find_distance(&())? <= radius.min(UNREACHED - 1))
    }

    /// Finds the distance, and returns the nodes of all fastest routes. [`Self::remaining`] then
    /// knows those nodes, as [`count_ways`] needs.
    pub fn find_routes(&mut self, progress: &dyn Progress) -> Result<Vec<u64>> {
        self.run(1, progress)?;
        let mut nodes = self.own.meetings.clone();
        // From the meetings, the routes are followed back to each end. Their nodes get the cost
        // from the other end too.
        for (end, other) in [(START, GOAL), (GOAL, START)] {
            let mut waiting = self.own.meetings.clone();
            while let Some(node) = waiting.pop() {
                let costs = self.costs_of(node);
                for (earlier, arc_cost) in self.graph.arcs(other, node, costs[other])? {
                    if let Some(slot) = self.slot(earlier)
                        && let known = &mut self.own.costs[slot]
                        && known[end].saturating_add(arc_cost) == costs[end]
                        && known[other] != costs[other] + arc_cost
                    {
                        known[other] = costs[other] + arc_cost;
                        waiting.push(earlier);
                        nodes.push(earlier);
                    }
                }
            }
        }
        Ok(nodes)
    }

    /// Finds the distance, and returns the number of fastest routes.
    pub fn find_ways(&mut self) -> Result<Ways> {
        self.counts_ways = true;
        self.own.ways.resize(self.own.costs.len(), [1; 2]);
        self.run(1, &())?;
        if self.has_met_free_arc && self.distance != UNREACHED {
            // A free arc may have brought a node more ways after the node had passed its ways on.
            self.find_routes(&())?;
            return count_ways(self, &(), |_| true, |_, _, _| {});
        }
        // Each route is counted at its first node that the start's end has not expanded.
        let unexpanded = self.own.frontiers[START].cost.min(self.distance);
        let slots = self.own.meetings.iter().filter_map(|&node| self.slot(node));
        let slots = slots.filter(|&slot| self.own.costs[slot][START] >= unexpanded);
        let ways = slots.map(|slot| self.own.ways[slot]).map(|[to, on]| to.saturating_mul(on));
        Ok(Ok(ways.fold(0, u64::saturating_add)))
    }

    /// Takes turns until no unseen route can cost less than the best one plus `margin`. After a
    /// margin of 1, every fastest route passes one of the meetings.
    fn run(&mut self, margin: u64, progress: &dyn Progress) -> Result<()> {
        let least_unseen =
            |this: &Self| this.own.frontiers[START].cost.saturating_add(this.horizon(GOAL));
        while least_unseen(self) < self.distance.saturating_add(margin)
            && least_unseen(self) <= self.radius
        {
            if self.can_hop && self.distance == UNREACHED {
                self.hop(progress)?;
            } else {
                self.take_turn(progress, |_, _, _, _| {})?;
            }
        }
        Ok(())
    }

    /// The cost and the first node that the start's end expands next, if it has any left.
    pub fn next_from_start(&self) -> Option<(u64, u64)> {
        let Frontier { level, cost, .. } = &self.own.frontiers[START];
        level.first().map(|&node| (*cost, node))
    }

    /// The end that takes the next turn.
    fn next_end(&self) -> usize {
        let [start, goal] = &self.own.frontiers;
        if goal.work < start.work && goal.cost != UNREACHED { GOAL } else { START }
    }

    /// About how many nodes and arcs the search has looked at.
    pub fn work(&self) -> usize {
        let [start, goal] = &self.own.frontiers;
        // The end with more work has not expanded its last level.
        2 * start.work.min(goal.work)
    }

    /// The cost below which `end` knows the exact cost of each node of a fastest route.
    fn horizon(&self, end: usize) -> u64 {
        self.own.frontiers[end].cost.saturating_add(self.least_cost)
    }

    /// Expands one level.
    ///
    /// `on_arc` is called for each arc that the start's end follows to a node's best cost so far.
    /// It gets the node that the arc leaves, the slot that it leads to, its cost, and how the new
    /// cost of that slot compares with the old.
    #[inline(always)]
    pub fn take_turn(
        &mut self,
        progress: &dyn Progress,
        mut on_arc: impl FnMut(u64, usize, u64, Ordering),
    ) -> Result<()> {
        let (graph, end) = (self.graph, self.next_end());
        let (cost, other_horizon) = (self.own.frontiers[end].cost, self.horizon(1 - end));
        // Whether a fastest route may pass a node at this cost, for all that the other end knows.
        let may_be_on_route = |distance: u64, cost: u64, known: [u64; 2]| {
            cost.saturating_add(known[1 - end].min(other_horizon)) <= distance
        };
        let level = std::mem::take(&mut self.own.frontiers[end].level);
        for &node in &level {
            let Some(own_slot) = self.slot(node) else { continue };
            let known = self.own.costs[own_slot];
            if known[end] != cost || !may_be_on_route(self.distance, cost, known) {
                continue;
            }
            for (next, arc_cost) in graph.arcs(end, node, cost)? {
                let (total, slot) = (cost.saturating_add(arc_cost), self.slot(next));
                let known = slot.map_or([UNREACHED; 2], |slot| self.own.costs[slot]);
                let order = total.cmp(&known[end]);
                let slot = match (order, slot) {
                    (Ordering::Equal, Some(slot)) => slot,
                    (Ordering::Less, slot)
                        if may_be_on_route(self.distance, total, known)
                            && graph.may_pass(end, next, total, arc_cost)? =>
                    {
                        let slot = slot.map_or_else(|| self.add_slot(next), Ok)?;
                        self.improve(end, (next, slot), total);
                        slot
                    }
                    _ => continue,
                };
                self.pass_ways(end, [own_slot, slot]);
                self.has_met_free_arc |= arc_cost == 0;
                if end == START {
                    on_arc(node, slot, arc_cost, order);
                }
            }
        }
        self.own.frontiers[end].level = level;
        self.next_level(end);
        self.weigh_level(end, progress)
    }

    /// Adds the ways of one slot to those of another, along an arc on a best route to that other.
    #[inline(always)]
    fn pass_ways(&mut self, end: usize, [from, to]: [usize; 2]) {
        if self.counts_ways {
            let ways = &mut self.own.ways;
            ways[to][end] = ways[to][end].saturating_add(ways[from][end]);
        }
    }

    /// Notes that `end` reaches a node for a `cost` that is below its best so far.
    #[inline(always)]
    fn improve(&mut self, end: usize, (node, slot): (u64, usize), cost: u64) {
        let Buffers { slots, costs, ways, frontiers, meetings, .. } = &mut *self.own;
        costs[slot][end] = cost;
        if let Some(ways) = ways.get_mut(slot) {
            ways[end] = 0;
        }
        slots.note_reached(end, node);
        frontiers[end].later.push(cost, node);
        let through = cost.saturating_add(costs[slot][1 - end]);
        if through <= self.distance && through != UNREACHED {
            if through < self.distance {
                meetings.clear();
            }
            meetings.push(node);
            self.distance = through;
        }
    }

    #[inline(always)]
    fn next_level(&mut self, end: usize) {
        let Frontier { level, cost, later, .. } = &mut self.own.frontiers[end];
        level.clear();
        if let Some(rest) = self.rest_of_level.as_mut().filter(|_| end == START) {
            // A free arc adds nodes to the level while it is being expanded.
            if rest.is_empty() || later.has_ties() {
                later.pop_nearest(level);
                rest.extend(level.drain(..).map(Reverse));
            }
            level.extend(rest.pop().map(|Reverse(node)| node));
        } else {
            later.pop_nearest(level);
        }
        *cost = if level.is_empty() { UNREACHED } else { later.distance() };
    }

    /// Adds the work of an end's new level, and now and then asks whether to stop.
    #[inline(always)]
    fn weigh_level(&mut self, end: usize, progress: &dyn Progress) -> Result<()> {
        let Frontier { level, work, .. } = &mut self.own.frontiers[end];
        let polls_before = *work / STEPS_BETWEEN_POLLS;
        *work += level.iter().map(|&node| 1 + self.graph.degree(end, node)).sum::<usize>();
        if *work / STEPS_BETWEEN_POLLS > polls_before {
            checkpoint().and(progress.step(0))
        } else {
            Ok(())
        }
    }

    /// Fails if the memory has no room for `count` slots.
    #[cold]
    fn admit_slots(&self, count: usize) -> Result<()> {
        let ways_bytes = if self.counts_ways { size_of::<[u64; 2]>() as u64 } else { 0 };
        Limit::admit_search(count, SLOT_BYTES + G::Slots::BYTES + ways_bytes, G::remedy)
    }

    #[inline(always)]
    fn add_slot(&mut self, node: u64) -> Result<usize> {
        if self.own.costs.len() == self.own.costs.capacity() {
            // The vectors are about to double.
            self.admit_slots(2 * self.own.costs.len())?;
        }
        let Buffers { slots, costs, ways, .. } = &mut *self.own;
        let (slot, count) = slots.add(node);
        for _ in costs.len()..count {
            costs.push([UNREACHED; 2]);
            if self.counts_ways {
                ways.push([0; 2]);
            }
        }
        Ok(slot)
    }

    /// The node's slot. A node that the search has not reached may have none.
    #[inline(always)]
    pub fn slot(&self, node: u64) -> Option<usize> {
        self.own.slots.find(node)
    }

    #[inline(always)]
    fn costs_of(&self, node: u64) -> [u64; 2] {
        self.slot(node).map_or([UNREACHED; 2], |slot| self.own.costs[slot])
    }

    /// The distance from `node` to the goal, if [`Self::find_routes`] found it on a fastest route.
    #[inline]
    pub fn remaining(&self, node: u64) -> Option<u64> {
        let [from_start, to_goal] = self.costs_of(node);
        (from_start.checked_add(to_goal) == Some(self.distance)).then_some(to_goal)
    }
}
