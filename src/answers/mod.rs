//! What is worked out from a table, or beside one: routes, checks, and answers without a table.

mod route;
mod solve;
pub(crate) mod verify;

pub use route::Route;
pub use solve::{SOLVE_LIMIT, solve};
pub use verify::Coverage;
