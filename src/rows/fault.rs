//! What is wrong with a row. Code that reads a cell does not know the file or the line, so it
//! returns a [`Fault`], and its caller makes an [`Error`] of that with [`Fault::at`].

use super::cell::trim;
use crate::error::{Error, Remedy, Setting, quoted};

/// A reason, and perhaps a remedy. They are boxed so that the `Result` of a good row stays small.
#[derive(Debug)]
pub(crate) struct Fault(Box<(String, Option<Remedy>)>);

impl Fault {
    pub fn new(reason: String, remedy: Option<Remedy>) -> Self {
        Self(Box::new((reason, remedy)))
    }

    /// A fault that quotes the `text` of a line or a cell, and goes on with `reason`.
    #[cold]
    pub fn about(text: &[u8], reason: &str) -> Self {
        format!("{} {reason}", quoted(trim(text))).into()
    }

    /// Sets the remedy. Each `{}` in `advice` stands for one of the `settings`.
    pub fn advise(self, advice: &str, settings: impl Into<Vec<Setting>>) -> Self {
        Self::new(self.0.0, Some(Remedy::new(advice, settings)))
    }

    /// Puts the `place` within the row before the reason, as in "in column 3, ...".
    pub fn within(self, place: impl std::fmt::Display) -> Self {
        Self::new(format!("in {place}, {}", self.0.0), self.0.1)
    }

    /// A new fault with a remedy, as [`Self::advise`] sets it.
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

    /// The fault of a first line that may be a header or a row.
    pub fn header_or_row(row: &[u8]) -> Self {
        let settings = [Setting::On("header"), Setting::Off("header")];
        Self::about(row, "may be a header or a row").advise("say which with {} or {}", settings)
    }

    /// The error for a fault that belongs to no single row.
    pub fn unplaced(self) -> Error {
        let (cause, remedy) = *self.0;
        Error::Invalid { cause, remedy }
    }

    /// The error for this fault in `input`. The `unit` says what `line` counts: lines, rows or
    /// elements. A reader of graphs converts the error with [`Error::in_graph`].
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
