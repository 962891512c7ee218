//! The one reader of rows, for queries and for edge lists. It follows the rules of
//! `docs/input.md`. What a cell means is left to the caller.
//!
//! A file goes from bytes to cells in five steps:
//!
//! 1. `input` tells text from Parquet. `text` unpacks gzip, decodes UTF-16 and finds the lines.
//! 2. [`open`] reads down to the first row and settles the [`Dialect`]: the delimiter, the header,
//!    and the columns to read. `sniff` does that for delimited text, and `columns` chooses the
//!    columns for every format. The dialect does not change afterwards.
//! 3. One thread cuts the rest of the input into [`Chunks`] of whole rows.
//! 4. Any thread can [`read`] a chunk. `delimited`, `json` or `parquet` splits it into cells.
//! 5. The caller receives the cells in a [`RowBatch`] at a time. `import` makes edges of them, and
//!    `answers` makes queries.
//!
//! Words used throughout:
//!
//! - The *ends* of a row are its two nodes: an edge's source and target, or a query's N and K.
//! - An end's *role* is 0 for the source and 1 for the target.
//! - The *further* columns are those that are read beside the ends, such as a cost.
//! - A *title* is a line above the first row that is neither the header nor a comment.
//! - *Layout* is a line that only presents the rows, such as `-----` or a repeated header.

mod ambiguous;
mod attributes;
mod batch;
mod cell;
mod chunks;
mod columns;
mod comments;
mod delimited;
mod dialect;
mod digit_rows;
mod fault;
#[cfg(feature = "parquet")]
mod folder;
mod grid;
mod headings;
mod input;
mod json;
mod line;
mod list;
mod marks;
mod number;
#[cfg(feature = "parquet")]
mod outdated;
#[cfg(feature = "parquet")]
mod parquet;
#[cfg(feature = "parquet")]
mod partitions;
mod sniff;
mod split;
mod text;
mod title;

pub(crate) use ambiguous::{Ambiguity, AmbiguousLine, KnownNodes};
pub(crate) use attributes::{KnownFlag, is_named_as_cost, may_be_cost};
use batch::Batcher;
pub(crate) use batch::{BATCH_ROWS, CellBatch, Row, RowBatch};
pub use cell::parse_number;
pub(crate) use cell::{AMBIGUOUS, ChosenCell, RawCell, needs_formula_guard, trim};
pub(crate) use chunks::{Chunk, Chunks, ParquetRows};
pub(crate) use columns::{Columns, RowOptions};
pub use dialect::{Delimiter, DialectOptions};
pub(crate) use dialect::{Dialect, RowFormat};
pub(crate) use fault::Fault;
pub use input::Input;
pub(crate) use input::Opened;
pub(crate) use line::{SplitLine, cells_of, comment};
pub(crate) use list::{NameLines, name_in};
pub(crate) use marks::MarkEvidence;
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

/// Settles the dialect of `input`, and gives the chunks of its rows. It never waits for more input
/// than the first row, so a program that pipes in one query gets its answer.
pub(crate) fn open(
    input: Opened,
    wanted: &RowOptions,
    nodes: KnownNodes,
) -> Result<(Dialect, Chunks)> {
    match input {
        Opened::Text(text) => sniff::open(text, wanted, nodes),
        #[cfg(feature = "parquet")]
        Opened::Parquet(name, file) => parquet::open(name, file, wanted, Vec::new()),
        #[cfg(feature = "parquet")]
        Opened::Folder(name, files) => folder::open(name, files, wanted),
    }
}

/// Passes the rows of `chunk` to `take`, in order. If the caller `takes_numbers`, rows whose ends
/// are bare digits may come as [`RowBatch::Numbers`], which is faster.
///
/// A bad row goes to `take` as [`RowBatch::Bad`], and reading goes on. An error is returned only if
/// `take` fails, or if no later row can be trusted, as after a quote that is left open.
pub(crate) fn read(
    dialect: &Dialect,
    chunk: &Chunk,
    takes_numbers: bool,
    take: &mut dyn FnMut(RowBatch) -> Result<()>,
) -> Result<()> {
    let batcher = Batcher::new(dialect, take);
    match &dialect.form {
        RowFormat::Delimited(grid) => delimited::read(grid, chunk, takes_numbers, batcher),
        &RowFormat::Json(is_array) => json::read(is_array, chunk, batcher),
        #[cfg(feature = "parquet")]
        RowFormat::Parquet(_) => parquet::read(chunk, takes_numbers, batcher),
    }
}
