//! Reads rows, by the rules of `docs/queries.md`. What a cell means is the caller's business.
//!
//! [`open`] reads up to the first row and settles the input's [`Dialect`]. One thread then takes
//! [`Chunks`] of whole rows, and any thread can [`read`] a chunk in batches.

mod attributes;
mod batch;
mod cell;
mod chunks;
mod columns;
mod comments;
mod delimited;
mod dialect;
mod doubt;
mod fault;
#[cfg(feature = "parquet")]
mod folder;
mod grid;
mod input;
mod json;
mod line;
mod list;
mod names;
mod number;
#[cfg(feature = "parquet")]
mod outdated;
#[cfg(feature = "parquet")]
mod parquet;
#[cfg(feature = "parquet")]
mod partitions;
mod plain;
mod split;
mod text;
mod title;
mod top;

pub(crate) use attributes::{KnownFlag, is_named_as_cost, may_be_cost};
use batch::Batcher;
pub(crate) use batch::{BATCH_ROWS, Cells, Row, RowBatch};
pub use cell::parse_number;
pub(crate) use cell::{AMBIGUOUS, Cell, Written, trim, would_run};
pub(crate) use chunks::{Chunk, Chunks, Stored};
pub(crate) use columns::{Columns, RowOptions};
pub use dialect::{Delimiter, DialectOptions};
pub(crate) use dialect::{Dialect, Form};
pub(crate) use doubt::{Doubt, Nodes, Suspect};
pub(crate) use fault::Fault;
pub use input::Input;
pub(crate) use input::Opened;
pub(crate) use line::{Line, cells_of, comment};
pub(crate) use list::{List, name_in};
pub use number::DecimalMark;
pub(crate) use number::{
    Number, Spelling, boolean, digits, hexadecimal_float, is_grouped, is_infinity, is_missing,
    is_number,
};
#[cfg(feature = "parquet")]
pub(crate) use parquet::bytes_of;
pub(crate) use text::Text;
pub(crate) use title::line_below_title;

use crate::error::Result;

/// Reads up to the first row, and never waits for more.
pub(crate) fn open(input: Opened, wanted: &RowOptions, nodes: Nodes) -> Result<(Dialect, Chunks)> {
    match input {
        Opened::Text(text) => top::open(text, wanted, nodes),
        #[cfg(feature = "parquet")]
        Opened::Parquet(name, file) => parquet::open(name, file, wanted, Vec::new()),
        #[cfg(feature = "parquet")]
        Opened::Folder(name, files) => folder::open(name, files, wanted),
    }
}

/// Passes the rows of `chunk` to `take`, as [`RowBatch::Numbers`] too if it `takes_numbers`. An
/// error is a fault after which no row can be trusted.
pub(crate) fn read(
    dialect: &Dialect,
    chunk: &Chunk,
    takes_numbers: bool,
    take: &mut dyn FnMut(RowBatch) -> Result<()>,
) -> Result<()> {
    let batcher = Batcher::new(dialect, take);
    match &dialect.form {
        Form::Delimited(grid) => delimited::read(grid, chunk, takes_numbers, batcher),
        &Form::Json(is_array) => json::read(is_array, chunk, batcher),
        #[cfg(feature = "parquet")]
        Form::Parquet(_) => parquet::read(chunk, takes_numbers, batcher),
    }
}
