//! How a long job reports its progress, and learns that it should stop.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::error::{Error, Result};

/// Watches a long job. Its methods are called from any thread; `&()` watches nothing.
pub trait Progress: Sync {
    /// The job starts, or starts again, and has `total` units of work.
    fn start(&self, _total: u64) {}

    /// Reports that `units` more units of work are done.
    fn advance(&self, _units: u64) {}

    /// Polled often: `true` ends the job with [`Error::Cancelled`], and leaves no file behind.
    fn is_cancelled(&self) -> bool {
        false
    }
}

impl Progress for () {}

impl dyn Progress + '_ {
    /// Reports finished work, and fails if the job should stop.
    pub(crate) fn step(&self, units: u64) -> Result<()> {
        self.advance(units);
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

thread_local! {
    /// The watcher that [`checkpoint`] asks whether to stop. The threads of a pool inherit it from
    /// the thread that makes the pool.
    pub(crate) static WATCHER: RefCell<Option<Arc<dyn Progress + Send>>> = const { RefCell::new(None) };
}

/// Runs `job`, and lets `watcher` cancel even those calls in it that take no [`Progress`]: reading
/// or generating a graph, and searching for a route. A cancelled call fails with
/// [`Error::Cancelled`]. So does this function, if `watcher` has cancelled by the end of the job.
pub fn interruptible<T>(watcher: Arc<dyn Progress + Send>, job: impl FnOnce() -> T) -> Result<T> {
    /// Puts the outer watcher back, even if the job panics.
    struct Restore(Option<Arc<dyn Progress + Send>>);
    impl Drop for Restore {
        fn drop(&mut self) {
            WATCHER.set(self.0.take());
        }
    }
    let _outer = Restore(WATCHER.replace(Some(watcher)));
    let outcome = job();
    checkpoint().map(|()| outcome)
}

/// Fails within an [`interruptible`] job that has been cancelled.
pub(crate) fn checkpoint() -> Result<()> {
    // The watcher may start an interruptible job of its own when asked, so `WATCHER` must not stay
    // borrowed.
    let is_cancelled = WATCHER.with_borrow(Clone::clone).is_some_and(|it| it.is_cancelled());
    if is_cancelled { Err(Error::Cancelled) } else { Ok(()) }
}

/// A [`checkpoint`] for a tight loop. `turn` counts the loop's rounds, and one in 65,536 is
/// checked.
#[inline(always)]
pub(crate) fn checkpoint_at(turn: usize) -> Result<()> {
    if turn as u16 == u16::MAX { checkpoint() } else { Ok(()) }
}

/// The [`Progress`] for a step that was given none. It is cancelled whenever a [`checkpoint`] would be.
pub(crate) struct Checkpoints;

impl Progress for Checkpoints {
    fn is_cancelled(&self) -> bool {
        checkpoint().is_err()
    }
}

/// A [`Progress`] that the job itself can also cancel, to stop the tasks in flight once one has
/// failed.
pub(crate) struct Abortable<'a> {
    inner: &'a dyn Progress,
    is_aborted: AtomicBool,
}

impl<'a> Abortable<'a> {
    pub fn new(inner: &'a dyn Progress) -> Self {
        Self { inner, is_aborted: AtomicBool::new(false) }
    }

    pub fn abort(&self) {
        self.is_aborted.store(true, Relaxed);
    }
}

impl Progress for Abortable<'_> {
    fn start(&self, total: u64) {
        self.inner.start(total);
    }

    fn advance(&self, units: u64) {
        self.inner.advance(units);
    }

    fn is_cancelled(&self) -> bool {
        self.is_aborted.load(Relaxed) || self.inner.is_cancelled()
    }
}
