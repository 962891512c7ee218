//! Puts near nodes side by side.
//!
//! Near sources reach a node at nearly the same distance. The vector kernels live on that, and so
//! do tiles. So the nodes are dealt into balls, each grown breadth-first from the first node that
//! is left. "First" is by a search of the whole graph, so the balls advance as a front and leave
//! few holes. Costs and directions are ignored.

use std::cmp::Reverse;

use super::{Graph, Nodes};

/// All balls together follow at most so many times the graph's arcs. A ball that has spent its
/// share is filled with the nodes that are next in line.
const PASSES: usize = 8;

/// `members` in balls of `size`. The order depends on the graph and the set alone.
pub(crate) fn in_balls(graph: &Graph, members: &Nodes, size: usize) -> Vec<u32> {
    let mut walk = Walk { graph, visits: vec![0; graph.targets()], queue: Vec::new() };
    let mut is_left = vec![false; graph.targets()];
    members.iter().for_each(|node| is_left[node as usize] = true);
    let mut seeds = walk.whole(&is_left).into_iter();
    let share = PASSES * graph.arcs_per_search() / members.len().div_ceil(size);

    let mut order = Vec::with_capacity(members.len());
    for ball in 2.. {
        let (full, mut budget) = (members.len().min(order.len() + size), share);
        while order.len() < full {
            let Some(seed) = seeds.find(|&seed| is_left[seed as usize]) else { return order };
            walk.spread(
                seed,
                ball,
                |node| {
                    if std::mem::take(&mut is_left[node as usize]) {
                        order.push(node);
                    }
                    order.len() < full
                },
                &mut budget,
            );
        }
        if order.len() == members.len() {
            break;
        }
    }
    order
}

struct Walk<'a> {
    graph: &'a Graph,
    /// The last round that reached each node.
    visits: Vec<u32>,
    queue: Vec<u32>,
}

impl Walk<'_> {
    /// The members in breadth-first order, a component at a time, the largest first.
    fn whole(&mut self, is_member: &[bool]) -> Vec<u32> {
        let nodes = 0..=self.graph.max();
        let hub =
            nodes.clone().max_by_key(|&node| (self.graph.successors(node).count(), Reverse(node)));
        let (mut found, mut components) = (Vec::new(), Vec::new());
        for root in hub.into_iter().chain(nodes) {
            if self.visits[root as usize] == 0 {
                let start = found.len();
                self.spread(
                    root,
                    1,
                    |node| {
                        found.extend(is_member[node as usize].then_some(node));
                        true
                    },
                    &mut { usize::MAX },
                );
                components.push(start..found.len());
            }
        }
        components.sort_by_key(|component| Reverse(component.len()));
        components.into_iter().flat_map(|component| &found[component]).copied().collect()
    }

    /// Gives `take` the nodes around `seed`, nearest first, while it wants more and `budget` lasts.
    fn spread(
        &mut self,
        seed: u32,
        round: u32,
        mut take: impl FnMut(u32) -> bool,
        budget: &mut usize,
    ) {
        let Self { graph, visits, queue } = self;
        queue.clear();
        queue.push(seed);
        visits[seed as usize] = round;
        let (mut is_wanted, mut next) = (take(seed), 0);
        while let Some(&node) = queue.get(next).filter(|_| is_wanted && *budget > 0) {
            next += 1;
            let mut reach = |(other, _): (u32, u64)| {
                *budget = budget.saturating_sub(1);
                if let Some(visit) = visits.get_mut(other as usize).filter(|it| **it != round) {
                    *visit = round;
                    queue.push(other);
                    return take(other) && *budget > 0;
                }
                *budget > 0
            };
            is_wanted = graph.successors(node).all(&mut reach)
                && (graph.is_undirected() || graph.predecessors(node).all(&mut reach));
        }
    }
}
