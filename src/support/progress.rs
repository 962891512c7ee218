//! How a long job reports its progress, and learns that it should stop.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::{Error, Result};

/// Watches a long job. Its methods are called from any thread; `&()` watches nothing.
pub trait Progress: Sync {
    /// The job starts, or starts again, and has `total` units of work.
    fn start(&self, _total: u64) {}

    /// So many more units are done.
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

/// Also cancels the tasks in flight once one of them has failed.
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
