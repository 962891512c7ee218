//! Reads the chosen columns of a Parquet file, and spells their values as text.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use parquet::basic::{ConvertedType, LogicalType, Type};
use parquet::data_type::{
    AsBytes, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType, Int32Type,
    Int64Type,
};
use parquet::errors::ParquetError;
use parquet::schema::types::ColumnDescriptor;

use super::cells::trim;
use super::{Cell, Chunk, Chunks, Commas, Fault, Form, Row, Shape, Sink, Wanted, Whole};
use crate::error::quoted;
use crate::support::leaves::{Leaf, Levels, Source};
use crate::{Decimal, Error, Result};

const CHUNK_ROWS: u64 = 1 << 13;
/// In a chunk, the cells follow each other column by column, each after its length.
type Len = u32;

/// Appends the cells of up to so many more rows of a column, and says how many.
type Speller = Box<dyn FnMut(usize, &mut Vec<u8>) -> Result<usize, ParquetError> + Send>;

pub(super) fn open(name: String, file: File, wanted: &Wanted) -> Result<(Shape, Chunks)> {
    let path = name.clone();
    let failed = move |error| Error::io("read", Path::new(&path))(io::Error::other(error));
    let source = Source::new(file).map_err(&failed)?;
    let fields = source.schema().root_schema().get_fields();
    let names: Vec<&[u8]> = fields.iter().map(|field| trim(field.name().as_bytes())).collect();
    let refused = |fault: Fault| fault.at(&name, "row", 1);
    let columns = wanted.among(&names).map_err(refused)?;
    let speller_of = |(index, &column): (usize, &usize)| {
        let (may_be_list, reason) = match index {
            0 | 1 => (false, "holds neither numbers nor text"),
            _ => (true, "holds neither numbers nor text, nor a list of either"),
        };
        speller(&source, column, may_be_list)
            .ok_or_else(|| refused(format!("the column {} {reason}", quoted(names[column])).into()))
    };
    let spellers = columns.chosen.iter().enumerate().map(speller_of);
    let mut spellers = spellers.collect::<Result<Vec<_>>>()?;

    let (rows, bytes, mut done) = (source.rows(), source.bytes(), 0);
    let bytes_up_to =
        move |row: u64| (u128::from(bytes) * u128::from(row) / u128::from(rows)) as u64;
    let chunks = Chunks::new(move || {
        let (first, count) = (done, CHUNK_ROWS.min(rows - done));
        if count == 0 {
            return Ok(None);
        }
        let mut text = Vec::new();
        for spell in &mut spellers {
            let mut left = count as usize;
            while left > 0 {
                left -= spell(left, &mut text).map_err(&failed)?;
            }
        }
        done += count;
        Ok(Some(Chunk {
            text,
            line: first + 1,
            input_bytes: bytes_up_to(done) - bytes_up_to(first),
        }))
    });
    Ok((Shape::new(&name, Form::Parquet(source), columns), chunks))
}

pub(super) fn read(shape: &Shape, chunk: &Chunk, sink: &mut impl Sink) {
    let (mut rest, mut all) = (&chunk.text[..], Vec::new());
    while let Some((len, after)) = rest.split_first_chunk() {
        let (text, after) = after.split_at(Len::from_ne_bytes(*len) as usize);
        all.push(trim(text));
        rest = after;
    }
    let (rows, mut cells) = (all.len() / shape.columns.chosen.len(), Vec::new());
    for (index, line) in (0..rows).zip(chunk.line..) {
        let cell =
            |&text| Cell { text: std::borrow::Cow::Borrowed(text), commas: Commas::GroupDigits };
        cells.clear();
        cells.extend(all[index..].iter().step_by(rows).map(cell));
        if let Err(fault) =
            (Row { line, cells: &cells, whole: Whole::Stored }).pass(b"", false, sink)
        {
            sink.bad_row(shape.error(line, fault));
        }
    }
}

