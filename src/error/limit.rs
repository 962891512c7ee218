//! The limits that a refusal names. `support/limits.rs` measures and applies them.

use bytesize::ByteSize;

/// The largest `max` of a table.
pub const MAX_LIMIT: u32 = 10_000_000;

/// A number of bytes that a job must stay within.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// The job's own `size_limit`.
    Size(u64),
    /// The free space on the disk.
    Disk(u64),
    /// The memory that the process may still take.
    Memory(u64),
}

impl Limit {
    /// The number of bytes.
    pub fn bytes(self) -> u64 {
        let (Self::Size(bytes) | Self::Disk(bytes) | Self::Memory(bytes)) = self;
        bytes
    }

    /// The end of a refusal. `size_limit` is how the front end spells that setting.
    pub(super) fn exceeded_by(self, need: u64, size_limit: &str) -> String {
        let (need, have) = (ByteSize(need), ByteSize(self.bytes()));
        match self {
            Self::Size(_) => format!("{need}, but {size_limit} is {have}"),
            Self::Disk(_) => format!("{need}, but the disk has only {have} free"),
            Self::Memory(_) => format!("{need} of memory, but only {have} is available"),
        }
    }
}
