//! What is worked out from a table, or beside one: rows of answers, routes, checks, and answers
//! without a table.

mod arrays;
mod bidirectional;
mod count;
mod encoder;
mod finder;
mod forecast;
mod grade;
mod lookup;
mod matrix;
mod name_index;
mod near;
mod pair;
mod queries;
mod route;
mod route_lists;
mod routes;
mod solve;
mod stream;
pub(crate) mod verify;
mod writer;

pub use arrays::Arrays;
pub(crate) use encoder::{Encoder, Rows};
pub(crate) use finder::Finder;
pub use grade::{Attempt, RouteColumn, Tally};
pub use lookup::{KeepColumns, Lookup};
pub use matrix::{MatrixPlan, Unreachable};
pub(crate) use near::NearRows;
pub use near::{Near, NearColumns};
pub(crate) use queries::{Queries, Reading};
pub use route::Route;
pub use routes::{Routes, Way};
pub use solve::{SOLVE_LIMIT, Solution, Solve, solve};
pub use verify::Coverage;
pub(crate) use writer::RowWriter;
