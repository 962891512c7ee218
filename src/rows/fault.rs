//! What is wrong with a row, before it is known where the row stands.

use super::cell::trim;
use crate::error::{Error, Remedy, Setting, quoted};

/// It is boxed, so that the result of reading a good row stays small.
#[derive(Debug)]
pub(crate) struct Fault(Box<(String, Option<Remedy>)>);

impl Fault {
    pub fn new(reason: String, remedy: Option<Remedy>) -> Self {
        Self(Box::new((reason, remedy)))
    }

    /// The `text` of a line or a cell, and what is wrong with it.
    #[cold]
    pub fn about(text: &[u8], reason: &str) -> Self {
        format!("{} {reason}", quoted(trim(text))).into()
    }

    pub fn advise(self, advice: &str, settings: impl Into<Vec<Setting>>) -> Self {
        Self::new(self.0.0, Some(Remedy::new(advice, settings)))
    }

    /// The same fault, in this `place` of its row.
    pub fn within(self, place: impl std::fmt::Display) -> Self {
        Self::new(format!("in {place}, {}", self.0.0), self.0.1)
    }

    pub fn advised(
        reason: impl Into<Self>,
        advice: &str,
        settings: impl Into<Vec<Setting>>,
    ) -> Self {
        reason.into().advise(advice, settings)
    }

    /// A fault that passing over the lines up to `last` would mend.
    pub fn or_skip(reason: impl Into<Self>, last: u64) -> Self {
        Self::advised(reason, "{} passes over it", [Setting::to("skip", last)])
    }

    pub fn header_or_row(row: &[u8]) -> Self {
        let settings = [Setting::On("header"), Setting::Off("header")];
        Self::about(row, "may be a header or a row").advise("say which with {} or {}", settings)
    }

    /// The error for a fault that stands in no one row.
    pub fn unplaced(self) -> Error {
        let (cause, remedy) = *self.0;
        Error::Invalid { cause, remedy }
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
