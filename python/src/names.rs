//! Python's values as the names of nodes, and back. Nothing wraps or is rounded.

use std::borrow::Cow;
use std::path::PathBuf;

use hideseek::{Name, NodeList, NodeSet};
use numpy::{PyArrayDyn, PyArrayMethods, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyString, PyTuple};
use pyo3::{Borrowed, IntoPyObjectExt, intern};

use crate::error::{Result, converted};
use crate::input::read;
use crate::tuples::spell;

const READING: &str = "reading the nodes";
const NOT_WHOLE: &str = "is not a whole number";
/// A loop that holds the interpreter looks for Ctrl-C after every `BETWEEN_SIGNALS` elements.
pub const BETWEEN_SIGNALS: usize = 1 << 12;

/// The name that `value` is. `place` says where it stands.
#[inline]
pub fn name<'a>(value: &'a Bound<PyAny>, place: impl Fn() -> String) -> PyResult<Name<'a>> {
    if value.is_exact_instance_of::<PyInt>() {
        return integer_name(value);
    } else if let Ok(text) = value.cast::<PyString>() {
        return text.to_str().map(Name::from);
    } else if let Ok(tuple) = value.cast::<PyTuple>() {
        return spell(tuple, &place).map(Name::from);
    }
    // Formatting the value with `{:?}` would swallow a Ctrl-C that its `repr` meets.
    let refused =
        |why: &str| PyResult::Ok(format!("{}: {} {why}", place(), value.repr()?.to_str()?));
    let py = value.py();
    let not_a_name = || Err(PyTypeError::new_err(refused("is no integer, string or tuple")?));
    // Only a float is quick to tell, and NumPy's narrow ones are no floats to Python.
    let is_double = value.is_instance_of::<PyFloat>();
    if !is_double {
        if value.extract::<bool>().is_ok() {
            return not_a_name();
        }
        let index = converted(py, value.call_method0(intern!(py, "__index__")))?;
        if let Some(integer) = index.filter(|it| it.is_exact_instance_of::<PyInt>()) {
            return integer_name(&integer);
        }
    }
    let Some(float) = converted(py, value.extract::<f64>())? else { return not_a_name() };
    let bytes = if is_double { None } else { value.getattr_opt(intern!(py, "itemsize"))? };
    let bytes = bytes.map(|bytes| bytes.extract()).transpose()?.unwrap_or(size_of::<f64>());
    let why = match whole(float, bytes) {
        Ok(whole) if value.eq(float)? => return Ok(Name::Integer(whole)),
        Ok(_) => NOT_WHOLE,
        Err(why) => why,
    };
    Err(PyValueError::new_err(refused(why)?))
}

/// The integer that a float names, given the `bytes` of its type, or why it names none.
#[inline]
fn whole(float: f64, bytes: usize) -> std::result::Result<i64, &'static str> {
    let digits = match bytes {
        2 => 11,
        4 => f32::MANTISSA_DIGITS,
        _ => f64::MANTISSA_DIGITS,
    };
    match float as i64 {
        _ if float.is_nan() => Err("is a missing value"),
        whole if whole.unsigned_abs() >> digits > 0 => {
            Err("is too large for its type to hold exactly")
        }
        whole if whole as f64 != float => Err(NOT_WHOLE),
        whole => Ok(whole),
    }
}

/// An integer beyond 64 bits is text, as it is in a file.
#[inline]
fn integer_name(value: &Bound<PyAny>) -> PyResult<Name<'static>> {
    value.extract().map(Name::Integer).or_else(|_| Ok(value.str()?.to_str()?.to_owned().into()))
}

pub fn object(py: Python, name: Name) -> PyResult<Py<PyAny>> {
    match name {
        Name::Integer(value) => value.into_py_any(py),
        Name::Text(text) => text.into_py_any(py),
    }
}

/// An argument's keyword, its array and the bytes of each value as it was given, as
/// `_columns.column` makes them.
pub struct Column<'py> {
    keyword: String,
    values: Values<'py>,
}

