//! Writes a kept column of categories. pandas takes their order from Parquet's dictionary, which
//! Arrow's writer would put in the order of the rows.

use std::io::Write;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use bytes::Bytes;
use parquet::basic::Encoding::{PLAIN, RLE, RLE_DICTIONARY};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::writer::{SerializedPageWriter, SerializedRowGroupWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

use crate::rows::bytes_of;

/// The categories of a column, if it has those and they are text.
pub(super) fn of(array: &ArrayRef) -> Option<Vec<&[u8]>> {
    let values = array.as_any_dictionary_opt()?.values();
    Some((0..values.len()).map(bytes_of(values)?).collect::<Vec<_>>()).filter(|it| !it.is_empty())
}

pub(super) fn differ(one: &ArrayRef, other: &ArrayRef) -> bool {
    let both = one.as_any_dictionary_opt().zip(other.as_any_dictionary_opt());
    both.is_some_and(|(a, b)| {
        !a.values().to_data().ptr_eq(&b.values().to_data()) && of(one) != of(other)
    })
}

/// Appends `arrays`, which all have these `categories`, as a dictionary and one page of keys.
pub(super) fn append<'a>(
    categories: &[&[u8]],
    arrays: impl Iterator<Item = &'a ArrayRef>,
    column: ColumnDescPtr,
    group: &mut SerializedRowGroupWriter<impl Write + Send>,
) -> Result<()> {
    let width = [1, 2, 4]
        .into_iter()
        .find(|width| categories.len() as u64 <= 1 << (8 * width - 1))
        .unwrap_or(4);
    let (mut are_valid, mut keys) = (Vec::new(), Vec::new());
    for array in arrays {
        for (row, key) in array.as_any_dictionary().normalized_keys().into_iter().enumerate() {
            are_valid.push(array.is_valid(row));
            keys.extend(key.to_le_bytes().iter().take(if array.is_valid(row) { width } else { 0 }));
        }
    }
    let bits =
        are_valid.chunks(8).map(|eight| eight.iter().rfold(0, |all, &it| all << 1 | u8::from(it)));
    let levels = (column.max_def_level() > 0).then(|| with_len(&packed(bits.collect(), 1)));
    let data =
        [levels.unwrap_or_default(), vec![8 * width as u8], packed(keys, 8 * width)].concat();
    let (buf, num_values) =
        (categories.iter().flat_map(|it| with_len(it)).collect(), categories.len() as u32);
    let dictionary = Page::DictionaryPage { buf, num_values, encoding: PLAIN, is_sorted: false };
    let data = Page::DataPage {
        buf: data.into(),
        num_values: are_valid.len() as u32,
        encoding: RLE_DICTIONARY,
        def_level_encoding: RLE,
        rep_level_encoding: RLE,
        statistics: None,
    };
    let (mut bytes, mut data_start) = (TrackedWrite::new(Vec::new()), 0);
    for page in [dictionary, data] {
        let len = page.buffer().len();
        data_start = SerializedPageWriter::new(&mut bytes)
            .write_page(CompressedPage::new(page, len))?
            .offset;
    }
    let bytes = Bytes::from(bytes.into_inner()?);
    let metadata = ColumnChunkMetaData::builder(column)
        .set_encodings(vec![PLAIN, RLE, RLE_DICTIONARY])
        .set_num_values(are_valid.len() as i64)
        .set_total_compressed_size(bytes.len() as i64)
        .set_total_uncompressed_size(bytes.len() as i64)
        .set_dictionary_page_offset(Some(0))
        .set_data_page_offset(data_start as i64)
        .build()?;
    let (bytes_written, rows_written) = (bytes.len() as u64, are_valid.len() as u64);
    let (bloom_filter, column_index, offset_index) = (None, None, None);
    group.append_column(
        &bytes,
        ColumnCloseResult {
            bytes_written,
            rows_written,
            metadata,
            bloom_filter,
            column_index,
            offset_index,
        },
    )
}

fn with_len(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_le_bytes(), bytes].concat()
}

/// One bit-packed run, from the `bytes` of values that are `bits` wide.
fn packed(mut bytes: Vec<u8>, bits: usize) -> Vec<u8> {
    bytes.resize(bytes.len().next_multiple_of(bits), 0);
    let (mut header, mut run) = ((bytes.len() / bits) << 1 | 1, Vec::new());
    while header > 0 {
        run.push(header as u8 & 0x7f | if header > 0x7f { 0x80 } else { 0 });
        header >>= 7;
    }
    [run, bytes].concat()
}
