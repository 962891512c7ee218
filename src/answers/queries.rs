//! Turns the rows of a chunk into queries.

use crate::error::quoted;
use crate::formats::{Batch, Kept};
use crate::rows::{Cell, Chunk, Fault, ROLES, Row, Shape, Sink};
use crate::{Error, Result, Table};

/// The position that a cell names, where `role` is N or K.
#[inline(always)]
pub(super) fn position(table: &Table, role: &str, cell: &Cell) -> Result<u32> {
    match cell.number() {
        Ok(position) if position <= table.max().into() => Ok(position as u32),
        Ok(position) if position < u64::MAX => {
            Err(Error::BeyondTable { position, max: table.max() })
        }
        outcome => {
            let cause = outcome.err().unwrap_or("is far beyond the table");
            Err(Error::BadPosition(format!("{role} {} {cause}", quoted(&cell.text))))
        }
    }
}

/// The queries of a chunk, in stretches between its bad rows, so that output can stop just before
/// any of those.
pub(super) struct Queries<'a> {
    table: &'a Table,
    kept: Option<&'a Kept>,
    ended: Vec<(Batch, Option<Error>)>,
    open: Batch,
}

impl<'a> Queries<'a> {
    /// Each stretch with the bad row after it, and whether any rows may follow the chunk.
    pub fn read(
        table: &'a Table,
        kept: Option<&'a Kept>,
        shape: &Shape,
        chunk: &Chunk,
    ) -> (Vec<(Batch, Option<Error>)>, Result<()>) {
        let mut open = Batch { pairs: Vec::with_capacity(chunk.len() / 8), ..Batch::default() };
        open.kept.items.reserve(kept.map_or(0, |_| chunk.len() + chunk.len() / 8));
        let mut queries = Self { table, kept, ended: Vec::new(), open };
        let outcome = shape.read(chunk, &mut queries);
        queries.ended.push((queries.open, None));
        (queries.ended, outcome)
    }
}

impl Sink for Queries<'_> {
    #[inline(always)]
    fn row(&mut self, row: &Row) -> Result<(), Fault> {
        let fault = |error: Error| Fault::new(error.to_string(), error.remedy());
        let n = position(self.table, ROLES[0], &row.cells[0]).map_err(fault)?;
        let k = position(self.table, ROLES[1], &row.cells[1]).map_err(fault)?;
        self.open.pairs.push((n, k));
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
        self.kept.is_none().then(|| (&mut self.open.pairs, self.table.max()))
    }
}
