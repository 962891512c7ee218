//! A breadth-first search from one hub, which stops at each node that earlier labels cover.
//!
//! It visits little more than the hub's entries, but reads a label at each visit. That suits the
//! later hubs, which are in few labels.

use super::fill::{Finds, Labels};
use super::label::{FAR, Label, Marks};
use crate::graph::Adjacency;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unseen,
    /// In the queue, and none of its routes so far has passed a node higher than the hub.
    Open,
    /// In the queue, and one of its routes has.
    Covered,
    Done,
}

pub(super) struct PrunedSearch<'a> {
    arcs: &'a Adjacency,
    /// The labels that get the entries, and those of the opposite direction.
    labels: [&'a Labels; 2],
    /// The labels have all entries for the hubs before this one, and no others.
    first_hub: u32,
    marks: Marks,
    states: Vec<State>,
    queue: Vec<u32>,
}

impl<'a> PrunedSearch<'a> {
    pub fn new(arcs: &'a Adjacency, labels: [&'a Labels; 2], first_hub: u32) -> Self {
        let mut marks = Marks::new();
        marks.reserve(first_hub as usize);
        let states = vec![State::Unseen; arcs.nodes()];
        Self { arcs, labels, first_hub, marks, states, queue: Vec::new() }
    }

    /// Finds all entries for `hub`.
    ///
    /// The labels know nothing of the hubs from `first_hub` on, which other threads may be
    /// searching. So routes through those hubs are followed, and cover the nodes that they reach.
    pub fn run(&mut self, hub: u32, finds: &mut Finds) {
        let Some(own) = self.labels[1].get(hub) else { return };
        self.marks.clear();
        own.groups().for_each(|group| self.marks.mark(group));
        self.queue.push(hub);
        self.states[hub as usize] = State::Open;
        let (mut level_start, mut distance, mut is_live) = (0, 0, true);
        let (mut open, mut covered) = (Vec::new(), Vec::new());
        while is_live {
            for &node in &self.queue[level_start..] {
                let state = std::mem::replace(&mut self.states[node as usize], State::Done);
                let label = self.labels[0].get(node);
                if label.is_some_and(|label| has_route(&self.marks, own, label, distance)) {
                    continue;
                } else if state == State::Covered || node < hub {
                    covered.push(node);
                } else {
                    finds.add(node, distance, hub, &[1]);
                    open.push(node);
                }
            }
            (level_start, distance, is_live) = (self.queue.len(), distance + 1, !open.is_empty());
            if is_live {
                open.drain(..).for_each(|node| self.spread(node, State::Open));
                covered.drain(..).for_each(|node| self.spread(node, State::Covered));
            }
        }
        self.queue.drain(..).for_each(|node| self.states[node as usize] = State::Unseen);
    }

    /// Gives `state` to the nodes of the next level that `node` leads to.
    fn spread(&mut self, node: u32, state: State) {
        for &head in self.arcs.heads_of(node).iter().filter(|&&head| head >= self.first_hub) {
            let known = &mut self.states[head as usize];
            if *known == State::Unseen {
                self.queue.push(head);
            }
            if *known != State::Done {
                *known = state;
            }
        }
    }
}

/// Whether two labels give a route of at most `distance`. The groups of `own` are marked.
fn has_route(marks: &Marks, own: Label, other: Label, distance: u32) -> bool {
    own.meet_dense(other) <= distance
        || other.groups().any(|group| group.distance < distance && marks.meet(group) <= distance)
        || distance >= FAR && !own.dense.is_empty() && own.meet_far(other) <= distance
}
