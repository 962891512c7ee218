//! What is wrong with a row, before it is known where the row stands.

use crate::error::quoted;
use crate::{Error, Remedy, Setting};

/// It is boxed, so that the result of reading a good row stays small.
#[derive(Debug)]
pub(crate) struct Fault(Box<(String, Option<Remedy>)>);

impl Fault {
    pub fn new(reason: String, remedy: Option<Remedy>) -> Self {
        Self(Box::new((reason, remedy)))
    }

    pub fn advised(reason: String, advice: &str, settings: impl Into<Vec<Setting>>) -> Self {
        Self::new(reason, Some(Remedy::new(advice, settings)))
    }

    #[cold]
    pub(super) fn missing(role: &str, row: &[u8]) -> Self {
        match row {
            [] => format!("{role} is missing").into(),
            row => format!("{role} is missing from {}", quoted(row)).into(),
        }
    }

    pub(super) fn header_or_row(row: &[u8]) -> Self {
        Self::advised(
            format!("{} may be a header or a row", quoted(row)),
            "say which with {} or {}",
            [Setting::On("header"), Setting::Off("header")],
        )
    }

    pub(super) fn comment_or_row(line: &[u8]) -> Self {
        let reason = "may be a comment or a row; put a space after the #, or quote the first cell";
        format!("{} {reason}", quoted(line)).into()
    }

    /// The error for this fault in `input`, whose `unit` is a line or a row.
    pub fn at(self, input: &str, unit: &'static str, line: u64) -> Error {
        let (reason, remedy) = *self.0;
        Error::BadQuery { input: input.to_owned(), unit, line, reason, remedy }
    }
}

impl From<String> for Fault {
    fn from(reason: String) -> Self {
        Self::new(reason, None)
    }
}

impl From<&str> for Fault {
    fn from(reason: &str) -> Self {
        reason.to_owned().into()
    }
}
