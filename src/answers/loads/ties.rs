//! Which routes count as equally fast.

use crate::error::Uncounted;
use crate::graph::Adjacency;
use crate::import::MEASURED_DIGITS;
use crate::table::Table;

/// With computed costs, routes tie within one part in 2^33, which is a ten-billionth.
const COMPUTED_BITS: u32 = 33;
/// A distance has 63 bits, so this leaves no slack.
const EXACT_BITS: u32 = 63;

/// The rules for ties in one graph.
pub(super) struct Ties {
    pub slack: Slack,
    pub free_arcs: FreeArcs,
}

/// How much slower than the fastest a route may be, and still tie.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Slack {
    /// The slack is one part in 2^`bits` of the fastest route's distance.
    pub bits: u32,
}

/// What the arcs that cost nothing are like.
pub(super) enum FreeArcs {
    None,
    /// They form no cycle, so every fastest route counts. Holds each node's place in an order in
    /// which all free arcs lead forward.
    Acyclic(Vec<u32>),
    /// They form a cycle, so only the fastest routes with the fewest free arcs count.
    Cyclic,
}

impl Slack {
    #[inline(always)]
    pub fn of(self, distance: u64) -> u64 {
        distance >> self.bits
    }

    /// The longest distance that ties with `distance`.
    #[inline(always)]
    pub fn limit(self, distance: u64) -> u64 {
        distance.saturating_add(self.of(distance))
    }

    /// The least distance whose slack is `cost` or more. It saturates.
    pub fn first_to_reach(self, cost: u64) -> u64 {
        cost.saturating_mul(1 << self.bits)
    }

    pub fn is_exact(self) -> bool {
        self.bits == EXACT_BITS
    }
}

impl Ties {
    /// The rules for the `arcs` of `table`.
    pub fn new(table: &Table, arcs: &Adjacency) -> Self {
        // A table that was told whether to store ways does not say that its costs are computed.
        let is_computed = table.uncounted() == Some(Uncounted::ComputedCosts)
            || arcs.costs.iter().any(|&cost| is_computed_cost(cost, table.decimals()));
        let slack = Slack { bits: if is_computed { COMPUTED_BITS } else { EXACT_BITS } };
        Self { slack, free_arcs: FreeArcs::of(arcs) }
    }
}

/// Whether a cost of `units` * 10^-`places` has a fraction, and more digits than a measurement.
fn is_computed_cost(mut units: u64, mut places: u8) -> bool {
    while places > 0 && units.is_multiple_of(10) {
        (units, places) = (units / 10, places - 1);
    }
    places > 0 && units >= 10u64.pow(MEASURED_DIGITS)
}

impl FreeArcs {
    /// Sorts the nodes topologically by the free arcs (Kahn's algorithm), which fails on a cycle.
    fn of(arcs: &Adjacency) -> Self {
        if !arcs.costs.contains(&0) {
            return Self::None;
        }
        let mut waiting_arcs = vec![0u32; arcs.nodes()];
        arcs.all()
            .filter(|arc| arc.2 == 0)
            .for_each(|(_, head, _)| waiting_arcs[head as usize] += 1);
        let mut ready =
            Vec::from_iter((0..arcs.nodes() as u32).filter(|&it| waiting_arcs[it as usize] == 0));
        let (mut places, mut placed) = (vec![0; arcs.nodes()], 0);
        while let Some(node) = ready.pop() {
            places[node as usize] = placed;
            placed += 1;
            for (head, _) in arcs.of(node).filter(|&(_, cost)| cost == 0) {
                waiting_arcs[head as usize] -= 1;
                ready.extend((waiting_arcs[head as usize] == 0).then_some(head));
            }
        }
        if placed as usize == arcs.nodes() { Self::Acyclic(places) } else { Self::Cyclic }
    }
}
