//! Rows of answers as Arrow's columns.

use std::sync::Arc;

use arrow_array::builder::StringBuilder;
use arrow_array::{
    Array, ArrayRef, Float64Array, Int64Array, ListArray, StringArray, UInt64Array, make_array,
};
use arrow_buffer::OffsetBuffer;
use arrow_schema::Field as ArrowField;

use super::batch::Lists;
use super::kept::KeptForm;
use super::{Batch, Column, Field, Kept, Schema};
use crate::cells::Cell;
use crate::error::{Error, Result};
use crate::graph::Decimal;
use crate::support::choice::Choice;
use crate::table::Table;

/// The columns of `batch`: the kept ones or else its pairs, and then its answers.
pub(super) fn arrays(schema: &Schema, batch: &Batch) -> Result<Vec<ArrayRef>> {
    let (table, rows) = (&schema.table, 0..batch.pairs.len());
    let mut arrays = match &schema.kept {
        Some(Kept { form: KeptForm::Parquet(kept), .. }) => kept.arrays(batch),
        _ => {
            let end = |end| nodes(table, batch.pairs.iter().map(move |&(n, k)| [n, k][end]));
            (0..schema.ends.len()).map(end).collect::<Result<_>>()?
        }
    };
    let grades = || rows.clone().map(|row| batch.grade(row));
    for column in &schema.columns {
        arrays.push(match column {
            Column::Field(Field::Distance) => {
                let distance = |it: &Cell| it.is_reachable().then_some(it.distance.into());
                figures(table.decimals(), batch.cells.iter().map(distance))
            }
            Column::Field(Field::Ways) => {
                Arc::new(UInt64Array::from_iter_values(batch.cells.iter().map(|it| it.ways)))
            }
            Column::Field(Field::Route) => {
                lists(&batch.routes, rows.len(), nodes(table, batch.routes.items.iter().copied())?)
            }
            Column::Field(Field::Moves) => {
                let moves = batch.moves.items.iter().map(|&it| &schema.move_names[usize::from(it)]);
                lists(&batch.moves, rows.len(), Arc::new(StringArray::from_iter_values(moves)))
            }
            Column::Field(Field::Next) => {
                let next = |row: usize| batch.routes.get(row).get(1).copied();
                let names = nodes(table, rows.clone().map(|row| next(row).unwrap_or(0)))?;
                let nulls = rows.clone().map(|row| next(row).is_some()).collect();
                let data = names.into_data().into_builder().nulls(Some(nulls)).build();
                make_array(data.expect("there is a bit for each name"))
            }
            &Column::Centrality(index) => {
                let values = rows.clone().map(|row| batch.centrality(index, row));
                Arc::new(Float64Array::from_iter_values(values))
            }
            Column::Verdict => {
                Arc::new(StringArray::from_iter_values(grades().map(|it| it.verdict.name())))
            }
            &Column::Figure(figure) => {
                let units = rows.clone().map(|row| batch.figure(figure, row));
                let places = figure.places(table.decimals());
                // A distance always fits, but a sum or a route that goes round and round may not.
                if places == 0 && units.clone().any(|it| it > Some(i64::MAX as u128)) {
                    let cause =
                        format!("a {} passes 64 bits, and needs a text format", column.name());
                    return Err(Error::BadPosition(cause));
                }
                figures(places, units)
            }
        });
    }
    Ok(arrays)
}

fn nodes(table: &Table, nodes: impl ExactSizeIterator<Item = u32>) -> Result<ArrayRef> {
    let names = table.names();
    if table.has_text_names() {
        let mut texts = StringBuilder::with_capacity(nodes.len(), 16 * nodes.len());
        for node in nodes {
            let name = names.key(node)?;
            texts.append_value(
                str::from_utf8(name).map_or_else(|_| String::from_utf8_lossy(name), Into::into),
            );
        }
        return Ok(Arc::new(texts.finish()));
    }
    let mut integers = Vec::with_capacity(nodes.len());
    for node in nodes {
        integers.push(names.integer(node)?.unwrap_or_default());
    }
    Ok(Arc::new(Int64Array::from(integers)))
}

fn figures(places: u8, units: impl Iterator<Item = Option<u128>>) -> ArrayRef {
    let float = |units| f64::from(Decimal { units, places });
    match places {
        0 => Arc::new(Int64Array::from_iter(units.map(|it| it.map(|it| it as i64)))),
        _ => Arc::new(Float64Array::from_iter(units.map(|it| it.map(float)))),
    }
}

fn lists<T: Copy + Default>(lists: &Lists<T>, rows: usize, items: ArrayRef) -> ArrayRef {
    let offsets = OffsetBuffer::from_lengths((0..rows).map(|row| lists.get(row).len()));
    let element = ArrowField::new("element", items.data_type().clone(), false);
    Arc::new(ListArray::new(element.into(), offsets, items, None))
}
