//! Answers as Apache Parquet, a bounded row group at a time.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::{Compression, Encoding};
use parquet::data_type::Int64Type;
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use super::Field;
use crate::{Cell, Result, Route, Table};

/// A row group ends at so many rows, or at so many positions of routes.
const GROUP_ROWS: usize = 1 << 19;
const GROUP_POSITIONS: usize = 1 << 20;

/// One column of the row group in hand, with Parquet's levels for nulls and lists.
#[derive(Default)]
struct Column {
    values: Vec<i64>,
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
}

pub(super) struct ParquetWriter<W: Write + Send> {
    file: SerializedFileWriter<W>,
    n: Column,
    k: Column,
    fields: Vec<(Field, Column)>,
}

impl<W: Write + Send> ParquetWriter<W> {
    pub fn new(out: W, table: &Table, fields: &[Field]) -> io::Result<Self> {
        let declare = |field: &Field| match field {
            Field::Distance => "optional int64 distance;",
            Field::Ways => "required int64 ways (INTEGER(64, false));",
            Field::Route => {
                "required group route (LIST) { repeated group list { required int64 element; } }"
            }
        };
        let declared: String = fields.iter().map(declare).collect();
        let schema =
            format!("message answers {{ required int64 n; required int64 k; {declared} }}");
        let rules = table.rules();
        let metadata = [
            ("hideseek.moves", rules.moves.to_string()),
            (
                "hideseek.ceiling",
                rules.ceiling.map_or("none".to_owned(), |ceiling| ceiling.to_string()),
            ),
            ("hideseek.max", table.max().to_string()),
        ];
        let properties = WriterProperties::builder()
            .set_key_value_metadata(Some(
                metadata.map(|(key, value)| KeyValue::new(key.to_owned(), value)).into(),
            ))
            .set_dictionary_enabled(false)
            .set_encoding(Encoding::DELTA_BINARY_PACKED)
            .set_compression(Compression::SNAPPY)
            // The footer holds a page index until the end, so its memory would grow with the file.
            .set_statistics_enabled(parquet::file::properties::EnabledStatistics::Chunk)
            .set_offset_index_disabled(true)
            .build();
        let schema = parse_message_type(&schema).map_err(to_io)?;
        let file = SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties))
            .map_err(to_io)?;
        let fields = fields.iter().map(|&field| (field, Column::default())).collect();
        Ok(Self { file, n: Column::default(), k: Column::default(), fields })
    }

    /// Adds the route of the row that is pushed next.
    pub fn push_route(&mut self, route: Route) -> Result<()> {
        let Some((_, column)) = self.fields.iter_mut().find(|(field, _)| *field == Field::Route)
        else {
            return Ok(());
        };
        let before = column.values.len();
        for position in route {
            column.values.push(position?.into());
        }
        let len = column.values.len() - before;
        // An empty list takes one level and no value.
        column.definitions.extend(std::iter::repeat_n(i16::from(len > 0), len.max(1)));
        column.repetitions.extend((0..len.max(1)).map(|index| i16::from(index > 0)));
        Ok(())
    }

    #[inline]
    pub fn push(&mut self, (n, k): (u32, u32), cell: Cell) -> io::Result<()> {
        self.n.values.push(n.into());
        self.k.values.push(k.into());
        let mut is_full = self.n.values.len() >= GROUP_ROWS;
        for (field, column) in &mut self.fields {
            match field {
                Field::Distance => {
                    column
                        .values
                        .extend(cell.is_reachable().then_some(cell.distance.cast_signed()));
                    column.definitions.push(cell.is_reachable().into());
                }
                Field::Ways => column.values.push(cell.ways.cast_signed()),
                Field::Route => is_full |= column.values.len() >= GROUP_POSITIONS,
            }
        }
        if is_full { self.write_group().map_err(to_io) } else { Ok(()) }
    }

    pub fn finish(mut self) -> io::Result<W> {
        if !self.n.values.is_empty() {
            self.write_group().map_err(to_io)?;
        }
        self.file.into_inner().map_err(to_io)
    }

    fn write_group(&mut self) -> Result<(), ParquetError> {
        let mut group = self.file.next_row_group()?;
        let fields = self.fields.iter_mut().map(|(_, column)| column);
        for Column { values, definitions, repetitions } in
            [&mut self.n, &mut self.k].into_iter().chain(fields)
        {
            let Some(mut writer) = group.next_column()? else { break };
            let [defined, repeated] = [&*definitions, &*repetitions]
                .map(|levels| (!levels.is_empty()).then_some(&levels[..]));
            writer.typed::<Int64Type>().write_batch(values, defined, repeated)?;
            writer.close()?;
            values.clear();
            definitions.clear();
            repetitions.clear();
        }
        group.close().map(drop)
    }
}

/// Unwraps an I/O error, so that a closed pipe is still known as one.
fn to_io(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => {
            cause.downcast().map_or_else(io::Error::other, |cause| *cause)
        }
        other => io::Error::other(other),
    }
}
