//! The punctuation of the text formats.

use super::cells::push_cell;
use super::kept::KeptForm;
use super::{Format, Schema};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Judge,
    Separated(u8),
    Json,
}

impl Style {
    pub fn of(schema: &Schema) -> Option<Self> {
        match (schema.kept.as_ref().map(|kept| &kept.form), schema.format) {
            (Some(KeptForm::Delimited(text)), _) => Some(Self::Separated(text.separator)),
            (_, Format::Judge) => Some(Self::Judge),
            (_, Format::Csv) => Some(Self::Separated(b',')),
            (_, Format::Tsv) => Some(Self::Separated(b'\t')),
            (_, Format::Jsonl) => Some(Self::Json),
            (_, Format::Parquet | Format::Npy) => None,
        }
    }

    pub fn header(self, schema: &Schema) -> Vec<u8> {
        let Self::Separated(separator) = self else { return Vec::new() };
        let mut header = match schema.kept.as_ref().map(|kept| &kept.form) {
            Some(KeptForm::Delimited(text)) if text.header.is_empty() => return Vec::new(),
            Some(KeptForm::Delimited(text)) => text.header.clone(),
            _ => Vec::new(),
        };
        for (name, _) in schema.own_columns() {
            push_cell(&mut header, name.as_bytes(), separator, schema.verbatim);
            header.push(separator);
        }
        header.pop();
        header.push(b'\n');
        header
    }

    #[inline(always)]
    pub fn separator(self) -> u8 {
        match self {
            Self::Judge => b'\n',
            Self::Separated(separator) => separator,
            Self::Json => b',',
        }
    }

    /// What stands for a number that a row lacks.
    pub fn missing(self) -> &'static [u8] {
        match self {
            Self::Judge => b"-1",
            Self::Json => b"null",
            Self::Separated(b' ') => b"\"\"",
            Self::Separated(_) => b"",
        }
    }

    /// What opens a list, joins its items and closes it.
    #[inline(always)]
    pub fn list(self) -> (&'static [u8], u8, &'static [u8]) {
        match self {
            Self::Json => (b"[", b',', b"]"),
            Self::Separated(b' ') => (b"\"", b' ', b"\""),
            _ => (b"", b' ', b""),
        }
    }
}
