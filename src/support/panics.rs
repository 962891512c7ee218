//! The parquet crate panics on some damaged files. Here that becomes an error.

use std::cell::Cell;

#[cfg(feature = "parquet")]
use parquet::errors::{ParquetError, Result};

thread_local!(static IS_CAUGHT: Cell<bool> = const { Cell::new(false) });

/// Whether a panic on this thread would now become an error, as one over a damaged Parquet file
/// does. A program's panic hook can ask, and then print nothing.
pub fn is_panic_caught() -> bool {
    IS_CAUGHT.get()
}

/// Runs `work`, which hands a user's file to the parquet crate, and turns a panic into an error.
#[cfg(feature = "parquet")]
pub(crate) fn catch_parquet_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let was_caught = IS_CAUGHT.replace(true);
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
    IS_CAUGHT.set(was_caught);
    outcome.unwrap_or_else(|_| Err(damaged()))
}

#[cfg(feature = "parquet")]
pub(crate) fn damaged() -> ParquetError {
    ParquetError::General("the input is damaged".into())
}
