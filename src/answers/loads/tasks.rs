//! Runs a method over all sources.
//!
//! A sum of floats depends on its order. So the sources are cut into tasks whatever the number of
//! threads, each task sums its own loads from zero, and those sums are added in the tasks' order.

use std::mem::take;

use super::LoadsBy;
use super::ties::Ties;
use super::trips::Trips;
use crate::error::{Limit, Remedy, Result};
use crate::graph::{Adjacency, Graph, Links};
use crate::support::buffer_pool::BufferPool;
use crate::support::progress::Progress;
use crate::support::workers::Workers;

/// What every method works from.
pub(super) struct Job<'a> {
    pub graph: &'a Graph,
    pub reversed: Graph,
    pub ties: &'a Ties,
    pub trips: &'a Trips,
    /// A method may leave out the loads that are not asked for.
    pub by: LoadsBy,
    pub workers: &'a Workers,
    pub progress: &'a dyn Progress,
}

/// The loads of some sources.
pub(super) struct Sums {
    /// The trips on each arc. A method may count on arcs of its own, and convert them at its end.
    pub arcs: Vec<f64>,
    /// The trips that pass through each node.
    pub nodes: Vec<f64>,
    /// The trips that had a route.
    pub routed: f64,
    /// The listed trips that had no route. For even targets it means nothing.
    pub unrouted: f64,
}

/// A method, with the buffers of one thread.
pub(super) trait Spreader: Send {
    /// Adds the loads of the trips from `sources` to `sums`.
    fn spread(&mut self, sources: &[u32], sums: &mut Sums) -> Result<()>;
}

/// How a method's work is cut up.
pub(super) struct Tasks<'a> {
    /// All sources, in the order in which the method takes them.
    pub sources: &'a [u32],
    /// How many sources one call of [`Spreader::spread`] takes.
    pub batch: usize,
    /// How many batches make a task. Their work should outweigh adding up the task's sums.
    pub batches_per_task: usize,
    /// The length of [`Sums::arcs`].
    pub arcs: usize,
    /// About the memory of one spreader.
    pub spreader_bytes: usize,
}

impl<'a> Job<'a> {
    pub fn new(
        graph: &'a Graph,
        ties: &'a Ties,
        trips: &'a Trips,
        by: LoadsBy,
        workers: &'a Workers,
        progress: &'a dyn Progress,
    ) -> Self {
        Self { graph, reversed: graph.reversed(), ties, trips, by, workers, progress }
    }

    pub fn nodes(&self) -> usize {
        self.graph.positions()
    }

    /// The sums of all `tasks`. `new_spreader` is called at most once for each thread.
    pub fn run<'s>(
        &self,
        tasks: Tasks,
        new_spreader: &(dyn Fn() -> Box<dyn Spreader + 's> + Sync),
    ) -> Result<Sums> {
        let parts: Vec<&[u32]> =
            tasks.sources.chunks(tasks.batch * tasks.batches_per_task).collect();
        let threads = self.workers.count().min(parts.len()).max(1);
        let sums_bytes = (tasks.arcs + self.nodes()) * size_of::<f64>();
        let admit = |in_flight: usize| {
            let need = threads.min(in_flight) * tasks.spreader_bytes + (in_flight + 2) * sums_bytes;
            Limit::admit_memory("the loads", need as u64, |_| Remedy::new("free some memory", []))
        };
        // Where memory is short, fewer tasks run at once. The sums do not depend on their number.
        let in_flight = (2..=2 * threads).rev().find(|&count| admit(count).is_ok());
        let in_flight = in_flight.map_or_else(|| admit(1).map(|()| 1), Ok)?;

        let zeros = || Sums {
            arcs: vec![0.0; tasks.arcs],
            nodes: vec![0.0; self.nodes()],
            routed: 0.0,
            unrouted: 0.0,
        };
        let (spreaders, spare_sums) = (BufferPool::new(), BufferPool::new());
        let run_task = |task: u32| -> Result<Sums> {
            self.progress.step(0)?;
            let mut spreader = spreaders.take().unwrap_or_else(new_spreader);
            let mut sums = spare_sums.take().unwrap_or_else(zeros);
            for batch in parts[task as usize].chunks(tasks.batch) {
                spreader.spread(batch, &mut sums)?;
                self.progress.step(batch.len() as u64)?;
            }
            spreaders.give(spreader);
            Ok(sums)
        };
        let mut total = zeros();
        self.progress.start(tasks.sources.len() as u64);
        self.workers.map_in_order(
            in_flight,
            (0..parts.len() as u32).collect(),
            run_task,
            |sums| {
                let mut sums = sums?;
                total.take_from(&mut sums);
                spare_sums.give(sums);
                Ok(())
            },
        )?;
        Ok(total)
    }
}

impl Sums {
    /// Adds `other` to these sums, and leaves it at zero.
    fn take_from(&mut self, other: &mut Self) {
        for (own, others) in
            [(&mut self.arcs, &mut other.arcs), (&mut self.nodes, &mut other.nodes)]
        {
            own.iter_mut().zip(others).for_each(|(own, other)| *own += take(other));
        }
        self.routed += take(&mut other.routed);
        self.unrouted += take(&mut other.unrouted);
    }
}

/// The stored arcs of a graph that is not the number line.
pub(super) fn arcs_of(graph: &Graph) -> &Adjacency {
    match graph.links() {
        Links::Edges(arcs) => arcs,
        Links::Moves(_) => unreachable!("loads refuse the number line"),
    }
}

/// Adds the load of each of the `turned` arcs to the one of `arcs` that leads the other way.
pub(super) fn add_turned(
    turned: &Adjacency,
    turned_loads: &[f64],
    arcs: &Adjacency,
    loads: &mut [f64],
) {
    for ((head, tail, _), &load) in turned.all().zip(turned_loads).filter(|it| *it.1 > 0.0) {
        if let Some(arc) = arcs.find(tail, head) {
            loads[arc] += load;
        }
    }
}
