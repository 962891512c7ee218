//! Every node's nearest few targets, by one search backward from all targets at once.
//!
//! A node keeps the best few offers that reach it, and passes on only those. That loses nothing:
//! the targets that beat one at some node also beat it wherever a fastest route to it passes there.

use super::frontier::RadixHeap;
use crate::error::Result;
use crate::graph::Graph;
use crate::support::progress::Progress;

/// The distance to a target, and the target's rank, which breaks ties.
type Offer = (u64, u32);

const NO_OFFER: Offer = (u64::MAX, u32::MAX);
/// The progress is reported after so many offers.
const ROUND: u64 = 1 << 14;

pub(crate) struct NearestTargets {
    count: usize,
    /// So many for each node, the best first.
    offers: Vec<Offer>,
}

impl NearestTargets {
    /// The memory for each node and each target that it keeps, with a share of the frontier.
    pub const BYTES: u64 = 2 * size_of::<Offer>() as u64;

    /// Keeps `count` of the distinct `targets`, each a rank and a node, if they lie within `radius`.
    pub fn find(
        graph: &Graph,
        targets: impl Iterator<Item = (u32, u32)>,
        count: usize,
        radius: u64,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let mut nearest = Self { count, offers: vec![NO_OFFER; graph.positions() * count] };
        let (mut frontier, mut level, mut passed) = (RadixHeap::new(), Vec::new(), 0);
        for (rank, node) in targets {
            nearest.accepts(node, (0, rank));
            frontier.push(0, (rank, node));
        }
        progress.start(nearest.offers.len() as u64);
        while frontier.pop_nearest(&mut level) {
            let distance = frontier.distance();
            for (rank, node) in level.drain(..) {
                if !nearest.held(node).contains(&(distance, rank)) {
                    continue;
                }
                graph.predecessors(node).for_each(|(before, cost)| {
                    let further = distance + cost;
                    if further <= radius && nearest.accepts(before, (further, rank)) {
                        frontier.push(further, (rank, before));
                    }
                });
                passed += 1;
                if passed % ROUND == 0 {
                    progress.step(ROUND)?;
                }
            }
        }
        Ok(nearest)
    }

    /// The distances and the ranks of a node's targets, nearest first.
    pub fn of(&self, node: u32) -> impl Iterator<Item = Offer> {
        self.held(node).iter().copied().take_while(|&offer| offer != NO_OFFER)
    }

    #[inline]
    fn held(&self, node: u32) -> &[Offer] {
        &self.offers[node as usize * self.count..][..self.count]
    }

    /// An offer replaces a worse one from its own target, or else the worst.
    #[inline]
    fn accepts(&mut self, node: u32, offer: Offer) -> bool {
        let held = &mut self.offers[node as usize * self.count..][..self.count];
        let mut place = held.iter().position(|it| it.1 == offer.1).unwrap_or(held.len() - 1);
        if held[place] <= offer {
            return false;
        }
        while place > 0 && held[place - 1] > offer {
            held[place] = held[place - 1];
            place -= 1;
        }
        held[place] = offer;
        true
    }
}
