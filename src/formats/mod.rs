//! The formats that answers are written in. Lookups, exports and samples share them.

mod digits;
mod npy;
mod parquet;
mod rows;
mod text;

use std::fmt;
use std::path::Path;

pub(crate) use npy::Matrix;
pub(crate) use rows::{Encoder, RowWriter, Rows};

use crate::{Choice, Error, Result, Setting, Table};

/// A part of an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// The least total cost.
    Distance,
    /// How many move sequences cost that much.
    Ways,
    /// The positions of one fastest route.
    Route,
}

impl Choice for Field {
    const ALL: &[(&str, Self)] =
        &[("distance", Self::Distance), ("ways", Self::Ways), ("route", Self::Route)];
}

impl Field {
    /// The fields to write: those asked for, or else the distance and any ways that the table has.
    pub(crate) fn choose(asked: &[Self], table: &Table) -> Result<Vec<Self>> {
        if let Some(index) = (1..asked.len()).find(|&index| asked[..index].contains(&asked[index]))
        {
            return Err(Error::invalid(format!("the fields name {} twice", asked[index])));
        }
        if asked.contains(&Self::Ways) {
            table.require_counts()?;
        }
        Ok(match asked {
            [] if table.has_counts() => vec![Self::Distance, Self::Ways],
            [] => vec![Self::Distance],
            asked => asked.to_vec(),
        })
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A file format for answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// A line for each field, as a contest judge expects.
    Judge,
    /// Comma-separated values, with a header.
    #[default]
    Csv,
    /// Tab-separated values, with a header.
    Tsv,
    /// A JSON object on each line.
    Jsonl,
    /// Apache Parquet, with the rules in its metadata.
    Parquet,
    /// One field as a NumPy matrix, for an [`Export`](crate::Export) only.
    Npy,
}

impl Choice for Format {
    const ALL: &[(&str, Self)] = &[
        ("judge", Self::Judge),
        ("csv", Self::Csv),
        ("tsv", Self::Tsv),
        ("jsonl", Self::Jsonl),
        ("parquet", Self::Parquet),
        ("npy", Self::Npy),
    ];
}

impl Format {
    /// The format that a file's extension names. An extension that promises a format which is not
    /// written here, such as `.xlsx`, is an error; any other gives `None`.
    pub fn of_path(path: &Path) -> Result<Option<Self>> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        Ok(Some(match &*extension {
            "csv" => Self::Csv,
            "tsv" | "tab" => Self::Tsv,
            "jsonl" | "ndjson" => Self::Jsonl,
            "parquet" | "pq" => Self::Parquet,
            "npy" => Self::Npy,
            "json" | "xls" | "xlsx" | "ods" | "npz" | "arrow" | "feather" | "h5" | "db"
            | "sqlite" | "png" | "gz" | "bz2" | "xz" | "zst" | "zip" => {
                return Err(Error::advised(
                    format!("cannot write answers as .{extension}"),
                    "use .csv, .tsv, .jsonl or .parquet, or give {}",
                    [Setting::Named("format")],
                ));
            }
            _ => return Ok(None),
        }))
    }
}
