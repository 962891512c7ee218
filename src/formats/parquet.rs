//! Columns as Apache Parquet, a bounded row group at a time.

use std::io::{self, Write};
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_schema::{Field as ArrowField, Schema as ArrowSchema, SchemaRef};
use parquet::arrow::arrow_writer::{ArrowRowGroupWriterFactory, compute_leaves};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ArrowSchemaConverter, encode_arrow_schema};
use parquet::basic::{Compression, Encoding};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::{ColumnPath, Type};

use super::kept::KeptForm;
use super::{KeptRows, Scale, Schema, Values, arrow, categories};
use crate::support::panics::catch_parquet_panic;

/// A row group ends at `GROUP_ROWS` rows, or at `GROUP_BYTES` bytes in memory.
const GROUP_ROWS: usize = 1 << 19;
const GROUP_BYTES: usize = 1 << 24;
/// The delta encoding is for values below this, since fastparquet misreads wider differences.
const DELTA_BELOW: u64 = 1 << 27;

pub(super) struct ParquetWriter<W: Write + Send> {
    file: SerializedFileWriter<W>,
    writers: ArrowRowGroupWriterFactory,
    schema: SchemaRef,
    /// The columns of each batch in the group in hand, and its size.
    group: Vec<Vec<ArrayRef>>,
    rows: usize,
    bytes: usize,
}

impl<W: Write + Send> ParquetWriter<W> {
    pub fn new(out: W, schema: &Schema) -> io::Result<Self> {
        let start = || {
            let (arrow, message) = describe(schema)?;
            let file =
                SerializedFileWriter::new(out, message.into(), properties(schema, &arrow).into())?;
            let schema = Arc::new(arrow);
            let writers = ArrowRowGroupWriterFactory::try_new(&file, Arc::clone(&schema))?;
            Ok(Self { file, writers, schema, group: Vec::new(), rows: 0, bytes: 0 })
        };
        catch_parquet_panic(start).map_err(to_io)
    }

