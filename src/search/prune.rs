//! Drops arcs that lie on no fastest route, before a table's searches follow each many times.
//!
//! An arc that costs more than the way round by a hub is such an arc. In a dense graph whose costs
//! differ widely, where the vector kernels gain nothing, that is nearly all of them.

use super::Queue;
use crate::graph::{Adjacency, Graph, Links};
use crate::support::workers::join;

/// In a sparser graph, or for fewer sources, it does not repay its two searches.
const LEAST_DEGREE: usize = 8;
const LEAST_SOURCES: usize = 32;

/// A graph with the same answers and at most three quarters of the arcs, if one is easily found.
pub(super) fn pruned(graph: &Graph, sources: usize) -> Option<Graph> {
    let Links::Edges(edges) = graph.links() else { return None };
    let is_dense = edges.arcs() >= LEAST_DEGREE * edges.nodes();
    if !is_dense || edges.costs.len() == 1 || sources < LEAST_SOURCES {
        return None;
    }
    let degree = |&node: &u32| graph.successors(node).count().min(graph.predecessors(node).count());
    let hub = (0..=graph.max()).max_by_key(degree)?;
    let distances = |graph: &Graph| -> Vec<u64> {
        let mut queue = Queue::new(graph);
        let row = queue.row(hub).iter();
        row.map(|cell| if cell.is_reachable() { cell.distance } else { u64::MAX }).collect()
    };
    let (to_hub, from_hub) = join(|| distances(&graph.reversed()), || distances(graph));
    // An arc that ties with the way round is another way, and stays.
    let kept = edges.all().filter(|&(tail, head, cost)| {
        cost <= to_hub[tail as usize].saturating_add(from_hub[head as usize])
    });
    if kept.clone().count() > edges.arcs() / 4 * 3 {
        return None;
    }
    let arcs = Adjacency::new(edges.nodes(), kept).with_reverse(graph.is_undirected());
    Some(Graph::of_edges(arcs, graph.has_counts()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::random::Random;

    #[test]
    fn pruning_changes_no_answer() {
        let mut random = Random::new(1);
        for (least, most) in [(1, 12), (1, 1000), (0, 50), (1, 1 << 56)] {
            // Free arcs only rise, and the last nodes are out of the hub's reach.
            let mut arcs = Vec::new();
            for (tail, head) in (0..60).flat_map(|tail| (0..57).map(move |head| (tail, head))) {
                let cost = (least + random.below(most)).max((tail > head).into());
                arcs.extend((tail != head).then_some((tail, head, cost)));
            }
            let whole =
                Graph::of_edges(Adjacency::new(60, arcs.into_iter()).with_reverse(false), true);
            let less = pruned(&whole, 60).unwrap();
            for [whole, less] in [[whole.reversed(), less.reversed()], [whole, less]] {
                let (mut whole, mut less) = (Queue::new(&whole), Queue::new(&less));
                (0..60).for_each(|source| assert_eq!(whole.row(source), less.row(source)));
            }
        }
    }
}
