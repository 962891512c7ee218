//! Makes the process behave under the limits that `ulimit` sets.
#![allow(unsafe_code, reason = "no safe call makes these settings")]

pub fn heed() {
    // Passing the limit on a file's size is then a write that fails, as on a full disk.
    // SAFETY: ignoring a signal installs no handler.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };

    // A thread that finds no addresses for an arena of its own maps each allocation by itself.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if let Some(addresses) = rustix::process::getrlimit(rustix::process::Resource::As).current {
        const ADDRESSES_PER_ARENA: u64 = 512 << 20;
        let arenas = (addresses / ADDRESSES_PER_ARENA).clamp(1, hideseek::THREAD_LIMIT as u64);
        // SAFETY: it changes one number, before there is another thread to read it.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, arenas as libc::c_int) };
    }
}
