//! Aggregates from searches of the table's graph, which end at the radius.

use std::iter::zip;
use std::ops::Range;

use super::lanes::{LANES, LaneSearch};
use super::question::Question;
use super::sums::{Sums, Terms};
use crate::error::Result;
use crate::graph::{Graph, Nodes, in_balls};
use crate::search::BoundedSearch;
use crate::support::buffer_pool::BufferPool;
use crate::support::progress::Progress;
use crate::support::workers::Workers;

/// The most batches in one task.
const BATCHES_PER_TASK: usize = 32;

/// How to search. The origins are taken in *batches* of [`LANES`].
pub(super) struct SearchPlan {
    /// The graph, with its arcs leading away from the origins.
    pub graph: Graph,
    /// The origins in the order of their batches.
    order: Nodes,
    /// Whether a batch is searched side by side, and not one origin at a time.
    has_lanes: bool,
}

impl SearchPlan {
    pub fn plain(graph: &Graph, question: &Question) -> Self {
        Self { graph: graph.clone(), order: question.origins.clone(), has_lanes: false }
    }

    /// `None` if lanes cannot serve the question.
    pub fn in_lanes(graph: &Graph, question: &Question) -> Result<Option<Self>> {
        if LaneSearch::new(graph, question.radius()).is_none() {
            return Ok(None);
        }
        let order = in_balls(graph, &question.origins, LANES)?.into();
        Ok(Some(Self { graph: graph.clone(), order, has_lanes: true }))
    }

    pub fn batch_count(&self) -> usize {
        self.order.len().div_ceil(LANES)
    }

    pub fn batch(&self, batch: usize) -> Nodes {
        let [first, end] = [batch, batch + 1].map(|it| self.order.len().min(it * LANES) as u32);
        self.order.slice(first..end)
    }

    fn searcher(&self, radius: u64) -> Searcher<'_> {
        match self.has_lanes.then(|| LaneSearch::new(&self.graph, radius)).flatten() {
            Some(search) => Searcher::Lanes(search),
            None => Searcher::Plain(BoundedSearch::new(&self.graph, radius, usize::MAX).into()),
        }
    }
}

/// One thread's search, with its buffers.
enum Searcher<'a> {
    Plain(Box<BoundedSearch>),
    Lanes(LaneSearch<'a>),
}

impl Question<'_> {
    pub fn search(
        &self,
        plan: &SearchPlan,
        sums: &mut Sums,
        workers: &Workers,
        progress: &dyn Progress,
    ) -> Result<()> {
        let mut ranks = vec![0; self.table.nodes() as usize];
        zip(self.origins.iter(), 0..).for_each(|(origin, rank)| ranks[origin as usize] = rank);
        // A searcher has arrays as long as the graph, so the tasks hand it on.
        let idle = BufferPool::<Searcher>::new();
        let run_task = |batches: Range<usize>, terms: &mut Terms| {
            let mut searcher = idle.take().unwrap_or_else(|| plan.searcher(self.radius()));
            for origins in batches.map(|batch| plan.batch(batch)) {
                match &mut searcher {
                    Searcher::Plain(search) => origins.iter().try_for_each(|origin| {
                        terms
                            .push(ranks[origin as usize], self.sums_of(search, origin).into_iter());
                        progress.step(0)
                    })?,
                    Searcher::Lanes(search) => {
                        search.run(origins.iter(), usize::MAX);
                        let sums = search.sums(self);
                        for (lane, origin) in origins.iter().enumerate() {
                            terms.push(ranks[origin as usize], sums.iter().map(|it| it[lane]));
                        }
                        progress.step(0)?;
                    }
                }
            }
            idle.give(searcher);
            Ok(())
        };
        sums.add_steps(plan.batch_count(), BATCHES_PER_TASK, (workers, progress), run_task)
    }

    /// One origin's sum in each column.
    fn sums_of(&self, search: &mut BoundedSearch, origin: u32) -> Vec<f64> {
        let mut sums = vec![0.0; self.weights.len()];
        search.run(origin, |node, cell| {
            // A route on the number line may pass above the table.
            if cell.distance >= *self.distances.start() && node <= self.table.max() {
                let factor = self.factors.at(cell.distance);
                for (sum, weights) in zip(&mut sums, &*self.weights) {
                    *sum += weights[node as usize] * factor;
                }
            }
            false
        });
        sums
    }
}
