//! Reads rows: bytes, then rows, then the chosen cells. What a cell means is the caller's business.
//!
//! [`open`] reads up to the first row and settles the [`Shape`] of the input, by the rules of
//! `docs/queries.md`. One thread then takes [`Chunks`] of whole rows, and any thread can pass a
//! chunk's rows to a [`Sink`].

mod cells;
mod chunks;
mod columns;
mod comments;
mod fault;
mod first_row;
mod grid;
mod input;
mod json;
mod line;
mod list;
mod names;
mod number;
#[cfg(feature = "parquet")]
mod parquet;
mod plain;
#[cfg(test)]
mod tests;
mod text;
mod top;

use std::borrow::Cow;

pub(crate) use cells::Written;
pub(crate) use chunks::{Chunk, Chunks};
pub(crate) use columns::{Columns, Wanted};
pub(crate) use fault::Fault;
pub(crate) use first_row::{FirstRow, NodeKind};
pub(crate) use grid::Grid;
pub use input::Input;
pub(crate) use input::Opened;
pub(crate) use line::cells_of;
pub(crate) use list::{List, name_in};
pub(crate) use names::is_known_name;
pub use number::parse_number;
pub(crate) use number::{Commas, is_missing, is_number, ungrouped};
pub(crate) use text::Text;

use crate::{Error, Result};

/// How many rows of names wait for memory together.
pub(crate) const NAMES_AT_ONCE: usize = 32;

/// What messages call the two columns.
pub(crate) const ROLES: [&str; 2] = ["N", "K"];

/// A chosen cell, without its quotes or the spaces around it. A list is spelled as in JSON, and a
/// null is empty.
#[derive(Clone, Debug)]
pub(crate) struct Cell<'a> {
    pub text: Cow<'a, [u8]>,
    pub commas: Commas,
}

pub(crate) struct Row<'a> {
    /// The line that it starts on, or in Parquet its number, from 1.
    pub line: u64,
    /// The source and the target, which are never empty, and then the further cells.
    pub cells: &'a [Cell<'a>],
    pub whole: Whole<'a>,
}

/// All of a row, for a caller that writes it again.
pub(crate) enum Whole<'a> {
    /// There may be fewer than there are columns.
    Cells(&'a [Written<'a>]),
    /// An object with these keys, or an array with none.
    Json { text: &'a [u8], keys: &'a [Cow<'a, str>] },
    /// It is still in the file, under its number.
    #[cfg(feature = "parquet")]
    Stored,
}

/// Takes the rows of a chunk, in order.
pub(crate) trait Sink {
    /// What messages call the two cells.
    const ROLES: [&str; 2] = ROLES;

    /// Takes a row, or says what is wrong with it.
    fn row(&mut self, row: &Row) -> Result<(), Fault>;

    /// Takes a line that is the header again or a frame, unless its names are nodes. If it fails as
    /// a row, it is passed over.
    fn doubtful_row(&mut self, row: &Row) -> Result<(), Fault> {
        self.row(row)
    }

    /// Takes the error of a row that the reader or [`Sink::row`] has refused.
    fn bad_row(&mut self, error: Error);

    /// A short cut past [`Sink::row`]: where to put the pairs of rows that hold only digits, and
    /// the largest number that may go there.
    fn plain_pairs(&mut self) -> Option<(&mut Vec<(u32, u32)>, u32)> {
        None
    }

    /// Follows each use of that short cut. Its rows are one line each, from `first_line` on.
    fn took_plain_pairs(&mut self, _first_line: u64) {}

    /// Whether to try [`Sink::plain_names`], in place of that short cut.
    fn takes_plain_names(&self) -> bool {
        false
    }

    /// Takes up to [`NAMES_AT_ONCE`] rows of two cells as they are written, for as long as it knows
    /// both to be names as they stand. Returns how many it took.
    fn plain_names(&mut self, _rows: &[[&[u8]; 2]]) -> usize {
        0
    }
}

/// How an input spells its rows.
pub(crate) struct Shape {
    pub name: String,
    pub form: Form,
    pub columns: Columns,
    /// The line that gives the number of rows, and that number.
    count: Option<(u64, u64)>,
    /// The first row, if it was held back under [`NodeKind::Unseen`].
    pub first_row: Option<FirstRow>,
}

pub(crate) enum Form {
    Delimited(Grid),
    Json(json::Records),
    #[cfg(feature = "parquet")]
    Parquet(crate::support::leaves::Source),
}

/// Reads up to the first row, and never waits for more.
pub(crate) fn open(input: Input, wanted: &Wanted, nodes: NodeKind) -> Result<(Shape, Chunks)> {
    input.opened()?.rows(wanted, nodes)
}

impl Opened {
    /// [`open`], for a caller that has had a look at the input first.
    pub fn rows(self, wanted: &Wanted, nodes: NodeKind) -> Result<(Shape, Chunks)> {
        match self {
            Self::Text(mut text) => {
                let shape = top::read(&mut text, wanted, nodes)?;
                let chunks = Chunks::of_text(text, &shape.form);
                Ok((shape, chunks))
            }
            #[cfg(feature = "parquet")]
            Self::Parquet(name, file) => parquet::open(name, file, wanted),
        }
    }
}

impl Shape {
    fn new(name: &str, form: Form, columns: Columns) -> Self {
        Self { name: name.to_owned(), form, columns, count: None, first_row: None }
    }

    /// Passes the rows of `chunk` to `sink`. An error is a fault after which no row can be trusted.
    pub fn read(&self, chunk: &Chunk, sink: &mut impl Sink) -> Result<()> {
        match &self.form {
            Form::Delimited(grid) => grid.read(self, chunk, sink)?,
            Form::Json(records) => records.read(self, chunk, sink),
            #[cfg(feature = "parquet")]
            Form::Parquet(_) => parquet::read(self, chunk, sink),
        }
        Ok(())
    }

    /// Fails if the input began with the number of its rows, good or bad, and that is not `rows`.
    pub fn check_count(&self, rows: u64) -> Result<()> {
        let Some((line, count)) = self.count.filter(|&(_, count)| count != rows) else {
            return Ok(());
        };
        let reason = format!(
            "`{count}` stands alone, so it is taken as the number of rows, but the input holds {rows}"
        );
        Err(self.error(line, reason.into()))
    }

    pub fn error(&self, line: u64, fault: Fault) -> Error {
        match self.form {
            #[cfg(feature = "parquet")]
            Form::Parquet(_) => fault.at(&self.name, "row", line),
            _ => fault.at(&self.name, "line", line),
        }
    }
}

impl Row<'_> {
    /// Gives the row to `sink`, unless it lacks its source or its target.
    #[inline(always)]
    fn pass<S: Sink>(&self, text: &[u8], is_doubtful: bool, sink: &mut S) -> Result<(), Fault> {
        match self.cells[..2].iter().position(|cell| cell.text.is_empty()) {
            Some(role) => Err(Fault::missing(S::ROLES[role], text)),
            None if is_doubtful => sink.doubtful_row(self),
            None => sink.row(self),
        }
    }
}
