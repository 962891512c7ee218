//! The one search for a single pair: Dijkstra's, from both ends.
//!
//! The ends share the work evenly, so the one that branches less gets further. Neither goes on from
//! a node that the other shows to be off the fastest routes.

mod count;

use std::cell::Cell;
use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use foldhash::HashMap;

pub(crate) use count::{Stop, count_ways};

use crate::error::Limit;
use crate::error::{Remedy, Result};
use crate::support::progress::{Progress, checkpoint_at};

pub(crate) const START: usize = 0;
pub(crate) const GOAL: usize = 1;
pub(crate) const UNREACHED: u64 = u64::MAX;
pub(crate) const TURNS_BETWEEN_POLLS: usize = 1 << 16;

/// A graph as the search sees it. An `end` is [`START`] or [`GOAL`], and a `cost` is from there.
pub(crate) trait Neighbours {
    /// So many adjacent nodes get their labels together, which pays where steps lead to them.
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
    /// Where the labels of each page start.
    pages: HashMap<u64, usize>,
    /// The page that was last found there, which most steps stay on.
    last_page: Cell<Option<(u64, usize)>>,
    /// The least known costs from each end, by slot.
    pub labels: Vec<[u64; 2]>,
    /// Costs and nodes.
    frontiers: [BinaryHeap<Reverse<(u64, u64)>>; 2],
    /// How many arcs each end has followed.
    work: [usize; 2],
    /// The cost of the best route so far.
    pub distance: u64,
}

impl<'a, G: Neighbours> PairSearch<'a, G> {
    /// The start is reached for `cost`. The distance is [`UNREACHED`] if it is not known.
    pub fn new(graph: &'a G, [start, goal]: [u64; 2], cost: u64, distance: u64) -> Result<Self> {
        let (pages, last_page, labels, frontiers, work) = Default::default();
        let mut search = Self { graph, pages, last_page, labels, frontiers, work, distance };
        search.offer(START, start, cost)?;
        search.offer(GOAL, goal, 0).map(|_| search)
    }

    /// Finds the distance. With `labels_routes` it goes on until each node on a fastest route has
    /// an exact label from one of the ends.
    pub fn run(&mut self, labels_routes: bool, progress: &dyn Progress) -> Result<()> {
        let margin = u64::from(labels_routes && self.graph.least_cost() == 0);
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

    /// The cost and the node that `end` goes on from next. Ties go to the lowest node.
    pub fn nearest(&self, end: usize) -> (u64, u64) {
        self.frontiers[end].peek().map_or((UNREACHED, 0), |first| first.0)
    }

    /// Each node of a fastest route that is nearer than this to `end` has its exact label.
    fn horizon(&self, end: usize) -> u64 {
        self.nearest(end).0.saturating_add(self.graph.least_cost())
    }

    /// Goes on from one node. `on_arc` gets the slot and the cost of each arc that the start's end
    /// follows, and how it compares with the best way there so far.
    #[inline(always)]
    pub fn take_turn(&mut self, on_arc: impl FnMut(usize, u64, Ordering)) -> Result<()> {
        if self.work[GOAL] < self.work[START] && !self.frontiers[GOAL].is_empty() {
            self.expand(GOAL, |_, _, _| {})
        } else {
            self.expand(START, on_arc)
        }
    }

    #[inline(always)]
    fn expand(&mut self, end: usize, mut on_arc: impl FnMut(usize, u64, Ordering)) -> Result<()> {
        let Some(Reverse((cost, node))) = self.frontiers[end].pop() else { return Ok(()) };
        // Past this cost, a node of a fastest route has its label from the other end.
        let (graph, reach) = (self.graph, self.distance.saturating_sub(self.horizon(1 - end)));
        let label =
            |this: &Self, end: usize, node| this.slot(node).map(|slot| this.labels[slot][end]);
        let is_open = |this: &Self, node, cost: u64| {
            cost <= reach
                || label(this, 1 - end, node)
                    .is_some_and(|left: u64| left.saturating_add(cost) <= this.distance)
        };
        if label(self, end, node) == Some(cost) && is_open(self, node, cost) {
            for (next, more) in graph.arcs(end, node, cost)? {
                let total = cost.saturating_add(more);
                self.work[end] += 1;
                checkpoint_at(self.work[end])?;
                if is_open(self, next, total) && graph.may_pass(end, next, total)? {
                    let (slot, order) = self.offer(end, next, total)?;
                    on_arc(slot, more, order);
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn offer(&mut self, end: usize, node: u64, cost: u64) -> Result<(usize, Ordering)> {
        let slot = self.slot(node).map_or_else(|| self.add_page(node), Ok)?;
        let label = &mut self.labels[slot];
        let order = cost.cmp(&label[end]);
        if order.is_lt() {
            label[end] = cost;
            self.distance = self.distance.min(label[START].saturating_add(label[GOAL]));
            self.frontiers[end].push(Reverse((cost, node)));
        }
        Ok((slot, order))
    }

    #[inline(never)]
    fn add_page(&mut self, node: u64) -> Result<usize> {
        let start = self.labels.len();
        if start == self.labels.capacity() {
            // A label's own bytes, with its share of the frontiers and of the index of pages.
            Limit::admit_search(2 * start, 32 + 64 / G::PAGE as u64, G::remedy)?;
        }
        self.labels.resize(start + G::PAGE, [UNREACHED; 2]);
        self.pages.insert(node / G::PAGE as u64, start);
        Ok(start + node as usize % G::PAGE)
    }

    /// Each node that has a label has a slot, and so do some others.
    #[inline(always)]
    pub fn slot(&self, node: u64) -> Option<usize> {
        let page = node / G::PAGE as u64;
        let last = self.last_page.get().filter(|last| last.0 == page);
        let found = last.or_else(|| Some((page, *self.pages.get(&page)?)))?;
        self.last_page.set(Some(found));
        Some(found.1 + node as usize % G::PAGE)
    }

    /// The distance to the goal, if the node is on a fastest route. Otherwise it may be anything.
    #[inline]
    pub fn remaining(&self, slot: usize) -> Option<u64> {
        let ([from_start, to_goal], horizon) = (self.labels[slot], self.horizon(GOAL));
        let by_start = self.distance.checked_sub(from_start).filter(|&left| left >= horizon);
        if to_goal < horizon { Some(to_goal) } else { by_start }
    }
}
