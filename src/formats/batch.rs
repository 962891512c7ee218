//! Rows of answers on their way to a file.

use std::ops::Range;

use super::Figure;
use crate::cells::{Cell, Grade, Verdict};
use crate::rows::Stored;
use crate::table::{Centrality, Totals};

/// Lists that share one allocation.
#[derive(Default)]
pub(crate) struct Lists<T> {
    /// The items of all lists, and then those of the one that is being made.
    pub items: Vec<T>,
    ends: Vec<usize>,
}

impl<T: Copy + Default> Lists<T> {
    pub fn end_list(&mut self) {
        self.ends.push(self.items.len());
    }

    /// A list that was never made is empty.
    #[inline]
    pub fn get(&self, index: usize) -> &[T] {
        let Some(&end) = self.ends.get(index) else { return &[] };
        &self.items[index.checked_sub(1).map_or(0, |before| self.ends[before])..end]
    }

    fn slice(&self, lists: Range<usize>) -> Self {
        let mut slice = Self::default();
        for index in lists.take_while(|&index| index < self.ends.len()) {
            slice.items.extend_from_slice(self.get(index));
            slice.end_list();
        }
        slice
    }
}

/// Each member has an entry for each row, or is empty.
#[derive(Default)]
pub(crate) struct Batch {
    pub pairs: Vec<(u32, u32)>,
    pub cells: Vec<Cell>,
    pub routes: Lists<u32>,
    /// The indexes of each route's moves.
    pub moves: Lists<u8>,
    pub grades: Vec<Grade>,
    pub totals: Vec<(Totals, Centrality)>,
    /// What stands in place of each pair, as [`Kept`](super::Kept) has made it from the input.
    /// Without that, a row of CSV or TSV may have its two names here, ready to be written.
    pub kept: Lists<u8>,
    /// The kept columns of Parquet, for which `kept` has only the rows' numbers.
    pub stored: Stored,
}

impl Batch {
    /// The rows of an estimate have no grades, and get a typical one.
    #[inline]
    pub fn grade(&self, row: usize) -> Grade {
        let typical =
            Grade { verdict: Verdict::Optimal, cost: Some(0), distance: None, step: None };
        self.grades.get(row).copied().unwrap_or(typical)
    }

    #[inline]
    pub fn figure(&self, figure: Figure, row: usize) -> Option<u128> {
        let totals = || self.totals[row].0;
        match figure {
            Figure::Cost => self.grade(row).cost,
            Figure::Step => self.grade(row).step.map(u128::from),
            Figure::Pairs | Figure::Reachable => Some(totals().reachable.into()),
            Figure::DistanceSum => Some(totals().sum),
            Figure::MaxDistance => (totals().reachable > 0).then(|| totals().max.into()),
        }
    }

    pub fn centrality(&self, index: u8, row: usize) -> f64 {
        let Centrality { closeness, harmonic } = self.totals[row].1;
        if index == 0 { closeness } else { harmonic }
    }

    pub fn slice(&self, rows: Range<usize>) -> Self {
        Self {
            pairs: self.pairs[rows.clone()].to_vec(),
            cells: self.cells[rows.clone()].to_vec(),
            routes: self.routes.slice(rows.clone()),
            moves: self.moves.slice(rows.clone()),
            grades: self.grades.get(rows.clone()).unwrap_or_default().to_vec(),
            totals: self.totals.get(rows.clone()).unwrap_or_default().to_vec(),
            kept: self.kept.slice(rows.clone()),
            stored: self.stored.slice(rows),
        }
    }
}
