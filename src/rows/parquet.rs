//! Reads a Parquet file through Arrow. The values of the chosen columns are *spelled* as text, so
//! that the rules for cells are the same as in any other format.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::Path;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{
    Array, ArrayRef, ArrowPrimitiveType, GenericListArray, OffsetSizeTrait, RecordBatch,
    StringArray, new_empty_array,
};
use arrow_schema::DataType;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReaderBuilder};
use parquet::basic::Compression::{BROTLI, LZ4, LZ4_RAW, LZO};
use parquet::errors::ParquetError;

use super::batch::{Batcher, RowBatch};
use super::cell::{ChosenCell, trim};
use super::chunks::{Chunk, Chunks, ParquetRows};
use super::columns::RowOptions;
use super::dialect::{Dialect, RowFormat};
use super::fault::Fault;
use super::number::{DecimalMark, Number, digits};
use super::partitions::Partition;
use crate::error::{Error, Result, quoted};
use crate::graph::Decimal;
use crate::support::panics::{catch_parquet_panic, damaged};

/// The most rows in a chunk.
const CHUNK_ROWS: i64 = 1 << 13;
/// About the most bytes in a chunk. Wide rows reach this limit before [`CHUNK_ROWS`].
const CHUNK_BYTES: i64 = 1 << 22;
const ROUNDED: &str = "a node's id is so large that its float has rounded it; save ids as integers";

/// The dialect and the chunks of one file. Each of the `partitions` becomes a column after the
/// file's own, unless the file has a column of that name.
pub(super) fn open(
    name: String,
    file: File,
    wanted: &RowOptions,
    mut partitions: Vec<Partition>,
) -> Result<(Dialect, Chunks)> {
    let path = name.clone();
    let failed = move |error| Error::io("read", Path::new(&path))(io::Error::other(error));
    let (metadata, bytes) = catch_parquet_panic(|| load(&file)).map_err(&failed)?;
    let fields = metadata.schema().fields();
    partitions.retain(|partition| fields.find(&partition.name).is_none());
    let names = fields.iter().map(|field| field.name()).chain(partitions.iter().map(|it| &it.name));
    let names: Vec<&[u8]> = names.map(|name| trim(name.as_bytes())).collect();
    let refused = |fault: Fault| fault.at(&name, "row", 1);
    let columns = wanted.among(&names).map_err(refused)?;
    for (role, &column) in columns.chosen.iter().enumerate() {
        let Some(kind) = fields.get(column).map(|field| field.data_type()) else { continue };
        let is_spelled =
            catch_parquet_panic(|| Ok(speller(&new_empty_array(kind), false).is_some()));
        if !is_spelled.map_err(&failed)?
            || role < 2 && (kind.is_nested() || *kind == DataType::Boolean)
        {
            let reason =
                format!("the column {} holds neither numbers nor text", quoted(names[column]));
            return Err(refused(format!("{reason}, but {kind}").into()));
        }
    }
    let is_read = |column: &usize| wanted.whole_rows || columns.chosen.contains(column);
    let mask = ProjectionMask::roots(metadata.parquet_schema(), (0..fields.len()).filter(is_read));
    let placed = (fields.len()..).zip(partitions);
    let partitions = Vec::from_iter(placed.filter(|(column, _)| is_read(column)).map(|it| it.1));
    let dialect =
        Dialect::new(&name, wanted, RowFormat::Parquet((metadata.clone(), bytes)), columns);

    let rows = metadata.metadata().file_metadata().num_rows().cast_unsigned();
    // For reports of progress, the file's bytes are spread evenly over its rows.
    let bytes_up_to =
        move |row: u64| (u128::from(bytes) * u128::from(row) / u128::from(rows)) as u64;
    // A reader for each row group keeps a column's categories as the file has them.
    let mut batches = (0..metadata.metadata().num_row_groups()).flat_map(move |index| {
        let group = metadata.metadata().row_group(index);
        let row_bytes = group.total_byte_size() / group.num_rows().max(1);
        let reader = file.try_clone().map_err(ParquetError::from).and_then(|file| {
            ParquetRecordBatchReaderBuilder::new_with_metadata(file, metadata.clone())
                .with_row_groups(vec![index])
                .with_projection(mask.clone())
                .with_batch_size((CHUNK_BYTES / row_bytes.max(1)).clamp(1, CHUNK_ROWS) as usize)
                .build()
        });
        let (reader, error) = reader.map_or_else(|it| (None, Some(Err(it))), |it| (Some(it), None));
        reader.into_iter().flatten().map(|batch| Ok(batch?)).chain(error)
    });
    let mut done = 0;
    let chunks = Chunks::new(move || {
        let batch: Option<RecordBatch> =
            catch_parquet_panic(|| batches.next().transpose()).map_err(&failed)?;
        let first = done;
        done += batch.as_ref().map_or(0, |batch| batch.num_rows() as u64);
        match batch {
            Some(batch) if done <= rows => {
                let batch = with_partitions(batch, &partitions).map_err(&failed)?;
                let (stored, input_bytes) =
                    (ParquetRows(Some(batch)), bytes_up_to(done) - bytes_up_to(first));
                Ok(Some(Chunk { text: Vec::new(), stored, line: first + 1, input_bytes }))
            }
            None if done == rows => Ok(None),
            _ => Err(failed(damaged())),
        }
    });
    Ok((dialect, chunks))
}

