//! One stored pair, as the search from both ends sees it.
//!
//! The search follows the table's arcs. The stored distances prune it: a node is on a fastest route
//! only if the cost up to the node and the stored distance onward add up to the pair's distance.
//! Such a node is *tight*.

use super::fastest_routes::FastestRoutes;
use crate::error::{Error, Remedy, Result, Setting};
use crate::search::pair::{DenseSlots, GOAL, Neighbours, START};
use crate::table::{Table, Wanted};

/// A node with at least this many arcs is *busy*. Testing each of its arcs would take long.
const BUSY_DEGREE: usize = 64;

#[derive(Debug)]
pub(crate) struct StoredPair<'a> {
    pub table: &'a Table,
    /// The start and the goal: N and K, or K and N if the pair is walked backward.
    pub ends: [u64; 2],
    pub is_backward: bool,
    /// Whether the table stores the pair as (K, N).
    is_turned: bool,
    pub distance: u64,
    cost_bounds: [u64; 2],
    /// Whether one route is enough, so that free cycles may go unseen.
    is_single: bool,
    /// Whether each free arc can be taken back for free, and may so close a cycle.
    has_two_way_free_arcs: bool,
    /// Stands in for the table's lookups, where each of those would take a search.
    routes: Option<FastestRoutes>,
}

impl<'a> StoredPair<'a> {
    /// The pair (N, K), if it has a route. Only if `is_single` may the pair be walked backward.
    pub fn find(table: &'a Table, n: u32, k: u32, is_single: bool) -> Result<Option<Self>> {
        // A walk from N needs its nodes to be stored sources, and a walk from K stored targets. So
        // the walk starts on the side that has more stored nodes, and has to search less.
        let ([sources, targets], stored) = (table.stored_lens(), table.as_stored(n, k)?);
        let is_turned = stored.0 != n;
        let is_backward = is_single && (sources < targets) != is_turned;
        let (distance, routes) = if table.searches_for(Wanted::ALL) {
            table.require_stored(stored.0, stored.1)?;
            if !table.searches_for(Wanted::DISTANCES) && table.distance(n, k)?.is_none() {
                return Ok(None);
            }
            let routes =
                table.with_searcher(&[(n, k)], false, |it| it.routes((n, k), is_backward))?;
            (routes.as_ref().map(|routes| routes.distance), routes)
        } else {
            (table.distance(n, k)?, None)
        };
        let Some(distance) = distance else { return Ok(None) };
        Ok(Some(Self {
            table,
            ends: if is_backward { [k, n] } else { [n, k] }.map(u64::from),
            is_backward,
            is_turned,
            distance,
            cost_bounds: table.arc_cost_bounds()?,
            is_single,
            has_two_way_free_arcs: table.is_graph() && table.is_undirected(),
            routes,
        }))
    }

    /// Whether the table holds the distance between `node` and the far end, which is the one
    /// opposite `end`.
    #[inline]
    pub fn is_stored(&self, end: usize, node: u64) -> Result<bool> {
        self.table.is_stored(node as u32, self.goes_backward(end) != self.is_turned)
    }

    /// Whether `node`, reached from `end` for `cost`, is on a fastest route. Its distance to the
    /// far end must be stored.
    #[inline]
    pub fn is_tight(&self, end: usize, node: u64, cost: u64) -> Result<bool> {
        if let Some(routes) = &self.routes {
            let to_k = if self.goes_backward(end) { cost } else { self.left_after(cost)? };
            return Ok(routes.distance_to_k(node as u32) == Some(to_k));
        }
        let far = self.ends[1 - end];
        let (n, k) = if self.goes_backward(end) { (far, node) } else { (node, far) };
        Ok(self.table.distance(n as u32, k as u32)? == Some(self.left_after(cost)?))
    }

    /// The second cost between a tight `node` and the goal.
    pub fn second_cost_to_goal(&self, node: u64) -> Result<Option<u64>> {
        if let Some(routes) = &self.routes {
            return Ok(routes.second_cost_onward(node as u32));
        }
        let (n, k) = self.along_arcs(node, self.ends[GOAL]);
        self.table.second_cost(n, k)
    }

    /// The second cost of the whole pair, if the table has second costs.
    pub fn second_cost(&self) -> Result<Option<u64>> {
        if self.table.has_second_cost() {
            self.second_cost_to_goal(self.ends[START])
        } else {
            Ok(None)
        }
    }

    /// The second cost of a step from `node` to `next`, on the way to the goal.
    pub fn second_cost_of_step(&self, node: u64, next: u64) -> Result<u64> {
        let (from, to) = self.along_arcs(node, next);
        self.table.arc_second_cost(from, to)
    }