    pub fn write(&mut self, arrays: Vec<ArrayRef>) -> io::Result<()> {
        let Some(rows) = arrays.last().map(|it| it.len()).filter(|&rows| rows > 0) else {
            return Ok(());
        };
        // A group has one dictionary for a column.
        let mut earlier = self.group.first().into_iter().flatten().zip(&arrays);
        let has_others = earlier.any(|(one, other)| categories::differ(one, other));
        if has_others || self.rows >= GROUP_ROWS || self.bytes >= GROUP_BYTES {
            catch_parquet_panic(|| self.write_group()).map_err(to_io)?;
        }
        self.rows += rows;
        self.bytes +=
            arrays.iter().filter_map(|it| it.to_data().get_slice_memory_size().ok()).sum::<usize>();
        self.group.push(arrays);
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<W> {
        if self.rows > 0 {
            catch_parquet_panic(|| self.write_group()).map_err(to_io)?;
        }
        self.file.into_inner().map_err(to_io)
    }

    fn write_group(&mut self) -> Result<()> {
        let (batches, leaves) = (std::mem::take(&mut self.group), self.file.schema_descr().clone());
        let writers = self.writers.create_column_writers(self.file.flushed_row_groups().len())?;
        let mut group = self.file.next_row_group()?;
        let mut first_leaf = 0;
        for (leaf, mut writer) in writers.into_iter().enumerate() {
            let column = leaves.get_column_root_idx(leaf);
            first_leaf =
                if column == leaves.get_column_root_idx(first_leaf) { first_leaf } else { leaf };
            let arrays = batches.iter().map(|batch| &batch[column]);
            if let Some(categories) = categories::of(&batches[0][column]) {
                categories::append(&categories, arrays, leaves.column(leaf), &mut group)?;
                continue;
            }
            for array in arrays {
                writer
                    .write(&compute_leaves(self.schema.field(column), array)?[leaf - first_leaf])?;
            }
            writer.close()?.append_to_row_group(&mut group)?;
        }
        (self.rows, self.bytes) = (0, 0);
        group.close().map(drop)
    }
}

/// The file's columns, as Arrow and as Parquet have them.
fn describe(schema: &Schema) -> Result<(ArrowSchema, Type)> {
    let arrays = arrow::arrays(schema, schema.columns.clone(), &KeptRows::default())
        .map_err(io::Error::other)?;
    let kept = match schema.kept.as_ref().map(|kept| &kept.form) {
        Some(KeptForm::Parquet(kept)) => Some(kept),
        _ => None,
    };
    let own = schema.own_columns().zip(arrays).map(|((name, values), array)| {
        ArrowField::new(name, array.data_type().clone(), arrow::is_nullable(values))
    });
    let (fields, keys) =
        kept.map(|kept| (kept.fields.clone(), kept.keys.clone())).unwrap_or_default();
    let arrow =
        ArrowSchema::new_with_metadata(fields.into_iter().chain(own).collect::<Vec<_>>(), keys);
    let mut fields =
        ArrowSchemaConverter::new().convert(&arrow)?.root_schema().get_fields().to_vec();
    // Parquet has types, such as UUID and JSON, that Arrow reads as their plain bytes.
    let given = kept.map_or(&[][..], |kept| kept.input.parquet_schema().root_schema().get_fields());
    for (field, given) in
        fields.iter_mut().zip(given).filter(|(field, given)| is_alike(field, given))
    {
        *field = Arc::clone(given);
    }
    Ok((arrow, Type::group_type_builder("answers").with_fields(fields).build()?))
}

/// Whether two types store the same bytes.
fn is_alike(one: &Type, other: &Type) -> bool {
    let repetition = |it: &Type| it.get_basic_info().repetition();
    repetition(one) == repetition(other)
        && match (one, other) {
            (Type::GroupType { fields, .. }, Type::GroupType { fields: others, .. }) => {
                fields.len() == others.len()
                    && fields.iter().zip(others).all(|(one, other)| is_alike(one, other))
            }
            (
                Type::PrimitiveType { physical_type: kind, type_length: len, .. },
                Type::PrimitiveType { physical_type, type_length, .. },
            ) => kind == physical_type && len.max(&0) == type_length.max(&0),
            _ => false,
        }
}

fn properties(schema: &Schema, arrow: &ArrowSchema) -> WriterProperties {
    let inherited = arrow.metadata.iter().map(|(key, value)| (key.clone(), value.clone()));
    // Time zones, durations and categories are no types of Parquet's, and stand in Arrow's key.
    let types = schema
        .kept
        .as_ref()
        .map(|_| (ARROW_SCHEMA_META_KEY.to_owned(), encode_arrow_schema(arrow)));
    let own = schema.metadata.iter().map(|(key, value)| (key.to_string(), value.clone()));
    let keys = inherited.chain(types).chain(own).map(|(key, value)| KeyValue::new(key, value));
    let mut properties = WriterProperties::builder()
        .set_key_value_metadata(Some(keys.collect()))
        .set_compression(Compression::SNAPPY)
        // The footer holds a page index until the end, so its memory would grow with the file.
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true);
    let has_positions = !schema.table.is_graph();
    // The leaves whose neighbouring values are close, and so pack well as differences.
    let delta_leaves = schema.own_columns().filter_map(|(name, values)| match values {
        Values::Nodes(_) if has_positions => Some(vec![name]),
        Values::Lists { items, .. } if has_positions && matches!(**items, Values::Nodes(_)) => {
            Some(vec![name, "list", "element"])
        }
        Values::Decimals(_, Scale { places: 0, largest: Some(..DELTA_BELOW), .. }) => {
            Some(vec![name])
        }
        _ => None,
    });
    for path in delta_leaves {
        let path = ColumnPath::new(path.into_iter().map(String::from).collect());
        properties = properties
            .set_column_dictionary_enabled(path.clone(), false)
            .set_column_encoding(path, Encoding::DELTA_BINARY_PACKED);
    }
    properties.build()
}

/// Unwraps an I/O error, so that a closed pipe or a damaged table is still known as one.
fn to_io(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => {
            cause.downcast().map_or_else(io::Error::other, |cause| *cause)
        }
        other => io::Error::other(other),
    }
}
