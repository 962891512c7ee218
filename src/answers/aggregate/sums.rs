//! The sums of all origins, which tasks add to in a fixed order.

use std::ops::Range;

use crate::error::Result;
use crate::support::progress::Progress;
use crate::support::workers::Workers;

/// With this many tasks in flight for each thread, one slow task seldom leaves a thread idle.
const TASKS_PER_THREAD: usize = 8;

/// For each column, a sum for each origin by its rank.
pub(super) struct Sums(pub Vec<Vec<f64>>);

/// What one task adds to the [`Sums`].
#[derive(Default)]
pub(super) struct Terms {
    ranks: Vec<u32>,
    /// For each of `ranks` in turn, a term for each column.
    values: Vec<f64>,
}

impl Terms {
    #[inline]
    pub fn push(&mut self, rank: u32, values: impl Iterator<Item = f64>) {
        self.ranks.push(rank);
        self.values.extend(values);
    }
}

impl Sums {
    pub fn zero(columns: usize, origins: usize) -> Self {
        Self(vec![vec![0.0; origins]; columns])
    }

    fn add(&mut self, terms: &Terms) {
        let width = self.0.len();
        for (&rank, values) in terms.ranks.iter().zip(terms.values.chunks_exact(width)) {
            self.0.iter_mut().zip(values).for_each(|(sums, value)| sums[rank as usize] += value);
        }
    }

    /// The sums at these ranks.
    pub fn at(&self, ranks: &[usize]) -> Self {
        Self(self.0.iter().map(|sums| ranks.iter().map(|&rank| sums[rank]).collect()).collect())
    }

    /// Adds the terms of each of `count` steps. The steps run in tasks on any thread, and their
    /// terms are added in the order of the steps, so the sums do not depend on the tasks.
    pub fn add_steps(
        &mut self,
        count: usize,
        most_per_task: usize,
        (workers, progress): (&Workers, &dyn Progress),
        run_task: impl Fn(Range<usize>, &mut Terms) -> Result<()> + Sync,
    ) -> Result<()> {
        let in_flight = TASKS_PER_THREAD * workers.count();
        let per_task = (count / in_flight).clamp(1, most_per_task);
        let tasks = (0..count.div_ceil(per_task) as u32).collect();
        let run = |task: u32| {
            let first = task as usize * per_task;
            let (steps, mut terms) = (first..count.min(first + per_task), Terms::default());
            progress.step(0)?;
            run_task(steps.clone(), &mut terms).map(|()| (terms, steps.len()))
        };
        progress.start(count as u64);
        workers.map_in_order(in_flight, tasks, run, |done: Result<_>| {
            let (terms, steps) = done?;
            self.add(&terms);
            progress.step(steps as u64)
        })
    }
}
