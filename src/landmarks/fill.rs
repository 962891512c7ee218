//! Fills the labels in rounds. A round searches from the next hubs on all threads, and then adds
//! what it found to the labels.
//!
//! Both kinds of search find the same entries, however the hubs are split into rounds. So the
//! rounds and the kind of search may follow the threads and the work.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::label::{DENSE_HUBS_PER_WORD, Entry, Group, Label, add_entries};
use super::order::Order;
use super::pruned::PrunedSearch;
use super::wide::WideSearch;
use super::{Admit, in_parallel};
use crate::error::Result;
use crate::search::wave::LANES;
use crate::support::lane::bits;
use crate::support::progress::Progress;

/// How many labels one task adds to. Their new entries fit in the cache.
const SHARD: usize = 1 << 9;
/// How many hubs a thread takes at a time for pruned searches.
const PRUNED_TURN: u32 = 16;
/// Measured: while a pruned search reads a label, a wide search passes `ARCS_PER_LABEL` arcs, and
/// one more for each `LABEL_BYTES_PER_ARC` of the label.
const ARCS_PER_LABEL: u64 = 3;
const LABEL_BYTES_PER_ARC: u64 = 160;

/// About the most memory that the finds of one wide search take for each label.
pub(super) const FOUND_BYTES_PER_LABEL: u64 = 400;

/// The labels that the hubs keep for one direction, by rank.
pub(super) struct Labels {
    pub words: Vec<Vec<u16>>,
    dense_hubs: usize,
}

/// Some entries of one label, all at one distance: `first_hub + i` for each bit `i` of `hubs`.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Find {
    rank: u32,
    distance: u32,
    first_hub: u32,
    hubs: u64,
}

/// What one thread has found in a round.
pub(super) struct Finds {
    by_shard: Vec<Vec<Find>>,
    labels: usize,
}

/// What wide searches did, and what pruned searches would have done in their place.
#[derive(Clone, Copy, Default)]
pub(super) struct Work {
    /// The arcs that were passed.
    pub arcs: u64,
    /// The arcs that leave the node of each entry. A pruned search reads a label for most of those.
    pub tests: u64,
}

impl Finds {
    /// Notes entries for the node of `rank`, unless it borrows. `hubs` has a bit for each hub from
    /// `first_hub` on.
    #[inline]
    pub fn add(&mut self, rank: u32, distance: u32, first_hub: u32, hubs: &[u64]) {
        if (rank as usize) < self.labels {
            for (word, &hubs) in (0..).zip(hubs).filter(|(_, hubs)| **hubs != 0) {
                let find = Find { rank, distance, first_hub: first_hub + 64 * word, hubs };
                self.by_shard[rank as usize / SHARD].push(find);
            }
        }
    }
}

impl Labels {
    /// The label of the node of `rank`, unless it borrows.
    #[inline]
    pub fn get(&self, rank: u32) -> Option<Label<'_>> {
        self.words.get(rank as usize).map(|words| Label::new(words, self.dense_hubs))
    }

    fn bytes(&self) -> u64 {
        self.words.iter().map(|words| size_of_val(&words[..]) as u64).sum()
    }

    /// Adds the finds of a round, as new groups.
    fn add(&mut self, finds: &[(Finds, Work)], progress: &dyn Progress) -> Result<()> {
        in_parallel(self.words.chunks_mut(SHARD), |shard, labels| {
            let mut entries = vec![Vec::new(); SHARD];
            for find in finds.iter().flat_map(|(finds, _)| &finds.by_shard[shard]) {
                let entries = &mut entries[find.rank as usize % SHARD];
                for bit in bits(find.hubs) {
                    entries.push(Entry::new(find.first_hub + bit as u32, find.distance));
                }
            }
            for (words, entries) in labels.iter_mut().zip(&mut entries) {
                add_entries(words, self.dense_hubs, entries);
            }
            progress.step(0)
        })
    }

    /// Joins the groups of all rounds, and sorts them by distance. No trace of the rounds is left.
    fn join_groups(&mut self, progress: &dyn Progress) -> Result<()> {
        in_parallel(self.words.chunks_mut(SHARD), |_, labels| {
            let mut entries = Vec::new();
            for words in labels {
                let label = Label::new(words, self.dense_hubs);
                let mut groups: Vec<Group> = label.groups().collect();
                // The entries then come out sorted, which saves sorting them one by one.
                groups.sort_by_key(|group| group.distance);
                groups.iter().for_each(|group| entries.extend(group.entries()));
                words.truncate(label.dense.len());
                add_entries(words, self.dense_hubs, &mut entries);
            }
            progress.step(0)
        })
    }
}

