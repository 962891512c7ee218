//! How an input spells its rows. [`DialectOptions`] is what the user says about that, and
//! [`Dialect`] is the whole answer, settled once the top of the input has been read.

use std::str::FromStr;

use super::ambiguous::AmbiguousLine;
use super::columns::{Columns, RowOptions};
use super::fault::Fault;
use super::grid::Grid;
use super::headings;
use super::line::SplitLine;
use super::number::DecimalMark;
use super::split::BLANKS;
use crate::error::{Error, Result};

/// What to take as given about a file of text. The rest is recognised, or else refused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DialectOptions {
    /// The one delimiter.
    pub delimiter: Option<Delimiter>,
    /// How many lines to pass over first.
    pub skip: u64,
    /// The mark before a fraction.
    pub decimal_mark: Option<DecimalMark>,
}

/// What stands between cells. It is parsed from an ASCII sign, or from `tab` or `space`. A space
/// stands for any run of spaces and tabs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Delimiter(pub(crate) u8);

impl FromStr for Delimiter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.as_bytes() {
            b"tab" | b"\\t" => Ok(Self(b'\t')),
            b"space" => Ok(Self(BLANKS)),
            &[sign] if !sign.is_ascii_alphanumeric() && !b"\".\n\r\0".contains(&sign) => {
                Ok(Self(sign))
            }
            _ => Err(Error::invalid("a delimiter is `tab`, `space`, or a sign but \" and .")),
        }
    }
}

/// All that is needed to read any row of an input.
#[derive(Clone)]
pub(crate) struct Dialect {
    /// The input's name in messages.
    pub name: String,
    /// What the user has said about the input.
    pub wanted: RowOptions,
    pub form: RowFormat,
    pub columns: Columns,
    /// The line and the value of a lone number at the top, which promises the number of rows.
    pub(super) row_count: Option<(u64, u64)>,
    /// The first line, if it may be a header or a row. An edge list decides at its end, when all
    /// nodes are known.
    pub first_line: Option<AmbiguousLine>,
}

/// The format of an input, with what its reader needs.
#[derive(Clone)]
pub(crate) enum RowFormat {
    Delimited(Grid),
    /// Holds `true` if the records form one array, and `false` if each is on its own line.
    Json(bool),
    /// Holds the file's metadata, and its size in bytes.
    #[cfg(feature = "parquet")]
    Parquet((parquet::arrow::arrow_reader::ArrowReaderMetadata, u64)),
}

impl Dialect {
    /// Whether semicolons separate the cells, as they do where numbers have decimal commas.
    pub fn suggests_decimal_commas(&self) -> bool {
        self.grid().is_some_and(|grid| grid.separator == b';')
    }

    pub(super) fn new(name: &str, wanted: &RowOptions, form: RowFormat, columns: Columns) -> Self {
        let (name, wanted) = (name.to_owned(), wanted.clone());
        Self { name, wanted, form, columns, row_count: None, first_line: None }
    }

    /// The shape of the rows, if the input is delimited text.
    pub fn grid(&self) -> Option<&Grid> {
        if let RowFormat::Delimited(grid) = &self.form { Some(grid) } else { None }
    }

    /// The error for a `fault` in this `line`, or in this row of Parquet.
    pub fn error(&self, line: u64, fault: Fault) -> Error {
        let is_text = matches!(self.form, RowFormat::Delimited(_) | RowFormat::Json(_));
        fault.at(&self.name, if is_text { "line" } else { "row" }, line)
    }

    /// Judges a line that could not be read as a row.
    ///
    /// - `Ok(None)`: the line is blank or only layout, and is passed over.
    /// - `Ok(Some(error))`: the line is a bad row, and reading may go on.
    /// - `Err(error)`: the line is a header with another order, so no row below can be trusted.
    pub fn refuse(&self, line: u64, text: &[u8], fault: Fault) -> Result<Option<Error>> {
        let is_blank = |grid: &Grid| SplitLine::of(line, text, Some(grid.delimiter)).is_blank();
        if self.grid().is_some_and(|grid| grid.is_layout(line, text) || is_blank(grid)) {
            return Ok(None);
        }
        self.check_order(line, text).map(|()| Some(self.error(line, fault)))
    }

    /// Whether `name` is a usual heading such as `source`, or a heading of this input. A row of
    /// such names may be the header of a second file that was appended to the first.
    #[inline]
    pub fn is_heading(&self, name: &[u8]) -> bool {
        headings::is_known(name)
            || self.columns.names.iter().any(|it| it.eq_ignore_ascii_case(name))
    }

    /// Fails if `text` is the header of an appended file that has its ends in other columns, as
    /// `target,source` is below `source,target`.
    pub(super) fn check_order(&self, line: u64, text: &[u8]) -> Result<()> {
        let Some(grid) = self.grid().filter(|_| headings::has_both(text)) else { return Ok(()) };
        let other = SplitLine::of(line, text, self.wanted.delimiter());
        let is_moved = headings::known(&other.cells()).is_some_and(|it| it != self.columns.ends());
        if !is_moved || other.width() > grid.width || other.cells() == self.columns.names {
            return Ok(());
        }
        let fault = Fault::about(text, "is another header, with its columns in another order");
        Err(self.error(line, fault.advise("take the files one by one", [])))
    }

    /// Fails if the input began by promising another number of rows than `rows`, which counts good
    /// and bad rows alike.
    pub fn check_count(&self, rows: u64) -> Result<()> {
        let Some((line, row_count)) = self.row_count.filter(|&(_, row_count)| row_count != rows)
        else {
            return Ok(());
        };
        let reason = format!(
            "`{row_count}` stands alone, so it is taken as the number of rows, but the input holds {rows}"
        );
        Err(self.error(line, Fault::or_skip(reason, line)))
    }
}
