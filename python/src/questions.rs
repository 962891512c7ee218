//! Questions about all the pairs of a table: samples, near pairs and statistics.

use std::ops::Bound::{Excluded, Included, Unbounded};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use hideseek::{Arrays, Decimal, Exclusion, Field, Near, Progress, Sample, Summary, on_threads};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::columns::dict;
use crate::error::{Raised, Result, choose};
use crate::table::Table;
use crate::watch::watch;

#[derive(FromPyObject)]
pub enum Pairs<'py> {
    Columns(PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, u32>),
    File(PathBuf),
}

impl From<Pairs<'_>> for Exclusion {
    fn from(excluded: Pairs) -> Self {
        match excluded {
            Pairs::Columns(n, k) => {
                Self::Pairs(n.as_array().iter().zip(k.as_array()).map(|(&n, &k)| (n, k)).collect())
            }
            Pairs::File(path) => Self::File { path, columns: None, header: None },
        }
    }
}

/// Some distances, with their numbers written as decimals.
#[derive(FromPyObject)]
pub enum Bounds {
    One(String),
    /// The two ends, and whether the last is included.
    Range(String, Option<String>, bool),
}

fn distances(Table(table): &Table, bounds: Bounds) -> Result<RangeInclusive<u64>> {
    Ok(match bounds {
        Bounds::One(distance) => table.single_distance(distance.parse()?)?,
        Bounds::Range(first, last, is_included) => {
            let end = if is_included { Included } else { Excluded };
            let last = last.map(|last| last.parse::<Decimal>()).transpose()?;
            table.distances((Included(first.parse()?), last.map_or(Unbounded, end)))
        }
    })
}

/// The fields that `fields=` names, or the table's defaults for None.
fn chosen_fields(Table(table): &Table, names: Option<Vec<String>>) -> Result<Vec<Field>> {
    let Some(names) = names else { return Ok(Field::defaults(table)) };
    let fields: Vec<Field> =
        names.iter().map(|name| choose("fields", name)).collect::<PyResult<_>>()?;
    Field::require(&fields, table).map_err(Raised::of_fields)?;
    Ok(fields)
}

/// The columns of each part, the seed, and the number excluded.
#[allow(clippy::too_many_arguments, reason = "they are Python's keywords")]
#[pyfunction]
pub fn sample<'py>(
    table: &Table,
    py: Python<'py>,
    count: u64,
    seed: Option<u64>,
    distance: Option<Bounds>,
    balance: bool,
    exclude: Vec<Pairs>,
    split: Option<&str>,
    split_by: &str,
    fields: Option<Vec<String>>,
    unreachable: Option<&str>,
    threads: Option<usize>,
) -> Result<(Vec<Bound<'py, PyDict>>, u64, u64)> {
    let fields = chosen_fields(table, fields)?;
    let unreachable = unreachable.map(str::parse).transpose()?;
    let sample = Sample {
        count,
        seed: seed.unwrap_or(Sample::default().seed),
        distance: distance.map(|bounds| distances(table, bounds)).transpose()?,
        balance,
        exclude: exclude.into_iter().map(Exclusion::from).collect(),
        split: split.map(str::parse).transpose()?,
        split_by: choose("split_by", split_by)?,
        threads,
        ..Sample::default()
    };
    let drawn = watch(py, "sampling", |progress| sample.draw(&table.0, progress))??;
    let part = |pairs: Vec<(u32, u32)>| {
        let columns = watch(py, "looking up", |progress| {
            let (sources, targets): (Vec<u32>, Vec<u32>) = pairs.into_iter().unzip();
            let arrays = Arrays { table: &table.0, unreachable, threads, progress };
            arrays.columns([&sources, &targets], &fields)
        })?;
        dict(py, table, columns.map_err(Raised::of_fields)?)
    };
    let parts = drawn.parts.into_iter().map(part).collect::<Result<_>>()?;
    Ok((parts, sample.seed, drawn.excluded))
}

/// The columns of the near pairs.
#[allow(clippy::too_many_arguments, reason = "they are Python's keywords")]
#[pyfunction]
pub fn near<'py>(
    table: &Table,
    py: Python<'py>,
    distance: Option<Bounds>,
    nearest: Option<u64>,
    include_self: Option<bool>,
    fields: Option<Vec<String>>,
    unreachable: Option<&str>,
    threads: Option<usize>,
) -> Result<Bound<'py, PyDict>> {
    let fields = chosen_fields(table, fields)?;
    let near = Near { distance: distance.map(|it| distances(table, it)).transpose()?, nearest };
    let unreachable = unreachable.map(str::parse).transpose()?;
    let columns = watch(py, "searching", |progress| {
        let arrays = Arrays { table: &table.0, unreachable, threads, progress };
        arrays.near_columns(&near, include_self, &fields)
    })?;
    dict(py, table, columns.map_err(Raised::of_fields)?)
}

/// The JSON of `hideseek info`.
#[pyfunction]
pub fn info(table: &Table, py: Python, sums: bool) -> Result<String> {
    let describe = if sums { hideseek::Table::info_with_sums } else { hideseek::Table::info };
    let info = |progress: &dyn Progress| on_threads(None, || describe(&table.0, progress));
    let json = serde_json::to_string(&watch(py, "reading", info)??);
    Ok(json.map_err(|error| PyErr::from(std::io::Error::from(error)))?)
}

/// The columns of `hideseek stats`.
#[pyfunction]
pub fn stats<'py>(
    table: &Table,
    py: Python<'py>,
    by: Option<&str>,
    centrality: bool,
    threads: Option<usize>,
) -> Result<Bound<'py, PyDict>> {
    let by = by.map(|by| choose("by", by)).transpose()?;
    let summary = Summary { by, centrality, threads, ..Summary::default() };
    dict(py, table, watch(py, "reading", |progress| summary.columns(&table.0, progress))??)
}
