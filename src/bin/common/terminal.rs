//! Shows a job's progress on the terminal, and lets Ctrl-C cancel it.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use hideseek::Progress;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// A job that ends sooner shows no bar.
const QUIET_START: Duration = Duration::from_millis(100);
/// How long a cancelled job has to clean up before the process ends anyway.
const GRACE: Duration = Duration::from_millis(400);

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Makes Ctrl-C cancel the job, so that its unfinished file is removed on any file system.
pub fn cancel_on_ctrl_c() {
    // Without the handler Ctrl-C still ends the process, so a failure here changes little.
    let _ = ctrlc::set_handler(|| {
        IS_INTERRUPTED.store(true, Relaxed);
        std::thread::sleep(GRACE);
        std::process::exit(super::INTERRUPTED.into());
    });
}

/// A progress bar on standard error, if that is a terminal. It is erased when it is dropped.
pub struct Bar {
    bar: ProgressBar,
    /// When the bar may appear; `None` for one that never should.
    appears: Option<Instant>,
    has_appeared: AtomicBool,
}

impl Bar {
    pub fn new(label: &'static str, is_wanted: bool) -> Self {
        let bar = ProgressBar::hidden().with_message(label);
        Self {
            bar,
            appears: is_wanted.then(|| Instant::now() + QUIET_START),
            has_appeared: AtomicBool::new(false),
        }
    }

    /// Prints a line without tearing the bar.
    #[allow(dead_code, reason = "only one of the binaries prints while its bar is up")]
    pub fn note(&self, message: impl std::fmt::Display) {
        self.bar.suspend(|| super::note(message));
    }

    fn appear(&self) {
        let template = match self.bar.length() {
            Some(_) => "{msg} [{wide_bar}] {percent:>3}%  {elapsed}, ETA {eta} ",
            None => "{msg} {spinner} {binary_bytes}  {elapsed}",
        };
        if let Ok(style) = ProgressStyle::with_template(template) {
            self.bar.set_style(style.progress_chars("=> "));
        }
        self.bar.set_draw_target(ProgressDrawTarget::stderr());
        if !self.bar.is_hidden() {
            self.bar.enable_steady_tick(Duration::from_millis(100));
        }
    }
}

impl Progress for Bar {
    fn start(&self, total: u64) {
        self.bar.set_length(total);
        self.bar.reset();
    }

    fn advance(&self, units: u64) {
        self.bar.inc(units);
        let is_due = || self.appears.is_some_and(|appears| Instant::now() >= appears);
        if !self.has_appeared.load(Relaxed) && is_due() && !self.has_appeared.swap(true, Relaxed) {
            self.appear();
        }
    }

    fn is_cancelled(&self) -> bool {
        IS_INTERRUPTED.load(Relaxed)
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
