//! Eliminates the nodes that have few neighbours, before the dissection starts. Eliminating a node
//! joins its neighbours to each other.
//!
//! A cut never needs a node of degree 3 or less. On one side of the cut such a node has at most one
//! neighbour, which can take its place. A node of degree 4 is peeled too, if at least three of the
//! six edges between its neighbours exist already.
//!
//! The work goes in rounds. A round takes such nodes, lowest degree first, and never two adjacent
//! ones. So a round adds only one level to the tree, and halves a chain. The round then writes all
//! rows afresh, which costs even a busy node no more than its degree. Peeling ends when a round
//! would take few nodes, so the number of rounds is logarithmic.

use prefetch_index::prefetch_index;
use rayon::prelude::*;

use super::subgraph::{NONE, Subgraph};
use super::ticker::{Report, Ticker};

const MOST_DEGREE: usize = 4;
/// A node of degree 4 is peeled if at least this many edges join its neighbours.
const FEWEST_EDGES_AMONG_FOUR: usize = 3;
/// How many arcs ahead the neighbours of a taken node are prefetched.
const PREFETCH_AHEAD: usize = 32;
/// A row up to this long is searched from end to end. A longer row is sorted, or only its start is
/// searched.
const SHORT_ROW: usize = 24;
/// A round is worth its time if it takes more than one node for every `WORK_PER_NODE` nodes and
/// arcs.
const WORK_PER_NODE: usize = 80;
/// How many nodes one parallel task takes.
const CHUNK: usize = 4096;

/// The neighbours of a taken node. If there are fewer than four, the last one repeats.
type Neighbours = [u32; MOST_DEGREE];

/// Appends the peeled nodes to `order`, and returns the subgraph that is left.
pub(super) fn peel(
    mut subgraph: Subgraph,
    order: &mut Vec<u32>,
    report: Report,
) -> Option<Subgraph> {
    loop {
        let taken = choose(&subgraph, report)?;
        if taken.len() <= (subgraph.len() + subgraph.neighbours.len()) / WORK_PER_NODE {
            return Some(subgraph);
        }
        order.extend(taken.iter().map(|&node| subgraph.ids[node as usize]));
        report(taken.len() as u64)?;
        subgraph = eliminate(&subgraph, &taken, report)?;
    }
}

/// The subgraph that is left when the `taken` nodes are eliminated.
fn eliminate(subgraph: &Subgraph, taken: &[u32], report: Report) -> Option<Subgraph> {
    // Kept nodes are numbered from 0, and taken ones after them.
    let kept_len = subgraph.len() - taken.len();
    let mut numbers = vec![0; subgraph.len()];
    for (index, &node) in taken.iter().enumerate() {
        numbers[node as usize] = (kept_len + index) as u32;
    }
    let mut kept = vec![0; kept_len + 1];
    let mut count = 0;
    // Numbers the kept nodes without a branch. A kept node still has the number 0 here, and a taken
    // node has a number that `count` never exceeds.
    for (node, number) in numbers.iter_mut().enumerate() {
        kept[count] = node as u32;
        *number = (*number).max(count as u32);
        count += usize::from((*number as usize) < kept_len);
    }
    kept.truncate(kept_len);
    let taken_neighbours: Vec<Neighbours> = taken
        .par_iter()
        .with_min_len(CHUNK)
        .map(|&node| match subgraph.row(node) {
            [] => [NONE; MOST_DEGREE],
            row => std::array::from_fn(|index| numbers[row[index.min(row.len() - 1)] as usize]),
        })
        .collect();
    let (starts, neighbours) = rebuild_rows(subgraph, &kept, &numbers, &taken_neighbours, report)?;
    let mut rest = subgraph.with_nodes(&kept, starts, neighbours);
    // A taken node lies below all its neighbours in the tree, so any of them can carry its weight.
    for (&[heir, ..], &node) in taken_neighbours.iter().zip(taken) {
        if heir != NONE {
            rest.weights[heir as usize] += subgraph.weights[node as usize];
        }
    }
    Some(rest)
}

