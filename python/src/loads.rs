//! Loads and betweenness. `_loads.py` turns every form of demand into three columns or a path.

use std::path::PathBuf;

use hideseek::{Demand, DemandFile, Loads, TripsColumn};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::columns::dict;
use crate::error::{Raised, Result, choose};
use crate::input::read;
use crate::names::{BETWEEN_SIGNALS, Column};
use crate::table::Table;
use crate::watch::watch_if;

/// A demand's column of trips: its name, or whether there may be one.
#[derive(FromPyObject)]
pub enum Trips {
    Named(String),
    IsWanted(bool),
}

/// A demand, as `_loads.py` passes it.
#[derive(FromPyObject)]
pub enum Given<'py> {
    /// The sources, the targets, the trips, and a function that says where a row was given.
    Columns(
        PyReadonlyArray1<'py, u32>,
        PyReadonlyArray1<'py, u32>,
        PyReadonlyArray1<'py, f64>,
        Bound<'py, PyAny>,
    ),
    /// The path, its column of trips, and its columns of the source and the target.
    File(PathBuf, Trips, Option<[String; 2]>),
}

fn demand_file(trips: Trips, columns: Option<[String; 2]>) -> DemandFile {
    let trips = match trips {
        Trips::Named(name) => TripsColumn::Named(name),
        Trips::IsWanted(true) => TripsColumn::Known,
        Trips::IsWanted(false) => TripsColumn::None,
    };
    DemandFile { trips, columns, ..DemandFile::default() }
}

impl Given<'_> {
    fn demand(self, py: Python, Table(table): &Table, threads: Option<usize>) -> Result<Demand> {
        let (sources, targets, trips, place) = match self {
            Self::Columns(sources, targets, trips, place) => (sources, targets, trips, place),
            Self::File(path, trips, columns) => {
                let file = DemandFile { threads, ..demand_file(trips, columns) };
                return read(py, "reading", path, |input| file.read(table, input, &()));
            }
        };
        let (sources, targets, trips) = (sources.as_array(), targets.as_array(), trips.as_array());
        let mut demand = Demand::default();
        for (row, ((&source, &target), &trips)) in
            sources.iter().zip(targets).zip(trips).enumerate()
        {
            if row % BETWEEN_SIGNALS == 0 {
                py.check_signals()?;
            }
            if let Err(error) = demand.push(source, target, trips) {
                return Err(Raised::at(&format!("{}: ", place.call1((row,))?), &error));
            }
        }
        Ok(demand)
    }
}

/// Of a frame with these columns, the indexes of the source, the target and any trips.
#[pyfunction]
pub fn demand_columns(
    names: Vec<String>,
    trips: Trips,
    columns: Option<[String; 2]>,
) -> Result<Vec<usize>> {
    Ok(demand_file(trips, columns).columns_among(&names)?)
}

/// The nodes that a demand's column names. The table need not store their pairs.
#[pyfunction]
pub fn demand_nodes<'py>(
    table: &Table,
    py: Python<'py>,
    column: Column,
) -> Result<Bound<'py, PyArray1<u32>>> {
    let (Table(table), names) = (table, column.names()?);
    Loads::require_graph(table)?;
    let mut nodes = Vec::with_capacity(names.len());
    while nodes.len() < names.len() {
        py.check_signals()?;
        let mut rows = nodes.len()..names.len().min(nodes.len() + 16 * BETWEEN_SIGNALS);
        let mut find = |row| table.node(names.at(row)).map(|node| nodes.push(node));
        if let Err(error) = py.detach(|| table.while_unchanged(|| rows.try_for_each(&mut find))) {
            let row = nodes.len().min(names.len() - 1);
            return Err(Raised::at(&format!("{}: ", column.place(row)), &error));
        }
    }
    Ok(nodes.into_pyarray(py))
}

/// The columns of `hideseek loads`, the trips that had a route, and those that had none.
#[pyfunction]
pub fn loads<'py>(
    table: &Table,
    py: Python<'py>,
    demand: Option<Given>,
    by: &str,
    threads: Option<usize>,
) -> Result<(Bound<'py, PyDict>, f64, f64)> {
    let by = choose("by", by)?;
    let demand = demand.map(|given| given.demand(py, table, threads)).transpose()?;
    let loads = Loads { demand, by, threads, ..Loads::default() };
    let is_parallel = !Loads::is_tiny(&table.0);
    let (columns, loaded) =
        watch_if(py, is_parallel, "loading", |progress| loads.columns(&table.0, progress))??;
    Ok((dict(py, table, columns)?, loaded.trips, loaded.unrouted_trips))
}
