//! Turns the rows of a chunk into queries.

use super::finder::Finder;
use super::grade::Grader;
use super::roll::Roll;
use crate::formats::{Batch, Kept};
use crate::rows::{Chunk, Fault, NAMES_AT_ONCE, Row, Shape, Sink};
use crate::{Error, Result, RouteColumn, Table};

/// Each stretch of good rows, with the bad row after it.
type Stretches = Vec<(Batch, Option<Error>)>;

/// What to make of the rows, beside their pairs.
#[derive(Clone, Copy, Default)]
pub(super) struct Reading<'a> {
    pub kept: Option<&'a Kept>,
    /// The column of routes, if those are to be graded.
    pub graded: Option<&'a RouteColumn>,
    pub roll: Option<&'a Roll<'a>>,
    /// The output's separator, if names from the roll can be copied there.
    pub echo: Option<u8>,
}

/// The queries of a chunk, in stretches between its bad rows, so that output can stop just before
/// any of those.
pub(super) struct Queries<'a> {
    finder: Finder<'a>,
    shape: &'a Shape,
    reading: Reading<'a>,
    /// Where each row has a route to grade: the grader, and whether that is in moves.
    grading: Option<(Grader<'a>, bool)>,
    /// The numbers of plain rows, where those are not yet stored nodes.
    plain: Vec<(u32, u32)>,
    ended: Stretches,
    open: Batch,
    failure: Option<Error>,
}

impl<'a> Queries<'a> {
    /// The stretches, and whether any rows may follow the chunk.
    pub fn read(
        table: &'a Table,
        reading: Reading<'a>,
        shape: &'a Shape,
        chunk: &Chunk,
    ) -> Result<(Stretches, Result<()>)> {
        let mut open = Batch { pairs: Vec::with_capacity(chunk.len() / 8), ..Batch::default() };
        if reading.kept.is_some() || reading.echo.is_some() {
            open.kept.items.reserve(chunk.len() + chunk.len() / 8);
        }
        let (finder, plain, ended) = (Finder::new(table), Vec::new(), Vec::new());
        let grading = reading.graded.map(|it| (Grader::new(table), it.has_moves(&shape.columns)));
        let mut queries =
            Self { finder, shape, reading, grading, plain, ended, open, failure: None };
        let outcome = table.steady(|| Ok(shape.read(chunk, &mut queries)))?;
        queries.ended.push((queries.open, None));
        queries.failure.map_or(Ok((queries.ended, outcome)), Err)
    }

    #[inline(always)]
    fn end_row(&mut self, pair: (u32, u32)) {
        self.open.pairs.push(pair);
        if self.reading.kept.is_some() || self.reading.echo.is_some() {
            self.open.kept.end_list();
        }
    }

    /// Blames the row for `error`, and keeps one that is the table's fault to end the run with.
    #[cold]
    fn fault(&mut self, error: Error) -> Fault {
        let fault = Fault::new(error.to_string(), self.finder.remedy(&error));
        if !error.is_about_a_query() {
            self.failure = Some(error);
        }
        fault
    }
}

impl Sink for Queries<'_> {
    #[inline(always)]
    fn row(&mut self, row: &Row) -> Result<(), Fault> {
        let pair = self.finder.pair(&row.cells[0], &row.cells[1]);
        let pair = pair.map_err(|error| self.fault(error))?;
        if let Some((grader, has_moves)) = &mut self.grading {
            let grade = grader.grade_cell(pair, &row.cells[2], *has_moves);
            let grade = grade.map_err(|error| self.fault(error))?;
            self.open.grades.push(grade);
        }
        if let Some(kept) = self.reading.kept {
            kept.push(&mut self.open.kept.items, row);
        }
        self.end_row(pair);
        Ok(())
    }

    fn bad_row(&mut self, error: Error) {
        self.ended.push((std::mem::take(&mut self.open), Some(error)));
    }

    #[inline(always)]
    fn plain_pairs(&mut self) -> Option<(&mut Vec<(u32, u32)>, u32)> {
        match self.finder.plain_max() {
            _ if self.reading.kept.is_some() || self.finder.has_text() => None,
            Some(max) => Some((&mut self.open.pairs, max)),
            None => Some((&mut self.plain, u32::MAX)),
        }
    }

    fn takes_plain_names(&self) -> bool {
        self.reading.roll.is_some()
    }

    fn plain_names(&mut self, rows: &[[&[u8]; 2]]) -> usize {
        let Some(roll) = self.reading.roll else { return 0 };
        let mut slots = [[0; 2]; NAMES_AT_ONCE];
        for (slots, &[n, k]) in slots.iter_mut().zip(rows) {
            *slots = [roll.prefetch(n), roll.prefetch(k)];
        }
        for (taken, (&[n, k], slots)) in rows.iter().zip(&slots).enumerate() {
            let nodes = roll.find(n, slots[0]).zip(roll.find(k, slots[1]));
            let Some(Ok(pair)) = nodes.map(|(n, k)| self.finder.stored(n, k)) else { return taken };
            if let Some(separator) = self.reading.echo {
                for name in [n, k] {
                    self.open.kept.items.extend_from_slice(name);
                    self.open.kept.items.push(separator);
                }
            }
            self.end_row(pair);
        }
        rows.len()
    }

    fn took_plain_pairs(&mut self, first_line: u64) {
        let mut plain = std::mem::take(&mut self.plain);
        for (line, (n, k)) in (first_line..).zip(plain.drain(..)) {
            match self.finder.pair_of_numbers(n, k) {
                Ok(pair) => self.end_row(pair),
                Err(error) => {
                    let fault = self.fault(error);
                    self.bad_row(self.shape.error(line, fault));
                }
            }
        }
        self.plain = plain;
    }
}
