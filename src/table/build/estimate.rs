//! What a build is expected to take.

use std::time::Duration;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::search::Kernel;
use crate::table::Storage;

/// The time that an estimate allows for writing a byte to a disk.
pub(crate) const DISK_SECONDS_PER_BYTE: f64 = 2e-9;

/// What a build is expected to take, going by a sample of its work.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Estimate {
    /// The size of the file.
    pub bytes: u64,
    /// The peak of memory.
    pub memory: u64,
    /// The time, roughly.
    pub time: Duration,
    /// The kernel that is expected to do the most.
    pub kernel: Kernel,
    /// How the answers will be stored.
    pub storage: Storage,
    /// Whether the size and the time grow with the number of stored pairs. Such a build gains from
    /// [parts](crate::Build::parts), which share its work.
    pub grows_with_pairs: bool,
}

/// As `storage`, `bytes`, `memory_bytes` and `seconds`.
impl Serialize for Estimate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Estimate", 4)?;
        fields.serialize_field("storage", &self.storage.to_string())?;
        fields.serialize_field("bytes", &self.bytes)?;
        fields.serialize_field("memory_bytes", &self.memory)?;
        fields.serialize_field("seconds", &self.time.as_secs_f64())?;
        fields.end()
    }
}
