//! Graphs in, and tables built.

#![allow(clippy::too_many_arguments, reason = "they are Python's keywords")]

use std::path::PathBuf;

use hideseek::{
    Build, Cost, DEFAULT_MAX, DialectOptions, Edges, Generator, Import, Progress, Rules, Setting,
};
use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::error::{Result, choose};
use crate::input::read;
use crate::names::{Column, Names, Set};
use crate::watch::{watch, watch_here};

const READING: &str = "reading the graph";

#[pyclass(frozen, module = "hideseek._native")]
pub struct Network(hideseek::Network);

#[pymethods]
impl Network {
    /// The places to which its costs were rounded unasked.
    #[getter]
    fn rounded_to(&self) -> Option<u8> {
        self.0.notes().is_rounded.then(|| self.0.decimals())
    }
}

#[pyfunction]
pub fn refuse_conflicts(given: Vec<String>) -> Result<()> {
    Ok(hideseek::refuse_conflicts(|name| {
        given.contains(&name.into()).then_some(Setting::Named(name))
    })?)
}

#[pyfunction]
pub fn read_graph(
    py: Python,
    path: PathBuf,
    directed: Option<bool>,
    cost: Option<String>,
    unweighted: bool,
    decimals: Option<u8>,
    nodes: Option<Set>,
    columns: Option<[String; 2]>,
    header: Option<bool>,
    delimiter: Option<&str>,
    skip: u64,
    decimal_mark: Option<&str>,
    graph_format: Option<&str>,
    reverse_cost: Option<String>,
) -> Result<Network> {
    let nodes = nodes.map(|nodes| nodes.listed(py)).transpose()?;
    let dialect = DialectOptions {
        delimiter: delimiter.map(str::parse).transpose()?,
        skip,
        decimal_mark: decimal_mark.map(|mark| choose("decimal_mark", mark)).transpose()?,
    };
    let graph_format = graph_format.map(|name| choose("graph_format", name)).transpose()?;
    let import = Import {
        graph_format,
        directed,
        cost,
        reverse_cost,
        unweighted,
        decimals,
        nodes,
        columns,
        header,
        dialect,
    };
    read(py, READING, path, |input| import.read(input)).map(Network)
}

#[pyfunction]
pub fn generate(py: Python, kind: &str, seed: u64) -> Result<Network> {
    let generator: Generator = kind.parse()?;
    Ok(Network(watch_here(py, "generating the graph", |_| generator.generate(seed))??))
}

#[derive(FromPyObject)]
pub enum Costs<'py> {
    Whole(PyReadonlyArray1<'py, i64>),
    Float(PyReadonlyArray1<'py, f64>),
    Text(Vec<String>),
}

#[pyfunction]
pub fn connect(
    py: Python,
    sources: Column,
    targets: Column,
    costs: Option<Costs>,
    nodes: Option<Set>,
    directed: Option<bool>,
    decimals: Option<u8>,
) -> Result<Network> {
    let ends = [sources.new_names()?, targets.new_names()?];
    let edges =
        nodes.map(|nodes| nodes.listed(py)).transpose()?.map_or_else(Edges::default, Edges::among);
    let edges = match &costs {
        None => collect(py, edges, &ends, None::<&[i64]>, |&cost| cost.into()),
        Some(Costs::Whole(costs)) => {
            collect(py, edges, &ends, Some(costs.as_slice().map_err(PyErr::from)?), |&it| it.into())
        }
        Some(Costs::Float(costs)) => {
            collect(py, edges, &ends, Some(costs.as_slice().map_err(PyErr::from)?), |&it| it.into())
        }
        Some(Costs::Text(costs)) => collect(py, edges, &ends, Some(costs), |it| Cost::Text(it)),
    }?;
    Ok(Network(watch_here(py, READING, |_| edges.into_network(directed, decimals))??))
}

fn collect<T: Sync>(
    py: Python,
    mut edges: Edges,
    [sources, targets]: &[Names; 2],
    costs: Option<&[T]>,
    cost: fn(&T) -> Cost,
) -> Result<Edges> {
    let lens = [sources.len(), targets.len()].into_iter().chain(costs.map(<[T]>::len));
    if lens.clone().any(|len| len != sources.len()) {
        let message = format!("the graph's arrays differ in length: {:?}", Vec::from_iter(lens));
        return Err(PyValueError::new_err(message).into());
    }
    let push_all = |_: &dyn Progress| -> hideseek::Result<_> {
        for (index, (from, to)) in sources.iter().zip(targets.iter()).enumerate() {
            match costs {
                Some(costs) => edges.push_with_cost(from, to, cost(&costs[index]))?,
                None => edges.push(from, to)?,
            }
        }
        Ok(edges)
    };
    Ok(watch_here(py, READING, push_all)??)
}

/// Returns why the table has no ways, if they were wanted.
#[pyfunction]
pub fn build(
    py: Python,
    path: PathBuf,
    max: Option<u32>,
    moves: Option<&str>,
    ceiling: Option<u32>,
    graph: Option<&Network>,
    sources: Option<Set>,
    targets: Option<Set>,
    counts: Option<bool>,
    layout: &str,
    kernel: &str,
    threads: Option<usize>,
    simd: Option<&str>,
    size_limit: Option<u64>,
    force: bool,
) -> Result<Option<String>> {
    let build = Build {
        max: max.unwrap_or(DEFAULT_MAX.min(ceiling.unwrap_or(u32::MAX))),
        rules: Rules { moves: moves.map(str::parse).transpose()?.unwrap_or_default(), ceiling },
        graph: graph.map(|graph| graph.0.clone()),
        sources: Set::chosen(py, sources, graph.is_some())?,
        targets: Set::chosen(py, targets, graph.is_some())?,
        counts: counts != Some(false),
        require_counts: counts == Some(true),
        layout: choose("layout", layout)?,
        kernel: choose("kernel", kernel)?,
        threads,
        simd: simd.map(|name| choose("simd", name)).transpose()?,
        size_limit: size_limit.unwrap_or(hideseek::DEFAULT_SIZE_LIMIT),
        force,
    };
    let plan = watch(py, "planning", |progress| build.plan(path, progress))??;
    let report = watch(py, "searching", |progress| plan.run(progress))??;
    Ok(report.uncounted.map(|reason| reason.to_string()))
}
