//! An open table. Python's `Table` extends it, and inherits `get`.

use std::path::PathBuf;

use hideseek::{Arrays, Decimal, Error, Exclusion, Field, Name, Progress, Uncounted, Values};
use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArrayDyn, PyReadwriteArrayDyn};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyList, PyTuple};
use pyo3::{IntoPyObjectExt, intern};

use crate::columns;
use crate::error::{Raised, Result, choose, converted, keyword};
use crate::names::{Column, Set, name, object};
use crate::paths::{absolute, expanded};
use crate::routes;
use crate::watch::{watch, watch_here, watch_if};

pub type Object = Py<PyAny>;
type Indexes<'py> = Bound<'py, PyArray1<u32>>;

#[pyclass(frozen, subclass, module = "hideseek._native")]
pub struct Table(pub hideseek::Table);

#[pymethods]
impl Table {
    #[new]
    fn new(path: &Bound<PyAny>) -> Result<Self> {
        // That is how Python's class takes over a table in memory.
        if let Ok(table) = path.cast::<Self>() {
            return Ok(Self(table.get().0.clone()));
        }
        Ok(Self(hideseek::Table::open(absolute(path.py(), path.extract()?)?)?))
    }

    #[staticmethod]
    fn _from_bytes(bytes: &[u8]) -> Result<Self> {
        Ok(Self(hideseek::Table::from_bytes(bytes.to_vec())?))
    }

    fn _to_bytes(&self) -> Option<&[u8]> {
        self.0.as_bytes()
    }

    /// Write the table to a file, which `Table(path)` opens again.
    ///
    /// `force=True` replaces the table at `path` even if it has answers
    /// that this one lacks.
    #[pyo3(signature = (path, *, force = false))]
    fn save(&self, py: Python, path: PathBuf, force: bool) -> Result<()> {
        let path = expanded(py, path)?;
        Ok(watch_here(py, "saving", |_| self.0.save(path, force))??)
    }

    /// The absolute path of the table, or None if it is in memory.
    #[getter]
    fn path(&self) -> Option<PathBuf> {
        (!self.0.is_in_memory()).then(|| self.0.path().to_owned())
    }

    #[getter(_missing_parts)]
    fn missing_parts(&self, py: Python) -> Vec<u32> {
        py.detach(|| self.0.missing_parts())
    }

    /// Why the table has no ways, if they were wanted.
    #[getter(_uncounted)]
    fn uncounted(&self) -> Option<String> {
        self.0.uncounted().map(|reason| match reason {
            Uncounted::ComputedCosts => format!("{reason}; {}", reason.remedy().worded(keyword)),
            _ => reason.to_string(),
        })
    }

    /// Whether the table is for a graph, and not for the number line.
    #[getter]
    fn is_graph(&self) -> bool {
        self.0.is_graph()
    }

    /// Whether the table holds ways as well as distances.
    #[getter]
    fn has_counts(&self) -> bool {
        self.0.has_counts()
    }

    /// The decimal places of the costs. With any, distances are floats.
    #[getter]
    fn decimals(&self) -> u8 {
        self.0.decimals()
    }

    /// Whether the table has the field `second_cost`.
    #[getter]
    fn has_second_cost(&self) -> bool {
        self.0.has_second_cost()
    }

    /// Whether the table has the field `edges`.
    #[getter]
    fn has_edge_ids(&self) -> bool {
        self.0.has_edge_ids()
    }

    #[getter(_pair_columns)]
    fn pair_columns(&self) -> (&'static str, &'static str) {
        self.0.pair_columns().into()
    }

    #[getter(_has_tuple_names)]
    fn has_tuple_names(&self) -> bool {
        self.0.has_tuple_names()
    }

    #[getter(_fingerprint)]
    fn fingerprint(&self) -> Result<u32> {
        Ok(self.0.fingerprint()?)
    }

    /// The distance of one pair, and how many routes are fastest.
    ///
    /// Without a route the distance is None. With `field`, the result is
    /// that one value, and nothing else is worked out.
    ///
    /// >>> table.get(5, 17)
    /// Answer(distance=4, ways=2)
    /// >>> table.get(5, 17, field="distance")
    /// 4
    #[pyo3(signature = (source, target, *, field = None))]
    fn get(
        &self,
        source: &Bound<PyAny>,
        target: &Bound<PyAny>,
        field: Option<&str>,
    ) -> Result<Object> {
        if let Some(field) = field {
            return self.get_field(source, target, choose("field", field)?);
        }
        // A named tuple's own constructor is Python code, which takes longer than the lookup.
        static MAKERS: PyOnceLock<[Object; 2]> = PyOnceLock::new();
        let py = source.py();
        let [new, class] = MAKERS.get_or_try_init(py, || {
            let class = py.import("hideseek")?.getattr("Answer")?;
            PyResult::Ok([py.get_type::<PyTuple>().getattr("__new__")?.unbind(), class.unbind()])
        })?;
        let (n, k) = self.pair(source, target)?;
        let answer = self.0.get(n, k)?;
        let distance = self.number(py, answer.distance())?;
        let ways = answer.ways().filter(|_| self.0.has_counts());
        Ok(new.call1(py, (class, (distance, ways)))?)
    }

