//! Reads a rectangle of pairs as columns: one node of a side, with up to 64 of the other in lanes.

mod column;
mod counted;
mod turned;

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

pub(crate) use column::{LaneTotals, PairColumn, between};
pub(crate) use counted::Counted;
pub(crate) use turned::Turned;

use crate::cells::lanes::SIDE;
use crate::error::Result;

pub(crate) trait ColumnScan: Send + Sync {
    /// Those of the sources and those of the targets.
    fn groups(&self) -> &[Vec<Group>; 2];

    fn block_count(&self) -> usize;

    fn block(&self, block: usize) -> Block<'_>;

    /// Visits the columns of a block that have a reachable pair.
    fn read(&self, block: &Block, wanted: Wanted, visit: &mut dyn FnMut(&PairColumn))
    -> Result<()>;

    /// The scan of the sources and the targets at these ranks.
    fn slice<'a>(&self, ranks: [Range<u32>; 2]) -> Arc<dyn ColumnScan + 'a>
    where
        Self: 'a;
}

/// What a reader needs. A layout may skip the rest.
#[derive(Clone, Copy)]
pub(crate) struct Wanted {
    /// Without them, the ways of a reachable pair may be anything above 0.
    pub ways: bool,
    /// Whether a scan may give [`Cell::TOO_MANY_WAYS`](crate::cells::Cell::TOO_MANY_WAYS) for a
    /// pair, where it would otherwise fail. That suits a reader which drops some of the pairs.
    pub allows_overflow: bool,
    /// The least and the most distance. A scan may leave out the pairs at any other.
    pub distances: [u64; 2],
}

impl Wanted {
    pub const ALL: Self = Self { ways: true, allows_overflow: false, distances: [0, u64::MAX] };
    pub const DISTANCES: Self = Self { ways: false, ..Self::ALL };

    pub fn within(self, distances: &RangeInclusive<u64>) -> Self {
        Self { distances: [*distances.start(), *distances.end()], ..self }
    }
}

/// Up to 64 near nodes of one side.
#[derive(Clone)]
pub(crate) struct Group {
    /// The layout's own number for it.
    pub index: u32,
    /// Its place among the groups of its side.
    pub place: usize,
    /// A bit for each of `ranks` that is in use.
    pub chosen: u64,
    pub ranks: [u32; SIDE],
}

/// The pairs between one group and some groups of the other side.
#[derive(Clone, Copy)]
pub(crate) struct Block<'a> {
    pub lanes: &'a Group,
    pub columns: &'a [Group],
    pub lanes_are_sources: bool,
    /// Where a scan holds a block and its mirror image, a sum may take one twice and leave out the
    /// other. This is then 2 or 0, and otherwise 1.
    pub copies: u64,
}
