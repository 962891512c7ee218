//! The search for a single pair: bidirectional Dijkstra.
//!
//! The two ends take turns so that they follow equally many arcs, and the end that branches less
//! gets further. Neither end expands a node that the other end shows to be off the fastest routes.
//!
//! The search keeps costs only for the nodes that it reaches. They are allotted by the *page*,
//! which is [`Neighbours::PAGE`] nodes with consecutive numbers. A node's *slot* is its index in
//! the vector of costs.

mod count;

use std::cell::Cell;
use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use foldhash::HashMap;

pub(crate) use count::{Stop, count_ways};

use crate::error::Limit;
use crate::error::{Remedy, Result};
use crate::support::progress::{Progress, checkpoint_at};

/// The two ends of the search, as indexes.
pub(crate) const START: usize = 0;
pub(crate) const GOAL: usize = 1;
/// The cost of a node that an end has not reached.
pub(crate) const UNREACHED: u64 = u64::MAX;
/// How often a loop asks its [`Progress`] whether to stop.
pub(crate) const TURNS_BETWEEN_POLLS: usize = 1 << 16;

/// The bytes for each slot: its costs, and its share of the frontiers.
const SLOT_BYTES: u64 = 32;
/// The bytes for each page in the map of pages.
const PAGE_BYTES: u64 = 64;

/// A graph as the search sees it. An `end` is [`START`] or [`GOAL`], and a `cost` is counted from
/// that end.
pub(crate) trait Neighbours {
    /// The nodes in a page. More than 1 pays where arcs often lead to nodes with nearby numbers.
    const PAGE: usize;
    /// The other node and the cost of each arc that leads on from `node`.
    fn arcs(&self, end: usize, node: u64, cost: u64) -> Result<impl Iterator<Item = (u64, u64)>>;
    /// False only if no fastest route passes `node` at this cost.
    fn may_pass(&self, end: usize, node: u64, cost: u64) -> Result<bool>;
    /// A cost that no arc is below.
    fn least_cost(&self) -> u64;
    /// What to do about a search that outgrows the memory.
    fn remedy() -> Remedy;
}

pub(crate) struct PairSearch<'a, G> {
    pub graph: &'a G,
    /// The first slot of each page, by the page's number.
    pages: HashMap<u64, usize>,
    /// The entry of `pages` that was found last. Most steps stay on one page.
    last_page: Cell<Option<(u64, usize)>>,
    /// The least known cost of each node from each end, by slot.
    pub costs: Vec<[u64; 2]>,
    /// For each end, the nodes that wait to be expanded, as (cost, node), cheapest first.
    frontiers: [BinaryHeap<Reverse<(u64, u64)>>; 2],
    /// How many arcs each end has followed.
    arcs_followed: [usize; 2],
    /// The cost of the best route so far.
    pub distance: u64,
}

impl<'a, G: Neighbours> PairSearch<'a, G> {
    /// Starts a search in which `start` is reached for `cost`. `distance` is the pair's distance,
    /// or [`UNREACHED`] if that is not known.
    pub fn new(graph: &'a G, [start, goal]: [u64; 2], cost: u64, distance: u64) -> Result<Self> {
        let mut search = Self {
            graph,
            pages: HashMap::default(),
            last_page: Cell::new(None),
            costs: Vec::new(),
            frontiers: [BinaryHeap::new(), BinaryHeap::new()],
            arcs_followed: [0; 2],
            distance,
        };
        search.relax(START, start, cost)?;
        search.relax(GOAL, goal, 0).map(|_| search)
    }

    /// Finds the distance. With `covers_routes` it goes on until each node on a fastest route has
    /// its exact cost from one of the ends, as [`count_ways`] needs.
    pub fn run(&mut self, covers_routes: bool, progress: &dyn Progress) -> Result<()> {
        // With free arcs, a route that only ties may still have unseen nodes, so ties are searched
        // too.
        let margin = u64::from(covers_routes && self.graph.least_cost() == 0);
        for turn in 0usize.. {
            let least_unseen = self.nearest(START).0.saturating_add(self.horizon(GOAL));
            if least_unseen >= self.distance.saturating_add(margin) {
                break;
            } else if turn % TURNS_BETWEEN_POLLS == 0 {
                progress.step(0)?;
            }
            self.take_turn(|_, _, _| {})?;
        }
        Ok(())
    }

    /// The cost and the node that `end` expands next. Ties go to the lowest node.
    pub fn nearest(&self, end: usize) -> (u64, u64) {
        self.frontiers[end].peek().map_or((UNREACHED, 0), |first| first.0)
    }

