//! Which method gives the sums soonest. Costs are in *steps*: nodes that a plain search reaches.

use super::lanes::LaneSearch;
use super::question::Question;
use super::search::SearchPlan;
use crate::error::Result;
use crate::graph::Graph;
use crate::search::BoundedSearch;
use crate::support::progress::Progress;
use crate::support::random::Random;
use crate::table::By;

/// A scan that costs fewer steps than this is over before searches could be tried.
const CHEAP_SCAN: f64 = (1 << 14) as f64;
/// What it costs to scan one node in all lanes, and to add its terms.
const LANE_SCAN: f64 = 1.25;
/// Lanes are at best this many times as quick as plain searches.
const MOST_LANE_GAIN: f64 = 12.0;
/// What it costs, for each node of the graph, to deal the origins into batches of near ones.
const ORDERING: f64 = 4.0;
/// A scan of labels passes over the groups that are out of range. Finding those costs
/// `LABEL_BOUNDS` for each node of both sides, and the other groups hold about `LABEL_WASTE` pairs
/// for each pair in range.
const LABEL_BOUNDS: f64 = 60.0;
const LABEL_WASTE: f64 = 2.0;
/// The trials of one method may take this share of the cheapest cost so far.
const TRIAL_SHARE: f64 = 1.0 / 16.0;
/// The most origins, and the most batches of them, that are tried.
const TRIED_ORIGINS: u64 = 64;
const TRIED_BATCHES: u64 = 16;

/// A method that a test may force.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AggregateMethod {
    /// A scan of the table.
    Scan,
    /// A bounded search from each origin.
    Search,
    /// A bounded search from near origins side by side.
    Lanes,
}

pub(super) enum Method {
    Scan,
    Search(SearchPlan),
}

impl Question<'_> {
    pub fn choose(
        &self,
        forced: Option<AggregateMethod>,
        progress: &dyn Progress,
    ) -> Result<Method> {
        let Some(forced) = forced else { return self.cheapest(progress) };
        let graph = self.graph()?;
        let in_lanes = match forced {
            AggregateMethod::Scan => return Ok(Method::Scan),
            AggregateMethod::Search => None,
            AggregateMethod::Lanes => SearchPlan::in_lanes(&graph, self)?,
        };
        Ok(Method::Search(in_lanes.unwrap_or_else(|| SearchPlan::plain(&graph, self))))
    }

    fn cheapest(&self, progress: &dyn Progress) -> Result<Method> {
        let (table, nodes) = (self.table, f64::from(self.table.nodes()));
        // A node with many arcs takes a search longer.
        let step = 0.75 + table.arcs() as f64 / nodes / 8.0;
        let steps_per_pair = 1.0 / table.scan_cost(self.sides()).pairs_per_step / step;
        let [origins, destinations] = [&self.origins, &self.destinations].map(|it| it.len() as f64);
        let mut scan = origins * destinations * steps_per_pair;
        // The second test is whether the scan would end before the graph had been read.
        if scan < CHEAP_SCAN || table.is_graph() && scan < nodes / 4.0 {
            return Ok(Method::Scan);
        }

        let graph = self.graph()?;
        let mut search = BoundedSearch::new(&graph, self.radius(), (scan * TRIAL_SHARE) as usize);
        let plain = estimate(self.origins.len(), TRIED_ORIGINS, scan, progress, &mut |rank, _| {
            search.run(self.origins.at(rank as u32), |_, _| false)
        })?;
        if table.scan_cost(self.sides()).skips_far_pairs {
            let pairs_in_range = plain * destinations / nodes;
            let bounds = LABEL_BOUNDS * (origins + destinations);
            scan = scan.min(bounds + LABEL_WASTE * pairs_in_range * steps_per_pair);
        }
        let least = scan.min(plain);
        if least > 2.0 * ORDERING * nodes
            && plain < scan * MOST_LANE_GAIN
            && let Some(plan) = SearchPlan::in_lanes(&graph, self)?
            && let Some(mut search) = LaneSearch::new(&graph, self.radius())
        {
            let most_scans = least / LANE_SCAN;
            let mut run = |batch, budget| search.run(plan.batch(batch).iter(), budget);
            if estimate(plan.batch_count(), TRIED_BATCHES, most_scans, progress, &mut run)?
                < most_scans
            {
                return Ok(Method::Search(plan));
            }
        }
        Ok(if plain < scan {
            Method::Search(SearchPlan::plain(&graph, self))
        } else {
            Method::Scan
        })
    }

    /// The graph, with its arcs leading away from the origins.
    fn graph(&self) -> Result<Graph> {
        let counts_ways = false;
        let forward = self.table.graph_counting(counts_ways)?;
        Ok(if self.by == By::Source { forward } else { forward.reversed() })
    }
}

/// The work of `count` searches, from a sample of up to `most_tried`. The trials end early once
/// they have taken their share of `rival`, the cost to beat.
///
/// `run` gets a search's number and the work after which it may give up, and returns its work.
fn estimate(
    count: usize,
    most_tried: u64,
    rival: f64,
    progress: &dyn Progress,
    run: &mut dyn FnMut(usize, usize) -> usize,
) -> Result<f64> {
    let budget = (rival * TRIAL_SHARE) as usize;
    let (mut work, mut tried) = (0, 0);
    let mut sample = Random::new(0).distinct(most_tried.min(count as u64), count as u64);
    // The sample comes in rising order, and trials that end early must not see only its start.
    sample.sort_by_key(|number| number.reverse_bits());
    for number in sample {
        progress.step(0)?;
        let own = run(number as usize, budget);
        if own > budget {
            return Ok(f64::INFINITY);
        }
        (work, tried) = (work + own, tried + 1);
        if work > budget {
            break;
        }
    }
    Ok(work as f64 * count as f64 / f64::from(tried))
}