    fn __contains__(&self, node: &Bound<PyAny>) -> Result<bool> {
        let Some(name) = converted(node.py(), name(node, String::new))? else { return Ok(false) };
        self.0.require_whole()?;
        match self.0.node(name) {
            Err(Error::UnknownNode { .. } | Error::BeyondTable { .. }) => Ok(false),
            found => Ok(found.map(|_| true)?),
        }
    }

    fn _select(&self, py: Python, sources: Option<Set>, targets: Option<Set>) -> Result<Self> {
        let chosen = |set| Set::chosen(py, set, self.0.is_graph());
        Ok(Self(self.0.select(&chosen(sources)?, &chosen(targets)?)?))
    }

    /// The names of the sources, or of the targets.
    fn _side(&self, py: Python, as_target: bool) -> Result<Object> {
        let nodes = self
            .0
            .while_unchanged(|| if as_target { self.0.targets() } else { self.0.sources() })?;
        columns::array(py, self, Values::Nodes(nodes.iter().collect()))
    }

    fn _find(
        &self,
        py: Python,
        column: Column,
        as_target: bool,
        mut nodes: PyReadwriteArrayDyn<u32>,
        threads: Option<usize>,
    ) -> Result<()> {
        self.find(py, &column, as_target, nodes.as_slice_mut().map_err(PyErr::from)?, threads)
    }

    /// The nodes of a column of excluded pairs. One that is passed over lies beyond the table.
    fn _find_excluded<'py>(&self, py: Python<'py>, column: Column) -> Result<Indexes<'py>> {
        let names = column.names()?;
        let find = |name| match self.0.node(name) {
            Err(error) if Exclusion::passes_over(&error) => Ok(u32::MAX),
            node => node,
        };
        let nodes: Vec<u32> =
            py.detach(|| self.0.while_unchanged(|| names.iter().map(find).collect()))?;
        Ok(nodes.into_pyarray(py))
    }

    #[staticmethod]
    fn _admit(pairs: u64) -> Result<()> {
        Ok(Arrays::admit(pairs)?)
    }

    /// Fills those of `distances` and `ways` that are not empty, and returns the type of each.
    ///
    /// These two fields are so quick to look up that allocating their columns would show. NumPy's
    /// own arrays need no clearing, and lie in huge pages.
    fn _look_up(
        &self,
        py: Python,
        pairs: [PyReadonlyArrayDyn<u32>; 2],
        mut distances: PyReadwriteArrayDyn<u64>,
        mut ways: PyReadwriteArrayDyn<u64>,
        unreachable: Option<&str>,
        threads: Option<usize>,
    ) -> PyResult<(&'static str, &'static str)> {
        let pairs = [pairs[0].as_slice()?, pairs[1].as_slice()?];
        let (distances, ways) = (distances.as_slice_mut()?, ways.as_slice_mut()?);
        let unreachable = unreachable.map(str::parse).transpose().map_err(Raised::from)?;
        let look_up = |arrays: Arrays| -> hideseek::Result<_> {
            let element = Arrays { unreachable, ..arrays }.look_up(pairs, distances, ways)?;
            Ok((element.numpy_name(), columns::dtype_of_counts(ways)))
        };
        Ok(self.fill(py, pairs[0].len(), threads, look_up)?.map_err(Raised::from)?)
    }

    /// The column of any one field, under the field's name.
    fn _field_column<'py>(
        &self,
        py: Python<'py>,
        pairs: [PyReadonlyArrayDyn<u32>; 2],
        field: &str,
        unreachable: Option<&str>,
        threads: Option<usize>,
    ) -> Result<Bound<'py, PyDict>> {
        let [sources, targets] = pairs.each_ref().map(|it| it.as_slice().map_err(PyErr::from));
        let (pairs, field) = ([sources?, targets?], choose("field", field)?);
        let unreachable = unreachable.map(str::parse).transpose()?;
        let found = watch(py, "following routes", |progress| {
            Arrays { table: &self.0, unreachable, threads, progress }.field_columns(pairs, &[field])
        })??;
        columns::dict(py, self, found)
    }

    fn _matrix(
        &self,
        py: Python,
        sources: Option<Set>,
        targets: Option<Set>,
        field: &str,
        unreachable: Option<&str>,
        threads: Option<usize>,
    ) -> Result<Object> {
        static EMPTY: PyOnceLock<Object> = PyOnceLock::new();
        let (table, field) = (&self.0, choose("field", field)?);
        let unreachable = unreachable.map(str::parse).transpose()?;
        let find = |set, as_target| {
            let Some(Set::List(column)) = set else { return Result::Ok(None) };
            let mut nodes = vec![0; column.shape().iter().product()];
            self.find(py, &column, as_target, &mut nodes, threads).map(|()| Some(nodes.into()))
        };
        // Lists need no selection, which takes longer to make than a thin matrix does.
        let is_plain = |set: &Option<Set>| match set {
            Some(set) => matches!(set, Set::List(_)),
            None => table.is_full(),
        };
        let (table, sides) = if is_plain(&sources) && is_plain(&targets) {
            (table, [find(sources, false)?, find(targets, true)?])
        } else {
            (&self._select(py, sources, targets)?.0, [None, None])
        };
        let mut plan = watch_here(py, "reading", |progress| {
            Arrays { table, unreachable, threads, progress }.matrix_between(sides, field)
        })??;
        loop {
            let empty = EMPTY.import(py, "numpy", "empty")?;
            let [rows, columns] = plan.shape();
            let matrix = empty.call1(((rows, columns), plan.element().numpy_name()))?;
            let words = matrix.call_method1(intern!(py, "view"), (numpy::dtype::<u32>(py),))?;
            let mut words = words.cast::<numpy::PyArray2<u32>>().map_err(PyErr::from)?.readwrite();
            let words = words.as_slice_mut().map_err(PyErr::from)?;
            match watch_if(py, plan.is_parallel(), "filling", |it| plan.fill(words, it))?? {
                Some(wider) => plan = wider,
                None => return Ok(matrix.unbind()),
            }
        }
    }
}

