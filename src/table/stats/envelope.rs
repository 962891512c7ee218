//! The totals at each index of many runs that lie across them, without a step for each pair.
//!
//! Counts and sums are kept as their changes from index to index. The largest distances are a
//! Li Chao tree: each node holds the line that is highest at its middle among those that cover its
//! range, and a line that loses there can win in only one half. Most runs lose at the root.

use std::ops::Range;

use super::Totals;
use crate::cells::runs::Run;

/// The distance is `intercept + slope * index`, modulo 2^64.
#[derive(Clone, Copy, Default)]
struct Linear {
    intercept: u64,
    slope: u64,
}

impl Linear {
    #[inline]
    fn at(self, index: u32) -> u64 {
        self.intercept.wrapping_add(self.slope.wrapping_mul(index.into()))
    }
}

/// The sum of some runs' lines.
#[derive(Clone, Copy, Default)]
struct Sum {
    runs: i64,
    intercept: i128,
    slope: i128,
}

pub(super) struct Envelope {
    changes: Vec<Sum>,
    /// A node is stored at the middle of its range.
    tree: Vec<Linear>,
    /// The highest distances there of the runs that cover only a part of the range.
    middles: Vec<u64>,
}

impl Envelope {
    pub fn new(len: usize) -> Self {
        let changes = vec![Sum::default(); len + 1];
        Self { changes, tree: vec![Linear::default(); len], middles: vec![0; len] }
    }

    /// The run must be reachable.
    #[inline]
    pub fn add(&mut self, run: Run) {
        let slope = i128::from(run.slope);
        let intercept = i128::from(run.distance(run.start)) - slope * i128::from(run.start);
        for (index, sign) in [(run.start, 1), (run.end, -1)] {
            let change = &mut self.changes[index as usize];
            change.runs += sign;
            change.intercept += i128::from(sign) * intercept;
            change.slope += i128::from(sign) * slope;
        }
        let line = Linear { intercept: intercept as u64, slope: slope as u64 };
        self.insert(0..self.tree.len() as u32, line, run.start..run.end);
    }

    /// `covered` lies within `node`.
    #[inline]
    fn insert(&mut self, node: Range<u32>, line: Linear, covered: Range<u32>) {
        let is_above = |index| line.at(index) > self.tree[middle(&node) as usize].at(index);
        if !covered.is_empty() && (is_above(covered.start) || is_above(covered.end - 1)) {
            self.descend(node, line, covered);
        }
    }

    fn descend(&mut self, node: Range<u32>, mut line: Linear, covered: Range<u32>) {
        let middle = middle(&node);
        let (held, highest) = (&mut self.tree[middle as usize], &mut self.middles[middle as usize]);
        if covered == node && line.at(middle) > held.at(middle) {
            std::mem::swap(held, &mut line);
        } else if covered.contains(&middle) {
            *highest = line.at(middle).max(*highest);
        }
        let held = *held;
        for half in [node.start..middle, middle + 1..node.end] {
            let part = covered.start.max(half.start)..covered.end.min(half.end);
            if !part.is_empty()
                && [part.start, part.end - 1].iter().any(|&at| line.at(at) > held.at(at))
            {
                self.insert(half, line, part);
            }
        }
    }

    pub fn finish<'a>(self, totals: impl Iterator<Item = &'a mut Totals>) {
        let mut sum = Sum::default();
        for ((index, totals), change) in (0u32..).zip(totals).zip(&self.changes) {
            sum.runs += change.runs;
            sum.intercept += change.intercept;
            sum.slope += change.slope;
            let (mut node, mut max) = (0..self.tree.len() as u32, self.middles[index as usize]);
            while node.contains(&index) {
                let middle = middle(&node);
                max = max.max(self.tree[middle as usize].at(index));
                node = if index < middle { node.start..middle } else { middle + 1..node.end };
            }
            let distances = sum.intercept + sum.slope * i128::from(index);
            *totals = Totals { reachable: sum.runs as u64, sum: distances as u128, max };
        }
    }
}

#[inline]
fn middle(node: &Range<u32>) -> u32 {
    node.start.midpoint(node.end)
}
