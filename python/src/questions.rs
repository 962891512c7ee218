//! Questions about all the pairs of a table: samples, near pairs and figures.

use std::ops::Bound::{Excluded, Included, Unbounded};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use hideseek::{Arrays, Decimal, Exclusion, Near, Progress, Sample, Unreachable, on_threads};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::error::{Raised, Result, choose};
use crate::table::{Indexes, Object, Table};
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

/// The sources and the targets of each part, the seed, and the number excluded.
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
    threads: Option<usize>,
) -> Result<(Vec<[Indexes<'py>; 2]>, u64, u64)> {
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
    let columns = |pairs: Vec<(u32, u32)>| {
        let (sources, targets): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        [sources.into_pyarray(py), targets.into_pyarray(py)]
    };
    Ok((drawn.parts.into_iter().map(columns).collect(), sample.seed, drawn.excluded))
}

/// The sources and the targets, the distances' bits and the ways, and the type of the distances.
#[allow(clippy::too_many_arguments, reason = "they are Python's keywords")]
#[pyfunction]
pub fn near<'py>(
    table: &Table,
    py: Python<'py>,
    distance: Option<Bounds>,
    nearest: Option<u64>,
    include_self: Option<bool>,
    with_ways: bool,
    unreachable: Option<&str>,
    threads: Option<usize>,
) -> Result<([Indexes<'py>; 2], [Object; 2], &'static str)> {
    let near = Near { distance: distance.map(|it| distances(table, it)).transpose()?, nearest };
    let unreachable = unreachable.map(str::parse).transpose()?;
    let rows = watch(py, "searching", |progress| {
        let arrays = Arrays { table: &table.0, unreachable, threads, progress };
        arrays.near_with_self(&near, include_self, with_ways)
    })?
    .map_err(Raised::of_fields)?;
    let answers = [rows.distances, rows.ways].map(|it| it.into_pyarray(py).into_any().unbind());
    Ok((
        [rows.sources, rows.targets].map(|it| it.into_pyarray(py)),
        answers,
        rows.element.numpy_name(),
    ))
}

/// The JSON of `hideseek info`.
#[pyfunction]
pub fn info(table: &Table, py: Python, sums: bool) -> Result<String> {
    let describe = if sums { hideseek::Table::info_with_sums } else { hideseek::Table::info };
    let info = |progress: &dyn Progress| on_threads(None, || describe(&table.0, progress));
    let json = serde_json::to_string(&watch(py, "reading", info)??);
    Ok(json.map_err(|error| PyErr::from(std::io::Error::from(error)))?)
}

/// The distances, and the pairs at each. The unreachable ones come last, if there can be any.
#[pyfunction]
pub fn histogram(py: Python, table: &Table, threads: Option<usize>) -> Result<[Object; 2]> {
    let count = |progress: &dyn Progress| on_threads(threads, || table.0.histogram(progress));
    let (histogram, places) = (watch(py, "reading", count)??, float_places(py, table)?);
    let unreachable = places.map(|_| &histogram.unreachable_pairs);
    let distances = histogram.distances.iter().map(|&distance| Some(distance.into()));
    let pairs = histogram.pairs.iter().chain(unreachable).map(|&pairs| Some(pairs.into()));
    Ok([figures(py, distances.chain(places.map(|_| None)), places)?, figures(py, pairs, None)?])
}

/// For each node of one side: its reachable pairs, their distances' sum, and the largest of them.
/// With `centrality`, its closeness and its harmonic centrality follow.
#[pyfunction]
pub fn totals(
    py: Python,
    table: &Table,
    by: &str,
    centrality: bool,
    threads: Option<usize>,
) -> Result<Vec<Object>> {
    let (by, places) = (choose("by", by)?, float_places(py, table)?);
    let sum = |progress: &dyn Progress| match centrality {
        true => Ok(table.0.centralities(by, progress)?.into_iter().unzip()),
        false => Ok((table.0.totals(by, progress)?, Vec::new())),
    };
    let (totals, nodes): (Vec<_>, Vec<_>) =
        watch(py, "reading", |progress| on_threads(threads, || sum(progress)))??;
    let mut columns = vec![
        figures(py, totals.iter().map(|it| Some(it.reachable.into())), None)?,
        figures(py, totals.iter().map(|it| Some(it.sum)), places.filter(|&places| places > 0))?,
        figures(py, totals.iter().map(|it| (it.reachable > 0).then_some(it.max.into())), places)?,
    ];
    if centrality {
        columns.push(PyArray1::from_iter(py, nodes.iter().map(|it| it.closeness)).into_py_any(py)?);
        columns.push(PyArray1::from_iter(py, nodes.iter().map(|it| it.harmonic)).into_py_any(py)?);
    }
    Ok(columns)
}

/// The decimal places of the table's distances, if its arrays hold them as floats.
fn float_places(py: Python, Table(table): &Table) -> Result<Option<u8>> {
    let unreachable = py.detach(|| Unreachable::in_table(None, table))?;
    Ok(matches!(unreachable, Unreachable::Float(_)).then_some(table.decimals()))
}

/// An array of floats with these `places`, or else of 64-bit integers. Whole numbers that are too
/// large for it make it one of Python's own numbers. `None` is infinity.
fn figures(
    py: Python,
    units: impl Iterator<Item = Option<u128>> + Clone,
    places: Option<u8>,
) -> PyResult<Object> {
    let largest = units.clone().flatten().max().unwrap_or(0);
    match places {
        Some(places) if places > 0 || largest <= 1 << f64::MANTISSA_DIGITS => {
            let float = |units| f64::from(Decimal { units, places });
            PyArray1::from_iter(py, units.map(|it| it.map_or(f64::INFINITY, float))).into_py_any(py)
        }
        None if i64::try_from(largest).is_ok() => {
            PyArray1::from_iter(py, units.flatten().map(|it| it as i64)).into_py_any(py)
        }
        _ => {
            let infinity = || f64::INFINITY.into_py_any(py);
            let objects = units.map(|it| it.map_or_else(infinity, |it| it.into_py_any(py)));
            objects.collect::<PyResult<Vec<_>>>()?.into_pyarray(py).into_py_any(py)
        }
    }
}
