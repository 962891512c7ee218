//! Which method spreads the trips.
//!
//! A few trial searches tell how many *steps* the plain search would take, where a step is the scan
//! of a node or an arc. The other methods are estimated in the same unit. No clock is read, so the
//! choice is the same on every run, and so are the last digits of the loads.

use super::lanes::{FEWEST_TRIPS, LANES, MOST_WAYS};
use super::pairs::PairSearch;
use super::search::{SourceSearch, Trial};
use super::tasks::{Job, Sums};
use super::{levels, pairs, search, sweep};
use crate::error::{Error, Result};

/// The most trial searches from a source. There is one for every `SOURCES_PER_TRIAL` sources.
const TRIALS: usize = 3;
const SOURCES_PER_TRIAL: usize = 8;
/// The most trial searches for a pair. They vary more, and take less time.
const PAIR_TRIALS: usize = 12;
/// A step for a pair takes as long as this many plain steps, since each one reaches a new node.
const PAIR_STEP: f64 = 3.0;
/// For each level of its searches, a batch of `levels` takes as long as this many whole searches.
const SEARCHES_PER_LEVEL: f64 = 0.6;
/// Beyond this many nodes, the rows of `levels` would take gigabytes on each thread.
const MOST_NODES_FOR_LEVELS: usize = 1 << 21;
/// Ordering a graph and finding its shortcuts takes as long as about this many whole searches.
const SEARCHES_TO_PREPARE: f64 = 40.0;
/// More hubs take longer to prepare. A node may have this many for each search that is saved.
const HUBS_PER_SEARCH: f64 = 3.0;
/// A sweep gains nothing unless the graph has this many nodes for each hub of a node.
const NODES_PER_HUB: usize = 12;
const MOST_HUBS: usize = 4096;

/// A way to work out loads. All give the same loads, but for the last digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadMethod {
    /// Brandes' algorithm for one source at a time. It serves any graph.
    Search,
    /// A search from both ends of each pair, where all arcs cost the same.
    Pairs,
    /// Brandes' algorithm for many sources at once, where all arcs cost the same.
    Levels,
    /// A sweep over shortcuts for many sources at once, where separators are small.
    Sweep,
}

/// Spreads the job's trips by the `forced` method, or else by the best that suits the graph.
pub(super) fn spread(job: &Job, forced: Option<LoadMethod>) -> Result<(Sums, LoadMethod)> {
    let estimate = Estimate::new(job)?;
    let run = |method, most_hubs| {
        if let Some((kernel, need)) = lack(job, method) {
            return Err(Error::Unsuited { kernel, need });
        }
        let sums = match method {
            LoadMethod::Search => search::spread(job, estimate.search.steps),
            LoadMethod::Pairs => pairs::spread(job, estimate.pair_steps.unwrap_or(usize::MAX)),
            LoadMethod::Levels => levels::spread(job),
            LoadMethod::Sweep => sweep::spread(job, most_hubs),
        };
        Ok((sums?, method))
    };
    if let Some(method) = forced {
        return run(method, MOST_HUBS as u32);
    }
    let (methods, most_hubs) = estimate.better_than_search(job);
    for method in methods {
        match run(method, most_hubs) {
            Err(Error::Unsuited { .. } | Error::TooLarge { .. }) => {}
            outcome => return outcome,
        }
    }
    run(LoadMethod::Search, most_hubs)
}

/// The name of `method` and what it needs, if the job plainly lacks that.
fn lack(job: &Job, method: LoadMethod) -> Option<(&'static str, &'static str)> {
    let (name, needs_one_cost, has_lanes) = match method {
        LoadMethod::Search => return None,
        LoadMethod::Pairs => ("pairs", true, false),
        LoadMethod::Levels => ("levels", true, true),
        LoadMethod::Sweep => ("sweep", false, true),
    };
    if needs_one_cost && job.graph.uniform_cost().is_none() {
        return Some((name, "edges that all cost the same"));
    }
    let has_tiny_trips = || job.trips.all_listed().iter().any(|row| row.1 < FEWEST_TRIPS);
    (has_lanes && has_tiny_trips()).then_some((name, "trips of 10^-30 or more"))
}

