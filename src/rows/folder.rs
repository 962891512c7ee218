//! Reads a folder of Parquet files as one table, the way Spark and Dask write one. Rows are
//! numbered through all the files.

use std::fs;
use std::path::{Path, PathBuf};

use super::chunks::Chunks;
use super::columns::RowOptions;
use super::dialect::{Dialect, RowFormat};
use super::input::{Input, Opened};
use super::partitions::Partitions;
use super::{outdated, parquet};
use crate::error::{Error, Result};

/// The files in `folder` and in its partitions, such as `year=2024`. `part.9` comes before `part.10`.
pub(super) fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    outdated::refuse_logged_table(folder)?;
    let failed = Error::io("read", folder);
    let entries = fs::read_dir(folder).map_err(&failed)?.map(|entry| Ok(entry?.file_name()));
    let mut names = entries.collect::<Result<Vec<_>, _>>().map_err(&failed)?;
    names.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    let mut files = Vec::new();
    for name in names {
        let path = folder.join(&name);
        outdated::refuse_marker(folder, &name.to_string_lossy())?;
        match name.as_encoded_bytes() {
            [b'.', ..] => {}
            name if name.contains(&b'=') && path.is_dir() => files.extend(self::files(&path)?),
            [b'_', ..] => {}
            _ if path.is_file() => files.push(path),
            _ => return Err(refused(&path, NOT_PARQUET)),
        }
    }
    Ok(files)
}

const NOT_PARQUET: &str = "is not Parquet, and a folder must hold nothing else";

fn refused(path: &Path, cause: &str) -> Error {
    Error::BadGraph(format!("{} {cause}", path.display()))
}

/// Refuses a `file` because the column that its folder is partitioned by is not in the file.
fn partitioned(file: &Path, reason: &str) -> Error {
    let cause = "lacks what its folder is partitioned by, so save without partitions to use that";
    refused(file, &format!("{cause}; {reason}"))
}

/// The dialect of the first file, and the chunks of all `files`. Each file is opened when its turn
/// comes, and must have the columns of the first.
pub(super) fn open(
    name: String,
    files: Vec<PathBuf>,
    wanted: &RowOptions,
) -> Result<(Dialect, Chunks)> {
    let partitions = Partitions::of_edges(Path::new(&name), &files, wanted);
    let (mut files, wanted) = (files.into_iter(), wanted.clone());
    let first = files.next().ok_or_else(|| refused(Path::new(&name), "holds no Parquet file"))?;
    // The column that a folder is partitioned by is in none of its files. The other columns have
    // therefore moved, and must not be chosen by number.
    let is_partitioned = first.parent().is_some_and(|folder| folder != Path::new(&name));
    let mut asked = wanted.columns.iter().flatten().chain(wanted.further.iter().flatten());
    let is_by_place = asked.any(|column| column.trim().parse::<u32>().is_ok());
    let (dialect, mut chunks) = match open_file(&first, &wanted, &partitions) {
        Err(Error::BadQuery { reason, .. }) if is_partitioned && !wanted.are_edges => {
            Err(partitioned(&first, &reason))
        }
        Ok(_) if is_partitioned && is_by_place => Err(partitioned(&first, "name the columns")),
        opened => opened,
    }?;
    let (first_dialect, mut rows) = (dialect.clone(), 0);
    let next = move || loop {
        if let Some(mut chunk) = chunks.next().transpose()? {
            chunk.line = rows + 1;
            rows += chunk.stored.0.as_ref().map_or(0, |batch| batch.num_rows() as u64);
            return Ok(Some(chunk));
        }
        let Some(file) = files.next() else { return Ok(None) };
        let (own, own_chunks) = open_file(&file, &wanted, &partitions)?;
        // A chosen cell is read as text, so its type may differ between files. Whole rows are
        // written into one output file, so their types must agree too.
        let is_alike = match (&own.form, &first_dialect.form) {
            (RowFormat::Parquet((own, _)), RowFormat::Parquet((first_dialect, _)))
                if wanted.whole_rows =>
            {
                own.schema().fields() == first_dialect.schema().fields()
            }
            _ => own.columns.names == first_dialect.columns.names,
        };
        if !is_alike {
            return Err(refused(&file, &format!("has other columns than {}", first.display())));
        }
        chunks = own_chunks;
    };
    Ok((Dialect { name, ..dialect }, Chunks::new(next)))
}

fn open_file(
    path: &Path,
    wanted: &RowOptions,
    partitions: &Partitions,
) -> Result<(Dialect, Chunks)> {
    match Input::open(path)?.opened(wanted.dialect)? {
        Opened::Parquet(name, file) => parquet::open(name, file, wanted, partitions.of_file(path)),
        _ => Err(refused(path, NOT_PARQUET)),
    }
}
