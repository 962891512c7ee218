//! Answers pairs by the search from both ends.

use std::sync::{Arc, OnceLock};

use super::arcs::StoredArcs;
use super::fastest_routes::FastestRoutes;
use super::pruning::LazyPruning;
use super::sample::PairSample;
use super::shared_rows::{Row, SharedEnd, SharedRows};
use crate::cells::Cell;
use crate::error::{Error, Result};
use crate::graph::Name;
use crate::search::pair::{Buffers, DenseSlots, GOAL, PairSearch, START, UNREACHED, Ways};
use crate::support::buffer_pool::BufferPool;
use crate::support::workers::map_all;
use crate::table::{Table, Wanted};

/// Into how many tasks one batch of pairs is split.
const TASKS_PER_BATCH: usize = 16;

/// What the searches of one opened table keep for later ones.
pub(crate) struct SearchCache {
    buffers: BufferPool<Box<Buffers<DenseSlots>>>,
    pub(super) sample: OnceLock<PairSample>,
    pruning: LazyPruning,
    rows: SharedRows,
}

impl SearchCache {
    pub fn new() -> Self {
        Self {
            buffers: BufferPool::new(),
            sample: OnceLock::new(),
            pruning: LazyPruning::default(),
            rows: SharedRows::default(),
        }
    }
}

/// Answers a few pairs on one thread: from a shared row if there is one, and else by searches.
pub(super) struct Searcher<'a> {
    table: &'a Table,
    arcs: StoredArcs<'a>,
    buffers: &'a mut Buffers<DenseSlots>,
    /// The row of an end that all the pairs share. With it, no pair takes a search.
    row: Option<Arc<Row>>,
    /// The nodes and arcs that its searches have looked at.
    steps: u64,
}

impl Searcher<'_> {
    /// All fastest routes of a pair. `is_backward` says that they will be walked from K to N.
    pub fn routes(
        &mut self,
        (n, k): (u32, u32),
        is_backward: bool,
    ) -> Result<Option<FastestRoutes>> {
        let mut routes = if let Some(row) = &self.row {
            FastestRoutes::along(row, &self.arcs, [n, k])?
        } else {
            self.arcs.keep_between([n, k]);
            let mut search =
                PairSearch::new(&self.arcs, self.buffers, [n.into(), k.into()], 0, UNREACHED)?;
            let routes = FastestRoutes::found_by(&mut search)?;
            self.steps += search.work() as u64;
            routes
        };
        if let Some(routes) = routes.as_mut().filter(|_| self.table.has_second_cost()) {
            let origin = if is_backward { (START, n) } else { (GOAL, k) };
            routes.add_second_costs(self.table, &self.arcs, origin)?;
        }
        Ok(routes)
    }

    fn cell(&mut self, (n, k): (u32, u32), wanted: Wanted) -> Result<Cell> {
        let table = self.table;
        if wanted.second_costs {
            let routes = self.routes((n, k), false)?;
            return Ok(Cell::without_ways(routes.and_then(|it| it.second_cost_onward(n))));
        }
        let (distance, ways) = match self.row.as_ref().map(|row| row.cell([k, n][row.side])) {
            Some(cell) => (cell.distance, Ok(cell.ways)),
            None => self.search((n, k), wanted)?,
        };
        match ways {
            Ok(0) => Ok(Cell::UNREACHABLE),
            Ok(Cell::TOO_MANY_WAYS) | Err(_) if wanted.allows_overflow => {
                Ok(Cell { distance, ways: Cell::TOO_MANY_WAYS })
            }
            Ok(Cell::TOO_MANY_WAYS) => Err(table.too_many_ways((n, k))),
            Err(_) => Err(Error::Uncountable(table.endless_routes((n, k))?)),
            Ok(ways) => Ok(Cell { distance, ways }),
        }
    }

    /// A pair's distance and ways. If the ways are not wanted, they are 1 for a pair that has a
    /// route within the greatest wanted distance, and 0 for any other.
    fn search(&mut self, (n, k): (u32, u32), wanted: Wanted) -> Result<(u64, Ways)> {
        // Onward arcs may lack a route's last arc. So a route of one arc is looked up, and for
        // longer ones each end takes its own first step.
        if self.arcs.are_onward
            && let Some(distance) = self.table.arc_cost(n, k)?
        {
            return Ok((distance, Ok(1)));
        }
        self.arcs.keep_between([n, k]);
        let mut search =
            PairSearch::new(&self.arcs, self.buffers, [n.into(), k.into()], 0, UNREACHED)?;
        if self.arcs.are_onward {
            search.expand_both_ends_first();
        }
        let ways = match wanted.ways {
            true => search.find_ways()?,
            false => Ok(search.has_route_within(wanted.distances[1])?.into()),
        };
        self.steps += search.work() as u64;
        Ok((search.distance, ways))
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
        pairs.iter().try_for_each(|&(n, k)| self.require_stored(n, k))?;
        let wanted = Wanted { ways: wanted.ways && self.has_counts(), ..wanted };
        let groups = Vec::from_iter(pairs.chunks(pairs.len().div_ceil(TASKS_PER_BATCH).max(1)));
        let search_group = |group: u32| -> Result<Vec<Cell>> {
            let pairs = groups[group as usize];
            self.with_searcher(pairs, wanted.ways, |searcher| {
                if !wanted.second_costs {
                    searcher.arcs.keep_onward();
                }
                pairs.iter().map(|&pair| searcher.cell(pair, wanted)).collect()
            })
        };
        let mut places = cells.iter_mut();
        for found in map_all(groups.len() as u32, search_group) {
            found?.into_iter().zip(&mut places).for_each(|(cell, place)| *place = cell);
        }
        Ok(())
    }

    /// Lends `work` a searcher for `pairs`, which must be stored either way round.
    pub(super) fn with_searcher<T>(
        &self,
        pairs: &[(u32, u32)],
        has_ways: bool,
        work: impl FnOnce(&mut Searcher) -> Result<T>,
    ) -> Result<T> {
        let SearchCache { pruning, rows, .. } = &self.file.searches;
        // A plain search cannot count ways where free arcs form a cycle.
        let can_share = !(has_ways && self.may_have_free_cycle());
        let ends = if can_share { SharedEnd::of(pairs, has_ways) } else { Vec::new() };
        let (arcs, row) = (StoredArcs::new(self, pruning.get(self)?)?, rows.get(&ends));
        let (result, steps) = self.with_search_buffers(|buffers| {
            let mut searcher = Searcher { table: self, arcs, buffers, row, steps: 0 };
            (work(&mut searcher), searcher.steps)
        });
        if steps > 0 {
            pruning.add_steps(steps);
            rows.add_steps(self, &ends, steps)?;
        }
        result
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