/// The speller of a column, unless it holds something such as dates, flags or records.
fn speller(source: &Source, column: usize, may_be_list: bool) -> Option<Speller> {
    use ConvertedType::*;
    let schema = source.schema();
    let mut leaves =
        (0..schema.num_columns()).filter(|&it| schema.get_column_root_idx(it) == column);
    let leaf = leaves.next().filter(|_| leaves.next().is_none())?;
    let kind = schema.column(leaf);
    let is_time = matches!(
        kind.logical_type_ref(),
        Some(LogicalType::Timestamp { .. } | LogicalType::Time { .. })
    );
    let (is_list, scale) = (may_be_list && kind.max_rep_level() == 1, kind.type_scale());
    let is_nested = kind.max_rep_level() > 0 || schema.get_column_root(leaf).is_group();
    if is_time || is_nested && !is_list {
        return None;
    }
    let decimal = move |bytes: &[u8], text: &mut Vec<u8>| {
        let sign = bytes.first().map_or(0, |&first| i128::from(first.cast_signed() >> 7));
        let digits = bytes
            .iter()
            .try_fold(sign, |all, &byte| Some(all.checked_mul(256)? | i128::from(byte)));
        let Some((digits, places)) = digits.zip(scale.try_into().ok()) else { return Ok(()) };
        text.extend((digits < 0).then_some(b'-'));
        fraction(Decimal { units: digits.unsigned_abs(), places }, text)
    };
    let leaf = (source, leaf, kind.clone());
    Some(match (kind.physical_type(), kind.converted_type()) {
        (Type::INT32, NONE | INT_8 | INT_16 | INT_32) => {
            spell::<Int32Type>(leaf, |&it, text| integer(it, text))
        }
        (Type::INT64, NONE | INT_64) => spell::<Int64Type>(leaf, |&it, text| integer(it, text)),
        (Type::INT32, UINT_8 | UINT_16 | UINT_32) => {
            spell::<Int32Type>(leaf, |it, text| integer(it.cast_unsigned(), text))
        }
        (Type::INT64, UINT_64) => {
            spell::<Int64Type>(leaf, |it, text| integer(it.cast_unsigned(), text))
        }
        (Type::INT32, DECIMAL) => {
            spell::<Int32Type>(leaf, move |it, text| decimal(&it.to_be_bytes(), text))
        }
        (Type::INT64, DECIMAL) => {
            spell::<Int64Type>(leaf, move |it, text| decimal(&it.to_be_bytes(), text))
        }
        (Type::FIXED_LEN_BYTE_ARRAY, DECIMAL) => {
            spell::<FixedLenByteArrayType>(leaf, move |it, text| decimal(it.as_bytes(), text))
        }
        (Type::FLOAT, _) => spell::<FloatType>(leaf, |&it, text| float(it, text)),
        (Type::DOUBLE, _) => spell::<DoubleType>(leaf, |&it, text| float(it, text)),
        (Type::BYTE_ARRAY, NONE | UTF8 | ENUM) => {
            spell::<ByteArrayType>(leaf, move |it, text| match is_list {
                true => Ok(serde_json::to_writer(text, &String::from_utf8_lossy(it.data()))?),
                false => text.write_all(it.data()),
            })
        }
        _ => return None,
    })
}

fn integer(value: impl itoa::Integer, text: &mut Vec<u8>) -> io::Result<()> {
    text.write_all(itoa::Buffer::new().format(value).as_bytes())
}

/// 1.234 gets an exponent, so that it is not taken for a thousand and more.
fn fraction(value: impl Display, text: &mut Vec<u8>) -> io::Result<()> {
    let start = text.len();
    write!(text, "{value}")?;
    if let [.., b'.', _, _, _] = text[start..] {
        text.extend(b"e0");
    }
    Ok(())
}

fn float<F: Copy + Into<f64> + Display>(value: F, text: &mut Vec<u8>) -> io::Result<()> {
    match value.into() {
        wide if wide.is_nan() => Ok(()),
        wide if wide == f64::from(wide as u32) => integer(wide as u32, text),
        wide if wide.fract() == 0.0 => write!(text, "{wide:.0}"),
        _ => fraction(value, text),
    }
}

fn spell<T: DataType>(
    (source, leaf, kind): (&Source, usize, Arc<ColumnDescriptor>),
    push: impl Fn(&T::T, &mut Vec<u8>) -> io::Result<()> + Send + 'static,
) -> Speller {
    let mut leaf = Leaf::<T>::new(source, leaf);
    let is_list = kind.max_rep_level() > 0;
    Box::new(move |most, text| {
        let (rows, Levels { values, definitions, repetitions }) = leaf.read(most)?;
        let (mut values, mut level) = (values.iter(), 0);
        for _ in 0..rows {
            let start = text.len();
            text.extend(Len::to_ne_bytes(0));
            text.extend(is_list.then_some(b'['));
            loop {
                let definition = definitions.get(level).copied().unwrap_or(0);
                if definition == kind.max_def_level() {
                    values.next().map_or(Ok(()), |value| push(value, text))?;
                } else if is_list && definition >= kind.repeated_ancestor_def_level() {
                    text.extend(b"null");
                }
                level += 1;
                if repetitions.get(level).is_none_or(|&repetition| repetition == 0) {
                    break;
                }
                text.push(b',');
            }
            text.extend(is_list.then_some(b']'));
            let len = Len::try_from(text.len() - start - size_of::<Len>())?;
            text[start..][..size_of::<Len>()].copy_from_slice(&len.to_ne_bytes());
        }
        Ok(rows)
    })
}
