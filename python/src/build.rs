//! Builds tables.

use std::path::PathBuf;

use hideseek::{DEFAULT_MAX, DEFAULT_SIZE_LIMIT, Rules};
use pyo3::prelude::*;

use crate::error::{Result, choose};
use crate::graphs::Network;
use crate::names::Set;
use crate::table::Table;
use crate::watch::{watch, watch_if};

#[pyclass(frozen, module = "hideseek._native")]
pub struct Build(hideseek::Build);

#[pymethods]
impl Build {
    #[new]
    #[allow(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn new(
        py: Python,
        max: Option<u32>,
        moves: Option<&str>,
        ceiling: Option<u32>,
        graph: Option<&Network>,
        sources: Option<Set>,
        targets: Option<Set>,
        counts: Option<bool>,
        layout: &str,
        search: Search,
        size_limit: Option<u64>,
        force: bool,
        parts: Option<u32>,
        part: Option<u32>,
    ) -> Result<Self> {
        Ok(Self(hideseek::Build {
            max: max.unwrap_or(DEFAULT_MAX.min(ceiling.unwrap_or(u32::MAX))),
            rules: Rules { moves: moves.map(str::parse).transpose()?.unwrap_or_default(), ceiling },
            graph: graph.map(|graph| graph.0.clone()),
            sources: Set::chosen(py, sources, graph.is_some())?,
            targets: Set::chosen(py, targets, graph.is_some())?,
            counts: counts != Some(false),
            require_counts: counts == Some(true),
            layout: choose("layout", layout)?,
            size_limit: size_limit.unwrap_or(DEFAULT_SIZE_LIMIT),
            force,
            parts,
            part,
            ..searching(search)?
        }))
    }

    fn run(&self, py: Python, path: PathBuf) -> Result<()> {
        let plan = watch(py, "planning", |progress| self.0.plan(path, progress))??;
        Ok(watch(py, "searching", |progress| plan.run(progress))?.map(drop)?)
    }

    fn in_memory(&self, py: Python) -> Result<Table> {
        Ok(Table(watch_if(py, !self.0.is_tiny(), "searching", |it| self.0.in_memory(it))??))
    }

    /// As JSON.
    fn estimate(&self, py: Python, path: PathBuf) -> Result<String> {
        let estimate = watch(py, "planning", |progress| self.0.estimate(path, progress))??;
        Ok(serde_json::to_string(&estimate).unwrap_or_default())
    }

    /// Calls `build_first` with a folder and a part, if that part must be whole before the old
    /// table goes.
    fn plan_parts(&self, py: Python, path: PathBuf, build_first: Bound<PyAny>) -> Result<Vec<u32>> {
        let replacement = watch(py, "planning", |it| self.0.plan_replacement(&path, it))??;
        if let Some(replacement) = replacement {
            build_first.call1((replacement.folder().as_os_str(), replacement.part()))?;
            watch(py, "planning", |_| replacement.commit())??;
        }
        Ok(watch(py, "planning", |progress| self.0.plan_parts(path, progress))??)
    }
}

/// The kernel, the threads and the SIMD level.
type Search = (String, Option<usize>, Option<String>);

fn searching((kernel, threads, simd): Search) -> Result<hideseek::Build> {
    let simd = simd.map(|name| choose("simd", &name)).transpose()?;
    Ok(hideseek::Build { kernel: choose("kernel", &kernel)?, threads, simd, ..Default::default() })
}

/// A worker's task. It has no label, and so leaves the bar to whoever sent it.
#[pyfunction]
pub fn build_part(py: Python, folder: PathBuf, part: u32, search: Search) -> Result<()> {
    let build = hideseek::Build { part: Some(part), ..searching(search)? };
    Ok(watch(py, "", |progress| build.plan(folder, progress)?.run(progress))?.map(drop)?)
}
