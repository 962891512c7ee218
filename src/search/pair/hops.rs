//! The search's turns where all arcs cost the same, until the two ends meet.
//!
//! The ends meet in the last level, which in a small world is most of the work. So each level is
//! first only *probed* for arcs to nodes that the other end has reached. If there are none, every
//! node that is new to this end is new to both, and lies on the next level.

use std::mem::{replace, take};

use super::{Buffers, Neighbours, PairSearch, Slots, UNREACHED};
use crate::error::Result;
use crate::support::progress::Progress;

/// How many nodes ahead their arcs are prefetched.
const PREFETCH_AHEAD: usize = 8;

impl<G: Neighbours> PairSearch<'_, G> {
    /// Takes one turn. No route may be known yet.
    pub(super) fn hop(&mut self, progress: &dyn Progress) -> Result<()> {
        let end = self.next_end();
        let cost = self.own.frontiers[end].cost;
        let level = replace(&mut self.own.frontiers[end].level, take(&mut self.own.spare_level));
        let next_cost = cost.saturating_add(self.least_cost);
        let mut probed = 0;
        while let Some(place) =
            first_to_meet(self.graph, &self.own.slots, (end, cost), &level[probed..])?
        {
            self.meet(end, level[probed + place], [cost, next_cost])?;
            probed += place + 1;
        }
        if self.distance != UNREACHED {
            self.next_level(end);
        } else {
            let Buffers { slots, costs, ways, frontiers, .. } = &mut *self.own;
            let (next_level, first_slot) = (&mut frontiers[end].level, costs.len());
            next_level.clear();
            let turn = Turn { end, cost, next_cost, first_slot };
            spread(self.graph, turn, &level, slots, ways, next_level)?;
            let mut new_costs = [UNREACHED; 2];
            new_costs[end] = next_cost;
            costs.resize(first_slot + next_level.len(), new_costs);
            frontiers[end].cost = if next_level.is_empty() { UNREACHED } else { next_cost };
        }
        self.own.spare_level = level;
        self.weigh_level(end, progress)
    }

    /// Follows those arcs of `node` that lead to the other end's nodes.
    fn meet(&mut self, end: usize, node: u64, [cost, next_cost]: [u64; 2]) -> Result<()> {
        let graph = self.graph;
        for (next, _) in graph.arcs(end, node, cost)? {
            if self.own.slots.may_be_reached(1 - end, next)
                && let (Some(own_slot), Some(slot)) = (self.slot(node), self.slot(next))
            {
                if self.own.costs[slot][end] == UNREACHED {
                    self.improve(end, (next, slot), next_cost);
                }
                self.pass_ways(end, [own_slot, slot]);
            }
        }
        Ok(())
    }
}

/// The place in `level` of the first node that has an arc to a node of the other end.
#[inline(never)]
fn first_to_meet<G: Neighbours>(
    graph: &G,
    slots: &G::Slots,
    (end, cost): (usize, u64),
    level: &[u64],
) -> Result<Option<usize>> {
    for (place, &node) in level.iter().enumerate() {
        level.get(place + PREFETCH_AHEAD).inspect(|&&later| graph.prefetch(end, later));
        if graph.arcs(end, node, cost)?.any(|(next, _)| slots.may_be_reached(1 - end, next)) {
            return Ok(Some(place));
        }
    }
    Ok(None)
}

struct Turn {
    end: usize,
    /// The cost of the level, and that of the next.
    cost: u64,
    next_cost: u64,
    /// The slot that the next level's first node will get.
    first_slot: usize,
}

/// Gives each node of the next level a slot, and its ways unless `ways` is empty.
#[inline(never)]
fn spread<G: Neighbours>(
    graph: &G,
    Turn { end, cost, next_cost, first_slot }: Turn,
    level: &[u64],
    slots: &mut G::Slots,
    ways: &mut Vec<[u64; 2]>,
    next_level: &mut Vec<u64>,
) -> Result<()> {
    for &node in level {
        let own_ways = slots.find(node).and_then(|slot| ways.get(slot)).map(|ways| ways[end]);
        for (next, _) in graph.arcs(end, node, cost)? {
            if slots.may_be_reached(end, next) {
                if let Some(own_ways) = own_ways
                    && let Some(slot) = slots.find(next).filter(|&slot| slot >= first_slot)
                {
                    ways[slot][end] = ways[slot][end].saturating_add(own_ways);
                }
            } else if graph.may_pass(end, next, next_cost, next_cost - cost)? {
                slots.add(next);
                slots.note_reached(end, next);
                next_level.push(next);
                if let Some(own_ways) = own_ways {
                    // The other end's count starts afresh when that end arrives.
                    ways.push([own_ways; 2]);
                }
            }
        }
    }
    Ok(())
}
