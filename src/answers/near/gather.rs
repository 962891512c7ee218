//! The methods that meet pairs in no order. They hold the hits of a slab of sources, and sort them.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::question::{Hit, Question};
use crate::error::{Error, Result};
use crate::graph::{Graph, Nodes};
use crate::search::BoundedSearch;
use crate::support::progress::Progress;
use crate::table::Window;

/// The most hits of a slab, unless it is one source.
pub(super) const MOST_HITS: usize = 1 << 22;
/// Fewer hits are not worth sifting for the nearest.
const FEW_HITS: usize = 1 << 12;

pub(super) enum Gather {
    Scan,
    /// With the reversed graph.
    FromTargets(Graph),
}

/// One thread's hits.
#[derive(Default)]
struct Hits {
    hits: Vec<Hit>,
    /// How many the last sifting left.
    sifted: usize,
    /// For each node, the [`nearness`] that a hit must pass to be among its nearest.
    bars: Vec<u128>,
}

/// It is above 0, and higher for a better hit.
#[inline]
fn nearness(hit: &Hit) -> u128 {
    !(u128::from(hit.cell.distance) << 32 | u128::from(hit.rank))
}

impl Hits {
    #[inline]
    fn add(&mut self, question: &Question, hit: Option<Hit>) {
        let passes = |hit: &Hit| self.bars.get(hit.source as usize) < Some(&nearness(hit));
        let Some(hit) = hit.filter(passes) else { return };
        self.hits.push(hit);
        if let Some(count) = question.nearest
            && self.hits.len() > FEW_HITS + 2 * self.sifted
        {
            self.sift(count, question.table.nodes() as usize);
        }
    }

    /// Leaves each source its `count` nearest.
    fn sift(&mut self, count: usize, nodes: usize) {
        if self.bars.is_empty() {
            self.bars = vec![0; nodes];
        }
        self.hits.sort_unstable_by_key(|hit| (hit.source, hit.cell.distance, hit.rank));
        for own in self.hits.chunk_by(|a, b| a.source == b.source) {
            self.bars[own[0].source as usize] = own.get(count - 1).map_or(0, nearness);
        }
        self.hits.retain(|hit| nearness(hit) >= self.bars[hit.source as usize]);
        self.sifted = self.hits.len();
    }
}

/// Reports a slab's work as its `pairs`, and stops it once it is full.
struct Slab<'a> {
    progress: &'a dyn Progress,
    pairs: u64,
    pairs_per_unit: AtomicU64,
    is_full: AtomicBool,
}

impl Progress for Slab<'_> {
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
    /// The hits of `sources`, sorted by source, unless they are too many. It runs on all threads of
    /// the pool, and its progress is in pairs.
    pub fn hits(
        &self,
        question: &Question,
        sources: &Nodes,
        progress: &dyn Progress,
    ) -> Result<Option<Vec<Hit>>> {
        let Question { table, distinct_targets: targets, .. } = question;
        let pairs = sources.len() as u64 * targets.len() as u64;
        let slab = &Slab { progress, pairs, pairs_per_unit: 0.into(), is_full: false.into() };
        let (sources, threads) = (sources.distinct(), rayon::current_num_threads());
        let most = if sources.len() > 1 { MOST_HITS / threads } else { usize::MAX };
        let has_room = |own: &Hits| {
            own.hits.len() <= most || {
                slab.is_full.store(true, Relaxed);
                false
            }
        };
        let parts = match self {
            Self::Scan => {
                let window = Window::new(table, sources, targets.clone())?.wanting(question.wanted);
                window.fold_blocks(slab, |own: &mut Hits, block| {
                    window.for_each_run(block, &question.sought(), |line, run| {
                        for index in run.start..if has_room(own) { run.end } else { run.start } {
                            let (source, target) = window.pair(index, line);
                            own.add(question, question.hit(source, target, run.cell(index)));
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
                                own.add(question, question.hit(node, target, cell));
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
        if slab.is_full.load(Relaxed) && matches!(parts, Ok(_) | Err(Error::Cancelled)) {
            return progress.step(0).map(|()| None);
        }
        let mut parts = parts?.into_iter().map(|own| own.hits);
        let mut hits = parts.next().unwrap_or_default();
        parts.for_each(|more| hits.extend(more));
        hits.par_sort_unstable_by_key(|hit| hit.source);
        Ok(Some(hits))
    }
}
