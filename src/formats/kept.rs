//! The input's own columns, which stand before the answer's fields in place of the pair.

use super::cells::would_run;
use super::{Column, Format};
use crate::rows::{Form, Row, Shape, Whole, Written};

/// Stands for a field's value in a kept record of JSON, which cannot hold this byte.
pub(super) const VALUE: u8 = 0;
const PREFIX: &str = "hideseek_";

pub(crate) struct Kept {
    pub(super) form: KeptForm,
    /// The names of the fields, which differ from those of the input's columns.
    pub(super) names: Vec<String>,
}

pub(super) enum KeptForm {
    Delimited(Delimited),
    Json,
    #[cfg(feature = "parquet")]
    Parquet(crate::support::leaves::Source),
}

pub(super) struct Delimited {
    pub separator: u8,
    /// The input's part of the header, if it has one.
    pub header: Vec<u8>,
    width: usize,
    verbatim: bool,
}

impl Kept {
    /// Unless `verbatim`, a cell that a spreadsheet would run is written as text.
    pub fn new(shape: &Shape, columns: &[Column], verbatim: bool) -> Self {
        let form = match &shape.form {
            Form::Delimited(grid) => {
                let width = grid.width + usize::from(grid.has_row_names);
                let mut text =
                    Delimited { separator: grid.separator, header: Vec::new(), width, verbatim };
                if !grid.header.is_empty() {
                    let unnamed = grid.has_row_names.then_some(Written(b"\"\""));
                    let names = grid.header.iter().map(|name| Written(name));
                    let mut header = Vec::new();
                    text.push(&mut header, &unnamed.into_iter().chain(names).collect::<Vec<_>>());
                    text.header = header;
                }
                KeptForm::Delimited(text)
            }
            Form::Json(_) => KeptForm::Json,
            #[cfg(feature = "parquet")]
            Form::Parquet(source) => KeptForm::Parquet(source.clone()),
        };
        let name = |column: &Column| {
            PREFIX.repeat(prefixes(column.name(), shape.columns.names.iter().map(Vec::as_slice)))
                + column.name()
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
            KeptForm::Parquet(source) => Some(source.bytes()),
            _ => None,
        }
    }

    /// Appends what the writer needs of `row`.
    #[inline]
    pub fn push(&self, kept: &mut Vec<u8>, row: &Row) {
        match (&self.form, &row.whole) {
            (KeptForm::Delimited(text), Whole::Cells(cells)) => text.push(kept, cells),
            (_, Whole::Json { text, keys }) => {
                let (close, members) = text.split_last().unwrap_or((&b'}', b""));
                // A string holds no line break, so those of a record in an array are all layout.
                for line in members.split(|byte| matches!(byte, b'\n' | b'\r')) {
                    kept.extend_from_slice(line.trim_ascii());
                }
                for name in &self.names {
                    kept.push(b',');
                    if *close == b'}' {
                        kept.push(b'"');
                        let taken = keys.iter().map(|key| key.as_bytes());
                        (0..prefixes(name, taken)).for_each(|_| kept.extend(PREFIX.bytes()));
                        kept.extend(name.bytes().chain(*b"\":"));
                    }
                    kept.push(VALUE);
                }
                kept.push(*close);
            }
            _ => kept.extend(row.line.to_ne_bytes()),
        }
    }
}

/// How many prefixes set `name` apart from those `taken`. SQL does not tell names by their case.
fn prefixes<'a>(name: &str, taken: impl Iterator<Item = &'a [u8]> + Clone) -> usize {
    let is_taken = |&count: &usize| {
        let prefixed = || std::iter::repeat_n(PREFIX, count).chain([name]).flat_map(str::bytes);
        taken.clone().any(|other| other.iter().map(u8::to_ascii_lowercase).eq(prefixed()))
    };
    (0..).take_while(is_taken).count()
}

impl Delimited {
    /// Appends a cell and a separator for each column.
    #[inline]
    fn push(&self, text: &mut Vec<u8>, cells: &[Written]) {
        for &cell in cells {
            let lead =
                cell.0.iter().take_while(|byte| byte.is_ascii_whitespace() || **byte == b'"');
            let is_signed = matches!(cell.0.get(lead.count()), Some(b'=' | b'+' | b'-' | b'@'));
            if is_signed && !self.verbatim && would_run(&cell.text()) {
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
