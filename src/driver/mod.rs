//! Builds a table, in any layout. Each file here knows only those above it in this list.
//!
//! | File | Job |
//! |---|---|
//! | `choice` | Picks the layout, and has that layout prepare its build |
//! | `stand_in` | Weighs a table of the number line by a smaller one, to say what would fit |
//! | `job` | Admits a build, runs its tasks on rayon, writes their blocks in order, and checks the table |
//! | `parts` | Does the same for a folder of parts, which many builds may share |
//! | `plan` | [`Plan`], a job with its destination, and the [`Report`] on it |
//! | `options` | [`Build`], the user's options, and the request that they make |
//! | `build` | What a `Build` can do: run, plan, or only estimate |

mod build;
mod choice;
mod job;
mod options;
mod parts;
mod plan;
mod stand_in;
#[cfg(test)]
mod tests;

#[cfg(feature = "bench")]
pub(crate) use job::Job;
pub use options::{Build, DEFAULT_MAX};
pub use parts::Replacement;
pub use plan::{Plan, Report};
