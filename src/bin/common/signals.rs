//! Turns the signals that end a program into a cancelled job, which leaves no file behind.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// The signal that asked the program to end, or 0.
static RECEIVED: AtomicU8 = AtomicU8::new(0);

pub fn is_interrupted() -> bool {
    RECEIVED.load(Relaxed) != 0
}

/// The status that a shell gives a program which the signal has ended.
pub fn interrupted_status() -> u8 {
    128 + RECEIVED.load(Relaxed)
}

/// Makes Ctrl-C, SIGTERM and SIGHUP cancel the job. One that is ignored, as under `nohup` or in a
/// script's background, stays ignored.
#[cfg(unix)]
pub fn cancel_on_signals() {
    let wanted = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];
    // Without the handlers the signals still end the process, so a failure here changes little.
    let Ok(mut signals) =
        signal_hook::iterator::Signals::new(wanted.into_iter().filter(|&it| !is_ignored(it)))
    else {
        return;
    };
    let _ = std::thread::Builder::new().spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        RECEIVED.store(signal as u8, Relaxed);
        // A job that waits for input or is deep in one search cannot look, so it is not waited for.
        std::thread::sleep(std::time::Duration::from_millis(400));
        hideseek::Output::abandon_all();
        std::process::exit(interrupted_status().into());
    });
}

#[cfg(unix)]
#[allow(unsafe_code, reason = "no safe call reads a signal's disposition")]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and without a new one the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// A table that is cut short in the middle of a batch raises SIGBUS. This makes that a message.
#[cfg(unix)]
#[allow(unsafe_code, reason = "a fault cannot be handled on another thread")]
pub fn report_cut_table(path: &std::path::Path) {
    let changed = hideseek::Error::Changed { path: path.to_owned() };
    let message = format!("error: {}\n", super::worded(&changed));
    // SAFETY: the handler calls only `write` and `_exit`, which are safe in one, on its own bytes.
    let _ = unsafe {
        signal_hook::low_level::register(libc::SIGBUS, move || {
            libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
            libc::_exit(1);
        })
    };
}

#[cfg(not(unix))]
pub fn cancel_on_signals() {}

#[cfg(not(unix))]
pub fn report_cut_table(_path: &std::path::Path) {}
