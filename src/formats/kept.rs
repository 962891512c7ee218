//! The input's own columns, which stand before the answer's fields in place of the pair.

use std::ops::Range;

#[cfg(feature = "parquet")]
use super::kept_parquet::KeptParquet;
use super::{Column, Format, Lists};
use crate::rows::{Dialect, ParquetRows, RawCell, Row, RowFormat, needs_formula_guard};

/// Stands for a field's value in a kept record of JSON, which cannot hold this byte.
pub(super) const VALUE: u8 = 0;
const PREFIX: &str = "hideseek_";

/// What is kept of some rows of the input.
#[derive(Default)]
pub(crate) struct KeptRows {
    /// For each row, what [`Kept::push`] has made of it. Where no columns are kept, a row of CSV or
    /// TSV may still have its two names here, ready to be written.
    pub text: Lists<u8>,
    /// The kept columns of Parquet, for which `text` has only the rows' numbers.
    pub stored: ParquetRows,
}

impl KeptRows {
    pub fn slice(&self, rows: Range<usize>) -> Self {
        Self { text: self.text.slice(rows.clone()), stored: self.stored.slice(rows) }
    }
}

/// How an input's columns are kept.
pub(crate) struct Kept {
    pub(super) form: KeptForm,
    /// The names of the added columns, each with a [`PREFIX`] if the input has that name too.
    pub(super) names: Vec<String>,
}

pub(super) enum KeptForm {
    Delimited(Delimited),
    Json,
    #[cfg(feature = "parquet")]
    Parquet(KeptParquet),
}

pub(super) struct Delimited {
    pub separator: u8,
    /// The input's part of the header, if it has one.
    pub header: Vec<u8>,
    width: usize,
    verbatim: bool,
}

impl Kept {
    /// `columns` are those that follow the kept ones.
    /// Unless `verbatim`, a cell that a spreadsheet would run is written as text.
    #[cfg_attr(not(feature = "parquet"), allow(unused_variables))]
    pub fn new(dialect: &Dialect, columns: &[Column], verbatim: bool, keeps_index: bool) -> Self {
        let form = match &dialect.form {
            RowFormat::Delimited(grid) => {
                let width = grid.width + usize::from(grid.has_row_names);
                let text =
                    Delimited { separator: grid.separator, header: Vec::new(), width, verbatim };
                let mut header = Vec::new();
                if grid.header.is_some() {
                    text.push(&mut header, &grid.written_header());
                }
                KeptForm::Delimited(Delimited { header, ..text })
            }
            RowFormat::Json(_) => KeptForm::Json,
            #[cfg(feature = "parquet")]
            RowFormat::Parquet((input, bytes)) => {
                KeptForm::Parquet(KeptParquet::new(input.clone(), *bytes, keeps_index))
            }
        };
        let name = |column: &Column| {
            PREFIX.repeat(prefixes(&column.name, dialect.columns.names.iter())) + &column.name
        };
        Self { form, names: columns.iter().map(name).collect() }
    }

    /// The format of the input, if it has a name.
    pub fn format(&self) -> Option<Format> {
        match self.form {
            KeptForm::Delimited(Delimited { separator: b',' | b';', .. }) => Some(Format::Csv),
            KeptForm::Delimited(Delimited { separator: b'\t', .. }) => Some(Format::Tsv),
            KeptForm::Delimited(_) => None,
            KeptForm::Json => Some(Format::Jsonl),
            #[cfg(feature = "parquet")]
            KeptForm::Parquet(_) => Some(Format::Parquet),
        }
    }

    /// About how many bytes the kept columns take, if they are not what [`Self::push`] appends.
    pub fn stored_bytes(&self) -> Option<u64> {
        match &self.form {
            #[cfg(feature = "parquet")]
            KeptForm::Parquet(kept) => Some(kept.bytes),
            _ => None,
        }
    }

    /// Appends what the writer needs of `row`.
    #[inline]
    pub fn push(&self, kept: &mut Vec<u8>, row: &Row) {
        match &self.form {
            KeptForm::Delimited(text) => text.push(kept, row.written),
            KeptForm::Json => {
                let (close, members) = row.text.split_last().unwrap_or((&b'}', b""));
                // A string holds no line break, so those of a record in an array are all layout.
                for line in members.split(|byte| matches!(byte, b'\n' | b'\r')) {
                    kept.extend_from_slice(line.trim_ascii());
                }
                for name in &self.names {
                    kept.push(b',');
                    if *close == b'}' {
                        kept.push(b'"');
                        let taken = row.written.iter().map(|key| key.text());
                        (0..prefixes(name, taken)).for_each(|_| kept.extend(PREFIX.bytes()));
                        kept.extend(name.bytes().chain(*b"\":"));
                    }
                    kept.push(VALUE);
                }
                kept.push(*close);
            }
            #[cfg(feature = "parquet")]
            KeptForm::Parquet(_) => kept.extend(row.line.to_ne_bytes()),
        }
    }
}

/// How many prefixes set `name` apart from those `taken`. SQL does not tell names by their case.
fn prefixes(name: &str, taken: impl Iterator<Item = impl AsRef<[u8]>> + Clone) -> usize {
    let is_taken = |&count: &usize| {
        let prefixed = PREFIX.repeat(count) + name;
        taken.clone().any(|other| other.as_ref().eq_ignore_ascii_case(prefixed.as_bytes()))
    };
    (0..).take_while(is_taken).count()
}

impl Delimited {
    /// Appends a cell and a separator for each column.
    #[inline]
    fn push(&self, text: &mut Vec<u8>, cells: &[RawCell]) {
        for &cell in cells {
            let lead =
                cell.0.iter().take_while(|byte| byte.is_ascii_whitespace() || **byte == b'"');
            let is_signed = matches!(cell.0.get(lead.count()), Some(b'=' | b'+' | b'-' | b'@'));
            if is_signed && !self.verbatim && needs_formula_guard(&cell.text()) {
                let start = cell.0.trim_ascii_start();
                let (quote, rest) = start.split_at(start.starts_with(b"\"").into());
                [quote, b"'", rest].into_iter().for_each(|part| text.extend_from_slice(part));
            } else if matches!(cell.0, [b' ', ..] | [.., b' '])
                && cell.0.trim_ascii().starts_with(b"\"")
            {
                // Other readers take a quote after a space for text, and split the cell.
                text.extend_from_slice(cell.0.trim_ascii());
            } else {
                text.extend_from_slice(cell.0);
            }
            text.push(self.separator);
        }
        (cells.len()..self.width).for_each(|_| text.push(self.separator));
    }
}
