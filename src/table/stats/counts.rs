//! A count for each distance, in memory that follows the number of distances that occur.

use foldhash::HashMap;

use crate::error::Limit;
use crate::error::{Error, Remedy, Result, Setting};

/// Distances go into the array once it would have no more than so many places for each.
const DENSITY: usize = 8;
/// What an entry of the map takes, with its share of the array or of the sorted rows.
const ENTRY_BYTES: u64 = 20 + 8 * DENSITY as u64;
/// Fewer entries are not worth a look at the free memory.
const FEW: usize = 1 << 16;

/// Counts are modulo 2^64, so that they can be changes too.
#[derive(Default)]
pub(super) struct DistanceCounts {
    low: Vec<u64>,
    high: HashMap<u64, u64>,
    /// Once it is set, counts are dropped.
    refusal: Option<Error>,
}

impl DistanceCounts {
    #[inline(always)]
    pub fn add(&mut self, distance: u64, count: u64) {
        match self.low.get_mut(usize::try_from(distance).unwrap_or(usize::MAX)) {
            Some(held) => *held = held.wrapping_add(count),
            None => self.add_high(distance, count),
        }
    }

    #[inline(never)]
    fn add_high(&mut self, distance: u64, count: u64) {
        if count != 0 && self.refusal.is_none() {
            let held = self.high.entry(distance).or_default();
            *held = held.wrapping_add(count);
            if self.high.len() == self.high.capacity() {
                self.refusal = self.make_room().err();
            }
        }
    }

    /// Moves what is dense enough into the array, and leaves the map at most half full.
    #[cold]
    fn make_room(&mut self) -> Result<()> {
        let len = self.low.iter().filter(|&&count| count != 0).count() + self.high.len();
        // The other threads may be growing their own just now.
        admit(self.high.len().max(len / DENSITY) * rayon::current_num_threads())?;
        let bound = (DENSITY * len) as u64;
        if let Some(&last) = self.high.keys().filter(|&&distance| distance < bound).max() {
            self.low.resize(last as usize + 1, 0);
            for (distance, count) in self.high.extract_if(|&distance, _| distance < bound) {
                self.low[distance as usize] = count;
            }
        }
        self.high.reserve(self.high.len().max(len / DENSITY).max(1));
        Ok(())
    }

    /// Fails if counts have been dropped.
    pub fn check(&mut self) -> Result<()> {
        self.refusal.take().map_or(Ok(()), Err)
    }

    /// The distances whose counts are not 0, in no order.
    pub fn into_entries(self) -> impl Iterator<Item = (u64, u64)> {
        (0..).zip(self.low).chain(self.high).filter(|&(_, count)| count != 0)
    }

    pub fn into_vec(mut self) -> Result<Vec<(u64, u64)>> {
        self.check()?;
        admit((self.low.len() + self.high.len()) / 4)?;
        Ok(self.into_entries().collect())
    }
}

fn admit(entries: usize) -> Result<()> {
    if entries < FEW {
        return Ok(());
    }
    Limit::of_memory().admit("counting more distances", entries as u64 * ENTRY_BYTES, |_| {
        let settings = ["sources", "targets", "decimals"].map(Setting::Named);
        Remedy::new("narrow {} or {}, or build the table with fewer {}", settings)
    })
}
