//! Runs: the form in which answers travel from the kernels to a table of runs.
//!
//! Fix the target, and let the source grow. The distance then follows straight line segments, and
//! the ways are constant along each. Such a segment is a *run*. For example, the distances 5, 4, 3,
//! 4, 5 with equal ways are two runs: 5, 4, 3 with slope -1, and 4, 5 with slope 1.
//!
//! Lists of runs are kept *canonical*: from the lowest source upward, each run takes every source
//! that it can. So equal answers make equal lists, however they were found. That is why all kernels
//! write the same bytes.

mod envelope;
mod lists;
mod recorder;

use std::ops::{Range, RangeInclusive};

pub(crate) use envelope::{envelope, matters};
pub(crate) use lists::{RunLists, Span};
pub(crate) use recorder::RunRecorder;

use crate::cells::Cell;

/// The answers for one target from the sources `start..end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Run {
    pub start: u32,
    pub end: u32,
    /// The distance that the run's line has at source 0, modulo 2^64. It does not depend on
    /// `start`, so clipping a run need not change it.
    intercept: u64,
    /// How much the distance grows from one source to the next.
    pub slope: i64,
    /// The ways from each source. An unreachable run has 0 ways, and its distances are 0.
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

    /// The run of a single source.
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

    /// The run with the same line and ways, over other sources.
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

    /// The part of the run whose distances lie in `distances`, if there is one. An unreachable run
    /// has no such part.
    #[inline]
    pub fn within(self, distances: &RangeInclusive<u64>) -> Option<Self> {
        let (first, step) = (self.distance(self.start), self.slope.unsigned_abs());
        let (low, high) = (*distances.start(), *distances.end());
        // How far the distance must move from `first` to enter the range, and how far it can move
        // from `first` before it leaves the range.
        let (to_enter, to_stay) = match self.slope {
            _ if !self.is_reachable() => return None,
            0 => return distances.contains(&first).then_some(self),
            1.. => (low.saturating_sub(first), high.checked_sub(first)?),
            _ => (first.saturating_sub(high), first.checked_sub(low)?),
        };
        // The same two amounts, counted in sources.
        let (skipped, last) =
            if step == 1 { (to_enter, to_stay) } else { (to_enter.div_ceil(step), to_stay / step) };
        let last = last.min((self.len() - 1).into());
        (skipped <= last)
            .then(|| self.over(self.start + skipped as u32..self.start + last as u32 + 1))
    }

    /// The run with `cost` added to its distances. An unreachable run stays as it is.
    #[inline]
    pub fn after(self, cost: u64) -> Self {
        let cost = if self.is_reachable() { cost } else { 0 };
        Self { intercept: self.intercept.wrapping_add(cost), ..self }
    }

    /// Gives a run of a single source the slope 0, so that equal runs compare equal.
    #[inline]
    fn canonical(self) -> Self {
        if self.len() == 1 { Self::point(self.start, self.cell(self.start)) } else { self }
    }

    /// Extends this run by as many sources of `next` as continue it, and returns the rest of
    /// `next`. `next` must start where this run ends.
    #[inline]
    fn absorb(&mut self, mut next: Self) -> Option<Self> {
        if self.ways == next.ways {
            let arrival = next.distance(next.start);
            // A run of one source can take any slope, so it takes the one that leads to `next`.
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

    /// Appends this run to a canonical list, and keeps the list canonical. The list must end where
    /// this run starts.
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