impl Table {
    /// The nodes of two names. It looks at the file first, since reading a part that has been cut
    /// off would end the process.
    #[inline]
    pub fn pair(&self, source: &Bound<PyAny>, target: &Bound<PyAny>) -> Result<(u32, u32)> {
        let (n, k) = (name(source, || "source".into())?, name(target, || "target".into())?);
        self.0.require_whole()?;
        Ok((self.0.node(n)?, self.0.node(k)?))
    }

    fn get_field(
        &self,
        source: &Bound<PyAny>,
        target: &Bound<PyAny>,
        field: Field,
    ) -> Result<Object> {
        let (py, (n, k)) = (source.py(), self.pair(source, target)?);
        Ok(match field {
            Field::Distance => self.number(py, self.0.distance(n, k)?)?.into_py_any(py)?,
            Field::Ways => self.0.ways(n, k)?.into_py_any(py)?,
            Field::Moves => routes::moves(self, source, target)?.into_py_any(py)?,
            Field::Route => routes::route(self, py, source, target)?,
            Field::Next => routes::next(self, py, (n, k))?,
            Field::SecondCost => {
                let places = self.0.second_decimals().unwrap_or(0);
                let decimal = |units: u64| number(py, Decimal { units: units.into(), places });
                self.0.second_cost(n, k)?.map(decimal).transpose()?.into_py_any(py)?
            }
            Field::Edges => routes::edges(self, py, (n, k))?,
            other => Err(PyValueError::new_err(format!("get has no field {other}")))?,
        })
    }

    /// A distance as an int, or as a float if the costs have decimals.
    pub fn number(&self, py: Python, units: Option<impl Into<u128>>) -> PyResult<Option<Object>> {
        units.map(|units| number(py, self.0.decimal(units))).transpose()
    }

    /// The names of `nodes`, in a list.
    pub fn list(&self, py: Python, nodes: &[u32]) -> Result<Object> {
        Ok(PyList::new(py, self.name_objects(py, nodes)?)?.into_any().unbind())
    }

    /// The name of each node, as an int, a string or a tuple.
    pub fn name_objects(&self, py: Python, nodes: &[u32]) -> Result<Vec<Object>> {
        // A route on the number line may pass above the table.
        let name =
            |&node: &u32| if self.0.is_graph() { self.0.name(node) } else { Ok(node.into()) };
        let owned = nodes.iter().map(|node| name(node).map(Name::into_owned));
        let names: Vec<_> = self.0.while_unchanged(|| owned.collect())?;
        let object = if self.0.has_tuple_names() { crate::tuples::parse } else { object };
        let objects: PyResult<Vec<_>> = names.into_iter().map(|name| object(py, name)).collect();
        Ok(objects?)
    }

    fn find(
        &self,
        py: Python,
        column: &Column,
        as_target: bool,
        nodes: &mut [u32],
        threads: Option<usize>,
    ) -> Result<()> {
        let names = column.names()?;
        let found = self.fill(py, names.len(), threads, |arrays| {
            arrays.find(|index| names.at(index), as_target, nodes)
        })?;
        found.map_err(|error| match error {
            Error::AtElement { index, cause } => Raised::at(&(column.place(index) + ": "), &cause),
            error => error.into(),
        })
    }

    /// Runs a job on `len` elements. A short one stays on this thread.
    fn fill<T: Send>(
        &self,
        py: Python,
        len: usize,
        threads: Option<usize>,
        job: impl FnOnce(Arrays) -> T + Send,
    ) -> PyResult<T> {
        let job = |progress: &dyn Progress| {
            job(Arrays { table: &self.0, unreachable: None, threads, progress })
        };
        watch_if(py, Arrays::is_parallel(&self.0, len), "looking up", job)
    }
}

/// An int, or a float if the number has decimal places.
fn number(py: Python, number: Decimal) -> PyResult<Object> {
    match (number.places, u64::try_from(number.units)) {
        (0, Ok(units)) => units.into_py_any(py),
        (0, Err(_)) => number.units.into_py_any(py),
        _ => f64::from(number).into_py_any(py),
    }
}
