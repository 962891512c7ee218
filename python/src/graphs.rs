//! Graphs in.

#![allow(clippy::too_many_arguments, reason = "they are Python's keywords")]

use std::path::PathBuf;

use hideseek::{DialectOptions, Edges, Error, Generator, Import, NodeList, Setting};
use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::costs::{CostColumn, Costs};
use crate::error::{Result, choose};
use crate::input::read;
use crate::names::{Column, Set};
use crate::watch::watch_here;

const READING: &str = "reading the graph";

#[pyclass(frozen, module = "hideseek._native")]
pub struct Network(pub hideseek::Network);

#[pymethods]
impl Network {
    #[getter]
    fn has_tuple_names(&self) -> bool {
        self.0.has_tuple_names()
    }

    /// The places to which its costs were rounded unasked.
    #[getter]
    fn rounded_to(&self) -> Option<u8> {
        self.0.notes().is_rounded.then(|| self.0.decimals())
    }
}

#[pyfunction]
pub fn refuse_conflicts(given: Vec<String>) -> Result<()> {
    Ok(hideseek::refuse_conflicts(|name| {
        given.iter().any(|it| it == name).then_some(Setting::Named(name))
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
    let nodes = nodes.map(|nodes| nodes.listed(py, false)).transpose()?;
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

/// The places of a frame's source, target and costs.
#[pyfunction]
pub fn choose_columns(
    names: Vec<String>,
    columns: Option<[String; 2]>,
    cost: Option<String>,
    reverse_cost: Option<String>,
    unweighted: bool,
    directed: Option<bool>,
) -> Result<Vec<usize>> {
    let import = Import { columns, cost, reverse_cost, unweighted, directed, ..Import::default() };
    Ok(import.choose_columns(&names)?)
}

/// `costs` has none, each edge's, or those of both its ways.
#[pyfunction]
pub fn connect(
    py: Python,
    sources: Column,
    targets: Column,
    costs: Vec<CostColumn>,
    nodes: Option<Set>,
    directed: Option<bool>,
    decimals: Option<u8>,
) -> Result<Network> {
    let listed = if let Some(Set::List(nodes)) = &nodes { nodes.has_tuples() } else { None };
    let are_tuples = listed.or(sources.has_tuples()) == Some(true);
    let nodes = nodes.map(|nodes| nodes.listed(py, are_tuples)).transpose()?;
    let [sources, targets] = [sources.new_names(are_tuples)?, targets.new_names(are_tuples)?];
    let costs = costs.iter().map(CostColumn::costs).collect::<PyResult<Vec<_>>>()?;
    let lens = [sources.len(), targets.len()].into_iter().chain(costs.iter().map(Costs::len));
    if lens.clone().any(|len| len != sources.len()) {
        let message = format!("the graph's arrays differ in length: {:?}", Vec::from_iter(lens));
        return Err(PyValueError::new_err(message).into());
    }
    let network = watch_here(py, READING, |_| {
        let mut edges = nodes.map_or_else(Edges::default, Edges::among);
        for (edge, (from, to)) in sources.iter().zip(targets.iter()).enumerate() {
            match &costs[..] {
                [] => edges.push(from, to),
                [costs] => edges.push_with_cost(from, to, costs.at(edge)),
                [costs, back, ..] => {
                    edges.push_with_reverse_cost(from, to, costs.at(edge), back.at(edge))
                }
            }?;
        }
        edges.into_network(directed, decimals)
    })??;
    Ok(Network(if are_tuples { network.with_tuple_names() } else { network }))
}

/// A matrix in compressed rows, whose diagonal is no edge.
#[pyfunction]
pub fn connect_sparse(
    py: Python,
    starts: PyReadonlyArray1<i64>,
    columns: PyReadonlyArray1<i64>,
    costs: Option<CostColumn>,
    directed: bool,
    decimals: Option<u8>,
) -> PyResult<Network> {
    let (starts, columns) = (starts.as_slice()?, columns.as_slice()?);
    let costs = costs.as_ref().map(CostColumn::costs).transpose()?;
    let entries = 0..=columns.len().min(costs.as_ref().map_or(usize::MAX, Costs::len)) as i64;
    if !starts.iter().all(|start| entries.contains(start)) {
        return Err(PyValueError::new_err("the matrix's indptr leads outside its entries"));
    }
    let network = watch_here(py, READING, |_| -> Result<_> {
        let mut edges = Edges::among(NodeList::counted(starts.len().saturating_sub(1))?);
        for (row, ends) in (0i64..).zip(starts.windows(2)) {
            for entry in (ends[0] as usize..ends[1] as usize).filter(|&it| columns[it] != row) {
                let pushed = match &costs {
                    None => edges.push(row, columns[entry]),
                    Some(costs) => edges.push_with_cost(row, columns[entry], costs.at(entry)),
                };
                pushed.map_err(|error| match error {
                    Error::BadQuery { reason, .. } => {
                        Error::BadGraph(format!("graph[{row}, {}]: {reason}", columns[entry]))
                    }
                    error => error,
                })?;
            }
        }
        Ok(edges.into_network(Some(directed), decimals)?)
    });
    Ok(Network(network??))
}

/// A square matrix, row by row.
#[pyfunction]
pub fn connect_dense(
    py: Python,
    cells: CostColumn,
    nodes: Option<Set>,
    directed: Option<bool>,
    unweighted: bool,
    decimals: Option<u8>,
) -> Result<Network> {
    let are_tuples = matches!(&nodes, Some(Set::List(nodes)) if nodes.has_tuples() == Some(true));
    let nodes = nodes.map(|nodes| nodes.listed(py, are_tuples)).transpose()?;
    let import = Import { directed, unweighted, decimals, nodes, ..Import::default() };
    let cells = cells.costs()?;
    let (side, cells) = (cells.len().isqrt(), (0..cells.len()).map(|cell| cells.at(cell)));
    let network = watch_here(py, READING, |_| import.read_matrix(side, cells))??;
    Ok(Network(if are_tuples { network.with_tuple_names() } else { network }))
}
