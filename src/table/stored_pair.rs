//! A stored pair as a graph to search, in which the table rules out the nodes that it knows.

use crate::error::{Error, Remedy, Result, Setting};
use crate::search::pair::{GOAL, Neighbours};
use crate::table::Table;

/// A node with so many arcs is a hub.
const HUB_DEGREE: usize = 64;

#[derive(Clone, Copy, Debug)]
pub(crate) struct StoredPair<'a> {
    table: &'a Table,
    /// The start and the goal: N and K, or K and N if the pair is walked backward.
    pub ends: [u64; 2],
    pub is_backward: bool,
    /// Whether the table stores it as (K, N).
    is_turned: bool,
    pub distance: u64,
    least_cost: u64,
    /// Whether one route is enough, so that free cycles may go unseen.
    is_single: bool,
}

impl<'a> StoredPair<'a> {
    pub fn new(table: &'a Table, [n, k]: [u64; 2], distance: u64, is_single: bool) -> Result<Self> {
        // Walking from the end that has more stored nodes around it takes less searching.
        let [sources, targets] = table.stored_lens();
        let is_turned = table.as_stored(n as u32, k as u32)?.0 != n as u32;
        let is_backward = is_single && (sources < targets) != is_turned;
        let ends = if is_backward { [k, n] } else { [n, k] };
        let cheapest_move = table.rules().moves.0.iter().map(|one| one.cost.into()).min();
        let least_cost = cheapest_move.or(table.uniform_cost()?).unwrap_or(0);
        Ok(Self { table, ends, is_backward, is_turned, distance, least_cost, is_single })
    }

    /// Whether the table holds the distance between `node` and the end opposite `end`.
    #[inline]
    pub fn is_stored(&self, end: usize, node: u64) -> Result<bool> {
        self.table.is_stored(node as u32, self.goes_backward(end) != self.is_turned)
    }

    /// Whether that distance is what remains after `cost`.
    #[inline]
    pub fn is_tight(&self, end: usize, node: u64, cost: u64) -> Result<bool> {
        let far = self.ends[1 - end];
        let (n, k) = if self.goes_backward(end) { (far, node) } else { (node, far) };
        Ok(self.table.distance(n as u32, k as u32)? == Some(self.distance - cost))
    }

    #[inline]
    fn goes_backward(&self, end: usize) -> bool {
        self.is_backward != (end == GOAL)
    }

    /// The arcs of a hub that are on a fastest route, if following all those routes back from the
    /// far end takes no more than `budget` arcs.
    #[inline(never)]
    fn hub_arcs(&self, end: usize, hub: u64, left: u64, mut budget: usize) -> Result<Option<Arcs>> {
        let (mut found, mut waiting) = (Vec::new(), vec![(self.ends[1 - end], 0)]);
        while let Some((node, cost)) = waiting.pop() {
            let (from, to) = if self.goes_backward(end) { (node, hub) } else { (hub, node) };
            let arc = self.table.arc_cost(from as u32, to as u32)?;
            found.extend(arc.filter(|&more| more == left - cost).map(|more| (node as u32, more)));
            // Another node lies between the two only if there is room for two arcs.
            if node != hub && (left - cost) / 2 >= self.least_cost {
                let arcs = self.table.arcs_of(node as u32, self.goes_backward(1 - end))?;
                let Some(rest) = budget.checked_sub(arcs.size_hint().0) else { return Ok(None) };
                budget = rest;
                for (next, more) in arcs.filter(|&(_, more)| more <= left - cost) {
                    let may_pass = self.may_pass(1 - end, next.into(), cost + more)?;
                    waiting.extend(may_pass.then_some((next.into(), cost + more)));
                }
            }
        }
        found.sort_unstable();
        Ok(Some(found))
    }

    pub fn leads_nowhere(&self) -> Error {
        let [start, goal] = self.ends;
        self.table.damaged(format!("its distances lead nowhere between {start} and {goal}"))
    }
}

type Arcs = Vec<(u32, u64)>;

impl Neighbours for StoredPair<'_> {
    const PAGE: usize = 1;

    #[inline(always)]
    fn arcs(&self, end: usize, node: u64, cost: u64) -> Result<impl Iterator<Item = (u64, u64)>> {
        let all = self.table.arcs_of(node as u32, self.goes_backward(end))?;
        let (degree, left) = (all.size_hint().0, self.distance - cost);
        let is_hub = degree >= HUB_DEGREE && self.is_single;
        let few = if is_hub { self.hub_arcs(end, node, left, degree / 4)? } else { None };
        let all = all.take(if few.is_some() { 0 } else { usize::MAX });
        Ok(all.chain(few.unwrap_or_default()).map(|(next, more)| (next.into(), more)))
    }

    #[inline]
    fn may_pass(&self, end: usize, node: u64, cost: u64) -> Result<bool> {
        Ok(cost <= self.distance
            && (!self.is_stored(end, node)? || self.is_tight(end, node, cost)?))
    }

    fn least_cost(&self) -> u64 {
        self.least_cost
    }

    fn remedy() -> Remedy {
        let advice = "ask for a nearer pair, or store more of the route's nodes with {} and {}";
        Remedy::new(advice, ["sources", "targets"].map(Setting::Named))
    }
}
