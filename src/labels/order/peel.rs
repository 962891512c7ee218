//! Eliminates the nodes that have few neighbours, and joins those neighbours.
//!
//! No cut needs a node of degree 3 or less: on one side it has a single neighbour, which serves as
//! well. Nor is one of degree 4 missed if half the edges between its neighbours are there already.
//! A round takes such nodes, lowest degree first and no two of them adjacent, so it adds one level
//! to the tree and folds a chain in half. Then it writes the rows afresh, which costs a hub no more
//! than its degree. Rounds end when one would take little, so their number is logarithmic.

use prefetch_index::prefetch_index;
use rayon::prelude::*;

use super::pace::{Pace, Step};
use super::piece::{NONE, Piece};

const MOST_DEGREE: usize = 4;
/// A row up to this long is searched, and a longer one sorted or passed over.
const SHORT_ROW: usize = 24;
/// A round is worth its pass if it takes a node for every so many nodes and arcs.
const WORK_PER_NODE: usize = 80;
/// The nodes of one task.
const CHUNK: usize = 4096;

/// A taken node's neighbours, of which the last repeats to fill the array.
type Around = [u32; MOST_DEGREE];

/// Appends the peeled nodes to `order`, and gives the rest.
pub(super) fn peel(mut piece: Piece, order: &mut Vec<u32>, step: Step) -> Option<Piece> {
    loop {
        let taken = choose(&piece, step)?;
        if taken.len() <= (piece.len() + piece.neighbours.len()) / WORK_PER_NODE {
            return Some(piece);
        }
        order.extend(taken.iter().map(|&node| piece.ids[node as usize]));
        step(taken.len() as u64)?;
        piece = eliminate(&piece, &taken, step)?;
    }
}

/// What is left of `piece` without the `taken` nodes.
fn eliminate(piece: &Piece, taken: &[u32], step: Step) -> Option<Piece> {
    // Kept nodes are numbered from 0, and taken ones after them.
    let left = piece.len() - taken.len();
    let mut numbers = vec![0; piece.len()];
    for (index, &node) in taken.iter().enumerate() {
        numbers[node as usize] = (left + index) as u32;
    }
    let mut kept = vec![0; left + 1];
    let mut count = 0;
    for (node, number) in numbers.iter_mut().enumerate() {
        kept[count] = node as u32;
        *number = (*number).max(count as u32);
        count += usize::from((*number as usize) < left);
    }
    kept.truncate(left);
    let around: Vec<Around> = taken
        .par_iter()
        .with_min_len(CHUNK)
        .map(|&node| match piece.row(node) {
            [] => [NONE; MOST_DEGREE],
            row => std::array::from_fn(|index| numbers[row[index.min(row.len() - 1)] as usize]),
        })
        .collect();
    let (starts, neighbours) = join(piece, &kept, &numbers, &around, step)?;
    let mut rest = piece.part(&kept, starts, neighbours);
    // A taken node lies below all its neighbours, so any of them may stand for it.
    for (&[heir, ..], &node) in around.iter().zip(taken) {
        if heir != NONE {
            rest.weights[heir as usize] += piece.weights[node as usize];
        }
    }
    Some(rest)
}

/// Nodes of low degree, no two of which are adjacent.
fn choose(piece: &Piece, step: Step) -> Option<Vec<u32>> {
    let mut by_degree: [Vec<u32>; MOST_DEGREE + 2] = Default::default();
    for node in 0..piece.len() as u32 {
        by_degree[piece.row(node).len().min(MOST_DEGREE + 1)].push(node);
    }
    let mut blocked = vec![false; piece.len()];
    let mut taken = Vec::new();
    let mut pace = Pace::new(step);
    for &node in by_degree[..=MOST_DEGREE].iter().flatten() {
        let row = piece.row(node);
        pace.visit(row)?;
        if !blocked[node as usize] && row.try_into().ok().is_none_or(|four| links(piece, four) >= 3)
        {
            row.iter().for_each(|&next| blocked[next as usize] = true);
            taken.push(node);
        }
    }
    Some(taken)
}

/// How many edges join four nodes, not counting those late in a long row.
fn links(piece: &Piece, [a, b, c, d]: Around) -> usize {
    let count = |node, [x, y, z]: [u32; 3]| {
        let row = piece.row(node).iter().take(SHORT_ROW);
        row.filter(|&&next| (next == x) | (next == y) | (next == z)).count()
    };
    count(a, [b, c, d]) + count(b, [c, d, d]) + count(c, [d, d, d])
}

/// The rows of the `kept` nodes under their new `numbers`, with edges across the taken ones.
fn join(
    piece: &Piece,
    kept: &[u32],
    numbers: &[u32],
    around: &[Around],
    step: Step,
) -> Option<(Vec<u32>, Vec<u32>)> {
    let parts = kept.par_chunks(CHUNK).map(|nodes| {
        step(0)?;
        // With scattered ids each look-up misses the cache, so one tight loop makes them all.
        let mut arcs = Vec::new();
        nodes.iter().for_each(|&node| arcs.extend_from_slice(piece.row(node)));
        arcs.iter_mut().for_each(|next| *next = numbers[*next as usize]);
        let mut ends = Vec::with_capacity(nodes.len());
        let mut neighbours = Vec::with_capacity(2 * arcs.len());
        let mut across = Vec::new();
        let mut unread = 0..arcs.len();
        for &node in nodes {
            let start = neighbours.len();
            for arc in unread.by_ref().take(piece.row(node).len()) {
                let ahead = arcs.get(arc + 32).map_or(0, |&next| next as usize);
                prefetch_index(around, ahead.saturating_sub(kept.len()));
                match (arcs[arc] as usize).checked_sub(kept.len()) {
                    Some(taken) => across.extend(around[taken]),
                    None => neighbours.push(arcs[arc]),
                }
            }
            unite(&mut neighbours, start, &mut across, numbers[node as usize]);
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

/// Moves `more` into the row of `own`, which runs from `start` on, without loops or repeats.
fn unite(neighbours: &mut Vec<u32>, start: usize, more: &mut Vec<u32>, own: u32) {
    if neighbours.len() - start + more.len() > SHORT_ROW && !more.is_empty() {
        more.extend(neighbours.drain(start..));
        more.sort_unstable();
        more.dedup();
        neighbours.extend(more.drain(..).filter(|&far| far != own));
    }
    for far in more.drain(..) {
        let new = neighbours[start..].iter().fold(far != own, |new, &next| new & (next != far));
        let end = neighbours.len() + usize::from(new);
        neighbours.push(far);
        neighbours.truncate(end);
    }
}
