//! Answers pairs by the search from both ends.

use std::sync::OnceLock;

use super::arcs::StoredArcs;
use super::fastest_routes::FastestRoutes;
use super::pruning::LazyPruning;
use super::sample::PairSample;
use crate::cells::Cell;
use crate::error::{Error, Result};
use crate::graph::Name;
use crate::search::pair::{Buffers, DenseSlots, PairSearch, UNREACHED};
use crate::support::buffer_pool::BufferPool;
use crate::support::workers::map_all;
use crate::table::{Table, Wanted};

/// Into how many tasks one batch of pairs is split.
const TASKS_PER_BATCH: usize = 16;

/// What the searches of one opened table keep for later ones.
pub(crate) struct SearchCache {
    buffers: BufferPool<Box<Buffers<DenseSlots>>>,
    pub(super) sample: OnceLock<PairSample>,
    pub(super) pruning: LazyPruning,
}

impl SearchCache {
    pub fn new() -> Self {
        Self {
            buffers: BufferPool::new(),
            sample: OnceLock::new(),
            pruning: LazyPruning::default(),
        }
    }
}

impl Table {
    /// Lends `work` the buffers for a search of this table's graph.
    pub(crate) fn with_search_buffers<T>(
        &self,
        work: impl FnOnce(&mut Buffers<DenseSlots>) -> T,
    ) -> T {
        let new =
            || Box::new(Buffers::new(DenseSlots::new(self.header().search_ceiling as usize + 1)));
        let mut buffers = self.file.searches.buffers.take().unwrap_or_else(new);
        let result = work(&mut buffers);
        self.file.searches.buffers.give(buffers);
        result
    }

    /// Sets `cells` to the answers for `pairs`. Idle threads of the caller's pool share the work,
    /// since one pair of a large road network takes milliseconds.
    pub(crate) fn search_pairs(
        &self,
        pairs: &[(u32, u32)],
        wanted: Wanted,
        cells: &mut [Cell],
    ) -> Result<()> {
        let pruning = self.file.searches.pruning.get(self)?;
        let groups = Vec::from_iter(pairs.chunks(pairs.len().div_ceil(TASKS_PER_BATCH).max(1)));
        let search_group = |group: u32| -> Result<Vec<Cell>> {
            let mut arcs = StoredArcs::new(self, pruning)?;
            if !wanted.second_costs {
                arcs.keep_onward();
            }
            self.with_search_buffers(|buffers| {
                let answer = |&pair: &_| self.search_pair(&mut arcs, buffers, pair, wanted);
                groups[group as usize].iter().map(answer).collect()
            })
        };
        let mut places = cells.iter_mut();
        for found in map_all(groups.len() as u32, search_group) {
            found?.into_iter().zip(&mut places).for_each(|(cell, place)| *place = cell);
        }
        Ok(())
    }

    fn search_pair(
        &self,
        arcs: &mut StoredArcs,
        buffers: &mut Buffers<DenseSlots>,
        (n, k): (u32, u32),
        wanted: Wanted,
    ) -> Result<Cell> {
        self.require_stored(n, k)?;
        if wanted.second_costs {
            let routes = FastestRoutes::find(self, arcs, buffers, [n, k], false)?;
            return Ok(Cell::without_ways(routes.and_then(|it| it.second_cost_onward(n))));
        }
        // Onward arcs may lack a route's last arc. So a route of one arc is looked up, and for
        // longer ones each end takes its own first step.
        if arcs.are_onward
            && let Some(distance) = self.arc_cost(n, k)?
        {
            return Ok(Cell { distance, ways: 1 });
        }
        arcs.keep_between([n, k]);
        let mut search = PairSearch::new(&*arcs, buffers, [n.into(), k.into()], 0, UNREACHED)?;
        if arcs.are_onward {
            search.expand_both_ends_first();
        }
        let ways = match wanted.ways && self.has_counts() {
            true => search.find_ways()?,
            false => Ok((search.find_distance(&())? != UNREACHED).into()),
        };
        self.file.searches.pruning.add_steps(search.work());
        let ways = match ways {
            Ok(0) => return Ok(Cell::UNREACHABLE),
            Ok(Cell::TOO_MANY_WAYS) | Err(_) if wanted.allows_overflow => Cell::TOO_MANY_WAYS,
            Ok(Cell::TOO_MANY_WAYS) => return Err(self.too_many_ways((n, k))),
            Err(_) => return Err(Error::Uncountable(self.endless_routes((n, k))?)),
            Ok(ways) => ways,
        };
        Ok(Cell { distance: search.distance, ways })
    }

    /// The words for a pair whose fastest routes touch a free cycle.
    pub(crate) fn endless_routes(&self, (n, k): (u32, u32)) -> Result<String> {
        let [n, k] = [self.name(n)?.shown(), self.name(k)?.shown()];
        Ok(format!(
            "the number of fastest routes from {n} to {k} is endless, since they pass a cycle or a two-way step of cost 0"
        ))
    }

    /// The error for a pair whose ways overflow.
    #[cold]
    pub(crate) fn too_many_ways(&self, (n, k): (u32, u32)) -> Error {
        match [n, k].map(|node| self.name(node).map(Name::into_owned)) {
            [Ok(n), Ok(k)] => Error::TooManyWays { n, k },
            [Err(damage), _] | [_, Err(damage)] => damage,
        }
    }
}
