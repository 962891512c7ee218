//! Counts a pair's fastest routes by a search, for a table that stores only its distances.

use super::stored_pair::StoredPair;
use super::{Table, Wanted};
use crate::cells::Cell;
use crate::error::{Error, Result};
use crate::graph::Name;
use crate::search::pair::{PairSearch, UNREACHED, count_ways};

impl Table {
    /// Visits each arc that lies on a fastest route from `n` to `k`, as its two nodes and its cost.
    /// Returns the number of those routes, which saturates, or `None` if a free cycle makes them
    /// endless. `distance` is the pair's own.
    pub(crate) fn walk_fastest_routes(
        &self,
        (n, k): (u32, u32),
        distance: u64,
        on_arc: impl FnMut(u64, u64, u64),
    ) -> Result<Option<u64>> {
        let ends = [n.into(), k.into()];
        let (is_single, covers_routes) = (false, true);
        let pair = StoredPair::new(self, ends, distance, is_single)?;
        let mut search = PairSearch::new(&pair, ends, 0, UNREACHED)?;
        search.run(covers_routes, &())?;
        if search.distance != distance {
            return Err(pair.leads_nowhere());
        }
        Ok(count_ways(&search, ends, &(), |_| true, on_arc)?.ok())
    }

    /// The ways of a pair that has this `distance`.
    pub(super) fn count_ways(
        &self,
        pair: (u32, u32),
        distance: u64,
        wanted: Wanted,
    ) -> Result<u64> {
        match self.walk_fastest_routes(pair, distance, |_, _, _| {})? {
            None | Some(Cell::TOO_MANY_WAYS) if wanted.allows_overflow => Ok(Cell::TOO_MANY_WAYS),
            None => Err(Error::Uncountable(self.endless_routes(pair)?)),
            Some(Cell::TOO_MANY_WAYS) => Err(self.too_many_ways(pair)),
            Some(ways) => Ok(ways),
        }
    }

    /// Sets the ways of the reachable ones among `cells`, which are the answers for `pairs`.
    #[inline(never)]
    pub(super) fn add_ways(
        &self,
        pairs: &[(u32, u32)],
        cells: &mut [Cell],
        wanted: Wanted,
    ) -> Result<()> {
        for (&pair, cell) in pairs.iter().zip(cells).filter(|(_, cell)| cell.is_reachable()) {
            cell.ways = self.count_ways(pair, cell.distance, wanted)?;
        }
        Ok(())
    }

    /// The words for a pair whose fastest routes touch a free cycle.
    pub(crate) fn endless_routes(&self, (n, k): (u32, u32)) -> Result<String> {
        let [n, k] = [self.name(n)?.shown(), self.name(k)?.shown()];
        Ok(format!(
            "the fastest routes from {n} to {k} are endless, since free steps on them form a cycle"
        ))
    }

    /// The error for a pair whose ways overflow.
    #[cold]
    pub(super) fn too_many_ways(&self, (n, k): (u32, u32)) -> Error {
        match [n, k].map(|node| self.name(node).map(Name::into_owned)) {
            [Ok(n), Ok(k)] => Error::TooManyWays { n, k },
            [Err(damage), _] | [_, Err(damage)] => damage,
        }
    }
}
