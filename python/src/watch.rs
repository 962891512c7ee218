//! Runs long jobs without the interpreter's lock, and stops them at Ctrl-C.
//!
//! Python runs signal handlers only on its main thread. So whenever the calling thread asks whether
//! to stop, and a tick has passed, it runs them and shows the progress. No thread outlives its job,
//! so the process may fork between calls.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, OnceLock};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use hideseek::{Progress, interruptible};
use pyo3::prelude::*;

use crate::error::Raised;

pub const PROGRESS_MODULE: &str = "hideseek._progress";
const TICK: Duration = Duration::from_millis(50);

struct Watcher {
    label: &'static str,
    caller: ThreadId,
    started: Instant,
    ticks: AtomicU64,
    total: AtomicU64,
    done: AtomicU64,
    /// Python's `Line`, from the first tick on.
    line: OnceLock<Py<PyAny>>,
    raised: OnceLock<PyErr>,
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
        if self.raised.get().is_none() && thread::current().id() == self.caller {
            let ticks = self.started.elapsed().div_duration_f64(TICK) as u64;
            if self.ticks.swap(ticks, Relaxed) < ticks
                && let Err(error) = Python::attach(|py| self.tick(py))
            {
                self.raised.get_or_init(|| error);
            }
        }
        self.raised.get().is_some()
    }
}

/// Runs a job that waits for other threads. It gets one of its own, so that the caller can tick.
pub fn watch<T: Send>(
    py: Python,
    label: &'static str,
    job: impl FnOnce(&dyn Progress) -> T + Send,
) -> PyResult<T> {
    watch_if(py, true, label, job)
}

/// Runs a job that is brief, or that does all its work itself. It starts no thread.
pub fn watch_here<T: Send>(
    py: Python,
    label: &'static str,
    job: impl FnOnce(&dyn Progress) -> T + Send,
) -> PyResult<T> {
    watch_if(py, false, label, job)
}

/// [`watch`] if the job `is_parallel`, and otherwise [`watch_here`]. If a signal handler raises,
/// the job is cancelled, and has ended when this returns.
pub fn watch_if<T: Send>(
    py: Python,
    is_parallel: bool,
    label: &'static str,
    job: impl FnOnce(&dyn Progress) -> T + Send,
) -> PyResult<T> {
    let (caller, started) = (thread::current().id(), Instant::now());
    let (ticks, total, done, line, raised) = Default::default();
    let watcher = Arc::new(Watcher { label, caller, started, ticks, total, done, line, raised });
    let (mut job, mut outcome) = (Some(job), None);
    watcher.run(py, is_parallel, &mut || outcome = job.take().map(|job| job(&*watcher)))?;
    Ok(outcome.expect("a job that was not cancelled has ended"))
}

impl Watcher {
    fn run(
        self: &Arc<Self>,
        py: Python,
        is_parallel: bool,
        job: &mut (dyn FnMut() + Send),
    ) -> PyResult<()> {
        let job = || interruptible(self.clone(), job);
        let ended = py.detach(|| if is_parallel { self.wait_for(job) } else { Ok(job()) });
        let erased = self.line.get().map(|line| line.call_method0(py, "erase")).transpose();
        match self.raised.get() {
            Some(error) => Err(error.clone_ref(py)),
            None => erased.and(Ok(ended?.map_err(Raised::from)?)),
        }
    }

    fn wait_for<T: Send>(&self, job: impl FnOnce() -> T + Send) -> std::io::Result<T> {
        let (alive, ended) = channel::<()>();
        thread::scope(|scope| {
            let worker = thread::Builder::new().spawn_scoped(scope, move || {
                let _alive = alive;
                job()
            })?;
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) && !self.is_cancelled()
            {
            }
            Ok(worker.join().unwrap_or_else(|panic| resume_unwind(panic)))
        })
    }

    fn tick(&self, py: Python) -> PyResult<()> {
        py.check_signals()?;
        let line = match self.line.get() {
            Some(line) => line,
            None => {
                let line = py.import(PROGRESS_MODULE)?.call_method1("Line", (self.label,))?;
                self.line.get_or_init(|| line.unbind())
            }
        };
        line.call_method1(py, "show", (self.done.load(Relaxed), self.total.load(Relaxed))).map(drop)
    }
}