enum Values<'py> {
    Integers(PyReadonlyArrayDyn<'py, i64>),
    /// With the bytes that each had.
    Floats(PyReadonlyArrayDyn<'py, f64>, usize),
    Objects(PyReadonlyArrayDyn<'py, Py<PyAny>>),
}

/// The names of a [`Column`], which any thread may read.
pub enum Names<'a> {
    Integers(Cow<'a, [i64]>),
    Any(Vec<Name<'static>>),
}

impl<'py> FromPyObject<'_, 'py> for Column<'py> {
    type Error = PyErr;

    fn extract(pair: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (keyword, array, bytes): (_, Bound<PyAny>, _) = pair.extract()?;
        let values = if let Ok(integers) = array.cast::<PyArrayDyn<i64>>() {
            Values::Integers(integers.try_readonly()?)
        } else if let Ok(floats) = array.cast::<PyArrayDyn<f64>>() {
            Values::Floats(floats.try_readonly()?, bytes)
        } else {
            Values::Objects(array.extract()?)
        };
        Ok(Self { keyword, values })
    }
}

impl Column<'_> {
    pub fn shape(&self) -> &[usize] {
        match &self.values {
            Values::Integers(array) => array.shape(),
            Values::Floats(array, _) => array.shape(),
            Values::Objects(array) => array.shape(),
        }
    }

    /// An element as Python indexes it, such as `sources[2, 0]`.
    pub fn place(&self, index: usize) -> String {
        let shape = self.shape();
        let along = |axis: usize| index / shape[axis + 1..].iter().product::<usize>() % shape[axis];
        let indexes: Vec<_> = (0..shape.len()).map(|axis| along(axis).to_string()).collect();
        match indexes[..] {
            [] => self.keyword.clone(),
            _ => format!("{}[{}]", self.keyword, indexes.join(", ")),
        }
    }

    pub fn names(&self) -> PyResult<Names<'_>> {
        let array = match &self.values {
            Values::Integers(array) => return Ok(Names::Integers(array.as_slice()?.into())),
            Values::Floats(array, bytes) => {
                let mut wholes = Vec::with_capacity(array.len());
                for (index, &float) in array.as_slice()?.iter().enumerate() {
                    let refused = |why| format!("{}: {float:?} {why}", self.place(index));
                    wholes.push(
                        whole(float, *bytes).map_err(refused).map_err(PyValueError::new_err)?,
                    );
                }
                return Ok(Names::Integers(wholes.into()));
            }
            Values::Objects(array) => array,
        };
        let convert = |(index, value): (usize, &Py<PyAny>)| {
            if index % BETWEEN_SIGNALS == 0 {
                array.py().check_signals()?;
            }
            name(value.bind(array.py()), || self.place(index)).map(Name::into_owned)
        };
        array.as_slice()?.iter().enumerate().map(convert).collect::<PyResult<_>>().map(Names::Any)
    }

    /// Whether its first name is a tuple, if it has any.
    pub fn has_tuples(&self) -> Option<bool> {
        let Values::Objects(array) = &self.values else {
            return (!self.shape().contains(&0)).then_some(false);
        };
        Some(array.as_slice().ok()?.first()?.bind(array.py()).is_instance_of::<PyTuple>())
    }

    /// The names for a new graph, where nothing but its tuples may turn into text.
    pub fn new_names(&self, are_tuples: bool) -> PyResult<Names<'_>> {
        let names = self.names()?;
        let Values::Objects(array) = &self.values else { return Ok(names) };
        for (index, (name, value)) in names.iter().zip(array.as_slice()?).enumerate() {
            let value = value.bind(array.py());
            let why = match name {
                _ if value.is_instance_of::<PyTuple>() != are_tuples => {
                    "is not like the first name; give all names one type"
                }
                Name::Text(_) if !are_tuples && !value.is_instance_of::<PyString>() => {
                    "does not fit in int64; give all names as strings"
                }
                _ => continue,
            };
            return Err(PyValueError::new_err(format!("{}: {name} {why}", self.place(index))));
        }
        Ok(names)
    }
}

impl Names<'_> {
    pub fn len(&self) -> usize {
        match self {
            Self::Integers(names) => names.len(),
            Self::Any(names) => names.len(),
        }
    }

    #[inline]
    pub fn at(&self, index: usize) -> Name<'_> {
        match self {
            Self::Integers(names) => Name::Integer(names[index]),
            Self::Any(names) => match &names[index] {
                Name::Integer(value) => Name::Integer(*value),
                Name::Text(text) => Name::from(&**text),
            },
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Name<'_>> {
        (0..self.len()).map(|index| self.at(index))
    }
}

/// Some nodes, as `_columns.node_set` passes them.
pub enum Set<'py> {
    Range(i64, i64),
    List(Column<'py>),
    File(PathBuf),
}

// A derived one would word an error for each form that it passes over, which takes microseconds.
impl<'py> FromPyObject<'_, 'py> for Set<'py> {
    type Error = PyErr;

    fn extract(set: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        match set.cast::<PyTuple>().map(|tuple| tuple.len()) {
            Ok(2) => set.extract().map(|(first, last)| Self::Range(first, last)),
            Ok(_) => set.extract().map(Self::List),
            Err(_) => set.extract().map(Self::File),
        }
    }
}

impl Set<'_> {
    pub fn chosen(py: Python, set: Option<Self>, is_graph: bool) -> Result<NodeSet> {
        Ok(match set {
            None => NodeSet::All,
            Some(Self::Range(first, last)) => NodeSet::Range(first..=last),
            Some(Self::List(column)) => NodeSet::of(column.names()?.iter()),
            Some(Self::File(path)) if is_graph => read(py, READING, path, NodeSet::read)?,
            Some(Self::File(path)) => read(py, READING, path, NodeSet::read_positions)?,
        })
    }

    pub fn listed(self, py: Python, are_tuples: bool) -> Result<NodeList> {
        Ok(match self {
            Self::Range(first, last) => NodeList::of(first..=last)?,
            Self::List(column) => NodeList::of(column.new_names(are_tuples)?.iter())?,
            Self::File(path) => read(py, READING, path, NodeList::read)?,
        })
    }
}
