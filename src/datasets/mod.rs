//! Turns a table into datasets: whole regions, and seeded samples.

mod balanced;
mod countdown;
mod export;
mod sample;
mod split;
mod uniform;

pub use export::Export;
pub use sample::Sample;
pub use split::{Split, SplitBy};

use crate::answers::Encoder;

/// An (N, K).
type Pair = (u32, u32);

/// How many rows one task encodes, and how many stand in for the rest in an estimate of size.
/// Routes make rows long, so there are fewer of them.
fn rows_at_once(encoder: &Encoder) -> usize {
    if encoder.has_routes() { 1 << 8 } else { 1 << 16 }
}
