//! Traversed arcs per second, averaged as Graph500 does. It counts undirected edges, not arcs.

use std::time::Instant;

use super::Traversal;
use crate::kernel::Graph;
use crate::search::Queue;
use crate::support::random::Random;

const SOURCES: u64 = 64;

/// Times plain searches from seeded sources, one at a time on one thread.
pub(super) fn measure(graph: &Graph) -> Traversal {
    let mut queue = Queue::new(graph);
    queue.run(0);
    let mut seconds_per_arc = Vec::new();
    for source in Random::new(0).distinct(SOURCES, graph.targets() as u64) {
        let started = Instant::now();
        queue.run(source as u32);
        let seconds = started.elapsed().as_secs_f64();
        // As in Graph500, a source with no arcs does not count.
        seconds_per_arc.extend(
            Some(queue.arcs_traversed()).filter(|&arcs| arcs > 0).map(|arcs| seconds / arcs as f64),
        );
    }
    let sources = seconds_per_arc.len();
    let total: f64 = seconds_per_arc.iter().sum();
    Traversal {
        sources,
        harmonic_mean_teps: if total > 0.0 { sources as f64 / total } else { 0.0 },
    }
}
