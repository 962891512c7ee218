//! How much disk and memory a job may use, and the words for refusing it.

use bytesize::ByteSize;

use crate::{Error, Output};

/// The largest file that a job writes unless it is told otherwise: 8 GiB.
pub const DEFAULT_SIZE_LIMIT: u64 = 8 << 30;

/// A number of bytes that a job must stay within.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limit {
    pub bytes: u64,
    kind: Kind,
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    SizeLimit,
    Disk,
    Memory,
}

impl Limit {
    pub fn of_size(size_limit: u64) -> Self {
        Self { bytes: size_limit, kind: Kind::SizeLimit }
    }

    /// The tighter of `size_limit` and the free space on the output's disk.
    pub fn of_file(output: &Output, size_limit: u64) -> Self {
        match output.free_space() {
            Some(free) if free < size_limit => Self { bytes: free, kind: Kind::Disk },
            _ => Self::of_size(size_limit),
        }
    }

    /// The memory that is available now, within the container's limit if there is one.
    pub fn of_memory() -> Self {
        let Ok(mut system) = sysinfo::System::new() else {
            return Self { bytes: u64::MAX, kind: Kind::Memory };
        };
        system.refresh_memory();
        // A container's page cache can be reclaimed, so only its resident memory counts as used.
        let container = system.cgroup_limits().map(|it| it.total_memory.saturating_sub(it.rss));
        let known = [Some(system.available_memory()), container].into_iter().flatten();
        let bytes = known.filter(|&bytes| bytes > 0).min().unwrap_or(u64::MAX);
        Self { bytes, kind: Kind::Memory }
    }

    /// The error for `what` needing `bytes`, which is more than this limit.
    pub fn refusal(self, what: &str, bytes: u64, remedy: impl Into<String>) -> Error {
        let (need, have) = (ByteSize(bytes), ByteSize(self.bytes));
        let (unit, limit) = match self.kind {
            Kind::SizeLimit => ("", format!("--size-limit is {have}")),
            Kind::Disk => ("", format!("the disk has only {have} free")),
            Kind::Memory => (" of memory", format!("only {have} is available")),
        };
        let need = format!("{what} would take about {need}{unit}");
        Error::TooLarge { need, limit, remedy: remedy.into() }
    }
}
