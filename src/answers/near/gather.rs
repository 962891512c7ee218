//! The methods that meet pairs in no order. They must hold the hits until all are found, so they
//! take the sources in *slabs*: consecutive sources whose hits fit in memory.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use foldhash::HashMap;
use rayon::prelude::*;

use super::question::{Hit, Question};
use crate::cells::Cell;
use crate::error::{Error, Result};
use crate::graph::{Graph, Nodes};
use crate::search::BoundedSearch;
use crate::support::progress::Progress;
use crate::table::{Wanted, Window};

/// The most hits of a slab, unless it is one source.
pub(super) const MOST_HITS: usize = 1 << 22;
/// The memory that a source's list takes beside its hits, counted in hits.
const LIST_HITS: usize = 4;

pub(super) enum Gather {
    /// A scan of the table.
    Scan,
    /// A bounded search back from each target, in this reversed graph.
    FromTargets(Graph),
}

/// One thread's hits.
#[derive(Default)]
pub(super) struct Hits {
    lists: HashMap<u32, Vec<Hit>>,
    len: usize,
    /// For each node, the nearness that a hit must pass to be among its nearest.
    thresholds: Vec<u128>,
}

impl Hits {
    pub fn of(&self, source: u32) -> &[Hit] {
        self.lists.get(&source).map_or(&[], |list| list)
    }

    /// Its memory, in hits.
    pub fn size(&self) -> usize {
        self.len + LIST_HITS * self.lists.len()
    }

    #[inline]
    fn add(&mut self, question: &Question, (source, target): (u32, u32), cell: Cell) {
        let passes = |hit: &Hit| self.thresholds.get(source as usize) < Some(&hit.nearness());
        let Some(hit) = question.hit(source, target, cell).filter(passes) else { return };
        let list = self.lists.entry(source).or_default();
        list.push(hit);
        self.len += 1;
        if let Some(count) = question.nearest.filter(|&count| list.len() == 2 * count) {
            if self.thresholds.is_empty() {
                self.thresholds = vec![0; question.table.nodes() as usize];
            }
            let last = list.select_nth_unstable_by_key(count - 1, |hit| Reverse(hit.nearness())).1;
            self.thresholds[source as usize] = last.nearness();
            list.truncate(count);
            self.len -= count;
        }
    }
}

/// Reports the work on a slab in pairs, and cancels that work once the slab has too many hits.
struct SlabProgress<'a> {
    progress: &'a dyn Progress,
    pairs: u64,
    pairs_per_unit: AtomicU64,
    is_full: AtomicBool,
}

impl Progress for SlabProgress<'_> {
    fn start(&self, total: u64) {
        self.pairs_per_unit.store(self.pairs / total.max(1), Relaxed);
    }

    fn advance(&self, units: u64) {
        self.progress.advance(units * self.pairs_per_unit.load(Relaxed));
    }

    fn is_cancelled(&self) -> bool {
        self.is_full.load(Relaxed) || self.progress.is_cancelled()
    }
}

impl Gather {
    /// The hits of `sources`, unless they are too many. It runs on all threads of
    /// the pool, and its progress is in pairs.
    pub fn hits(
        &self,
        question: &Question,
        sources: &Nodes,
        progress: &dyn Progress,
    ) -> Result<Option<Vec<Hits>>> {
        let Question { table, distinct_targets: targets, .. } = question;
        let pairs = sources.len() as u64 * targets.len() as u64;
        let slab =
            &SlabProgress { progress, pairs, pairs_per_unit: 0.into(), is_full: false.into() };
        let (sources, threads) = (sources.distinct(), rayon::current_num_threads());
        let most = if sources.len() > 1 { MOST_HITS / threads } else { usize::MAX };
        let has_room = |own: &Hits| {
            own.size() <= most || {
                slab.is_full.store(true, Relaxed);
                false
            }
        };
        let folded = match self {
            Self::Scan => {
                let ways = question.wanted.ways && table.stores_ways();
                // Ways that overflow are an error only in a pair that becomes a row.
                let wanted = Wanted { ways, allows_overflow: true, ..question.wanted };
                let window = Window::new(table, sources, targets.clone())?.wanting(wanted);
                window.fold_blocks(slab, |own: &mut Hits, block| {
                    window.for_each_run(block, &question.sought(), |line, run| {
                        for index in run.start..if has_room(own) { run.end } else { run.start } {
                            own.add(question, window.pair(index, line), run.cell(index));
                        }
                    })
                })
            }
            Self::FromTargets(reversed) => {
                let mut is_source = vec![false; reversed.positions()];
                sources.iter().for_each(|source| is_source[source as usize] = true);
                slab.start(targets.len() as u64);
                let search_some = |first: usize| {
                    let mut search = BoundedSearch::new(reversed, question.radius(), usize::MAX);
                    let mut own = Hits::default();
                    for target in targets.iter().skip(first).step_by(threads) {
                        search.run(target, |node, cell| {
                            if is_source[node as usize] {
                                own.add(question, (node, target), cell);
                            }
                            !has_room(&own)
                        });
                        (slab as &dyn Progress).step(1)?;
                    }
                    Ok(own)
                };
                (0..threads).into_par_iter().map(search_some).collect()
            }
        };
        if slab.is_full.load(Relaxed) && matches!(folded, Ok(_) | Err(Error::Cancelled)) {
            return progress.step(0).map(|()| None);
        }
        folded.map(Some)
    }
}
