//! Questions about all the pairs of a table: samples and figures.

use std::ops::Bound::{Excluded, Included, Unbounded};

use hideseek::{Decimal, Progress, Sample, on_threads};
use numpy::IntoPyArray;
use pyo3::prelude::*;

use crate::error::{Result, choose};
use crate::table::{Indexes, Table};
use crate::watch::watch;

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
