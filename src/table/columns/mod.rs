//! Reads a rectangle of pairs as columns. Every layout but runs is scanned in this way.
//!
//! - A node's *rank* is its place in the rectangle's list of sources, or of targets.
//! - A *group* is up to 64 nodes of one side that the layout keeps together.
//! - A *column* is the pairs between one node and a group of the other side. Each pair has a
//!   *lane*, from 0 to 63, so that vector instructions can work on all pairs at once.
//! - A *block* is some columns that have the same group in their lanes, and are read together.

mod column;
mod looked_up;
mod turned;

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

pub(crate) use column::{LaneTotals, PairColumn, between};
pub(crate) use looked_up::LookupScan;
pub(crate) use turned::Turned;

use crate::cells::lanes::SIDE;
use crate::error::Result;

/// A layout's reader of one rectangle.
pub(crate) trait ColumnScan: Send + Sync {
    /// The groups of the sources, and the groups of the targets.
    fn groups(&self) -> &[Vec<Group>; 2];

    fn block_count(&self) -> usize;

    /// The block with this number, which is below [`Self::block_count`].
    fn block(&self, block: usize) -> Block<'_>;

    /// Visits the columns of a block that have a reachable pair.
    fn read(&self, block: &Block, wanted: Wanted, visit: &mut dyn FnMut(&PairColumn))
    -> Result<()>;

    /// Whether a block takes so long that a thread should take only one at a time.
    fn has_slow_blocks(&self) -> bool {
        false
    }

    /// The scan of the sources and the targets at these ranks.
    fn slice<'a>(&self, ranks: [Range<u32>; 2]) -> Arc<dyn ColumnScan + 'a>
    where
        Self: 'a;
}

/// What a reader needs. A layout may skip the rest.
#[derive(Clone, Copy)]
pub(crate) struct Wanted {
    /// Whether the ways are needed. If not, the ways of a reachable pair may be anything above 0.
    pub ways: bool,
    /// Whether each pair's second cost is to stand in place of its distance. The table must have
    /// second costs, and neither the ways nor a range of distances may be wanted with them.
    pub second_costs: bool,
    /// Whether a scan may give [`Cell::TOO_MANY_WAYS`](crate::cells::Cell::TOO_MANY_WAYS) for a
    /// pair, where it would otherwise fail. That suits a reader which drops some of the pairs.
    pub allows_overflow: bool,
    /// The least and the greatest distance that is needed. A scan or a lookup may give the pairs
    /// outside that range as unreachable.
    pub distances: [u64; 2],
}

impl Wanted {
    pub const ALL: Self =
        Self { ways: true, second_costs: false, allows_overflow: false, distances: [0, u64::MAX] };
    pub const DISTANCES: Self = Self { ways: false, ..Self::ALL };
    pub const SECOND_COSTS: Self = Self { second_costs: true, ..Self::DISTANCES };

    pub fn within(self, distances: &RangeInclusive<u64>) -> Self {
        Self { distances: [*distances.start(), *distances.end()], ..self }
    }
}

/// Up to 64 nodes of one side that lie near each other.
#[derive(Clone)]
pub(crate) struct Group {
    /// The layout's own number for the group.
    pub index: u32,
    /// The group's place among the scan's groups of its side.
    pub place: usize,
    /// A bit for each element of `ranks` that is in use.
    pub chosen: u64,
    /// The rank of each of the group's nodes.
    pub ranks: [u32; SIDE],
}

impl Group {
    /// The groups of a side of `len` nodes that keeps its order.
    pub fn in_order(len: usize) -> Vec<Self> {
        let group = |place: usize| {
            let (first, lanes) = (place * SIDE, SIDE.min(len - place * SIDE));
            let ranks = std::array::from_fn(|lane| (first + lane.min(lanes - 1)) as u32);
            Self { index: place as u32, place, chosen: u64::MAX >> (SIDE - lanes), ranks }
        };
        (0..len.div_ceil(SIDE)).map(group).collect()
    }
}

/// The pairs between one group and some groups of the other side.
#[derive(Clone, Copy)]
pub(crate) struct Block<'a> {
    pub lanes: &'a Group,
    pub columns: &'a [Group],
    pub lanes_are_sources: bool,
    /// How many times a sum over all pairs should count this block. It is 1, unless the scan holds
    /// both a block and its mirror image. Then one of them has 2, and the other has 0 and need not
    /// be read.
    pub copies: u64,
}
