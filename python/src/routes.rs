//! The routes of one pair: given, listed and graded.

use hideseek::{Attempt, Choice, Name, Verdict};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::error::{Result, converted};
use crate::names::{name, object};
use crate::table::{Object, Table};
use crate::watch::watch_here;

#[pyfunction]
pub fn route(
    table: &Table,
    py: Python,
    source: &Bound<PyAny>,
    target: &Bound<PyAny>,
) -> Result<Object> {
    let (n, k) = table.pair(source, target)?;
    let route: Vec<_> = follow(py, table, move |table| table.route(n, k)?.collect())?;
    table.list(py, &route)
}

/// The second node of the pair's route, or None.
pub fn next(table: &Table, py: Python, (n, k): (u32, u32)) -> Result<Object> {
    match follow(py, table, move |table| table.route(n, k)?.nth(1).transpose())? {
        Some(node) => Ok(table.list(py, &[node])?.bind(py).get_item(0)?.unbind()),
        None => Ok(py.None()),
    }
}

/// The ids of the edges of the pair's route, in a list.
pub fn edges(table: &Table, py: Python, (n, k): (u32, u32)) -> Result<Object> {
    let ids = follow(py, table, move |table| {
        Ok(Vec::from_iter(table.edges(n, k)?.into_iter().map(Name::into_owned)))
    })?;
    let ids: PyResult<Vec<_>> = ids.into_iter().map(|id| object(py, id)).collect();
    Ok(ids?.into_py_any(py)?)
}

#[pyfunction]
pub fn moves(table: &Table, source: &Bound<PyAny>, target: &Bound<PyAny>) -> Result<Vec<String>> {
    let (n, k) = table.pair(source, target)?;
    follow(source.py(), table, move |table| table.moves(n, k))
}

/// Runs a job that follows a route. Where that can leave the stored pairs, it may search for long.
fn follow<T: Send>(
    py: Python,
    Table(table): &Table,
    job: impl FnOnce(&hideseek::Table) -> hideseek::Result<T> + Send,
) -> Result<T> {
    Ok(watch_here(py, "searching", |_| table.while_unchanged(|| job(table)))??)
}

/// Yields each route as its nodes and its moves.
#[pyclass(module = "hideseek._native")]
pub struct Routes {
    table: Table,
    ways: hideseek::Routes,
}

#[pymethods]
impl Routes {
    #[new]
    fn new(table: &Table, source: &Bound<PyAny>, target: &Bound<PyAny>) -> Result<Self> {
        let (n, k) = table.pair(source, target)?;
        let ways = follow(source.py(), table, |table| table.routes(n, k))?;
        Ok(Self { table: Table(table.0.clone()), ways })
    }

    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__(&mut self, py: Python) -> Result<Option<(Object, Vec<String>)>> {
        self.ways.next().map(|way| Ok((self.table.list(py, &way.nodes)?, way.moves))).transpose()
    }
}

/// The verdict, the cost, the distance and the first illegal step.
type Grade = (&'static str, Option<Object>, Option<Object>, Option<u64>);

/// A route as a user gives it.
#[derive(FromPyObject)]
pub enum Given<'py> {
    Text(String),
    Steps(Vec<Bound<'py, PyAny>>),
}

#[pyfunction]
pub fn grade(
    table: &Table,
    source: &Bound<PyAny>,
    target: &Bound<PyAny>,
    given: Given,
    has_moves: bool,
) -> Result<Grade> {
    let (py, (n, k)) = (source.py(), table.pair(source, target)?);
    let judge = |attempt| table.0.while_unchanged(|| table.0.grade(n, k, attempt));
    let (moves, names): (Option<Vec<&str>>, Option<Vec<Name>>);
    let attempt = match &given {
        Given::Text(text) if has_moves => Some(Attempt::TextOfMoves(text)),
        Given::Text(text) => Some(Attempt::Text(text)),
        Given::Steps(steps) if has_moves => {
            moves = steps.iter().map(|step| step.extract().ok()).collect();
            moves.as_deref().map(Attempt::Moves)
        }
        Given::Steps(steps) => {
            names = converted(py, steps.iter().map(|step| name(step, String::new)).collect())?;
            names.as_deref().map(Attempt::Names)
        }
    };
    let Some(grade) = attempt.map(judge).transpose()? else {
        let distance = table.number(py, table.0.distance(n, k)?)?;
        return Ok((Verdict::Unreadable.name(), None, distance, None));
    };
    let (cost, distance) = (table.number(py, grade.cost)?, table.number(py, grade.distance)?);
    Ok((grade.verdict.name(), cost, distance, grade.step))
}
