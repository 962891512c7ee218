//! Writes a table under a name, and says what may be replaced for that.

use std::path::Path;

use super::{Contents, Table};
use crate::error::{Error, Remedy, Result, Setting};
use crate::output::Output;

impl Table {
    /// Writes the table to `path`, where it appears whole or not at all. Without `force` it
    /// replaces only what a build would.
    pub fn save(&self, path: impl AsRef<Path>, force: bool) -> Result<()> {
        let Some(bytes) = self.as_bytes() else {
            return Err(Error::invalid(format!(
                "{} is a folder, so copy it",
                self.path().display()
            )));
        };
        self.contents()?.output_at(path.as_ref(), force)?.commit_bytes(bytes)
    }
}

impl Contents {
    /// Opens `path` for a table in one file that will hold these contents.
    pub fn output_at(&self, path: &Path, force: bool) -> Result<Output> {
        if let Some(parts) = Table::open(path).ok().and_then(|table| table.parts()) {
            let settings = [Setting::to("parts", parts), Setting::Named("table")];
            let advice = "resume it with the options that began it and {}, or name a file with {}";
            let remedy = Remedy::new(advice, settings);
            let (path, reason) = (path.to_owned(), "it is a table in parts".to_owned());
            return Err(Error::WouldReplace { path, reason, remedy });
        }
        Output::for_table(path, self.clone(), force)
    }
}
