//! Refuses a folder whose files may hold rows that are outdated, or that were never committed.
//!
//! Delta, Iceberg, Hudi and Databricks keep such files, and only their logs tell which files count.

use std::fs;
use std::path::Path;

use crate::error::{Error, Result};

/// Fails if `folder` is a Delta, Hudi or Iceberg table, or lies inside one.
pub(super) fn refuse_logged_table(folder: &Path) -> Result<()> {
    let real = folder.canonicalize().map_err(Error::io("read", folder))?;
    for table in real.ancestors() {
        let kind = if table.join("_delta_log").exists() {
            "a Delta table, by its `_delta_log`"
        } else if table.join(".hoodie").exists() {
            "a Hudi table, by its `.hoodie`"
        } else if (table == real || real.starts_with(table.join("data"))) && is_iceberg(table) {
            "an Iceberg table, by its `metadata`"
        } else {
            continue;
        };
        return Err(Error::BadGraph(format!(
            "the files in {} may be outdated, since {} is {kind}; save plain Parquet elsewhere",
            folder.display(),
            table.display()
        )));
    }
    Ok(())
}

fn is_iceberg(table: &Path) -> bool {
    let mut entries = fs::read_dir(table.join("metadata")).into_iter().flatten().flatten();
    entries.any(|entry| entry.file_name().to_string_lossy().contains(".metadata.json"))
}

/// What Databricks writes into `_committed_ID`.
#[derive(serde::Deserialize)]
struct Commit {
    /// The files that the write has replaced. They stay until a `VACUUM`.
    removed: Vec<String>,
}

/// Fails if the entry `name` of `folder` shows a write that is unfinished, or files that a write
/// has replaced.
pub(super) fn refuse_marker(folder: &Path, name: &str) -> Result<()> {
    let marker = folder.join(name);
    let refused = |cause: &str| Err(Error::BadGraph(format!("{} {cause}", marker.display())));
    let is_uncommitted = |id| !folder.join(format!("_committed_{id}")).exists();
    if name == "_temporary" {
        return refused("shows that the folder is unfinished");
    } else if name.strip_prefix("_started_").is_some_and(is_uncommitted) {
        return refused("shows an unfinished write, which is not committed; save plain Parquet");
    } else if name.starts_with("_committed_") {
        let text = fs::read(&marker).map_err(Error::io("read", &marker))?;
        let mut removed =
            serde_json::from_slice(&text).into_iter().flat_map(|it: Commit| it.removed);
        if removed.any(|file| folder.join(file).exists()) {
            return refused("shows that some files are outdated; save plain Parquet");
        }
    }
    Ok(())
}
