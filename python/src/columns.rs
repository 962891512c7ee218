//! The library's columns as NumPy's arrays. Only the type of a column decides what it becomes.

use hideseek::{Column, Decimal, Scale, Values};
use numpy::{IntoPyArray, PyArray1, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PySlice, PyString};
use pyo3::{IntoPyObjectExt, intern};

use crate::error::Result;
use crate::names::BETWEEN_SIGNALS;
use crate::table::{Object, Table};

/// Rows share the string of their node if there is a row for every `NODES_PER_ROW` nodes or fewer.
/// Sharing needs a list as long as the table has nodes, which is not worth making for a few rows.
const NODES_PER_ROW: usize = 64;

/// A dict of arrays, in the order of the columns.
pub fn dict<'py>(
    py: Python<'py>,
    table: &Table,
    columns: Vec<Column>,
) -> Result<Bound<'py, PyDict>> {
    let dict = PyDict::new(py);
    for Column { name, values } in columns {
        dict.set_item(name, array(py, table, values)?)?;
        py.check_signals()?;
    }
    Ok(dict)
}

/// Counts, integers and floats move into their array without a copy.
pub fn array(py: Python, table: &Table, values: Values) -> Result<Object> {
    Ok(match values {
        Values::Nodes(nodes) => names(py, table, &nodes)?,
        Values::OptionalNodes(nodes) => {
            let names = names(py, table, &Vec::from_iter(nodes.iter().map(|it| it.unwrap_or(0))))?;
            let mask = PyArray1::from_iter(py, nodes.iter().map(Option::is_none));
            py.import("numpy.ma")?.call_method1("MaskedArray", (names, mask))?.unbind()
        }
        Values::Counts(counts) => {
            let dtype = py.detach(|| dtype_of_counts(&counts));
            counts.into_pyarray(py).call_method1(intern!(py, "view"), (dtype,))?.unbind()
        }
        Values::Integers(integers) => integers.into_pyarray(py).into_py_any(py)?,
        Values::Floats(floats) => floats.into_pyarray(py).into_py_any(py)?,
        Values::Decimals(units, scale) => {
            decimals(py, units.iter().map(|&units| Values::present(units)), scale)?
        }
        Values::LongDecimals(units, scale) => decimals(py, units.iter().copied(), scale)?,
        Values::Words(indexes, words) => {
            let words = Vec::from_iter(words.iter().map(|word| string(py, word)));
            objects(py, indexes.iter().map(|&it| Ok(words[usize::from(it)].clone_ref(py))))?
        }
        Values::Texts(texts) => objects(py, texts.iter().map(|text| Ok(string(py, text))))?,
        Values::Lists { items, ends } => {
            let items = array(py, table, *items)?.into_bound(py);
            let list = |row| {
                let range = Values::list_range(&ends, row);
                let slice = PySlice::new(py, range.start as isize, range.end as isize, 1);
                Ok(items.get_item(slice)?.call_method0(intern!(py, "tolist"))?.unbind())
            };
            objects(py, (0..ends.len()).map(list))?
        }
    })
}

/// NumPy turns a sum of unsigned and signed integers into floats. So counts are signed if they fit.
pub fn dtype_of_counts(counts: &[u64]) -> &'static str {
    let bits = counts.iter().fold(0, |bits, count| bits | count);
    if i64::try_from(bits).is_ok() { "int64" } else { "uint64" }
}

/// The names of `nodes`, as 64-bit integers or else as objects.
fn names(py: Python, table: &Table, nodes: &[u32]) -> Result<Object> {
    if !table.0.has_text_names() {
        // NumPy asks for huge pages, which fill sooner than those of a `Vec`.
        let array = PyArray1::<i64>::zeros(py, nodes.len(), false);
        let mut integers = array.readwrite();
        let integers = integers.as_slice_mut().map_err(PyErr::from)?;
        let table = &table.0;
        py.detach(|| table.while_unchanged(|| table.integer_names(nodes, integers)))?;
        return Ok(array.into_any().unbind());
    }
    let table_nodes = table.0.nodes() as usize;
    if nodes.len() < table_nodes / NODES_PER_ROW {
        return Ok(objects(py, table.name_objects(py, nodes)?.into_iter().map(Ok))?);
    }
    // Each node's place among the distinct nodes of the column.
    let mut places: Vec<Option<u32>> = vec![None; table_nodes];
    let mut distinct = Vec::new();
    let place_of = |&node: &u32| {
        let mut add = || {
            distinct.push(node);
            distinct.len() as u32 - 1
        };
        // A damaged table may give a node that it lacks, whose name is then refused.
        match places.get_mut(node as usize) {
            Some(place) => *place.get_or_insert_with(add),
            None => add(),
        }
    };
    let rows: Vec<u32> = py.detach(|| nodes.iter().map(place_of).collect());
    let names = table.name_objects(py, &distinct)?;
    Ok(objects(py, rows.into_iter().map(|place| Ok(names[place as usize].clone_ref(py))))?)
}

/// Floats if the numbers have decimal places or may be missing, and else 64-bit integers. A missing
/// number is infinity. Whole numbers that the type cannot hold exactly make an array of objects.
fn decimals(
    py: Python,
    units: impl Iterator<Item = Option<u128>> + Clone,
    Scale { places, may_be_missing, .. }: Scale,
) -> PyResult<Object> {
    let largest = units.clone().flatten().max().unwrap_or(0);
    if places > 0 || may_be_missing && largest <= 1 << f64::MANTISSA_DIGITS {
        let float = |units| f64::from(Decimal { units, places });
        PyArray1::from_iter(py, units.map(|it| it.map_or(f64::INFINITY, float))).into_py_any(py)
    } else if !may_be_missing && i64::try_from(largest).is_ok() {
        PyArray1::from_iter(py, units.map(|it| it.unwrap_or(0) as i64)).into_py_any(py)
    } else {
        let infinity = || f64::INFINITY.into_py_any(py);
        objects(py, units.map(|it| it.map_or_else(infinity, |it| it.into_py_any(py))))
    }
}

fn string(py: Python, text: &str) -> Object {
    PyString::new(py, text).into_any().unbind()
}

/// An array of objects. Making them holds the interpreter, so it looks for Ctrl-C as it goes.
fn objects(py: Python, items: impl Iterator<Item = PyResult<Object>>) -> PyResult<Object> {
    let mut objects = Vec::with_capacity(items.size_hint().0);
    for item in items {
        if objects.len() % BETWEEN_SIGNALS == 0 {
            py.check_signals()?;
        }
        objects.push(item?);
    }
    objects.into_pyarray(py).into_py_any(py)
}
