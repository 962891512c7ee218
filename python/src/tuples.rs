//! Tuples as the names of nodes. A table holds each as the text that Python prints for it.

use std::fmt::Write;

use hideseek::Name;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyString, PyTuple};

use crate::error::converted;
use crate::names::name;

const MOST_DEPTH: usize = 32;

/// Tuples that are equal get one spelling, so `(1.0, numpy.int8(2))` is `(1, 2)`.
pub fn spell(tuple: &Bound<PyTuple>, place: &dyn Fn() -> String) -> PyResult<String> {
    let mut text = String::new();
    push(&mut text, tuple, place, MOST_DEPTH).map(|()| text)
}

fn push(
    text: &mut String,
    tuple: &Bound<PyTuple>,
    place: &dyn Fn() -> String,
    depth: usize,
) -> PyResult<()> {
    let too_deep = || PyValueError::new_err(format!("{}: the tuples nest too deeply", place()));
    let (py, depth) = (tuple.py(), depth.checked_sub(1).ok_or_else(too_deep)?);
    text.push('(');
    for (index, part) in tuple.iter().enumerate() {
        text.push_str(if index > 0 { ", " } else { "" });
        if let Ok(inner) = part.cast::<PyTuple>() {
            push(text, inner, place, depth)?;
        } else if let Ok(string) = part.cast::<PyString>() {
            text.push_str(PyString::new(py, string.to_str()?).repr()?.to_str()?);
        } else if let Ok(truth) = part.cast::<PyBool>() {
            text.push(if truth.is_true() { '1' } else { '0' });
        } else if let Some(fraction) = fraction(&part)? {
            _ = write!(text, "{fraction:?}");
        } else {
            _ = write!(text, "{}", name(&part, place)?);
        }
    }
    text.push_str(if tuple.len() == 1 { ",)" } else { ")" });
    Ok(())
}

/// A coordinate may have one, though no name by itself does.
fn fraction(part: &Bound<PyAny>) -> PyResult<Option<f64>> {
    let float = converted(part.py(), part.extract::<f64>())?;
    Ok(float.filter(|float| float.fract().abs() > 0.0))
}

/// The tuple that `name` spells.
pub fn parse(py: Python, name: Name) -> PyResult<Py<PyAny>> {
    let text = name.to_string();
    // Most are flat and whole, and Python's own parser takes thirty times as long over those.
    let parts = text.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or("");
    Ok(match parts.split(", ").map(str::parse).collect::<Result<Vec<i64>, _>>() {
        Ok(integers) => PyTuple::new(py, integers)?.into_any().unbind(),
        Err(_) => py.import("ast")?.call_method1("literal_eval", (text,))?.unbind(),
    })
}
