//! The files of a split: `d.train.csv` and `d.test.csv` are parts of `d.csv`.

use std::fs;
use std::path::{Path, PathBuf};

use super::replace::{Writing, is_among};
use super::{Output, is_stream};
use crate::Setting::{Named, On};
use crate::{Error, Remedy, Result};

/// Whether `name` may stand in the name of a file.
pub(crate) fn is_part_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
}

pub(crate) fn part_path(whole: &Path, name: &str) -> PathBuf {
    whole.with_extension(name).with_added_extension(whole.extension().unwrap_or_default())
}

/// The parts of an earlier split that the new one does not write again. They would share rows with
/// the new parts, so they must go.
#[derive(Debug, Default)]
pub(crate) struct StaleParts(Vec<PathBuf>);

impl Output {
    /// Opens the parts of `whole` at `paths`. Without `force`, a `stale` part refuses them.
    pub(crate) fn create_parts(
        whole: &Path,
        paths: &[PathBuf],
        stale: Vec<PathBuf>,
        force: bool,
    ) -> Result<(Vec<Self>, StaleParts)> {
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
                return Err(Writing::Results.refusal(path, &reason));
            }
            outputs.push(output);
        }

        stale.iter().try_for_each(|part| Writing::Results.may_replace(part))?;
        if !force && !stale.is_empty() {
            let names: Vec<_> = stale
                .iter()
                .flat_map(|part| part.file_name())
                .map(|it| it.to_string_lossy())
                .collect();
            return Err(Error::WouldReplace {
                path: whole.to_owned(),
                reason: format!(
                    "it has other parts, which could share rows with the new ones: {}",
                    names.join(", ")
                ),
                remedy: Remedy::new(
                    "add {} to remove them, or name another file with {}",
                    [On("force"), Named("output")],
                ),
            });
        }
        Ok((outputs, StaleParts(stale)))
    }
}

impl StaleParts {
    pub fn remove(self) -> Result<()> {
        self.0.iter().try_for_each(|part| {
            Writing::Results.may_replace(part)?;
            fs::remove_file(part).map_err(Error::io("remove", part))
        })
    }
}

/// The files beside `whole` that are named like its parts, and are not among `known`, in order.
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
