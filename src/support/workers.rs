//! The threads of a job. A job that is over sooner than a thread would start has none.
//!
//! Outside a pool, rayon's own calls would start its global pool. So a job forks through
//! [`map_all`] and [`join`], which then stay on the calling thread.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::ThreadPool;
use rayon::prelude::*;

use super::pipeline::{THREAD_LIMIT, cores, map_in_order, tasks_in_flight, thread_pool};
use super::progress::Progress;
use crate::error::Result;

/// A pool of threads, or `None` for the calling thread alone.
pub(crate) struct Workers(pub Option<ThreadPool>);

impl Workers {
    /// A pool of `threads` threads, or the calling thread for a job that `is_small`. A wrong number
    /// of threads is refused, however small the job is.
    pub fn new(threads: Option<usize>, is_small: bool) -> Result<Self> {
        let is_wrong = threads.is_some_and(|count| !(1..=THREAD_LIMIT).contains(&count));
        (is_wrong || !is_small).then(|| thread_pool(threads)).transpose().map(Self)
    }

    pub fn count(&self) -> usize {
        self.0.as_ref().map_or(1, ThreadPool::current_num_threads)
    }

    /// How many of the threads can run at once on this machine's cores.
    pub fn at_once(&self) -> usize {
        self.0.as_ref().map_or(1, |_| cores().min(self.count()))
    }

    /// See [`tasks_in_flight`].
    pub fn tasks_in_flight(&self) -> usize {
        self.0.as_ref().map_or(1, tasks_in_flight)
    }

    pub fn install<T: Send>(&self, job: impl FnOnce() -> T + Send) -> T {
        match &self.0 {
            Some(pool) => pool.install(job),
            None => job(),
        }
    }

    /// See [`map_in_order`].
    pub fn map_in_order<T: Send>(
        &self,
        most_in_flight: usize,
        tasks: Vec<u32>,
        job: impl Fn(u32) -> T + Sync,
        mut consume: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        match &self.0 {
            Some(pool) => map_in_order(pool, most_in_flight, tasks, |task| Ok(job(task)), consume),
            None => tasks.into_iter().try_for_each(|task| consume(job(task))),
        }
    }
}

/// The threads of the caller's pool. Outside a pool, rayon's own count would start its global one.
pub(crate) fn threads_here() -> usize {
    rayon::current_thread_index().map_or(1, |_| rayon::current_num_threads())
}

/// The result of `job` for each number below `count`. The jobs run in parallel only if the caller
/// is a thread of a pool.
pub(crate) fn map_all<T: Send>(count: u32, job: impl Fn(u32) -> T + Sync) -> Vec<T> {
    match rayon::current_thread_index() {
        Some(_) => (0..count).into_par_iter().map(&job).collect(),
        None => (0..count).map(job).collect(),
    }
}

/// The results of both jobs. They run in parallel only if the caller is a thread of a pool.
pub(crate) fn join<A: Send, B: Send>(
    one: impl FnOnce() -> A + Send,
    other: impl FnOnce() -> B + Send,
) -> (A, B) {
    match rayon::current_thread_index() {
        Some(_) => rayon::join(one, other),
        None => (one(), other()),
    }
}

/// Visits each number below `count` on the current rayon pool, `per_turn` numbers at a time. Each
/// thread passes its own state to `visit`, and those states are returned.
pub(crate) fn fold_in_turns<T: Default + Send>(
    count: usize,
    per_turn: usize,
    progress: &dyn Progress,
    visit: impl Fn(&mut T, usize) -> Result<()> + Sync,
) -> Result<Vec<T>> {
    let next = AtomicUsize::new(0);
    progress.start(count as u64);
    let work = || {
        let mut state = T::default();
        loop {
            let first = next.fetch_add(per_turn, Relaxed);
            let turn = first..count.min(first + per_turn);
            if turn.is_empty() {
                return Ok(state);
            }
            turn.clone().try_for_each(|number| visit(&mut state, number))?;
            progress.step(turn.len() as u64)?;
        }
    };
    let threads = (0..rayon::current_num_threads().min(count.div_ceil(per_turn))).into_par_iter();
    // After an error no numbers are left to take, so the other threads stop too.
    threads.map(|_| work().inspect_err(|_| next.store(count, Relaxed))).collect()
}
