//! Results as named, typed [`Column`]s, and the file formats that those are written in.
//!
//! A writer looks only at the type of each column, and spells the names of nodes. `answers` and
//! `datasets` make the columns.

#[cfg(feature = "parquet")]
mod arrow;
#[cfg(feature = "parquet")]
mod categories;
mod cells;
mod columns;
mod digits;
mod field;
mod kept;
#[cfg(feature = "parquet")]
mod kept_parquet;
mod lists;
mod npy;
#[cfg(feature = "parquet")]
mod parquet;
mod schema;
mod style;
#[cfg(test)]
mod tests;
mod text;
mod writer;

use std::path::Path;

pub(crate) use cells::is_plain_cell;
pub use columns::{Column, Scale, Values};
pub use field::Field;
pub(crate) use kept::{Kept, KeptRows};
pub(crate) use lists::Lists;
pub use npy::Element;
pub(crate) use schema::{Encoded, Schema};
pub(crate) use text::Printer;
pub(crate) use writer::Writer;

use crate::error::{Error, Result, Setting};
use crate::support::choice::Choice;

/// A file format for answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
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
    /// Apache Parquet, with the rules or the graph's size in its metadata.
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

/// The extensions that promise a format which is not written here.
const FOREIGN: &str = "
    json geojson xml yaml yml toml html htm md tex sql pdf rtf doc docx odt
    xls xlsx xlsm xlsb ods numbers
    npz pkl pickle joblib pt pth safetensors tfrecord mat mtx mm jld jld2 rds rda rdata
    dta sav por sas7bdat xpt arff h5 hdf hdf5 h5ad loom nc nc4 fits zarr
    omx zmx tntp gpkg shp fgb kml kmz gpx osm pbf
    arrow arrows ipc feather orc avro pb msgpack cbor bson db sqlite sqlite3 duckdb dbf mdb accdb
    table gr graph graphml gml gexf dot gv net
    png jpg jpeg gif bmp tif tiff webp svg eps
    gz tgz bz2 xz zst zstd lz4 lzma br zip 7z rar tar";

impl Format {
    /// Fails unless the format has named columns, which a `result` such as "loads" needs.
    pub(crate) fn require_named_columns(self, result: &str) -> Result<()> {
        if !matches!(self, Self::Judge | Self::Npy) {
            return Ok(());
        }
        let cause = format!("{result} cannot be written as {}", self.name());
        let advice = "choose csv, tsv, jsonl or parquet with {}";
        Err(Error::advised(cause, advice, [Setting::Named("format")]))
    }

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
            other if FOREIGN.split_whitespace().any(|foreign| foreign == other) => {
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
