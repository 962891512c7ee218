//! A count for each distance, in memory that follows the number of distances that occur.

use foldhash::HashMap;

use crate::error::Limit;
use crate::error::{Error, Remedy, Result, Setting};

/// The array grows to at most this many elements for each distance that occurs.
const DENSITY: usize = 8;
/// The bytes for one entry of the map, with its share of the array or of the sorted rows.
const ENTRY_BYTES: u64 = 20 + 8 * DENSITY as u64;
/// For fewer entries than this, the free memory is not checked.
const FEW_ENTRIES: usize = 1 << 16;

/// Counts are modulo 2^64, so that they can also be negative differences.
#[derive(Default)]
pub(super) struct DistanceCounts {
    /// The counts of the low distances, indexed by distance.
    dense: Vec<u64>,
    /// The counts of the distances past the end of `dense`.
    sparse: HashMap<u64, u64>,
    /// The error from running out of memory. While it is set, counts for `sparse` are dropped.
    refusal: Option<Error>,
}

impl DistanceCounts {
    #[inline(always)]
    pub fn add(&mut self, distance: u64, count: u64) {
        match self.dense.get_mut(usize::try_from(distance).unwrap_or(usize::MAX)) {
            Some(held) => *held = held.wrapping_add(count),
            None => self.add_sparse(distance, count),
        }
    }

    #[inline(never)]
    fn add_sparse(&mut self, distance: u64, count: u64) {
        if count != 0 && self.refusal.is_none() {
            let held = self.sparse.entry(distance).or_default();
            *held = held.wrapping_add(count);
            if self.sparse.len() == self.sparse.capacity() {
                self.refusal = self.make_room().err();
            }
        }
    }

    /// Moves what is dense enough into the array, and leaves the map at most half full.
    #[cold]
    fn make_room(&mut self) -> Result<()> {
        let len = self.dense.iter().filter(|&&count| count != 0).count() + self.sparse.len();
        // The other threads may be growing their own counts just now.
        admit(self.sparse.len().max(len / DENSITY) * rayon::current_num_threads())?;
        let bound = (DENSITY * len) as u64;
        if let Some(&last) = self.sparse.keys().filter(|&&distance| distance < bound).max() {
            self.dense.resize(last as usize + 1, 0);
            for (distance, count) in self.sparse.extract_if(|&distance, _| distance < bound) {
                self.dense[distance as usize] = count;
            }
        }
        self.sparse.reserve(self.sparse.len().max(len / DENSITY).max(1));
        Ok(())
    }

    /// Fails if counts have been dropped.
    pub fn check(&mut self) -> Result<()> {
        self.refusal.take().map_or(Ok(()), Err)
    }

    /// The distances whose counts are not 0, in no order.
    pub fn into_entries(self) -> impl Iterator<Item = (u64, u64)> {
        (0..).zip(self.dense).chain(self.sparse).filter(|&(_, count)| count != 0)
    }

    pub fn into_vec(mut self) -> Result<Vec<(u64, u64)>> {
        self.check()?;
        admit((self.dense.len() + self.sparse.len()) / 4)?;
        Ok(self.into_entries().collect())
    }
}

/// Fails if the memory has no room for this many more entries.
fn admit(entries: usize) -> Result<()> {
    if entries < FEW_ENTRIES {
        return Ok(());
    }
    Limit::of_memory().admit("counting more distances", entries as u64 * ENTRY_BYTES, |_| {
        let settings = ["sources", "targets", "decimals"].map(Setting::Named);
        Remedy::new("narrow {} or {}, or build the table with fewer {}", settings)
    })
}
