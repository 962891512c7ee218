//! The totals at each index of many overlapping runs, without visiting each pair.
//!
//! A run's distance is a linear function of the index. Counts and sums are kept in a difference
//! array: a run adds its function at its start, and takes it away at its end.
//!
//! The largest distances are the upper envelope of the functions, kept in a Li Chao tree. A node of
//! the tree is a range of indexes. Of the functions that cover that range, the node holds the one
//! that is highest at its middle. A function that loses there can win in only one half, and moves
//! down into that half. Most runs lose at the root.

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

/// The sum of some runs' functions, and the number of those runs.
#[derive(Clone, Copy, Default)]
struct LinearSum {
    runs: i64,
    intercept: i128,
    slope: i128,
}

pub(super) struct Envelope {
    /// The difference array: how the sum changes at each index.
    changes: Vec<LinearSum>,
    /// Each node's function. A node is stored at the index in the middle of its range.
    tree: Vec<Linear>,
    /// At the middle of each node, the highest distance of the runs that the node does not hold,
    /// such as those that cover only a part of its range.
    middles: Vec<u64>,
}

impl Envelope {
    pub fn new(len: usize) -> Self {
        let changes = vec![LinearSum::default(); len + 1];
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

    /// Adds `line`, which holds over `covered`, to the subtree of `node`. `covered` lies within
    /// `node`. A line that is above the node's own at neither end of `covered` is dropped.
    #[inline]
    fn insert(&mut self, node: Range<u32>, line: Linear, covered: Range<u32>) {
        let is_above = |index| line.at(index) > self.tree[middle(&node) as usize].at(index);
        if !covered.is_empty() && (is_above(covered.start) || is_above(covered.end - 1)) {
            self.descend(node, line, covered);
        }
    }

    /// Keeps the better line at `node`, and passes the other on to each half where it may still
    /// win.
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

    /// Sets the totals of each index, from 0 on.
    pub fn finish<'a>(self, totals: impl Iterator<Item = &'a mut Totals>) {
        let mut sum = LinearSum::default();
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
