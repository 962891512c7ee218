//! Each node's arcs, side by side in memory.

use std::ops::Range;
use std::sync::Arc;

use crate::support::progress::checkpoint_at;

/// So many arcs are put in their places together.
const BATCH: usize = 512;

/// Compressed sparse rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Adjacency {
    /// Where each node's arcs start, and last where they all end.
    pub starts: Vec<u32>,
    /// Where each arc leads.
    pub heads: Vec<u32>,
    /// Each arc's cost, or the one cost of them all.
    pub costs: Vec<u64>,
}

impl Adjacency {
    /// Groups `arcs`, each a tail, a head and a cost, by their tails, and keeps their order.
    pub fn new(nodes: usize, arcs: impl Iterator<Item = (u32, u32, u64)> + Clone) -> Self {
        let first_cost = arcs.clone().next().map_or(1, |(.., cost)| cost);
        let (mut starts, mut is_uniform) = (vec![0u32; nodes + 2], true);
        arcs.clone().enumerate().for_each(|(turn, (tail, _, cost))| {
            checkpoint_at(turn);
            starts[tail as usize + 2] += 1;
            is_uniform &= cost == first_cost;
        });
        (2..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
        let mut heads = vec![0; starts[nodes + 1] as usize];
        let mut costs = if is_uniform { vec![first_cost] } else { vec![0; heads.len()] };
        // Finding a batch's places before filling them lets the misses of the cache overlap.
        let mut place = |batch: &mut Vec<(u32, u32, u64)>| {
            for (tail, ..) in batch.iter_mut() {
                // Each node's cursor lies one place on, so it ends as the start of the next node.
                let cursor = &mut starts[*tail as usize + 1];
                *tail = std::mem::replace(cursor, *cursor + 1);
            }
            for (arc, head, cost) in batch.drain(..) {
                heads[arc as usize] = head;
                if !is_uniform {
                    costs[arc as usize] = cost;
                }
            }
        };
        let mut batch = Vec::with_capacity(BATCH);
        arcs.enumerate().for_each(|(turn, arc)| {
            checkpoint_at(turn);
            batch.push(arc);
            if batch.len() == BATCH {
                place(&mut batch);
            }
        });
        place(&mut batch);
        starts.pop();
        Self { starts, heads, costs }
    }

    pub fn nodes(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn arcs(&self) -> usize {
        self.heads.len()
    }

    #[inline(always)]
    fn range(&self, node: u32) -> Range<usize> {
        self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize
    }

    #[inline(always)]
    pub fn heads_of(&self, node: u32) -> &[u32] {
        &self.heads[self.range(node)]
    }

    /// The head and the cost of each arc that leaves `node`.
    #[inline(always)]
    pub fn of(&self, node: u32) -> impl Iterator<Item = (u32, u64)> + Clone {
        let (range, last) = (self.range(node), self.costs.len() - 1);
        let arcs = self.heads[range.clone()].iter().zip(range);
        arcs.map(move |(&head, arc)| (head, self.costs[arc.min(last)]))
    }

    /// Every arc, as [`Self::new`] takes them.
    pub fn all(&self) -> impl Iterator<Item = (u32, u32, u64)> + Clone {
        let from = move |tail| self.of(tail).map(move |(head, cost)| (tail, head, cost));
        (0..self.nodes() as u32).flat_map(from)
    }

    /// The arcs turned around. Each node's are then in rising order of their heads.
    pub fn reversed(&self) -> Self {
        Self::new(self.nodes(), self.all().map(|(tail, head, cost)| (head, tail, cost)))
    }

    /// These arcs and their reverses, which are the same if the graph `is_undirected`.
    pub fn with_reverse(self, is_undirected: bool) -> [Arc<Self>; 2] {
        let own = Arc::new(self);
        [Arc::clone(&own), if is_undirected { own } else { Arc::new(own.reversed()) }]
    }

    /// Keeps the cheapest of each group of parallel arcs, which must lie together.
    pub fn merge_parallel(&mut self) {
        let (is_uniform, mut kept, mut start) = (self.costs.len() == 1, 0, 0);
        for node in 0..self.nodes() {
            checkpoint_at(node);
            let first_kept = kept;
            for arc in start..self.starts[node + 1] as usize {
                let is_new = kept == first_kept || self.heads[kept - 1] != self.heads[arc];
                kept += usize::from(is_new);
                self.heads[kept - 1] = self.heads[arc];
                if !is_uniform && (is_new || self.costs[arc] < self.costs[kept - 1]) {
                    self.costs[kept - 1] = self.costs[arc];
                }
            }
            start = std::mem::replace(&mut self.starts[node + 1], kept as u32) as usize;
        }
        self.heads.truncate(kept);
        self.costs.truncate(kept.max(1));
        if self.costs.iter().all(|&cost| cost == self.costs[0]) {
            self.costs.truncate(1);
        }
    }

    /// No route without a repeated node costs more than this.
    pub fn longest_route(&self) -> u128 {
        let dearest = |node| self.of(node).map(|(_, cost)| u128::from(cost)).max().unwrap_or(0);
        (0..self.nodes() as u32).map(dearest).sum()
    }

    /// Whether these arrays, read from a file, are a graph that can be searched.
    pub fn is_valid(&self) -> bool {
        self.starts.len() > 1
            && self.starts.is_sorted()
            && self.starts[self.nodes()] as usize == self.arcs()
            && [1, self.arcs().max(1)].contains(&self.costs.len())
            && self.heads.iter().all(|&head| (head as usize) < self.nodes())
            && self.longest_route() <= i64::MAX as u128
    }
}
