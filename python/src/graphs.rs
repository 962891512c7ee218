//! Graphs in.

use std::path::PathBuf;

use hideseek::{Cost, DialectOptions, Generator, Import, Setting};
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

    /// The places to which its costs were rounded unasked, if that has changed one noticeably.
    #[getter]
    fn rounded_to(&self) -> Option<u8> {
        self.0.notes().is_rounded.then(|| self.0.decimals())
    }

    /// The same for its second costs.
    #[getter]
    fn second_rounded_to(&self) -> Option<u8> {
        self.0.second_decimals().filter(|_| self.0.notes().is_second_cost_rounded)
    }
}

#[pyfunction]
pub fn refuse_conflicts(given: Vec<String>) -> Result<()> {
    Ok(hideseek::refuse_conflicts(|name| {
        given.iter().any(|it| it == name).then_some(Setting::Named(name))
    })?)
}

/// The keywords that say how to read a graph, in the dict that `Reading.options` makes.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Reading {
    graph_format: Option<String>,
    directed: Option<bool>,
    cost: Option<String>,
    reverse_cost: Option<String>,
    second_cost: Option<String>,
    edge_id: Option<String>,
    one_way: Option<String>,
    two_way: Option<String>,
    no_edge: Option<String>,
    node_name: Option<String>,
    unweighted: bool,
    decimals: Option<u8>,
    columns: Option<[String; 2]>,
    header: Option<bool>,
    delimiter: Option<String>,
    skip: Option<u64>,
    decimal_mark: Option<String>,
}

impl Reading {
    fn import(self, py: Python, nodes: Option<Set>, are_tuples: bool) -> Result<Import> {
        Ok(Import {
            graph_format: self.graph_format.map(|it| choose("graph_format", &it)).transpose()?,
            directed: self.directed,
            cost: self.cost,
            reverse_cost: self.reverse_cost,
            second_cost: self.second_cost,
            edge_id: self.edge_id,
            one_way: self.one_way,
            two_way: self.two_way,
            no_edge: self.no_edge,
            node_name: self.node_name,
            unweighted: self.unweighted,
            decimals: self.decimals,
            nodes: nodes.map(|nodes| nodes.listed(py, are_tuples)).transpose()?,
            columns: self.columns,
            header: self.header,
            dialect: DialectOptions {
                delimiter: self.delimiter.map(|it| it.parse()).transpose()?,
                skip: self.skip.unwrap_or(0),
                decimal_mark: self
                    .decimal_mark
                    .map(|it| choose("decimal_mark", &it))
                    .transpose()?,
            },
        })
    }
}

/// Whether the listed nodes are tuples, if the list shows that.
fn has_tuples(nodes: &Option<Set>) -> Option<bool> {
    if let Some(Set::List(nodes)) = nodes { nodes.has_tuples() } else { None }
}

impl Network {
    fn new(network: hideseek::Network, are_tuples: bool) -> Self {
        Self(if are_tuples { network.with_tuple_names() } else { network })
    }
}

#[pyfunction]
pub fn read_graph(
    py: Python,
    path: PathBuf,
    nodes: Option<Set>,
    reading: Reading,
) -> Result<Network> {
    let import = reading.import(py, nodes, false)?;
    read(py, READING, path, |input| import.read(input)).map(Network)
}

#[pyfunction]
pub fn generate(py: Python, kind: &str, seed: u64) -> Result<Network> {
    let generator: Generator = kind.parse()?;
    Ok(Network(watch_here(py, "generating the graph", |_| generator.generate(seed))??))
}

#[pyfunction]
pub fn may_be_cost(name: &str, value: &str) -> bool {
    Cost::may_be_in(name, value)
}

/// The places of a frame's source, target, costs, id and flags.
#[pyfunction]
pub fn choose_columns(py: Python, names: Vec<String>, reading: Reading) -> Result<Vec<usize>> {
    Ok(reading.import(py, None, false)?.choose_columns(&names)?)
}

/// A frame whose columns have these `names`. `further` has its chosen costs, id and flags.
#[pyfunction]
pub fn connect(
    py: Python,
    names: Vec<String>,
    sources: Column,
    targets: Column,
    further: Vec<CostColumn>,
    nodes: Option<Set>,
    reading: Reading,
) -> Result<Network> {
    let are_tuples = has_tuples(&nodes).or(sources.has_tuples()) == Some(true);
    let import = reading.import(py, nodes, are_tuples)?;
    let [sources, targets] = [sources.new_names(are_tuples)?, targets.new_names(are_tuples)?];
    let further = further.iter().map(CostColumn::costs).collect::<PyResult<Vec<_>>>()?;
    let lens = [sources.len(), targets.len()].into_iter().chain(further.iter().map(Costs::len));
    if lens.clone().any(|len| len != sources.len()) {
        let message = format!("the graph's arrays differ in length: {:?}", Vec::from_iter(lens));
        return Err(PyValueError::new_err(message).into());
    }
    let network = watch_here(py, READING, |_| {
        let ends = sources.iter().zip(targets.iter()).map(|(from, to)| [from, to]);
        import.read_frame(&names, ends, |row, column| further[column].at(row))
    })??;
    Ok(Network::new(network, are_tuples))
}

/// A matrix in compressed rows. Without `costs`, each entry costs 1.
#[pyfunction]
pub fn connect_sparse(
    py: Python,
    starts: PyReadonlyArray1<i64>,
    columns: PyReadonlyArray1<i64>,
    costs: Option<CostColumn>,
    nodes: Option<Set>,
    reading: Reading,
) -> PyResult<Network> {
    let are_tuples = has_tuples(&nodes) == Some(true);
    let import = reading.import(py, nodes, are_tuples)?;
    let (starts, columns) = (starts.as_slice()?, columns.as_slice()?);
    let costs = costs.as_ref().map(CostColumn::costs).transpose()?;
    let stored = 0..=columns.len().min(costs.as_ref().map_or(usize::MAX, Costs::len)) as i64;
    if !starts.iter().all(|start| stored.contains(start)) {
        return Err(PyValueError::new_err("the matrix's indptr leads outside its entries"));
    }
    let cost = |entry| costs.as_ref().map_or(Cost::Whole(1), |costs| costs.at(entry));
    let entries = starts.windows(2).enumerate().flat_map(|(row, ends)| {
        let entries = ends[0] as usize..ends[1] as usize;
        entries.map(move |entry| (row, columns[entry] as usize, cost(entry)))
    });
    let side = starts.len().saturating_sub(1);
    let network =
        watch_here(py, READING, |_| -> Result<_> { Ok(import.read_sparse_matrix(side, entries)?) });
    Ok(Network::new(network??, are_tuples))
}

/// A square matrix, row by row.
#[pyfunction]
pub fn connect_dense(
    py: Python,
    cells: CostColumn,
    nodes: Option<Set>,
    reading: Reading,
) -> Result<Network> {
    let are_tuples = has_tuples(&nodes) == Some(true);
    let import = reading.import(py, nodes, are_tuples)?;
    let cells = cells.costs()?;
    let (side, cells) = (cells.len().isqrt(), (0..cells.len()).map(|cell| cells.at(cell)));
    let network = watch_here(py, READING, |_| import.read_matrix(side, cells))??;
    Ok(Network::new(network, are_tuples))
}
