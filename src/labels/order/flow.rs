//! Finds a smallest set of nodes that separates some sources from some sinks.
//!
//! By Menger's theorem, such a cut has one node for each path in a largest set of paths that share
//! no node. The paths are found one at a time, by augmenting as in Kuhn's method for matchings.
//!
//! Think of every node as an *entrance* and an *exit*. Each entrance is matched with one exit, its
//! *feeder*. For a node on a path, that is the exit of the node before it. For a node on no path,
//! it is the node's own exit. A source is fed from outside the graph, which leaves its former
//! feeder *spare*.
//!
//! A search matches a spare exit with a neighbour's entrance. The former feeder of that entrance is
//! then spare in turn, and so on. The search succeeds when the spare exit is a sink's. It always
//! goes on from the exit that is furthest along the axis, so it seldom sees much more than the path
//! that it finds.
//!
//! The exits that a failed search has seen can never reach a sink, so later searches skip them. In
//! the end those exits are the sources' side of the cut.

use std::mem::replace;

use super::subgraph::{NONE, Subgraph};
use super::ticker::{Report, Ticker};

/// The marks of an exit. A mark between `UNSEEN` and `STUCK` is the number of the last search that
/// saw the exit. So `mark >= search` says that a search need not look at the exit.
const SINK: u32 = 0;
const UNSEEN: u32 = 1;
/// A failed search has seen the exit.
const STUCK: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct NodeState {
    /// The node whose exit feeds this node's entrance.
    feeder: u32,
    /// The mark of this node's exit.
    mark: u32,
    /// How far along the axis the node lies.
    place: u32,
    /// The exit from which the search came to this node's exit.
    from: u32,
    /// The entrance through which the search came, which this node's exit was feeding.
    entrance: u32,
    /// The next exit on the stack that this one waits in.
    next_in_bucket: u32,
}

/// A set of paths from the sources to the sinks that share no node.
pub(super) struct Flow<'a> {
    subgraph: &'a Subgraph,
    /// The state of each node, and one more at the end that stands for the outside.
    nodes: Vec<NodeState>,
    /// For each place on the axis, the top of a stack of the exits that the search has yet to go on
    /// from.
    buckets: Vec<u32>,
    /// The spare exits that have not yet been led to a sink.
    spare: Vec<u32>,
    /// The exits that the latest search reached.
    seen: Vec<u32>,
    /// The number of the latest search.
    search: u32,
    paths: u64,
    ticker: Ticker<'a>,
}

impl<'a> Flow<'a> {
    /// A flow with no sources or sinks yet. Sources should have low `places`, and sinks high ones.
    pub fn new(subgraph: &'a Subgraph, places: Vec<u32>, report: Report<'a>) -> Self {
        let node = |feeder, mark, place| NodeState {
            feeder,
            mark,
            place,
            from: NONE,
            entrance: NONE,
            next_in_bucket: NONE,
        };
        let inside = places.iter().enumerate().map(|(own, &place)| node(own as u32, UNSEEN, place));
        Self {
            subgraph,
            nodes: inside.chain([node(NONE, STUCK, 0)]).collect(),
            buckets: vec![NONE; places.iter().max().map_or(0, |&last| last as usize + 1)],
            spare: Vec::new(),
            seen: Vec::new(),
            search: UNSEEN,
            paths: 0,
            ticker: Ticker::new(report),
        }
    }

    pub fn add_source(&mut self, node: u32) {
        let outside = self.subgraph.len() as u32;
        self.spare.push(replace(&mut self.nodes[node as usize].feeder, outside));
    }

    pub fn add_sink(&mut self, node: u32) {
        self.nodes[node as usize].mark = SINK;
    }

    /// Adds paths until no more can be added, and returns `true`. Returns `false` as soon as there
    /// are more than `most_paths()`, and `None` if the work was cancelled.
    pub fn maximise(&mut self, most_paths: impl Fn() -> u64) -> Option<bool> {
        // There may be new sinks, so the exits that were stuck get another chance.
        self.nodes[..self.subgraph.len()]
            .iter_mut()
            .for_each(|node| node.mark = node.mark.min(UNSEEN));
        // The latest sources are the nearest to the sinks.
        for index in (0..self.spare.len()).rev() {
            if self.paths > most_paths() {
                return Some(false);
            }
            if self.augment(self.spare[index])? {
                self.spare.swap_remove(index);
                self.paths += 1;
            }
        }
        Some(self.paths <= most_paths())
    }

    /// The nodes of the cut, and the weight on the sources' side of it. The flow must be at its
    /// maximum. The cut may hold sources and sinks.
    pub fn cut(&self) -> (Vec<u32>, u64) {
        let (mut cut, mut weight_before) = (Vec::with_capacity(self.paths as usize), 0);
        for (index, (node, &weight)) in self.nodes.iter().zip(&self.subgraph.weights).enumerate() {
            weight_before += u64::from(weight) * u64::from(node.mark == STUCK);
            // A node is in the cut if its entrance is on the sources' side, and its exit is not.
            if (self.nodes[node.feeder as usize].mark == STUCK) & (node.mark != STUCK) {
                cut.push(index as u32);
            }
        }
        debug_assert_eq!(cut.len() as u64, self.paths);
        (cut, weight_before)
    }

    /// Looks for one more path, from the spare exit `root`. Returns whether there is one, or `None`
    /// if the work was cancelled.
    fn augment(&mut self, root: u32) -> Option<bool> {
        let Self { subgraph, nodes, buckets, seen, search, ticker, .. } = self;
        let nodes = &mut nodes[..];
        if nodes[root as usize].mark == SINK {
            return Some(true);
        }
        *search += 1;
        let search = *search;
        seen.clear();
        let (mut exit, mut top_bucket, mut waiting) = (root, 0, 0);
        loop {
            ticker.visit(subgraph.row(exit))?;
            // Tries to match `exit` with `entrance`. Returns whether that would leave a sink's exit
            // spare. Otherwise the entrance's feeder is queued, unless it has been seen.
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
                node.next_in_bucket = replace(&mut buckets[node.place as usize], feeder);
                top_bucket = top_bucket.max(node.place as usize);
                seen.push(feeder);
                waiting += 1;
                false
            };
            // An exit may also feed its own entrance, which takes the node off its path.
            let last = subgraph.row(exit).iter().copied().find(|&next| enter(next));
            if let Some(last) = last.or_else(|| enter(exit).then_some(exit)) {
                // Walks back to the root, and gives each entrance on the way its new feeder.
                let mut spare = nodes[last as usize].feeder;
                while spare != root {
                    let NodeState { from, entrance, .. } = nodes[spare as usize];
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
            while buckets[top_bucket] == NONE {
                top_bucket -= 1;
            }
            exit = buckets[top_bucket];
            buckets[top_bucket] = nodes[exit as usize].next_in_bucket;
        }
    }
}
