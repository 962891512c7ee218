//! Runs jobs on rayon's threads, and hands their results back in order.
//!
//! The calling thread feeds jobs and consumes results, so no worker ever blocks, a job may use
//! rayon itself, and memory is bounded by the number of jobs in flight.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, sync_channel};

use rayon::{ScopeFifo, ThreadPool, ThreadPoolBuilder};

use super::memory;
use super::progress::WATCHER;
use crate::error::{Error, Result};

/// The most threads that a job takes. A larger number is refused as a likely typing mistake.
pub const THREAD_LIMIT: usize = 1024;

/// A pool of `threads` threads, by default one for each core. It has fewer if a limit on the
/// address space leaves no room for them.
pub(crate) fn thread_pool(threads: Option<usize>) -> Result<ThreadPool> {
    if threads.is_some_and(|threads| !(1..=THREAD_LIMIT).contains(&threads)) {
        return Err(Error::invalid(format!("the threads must number from 1 to {THREAD_LIMIT}")));
    }
    let threads = threads.unwrap_or_else(default_threads).min(memory::affordable_threads());
    let watcher = WATCHER.with_borrow(Clone::clone);
    let builder = ThreadPoolBuilder::new().start_handler(move |_| WATCHER.set(watcher.clone()));
    builder.num_threads(threads).build().map_err(Error::no_threads)
}

/// Runs `job` with a pool of `threads` threads for all its parallel work. The threads end with the
/// job. Rayon's global threads never end, and a process that has started them cannot fork.
pub fn on_threads<T: Send>(
    threads: Option<usize>,
    job: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    thread_pool(threads)?.install(job)
}

/// One thread for each core, unless `RAYON_NUM_THREADS` says otherwise.
pub(crate) fn default_threads() -> usize {
    let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|text| text.parse().ok());
    asked.filter(|threads| (1..=THREAD_LIMIT).contains(threads)).unwrap_or_else(cores)
}

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Enough tasks to keep `pool` busy, and few enough to bound the memory on any number of cores.
pub(crate) fn tasks_in_flight(pool: &ThreadPool) -> usize {
    (2 * pool.current_num_threads()).min(16)
}

/// The jobs *in flight*, oldest first: those that were pushed, and whose results have not been
/// popped. A pipeline must not be used from a thread of its own pool.
pub(crate) struct Pipeline<'a, 'scope, T> {
    scope: &'a ScopeFifo<'scope>,
    results: VecDeque<Receiver<T>>,
}

impl<'a, 'scope, T: Send + 'scope> Pipeline<'a, 'scope, T> {
    pub fn new(scope: &'a ScopeFifo<'scope>) -> Self {
        Self { scope, results: VecDeque::new() }
    }

    pub fn in_flight(&self) -> usize {
        self.results.len()
    }

    pub fn push(&mut self, job: impl FnOnce() -> T + Send + 'scope) {
        let (sender, receiver) = sync_channel(1);
        self.results.push_back(receiver);
        // Sending fails only where the consumer has given up on the result.
        self.scope.spawn_fifo(move |_| drop(sender.send(job())));
    }

    /// Waits for the oldest job. If it panicked, the scope passes the panic on when it ends.
    pub fn pop(&mut self) -> Option<T> {
        self.results.pop_front()?.recv().ok()
    }
}

/// Maps `items` in parallel, at most `most_in_flight` at a time, and consumes the results in order.
pub(crate) fn map_in_order<I: Send, T: Send, E: Send>(
    pool: &ThreadPool,
    most_in_flight: usize,
    items: impl IntoIterator<Item = I>,
    job: impl Fn(I) -> Result<T, E> + Sync,
    mut consume: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    let job = &job;
    pool.in_place_scope_fifo(|scope| {
        let mut pipeline = Pipeline::new(scope);
        let mut items = items.into_iter();
        let mut ready = None;
        loop {
            // Refilling before consuming keeps the workers busy meanwhile.
            for item in items.by_ref().take(most_in_flight - pipeline.in_flight()) {
                pipeline.push(move || job(item));
            }
            ready.map_or(Ok(()), &mut consume)?;
            match pipeline.pop() {
                Some(result) => ready = Some(result?),
                None => return Ok(()),
            }
        }
    })
}
