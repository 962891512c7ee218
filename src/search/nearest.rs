//! Every node's nearest few targets, by one search backward from all targets at once.
//!
//! A node keeps the best few offers that reach it, and passes on only those. That loses nothing:
//! the targets that beat one at some node also beat it wherever a fastest route to it passes there.

use super::frontier::RadixHeap;
use super::unrolled::Arcs;
use crate::answer::Cell;
use crate::error::Result;
use crate::graph::{Graph, Links};
use crate::support::progress::Progress;

/// The progress is reported after so many offers.
const ROUND: u64 = 1 << 14;
const UNCOUNTED: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Offer {
    distance: u64,
    /// That of the target, which breaks ties.
    rank: u32,
    /// They saturate at [`UNCOUNTED`].
    ways: u32,
}

impl Offer {
    const NONE: Self = Self { distance: u64::MAX, rank: u32::MAX, ways: 0 };

    #[inline]
    fn key(self) -> u128 {
        u128::from(self.distance) << 64 | u128::from(self.rank)
    }
}

pub(crate) struct NearestTargets {
    count: usize,
    /// So many for each node, the best first.
    offers: Vec<Offer>,
    /// The ranks and the nodes of the offers to pass on.
    frontier: RadixHeap<(u32, u32)>,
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
        let offers = vec![Offer::NONE; graph.positions() * count];
        let mut nearest = Self { count, offers, frontier: RadixHeap::new() };
        // Over a free arc, more ways could come after the others have been passed on.
        let ways = if graph.has_free_arcs() { UNCOUNTED } else { 1 };
        targets.for_each(|(rank, node)| {
            nearest.offer(node as usize, Offer { distance: 0, rank, ways })
        });
        progress.start(nearest.offers.len() as u64);
        match graph.reversed().links() {
            Links::Moves(moves) => nearest.run(&moves[..], graph.positions(), radius, progress),
            Links::Edges(edges) => nearest.run(&**edges, graph.positions(), radius, progress),
        }?;
        Ok(nearest)
    }

    /// The rank and the cell of each of a node's targets. Ways that were not counted are too many.
    pub fn of(&self, node: u32) -> impl Iterator<Item = (u32, Cell)> {
        self.held(node).iter().take_while(|offer| offer.ways > 0).map(|offer| {
            let ways =
                if offer.ways == UNCOUNTED { Cell::TOO_MANY_WAYS } else { offer.ways.into() };
            (offer.rank, Cell { distance: offer.distance, ways })
        })
    }

    fn run(
        &mut self,
        arcs: impl Arcs,
        nodes: usize,
        radius: u64,
        progress: &dyn Progress,
    ) -> Result<()> {
        let (mut level, mut passed) = (Vec::new(), 0);
        while self.frontier.pop_nearest(&mut level) {
            let distance = self.frontier.distance();
            for (rank, node) in level.drain(..) {
                let own = self.held(node).iter().find(|offer| offer.rank == rank);
                let Some(&offer) = own.filter(|offer| offer.distance == distance) else { continue };
                arcs.for_each(
                    node,
                    #[inline(always)]
                    |_, cost, before| {
                        if before < nodes && before != node as usize && distance + cost <= radius {
                            self.offer(before, Offer { distance: distance + cost, ..offer });
                        }
                    },
                );
                passed += 1;
                if passed % ROUND == 0 {
                    progress.step(ROUND)?;
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn held(&self, node: u32) -> &[Offer] {
        &self.offers[node as usize * self.count..][..self.count]
    }

    /// An offer replaces a worse one from its own target, or else the worst.
    #[inline(always)]
    fn offer(&mut self, node: usize, offer: Offer) {
        let held = &mut self.offers[node * self.count..][..self.count];
        let mut place = held.iter().position(|it| it.rank == offer.rank).unwrap_or(held.len() - 1);
        if held[place].key() == offer.key() {
            held[place].ways = held[place].ways.saturating_add(offer.ways);
        } else if held[place].key() > offer.key() {
            while place > 0 && held[place - 1].key() > offer.key() {
                held[place] = held[place - 1];
                place -= 1;
            }
            held[place] = offer;
            self.frontier.push(offer.distance, (offer.rank, node as u32));
        }
    }
}
