//! Reads a file so that Ctrl-C stops it, even while it waits for a pipe.

use std::io::{self, Read};
use std::path::PathBuf;

use hideseek::Input;
use pyo3::prelude::*;

use crate::error::Result;
use crate::paths::expanded;
use crate::watch::watch_here;

/// What `parse` makes of the file at `path`.
pub fn read<T: Send>(
    py: Python,
    label: &'static str,
    path: PathBuf,
    parse: impl FnOnce(Input) -> hideseek::Result<T> + Send,
) -> Result<T> {
    let path = expanded(py, path)?;
    let input = if path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir()) {
        let file = py.import("io")?.call_method1("FileIO", (&path,))?;
        Input::from_reader(path.display().to_string(), Pipe(file.unbind()))
    } else {
        Input::open(path)?
    };
    Ok(watch_here(py, label, |_| parse(input))??)
}

/// A file of Python's. Rust's own would go on waiting after a signal.
struct Pipe(Py<PyAny>);

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = |py: Python| {
            py.check_signals()?;
            let bytes = self.0.call_method1(py, "read", (buffer.len(),))?;
            Ok(bytes.extract::<&[u8]>(py)?.read(buffer)?)
        };
        Python::attach(read).map_err(io::Error::other::<PyErr>)
    }
}

impl Drop for Pipe {
    fn drop(&mut self) {
        Python::attach(|py| drop(self.0.call_method0(py, "close")));
    }
}
