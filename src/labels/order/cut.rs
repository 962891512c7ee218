//! Finds a small set of nodes that parts a piece evenly, without coordinates.
//!
//! Breadth-first searches from two far nodes lay the piece along a line, by the difference of the
//! two depths. A flow finds the least cut between the line's ends, and in a large piece goes on as
//! the ends grow towards the middle. A third far node gives two more lines, which run side by side.
//! The best cut is the one with the fewest nodes for its balance.

use std::collections::VecDeque;
use std::hint::select_unpredictable;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::flow::Flow;
use super::pace::{Pace, Step};
use super::piece::{NONE, Piece};

/// From this many nodes on, a piece tries three lines.
const MANY_LINES: usize = 300;
/// From this many nodes on, it tries all the shares. A smaller one tries only the last.
const MANY_SHARES: usize = 3000;
/// How much of the weight each end of a line has, in percent. No piece that a cut leaves reaches
/// into both ends, so the pieces shrink at least that fast.
const SHARES: [u64; 3] = [10, 20, 30];
/// The score of a node in a perfectly even cut.
const EVEN: u64 = 1 << 16;

/// The best cut of a connected piece, or `None` if all have over `most` nodes, or on cancelling.
pub(super) fn find(piece: &Piece, most: u64, step: Step) -> Option<Vec<u32>> {
    let (first, far) = depths(piece, piece.len() as u32 - 1, step)?;
    let (second, _) = depths(piece, far, step)?;
    // In a long, thin piece all lines are alike, and so are all cuts.
    let thin = second[piece.len() - 1] as usize > 8 * piece.len().isqrt();
    let shares = if thin || piece.len() < MANY_SHARES { &SHARES[2..] } else { &SHARES };
    let trial = Trial { piece, shares, most, best: u64::MAX.into(), step };
    let other_lines = || {
        let nearest = first.iter().zip(&second).map(|(one, other)| one.min(other));
        let (_, far) = nearest.zip(0..).max_by_key(|&(depth, _)| depth)?;
        let (third, _) = depths(piece, far, step)?;
        Some(rayon::join(|| trial.along(&second, &third), || trial.along(&third, &first)))
    };
    let (one, others) = if thin || piece.len() < MANY_LINES {
        (trial.along(&first, &second), Some((None, None)))
    } else {
        rayon::join(|| trial.along(&first, &second), other_lines)
    };
    let (two, three) = others?;
    [one, two, three].into_iter().flatten().min().map(|(_, cut)| cut)
}

/// Each node's depth from `first`, and the node found last. A hub would bring everything near, so
/// it is passed only when there is no other way on.
fn depths(piece: &Piece, first: u32, step: Step) -> Option<(Vec<u32>, u32)> {
    let hub_degree = 8 * piece.neighbours.len() / piece.len();
    let mut pace = Pace::new(step);
    let mut depths = vec![NONE; piece.len()];
    let mut queue = vec![first; piece.len() + 1];
    let mut hubs = VecDeque::new();
    let (mut head, mut found) = (0, 1);
    depths[first as usize] = 0;
    while found < piece.len() {
        let node = if head < found {
            let node = queue[head];
            head += 1;
            if piece.row(node).len() > hub_degree {
                hubs.push_back(node);
                continue;
            }
            node
        } else {
            hubs.pop_front().expect("a piece is connected")
        };
        pace.visit(piece.row(node))?;
        let depth = depths[node as usize] + 1;
        for &next in piece.row(node) {
            let known = depths[next as usize];
            depths[next as usize] = select_unpredictable(known == NONE, depth, known);
            queue[found] = next;
            found += usize::from(known == NONE);
        }
    }
    Some((depths, queue[found - 1]))
}

/// What the lines of a piece share.
struct Trial<'a> {
    piece: &'a Piece,
    shares: &'a [u64],
    most: u64,
    /// The lowest score so far. It stops only flows that cannot win, so timing changes nothing.
    best: AtomicU64,
    step: Step<'a>,
}

impl Trial<'_> {
    /// The best cut, with its score, on the line between the roots of two searches.
    fn along(&self, from: &[u32], to: &[u32]) -> Option<(u64, Vec<u32>)> {
        let Self { piece, shares, most, best, step } = self;
        let length = to.iter().max()?;
        let places: Vec<u32> = from.iter().zip(to).map(|(from, to)| from + (length - to)).collect();
        let line = sorted_by(&places);
        let mut flow = Flow::new(piece, places, step);
        let whole = piece.weight();
        let weight = |node: u32| u64::from(piece.weights[node as usize]);
        let (mut sources, mut sinks) = (line.iter().copied(), line.iter().copied().rev());
        let (mut source_weight, mut sink_weight) = (0, 0);
        let mut cuts = Vec::new();
        for &share in *shares {
            // A heavy node may fall in both ends, which puts it in the cut.
            while 100 * source_weight < share * whole {
                source_weight += weight(sources.next().inspect(|&node| flow.add_source(node))?);
            }
            while 100 * sink_weight < share * whole {
                sink_weight += weight(sinks.next().inspect(|&node| flow.add_sink(node))?);
            }
            // Long paths are dear, and a lopsided cut wins only if it is far below a grid's.
            let lopsided = (piece.len() as u64).isqrt() * share / 60;
            let most = if shares.ends_with(&[share]) { *most } else { lopsided.min(*most) };
            if flow.fill(|| most.min(best.load(Relaxed) / EVEN))? {
                let (cut, before) = flow.cut();
                let inside: u64 = cut.iter().copied().map(weight).sum();
                let score = score(cut.len(), (2 * before + inside) as f64 / (2 * whole) as f64);
                best.fetch_min(score, Relaxed);
                cuts.push((score, cut));
            }
        }
        cuts.into_iter().min()
    }
}

/// Rates a cut that has this `part` of the weight before it. Each operation rounds alike on every
/// machine, which `powf` would not.
fn score(nodes: usize, part: f64) -> u64 {
    let balance = (4.0 * part * (1.0 - part)).min(1.0);
    ((nodes as u64 * EVEN) as f64 / (balance * balance.sqrt())) as u64
}

/// The nodes by rising `places`, sorted by counting.
fn sorted_by(places: &[u32]) -> Vec<u32> {
    let mut starts = vec![0u32; places.iter().max().map_or(0, |&last| last as usize + 1)];
    places.iter().for_each(|&place| starts[place as usize] += 1);
    starts.iter_mut().fold(0, |before, start| before + std::mem::replace(start, before));
    let mut line = vec![0; places.len()];
    for (node, &place) in places.iter().enumerate() {
        line[starts[place as usize] as usize] = node as u32;
        starts[place as usize] += 1;
    }
    line
}