/// Adds to `batch` a column of one repeated value for each partition.
fn with_partitions(
    batch: RecordBatch,
    partitions: &[Partition],
) -> Result<RecordBatch, ParquetError> {
    if partitions.is_empty() {
        return Ok(batch);
    }
    let names = batch.schema_ref().fields().iter().map(|field| field.name());
    let added = partitions.iter().map(|Partition { name, value }| {
        let values = StringArray::from_iter_values(std::iter::repeat_n(value, batch.num_rows()));
        (name, Arc::new(values) as ArrayRef)
    });
    Ok(RecordBatch::try_from_iter(names.zip(batch.columns().iter().cloned()).chain(added))?)
}

/// The file's metadata and its size in bytes. It fails for a compression that is not built in, and
/// for several files that were joined into one.
fn load(mut file: &File) -> Result<(ArrowReaderMetadata, u64), ParquetError> {
    let metadata = ArrowReaderMetadata::load(file, Default::default())?;
    let mut chunks = metadata.metadata().row_groups().iter().flat_map(|group| group.columns());
    let refused = |reason: &str| Err(ParquetError::General(reason.to_owned()));
    // If files were joined with `cat`, the footer describes only the last, and the others would be
    // lost. They would lie in the bytes that the footer does not account for. A file starts and
    // ends with `PAR1`, so a seam reads `PAR1PAR1`.
    let used = chunks.clone().map(|chunk| chunk.byte_range().1).fold(0, u64::saturating_add);
    let (bytes, mut window) = (file.metadata()?.len(), 0u64);
    file.rewind()?;
    for byte in BufReader::new(file).take(bytes.saturating_sub(used)).bytes() {
        window = window << 8 | u64::from(byte?);
        if window.to_be_bytes() == *b"PAR1PAR1" {
            return refused("several Parquet files are joined here; take them one by one");
        }
    }
    if chunks.any(|chunk| matches!(chunk.compression(), BROTLI(_) | LZ4 | LZ4_RAW | LZO)) {
        return refused("lz4, brotli and lzo are not read; save the file with snappy or zstd");
    }
    Ok((metadata, bytes))
}

