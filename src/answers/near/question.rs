//! What is asked, and how the pairs that any method finds become one source's rows.

use std::cmp::Reverse;
use std::iter::successors;
use std::ops::RangeInclusive;

use super::Near;
use crate::answers::Batch;
use crate::cells::Cell;
use crate::error::{Error, Result, Setting};
use crate::graph::Nodes;
use crate::search::BoundedSearch;
use crate::table::{Table, Wanted};

/// A target that may give some source a row.
#[derive(Clone, Copy)]
pub(super) struct Hit {
    /// The target's first place among the listed targets.
    pub rank: u32,
    /// Whether the target is the source itself.
    pub is_source: bool,
    /// Its ways are [`Cell::TOO_MANY_WAYS`] if they have yet to be looked up.
    pub cell: Cell,
}

impl Hit {
    /// A key above 0, which is higher for a hit that comes earlier among the nearest. A source
    /// comes before any other target that free arcs put at 0 from it.
    #[inline]
    pub fn nearness(&self) -> u128 {
        let tie_break = u128::from(!self.is_source) << 32 | u128::from(self.rank);
        !(u128::from(self.cell.distance) << 64 | tie_break)
    }
}

pub(super) struct Question<'a> {
    pub table: &'a Table,
    /// The sources and the targets as they were listed, with any repeats.
    pub sources: &'a Nodes,
    pub targets: &'a Nodes,
    pub distinct_targets: Nodes,
    pub distances: RangeInclusive<u64>,
    pub nearest: Option<usize>,
    /// Whether a source and itself make a pair.
    pub includes_self: bool,
    pub wanted: Wanted,
    /// For each node, one more than its first rank among the targets, or 0.
    ranks: Vec<u32>,
    /// For each rank, one more than the next rank of the same node, or 0. It is empty if no target
    /// repeats.
    repeats: Vec<u32>,
}

impl<'a> Question<'a> {
    pub fn new(
        table: &'a Table,
        [sources, targets]: [&'a Nodes; 2],
        near: &Near,
        include_self: Option<bool>,
        wanted: Wanted,
    ) -> Result<Self> {
        if near.nearest == Some(0) {
            let cause = "no target is among the nearest 0";
            return Err(Error::advised(cause, "give {} or more", [Setting::to("nearest", 1)]));
        }
        let (distinct_targets, mut ranks) = (targets.distinct(), vec![0; table.nodes() as usize]);
        let has_repeats = distinct_targets.len() < targets.len();
        let mut repeats = vec![0; if has_repeats { targets.len() } else { 0 }];
        for (rank, node) in targets.iter().enumerate().rev() {
            let later = std::mem::replace(&mut ranks[node as usize], rank as u32 + 1);
            repeats.get_mut(rank).into_iter().for_each(|next| *next = later);
        }
        let nearest = near.nearest.map(|count| count.min(distinct_targets.len() as u64) as usize);
        let distances = near.distance.clone().unwrap_or(0..=u64::MAX);
        let includes_self = match include_self {
            Some(asked) => asked,
            None => nearest.is_none() || table.has_chosen_targets()?,
        };
        Ok(Self {
            includes_self,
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

    /// Asks for the pairs between two `sides` that lie at some `distances`, without their ways.
    pub fn between(
        table: &'a Table,
        sides: [&'a Nodes; 2],
        distances: &RangeInclusive<u64>,
    ) -> Result<Self> {
        let near = Near { distance: Some(distances.clone()), nearest: None };
        Self::new(table, sides, &near, Some(true), Wanted::DISTANCES)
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

    /// `None` unless `target` is among the targets, and the pair may be a row.
    #[inline]
    pub fn hit(&self, source: u32, target: u32, cell: Cell) -> Option<Hit> {
        let counts = (self.includes_self || source != target)
            && (self.nearest.is_some() || cell.distance >= *self.distances.start());
        self.rank(target).filter(|_| counts).map(|rank| Hit {
            rank,
            is_source: source == target,
            cell,
        })
    }

    /// Adds a source's hits to the empty `hits`, and returns how many nodes the search reached.
    pub fn search(&self, search: &mut BoundedSearch, source: u32, hits: &mut Vec<Hit>) -> usize {
        let enough = self.nearest.unwrap_or(self.distinct_targets.len());
        search.run(source, |node, cell| {
            if let Some(hit) = self.hit(source, node, cell) {
                hits.push(hit);
            }
            hits.len() >= enough
        })
    }

    /// Adds the rows that a source's hits give. `keys` is room to sort them.
    pub fn add_rows(&self, source: u32, hits: &mut [Hit], keys: &mut Vec<u64>, batch: &mut Batch) {
        // Each row's rank and its hit, in one word, which sorts far faster than the hits.
        let key = |rank: u32, hit: u32| u64::from(rank) << 32 | u64::from(hit);
        keys.clear();
        if let Some(count) = self.nearest {
            hits.sort_unstable_by_key(|hit| Reverse(hit.nearness()));
            let passes = |(_, hit): &(u32, &Hit)| self.distances.contains(&hit.cell.distance);
            keys.extend(
                (0..).zip(&*hits).take(count).filter(passes).map(|it| key(it.1.rank, it.0)),
            );
        } else {
            keys.extend(hits.iter().enumerate().map(|(index, hit)| key(hit.rank, index as u32)));
            for (index, hit) in (0..).zip(&*hits).take_while(|_| !self.repeats.is_empty()) {
                let next = |rank: &u32| self.repeats[*rank as usize].checked_sub(1);
                keys.extend(successors(next(&hit.rank), next).map(|rank| key(rank, index)));
            }
            keys.sort_unstable();
        }
        batch.pairs.extend(keys.iter().map(|key| (source, self.targets.at((key >> 32) as u32))));
        batch.cells.extend(keys.iter().map(|&key| hits[key as u32 as usize].cell));
    }
}
