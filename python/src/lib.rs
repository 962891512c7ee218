//! The native part of the Python package. It converts values and waits; `hideseek/` words the rest.

mod aggregate;
mod build;
mod columns;
mod costs;
mod error;
mod graphs;
mod input;
mod loads;
mod names;
mod paths;
mod questions;
mod routes;
mod table;
mod tuples;
mod watch;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::aggregate::aggregate;
    #[pymodule_export]
    use crate::build::{Build, build_part};
    #[pymodule_export]
    use crate::graphs::{
        Network, choose_columns, connect, connect_dense, connect_sparse, generate, may_be_cost,
        read_graph, refuse_conflicts,
    };
    #[pymodule_export]
    use crate::loads::{demand_columns, demand_nodes, loads};
    #[pymodule_export]
    use crate::paths::absolute;
    #[pymodule_export]
    use crate::questions::{info, near, sample, stats};
    #[pymodule_export]
    use crate::routes::{Routes, grade, moves, route};
    #[pymodule_export]
    use crate::table::Table;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Loads now what a call would otherwise load on first use. Python's importer can drop a Ctrl-C,
    /// and the numpy crate panics on one while it finds NumPy.
    #[pymodule_init]
    fn load_early(module: &Bound<PyModule>) -> PyResult<()> {
        // This hook is the extension's own. A panic that becomes an error needs no message.
        let print = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if !hideseek::is_panic_caught() {
                print(panic);
            }
        }));
        module.py().import(crate::watch::PROGRESS_MODULE)?;
        module.py().import("ast")?;
        numpy::get_array_module(module.py()).map(drop)
    }
}
