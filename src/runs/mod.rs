//! Runs: the form in which answers travel from the kernels to the table.
//!
//! Fix the target and let the source grow. The distance then moves in straight pieces, and the ways
//! are constant along each. Such a piece is a run. Lists of runs are kept canonical: going upward,
//! each run takes every source that it can. So equal answers make equal lists, however they were
//! found, which is why all kernels write the same bytes.

mod envelope;
mod lists;
mod recorder;

use std::ops::{Range, RangeInclusive};

pub(crate) use envelope::{envelope, matters};
pub(crate) use lists::{RunLists, Span};
pub(crate) use recorder::RunRecorder;

use crate::answer::Cell;

/// The answers for one target from the sources `start..end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Run {
    pub start: u32,
    pub end: u32,
    /// The distance that source 0 would have, modulo 2^64. Clipping a run leaves it alone.
    intercept: u64,
    pub slope: i64,
    /// 0 for an unreachable run, whose distances are 0.
    pub ways: u64,
}

impl Run {
    /// The run that begins with `first`, and whose distance grows by `slope` with each source.
    #[inline]
    pub fn new(sources: Range<u32>, first: Cell, slope: i64) -> Self {
        let rise = (slope as u64).wrapping_mul(sources.start.into());
        let intercept = first.distance.wrapping_sub(rise);
        Self { start: sources.start, end: sources.end, intercept, slope, ways: first.ways }
    }

    #[inline]
    pub fn point(source: u32, cell: Cell) -> Self {
        Self::new(source..source + 1, cell, 0)
    }

    #[inline]
    pub fn len(self) -> u32 {
        self.end - self.start
    }

    #[inline]
    pub fn is_reachable(self) -> bool {
        self.ways != 0
    }

    #[inline]
    pub fn distance(self, source: u32) -> u64 {
        self.intercept.wrapping_add((self.slope as u64).wrapping_mul(source.into()))
    }

    #[inline]
    pub fn cell(self, source: u32) -> Cell {
        Cell { distance: self.distance(source), ways: self.ways }
    }

    /// The same line over other sources.
    #[inline]
    pub fn over(self, sources: Range<u32>) -> Self {
        Self { start: sources.start, end: sources.end, ..self }
    }

    /// The part within `sources`, if there is one.
    #[inline]
    pub fn clipped(self, sources: &Range<u32>) -> Option<Self> {
        let (start, end) = (self.start.max(sources.start), self.end.min(sources.end));
        (start < end).then(|| self.over(start..end))
    }

    /// The part that is reachable at one of `distances`, if there is one.
    #[inline]
    pub fn within(self, distances: &RangeInclusive<u64>) -> Option<Self> {
        let (first, step) = (self.distance(self.start), self.slope.unsigned_abs());
        let (low, high) = (*distances.start(), *distances.end());
        // How far the distance must move from `first` to enter the range, and may move within it.
        let (to_enter, to_stay) = match self.slope {
            _ if !self.is_reachable() => return None,
            0 => return distances.contains(&first).then_some(self),
            1.. => (low.saturating_sub(first), high.checked_sub(first)?),
            _ => (first.saturating_sub(high), first.checked_sub(low)?),
        };
        let (skipped, last) =
            if step == 1 { (to_enter, to_stay) } else { (to_enter.div_ceil(step), to_stay / step) };
        let last = last.min((self.len() - 1).into());
        (skipped <= last)
            .then(|| self.over(self.start + skipped as u32..self.start + last as u32 + 1))
    }

    /// The run after a move that costs `cost`.
    #[inline]
    pub fn after(self, cost: u64) -> Self {
        let cost = if self.is_reachable() { cost } else { 0 };
        Self { intercept: self.intercept.wrapping_add(cost), ..self }
    }

    /// A single source has no slope of its own.
    #[inline]
    fn canonical(self) -> Self {
        if self.len() == 1 { Self::point(self.start, self.cell(self.start)) } else { self }
    }

    /// Takes what it can of `next`, which starts where this run ends, and returns the rest.
    #[inline]
    fn absorb(&mut self, mut next: Self) -> Option<Self> {
        if self.ways == next.ways {
            let arrival = next.distance(next.start);
            if self.len() == 1 {
                let first = self.cell(self.start);
                let slope = arrival.wrapping_sub(first.distance) as i64;
                *self = Self::new(self.start..self.end, first, slope);
            }
            if self.distance(next.start) == arrival {
                self.end = if self.slope == next.slope { next.end } else { next.start + 1 };
                next.start = self.end;
            }
        }
        (next.start < next.end).then(|| next.canonical())
    }

    /// Appends this run to a canonical list that ends where it starts, and keeps that canonical.
    #[inline]
    pub fn append_to(self, list: &mut Vec<Self>) {
        let rest = match list.last_mut() {
            Some(last) => last.absorb(self),
            None => Some(self.canonical()),
        };
        if let Some(rest) = rest {
            list.push(rest);
        }
    }
}

/// Appends the part of `list` within `sources` to the canonical list `clipped`.
#[inline]
pub(crate) fn extend_clipped(clipped: &mut Vec<Run>, list: &[Run], sources: &Range<u32>) {
    let first = list.partition_point(|run| run.end <= sources.start);
    for run in list[first..].iter().map_while(|run| run.clipped(sources)) {
        run.append_to(clipped);
    }
}

/// The canonical list for the cells of the sources from 0 up.
pub(crate) fn from_cells(cells: &[Cell]) -> impl Iterator<Item = Run> {
    let mut points = (0..).zip(cells).map(|(source, &cell)| Run::point(source, cell)).peekable();
    std::iter::from_fn(move || {
        let mut run = points.next()?;
        while points.next_if(|&point| run.absorb(point).is_none()).is_some() {}
        Some(run)
    })
}
