//! Which method finds the near pairs soonest. Costs are in nodes that a search reaches.

use super::gather::{Gather, MOST_HITS};
use super::question::Question;
use crate::error::Limit;
use crate::error::Result;
use crate::graph::{Graph, Nodes};
use crate::search::{BoundedSearch, NearestTargets};
use crate::support::progress::Progress;
use crate::support::random::Random;

pub(super) enum Method {
    /// A bounded search from each source.
    FromSources(Graph),
    /// One search back from all targets, in which each node keeps this number of its nearest.
    FromAllTargets(Graph, usize),
    /// A method that meets the pairs in no order.
    Gather(Gather),
}

/// A few of the ranks of `nodes`, to stand for all.
pub(super) fn sample(nodes: &Nodes) -> Vec<u32> {
    let len = nodes.len() as u64;
    let ranks = Random::new(0).distinct((len / 16).clamp(16, 256), len);
    ranks.into_iter().map(|rank| rank as u32).collect()
}

impl Question<'_> {
    pub fn choose(&self, progress: &dyn Progress) -> Result<Method> {
        let table = self.table;
        // A node with many arcs takes longer.
        let weight = 1.0 + table.arcs() as f64 / f64::from(table.nodes()) / 8.0;
        let (mut least, mut choice) = (self.scan_cost() / weight, Method::Gather(Gather::Scan));
        if table.is_graph() && least < f64::from(table.nodes()) / 4.0 {
            // The scan would end before the graph had been read for a search.
            return Ok(choice);
        }
        let graph = table.graph_counting(self.wanted.ways && table.stores_ways())?;
        if let Some(nearest) = self.nearest {
            let count = self.places(nearest);
            let offers = graph.positions() as u64 * count as u64;
            // This search runs on one thread, where the other methods use all.
            let cost =
                offers as f64 * (1 + count / 16) as f64 * rayon::current_num_threads() as f64;
            let need = offers.saturating_mul(2 * NearestTargets::BYTES);
            if cost < least && need <= Limit::of_memory_for(need).bytes() {
                (least, choice) = (cost, Method::FromAllTargets(graph.clone(), count));
            }
        }
        let forward = self.forward_cost(&graph, least, progress)?;
        if forward < least {
            (least, choice) = (forward, Method::FromSources(graph.clone()));
        }
        let reversed = graph.reversed();
        let backward = self.backward_cost(&reversed, least, progress)?;
        // The searches are made again for each slab of sources, and their hits must be held.
        let hits = backward * (self.sources.len() as f64 / f64::from(table.nodes())).min(1.0);
        if backward * (1.0 + 2.0 * hits / MOST_HITS as f64) + hits < least {
            choice = Method::Gather(Gather::FromTargets(reversed));
        }
        Ok(choice)
    }

    /// Whether the searches from the smaller side would reach at most `most_nodes` nodes in all.
    pub fn is_within_reach(&self, most_nodes: f64, progress: &dyn Progress) -> Result<bool> {
        let graph = self.table.graph_counting(false)?;
        let cost = match self.sources.len() <= self.distinct_targets.len() {
            true => self.forward_cost(&graph, most_nodes, progress)?,
            false => self.backward_cost(&graph.reversed(), most_nodes, progress)?,
        };
        Ok(cost <= most_nodes)
    }

    /// The cost of a search from each source. It is infinite above `limit`.
    fn forward_cost(&self, graph: &Graph, limit: f64, progress: &dyn Progress) -> Result<f64> {
        let mut hits = Vec::new();
        self.probe(graph, self.sources, limit, progress, &mut |search, source| {
            hits.clear();
            self.search(search, source, &mut hits)
        })
    }

    /// The cost of a search back from each target. It is infinite above `limit`.
    fn backward_cost(&self, reversed: &Graph, limit: f64, progress: &dyn Progress) -> Result<f64> {
        self.probe(reversed, &self.distinct_targets, limit, progress, &mut |search, target| {
            search.run(target, |_, _| false)
        })
    }

    /// How many targets each node must keep in a search from all targets, to give its `nearest`.
    pub fn places(&self, nearest: usize) -> usize {
        // A source that is left out may still take up one of its own places.
        (nearest + usize::from(!self.includes_self)).min(self.distinct_targets.len())
    }

    fn scan_cost(&self) -> f64 {
        let [sources, targets] = [self.sources, &self.distinct_targets];
        let cost = self.table.scan_cost([sources, targets]);
        // Finding the nearest takes a look at each pair. A range of distances can drop whole runs.
        let pairs_per_node =
            if self.nearest.is_some() { cost.pairs_per_step } else { cost.pairs_per_step_by_runs };
        // Of targets in no order, about `kept` are among a source's nearest when they are met.
        let (count, targets) = (self.nearest.unwrap_or(0) as f64, targets.len() as f64);
        let kept = count * (1.0 + (targets / count.max(1.0)).ln());
        sources.len() as f64 * (targets / pairs_per_node + kept)
    }

    /// The cost of a search from each of `starts`, by a sample. It is infinite above `limit`.
    fn probe(
        &self,
        graph: &Graph,
        starts: &Nodes,
        limit: f64,
        progress: &dyn Progress,
        run: &mut dyn FnMut(&mut BoundedSearch, u32) -> usize,
    ) -> Result<f64> {
        let (ranks, mut reached) = (sample(starts), 0);
        let scale = starts.len() as f64 / ranks.len() as f64;
        let budget = (limit / scale) as usize;
        let mut search = BoundedSearch::new(graph, self.radius(), budget);
        for rank in ranks {
            progress.step(0)?;
            reached += run(&mut search, starts.at(rank));
            if reached > budget {
                return Ok(f64::INFINITY);
            }
        }
        Ok(reached as f64 * scale)
    }
}
