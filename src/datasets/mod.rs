//! Turns a table into datasets: exports, seeded samples and statistics.

mod balanced;
mod countdown;
mod exclude;
mod export;
mod mirror;
mod population;
mod provenance;
mod reverses;
mod sample;
mod searched;
mod split;
mod summary;
mod trials;
mod uniform;

pub use exclude::Exclusion;
pub use export::Export;
pub use sample::{Drawn, Sample};
pub use split::{Split, SplitBy};
pub use summary::Summary;

use crate::answers::Encoder;

/// An (N, K).
type Pair = (u32, u32);

/// How many rows one task encodes, and how many stand in for the rest in an estimate of size.
/// Routes make rows long and slow, so there are fewer of them.
fn rows_at_once(encoder: &Encoder) -> usize {
    match encoder.route_nodes() {
        0 => 1 << 16,
        usize::MAX => 1 << 8,
        _ => 1 << 12,
    }
}