/// The nodes for one round to take: nodes of low degree, no two of which are adjacent.
fn choose(subgraph: &Subgraph, report: Report) -> Option<Vec<u32>> {
    let mut by_degree: [Vec<u32>; MOST_DEGREE + 2] = Default::default();
    for node in 0..subgraph.len() as u32 {
        by_degree[subgraph.row(node).len().min(MOST_DEGREE + 1)].push(node);
    }
    let mut blocked = vec![false; subgraph.len()];
    let mut taken = Vec::new();
    let mut ticker = Ticker::new(report);
    for &node in by_degree[..=MOST_DEGREE].iter().flatten() {
        let row = subgraph.row(node);
        ticker.visit(row)?;
        let is_cheap = |four| edges_among(subgraph, four) >= FEWEST_EDGES_AMONG_FOUR;
        // A row of fewer than four neighbours does not convert, and always qualifies.
        if !blocked[node as usize] && row.try_into().ok().is_none_or(is_cheap) {
            row.iter().for_each(|&next| blocked[next as usize] = true);
            taken.push(node);
        }
    }
    Some(taken)
}

/// How many edges join four nodes to each other. An edge that comes late in a long row is missed.
fn edges_among(subgraph: &Subgraph, [a, b, c, d]: Neighbours) -> usize {
    let count = |node, [x, y, z]: [u32; 3]| {
        let row = subgraph.row(node).iter().take(SHORT_ROW);
        row.filter(|&&next| (next == x) | (next == y) | (next == z)).count()
    };
    count(a, [b, c, d]) + count(b, [c, d, d]) + count(c, [d, d, d])
}

/// The starts and the neighbours of the rows of the `kept` nodes, under their new `numbers`. An
/// edge to a taken node is replaced by edges to that node's other neighbours.
fn rebuild_rows(
    subgraph: &Subgraph,
    kept: &[u32],
    numbers: &[u32],
    taken_neighbours: &[Neighbours],
    report: Report,
) -> Option<(Vec<u32>, Vec<u32>)> {
    let parts = kept.par_chunks(CHUNK).map(|nodes| {
        report(0)?;
        // With scattered ids, each lookup in `numbers` misses the cache. One tight loop makes all
        // the lookups, so that the misses overlap.
        let mut arcs = Vec::new();
        nodes.iter().for_each(|&node| arcs.extend_from_slice(subgraph.row(node)));
        arcs.iter_mut().for_each(|next| *next = numbers[*next as usize]);
        let mut ends = Vec::with_capacity(nodes.len());
        let mut neighbours = Vec::with_capacity(2 * arcs.len());
        let mut joined = Vec::new();
        let mut unread = 0..arcs.len();
        for &node in nodes {
            let start = neighbours.len();
            for arc in unread.by_ref().take(subgraph.row(node).len()) {
                let ahead = arcs.get(arc + PREFETCH_AHEAD).map_or(0, |&next| next as usize);
                prefetch_index(taken_neighbours, ahead.saturating_sub(kept.len()));
                match (arcs[arc] as usize).checked_sub(kept.len()) {
                    Some(taken) => joined.extend(taken_neighbours[taken]),
                    None => neighbours.push(arcs[arc]),
                }
            }
            add_neighbours(&mut neighbours, start, &mut joined, numbers[node as usize]);
            ends.push(neighbours.len() as u32);
        }
        Some((ends, neighbours))
    });
    let parts: Vec<_> = parts.collect::<Option<_>>()?;
    let mut starts = Vec::with_capacity(kept.len() + 1);
    let mut neighbours = Vec::with_capacity(parts.iter().map(|(_, part)| part.len()).sum());
    starts.push(0);
    for (ends, part) in parts {
        starts.extend(ends.iter().map(|end| end + neighbours.len() as u32));
        neighbours.extend(part);
    }
    Some((starts, neighbours))
}

/// Moves the nodes in `more` into the row of the node `own`, which is `neighbours[start..]`. Leaves
/// out `own` itself, and any node that the row has already.
fn add_neighbours(neighbours: &mut Vec<u32>, start: usize, more: &mut Vec<u32>, own: u32) {
    if neighbours.len() - start + more.len() > SHORT_ROW && !more.is_empty() {
        more.extend(neighbours.drain(start..));
        more.sort_unstable();
        more.dedup();
        neighbours.extend(more.drain(..).filter(|&neighbour| neighbour != own));
    }
    // A short row is searched without a branch: each node is pushed, and dropped again unless it is
    // new.
    for neighbour in more.drain(..) {
        let new = neighbours[start..]
            .iter()
            .fold(neighbour != own, |new, &next| new & (next != neighbour));
        let end = neighbours.len() + usize::from(new);
        neighbours.push(neighbour);
        neighbours.truncate(end);
    }
}
