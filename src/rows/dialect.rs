//! How an input spells its rows: what the user may say of that, and what is settled at its top.

use std::str::FromStr;

use super::columns::{Columns, RowOptions};
use super::doubt::Doubt;
use super::fault::Fault;
use super::grid::Grid;
use super::line::Line;
use super::names;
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
    pub name: String,
    pub wanted: RowOptions,
    pub form: Form,
    pub columns: Columns,
    /// The line that gives the number of rows, and that number.
    pub(super) count: Option<(u64, u64)>,
    /// The first line, if only the nodes of an edge list can tell whether it is a header.
    pub first_line: Option<Doubt>,
}

#[derive(Clone)]
pub(crate) enum Form {
    Delimited(Grid),
    /// Whether it is one array.
    Json(bool),
    /// It has the file's schema and size.
    #[cfg(feature = "parquet")]
    Parquet((parquet::arrow::arrow_reader::ArrowReaderMetadata, u64)),
}

impl Dialect {
    pub(super) fn new(name: &str, wanted: &RowOptions, form: Form, columns: Columns) -> Self {
        let (name, wanted) = (name.to_owned(), wanted.clone());
        Self { name, wanted, form, columns, count: None, first_line: None }
    }

    pub fn grid(&self) -> Option<&Grid> {
        if let Form::Delimited(grid) = &self.form { Some(grid) } else { None }
    }

    pub fn error(&self, line: u64, fault: Fault) -> Error {
        let is_text = matches!(self.form, Form::Delimited(_) | Form::Json(_));
        fault.at(&self.name, if is_text { "line" } else { "row" }, line)
    }

    /// The error for a line that has failed as a row, unless it is only layout. It fails where no
    /// row below can be trusted.
    pub fn refuse(&self, line: u64, text: &[u8], fault: Fault) -> Result<Option<Error>> {
        let is_blank = |grid: &Grid| Line::of(line, text, Some(grid.delimiter)).is_blank();
        if self.grid().is_some_and(|grid| grid.is_layout(line, text) || is_blank(grid)) {
            return Ok(None);
        }
        self.check_order(line, text).map(|()| Some(self.error(line, fault)))
    }

    /// Whether `name` may head a column, in the header of a joined file.
    #[inline]
    pub fn is_heading(&self, name: &[u8]) -> bool {
        names::is_known(name) || self.columns.names.iter().any(|it| it.eq_ignore_ascii_case(name))
    }

    /// Fails if a line that is no row is such a header, with its columns elsewhere.
    pub(super) fn check_order(&self, line: u64, text: &[u8]) -> Result<()> {
        let Some(grid) = self.grid().filter(|_| names::has_both(text)) else { return Ok(()) };
        let other = Line::of(line, text, self.wanted.delimiter());
        let is_moved = names::known(&other.cells()).is_some_and(|it| it != self.columns.ends());
        if !is_moved || other.width() > grid.width || other.cells() == self.columns.names {
            return Ok(());
        }
        let fault = Fault::about(text, "is another header, with its columns in another order");
        Err(self.error(line, fault.advise("take the files one by one", [])))
    }

    /// Fails if the input began with the number of its rows, good or bad, and that is not `rows`.
    pub fn check_count(&self, rows: u64) -> Result<()> {
        let Some((line, count)) = self.count.filter(|&(_, count)| count != rows) else {
            return Ok(());
        };
        let reason = format!(
            "`{count}` stands alone, so it is taken as the number of rows, but the input holds {rows}"
        );
        Err(self.error(line, Fault::or_skip(reason, line)))
    }
}
