//! Questions about all the pairs of a table: samples and figures.

use std::ops::Bound::{Excluded, Included, Unbounded};
use std::path::PathBuf;

use hideseek::{Decimal, Exclusion, Progress, Sample, on_threads};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::error::{Result, choose};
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

/// The sources and the targets of each part. `distance` is the two ends as decimals, and
/// whether the last is included.
#[allow(clippy::too_many_arguments, reason = "they are Python's keywords")]
#[pyfunction]
pub fn sample<'py>(
    table: &Table,
    py: Python<'py>,
    count: u64,
    seed: u64,
    distance: Option<(String, Option<String>, bool)>,
    balance: bool,
    exclude: Vec<Pairs>,
    split: Option<&str>,
    split_by: &str,
    threads: Option<usize>,
) -> Result<Vec<(Indexes<'py>, Indexes<'py>)>> {
    let distances = |(first, last, is_included): (String, Option<String>, bool)| {
        let end = if is_included { Included } else { Excluded };
        let last = last.map(|last| last.parse::<Decimal>()).transpose()?;
        Result::Ok(table.0.distances((Included(first.parse()?), last.map_or(Unbounded, end))))
    };
    let sample = Sample {
        count,
        seed,
        distance: distance.map(distances).transpose()?,
        balance,
        exclude: exclude.into_iter().map(Exclusion::from).collect(),
        split: split.map(str::parse).transpose()?,
        split_by: choose("split_by", split_by)?,
        threads,
        ..Sample::default()
    };
    let parts = watch(py, "sampling", |progress| sample.draw_watched(&table.0, progress))??;
    let columns = |pairs: Vec<(u32, u32)>| {
        let (sources, targets): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        (sources.into_pyarray(py), targets.into_pyarray(py))
    };
    Ok(parts.into_iter().map(columns).collect())
}

/// The JSON of `hideseek info`.
#[pyfunction]
pub fn info(table: &Table, py: Python) -> Result<String> {
    let info = |progress: &dyn Progress| on_threads(None, || table.0.info(progress));
    let json = serde_json::to_string(&watch(py, "reading", info)??);
    Ok(json.map_err(|error| PyErr::from(std::io::Error::from(error)))?)
}

/// The distances, and the pairs at each. The unreachable ones come last.
#[pyfunction]
pub fn histogram(py: Python, table: &Table, threads: Option<usize>) -> Result<[Object; 2]> {
    let count = |progress: &dyn Progress| on_threads(threads, || table.0.histogram(progress));
    let histogram = watch(py, "reading", count)??;
    let distances = histogram.distances.iter().map(|&distance| Some(distance.into()));
    let pairs = histogram.pairs.iter().chain([&histogram.unreachable_pairs]);
    Ok([
        figures(py, distances.chain([None]), table.0.decimals())?,
        figures(py, pairs.map(|&pairs| Some(pairs.into())), 0)?,
    ])
}

/// For each node of one side: its reachable pairs, their distances' sum, and the largest of them.
#[pyfunction]
pub fn totals(py: Python, table: &Table, by: &str, threads: Option<usize>) -> Result<[Object; 3]> {
    let (by, places) = (choose("by", by)?, table.0.decimals());
    let sum = |progress: &dyn Progress| on_threads(threads, || table.0.totals(by, progress));
    let totals = watch(py, "reading", sum)??;
    Ok([
        figures(py, totals.iter().map(|it| Some(it.reachable.into())), 0)?,
        figures(py, totals.iter().map(|it| Some(it.sum)), places)?,
        figures(py, totals.iter().map(|it| (it.reachable > 0).then_some(it.max.into())), places)?,
    ])
}

/// An array of floats, of 64-bit integers, or where those are too small of Python's own. `None` is
/// written as an unreachable pair is.
fn figures(
    py: Python,
    units: impl Iterator<Item = Option<u128>> + Clone,
    places: u8,
) -> PyResult<Object> {
    if places > 0 {
        let float = |units| f64::from(Decimal { units, places });
        let floats = units.map(|units| units.map_or(f64::INFINITY, float));
        return PyArray1::from_iter(py, floats).into_py_any(py);
    }
    let narrow = units.clone().map(|units| units.map_or(Ok(-1), i64::try_from));
    if let Ok(narrow) = narrow.collect::<std::result::Result<Vec<_>, _>>() {
        return narrow.into_pyarray(py).into_py_any(py);
    }
    let wide =
        units.map(|units| units.map_or_else(|| (-1).into_py_any(py), |it| it.into_py_any(py)));
    wide.collect::<PyResult<Vec<_>>>()?.into_pyarray(py).into_py_any(py)
}
