//! The jobs that are worked out from a table. Each has a folder.
//!
//! | Folder | Job |
//! |---|---|
//! | `routes` | One fastest route of a pair, or all of them |
//! | `near` | The pairs within some distance, and each source's nearest targets |
//! | `aggregate` | Sums of weights over what each node reaches |
//! | `grade` | Judges the routes that others have found |
//! | `columns` | Makes the named, typed columns of answered pairs |
//! | `encode` | Turns answered pairs into the rows of a file, in parallel |
//! | `lookup` | Answers files and streams of queries |
//! | `arrays` | Answers into memory: columns and matrices |
//! | `loads` | The trips on each edge or node, and betweenness |
//! | `solve` | One pair of the number line, with no table |

mod aggregate;
mod arrays;
mod columns;
mod encode;
mod grade;
mod loads;
mod lookup;
mod near;
mod routes;
mod solve;
mod verdict;

pub use aggregate::{Aggregate, AggregateMethod, Decay, Weights};
pub use arrays::{Arrays, MatrixPlan, NearColumns, Unreachable};
pub(crate) use columns::{Batch, distance_scale};
pub(crate) use encode::{Encoder, RowWriter, write_columns};
pub use grade::{Attempt, RouteColumn, Tally};
pub use loads::{Demand, DemandFile, LoadMethod, Loaded, Loads, LoadsBy, TripsColumn};
pub(crate) use lookup::{Finder, Queries, Reading};
pub use lookup::{KeepColumns, Lookup};
pub use near::Near;
pub(crate) use near::NearRows;
pub use routes::{Route, Routes, Way};
pub use solve::{SOLVE_LIMIT, Solution, Solve, solve};
pub use verdict::{Grade, Verdict};
