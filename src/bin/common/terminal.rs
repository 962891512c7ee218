//! Shows a job's progress on the terminal.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use hideseek::Progress;
use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};

/// A job that ends sooner shows no bar.
const QUIET_START: Duration = Duration::from_millis(100);
/// A job that is expected to take longer is announced.
pub const LONG: Duration = Duration::from_secs(60);
/// How long a job runs before its pace is trusted.
const SETTLING: Duration = Duration::from_secs(1);

/// A progress bar on standard error, if that is a terminal. It is erased when it is dropped.
/// Elsewhere, a long job is announced once.
pub struct Bar {
    bar: ProgressBar,
    /// When the bar may appear; `None` for one that never should.
    appears: Option<Instant>,
    has_appeared: AtomicBool,
    is_announced: AtomicBool,
}

impl Bar {
    pub fn new(label: &'static str, is_wanted: bool) -> Self {
        Self {
            bar: ProgressBar::hidden().with_message(label),
            appears: is_wanted.then(|| Instant::now() + QUIET_START),
            has_appeared: AtomicBool::new(false),
            is_announced: AtomicBool::new(io::stderr().is_terminal()),
        }
    }

    /// A bar that shows the time go by, for a job that may go long without reporting any progress.
    #[allow(dead_code, reason = "only one of the binaries builds")]
    pub fn waiting(label: &'static str) -> Self {
        let waiting = Self::new(label, true).announced();
        let bar = waiting.bar.downgrade();
        let appear = move || {
            std::thread::sleep(SETTLING / 2);
            bar.upgrade()
                .filter(|bar| !bar.is_finished())
                .inspect(|bar| show(bar, "{msg} {spinner} {elapsed}"));
        };
        // Without the thread there is only no bar.
        let _ = io::stderr().is_terminal().then(|| std::thread::Builder::new().spawn(appear));
        waiting
    }

    /// Prints a line without tearing the bar.
    pub fn note(&self, message: impl std::fmt::Display) {
        self.bar.suspend(|| super::note(message));
    }

    /// The bar for a job that has announced itself.
    #[allow(dead_code, reason = "only one of the binaries builds")]
    pub fn announced(self) -> Self {
        self.is_announced.store(true, Relaxed);
        self
    }

    /// Says how long the job will take at its pace so far, if that is long.
    fn announce(&self) {
        let (elapsed, done) = (self.bar.elapsed(), self.bar.position());
        let Some(total) = self.bar.length().filter(|_| done > 0 && elapsed > SETTLING) else {
            return;
        };
        let whole = Duration::try_from_secs_f64(elapsed.as_secs_f64() * total as f64 / done as f64)
            .unwrap_or_default();
        if whole > LONG && !self.is_announced.swap(true, Relaxed) {
            super::note(format_args!("This will take about {}.", HumanDuration(whole)));
        }
    }
}

fn show(bar: &ProgressBar, template: &str) {
    if let Ok(style) = ProgressStyle::with_template(template) {
        bar.set_style(style.progress_chars("=> "));
    }
    bar.set_draw_target(ProgressDrawTarget::stderr());
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
}

impl Progress for Bar {
    fn start(&self, total: u64) {
        self.bar.set_length(total);
        self.bar.reset();
    }

    fn advance(&self, units: u64) {
        // The first step may include a job's preparation, which says nothing of its pace.
        if units > 0 && self.bar.position() == 0 {
            self.bar.reset_elapsed();
        }
        self.bar.inc(units);
        if !self.is_announced.load(Relaxed) {
            self.announce();
        }
        let is_due = || units > 0 && self.appears.is_some_and(|appears| Instant::now() >= appears);
        if !self.has_appeared.load(Relaxed) && is_due() && !self.has_appeared.swap(true, Relaxed) {
            let template = match self.bar.length() {
                Some(_) => "{msg} [{wide_bar}] {percent:>3}%  {elapsed}, ETA {eta} ",
                None => "{msg} {spinner} {binary_bytes}  {elapsed}",
            };
            show(&self.bar, template);
        }
    }

    fn is_cancelled(&self) -> bool {
        super::signals::is_interrupted()
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
