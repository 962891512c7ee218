//! What is asked, and how the pairs that any method finds become one source's rows.

use std::ops::RangeInclusive;

use super::Near;
use crate::answer::Cell;
use crate::error::{Error, Result, Setting};
use crate::graph::Nodes;
use crate::search::BoundedSearch;
use crate::table::{Table, Wanted};

/// A pair that may be a row.
#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub source: u32,
    /// The rank of its target.
    pub rank: u32,
    /// Its ways are [`Cell::TOO_MANY_WAYS`] if they have yet to be looked up.
    pub cell: Cell,
}

pub(super) struct Question<'a> {
    pub table: &'a Table,
    /// Both are as they were listed.
    pub sources: &'a Nodes,
    pub targets: &'a Nodes,
    pub distinct_targets: Nodes,
    pub distances: RangeInclusive<u64>,
    pub nearest: Option<usize>,
    pub wanted: Wanted,
    /// For each node, one more than its first rank among the targets, or 0.
    ranks: Vec<u32>,
    /// The same for each rank's next one with that node. It is empty if none repeats.
    repeats: Vec<u32>,
}

impl<'a> Question<'a> {
    pub fn new(table: &'a Table, near: &Near, wanted: Wanted) -> Result<Self> {
        if near.nearest == Some(0) {
            let cause = "no target is among the nearest 0";
            return Err(Error::advised(cause, "give {} or more", [Setting::to("nearest", 1)]));
        }
        let (sources, targets) = (table.sources()?, table.targets()?);
        let (distinct_targets, mut ranks) = (targets.distinct(), vec![0; table.nodes() as usize]);
        let has_repeats = distinct_targets.len() < targets.len();
        let mut repeats = vec![0; if has_repeats { targets.len() } else { 0 }];
        for (rank, node) in targets.iter().enumerate().rev() {
            let later = std::mem::replace(&mut ranks[node as usize], rank as u32 + 1);
            repeats.get_mut(rank).into_iter().for_each(|next| *next = later);
        }
        let nearest = near.nearest.map(|count| count.min(distinct_targets.len() as u64) as usize);
        let distances = near.distance.clone().unwrap_or(0..=u64::MAX);
        Ok(Self {
            table,
            sources,
            targets,
            distinct_targets,
            distances,
            nearest,
            wanted,
            ranks,
            repeats,
        })
    }

    pub fn radius(&self) -> u64 {
        *self.distances.end()
    }

    /// The distances that matter. A target that is too near still counts among the nearest.
    pub fn sought(&self) -> RangeInclusive<u64> {
        if self.nearest.is_some() { 0..=self.radius() } else { self.distances.clone() }
    }

    #[inline]
    pub fn rank(&self, node: u32) -> Option<u32> {
        self.ranks.get(node as usize)?.checked_sub(1)
    }

    /// `None` unless `target` is one, and the pair may be a row.
    #[inline]
    pub fn hit(&self, source: u32, target: u32, cell: Cell) -> Option<Hit> {
        let counts = match self.nearest {
            Some(_) => source != target,
            None => cell.distance >= *self.distances.start(),
        };
        self.rank(target).filter(|_| counts).map(|rank| Hit { source, rank, cell })
    }

    /// Adds a source's hits to the empty `hits`, and returns how many nodes that took.
    pub fn search(&self, search: &mut BoundedSearch, source: u32, hits: &mut Vec<Hit>) -> usize {
        let enough = self.nearest.unwrap_or(self.distinct_targets.len());
        search.run(source, |node, cell| {
            if let Some(hit) = self.hit(source, node, cell) {
                hits.push(hit);
            }
            hits.len() >= enough
        })
    }

    /// Leaves those of one source's hits that are rows, in their order.
    pub fn arrange(&self, hits: &mut Vec<Hit>) {
        if let Some(count) = self.nearest {
            hits.sort_unstable_by_key(|hit| (hit.cell.distance, hit.rank));
            hits.truncate(count);
            return hits.retain(|hit| self.distances.contains(&hit.cell.distance));
        }
        let mut index = 0;
        while let Some(&hit) = hits.get(index)
            && let Some(next) = self.repeats.get(hit.rank as usize)
        {
            hits.extend(next.checked_sub(1).map(|rank| Hit { rank, ..hit }));
            index += 1;
        }
        hits.sort_unstable_by_key(|hit| hit.rank);
    }
}
