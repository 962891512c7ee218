//! Runs long jobs without the interpreter's lock.
//!
//! Python runs signal handlers only on its main thread. So a job gets a thread of its own, and the
//! caller wakes now and then to run them and to show the progress. No thread outlives its job, so
//! the process may fork between calls.

use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use hideseek::Progress;
use pyo3::prelude::*;

use crate::error::Result;

pub const PROGRESS_MODULE: &str = "hideseek._progress";
const TICK: Duration = Duration::from_millis(50);

#[derive(Default)]
struct Watcher {
    total: AtomicU64,
    done: AtomicU64,
    is_cancelled: AtomicBool,
}

impl Progress for Watcher {
    fn start(&self, total: u64) {
        self.done.store(0, Relaxed);
        self.total.store(total, Relaxed);
    }

    fn advance(&self, units: u64) {
        self.done.fetch_add(units, Relaxed);
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }
}

/// Runs `job`. If a signal handler raises, the job is cancelled and waited for.
pub fn watch<T: Send>(
    py: Python,
    label: &str,
    job: impl FnOnce(&dyn Progress) -> T + Send,
) -> PyResult<T> {
    let (watcher, (alive, ended)) = (&Watcher::default(), channel());
    thread::scope(|scope| {
        let worker = thread::Builder::new().spawn_scoped(scope, move || {
            let _alive = alive;
            job(watcher)
        })?;
        let waited = watcher.wait(py, label, ended);
        watcher.is_cancelled.store(true, Relaxed);
        let outcome = py.detach(|| worker.join()).unwrap_or_else(|panic| resume_unwind(panic));
        waited.map(|()| outcome)
    })
}

/// Runs a job that may be slow to notice a cancellation. If a signal handler raises, it is
/// cancelled and left to end by itself.
pub fn watch_or_leave<T: Send + 'static>(
    py: Python,
    label: &str,
    job: impl FnOnce(&dyn Progress) -> hideseek::Result<T> + Send + 'static,
) -> Result<T> {
    let (watcher, (alive, ended)) = (Arc::new(Watcher::default()), channel());
    let watched = Arc::clone(&watcher);
    let worker = thread::Builder::new().spawn(move || {
        let _alive = alive;
        job(&*watched)
    });
    let worker = worker.map_err(PyErr::from)?;
    watcher.wait(py, label, ended).inspect_err(|_| watcher.is_cancelled.store(true, Relaxed))?;
    Ok(worker.join().unwrap_or_else(|panic| resume_unwind(panic))?)
}

impl Watcher {
    /// Returns when the sender of `ended` is dropped, or when Python raises.
    fn wait(&self, py: Python, label: &str, mut ended: Receiver<()>) -> PyResult<()> {
        let line = py.import(PROGRESS_MODULE)?.call_method1("Line", (label,))?;
        let mut tick = || -> PyResult<bool> {
            let ended = &mut ended;
            if py.detach(move || ended.recv_timeout(TICK)) != Err(RecvTimeoutError::Timeout) {
                return Ok(false);
            }
            py.check_signals()?;
            line.call_method1("show", (self.done.load(Relaxed), self.total.load(Relaxed)))?;
            Ok(true)
        };
        let mut outcome = tick();
        while let Ok(true) = outcome {
            outcome = tick();
        }
        outcome.and(line.call_method0("erase")).map(drop)
    }
}
