//! How much disk and memory a job may use, and how much of a job would fit.

use crate::error::{Error, Limit, Remedy, Result};

/// The largest file that a job writes unless it is told otherwise: 8 GiB.
pub const DEFAULT_SIZE_LIMIT: u64 = 8 << 30;

/// A search of fewer items than this is admitted without checking the free memory.
const FEW_ITEMS: usize = 1 << 16;
/// A job of fewer bytes than this is admitted without checking the free memory.
const FEW_BYTES: u64 = 16 << 20;
/// The share of a limit that advice aims at. The rest is a margin for the error of an estimate.
const ADVISED_SHARE: f64 = 0.9;

/// How much of a refused job would fit.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    /// The share of the job's bytes that would fit, less a margin for the error of the estimate.
    share: f64,
}

impl Limit {
    /// The free space on the disk of `folder`. Some file systems report no sizes, as all zeros.
    pub(crate) fn of_disk(folder: &std::path::Path) -> Option<Self> {
        let stats = fs4::statvfs(folder).ok()?;
        (stats.total_space() > 0).then(|| Self::Disk(stats.available_space()))
    }

    pub(crate) fn of_memory() -> Self {
        Self::Memory(super::memory::available())
    }

    /// The limit on memory for a job of `need` bytes. A small job gets a limit that admits it,
    /// since reading the free memory would take much of its time.
    pub(crate) fn of_memory_for(need: u64) -> Self {
        if need < FEW_BYTES { Self::Memory(FEW_BYTES) } else { Self::of_memory() }
    }

    /// This limit, unless there is another that is lower.
    pub(crate) fn or_tighter(self, other: Option<Self>) -> Self {
        other.filter(|other| other.bytes() < self.bytes()).unwrap_or(self)
    }

    /// Fails if `what` needs more bytes than this limit. `remedy` gives the advice, from how much
    /// of the job would fit.
    pub(crate) fn admit(
        self,
        what: &'static str,
        need: u64,
        remedy: impl FnOnce(Room) -> Remedy,
    ) -> Result<()> {
        if need <= self.bytes() {
            return Ok(());
        }
        let remedy = remedy(self.room_for(need));
        let remedy = if let Self::Size(_) = self { remedy } else { remedy.for_lack_of_room() };
        Err(Error::TooLarge { what, need, limit: self, remedy })
    }

    /// Fails if `what` needs more bytes than the memory has free.
    pub(crate) fn admit_memory(
        what: &'static str,
        need: u64,
        remedy: impl FnOnce(Room) -> Remedy,
    ) -> Result<()> {
        Self::of_memory_for(need).admit(what, need, remedy)
    }

    /// Fails if a search has no memory for `count` items of `bytes` bytes each.
    pub(crate) fn admit_search(count: usize, bytes: u64, remedy: fn() -> Remedy) -> Result<()> {
        if count < FEW_ITEMS {
            return Ok(());
        }
        Self::of_memory().admit("searching further", count as u64 * bytes, |_| remedy())
    }

    pub(crate) fn room_for(self, need: u64) -> Room {
        Room { share: ADVISED_SHARE * self.bytes() as f64 / need as f64 }
    }
}

impl Room {
    /// What `amount` must come down to for the job to fit, if the job's bytes grow as `amount` to
    /// this `power`. The result is rounded down to two significant digits.
    pub fn fitting(self, amount: u64, power: f64) -> u64 {
        let exact = (amount as f64 * self.share.powf(power.recip())) as u64;
        let unit = 10u64.pow(exact.max(1).ilog10().saturating_sub(1));
        exact / unit * unit
    }
}

#[test]
fn only_the_size_limit_can_be_raised() {
    let settings = ["sources", "size_limit"].map(crate::error::Setting::Named);
    let advice = |limit: Limit| {
        let refusal =
            limit.admit("it", 2, |_| Remedy::new("use {}, or raise {}", settings.clone()));
        refusal.unwrap_err().remedy().unwrap().to_string()
    };
    assert_eq!(advice(Limit::Size(1)), "use `sources`, or raise `size_limit`");
    assert_eq!(advice(Limit::Disk(1)), "use `sources`, or make room");
}
