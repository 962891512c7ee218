//! How much memory the process may still take.

use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// The address space that a thread takes before it does anything: its stack and its malloc arena.
const THREAD_ADDRESSES: u64 = 72 << 20;

/// The least of what the machine has free, and of what the process's control groups and resource
/// limits leave.
pub fn available() -> u64 {
    let known = with_process(|system, process| {
        // A control group's page cache can be reclaimed, so only its resident memory is in use.
        let group = process.cgroup_limits().or_else(|| system.cgroup_limits());
        let group = group.map(|group| group.total_memory.saturating_sub(group.rss));
        let machine = Some(system.available_memory()).filter(|&bytes| bytes > 0);
        group.into_iter().chain(machine).min()
    });
    // A vector that grows holds up to twice the addresses that it uses.
    let data = left_under(Rlimit::Data, Process::memory);
    known.unwrap_or(u64::MAX).min(addresses().min(data) / 2)
}

/// The address space that `ulimit -v` leaves.
pub fn addresses() -> u64 {
    left_under(Rlimit::Addresses, Process::virtual_memory)
}

enum Rlimit {
    Addresses,
    /// Mapped files do not count toward this one.
    Data,
}

fn left_under(rlimit: Rlimit, used: fn(&Process) -> u64) -> u64 {
    let used = || with_process(|_, process| Some(used(process))).unwrap_or(0);
    limit(rlimit).map_or(u64::MAX, |limit| limit.saturating_sub(used()))
}

/// How many threads leave most of the address space to their work.
pub fn affordable_threads() -> usize {
    usize::try_from(addresses() / 4 / THREAD_ADDRESSES).unwrap_or(usize::MAX).max(1)
}

fn with_process<T>(read: impl FnOnce(&System, &Process) -> Option<T>) -> Option<T> {
    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory);
    read(&system, system.process(pid)?)
}

#[cfg(unix)]
fn limit(rlimit: Rlimit) -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    getrlimit(if let Rlimit::Data = rlimit { Resource::Data } else { Resource::As }).current
}

#[cfg(not(unix))]
fn limit(_: Rlimit) -> Option<u64> {
    None
}