    /// Two nodes in the order in which the arcs lead, given in the order of the walk.
    fn along_arcs(&self, earlier: u64, later: u64) -> (u32, u32) {
        let (earlier, later) = (earlier as u32, later as u32);
        if self.is_backward { (later, earlier) } else { (earlier, later) }
    }

    /// Whether the search from `end` goes against the arcs.
    #[inline]
    fn goes_backward(&self, end: usize) -> bool {
        self.is_backward != (end == GOAL)
    }

    /// Finds which arcs of a busy node are on a fastest route, by following all fastest routes back
    /// from the far end. `left` is the distance between the two. Returns `None` if that would look
    /// at more than `budget` arcs.
    #[inline(never)]
    fn tight_arcs_of_busy(
        &self,
        end: usize,
        busy: u64,
        left: u64,
        mut budget: usize,
    ) -> Result<Option<Arcs>> {
        let (mut found, mut waiting) = (Vec::new(), vec![(self.ends[1 - end], 0)]);
        while let Some((node, cost)) = waiting.pop() {
            let (from, to) = if self.goes_backward(end) { (node, busy) } else { (busy, node) };
            let arc = self.table.arc_cost(from as u32, to as u32)?;
            found.extend(
                arc.filter(|&arc_cost| arc_cost == left - cost)
                    .map(|arc_cost| (node as u32, arc_cost)),
            );
            // A further node can lie between `node` and the busy node only if two arcs fit in the
            // cost that is left.
            if node != busy && (left - cost) / 2 >= self.cost_bounds[0] {
                let arcs = self.table.arcs_of(node as u32, self.goes_backward(1 - end))?;
                let Some(rest) = budget.checked_sub(arcs.size_hint().0) else { return Ok(None) };
                budget = rest;
                for (next, arc_cost) in arcs.filter(|&(_, arc_cost)| arc_cost <= left - cost) {
                    let may_pass = self.may_be_tight(1 - end, next.into(), cost + arc_cost)?;
                    waiting.extend(may_pass.then_some((next.into(), cost + arc_cost)));
                }
            }
        }
        found.sort_unstable();
        Ok(Some(found))
    }

    #[inline]
    fn may_be_tight(&self, end: usize, node: u64, cost: u64) -> Result<bool> {
        Ok(cost <= self.distance
            && node <= self.table.header().search_ceiling.into()
            && (!self.is_stored(end, node)? || self.is_tight(end, node, cost)?))
    }

    /// What is left of the pair's distance. Only in a damaged table can a route cost more.
    #[inline]
    fn left_after(&self, cost: u64) -> Result<u64> {
        self.distance.checked_sub(cost).ok_or_else(|| self.leads_nowhere())
    }

    /// The error for stored distances that no route has.
    pub fn leads_nowhere(&self) -> Error {
        let [start, goal] = self.ends;
        self.table.damaged(format!("its distances lead nowhere between {start} and {goal}"))
    }
}

/// The other end and the cost of some arcs of one node.
type Arcs = Vec<(u32, u64)>;

impl Neighbours for StoredPair<'_> {
    type Slots = DenseSlots;

    #[inline(always)]
    fn arcs(&self, end: usize, node: u64, cost: u64) -> Result<impl Iterator<Item = (u64, u64)>> {
        let all = self.table.arcs_of(node as u32, self.goes_backward(end))?;
        let (degree, left) = (all.size_hint().0, self.left_after(cost)?);
        let is_busy = degree >= BUSY_DEGREE && self.is_single;
        // A busy node gives only the few arcs that are on a fastest route, if those are cheap to
        // find. The chain gives both cases one type.
        let tight =
            if is_busy { self.tight_arcs_of_busy(end, node, left, degree / 4)? } else { None };
        let all = all.take(if tight.is_some() { 0 } else { usize::MAX });
        Ok(all.chain(tight.unwrap_or_default()).map(|(next, arc_cost)| (next.into(), arc_cost)))
    }

    #[inline]
    fn degree(&self, end: usize, node: u64) -> usize {
        let arcs = self.table.arcs_of(node as u32, self.goes_backward(end));
        arcs.map_or(0, |arcs| arcs.size_hint().1.unwrap_or(0))
    }

    #[inline]
    fn may_pass(&self, end: usize, node: u64, cost: u64, arc_cost: u64) -> Result<bool> {
        // Both ends of a free edge are equally far from any node, so the lookup is spared.
        let is_as_near = arc_cost == 0 && self.has_two_way_free_arcs;
        Ok(is_as_near && node <= self.table.max().into() || self.may_be_tight(end, node, cost)?)
    }

    fn cost_bounds(&self) -> [u64; 2] {
        self.cost_bounds
    }

    fn remedy() -> Remedy {
        let advice = "ask for a nearer pair, or store more of the route's nodes with {} and {}";
        Remedy::new(advice, ["sources", "targets"].map(Setting::Named))
    }
}