/// What one source takes.
struct Estimate {
    /// The mean steps of the trial searches, and their most levels and ways.
    search: Trial,
    /// The steps of searching each of a source's pairs, if that could be worth it.
    pair_steps: Option<usize>,
}

/// Up to `count` of the `sources`, evenly spaced.
fn spaced(sources: &[u32], count: usize) -> impl ExactSizeIterator<Item = u32> {
    let count = count.min(sources.len());
    (0..count).map(move |index| sources[(2 * index + 1) * sources.len() / (2 * count)])
}

impl Estimate {
    fn new(job: &Job) -> Result<Self> {
        let (sources, size) = (&job.trips.sources, job.graph.arcs_per_search());
        let trials = spaced(sources, TRIALS.min(sources.len() / SOURCES_PER_TRIAL));
        let mut search = Trial { steps: size, ..Trial::default() };
        if let count @ 1.. = trials.len() {
            let (mut searcher, mut steps) = (SourceSearch::new(job), 0);
            for source in trials {
                let trial = searcher.trial(source);
                steps += trial.steps;
                search.levels = search.levels.max(trial.levels);
                search.most_ways = search.most_ways.max(trial.most_ways);
                job.progress.step(0)?;
            }
            search.steps = steps.div_ceil(count);
        }

        // The two sides of a pair hardly meet before each has about the root of the graph's size.
        let targets = job.trips.all_listed().len().div_ceil(sources.len().max(1));
        let mut pair_steps = None;
        if job.graph.uniform_cost().is_some() && (1..size.isqrt() / 2).contains(&targets) {
            let trials = spaced(sources, PAIR_TRIALS);
            let (mut searcher, mut steps, count) = (PairSearch::new(job), 0, trials.len());
            for source in trials {
                let listed = job.trips.listed_from(source);
                steps += searcher.trial(source, listed[listed.len() / 2].0);
                job.progress.step(0)?;
            }
            pair_steps = Some(targets * steps.div_ceil(count));
        }
        Ok(Self { search, pair_steps })
    }

    /// The methods that should beat the plain search, best first, and the most hubs for a node with
    /// which the sweep would.
    fn better_than_search(&self, job: &Job) -> (Vec<LoadMethod>, u32) {
        // All times are in searches of the whole graph.
        let (sources, size) = (job.trips.sources.len(), job.graph.arcs_per_search() as f64);
        let time_of = |steps: usize| sources as f64 * steps as f64 / size;
        let mut best = (time_of(self.search.steps), None);
        let mut offer = |time: f64, method| {
            if time < best.0 {
                best = (time, Some(method));
            }
        };
        if let Some(steps) = self.pair_steps {
            offer(PAIR_STEP * time_of(steps), LoadMethod::Pairs);
        }
        let ways_fit = self.search.most_ways <= MOST_WAYS;
        let has_levels = job.graph.uniform_cost().is_some() && self.search.levels > 0;
        if ways_fit && has_levels && job.nodes() <= MOST_NODES_FOR_LEVELS {
            let per_batch = SEARCHES_PER_LEVEL * self.search.levels as f64;
            offer(sources.div_ceil(LANES) as f64 * per_batch, LoadMethod::Levels);
        }
        // Only an attempt tells whether separators are small. A hopeless one stops early. It needs
        // a pool, which a brief job lacks.
        let (time, runner_up) = best;
        let tries_sweep = ways_fit && job.workers.0.is_some() && time > SEARCHES_TO_PREPARE;
        let most_hubs = ((HUBS_PER_SEARCH * time) as usize).min(job.nodes() / NODES_PER_HUB);
        let methods = tries_sweep.then_some(LoadMethod::Sweep).into_iter().chain(runner_up);
        (methods.collect(), most_hubs.min(MOST_HUBS) as u32)
    }
}
