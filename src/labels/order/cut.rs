//! Finds a small set of nodes that cuts a subgraph into parts of similar weight.
//!
//! The method is that of Inertial Flow (Schild and Sommer, 2015), but needs no coordinates.
//! Breadth-first searches start from two nodes that are far apart. The difference of a node's two
//! depths gives it a place on an *axis*. The nodes at one end of the axis become sources, and those
//! at the other end sinks. A maximum flow then finds the smallest cut between them.
//!
//! A large subgraph tries several cuts on an axis, as the two ends grow towards the middle. A third
//! far node gives two more axes, which are tried in parallel. The cut with the fewest nodes for its
//! balance wins.

use std::collections::VecDeque;
use std::hint::select_unpredictable;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::flow::Flow;
use super::subgraph::{NONE, Subgraph};
use super::ticker::{Report, Ticker};

/// A subgraph with at least this many nodes tries three axes, and a smaller one tries one.
const NODES_FOR_THREE_AXES: usize = 300;
/// A subgraph with at least this many nodes tries all of [`END_SHARES`]. A smaller one tries only
/// the last.
const NODES_FOR_ALL_SHARES: usize = 3000;
/// How much of the weight each end of an axis holds, in percent. No part that a cut leaves reaches
/// into both ends, so the parts shrink by at least that share.
const END_SHARES: [u64; 3] = [10, 20, 30];
/// What each node of a perfectly balanced cut adds to the score. Lower scores are better.
const SCORE_PER_NODE: u64 = 1 << 16;
/// A subgraph is thin if it is this many times longer than the side of a square with its nodes.
const THIN_FACTOR: usize = 8;
/// A node is busy if it has more than this many times the mean degree.
const BUSY_FACTOR: usize = 8;

/// The best cut of a connected subgraph. Returns `None` if every cut that was tried has more than
/// `most_nodes` nodes, or if the work was cancelled.
pub(super) fn find(subgraph: &Subgraph, most_nodes: u64, report: Report) -> Option<Vec<u32>> {
    let (first, far) = depths(subgraph, subgraph.len() as u32 - 1, report)?;
    let (second, _) = depths(subgraph, far, report)?;
    // In a long, thin subgraph all axes are alike, and so are all cuts.
    let is_thin = second[subgraph.len() - 1] as usize > THIN_FACTOR * subgraph.len().isqrt();
    let shares = if is_thin || subgraph.len() < NODES_FOR_ALL_SHARES {
        &END_SHARES[2..]
    } else {
        &END_SHARES
    };
    let search = CutSearch { subgraph, shares, most_nodes, best_score: u64::MAX.into(), report };
    let other_axes = || {
        // The third node is the one that is furthest from both of the others.
        let nearest = first.iter().zip(&second).map(|(one, other)| one.min(other));
        let (_, far) = nearest.zip(0..).max_by_key(|&(depth, _)| depth)?;
        let (third, _) = depths(subgraph, far, report)?;
        Some(rayon::join(|| search.along(&second, &third), || search.along(&third, &first)))
    };
    let (one, others) = if is_thin || subgraph.len() < NODES_FOR_THREE_AXES {
        (search.along(&first, &second), Some((None, None)))
    } else {
        rayon::join(|| search.along(&first, &second), other_axes)
    };
    let (two, three) = others?;
    [one, two, three].into_iter().flatten().min().map(|(_, cut)| cut)
}

/// Each node's depth in a breadth-first search from `first`, and the node that was found last.
///
/// A busy node would bring everything near, and so flatten the axis. The search therefore goes on
/// from a busy node only when no other node is left in the queue.
fn depths(subgraph: &Subgraph, first: u32, report: Report) -> Option<(Vec<u32>, u32)> {
    let busy_degree = BUSY_FACTOR * subgraph.neighbours.len() / subgraph.len();
    let mut ticker = Ticker::new(report);
    let mut depths = vec![NONE; subgraph.len()];
    let mut queue = vec![first; subgraph.len() + 1];
    let mut postponed = VecDeque::new();
    let (mut head, mut found) = (0, 1);
    depths[first as usize] = 0;
    while found < subgraph.len() {
        let node = if head < found {
            let node = queue[head];
            head += 1;
            if subgraph.row(node).len() > busy_degree {
                postponed.push_back(node);
                continue;
            }
            node
        } else {
            postponed.pop_front().expect("a subgraph is connected")
        };
        ticker.visit(subgraph.row(node))?;
        let depth = depths[node as usize] + 1;
        // Without a branch: every neighbour is written to the queue, but only a new one is kept.
        for &next in subgraph.row(node) {
            let known = depths[next as usize];
            depths[next as usize] = select_unpredictable(known == NONE, depth, known);
            queue[found] = next;
            found += usize::from(known == NONE);
        }
    }
    Some((depths, queue[found - 1]))
}

