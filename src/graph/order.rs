//! Puts near nodes side by side.
//!
//! Near sources reach a node at nearly the same distance. The vector kernels live on that, and so
//! do tiles. So the nodes are dealt into balls, each grown breadth-first from the first node that
//! is left. "First" is by a search of the whole graph, so the balls advance as a front and leave
//! few holes. Costs are ignored.
//!
//! In a directed graph, sources are alike if they all lead to one node. So a ball grows against the
//! arcs while it can, and the nodes that lead to the busiest one come before all others. For
//! targets, order the reversed graph.

use std::cmp::Reverse;

use super::{Graph, Nodes};
use crate::support::progress::{checkpoint, checkpoint_at};

/// All balls together follow at most so many times the graph's arcs, in each of their two ways of
/// growing. A ball that has spent its share is filled with the nodes that are next in line.
const PASSES: usize = 8;

/// The sources `members` in balls of `size`. The order depends on the graph and the set alone.
pub(crate) fn in_balls(graph: &Graph, members: &Nodes, size: usize) -> Vec<u32> {
    let mut walk = Walk { graph, visits: vec![0; graph.targets()], round: 0, queue: Vec::new() };
    let mut is_left = vec![false; graph.targets()];
    members.iter().for_each(|node| is_left[node as usize] = true);
    let mut seeds = walk.whole(&is_left).into_iter();
    let share = PASSES * graph.arcs_per_search() / members.len().div_ceil(size);

    let mut order = Vec::with_capacity(members.len());
    while order.len() < members.len() {
        checkpoint();
        let (full, mut budgets) = (members.len().min(order.len() + size), [share; 2]);
        while order.len() < full
            && let Some(seed) = seeds.find(|&seed| is_left[seed as usize])
        {
            let ways_of_growing = 1 + usize::from(!graph.is_undirected());
            for (budget, both_ways) in budgets[..ways_of_growing].iter_mut().zip([false, true]) {
                walk.round += 1;
                walk.spread(seed, both_ways, budget, |node| {
                    if order.len() < full && std::mem::take(&mut is_left[node as usize]) {
                        order.push(node);
                    }
                    order.len() < full
                });
            }
        }
    }
    order
}

struct Walk<'a> {
    graph: &'a Graph,
    /// The last round that reached each node.
    visits: Vec<u32>,
    round: u32,
    queue: Vec<u32>,
}

impl Walk<'_> {
    /// The members in breadth-first order, a component at a time, the largest first.
    fn whole(&mut self, is_member: &[bool]) -> Vec<u32> {
        let (graph, nodes) = (self.graph, 0..=self.graph.max());
        let traffic = |node| graph.successors(node).count() * graph.predecessors(node).count();
        let hub = nodes.clone().max_by_key(|&node| (traffic(node), Reverse(node))).unwrap_or(0);
        let (mut found, mut components) = (Vec::new(), Vec::new());
        self.round += 1;
        for root in [hub].into_iter().chain(nodes) {
            if self.visits[root as usize] != self.round {
                let start = found.len();
                self.spread(root, !graph.is_undirected(), &mut { usize::MAX }, |node| {
                    found.extend(is_member[node as usize].then_some(node));
                    true
                });
                components.push(start..found.len());
            }
        }
        components.sort_by_key(|component| Reverse(component.len()));
        let mut order: Vec<u32> =
            components.into_iter().flat_map(|it| &found[it]).copied().collect();
        if !graph.is_undirected() {
            self.round += 1;
            self.spread(hub, false, &mut { usize::MAX }, |_| true);
            order.sort_by_key(|&node| self.visits[node as usize] != self.round);
        }
        order
    }

    /// Gives `take` the nodes that lead to `seed`, or that lie around it, nearest first. It goes on
    /// while that wants more and `budget` lasts.
    fn spread(
        &mut self,
        seed: u32,
        both_ways: bool,
        budget: &mut usize,
        mut take: impl FnMut(u32) -> bool,
    ) {
        let Self { graph, visits, round, queue } = self;
        queue.clear();
        queue.push(seed);
        visits[seed as usize] = *round;
        let (mut is_wanted, mut next) = (take(seed), 0);
        while let Some(&node) = queue.get(next).filter(|_| is_wanted && *budget > 0) {
            checkpoint_at(next);
            next += 1;
            let mut reach = |(other, _): (u32, u64)| {
                *budget = budget.saturating_sub(1);
                if let Some(visit) = visits.get_mut(other as usize).filter(|it| *it != round) {
                    *visit = *round;
                    queue.push(other);
                    return take(other) && *budget > 0;
                }
                *budget > 0
            };
            is_wanted = graph.predecessors(node).all(&mut reach)
                && (!both_ways || graph.successors(node).all(&mut reach));
        }
    }
}
