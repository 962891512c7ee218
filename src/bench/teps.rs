//! Traversed arcs per second, averaged as Graph500 does. It counts undirected edges, not arcs.

use std::time::Instant;

use super::Traversal;
use crate::kernel::Graph;
use crate::search::PlainSearch;
use crate::support::random::Random;

const SOURCES: u64 = 64;

/// Times plain searches from seeded sources, one at a time on one thread.
pub(super) fn measure(graph: &Graph) -> Traversal {
    let mut queue = PlainSearch::new(graph);
    queue.run(0);
    let (mut sources, mut seconds_per_arc) = (0, 0.0);
    for source in Random::new(0).distinct(SOURCES, graph.targets() as u64) {
        let started = Instant::now();
        queue.run(source as u32);
        let seconds = started.elapsed().as_secs_f64();
        // As in Graph500, a source with no arcs does not count.
        if let arcs @ 1.. = queue.arcs_traversed() {
            sources += 1;
            seconds_per_arc += seconds / arcs as f64;
        }
    }
    let harmonic_mean_teps =
        if seconds_per_arc > 0.0 { sources as f64 / seconds_per_arc } else { 0.0 };
    Traversal { sources, harmonic_mean_teps }
}
