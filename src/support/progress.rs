//! How a long job reports its progress, and learns that it should stop.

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
