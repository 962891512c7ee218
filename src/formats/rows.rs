//! Writes rows of answers. Worker threads encode them, and one writer puts them in order.

use std::io::{self, Write};
use std::path::PathBuf;

use super::digits::push_number;
use super::parquet::ParquetWriter;
use super::text::Style;
use super::{Field, Format};
use crate::{Cell, Error, Output, Progress, Result, Setting, Table};

/// Text with routes in it is passed on whenever this much has gathered.
const STREAM_BYTES: usize = 1 << 16;
/// About how long a row of CSV is.
const ROW_BYTES: usize = 24;

/// Some rows, as far encoded as a worker can take them in bounded memory.
pub(crate) enum Rows {
    Text(Vec<u8>),
    /// Parquet packs whole columns, and routes are too long to hold, so the writer does both.
    Answers(Vec<((u32, u32), Cell)>),
}

/// Which fields of a table to write, and in what format.
pub(crate) struct Encoder<'a> {
    pub table: &'a Table,
    fields: Vec<Field>,
    /// `None` for Parquet.
    style: Option<Style>,
}

impl<'a> Encoder<'a> {
    pub fn new(table: &'a Table, format: Format, fields: &[Field]) -> Result<Self> {
        if format == Format::Npy {
            return Err(Error::advised(
                "an .npy file is a matrix of N by K",
                "{} writes one; use .parquet or .csv for a list of pairs",
                [Setting::Job("export")],
            ));
        }
        Ok(Self { table, fields: Field::choose(fields, table)?, style: Style::of(format) })
    }

    pub fn has_routes(&self) -> bool {
        self.fields.contains(&Field::Route)
    }

    /// Room for `count` rows.
    pub fn rows(&self, count: usize) -> Rows {
        match self.style {
            Some(_) if !self.has_routes() => Rows::Text(Vec::with_capacity(count * ROW_BYTES)),
            _ => Rows::Answers(Vec::with_capacity(count)),
        }
    }

    #[inline]
    pub fn extend(&self, rows: &mut Rows, pairs: &[(u32, u32)], cells: &[Cell]) {
        match (rows, self.style) {
            (Rows::Text(text), Some(style)) => style.push_rows(text, &self.fields, pairs, cells),
            (Rows::Answers(answers), _) => {
                answers.extend(pairs.iter().copied().zip(cells.iter().copied()))
            }
            (Rows::Text(_), None) => unreachable!("only a text format makes rows of text"),
        }
    }

    /// Looks `pairs` up, and encodes their rows.
    pub fn look_up(&self, pairs: &[(u32, u32)]) -> Result<Rows> {
        let mut rows = self.rows(pairs.len());
        self.table.steady(|| {
            self.table.for_each_batch(pairs, |pairs, cells| self.extend(&mut rows, pairs, cells))
        })?;
        Ok(rows)
    }

    /// The size of a file of `count` rows that are like those of `sample`.
    pub fn estimate(&self, sample: &[(u32, u32)], count: u64) -> Result<u64> {
        let size = |pairs| -> Result<u64> {
            let mut writer = RowWriter::over(self, io::sink(), "the estimate".into(), u64::MAX)?;
            writer.write(self.look_up(pairs)?, &())?;
            Ok(writer.finish()?.bytes)
        };
        let empty = size(&[])?;
        let per_row = size(sample)?.saturating_sub(empty) as f64 / sample.len().max(1) as f64;
        Ok(empty.saturating_add((per_row * count as f64) as u64))
    }
}

/// Counts the bytes that pass, and fails where an estimate was too low.
pub(crate) struct Metered<W> {
    pub inner: W,
    bytes: u64,
    size_limit: u64,
}

impl<W: Write> Write for Metered<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.bytes + bytes.len() as u64 > self.size_limit {
            return Err(io::Error::new(
                io::ErrorKind::FileTooLarge,
                "it would pass the size limit",
            ));
        }
        self.inner.write(bytes).inspect(|&written| self.bytes += written as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

pub(crate) struct RowWriter<'a, W: Write + Send = Output> {
    encoder: &'a Encoder<'a>,
    path: PathBuf,
    sink: Sink<W>,
}

enum Sink<W: Write + Send> {
    Text(Style, Metered<W>),
    Parquet(Box<ParquetWriter<Metered<W>>>),
}

impl<'a> RowWriter<'a> {
    pub fn new(encoder: &'a Encoder<'a>, output: Output, size_limit: u64) -> Result<Self> {
        let path = output.path().to_owned();
        Self::over(encoder, output, path, size_limit)
    }

    /// Ends the file, and returns its output for committing.
    pub fn into_output(self) -> Result<Output> {
        Ok(self.finish()?.inner)
    }
}

impl<'a, W: Write + Send> RowWriter<'a, W> {
    fn over(encoder: &'a Encoder<'a>, inner: W, path: PathBuf, size_limit: u64) -> Result<Self> {
        let mut out = Metered { inner, bytes: 0, size_limit };
        let sink = match encoder.style {
            Some(style) => {
                out.write_all(&style.header(&encoder.fields)).map(|()| Sink::Text(style, out))
            }
            None => ParquetWriter::new(out, encoder.table, &encoder.fields)
                .map(Box::new)
                .map(Sink::Parquet),
        };
        Ok(Self { encoder, sink: sink.map_err(Error::io("write", &path))?, path })
    }

    /// Writes `rows` through, so that a program which waits for an answer gets it.
    pub fn write(&mut self, rows: Rows, progress: &dyn Progress) -> Result<()> {
        let Encoder { table, fields, .. } = self.encoder;
        let failed = Error::io("write", &self.path);
        match (&mut self.sink, rows) {
            (Sink::Text(_, out), Rows::Text(text)) => {
                out.write_all(&text).and_then(|()| out.flush()).map_err(failed)
            }
            (Sink::Text(style, out), Rows::Answers(answers)) => {
                let mut text = Vec::new();
                for ((n, k), answer) in answers {
                    style.push_row(&mut text, fields, (n, k), answer, |text, joiner| {
                        for position in table.route(n, k)? {
                            if text.len() >= STREAM_BYTES {
                                out.write_all(text).map_err(&failed)?;
                                text.clear();
                                progress.step(0)?;
                            }
                            push_number(text, position?.into(), joiner);
                        }
                        text.truncate(text.len() - usize::from(answer.is_reachable()));
                        Ok(())
                    })?;
                }
                out.write_all(&text).and_then(|()| out.flush()).map_err(failed)
            }
            (Sink::Parquet(parquet), Rows::Answers(answers)) => {
                answers.into_iter().try_for_each(|((n, k), answer)| {
                    if self.encoder.has_routes() {
                        parquet.push_route(table.route(n, k)?)?;
                        progress.step(0)?;
                    }
                    parquet.push((n, k), answer).map_err(&failed)
                })
            }
            (Sink::Parquet(_), Rows::Text(_)) => {
                unreachable!("only a text format makes rows of text")
            }
        }
    }

    fn finish(self) -> Result<Metered<W>> {
        match self.sink {
            Sink::Text(_, out) => Ok(out),
            Sink::Parquet(parquet) => parquet.finish().map_err(Error::io("write", &self.path)),
        }
    }
}
