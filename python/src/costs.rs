//! Python's arrays as the costs of edges.

use hideseek::Cost;
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::Borrowed;
use pyo3::prelude::*;

/// Costs as `_columns.cost_column` makes them.
pub enum CostColumn<'py> {
    Bytes(PyReadonlyArray1<'py, u8>),
    Whole(PyReadonlyArray1<'py, i64>),
    Single(PyReadonlyArray1<'py, f32>),
    Double(PyReadonlyArray1<'py, f64>),
    Text(Vec<String>),
}

/// The same, for any thread to read.
pub enum Costs<'a> {
    Bytes(&'a [u8]),
    Whole(&'a [i64]),
    Single(&'a [f32]),
    Double(&'a [f64]),
    Text(&'a [String]),
}

impl<'py> FromPyObject<'_, 'py> for CostColumn<'py> {
    type Error = PyErr;

    fn extract(costs: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(if let Ok(costs) = costs.cast::<PyArray1<f64>>() {
            Self::Double(costs.try_readonly()?)
        } else if let Ok(costs) = costs.cast::<PyArray1<i64>>() {
            Self::Whole(costs.try_readonly()?)
        } else if let Ok(costs) = costs.cast::<PyArray1<f32>>() {
            Self::Single(costs.try_readonly()?)
        } else if let Ok(costs) = costs.cast::<PyArray1<u8>>() {
            Self::Bytes(costs.try_readonly()?)
        } else {
            Self::Text(costs.extract()?)
        })
    }
}

impl CostColumn<'_> {
    pub fn costs(&self) -> PyResult<Costs<'_>> {
        Ok(match self {
            Self::Bytes(costs) => Costs::Bytes(costs.as_slice()?),
            Self::Whole(costs) => Costs::Whole(costs.as_slice()?),
            Self::Single(costs) => Costs::Single(costs.as_slice()?),
            Self::Double(costs) => Costs::Double(costs.as_slice()?),
            Self::Text(costs) => Costs::Text(costs),
        })
    }
}

impl Costs<'_> {
    pub fn len(&self) -> usize {
        match self {
            Self::Bytes(costs) => costs.len(),
            Self::Whole(costs) => costs.len(),
            Self::Single(costs) => costs.len(),
            Self::Double(costs) => costs.len(),
            Self::Text(costs) => costs.len(),
        }
    }

    #[inline]
    pub fn at(&self, index: usize) -> Cost<'_> {
        match self {
            Self::Bytes(costs) => u32::from(costs[index]).into(),
            Self::Whole(costs) => costs[index].into(),
            Self::Single(costs) => costs[index].into(),
            Self::Double(costs) => costs[index].into(),
            Self::Text(costs) => Cost::Text(&costs[index]),
        }
    }
}
