//! Writes a result to a file. Worker threads encode its rows, and one writer puts them in order.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[cfg(feature = "parquet")]
use super::parquet::ParquetWriter;
use super::style::Style;
use super::text::Printer;
use super::{Column, Encoded, KeptRows, Schema};
use crate::error::{Error, Limit, Remedy, Result, Setting};
use crate::output::Output;

impl Schema {
    /// What stands between cells, if the format has those.
    pub fn separator(&self) -> Option<u8> {
        if let Some(Style::Separated(separator)) = Style::of(self) { Some(separator) } else { None }
    }

    /// Encodes rows whose columns are like the schema's.
    pub fn encode(&self, columns: Vec<Column>, kept: &KeptRows) -> Result<Encoded> {
        let Some(mut printer) = Printer::new(self, kept, Column::rows(&columns), 0) else {
            #[cfg(feature = "parquet")]
            return super::arrow::arrays(self, columns, kept).map(Encoded::Columns);
            #[cfg(not(feature = "parquet"))]
            return Err(Error::no_parquet());
        };
        printer.push(&columns)?;
        Ok(printer.finish())
    }
}

/// Counts the bytes that pass, and fails where an estimate was too low.
struct SizeLimited {
    inner: Output,
    bytes: u64,
    limit: Limit,
}

impl Write for SizeLimited {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let need = self.bytes + bytes.len() as u64;
        let remedy = |_| Remedy::new("raise {}", [Setting::Named("size_limit")]);
        self.limit.admit("the rows so far", need, remedy).map_err(io::Error::other)?;
        self.inner.write(bytes).inspect(|&written| self.bytes += written as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

pub(crate) struct Writer<'a> {
    schema: &'a Schema,
    path: PathBuf,
    encoding: Encoding,
}

enum Encoding {
    Text(SizeLimited),
    #[cfg(feature = "parquet")]
    Parquet(Box<ParquetWriter<SizeLimited>>),
}

impl<'a> Writer<'a> {
    pub fn new(schema: &'a Schema, output: Output, size_limit: u64) -> Result<Self> {
        let path = output.path().to_owned();
        let mut out = SizeLimited { inner: output, bytes: 0, limit: Limit::Size(size_limit) };
        let encoding = match Style::of(schema) {
            Some(style) => out.write_all(&style.header(schema)).map(|()| Encoding::Text(out)),
            #[cfg(feature = "parquet")]
            None => ParquetWriter::new(out, schema).map(Box::new).map(Encoding::Parquet),
            #[cfg(not(feature = "parquet"))]
            None => return Err(Error::no_parquet()),
        };
        Ok(Self { schema, encoding: encoding.map_err(failed(&path))?, path })
    }

    /// Writes text through, so that a program which waits for an answer gets it.
    pub fn write(&mut self, rows: Encoded) -> Result<()> {
        match (&mut self.encoding, rows) {
            (Encoding::Text(out), Encoded::Text(text)) => {
                let written = out.write_all(&text).and_then(|()| out.flush());
                self.schema.spare.give(text);
                written
            }
            #[cfg(feature = "parquet")]
            (Encoding::Parquet(parquet), Encoded::Columns(arrays)) => parquet.write(arrays),
            #[cfg(feature = "parquet")]
            _ => unreachable!("one schema encodes the rows and writes them"),
        }
        .map_err(failed(&self.path))
    }

    /// Ends the file, and returns what it was written to and its size.
    pub fn finish(self) -> Result<(Output, u64)> {
        match self.encoding {
            Encoding::Text(out) => Ok(out),
            #[cfg(feature = "parquet")]
            Encoding::Parquet(parquet) => parquet.finish().map_err(failed(&self.path)),
        }
        .map(|out| (out.inner, out.bytes))
    }
}

fn failed(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| error.downcast().unwrap_or_else(Error::io("write", path))
}
