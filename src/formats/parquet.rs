//! Answers as Apache Parquet, a bounded row group at a time.

use std::io::{self, Write};

use parquet::arrow::{ARROW_SCHEMA_META_KEY, encode_arrow_schema, parquet_to_arrow_schema};
use parquet::basic::{Compression, Encoding, Type as Physical};
use parquet::data_type::{
    BoolType, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType, Int32Type,
    Int64Type, Int96Type,
};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::{ColumnPath, SchemaDescriptor, Type};

use super::kept::KeptForm;
use super::values::{Kind, Values, write_levels};
use super::{Batch, Column, Field, Schema};
use crate::Table;
use crate::support::leaves::{Leaf, Source, guarded};

/// A row group ends at so many rows, or at so many positions of routes.
const GROUP_ROWS: usize = 1 << 19;
const GROUP_POSITIONS: usize = 1 << 20;
/// How many rows of a kept column are copied at a time.
const COPY_ROWS: u64 = 1 << 12;
/// The delta encoding is for values below this, since fastparquet misreads wider differences.
const DELTA_BELOW: u64 = 1 << 27;

/// Copies the rows with these rising numbers from a column of the input.
type Copier = Box<dyn FnMut(&[u64], &mut SerializedColumnWriter) -> Result<()> + Send>;

pub(super) struct ParquetWriter<W: Write + Send> {
    file: SerializedFileWriter<W>,
    table: Table,
    /// The rows of the group in hand.
    rows: usize,
    /// The group's pairs, unless there are `copiers`, and else the numbers of its rows in the input.
    pair: [Values; 2],
    copiers: Vec<Copier>,
    row_numbers: Vec<u64>,
    columns: Vec<(Column, Values)>,
}

impl<W: Write + Send> ParquetWriter<W> {
    pub fn new(out: W, schema: &Schema) -> io::Result<Self> {
        let source = match schema.kept.as_ref().map(|kept| &kept.form) {
            Some(KeptForm::Parquet(source)) => Some(source),
            _ => None,
        };
        let (message, properties) = describe(schema, source).map_err(to_io)?;
        let leaves = source
            .into_iter()
            .flat_map(|source| (0..source.schema().num_columns()).map(|leaf| copier(source, leaf)));
        Ok(Self {
            file: SerializedFileWriter::new(out, message.into(), properties.into())
                .map_err(to_io)?,
            rows: 0,
            table: schema.table.clone(),
            pair: [Kind::Node; 2].map(Values::new),
            copiers: leaves.collect(),
            row_numbers: Vec::new(),
            columns: schema.columns.iter().map(|&it| (it, Values::new(Kind::of(it)))).collect(),
        })
    }