/// Passes the rows of `chunk` to `batcher`.
pub(super) fn read(chunk: &Chunk, takes_numbers: bool, mut batcher: Batcher) -> Result<()> {
    let Dialect { columns, wanted, .. } = batcher.dialect;
    let Some(batch) = &chunk.stored.0 else { return Ok(()) };
    // Unless whole rows are read, the batch holds only the chosen columns, in the file's order.
    let array = |&column: &usize| {
        let earlier = columns.chosen.iter().filter(|&&other| other < column).count();
        batch.column(if wanted.whole_rows { column } else { earlier })
    };
    let arrays: Vec<_> = columns.chosen.iter().map(array).collect();
    if takes_numbers && let Some((n, k)) = small_numbers(arrays[0]).zip(small_numbers(arrays[1])) {
        return batcher.pass(RowBatch::Numbers(chunk.line, &Vec::from_iter(n.zip(k))));
    }
    let spellers: Vec<_> = arrays.iter().filter_map(|array| speller(array, false)).collect();
    let (mut text, mut ends) = (Vec::new(), vec![0]);
    for row in 0..batch.num_rows() {
        for spell in &spellers {
            spell(row, &mut text);
            ends.push(text.len());
        }
    }
    // A column of numbers is spelled with a point, whatever mark the user has stated for text.
    let mark_of = |array: &&ArrayRef| match array.data_type().is_numeric() {
        true => Some(DecimalMark::Point),
        false => wanted.dialect.decimal_mark,
    };
    let marks: Vec<Option<DecimalMark>> = arrays.iter().map(mark_of).collect();
    let limits = [0, 1].map(|end| exact_below(arrays[end].data_type()));
    let mut texts = ends.windows(2).map(|bounds| &text[bounds[0]..bounds[1]]);
    // The cells borrow `text`, so the batcher moves to a variable that lives no longer than that.
    let mut batcher = batcher;
    for line in (chunk.line..).take(batch.num_rows()) {
        let cells = marks.iter().zip(&mut texts).map(|(&mark, text)| ChosenCell::new(text, mark));
        batcher.cells.chosen.extend(cells);
        let size = |cell: &ChosenCell| {
            digits(&cell.text).or_else(|| Number::read(&cell.text, None)?.magnitude())
        };
        let mut ends = batcher.open_row().iter().zip(limits);
        let is_rounded = ends.any(|(cell, limit)| limit.is_some() && size(cell) >= limit);
        batcher.end_row(line, b"", if is_rounded { Err(ROUNDED.into()) } else { Ok(()) })?;
    }
    batcher.flush()
}

/// The values of a column of `Int64`, if it has no nulls and every value fits in a `u32`.
fn small_numbers(array: &dyn Array) -> Option<impl Iterator<Item = u32>> {
    let values = array.as_primitive_opt::<Int64Type>()?.values();
    let are_small = array.null_count() == 0 && values.iter().all(|&it| u32::try_from(it).is_ok());
    are_small.then(|| values.iter().map(|&value| value as u32))
}

/// For a type of floats, the value from which one float stands for several integers.
fn exact_below(kind: &DataType) -> Option<u64> {
    match kind {
        DataType::Float32 => Some(1 << f32::MANTISSA_DIGITS),
        DataType::Float64 => Some(1 << f64::MANTISSA_DIGITS),
        _ => None,
    }
}

/// A function that appends the text of one column's value, given the row's index.
type Speller<'a> = Box<dyn Fn(usize, &mut Vec<u8>) + 'a>;