/// Roughly the work for some `hubs`, where that for `all` hubs is `all`. The first hubs are in the
/// most labels, and take far longer than the last.
fn share_of_work(hubs: Range<u32>, all: usize) -> u64 {
    let before = |hub: u32| ((f64::from(hub) / all as f64).cbrt() * all as f64).round() as u64;
    before(hubs.end).saturating_sub(before(hubs.start))
}

/// The labels of each direction.
pub(super) fn fill(
    order: &Order,
    dense_hubs: usize,
    threads: usize,
    admit: Admit,
    progress: &dyn Progress,
) -> Result<Vec<Labels>> {
    let (hubs, directions) = (order.hubs, order.arcs.len());
    progress.start((hubs * directions) as u64);
    let words = || vec![vec![0; dense_hubs / DENSE_HUBS_PER_WORD]; hubs];
    let mut labels: Vec<_> =
        (0..directions).map(|_| Labels { words: words(), dense_hubs }).collect();
    let (mut first, mut is_wide) = (0, vec![true; directions]);
    while first < hubs {
        // Later hubs have fewer entries, so rounds can grow.
        let end = hubs.min(first + (first / 2).max(1).next_multiple_of(threads * LANES));
        for direction in 0..directions {
            let round = Round { order, labels: &labels, direction, hubs: first as u32..end as u32 };
            let finds = round.search(is_wide[direction], threads, progress)?;
            labels[direction].add(&finds, progress)?;
            let test_arcs =
                ARCS_PER_LABEL + labels[direction].bytes() / hubs as u64 / LABEL_BYTES_PER_ARC;
            let arcs: u64 = finds.iter().map(|(_, work)| work.arcs).sum();
            let tests: u64 = finds.iter().map(|(_, work)| work.tests).sum();
            is_wide[direction] &= arcs < tests.saturating_mul(test_arcs);
        }
        admit(labels.iter().map(Labels::bytes).sum())?;
        first = end;
    }
    labels.iter_mut().try_for_each(|labels| labels.join_groups(progress))?;
    Ok(labels)
}

/// The searches that find the entries of some `hubs` in the labels of one direction.
struct Round<'a> {
    order: &'a Order,
    labels: &'a [Labels],
    direction: usize,
    hubs: Range<u32>,
}

impl Round<'_> {
    /// What each thread found.
    fn search(
        &self,
        is_wide: bool,
        threads: usize,
        progress: &dyn Progress,
    ) -> Result<Vec<(Finds, Work)>> {
        // The routes from the nodes to a hub are found by a search backward from the hub.
        let opposite = self.order.opposite(self.direction);
        let (arcs, labels) = (&self.order.arcs[opposite], self.order.hubs);
        let next_hub = AtomicU32::new(self.hubs.start);
        let take = |count: u32| {
            let first = next_hub.fetch_add(count, Relaxed);
            (first < self.hubs.end).then(|| first..self.hubs.end.min(first + count))
        };
        let no_finds = || Finds { by_shard: vec![Vec::new(); labels.div_ceil(SHARD)], labels };
        let threads = threads.min(self.hubs.len().div_ceil(LANES));
        let mut found: Vec<_> = (0..threads).map(|_| (no_finds(), Work::default())).collect();
        in_parallel(found.iter_mut(), |_, (finds, work)| {
            if is_wide {
                let mut search = WideSearch::new(arcs);
                while let Some(hubs) = take(LANES as u32) {
                    let done = search.run(hubs.clone(), finds, progress)?;
                    *work = Work { arcs: work.arcs + done.arcs, tests: work.tests + done.tests };
                    progress.step(share_of_work(hubs, labels))?;
                }
            } else {
                let both = [&self.labels[self.direction], &self.labels[opposite]];
                let mut search = PrunedSearch::new(arcs, both, self.hubs.start);
                while let Some(hubs) = take(PRUNED_TURN) {
                    hubs.clone().for_each(|hub| search.run(hub, finds));
                    progress.step(share_of_work(hubs, labels))?;
                }
            }
            Ok(())
        })?;
        Ok(found)
    }
}