    /// The cost below which `end` knows the exact cost of each node of a fastest route.
    fn horizon(&self, end: usize) -> u64 {
        self.nearest(end).0.saturating_add(self.graph.least_cost())
    }

    /// Expands one node, at the end that has followed fewer arcs.
    ///
    /// `on_arc` is called for each arc that the start's end follows. It gets the slot of the node
    /// reached, the arc's cost, and how the new cost of that node compares with its best so far.
    #[inline(always)]
    pub fn take_turn(&mut self, on_arc: impl FnMut(usize, u64, Ordering)) -> Result<()> {
        if self.arcs_followed[GOAL] < self.arcs_followed[START] && !self.frontiers[GOAL].is_empty()
        {
            self.expand(GOAL, |_, _, _| {})
        } else {
            self.expand(START, on_arc)
        }
    }

    #[inline(always)]
    fn expand(&mut self, end: usize, mut on_arc: impl FnMut(usize, u64, Ordering)) -> Result<()> {
        let Some(Reverse((cost, node))) = self.frontiers[end].pop() else { return Ok(()) };
        let graph = self.graph;
        // Past this cost, a node of a fastest route has its exact cost from the other end.
        let reach = self.distance.saturating_sub(self.horizon(1 - end));
        let known_cost =
            |this: &Self, end: usize, node| this.slot(node).map(|slot| this.costs[slot][end]);
        // Whether a fastest route may pass `node` at this cost, for all that the other end knows.
        let may_be_on_route = |this: &Self, node, cost: u64| {
            cost <= reach
                || known_cost(this, 1 - end, node)
                    .is_some_and(|left: u64| left.saturating_add(cost) <= this.distance)
        };
        // An entry of the frontier is stale if its node has since been reached for less.
        if known_cost(self, end, node) == Some(cost) && may_be_on_route(self, node, cost) {
            for (next, arc_cost) in graph.arcs(end, node, cost)? {
                let total = cost.saturating_add(arc_cost);
                self.arcs_followed[end] += 1;
                checkpoint_at(self.arcs_followed[end])?;
                if may_be_on_route(self, next, total) && graph.may_pass(end, next, total)? {
                    let (slot, order) = self.relax(end, next, total)?;
                    on_arc(slot, arc_cost, order);
                }
            }
        }
        Ok(())
    }

    /// Notes that `end` reaches `node` for `cost`. Returns the node's slot, and how `cost` compares
    /// with the node's best so far.
    #[inline(always)]
    fn relax(&mut self, end: usize, node: u64, cost: u64) -> Result<(usize, Ordering)> {
        let slot = self.slot(node).map_or_else(|| self.add_page(node), Ok)?;
        let known = &mut self.costs[slot];
        let order = cost.cmp(&known[end]);
        if order.is_lt() {
            known[end] = cost;
            self.distance = self.distance.min(known[START].saturating_add(known[GOAL]));
            self.frontiers[end].push(Reverse((cost, node)));
        }
        Ok((slot, order))
    }

    /// Allots the page of `node`, and returns the node's slot.
    #[inline(never)]
    fn add_page(&mut self, node: u64) -> Result<usize> {
        let start = self.costs.len();
        if start == self.costs.capacity() {
            // The vector is about to double.
            Limit::admit_search(2 * start, SLOT_BYTES + PAGE_BYTES / G::PAGE as u64, G::remedy)?;
        }
        self.costs.resize(start + G::PAGE, [UNREACHED; 2]);
        self.pages.insert(node / G::PAGE as u64, start);
        Ok(start + node as usize % G::PAGE)
    }

    /// The node's slot, if the search has reached the node or another on its page.
    #[inline(always)]
    pub fn slot(&self, node: u64) -> Option<usize> {
        let page = node / G::PAGE as u64;
        let last = self.last_page.get().filter(|last| last.0 == page);
        let found = last.or_else(|| Some((page, *self.pages.get(&page)?)))?;
        self.last_page.set(Some(found));
        Some(found.1 + node as usize % G::PAGE)
    }

    /// The distance from the node in `slot` to the goal, if that node is on a fastest route.
    /// Otherwise the result may be anything.
    #[inline]
    pub fn remaining(&self, slot: usize) -> Option<u64> {
        let ([from_start, to_goal], horizon) = (self.costs[slot], self.horizon(GOAL));
        let by_start = self.distance.checked_sub(from_start).filter(|&left| left >= horizon);
        if to_goal < horizon { Some(to_goal) } else { by_start }
    }
}
