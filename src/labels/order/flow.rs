//! The least set of nodes between sources and sinks, from as many disjoint paths as there can be.
//!
//! Every node has an entrance and an exit. An entrance has one *feeder*: the exit of the node
//! before it on a path, or its own if it is on none. A source is fed from outside, which leaves an
//! exit spare. A search moves that exit to a neighbour's entrance, whose feeder is then spare, and
//! so on until the spare one is a sink's, as in Kuhn's matching. It goes on from whichever exit is
//! furthest along the line, so it seldom sees much more than its path. What a failed search saw can
//! never reach a sink, and is not seen again. In the end that is the sources' side of the cut.

use std::mem::replace;

use super::pace::{Pace, Step};
use super::piece::{NONE, Piece};

/// The marks of an exit. Those between the last two are the numbers of searches.
const SINK: u32 = 0;
const UNSEEN: u32 = 1;
const STUCK: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Node {
    feeder: u32,
    mark: u32,
    /// How far along the line it lies.
    place: u32,
    /// The exit from which the search came here, and the entrance that led on to this one.
    from: u32,
    entrance: u32,
    /// The next in its bucket.
    next: u32,
}

pub(super) struct Flow<'a> {
    piece: &'a Piece,
    /// With one more at the end, which is the outside.
    nodes: Vec<Node>,
    /// For each place, a stack of the exits that the search has yet to leave.
    buckets: Vec<u32>,
    spare: Vec<u32>,
    /// The exits that the latest search reached.
    seen: Vec<u32>,
    search: u32,
    paths: u64,
    pace: Pace<'a>,
}

impl<'a> Flow<'a> {
    /// Sources are to have low `places`, and sinks high ones.
    pub fn new(piece: &'a Piece, places: Vec<u32>, step: Step<'a>) -> Self {
        let node = |feeder, mark, place| Node {
            feeder,
            mark,
            place,
            from: NONE,
            entrance: NONE,
            next: NONE,
        };
        let inside = places.iter().enumerate().map(|(own, &place)| node(own as u32, UNSEEN, place));
        Self {
            piece,
            nodes: inside.chain([node(NONE, STUCK, 0)]).collect(),
            buckets: vec![NONE; places.iter().max().map_or(0, |&last| last as usize + 1)],
            spare: Vec::new(),
            seen: Vec::new(),
            search: UNSEEN,
            paths: 0,
            pace: Pace::new(step),
        }
    }

    pub fn add_source(&mut self, node: u32) {
        let outside = self.piece.len() as u32;
        self.spare.push(replace(&mut self.nodes[node as usize].feeder, outside));
    }

    pub fn add_sink(&mut self, node: u32) {
        self.nodes[node as usize].mark = SINK;
    }

    /// Adds paths until there are no more, or over `most()`, and says whether that was all.
    pub fn fill(&mut self, most: impl Fn() -> u64) -> Option<bool> {
        self.nodes[..self.piece.len()]
            .iter_mut()
            .for_each(|node| node.mark = node.mark.min(UNSEEN));
        // The latest sources are the nearest to the sinks.
        for index in (0..self.spare.len()).rev() {
            if self.paths > most() {
                return Some(false);
            }
            if self.augment(self.spare[index])? {
                self.spare.swap_remove(index);
                self.paths += 1;
            }
        }
        Some(self.paths <= most())
    }

    /// The cut of a full flow, which may hold sources and sinks, and the weight before it.
    pub fn cut(&self) -> (Vec<u32>, u64) {
        let (mut cut, mut before) = (Vec::with_capacity(self.paths as usize), 0);
        for (index, (node, &weight)) in self.nodes.iter().zip(&self.piece.weights).enumerate() {
            before += u64::from(weight) * u64::from(node.mark == STUCK);
            if (self.nodes[node.feeder as usize].mark == STUCK) & (node.mark != STUCK) {
                cut.push(index as u32);
            }
        }
        debug_assert_eq!(cut.len() as u64, self.paths);
        (cut, before)
    }

    /// Looks for one more path, from the spare exit `root`.
    fn augment(&mut self, root: u32) -> Option<bool> {
        let Self { piece, nodes, buckets, seen, search, pace, .. } = self;
        let nodes = &mut nodes[..];
        if nodes[root as usize].mark == SINK {
            return Some(true);
        }
        *search += 1;
        let search = *search;
        seen.clear();
        let (mut exit, mut top, mut waiting) = (root, 0, 0);
        loop {
            pace.visit(piece.row(exit))?;
            let mut enter = |entrance: u32| {
                let feeder = nodes[entrance as usize].feeder;
                let node = &mut nodes[feeder as usize];
                if node.mark >= search {
                    return false;
                }
                (node.from, node.entrance) = (exit, entrance);
                if node.mark == SINK {
                    return true;
                }
                node.mark = search;
                node.next = replace(&mut buckets[node.place as usize], feeder);
                top = top.max(node.place as usize);
                seen.push(feeder);
                waiting += 1;
                false
            };
            // Feeding its own entrance takes a node off its path.
            let last = piece.row(exit).iter().copied().find(|&next| enter(next));
            if let Some(last) = last.or_else(|| enter(exit).then_some(exit)) {
                let mut spare = nodes[last as usize].feeder;
                while spare != root {
                    let Node { from, entrance, .. } = nodes[spare as usize];
                    nodes[entrance as usize].feeder = from;
                    spare = from;
                }
                seen.iter().for_each(|&exit| buckets[nodes[exit as usize].place as usize] = NONE);
                return Some(true);
            }
            if waiting == 0 {
                seen.iter().chain([&root]).for_each(|&exit| nodes[exit as usize].mark = STUCK);
                return Some(false);
            }
            waiting -= 1;
            while buckets[top] == NONE {
                top -= 1;
            }
            exit = buckets[top];
            buckets[top] = nodes[exit as usize].next;
        }
    }
}
