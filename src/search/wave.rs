//! A breadth-first search's step from one level to the next, for [`LANES`] sources at once.
//!
//! Each source has one bit at each node, and no distance or ways. That is enough to fill landmark
//! labels and to count the nodes at each distance, and is several times quicker than a kernel.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, Not};

use prefetch_index::prefetch_index;

use crate::graph::Adjacency;
use crate::support::huge::HugePageArray;

pub(crate) const LANES: usize = 256;
/// After a level with an arc for each this many nodes, it is quicker to look at every node than to
/// list those that the arcs reach.
const NODES_PER_ARC: usize = 4;
/// How many arcs ahead a wave prefetches.
const LOOKAHEAD: usize = 48;

/// A set of the sources, with a bit for each.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Lanes(pub [u64; LANES / 64]);

impl Lanes {
    pub const NONE: Self = Self([0; _]);
    pub const ALL: Self = Self([u64::MAX; _]);

    pub fn only(lane: usize) -> Self {
        Self(from_fn(|word| u64::from(word == lane / 64) << (lane % 64)))
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        self.0.iter().fold(0, |all, word| all | word) != 0
    }
}

impl BitOr for Lanes {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitAnd for Lanes {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl Not for Lanes {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(from_fn(|word| !self.0[word]))
    }
}

/// Some routes on their way from one level to the next.
pub(crate) struct Wave {
    /// Each node of the last level, and the sources whose routes first reached it there.
    pub frontier: Vec<(u32, Lanes)>,
    /// For each node, the sources whose routes arrive there in the next level.
    pub arrivals: HugePageArray<Lanes>,
}

impl Wave {
    pub fn new(nodes: usize) -> Self {
        Self { frontier: Vec::new(), arrivals: HugePageArray::zeroed(nodes) }
    }

    /// Keeps only the `live` sources in the frontier, and drops the nodes that have none of those.
    pub fn narrow(&mut self, live: Lanes) {
        self.frontier.retain_mut(|(_, lanes)| {
            *lanes = *lanes & live;
            lanes.any()
        });
    }

    /// Follows the frontier's arcs, and returns their number.
    #[inline(always)]
    pub fn spread(&mut self, arcs: &Adjacency) -> usize {
        let (arrivals, heads, mut passed) = (&mut self.arrivals[..], &arcs.heads[..], 0);
        for &(node, lanes) in &self.frontier {
            for arc in arcs.range(node) {
                // A large frontier is in the order of the arcs, so later arcs are soon followed too.
                if let Some(&later) = heads.get(arc + LOOKAHEAD) {
                    prefetch_index(&*arrivals, later as usize);
                }
                let there = &mut arrivals[heads[arc] as usize];
                *there = *there | lanes;
            }
            passed += arcs.range(node).len();
        }
        passed
    }

    /// Lists the nodes that may have arrivals, after `waves` have `passed` this many arcs. A node
    /// may be listed twice.
    pub fn list_reached(waves: &[&Self], arcs: &Adjacency, passed: usize, reached: &mut Vec<u32>) {
        reached.clear();
        if passed > arcs.nodes() / NODES_PER_ARC {
            reached.extend(0..arcs.nodes() as u32);
        } else {
            for &(node, _) in waves.iter().flat_map(|wave| &wave.frontier) {
                reached.extend(arcs.heads_of(node));
            }
        }
    }
}
