//! Paths as users type them in Python, where no shell has expanded `~`.

use std::path::PathBuf;

use pyo3::prelude::*;

use crate::error::Result;

/// The path with the home folder in place of a leading `~`. A URL is refused.
pub fn expanded(py: Python, path: PathBuf) -> Result<PathBuf> {
    hideseek::refuse_url(&path)?;
    Ok(py.import("os.path")?.call_method1("expanduser", (path,))?.extract()?)
}

/// The expanded path, in a form that finds the same file from another process or after a `chdir`.
#[pyfunction]
pub fn absolute(py: Python, path: PathBuf) -> Result<PathBuf> {
    Ok(std::path::absolute(expanded(py, path)?).map_err(PyErr::from)?)
}