    pub fn write(&mut self, batch: &Batch) -> io::Result<()> {
        for (row, (&(n, k), cell)) in batch.pairs.iter().zip(&batch.cells).enumerate() {
            if let Some(&number) = batch.kept.get(row).first_chunk() {
                self.row_numbers.push(u64::from_ne_bytes(number));
            } else {
                self.pair[0].push(n.into());
                self.pair[1].push(k.into());
            }
            self.rows += 1;
            let mut is_full = self.rows >= GROUP_ROWS;
            for (column, values) in &mut self.columns {
                match column {
                    Column::Field(Field::Distance) => {
                        values.push_optional(cell.is_reachable().then_some(cell.distance))
                    }
                    Column::Field(Field::Ways) => values.push(cell.ways),
                    Column::Field(Field::Route) => values.push_list(batch.routes.get(row)),
                    Column::Field(Field::Moves) => values.push_list(batch.moves.get(row)),
                    Column::Verdict => values.push(batch.grade(row).verdict as u64),
                    Column::Cost => {
                        values.push_optional(batch.grade(row).cost.map(narrow).transpose()?)
                    }
                    Column::Step => values.push_optional(batch.grade(row).step),
                }
                is_full |= values.len() >= GROUP_POSITIONS;
            }
            if is_full {
                self.write_group().map_err(to_io)?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<W> {
        if self.rows > 0 {
            self.write_group().map_err(to_io)?;
        }
        self.file.into_inner().map_err(to_io)
    }

    fn write_group(&mut self) -> Result<()> {
        let mut group = self.file.next_row_group()?;
        let pair = if self.copiers.is_empty() { &mut self.pair[..] } else { &mut [] };
        let mut copiers = self.copiers.iter_mut();
        let mut own = pair.iter_mut().chain(self.columns.iter_mut().map(|(_, column)| column));
        while let Some(mut writer) = group.next_column()? {
            if let Some(copy) = copiers.next() {
                guarded(|| copy(&self.row_numbers, &mut writer))?;
            } else if let Some(column) = own.next() {
                column.write(&self.table, &mut writer)?;
            }
            writer.close()?;
        }
        self.rows = 0;
        self.row_numbers.clear();
        group.close().map(drop)
    }
}

/// A distance always fits, but a route that goes round and round may cost any amount.
fn narrow(cost: u128) -> io::Result<u64> {
    let too_large = |_| io::Error::other("a route's cost passes 64 bits, and needs a text format");
    i64::try_from(cost).map(i64::cast_unsigned).map_err(too_large)
}

/// The file's columns, and how they are written.
fn describe(schema: &Schema, source: Option<&Source>) -> Result<(Type, WriterProperties)> {
    let (mut declared, mut deltas) = (String::new(), Vec::new());
    let table = &schema.table;
    for name in schema.pair_names().into_iter().filter(|_| source.is_none()) {
        declared += &format!("required {};", Kind::Node.declare(table, name));
        deltas.extend((!table.is_graph()).then(|| vec![name]));
    }
    for (&column, name) in schema.columns.iter().zip(schema.column_names()) {
        let typed = |name| Kind::of(column).declare(table, name);
        declared += &match column {
            Column::Field(Field::Distance) => {
                let is_narrow = schema.largest_distance < DELTA_BELOW && table.decimals() == 0;
                deltas.extend(is_narrow.then(|| vec![name]));
                format!("optional {};", typed(name))
            }
            Column::Cost | Column::Step => format!("optional {};", typed(name)),
            Column::Field(Field::Ways) | Column::Verdict => format!("required {};", typed(name)),
            Column::Field(list) => {
                let has_positions = list == Field::Route && !table.is_graph();
                deltas.extend(has_positions.then(|| vec![name, "list", "element"]));
                let element = typed("element");
                format!(
                    "required group {name} (LIST) {{ repeated group list {{ required {element}; }} }}"
                )
            }
        };
    }
    let own = parse_message_type(&format!("message answers {{ {declared} }}"))?;
    let kept = source.map_or(&[][..], |source| source.schema().root_schema().get_fields());
    let message =
        Type::group_type_builder("answers").with_fields([kept, own.get_fields()].concat());

    let inherited = source.map(|source| guarded(|| inherited_keys(source, own))).transpose()?;
    let metadata =
        schema.metadata.iter().map(|(key, value)| KeyValue::new(key.to_string(), value.clone()));
    let mut properties = WriterProperties::builder()
        .set_key_value_metadata(Some(inherited.into_iter().flatten().chain(metadata).collect()))
        .set_compression(Compression::SNAPPY)
        // The footer holds a page index until the end, so its memory would grow with the file.
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true);
    for path in deltas {
        let path = ColumnPath::new(path.into_iter().map(String::from).collect());
        properties = properties
            .set_column_dictionary_enabled(path.clone(), false)
            .set_column_encoding(path, Encoding::DELTA_BINARY_PACKED);
    }
    Ok((message.build()?, properties.build()))
}

/// The input's metadata, as far as it holds with our `own` columns added.
fn inherited_keys(source: &Source, own: Type) -> Result<Vec<KeyValue>> {
    let given = source.metadata.key_value_metadata();
    // Other keys, such as Spark's, list all columns, and would hide the new ones.
    let keys = given.into_iter().flatten().filter_map(|it| match &*it.key {
        "pandas" => Some(KeyValue::new(it.key.clone(), with_text_labels(it.value.as_ref()?)?)),
        "geo" => Some(it.clone()),
        _ => None,
    });
    let mut keys: Vec<KeyValue> = keys.collect();
    // Time zones, durations and categories are no types of Parquet's, and stand in Arrow's key.
    // That holds the other keys once more.
    let mut all = parquet_to_arrow_schema(source.schema(), given)?;
    let own = parquet_to_arrow_schema(&SchemaDescriptor::new(own.into()), None)?;
    all.fields = all.fields.iter().chain(own.fields.iter()).cloned().collect();
    for KeyValue { key, value } in keys.iter().cloned() {
        all.metadata.insert(key, value.unwrap_or_default());
    }
    keys.push(KeyValue::new(ARROW_SCHEMA_META_KEY.to_owned(), encode_arrow_schema(&all)));
    Ok(keys)
}

/// pandas' key without the type of the columns' labels, such as integers, which ours do not have.
fn with_text_labels(pandas: &str) -> Option<String> {
    let mut pandas: serde_json::Value = serde_json::from_str(pandas).ok()?;
    pandas.as_object_mut()?.insert("column_indexes".into(), serde_json::json!([]));
    Some(pandas.to_string())
}

fn copier(source: &Source, leaf: usize) -> Copier {
    fn typed<T: DataType>(source: &Source, leaf: usize) -> Copier {
        let (mut leaf, mut next) = (Leaf::<T>::new(source, leaf), 1);
        Box::new(move |numbers, writer| {
            for run in numbers.chunk_by(|number, after| number + 1 == *after) {
                for (end, is_kept) in [(run[0], false), (run[0] + run.len() as u64, true)] {
                    while next < end {
                        let (rows, mut levels) = leaf.read((end - next).min(COPY_ROWS) as usize)?;
                        next += rows as u64;
                        if is_kept {
                            write_levels::<T>(&mut levels, writer)?;
                        }
                    }
                }
            }
            Ok(())
        })
    }
    let typed = match source.schema().column(leaf).physical_type() {
        Physical::BOOLEAN => typed::<BoolType>,
        Physical::INT32 => typed::<Int32Type>,
        Physical::INT64 => typed::<Int64Type>,
        Physical::INT96 => typed::<Int96Type>,
        Physical::FLOAT => typed::<FloatType>,
        Physical::DOUBLE => typed::<DoubleType>,
        Physical::BYTE_ARRAY => typed::<ByteArrayType>,
        Physical::FIXED_LEN_BYTE_ARRAY => typed::<FixedLenByteArrayType>,
    };
    typed(source, leaf)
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

#[cfg(test)]
mod tests {
    #[test]
    fn pandas_keeps_its_index_and_forgets_the_type_of_its_labels() {
        let given = r#"{"column_indexes":[{"numpy_type":"int64"}],"index_columns":["id"]}"#;
        let kept = r#"{"column_indexes":[],"index_columns":["id"]}"#;
        assert_eq!(super::with_text_labels(given).unwrap(), kept);
    }
}
