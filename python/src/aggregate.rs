//! Sums of weights over what each node reaches.

use std::ops::Bound::{self, Excluded, Included, Unbounded};

use hideseek::{Aggregate, Decimal, Error, Weights};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::columns::dict;
use crate::error::{Raised, Result, choose};
use crate::names::Column;
use crate::table::Table;
use crate::watch::{watch_here, watch_if};

/// Some nodes, and named columns with a number for each of them.
type Listed<'py> = (Column<'py>, Vec<(String, PyReadonlyArray1<'py, f64>)>);

/// The columns of `hideseek aggregate`. `distance` has the least distance and the last as decimals,
/// and whether the last is included.
#[pyfunction]
pub fn aggregate<'py>(
    table: &Table,
    py: Python<'py>,
    weights: Option<Listed>,
    distance: Option<(String, Option<String>, bool)>,
    decay: &str,
    by: &str,
    threads: Option<usize>,
) -> Result<pyo3::Bound<'py, PyDict>> {
    let weights = weights.map(|listed| weights_of(py, &table.0, &listed)).transpose()?;
    let aggregate = Aggregate {
        weights: weights.as_ref(),
        distance: distance.map_or(Ok((Unbounded, Unbounded)), ends)?,
        decay: decay.parse()?,
        by: choose("by", by)?,
        threads,
        ..Aggregate::default()
    };
    let is_parallel = Aggregate::is_parallel(&table.0)?;
    let columns = watch_if(py, is_parallel, "summing", |it| aggregate.columns(&table.0, it))??;
    dict(py, table, columns)
}

fn ends(
    (first, last, is_included): (String, Option<String>, bool),
) -> Result<(Bound<Decimal>, Bound<Decimal>)> {
    let end = if is_included { Included } else { Excluded };
    let last = last.map(|last| last.parse()).transpose()?;
    Ok((Included(first.parse()?), last.map_or(Unbounded, end)))
}

fn weights_of(py: Python, table: &hideseek::Table, (nodes, columns): &Listed) -> Result<Weights> {
    let names = nodes.names()?;
    let numbers = columns.iter().map(|(name, numbers)| Ok((name.as_str(), numbers.as_slice()?)));
    let numbers: Vec<(&str, &[f64])> = numbers.collect::<PyResult<_>>()?;
    let find = |index| {
        let node = table.node(names.at(index));
        node.map_err(|cause| Error::AtElement { index, cause: Box::new(cause) })
    };
    let weights = watch_here(py, "reading the weights", |_| {
        let find_all = || (0..names.len()).map(find).collect::<hideseek::Result<Vec<_>>>();
        Weights::new(table, &table.while_unchanged(find_all)?, numbers)
    })?;
    weights.map_err(|error| match error {
        Error::AtElement { index, cause } => Raised::at(&(nodes.place(index) + ": "), &cause),
        error => error.into(),
    })
}
