//! Decides whether a build may replace what is at its path.

use std::fs;
use std::path::Path;

use super::Build;
use crate::output::is_stream;
use crate::{Error, Result, Table};

/// Fails if the build would destroy anything that it does not make again.
pub(super) fn check(path: &Path, build: &Build) -> Result<()> {
    if is_stream(path) || !fs::metadata(path).is_ok_and(|metadata| metadata.len() > 0) {
        return Ok(());
    }
    let refuse = |reason: String| Err(Error::WouldReplace { path: path.to_owned(), reason });
    let loss = match Table::read_header(path) {
        Ok(old) if old.rules != build.rules => format!("is a table for {}", old.rules),
        Ok(old) if old.layout.max > build.max => {
            format!("is a larger table, for 0..={}", old.layout.max)
        }
        Ok(old) if old.has_counts && !build.counts => "is a table with counts".to_owned(),
        Ok(_) => return Ok(()),
        Err(Error::NewerFormat { .. }) => "is a table in a newer format".to_owned(),
        Err(Error::Damaged { .. }) => "is a damaged table whose rules cannot be read".to_owned(),
        Err(Error::NotATable { .. }) => {
            return refuse("it is not a hideseek table; name another file with --table".to_owned());
        }
        Err(error) => return Err(error),
    };
    if build.force {
        return Ok(());
    }
    refuse(format!("it {loss}; add --force to replace it, or name another file with --table"))
}
