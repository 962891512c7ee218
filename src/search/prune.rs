//! Drops arcs that lie on no fastest route, before the searches of a table follow each arc many
//! times.
//!
//! The method picks one busy node as a *pivot*, and finds all distances to it and from it. An arc
//! that costs more than the detour through the pivot lies on no fastest route. In a dense graph
//! whose costs differ widely, nearly all arcs do. The vector kernels gain nothing on such a graph.

use super::PlainSearch;
use crate::error::Result;
use crate::graph::{Adjacency, Graph, Links};
use crate::support::workers::join;

/// With a lower mean degree than this, pruning does not repay its two searches.
const LEAST_DEGREE: usize = 8;
/// Nor does pruning repay them for fewer sources than this.
const LEAST_SOURCES: usize = 32;

/// A graph with the same answers and at most three quarters of the arcs, if one is easily found.
pub(super) fn pruned(graph: &Graph, sources: usize) -> Result<Option<Graph>> {
    let Links::Edges(edges) = graph.links() else { return Ok(None) };
    let is_dense = edges.arcs() >= LEAST_DEGREE * edges.nodes();
    if !is_dense || edges.costs.len() == 1 || sources < LEAST_SOURCES {
        return Ok(None);
    }
    let degree = |&node: &u32| graph.successors(node).count().min(graph.predecessors(node).count());
    let pivot = (0..=graph.max()).max_by_key(degree).unwrap_or(0);
    let distances = |graph: &Graph| -> Vec<u64> {
        let mut queue = PlainSearch::new(graph);
        let row = queue.row(pivot).iter();
        row.map(|cell| if cell.is_reachable() { cell.distance } else { u64::MAX }).collect()
    };
    let (to_pivot, from_pivot) = join(|| distances(&graph.reversed()), || distances(graph));
    // An arc that ties with the detour may be one more way, so it stays.
    let kept = edges.all().filter(|&(tail, head, cost)| {
        cost <= to_pivot[tail as usize].saturating_add(from_pivot[head as usize])
    });
    if kept.clone().count() > edges.arcs() / 4 * 3 {
        return Ok(None);
    }
    let arcs = Adjacency::new(edges.nodes(), kept)?.with_reverse(graph.is_undirected())?;
    Ok(Some(Graph::of_edges(arcs, graph.has_counts())))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::random::Random;

    #[test]
    fn pruning_changes_no_answer() {
        let mut random = Random::new(1);
        for (least, most) in [(1, 12), (1, 1000), (0, 50), (1, 1 << 56)] {
            // Free arcs only rise, and the last nodes are out of the pivot's reach.
            let mut arcs = Vec::new();
            for (tail, head) in (0..60).flat_map(|tail| (0..57).map(move |head| (tail, head))) {
                let cost = (least + random.below(most)).max((tail > head).into());
                arcs.extend((tail != head).then_some((tail, head, cost)));
            }
            let whole = Graph::of_edges(
                Adjacency::new(60, arcs.into_iter()).unwrap().with_reverse(false).unwrap(),
                true,
            );
            let less = pruned(&whole, 60).unwrap().unwrap();
            for [whole, less] in [[whole.reversed(), less.reversed()], [whole, less]] {
                let (mut whole, mut less) = (PlainSearch::new(&whole), PlainSearch::new(&less));
                (0..60).for_each(|source| assert_eq!(whole.row(source), less.row(source)));
            }
        }
    }
}
