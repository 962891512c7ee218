//! The files of a split: `d.train.csv` and `d.test.csv` are parts of `d.csv`.

use std::fs;
use std::path::{Path, PathBuf};

use super::replace::{Payload, is_among};
use super::{Output, is_stream};
use crate::error::Setting::{Named, On};
use crate::error::{Error, Remedy, Result};

/// Whether `name`, such as `train`, may stand in the name of a file.
pub(crate) fn is_part_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
}

/// The path of one part: `d.csv` and `train` give `d.train.csv`.
pub(crate) fn part_path(whole: &Path, name: &str) -> PathBuf {
    whole.with_extension(name).with_added_extension(whole.extension().unwrap_or_default())
}

impl Output {
    /// Opens the parts of `whole` at `paths`. It fails if there are `stale` parts, which an earlier
    /// split has left.
    pub(crate) fn create_parts(
        whole: &Path,
        paths: &[PathBuf],
        stale: &[PathBuf],
    ) -> Result<Vec<Self>> {
        if is_stream(whole) {
            let cause =
                format!("a split is several files, and {} is no file name", whole.display());
            return Err(Error::advised(cause, "name a file with {}", [Named("output")]));
        }
        let mut outputs: Vec<Self> = Vec::new();
        for path in paths {
            let output = Self::create(path)?;
            if let Some(twin) = outputs.iter().find(|other| other.is_same_as(&output)) {
                let reason = format!("it is the same file as {}", twin.path.display());
                return Err(Payload::Results.refusal(path, &reason));
            }
            outputs.push(output);
        }
        if stale.is_empty() {
            return Ok(outputs);
        }
        let names = stale.iter().flat_map(|part| part.file_name()).map(|it| it.to_string_lossy());
        let names = Vec::from_iter(names).join(", ");
        let reason =
            format!("it has other parts, which could share rows with the new ones: {names}");
        let advice = "move them, add {} to leave them, or name another file with {}";
        let remedy = Remedy::new(advice, [On("force"), Named("output")]);
        Err(Error::WouldReplace { path: whole.to_owned(), reason, remedy })
    }
}

/// The files beside `whole` that are named like its parts and are not among `known`, sorted by
/// name.
pub(crate) fn parts_of(whole: &Path, known: &[&Path]) -> std::io::Result<Vec<PathBuf>> {
    let folder = fs::canonicalize(std::path::absolute(whole)?.with_file_name(""))?;
    let is_part = |path: &PathBuf| {
        let named = if whole.extension().is_some() { &path.with_extension("") } else { path };
        let name = named.extension().and_then(|name| name.to_str()).filter(|it| is_part_name(it));
        name.is_some_and(|name| part_path(whole, name).file_name() == path.file_name())
            && path.is_file()
            && !is_among(known, path)
    };
    let entries = fs::read_dir(folder)?.map(|entry| entry.map(|entry| entry.path()));
    let mut parts: Vec<_> = entries.collect::<std::io::Result<_>>()?;
    parts.retain(is_part);
    parts.sort();
    Ok(parts)
}
