//! Dijkstra's search from both ends, until they meet.
//!
//! The ends take turns, so the one that branches less gets further, and an end that runs out of
//! positions stops both. Labels come in small pages, since steps lead to neighbours.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::RangeInclusive;

use foldhash::HashMap;

use crate::graph::Move;
use crate::{Limit, Moves, Progress, Remedy, Result, Setting};

const PAGE: usize = 8;
const UNREACHED: u64 = u64::MAX;
/// A label's own bytes, and its share of the index of pages and of the frontiers.
const LABEL_BYTES: u64 = 40;
const TURNS_BETWEEN_POLLS: usize = 1 << 16;

pub(super) struct Search {
    span: RangeInclusive<u64>,
    /// Where the labels of each page start.
    pages: HashMap<u64, usize>,
    /// The least known costs from N and to K.
    labels: Vec<[u64; 2]>,
    frontiers: [BinaryHeap<Reverse<(u64, u64)>>; 2],
    /// The cost of the best route so far.
    best: u64,
}

impl Search {
    /// Finds the distance. With `settles_routes` it goes on until each position on a fastest route
    /// has an exact label from one of the ends.
    pub fn run(
        moves: &Moves,
        span: RangeInclusive<u64>,
        ends: [u64; 2],
        settles_routes: bool,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let (pages, labels, frontiers) = Default::default();
        let mut search = Self { span, pages, labels, frontiers, best: UNREACHED };
        let arcs: [Vec<Move>; 2] =
            [moves.0.clone(), moves.0.iter().map(|it| it.undone()).collect()];
        search.offer(0, ends[0], 0)?;
        search.offer(1, ends[1], 0)?;
        for turn in 0usize.. {
            let least = search.radius(0).saturating_add(search.radius(1));
            if least == UNREACHED || least >= search.best.saturating_add(settles_routes.into()) {
                break;
            } else if turn % TURNS_BETWEEN_POLLS == 0 {
                progress.step(0)?;
            }
            search.expand(turn % 2, &arcs[turn % 2])?;
        }
        Ok(search)
    }

    /// Every label of this end that is no higher is exact.
    fn radius(&self, end: usize) -> u64 {
        self.frontiers[end].peek().map_or(UNREACHED, |&Reverse((cost, _))| cost)
    }

    #[inline]
    fn expand(&mut self, end: usize, moves: &[Move]) -> Result<()> {
        let Some(Reverse((cost, position))) = self.frontiers[end].pop() else { return Ok(()) };
        if self.slot(position).is_some_and(|slot| self.labels[slot][end] == cost) {
            for one in moves {
                if let Some(next) = one.follow(position).filter(|next| self.span.contains(next)) {
                    self.offer(end, next, cost.saturating_add(one.cost.into()))?;
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn offer(&mut self, end: usize, position: u64, cost: u64) -> Result<()> {
        let slot = match self.slot(position) {
            Some(slot) => slot,
            None => self.add_page(position)?,
        };
        let label = &mut self.labels[slot];
        if cost < label[end] {
            label[end] = cost;
            self.best = self.best.min(label[0].saturating_add(label[1]));
            self.frontiers[end].push(Reverse((cost, position)));
        }
        Ok(())
    }

    fn add_page(&mut self, position: u64) -> Result<usize> {
        let start = self.labels.len();
        if start == self.labels.capacity() {
            admit(2 * start, LABEL_BYTES)?;
        }
        self.labels.extend([[UNREACHED; 2]; PAGE]);
        self.pages.insert(position / PAGE as u64, start);
        Ok(start + position as usize % PAGE)
    }

    /// A number below [`Self::slots`] for each position that has a label, and for some others.
    #[inline]
    pub fn slot(&self, position: u64) -> Option<usize> {
        Some(self.pages.get(&(position / PAGE as u64))? + position as usize % PAGE)
    }

    pub fn slots(&self) -> usize {
        self.labels.len()
    }

    pub fn distance(&self) -> Option<u64> {
        (self.best != UNREACHED).then_some(self.best)
    }

    /// The distance to K, if the position is on a fastest route. Otherwise it may be anything.
    #[inline]
    pub fn remaining(&self, slot: usize) -> Option<u64> {
        let [from_source, to_target] = self.labels[slot];
        if to_target < self.radius(1) {
            Some(to_target)
        } else {
            self.best.checked_sub(from_source)
        }
    }
}

/// Fails unless there is memory for `count` things of so many bytes each.
pub(super) fn admit(count: usize, bytes: u64) -> Result<()> {
    Limit::admit_search(count, bytes, || {
        Remedy::new("ask for a nearer pair, or give a lower {}", [Setting::Named("ceiling")])
    })
}
