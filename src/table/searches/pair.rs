//! Answers pairs by the search from both ends.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use super::arcs::StoredArcs;
use super::fastest_routes::FastestRoutes;
use super::pruning::LazyPruning;
use crate::cells::Cell;
use crate::error::{Error, Result};
use crate::graph::Name;
use crate::search::pair::{Buffers, DenseSlots, PairSearch, UNREACHED};
use crate::support::buffer_pool::BufferPool;
use crate::support::random::Random;
use crate::support::workers::map_all;
use crate::table::{Table, Wanted};

/// The bounds on the number of pairs in a sample. Between them, the sample ends once it has
/// followed as many arcs as the graph has.
const FEWEST_SAMPLED: u32 = 3;
const MOST_SAMPLED: u32 = 64;
/// A sample that takes less than this is timed again, since it has mostly waited for cold memory.
const COLD_TIME: Duration = Duration::from_millis(50);

/// What the searches of one opened table keep for later ones.
pub(crate) struct SearchCache {
    buffers: BufferPool<Box<Buffers<DenseSlots>>>,
    sample: OnceLock<PairSample>,
    pruning: LazyPruning,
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

/// What the search takes for one random pair, on average.
#[derive(Clone, Copy)]
pub(crate) struct PairSample {
    /// The nodes and arcs that it looks at. Unlike the time, this does not depend on the machine.
    pub steps: f64,
    time: Duration,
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
        // Second costs are stored by the places of all arcs.
        let onward = if wanted.second_costs { &[] } else { &pruning.onward_arcs[..] };
        let groups = Vec::from_iter(pairs.chunks(pairs.len().div_ceil(16).max(1)));
        let search_group = |group: u32| -> Result<Vec<Cell>> {
            let mut arcs = StoredArcs::new(self)?.with_only(onward);
            self.with_search_buffers(|buffers| {
                let answer = |&(n, k): &_| {
                    arcs.keep_between(&pruning.components, [n, k]);
                    self.search_pair((&arcs, !onward.is_empty()), buffers, (n, k), wanted)
                };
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
        (arcs, are_onward): (&StoredArcs, bool),
        buffers: &mut Buffers<DenseSlots>,
        (n, k): (u32, u32),
        wanted: Wanted,
    ) -> Result<Cell> {
        self.require_stored(n, k)?;
        if wanted.second_costs {
            let routes = FastestRoutes::find(self, arcs, buffers, [n, k], false)?;
            return Ok(Cell::without_ways(routes.and_then(|it| it.second_cost_onward(n))));
        }
        let mut search = PairSearch::new(arcs, buffers, [n.into(), k.into()], 0, UNREACHED)?;
        if are_onward {
            // No onward arc need lead to either end. So each end must leave by itself, and the
            // search could miss a route of one arc.
            search.expand_both_ends_first();
            if let Some(distance) = self.arc_cost(n, k)? {
                return Ok(Cell { distance, ways: 1 });
            }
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

    /// Searches a few seeded pairs, once for each opened table.
    pub(crate) fn pair_sample(&self) -> Result<PairSample> {
        if let Some(&sample) = self.file.searches.sample.get() {
            return Ok(sample);
        }
        let sample = self.sample_pairs()?;
        Ok(*self.file.searches.sample.get_or_init(|| sample))
    }

    /// About how long one thread takes for a pair, if that takes a search.
    pub(crate) fn time_of_pair_search(&self) -> Result<Option<Duration>> {
        if !self.searches_for(Wanted::ALL) {
            return Ok(None);
        }
        let (started, cold) = (Instant::now(), self.sample_pairs()?);
        Ok(Some(if started.elapsed() < COLD_TIME { self.sample_pairs()? } else { cold }.time))
    }

    fn sample_pairs(&self) -> Result<PairSample> {
        let (arcs, [sources, targets]) = (StoredArcs::new(self)?, self.stored_sides()?);
        self.with_search_buffers(|buffers| {
            let (mut random, started) = (Random::new(0), Instant::now());
            let (mut pairs, mut steps) = (0, 0);
            while pairs < FEWEST_SAMPLED || pairs < MOST_SAMPLED && steps < self.arcs() {
                let ends = [sources, targets]
                    .map(|side| side.at(random.below(side.len() as u64) as u32).into());
                let mut search = PairSearch::new(&arcs, buffers, ends, 0, UNREACHED)?;
                search.find_distance(&())?;
                (pairs, steps) = (pairs + 1, steps + search.work() as u64);
            }
            Ok(PairSample {
                steps: steps as f64 / f64::from(pairs),
                time: started.elapsed() / pairs,
            })
        })
    }

    /// The words for a pair whose fastest routes touch a free cycle.
    pub(crate) fn endless_routes(&self, (n, k): (u32, u32)) -> Result<String> {
        let [n, k] = [self.name(n)?.shown(), self.name(k)?.shown()];
        Ok(format!(
            "the fastest routes from {n} to {k} are endless, since steps of cost 0 on them form a cycle"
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
