//! What the search from both ends takes on a table's graph, going by a few random pairs.

use std::time::{Duration, Instant};

use super::arcs::StoredArcs;
use super::pruning::NO_PRUNING;
use crate::error::Result;
use crate::search::pair::{PairSearch, UNREACHED};
use crate::support::random::Random;
use crate::table::{Table, Wanted};

/// The bounds on the number of pairs in a sample. Between them, the sample ends once it has
/// followed as many arcs as the graph has.
const FEWEST_SAMPLED: u32 = 3;
const MOST_SAMPLED: u32 = 64;
/// A sample that takes less than this is timed again, since it has mostly waited for cold memory.
const COLD_TIME: Duration = Duration::from_millis(50);

/// What the search takes for one random pair, on average.
#[derive(Clone, Copy)]
pub(crate) struct PairSample {
    /// The nodes and arcs that it looks at. Unlike the time, this does not depend on the machine.
    pub steps: f64,
    time: Duration,
}

impl Table {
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
        let (arcs, [sources, targets]) =
            (StoredArcs::new(self, &NO_PRUNING)?, self.stored_sides()?);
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
}
