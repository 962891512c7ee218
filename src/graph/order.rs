//! Orders nodes so that near nodes lie side by side.
//!
//! Near sources reach any node at nearly the same distance. That makes the vector kernels fast, and
//! tiles small. So the nodes are dealt into *balls*. Each ball grows breadth-first from a seed,
//! which is the first node that is in no ball yet. The seeds come in the order of one breadth-first
//! search of the whole graph, so the balls advance together and leave few holes. Costs are ignored.
//!
//! In a directed graph, sources are alike if they all lead to one node. So a ball first grows
//! against the direction of the arcs, and only then in both directions. The nodes that lead to the
//! busiest node are the first seeds. To order targets, pass the reversed graph.

use std::cmp::Reverse;

use super::{Graph, Nodes};
use crate::error::Result;
use crate::support::progress::{checkpoint, checkpoint_at};

/// Bounds the work: all balls together follow at most this many times the graph's arcs, in each of
/// the two ways of growing. A ball that has used up its share is filled with the next seeds.
const PASSES: usize = 8;

/// The sources `members`, ordered so that each `size` of them in turn form a ball. The order
/// depends only on the graph and on the set of members.
pub(crate) fn in_balls(graph: &Graph, members: &Nodes, size: usize) -> Result<Vec<u32>> {
    let mut search =
        BreadthFirst { graph, last_round: vec![0; graph.targets()], round: 0, queue: Vec::new() };
    let mut is_unplaced = vec![false; graph.targets()];
    members.iter().for_each(|node| is_unplaced[node as usize] = true);
    let mut seeds = search.seed_order(&is_unplaced)?.into_iter();
    let arcs_per_ball = PASSES * graph.arcs_per_search() / members.len().div_ceil(size);

    let mut order = Vec::with_capacity(members.len());
    while order.len() < members.len() {
        checkpoint()?;
        let (ball_end, mut budgets) = (members.len().min(order.len() + size), [arcs_per_ball; 2]);
        while order.len() < ball_end
            && let Some(seed) = seeds.find(|&seed| is_unplaced[seed as usize])
        {
            let ways_of_growing = 1 + usize::from(!graph.is_undirected());
            for (budget, both_ways) in budgets[..ways_of_growing].iter_mut().zip([false, true]) {
                search.round += 1;
                search.grow(seed, both_ways, budget, |node| {
                    if order.len() < ball_end && std::mem::take(&mut is_unplaced[node as usize]) {
                        order.push(node);
                    }
                    order.len() < ball_end
                })?;
            }
        }
    }
    Ok(order)
}

/// The buffers for one breadth-first search after another.
struct BreadthFirst<'a> {
    graph: &'a Graph,
    /// For each node, the last round that reached it. Starting a new round clears nothing.
    last_round: Vec<u32>,
    round: u32,
    queue: Vec<u32>,
}

impl BreadthFirst<'_> {
    /// The members in breadth-first order, one component after another, the largest first. In a
    /// directed graph, the members that lead to the busiest node are then moved to the front.
    fn seed_order(&mut self, is_member: &[bool]) -> Result<Vec<u32>> {
        let (graph, nodes) = (self.graph, 0..=self.graph.max());
        let traffic = |node| graph.successors(node).count() * graph.predecessors(node).count();
        let busiest = nodes.clone().max_by_key(|&node| (traffic(node), Reverse(node))).unwrap_or(0);
        let (mut found, mut components) = (Vec::new(), Vec::new());
        self.round += 1;
        for root in [busiest].into_iter().chain(nodes) {
            if self.last_round[root as usize] != self.round {
                let start = found.len();
                self.grow(root, !graph.is_undirected(), &mut { usize::MAX }, |node| {
                    found.extend(is_member[node as usize].then_some(node));
                    true
                })?;
                components.push(start..found.len());
            }
        }
        components.sort_by_key(|component| Reverse(component.len()));
        let mut order: Vec<u32> =
            components.into_iter().flat_map(|it| &found[it]).copied().collect();
        if !graph.is_undirected() {
            self.round += 1;
            self.grow(busiest, false, &mut { usize::MAX }, |_| true)?;
            order.sort_by_key(|&node| self.last_round[node as usize] != self.round);
        }
        Ok(order)
    }

    /// Searches breadth-first from `seed`, against the arcs or `both_ways`, and gives `take` each
    /// node that is found.
    ///
    /// The search ends when `take` returns `false`, or when it has followed `budget` arcs.
    fn grow(
        &mut self,
        seed: u32,
        both_ways: bool,
        budget: &mut usize,
        mut take: impl FnMut(u32) -> bool,
    ) -> Result<()> {
        let Self { graph, last_round, round, queue } = self;
        queue.clear();
        queue.push(seed);
        last_round[seed as usize] = *round;
        let (mut is_wanted, mut next) = (take(seed), 0);
        while let Some(&node) = queue.get(next).filter(|_| is_wanted && *budget > 0) {
            checkpoint_at(next)?;
            next += 1;
            let mut reach = |(other, _): (u32, u64)| {
                *budget = budget.saturating_sub(1);
                if let Some(visit) = last_round.get_mut(other as usize).filter(|it| *it != round) {
                    *visit = *round;
                    queue.push(other);
                    return take(other) && *budget > 0;
                }
                *budget > 0
            };
            is_wanted = graph.predecessors(node).all(&mut reach)
                && (!both_ways || graph.successors(node).all(&mut reach));
        }
        Ok(())
    }
}
