//! Finds the nearest few targets of every node, by one search backward from all targets at once.
//!
//! The search is Dijkstra's, on offers. An offer tells a node its distance to one target. A node
//! keeps only its best `count` offers, and passes only those on to its predecessors.
//!
//! That loses nothing. Suppose that a node drops the target T for `count` better targets. Those
//! targets also beat T at every node whose fastest route to T passes through this node.
//!
//! Offers are passed on from the best to the worst, so a node passes on only those that it keeps.
//! A free arc makes a new offer at the current distance. Where there are free arcs, the targets at
//! one distance therefore take turns by rank, and each goes as far as it can before the next.

use std::cmp::Reverse;

use super::frontier::RadixHeap;
use super::unrolled::Arcs;
use crate::cells::Cell;
use crate::error::Result;
use crate::graph::{Graph, Links};
use crate::support::progress::Progress;

/// How many offers are passed on between two reports of progress.
const OFFERS_PER_STEP: u64 = 1 << 14;
/// Stands for ways that overflowed, or that could not be counted.
const UNCOUNTED: u32 = u32::MAX;

/// The best known routes from a node to one target.
#[derive(Clone, Copy)]
struct Offer {
    distance: u64,
    /// The rank of the target. Of two targets at one distance, the lower rank wins.
    rank: u32,
    /// The number of those routes, which saturates at [`UNCOUNTED`].
    ways: u32,
}

impl Offer {
    const NONE: Self = Self { distance: u64::MAX, rank: u32::MAX, ways: 0 };

    /// Orders offers by distance, and then by rank.
    #[inline]
    fn key(self) -> u128 {
        u128::from(self.distance) << 64 | u128::from(self.rank)
    }
}

pub(crate) struct NearestTargets {
    /// How many targets each node keeps.
    count: usize,
    /// `count` offers for each node, the best first. Unused places hold [`Offer::NONE`].
    offers: Vec<Offer>,
    /// The offers that have yet to be passed on, each as the target's rank and the node that holds
    /// it.
    frontier: RadixHeap<(u32, u32)>,
    has_free_arcs: bool,
}

impl NearestTargets {
    /// The memory for each node and each target that it keeps, with a share of the frontier.
    pub const BYTES: u64 = 2 * size_of::<Offer>() as u64;

    /// Finds for every node the nearest `count` of the `targets` within `radius`. Each target is a
    /// rank and a node, and no target may repeat.
    pub fn find(
        graph: &Graph,
        targets: impl Iterator<Item = (u32, u32)>,
        count: usize,
        radius: u64,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let offers = vec![Offer::NONE; graph.positions() * count];
        let has_free_arcs = graph.has_free_arcs();
        let mut nearest = Self { count, offers, frontier: RadixHeap::new(), has_free_arcs };
        // A free arc could bring a node more ways after it has passed its ways on. So ways are not
        // counted in a graph with free arcs.
        let ways = if has_free_arcs { UNCOUNTED } else { 1 };
        for (rank, node) in targets {
            if nearest.offer(node as usize, Offer { distance: 0, rank, ways }) {
                nearest.frontier.push(0, (rank, node));
            }
        }
        progress.start(nearest.offers.len() as u64);
        match graph.reversed().links() {
            Links::Moves(moves) => nearest.run(&moves[..], graph.positions(), radius, progress),
            Links::Edges(edges) => nearest.run(&**edges, graph.positions(), radius, progress),
        }?;
        Ok(nearest)
    }

    /// The rank and the answer for each target that `node` has kept, nearest first. Ways that were
    /// not counted are given as [`Cell::TOO_MANY_WAYS`].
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
            if self.has_free_arcs {
                level.sort_unstable_by_key(|&(rank, _)| Reverse(rank));
            }
            while let Some((rank, node)) = level.pop() {
                let own = self.held(node).iter().find(|offer| offer.rank == rank);
                // Skips an offer that has been improved or dropped since it was queued.
                let Some(&offer) = own.filter(|offer| offer.distance == distance) else { continue };
                arcs.for_each(
                    node,
                    #[inline(always)]
                    |_, cost, predecessor| {
                        if predecessor < nodes
                            && predecessor != node as usize
                            && distance + cost <= radius
                            && self.offer(predecessor, Offer { distance: distance + cost, ..offer })
                        {
                            match cost {
                                0 => level.push((rank, predecessor as u32)),
                                _ => {
                                    self.frontier.push(distance + cost, (rank, predecessor as u32))
                                }
                            }
                        }
                    },
                );
                passed += 1;
                if passed % OFFERS_PER_STEP == 0 {
                    progress.step(OFFERS_PER_STEP)?;
                }
            }
        }
        Ok(())
    }

    /// The offers that `node` holds.
    #[inline]
    fn held(&self, node: u32) -> &[Offer] {
        &self.offers[node as usize * self.count..][..self.count]
    }

    /// Makes `node` an offer. It competes with the node's offer for the same target, or with the
    /// node's worst offer if there is none. A tie adds its ways, and a better offer is sorted in.
    /// Returns whether the offer was better, and so must be passed on.
    #[inline(always)]
    fn offer(&mut self, node: usize, offer: Offer) -> bool {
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
            return true;
        }
        false
    }
}
