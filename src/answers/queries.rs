//! Turns the rows of a chunk into queries.

use super::finder::Finder;
use crate::formats::{Batch, Kept};
use crate::rows::{Chunk, Fault, Row, Shape, Sink};
use crate::{Error, Result, Table};

/// Each stretch of good rows, with the bad row after it.
type Stretches = Vec<(Batch, Option<Error>)>;

/// The queries of a chunk, in stretches between its bad rows, so that output can stop just before
/// any of those.
pub(super) struct Queries<'a> {
    finder: Finder<'a>,
    shape: &'a Shape,
    kept: Option<&'a Kept>,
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
        kept: Option<&'a Kept>,
        shape: &'a Shape,
        chunk: &Chunk,
    ) -> Result<(Stretches, Result<()>)> {
        let mut open = Batch { pairs: Vec::with_capacity(chunk.len() / 8), ..Batch::default() };
        open.kept.items.reserve(kept.map_or(0, |_| chunk.len() + chunk.len() / 8));
        let (finder, plain, ended) = (Finder::new(table), Vec::new(), Vec::new());
        let mut queries = Self { finder, shape, kept, plain, ended, open, failure: None };
        let outcome = table.steady(|| Ok(shape.read(chunk, &mut queries)))?;
        queries.ended.push((queries.open, None));
        queries.failure.map_or(Ok((queries.ended, outcome)), Err)
    }

    /// Blames the row for `error`, and keeps one that is the table's fault to end the run with.
    #[cold]
    fn fault(&mut self, error: Error) -> Fault {
        let fault = Fault::new(error.to_string(), error.remedy());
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
        self.open.pairs.push(pair);
        if let Some(kept) = self.kept {
            kept.push(&mut self.open.kept.items, row);
            self.open.kept.end_list();
        }
        Ok(())
    }

    fn bad_row(&mut self, error: Error) {
        self.ended.push((std::mem::take(&mut self.open), Some(error)));
    }

    #[inline(always)]
    fn plain_pairs(&mut self) -> Option<(&mut Vec<(u32, u32)>, u32)> {
        match self.finder.plain_max() {
            _ if self.kept.is_some() || self.finder.has_text() => None,
            Some(max) => Some((&mut self.open.pairs, max)),
            None => Some((&mut self.plain, u32::MAX)),
        }
    }

    fn took_plain_pairs(&mut self, first_line: u64) {
        let mut plain = std::mem::take(&mut self.plain);
        for (line, (n, k)) in (first_line..).zip(plain.drain(..)) {
            match self.finder.pair_of_numbers(n, k) {
                Ok(pair) => self.open.pairs.push(pair),
                Err(error) => {
                    let fault = self.fault(error);
                    self.bad_row(self.shape.error(line, fault));
                }
            }
        }
        self.plain = plain;
    }
}
