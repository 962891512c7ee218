//! Columns as Arrow's arrays, which the Parquet writer takes.

use std::sync::Arc;

use arrow_array::builder::StringBuilder;
use arrow_array::{
    Array, ArrayRef, Float64Array, Int64Array, ListArray, StringArray, UInt64Array, make_array,
};
use arrow_buffer::OffsetBuffer;
use arrow_schema::Field as ArrowField;

use super::kept::KeptForm;
use super::{Column, Kept, KeptRows, Schema, Values};
use crate::error::{Error, Result};
use crate::graph::Decimal;
use crate::table::Table;

/// An array for each column of the file. Any kept columns take the place of the key columns.
pub(super) fn arrays(
    schema: &Schema,
    columns: Vec<Column>,
    kept_rows: &KeptRows,
) -> Result<Vec<ArrayRef>> {
    let mut arrays = match &schema.kept {
        Some(Kept { form: KeptForm::Parquet(kept), .. }) => kept.arrays(kept_rows),
        _ => Vec::new(),
    };
    for Column { name, values } in columns.into_iter().skip(schema.replaced_len()) {
        arrays.push(array(&schema.table, &name, values)?);
    }
    Ok(arrays)
}

/// Whether the file declares a column of this type as one that may hold nulls.
pub(super) fn is_nullable(values: &Values) -> bool {
    matches!(values, Values::OptionalNodes(_) | Values::Decimals(..) | Values::LongDecimals(..))
}

fn array(table: &Table, name: &str, values: Values) -> Result<ArrayRef> {
    Ok(match values {
        Values::Nodes(nodes) => names(table, &nodes)?,
        Values::OptionalNodes(nodes) => {
            let names = names(table, &Vec::from_iter(nodes.iter().map(|it| it.unwrap_or(0))))?;
            let nulls = nodes.iter().map(Option::is_some).collect();
            let data = names.into_data().into_builder().nulls(Some(nulls)).build();
            make_array(data.expect("there is a bit for each name"))
        }
        Values::Counts(counts) => Arc::new(UInt64Array::from(counts)),
        Values::Integers(integers) => Arc::new(Int64Array::from(integers)),
        Values::Decimals(units, scale) => {
            decimals(scale.places, units.into_iter().map(Values::present))
        }
        Values::LongDecimals(units, scale) => {
            if scale.places == 0 && units.iter().any(|&it| it > Some(i64::MAX as u128)) {
                let cause = format!("a {name} passes 64 bits, and needs a text format");
                return Err(Error::BadPosition(cause));
            }
            decimals(scale.places, units.into_iter())
        }
        Values::Floats(floats) => Arc::new(Float64Array::from(floats)),
        Values::Words(indexes, words) => {
            let words = indexes.into_iter().map(|index| &words[usize::from(index)]);
            Arc::new(StringArray::from_iter_values(words))
        }
        Values::Texts(texts) => Arc::new(StringArray::from_iter_values(texts)),
        Values::Lists { items, ends } => {
            let lens = (0..ends.len()).map(|row| Values::list_range(&ends, row).len());
            let offsets = OffsetBuffer::from_lengths(lens);
            let is_nullable = is_nullable(&items);
            let items = array(table, name, *items)?;
            let element = ArrowField::new("element", items.data_type().clone(), is_nullable);
            Arc::new(ListArray::new(element.into(), offsets, items, None))
        }
    })
}

fn names(table: &Table, nodes: &[u32]) -> Result<ArrayRef> {
    if !table.has_text_names() {
        let mut integers = vec![0; nodes.len()];
        table.integer_names(nodes, &mut integers)?;
        return Ok(Arc::new(Int64Array::from(integers)));
    }
    let names = table.names();
    let mut texts = StringBuilder::with_capacity(nodes.len(), 16 * nodes.len());
    for &node in nodes {
        let name = names.key(node)?;
        texts.append_value(
            str::from_utf8(name).map_or_else(|_| String::from_utf8_lossy(name), Into::into),
        );
    }
    Ok(Arc::new(texts.finish()))
}

/// Integers where there are no decimal places, and else floats.
fn decimals(places: u8, units: impl Iterator<Item = Option<u128>>) -> ArrayRef {
    let float = |units| f64::from(Decimal { units, places });
    match places {
        0 => Arc::new(Int64Array::from_iter(units.map(|it| it.map(|it| it as i64)))),
        _ => Arc::new(Float64Array::from_iter(units.map(|it| it.map(float)))),
    }
}