/// What the searches along all axes of one subgraph share.
struct CutSearch<'a> {
    subgraph: &'a Subgraph,
    shares: &'a [u64],
    most_nodes: u64,
    /// The lowest score so far. It stops only flows that cannot win, so the timing of the threads
    /// does not change the result.
    best_score: AtomicU64,
    report: Report<'a>,
}

impl CutSearch<'_> {
    /// The score and the nodes of the best cut along one axis. `from` and `to` are the depths in
    /// the two searches that define the axis.
    fn along(&self, from: &[u32], to: &[u32]) -> Option<(u64, Vec<u32>)> {
        let Self { subgraph, shares, most_nodes, best_score, report } = self;
        let length = to.iter().max()?;
        let places: Vec<u32> = from.iter().zip(to).map(|(from, to)| from + (length - to)).collect();
        let axis = sorted_by(&places);
        let mut flow = Flow::new(subgraph, places, report);
        let total_weight = subgraph.weight();
        let weight = |node: u32| u64::from(subgraph.weights[node as usize]);
        let (mut sources, mut sinks) = (axis.iter().copied(), axis.iter().copied().rev());
        let (mut source_weight, mut sink_weight) = (0, 0);
        let mut cuts = Vec::new();
        for &share in *shares {
            // A heavy node may fall in both ends, which puts that node in the cut.
            while 100 * source_weight < share * total_weight {
                source_weight += weight(sources.next().inspect(|&node| flow.add_source(node))?);
            }
            while 100 * sink_weight < share * total_weight {
                sink_weight += weight(sinks.next().inspect(|&node| flow.add_sink(node))?);
            }
            // Small ends make the flow's paths long and costly, and give lopsided cuts. Such a cut
            // wins only if it is far smaller than a grid's, which has `sqrt(nodes)` nodes. So the
            // flow gives up early for every share but the last.
            let most_if_lopsided = (subgraph.len() as u64).isqrt() * share / 60;
            let most_nodes = if shares.ends_with(&[share]) {
                *most_nodes
            } else {
                most_if_lopsided.min(*most_nodes)
            };
            if flow.maximise(|| most_nodes.min(best_score.load(Relaxed) / SCORE_PER_NODE))? {
                let (cut, weight_before) = flow.cut();
                let cut_weight: u64 = cut.iter().copied().map(weight).sum();
                // Half of the cut's own weight counts for each side.
                let part = (2 * weight_before + cut_weight) as f64 / (2 * total_weight) as f64;
                let score = score(cut.len(), part);
                best_score.fetch_min(score, Relaxed);
                cuts.push((score, cut));
            }
        }
        cuts.into_iter().min()
    }
}

/// The score of a cut that has the fraction `part` of the weight on one side: its size, divided by
/// its balance to the power 1.5.
///
/// The power is taken with `sqrt`, which rounds alike on every machine. `powf` does not.
fn score(nodes: usize, part: f64) -> u64 {
    let balance = (4.0 * part * (1.0 - part)).min(1.0);
    ((nodes as u64 * SCORE_PER_NODE) as f64 / (balance * balance.sqrt())) as u64
}

/// The nodes in the order of their `places`, by a counting sort.
fn sorted_by(places: &[u32]) -> Vec<u32> {
    let mut starts = vec![0u32; places.iter().max().map_or(0, |&last| last as usize + 1)];
    places.iter().for_each(|&place| starts[place as usize] += 1);
    // Turns each count into the sum of the counts before it.
    starts.iter_mut().fold(0, |sum, start| sum + std::mem::replace(start, sum));
    let mut axis = vec![0; places.len()];
    for (node, &place) in places.iter().enumerate() {
        axis[starts[place as usize] as usize] = node as u32;
        starts[place as usize] += 1;
    }
    axis
}