/// The speller of a column, unless it holds something such as dates, durations or records.
fn speller(array: &dyn Array, in_list: bool) -> Option<Speller<'_>> {
    use DataType::*;
    let spell = match *array.data_type() {
        Null => Box::new(|_, _: &mut _| ()),
        Int8 => each::<Int8Type>(array, integer),
        Int16 => each::<Int16Type>(array, integer),
        Int32 => each::<Int32Type>(array, integer),
        Int64 => each::<Int64Type>(array, integer),
        UInt8 => each::<UInt8Type>(array, integer),
        UInt16 => each::<UInt16Type>(array, integer),
        UInt32 => each::<UInt32Type>(array, integer),
        UInt64 => each::<UInt64Type>(array, integer),
        Float32 => each::<Float32Type>(array, float),
        Float64 => each::<Float64Type>(array, float),
        Decimal32(_, places @ 0..) => each::<Decimal32Type>(array, decimal(places)),
        Decimal64(_, places @ 0..) => each::<Decimal64Type>(array, decimal(places)),
        Decimal128(_, places @ 0..) => each::<Decimal128Type>(array, decimal(places)),
        Boolean => {
            let values = array.as_boolean();
            Box::new(move |row, text: &mut Vec<u8>| _ = write!(text, "{}", values.value(row)))
        }
        List(_) if !in_list => list(array.as_list::<i32>())?,
        LargeList(_) if !in_list => list(array.as_list::<i64>())?,
        Dictionary(..) => {
            let array = array.as_any_dictionary();
            let keys = if array.values().is_empty() { Vec::new() } else { array.normalized_keys() };
            let spell = speller(array.values(), in_list)?;
            Box::new(move |row, text: &mut _| keys.get(row).map_or((), |&key| spell(key, text)))
        }
        _ => {
            let bytes = bytes_of(array)?;
            Box::new(move |row, text: &mut Vec<u8>| match in_list {
                true => _ = serde_json::to_writer(text, &String::from_utf8_lossy(bytes(row))),
                false => text.extend_from_slice(bytes(row)),
            })
        }
    };
    let Some(nulls) = array.nulls() else { return Some(spell) };
    Some(Box::new(move |row, text| match nulls.is_valid(row) {
        true => spell(row, text),
        false => text.extend_from_slice(if in_list { b"null" } else { b"" }),
    }))
}

/// A function from a row's index to its bytes, if the column holds text or binary data.
pub(crate) fn bytes_of<'a>(array: &'a dyn Array) -> Option<Box<dyn Fn(usize) -> &'a [u8] + 'a>> {
    Some(match array.data_type() {
        DataType::Utf8 => Box::new(|row| array.as_string::<i32>().value(row).as_bytes()),
        DataType::LargeUtf8 => Box::new(|row| array.as_string::<i64>().value(row).as_bytes()),
        DataType::Utf8View => Box::new(|row| array.as_string_view().value(row).as_bytes()),
        DataType::Binary => Box::new(|row| array.as_binary::<i32>().value(row)),
        DataType::LargeBinary => Box::new(|row| array.as_binary::<i64>().value(row)),
        DataType::BinaryView => Box::new(|row| array.as_binary_view().value(row)),
        _ => return None,
    })
}

/// The speller of a column of numbers, which `push` writes one by one.
fn each<'a, T: ArrowPrimitiveType>(
    array: &'a dyn Array,
    push: impl Fn(T::Native, &mut Vec<u8>) + 'a,
) -> Speller<'a> {
    let values = array.as_primitive::<T>().values();
    Box::new(move |row, text| push(values[row], text))
}

/// The speller of a column of lists, which are written as in JSON.
fn list<O: OffsetSizeTrait>(array: &GenericListArray<O>) -> Option<Speller<'_>> {
    let (spell, offsets) = (speller(array.values(), true)?, array.value_offsets());
    Some(Box::new(move |row, text| {
        text.push(b'[');
        for (index, item) in (offsets[row].as_usize()..offsets[row + 1].as_usize()).enumerate() {
            text.extend((index > 0).then_some(b','));
            spell(item, text);
        }
        text.push(b']');
    }))
}

fn integer(value: impl itoa::Integer, text: &mut Vec<u8>) {
    text.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

/// Writes NaN as an empty cell, and a whole float as an integer.
fn float<F: Copy + Into<f64> + zmij::Float>(value: F, text: &mut Vec<u8>) {
    match value.into() {
        wide if wide.is_nan() => {}
        wide if wide == wide as i64 as f64 => integer(wide as i64, text),
        _ => text.extend_from_slice(zmij::Buffer::new().format(value).as_bytes()),
    }
}

fn decimal<T: Into<i128>>(places: i8) -> impl Fn(T, &mut Vec<u8>) {
    move |units, text| {
        let units: i128 = units.into();
        text.extend((units < 0).then_some(b'-'));
        _ = write!(text, "{}", Decimal { units: units.unsigned_abs(), places: places as u8 });
    }
}
