//! How much memory the process may still take.

use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

use super::cgroup;

/// The address space that a thread takes before it does anything: its stack and its malloc arena.
const THREAD_ADDRESSES: u64 = 72 << 20;

/// The bytes that the process may still take: the least of the machine's free memory, and of what
/// the process's control groups and resource limits leave.
pub fn available() -> u64 {
    let machine = with_process(|system, _| Some(system.available_memory()).filter(|&it| it > 0));
    let known = machine.into_iter().chain(cgroup::memory_left()).min();
    // A growing vector reserves up to twice what it uses, and resource limits count what is
    // reserved. So only half of what they leave is available.
    let data = left_under(Rlimit::Data, Process::memory);
    known.unwrap_or(u64::MAX).min(addresses().min(data) / 2)
}

/// The memory that the process holds now.
pub fn resident() -> u64 {
    with_process(|_, process| Some(process.memory())).unwrap_or(0)
}

/// The most memory that the process has held so far. It is known only on Linux.
pub fn peak() -> Option<u64> {
    // `getrusage` would also count the program that started this one.
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    let kibibytes: u64 = line.trim_end_matches("kB").trim().parse().ok()?;
    Some(kibibytes << 10)
}

/// The address space that `ulimit -v` leaves.
pub fn addresses() -> u64 {
    left_under(Rlimit::Addresses, Process::virtual_memory)
}

/// A resource limit of the process.
enum Rlimit {
    /// `ulimit -v`.
    Addresses,
    /// `ulimit -d`. Mapped files do not count toward it.
    Data,
}

/// The bytes left under `rlimit`, of which `used` reads how many are taken.
fn left_under(rlimit: Rlimit, used: fn(&Process) -> u64) -> u64 {
    let used = || with_process(|_, process| Some(used(process))).unwrap_or(0);
    limit(rlimit).map_or(u64::MAX, |limit| limit.saturating_sub(used()))
}

/// How many threads fit in a quarter of the address space that is left. The rest is for their work.
pub fn affordable_threads() -> usize {
    usize::try_from(addresses() / 4 / THREAD_ADDRESSES).unwrap_or(usize::MAX).max(1)
}

/// Calls `read` with fresh figures of the memory of the machine and of this process.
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
