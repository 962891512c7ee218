//! The columns and the metadata that answers keep of a Parquet input.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array};
use arrow_schema::{DataType, Field};
use parquet::arrow::arrow_reader::ArrowReaderMetadata;
use serde_json::{Value, json};

use super::KeptRows;

/// What pandas calls the column of an index that has no name, or one that is taken.
const UNNAMED_INDEX: &str = "__index_level_0__";

pub(super) struct KeptParquet {
    pub input: ArrowReaderMetadata,
    pub bytes: u64,
    pub fields: Vec<Field>,
    /// The metadata of pandas and GeoParquet. Other keys, such as Spark's, are dropped: they list
    /// all columns, and would hide the new ones.
    pub keys: HashMap<String, String>,
    /// The start and the step of pandas' index, if that is a range and the last of the `fields`.
    range: Option<[i64; 2]>,
}

impl KeptParquet {
    /// A range labels the rows only while none is left out, so it becomes a column if `keeps_index`.
    pub fn new(input: ArrowReaderMetadata, bytes: u64, keeps_index: bool) -> Self {
        let fields = input.schema().fields().iter().map(|it| Field::clone(it)).collect();
        let key = |name: &str| input.schema().metadata().get(name).cloned();
        let pandas =
            key("pandas").and_then(|it| serde_json::from_str(&it).ok()).filter(Value::is_object);
        let keys = key("geo").map(|geo| ("geo".to_owned(), geo)).into_iter().collect();
        let mut kept = Self { input, bytes, fields, keys, range: None };
        if let Some(mut pandas) = pandas {
            // That is the type of the columns' labels, such as integers, which ours do not have.
            pandas["column_indexes"] = json!([]);
            kept.range = keeps_index.then(|| kept.add_index(&mut pandas)).flatten();
            kept.keys.insert("pandas".to_owned(), pandas.to_string());
        }
        kept
    }

    fn add_index(&mut self, pandas: &mut Value) -> Option<[i64; 2]> {
        let index = pandas["index_columns"].get(0)?.clone();
        let range = [index.get("start")?.as_i64()?, index.get("step")?.as_i64()?];
        let kind = "int64";
        let column = json!({"name": index["name"], "field_name": UNNAMED_INDEX, "pandas_type": kind, "numpy_type": kind, "metadata": null});
        pandas["columns"].as_array_mut()?.push(column);
        pandas["index_columns"] = json!([UNNAMED_INDEX]);
        self.fields.push(Field::new(UNNAMED_INDEX, DataType::Int64, false));
        Some(range)
    }

    /// The kept columns. Rows that only serve an estimate have none.
    pub fn arrays(&self, rows: &KeptRows) -> Vec<ArrayRef> {
        let Some(stored) = &rows.stored.0 else { return Vec::new() };
        let numbers = rows.text.items.as_chunks().0.iter().map(|&it| i64::from_ne_bytes(it));
        let index = self.range.map(|[start, step]| {
            let labels = numbers.map(|row| start.wrapping_add(step.wrapping_mul(row - 1)));
            Arc::new(Int64Array::from_iter_values(labels)) as ArrayRef
        });
        stored.columns().iter().cloned().chain(index).collect()
    }
}
