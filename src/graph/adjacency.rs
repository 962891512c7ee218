//! A graph's arcs as compressed sparse rows: the arcs that leave each node lie side by side in
//! memory.
//!
//! An arc leads from its *tail* to its *head*.

use std::ops::Range;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::support::progress::checkpoint_at;

/// How many arcs are sorted into their places at a time.
const BATCH: usize = 512;

/// An arc's tail, head and cost.
pub(super) type Triple = (u32, u32, u64);
type BatchVisitor<'a> = &'a mut dyn FnMut(&mut [Triple]);

/// Compressed sparse rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Adjacency {
    /// Where each node's arcs start. One more element at the end says where the last node's arcs
    /// end.
    pub starts: Vec<u32>,
    /// Where each arc leads.
    pub heads: Vec<u32>,
    /// Each arc's cost. If all arcs cost the same, this has only that one element.
    pub costs: Vec<u64>,
}

impl Adjacency {
    /// Groups `arcs` by their tails. The arcs of one tail keep their order.
    pub fn new(nodes: usize, arcs: impl Iterator<Item = Triple> + Clone) -> Result<Self> {
        let first_cost = arcs.clone().next().map_or(1, |(.., cost)| cost);
        Self::of_batches(nodes, first_cost, &|visit| {
            let mut batch = [(0, 0, 0); BATCH];
            let len = arcs.clone().try_fold(0, |len, arc| {
                batch[len % BATCH] = arc;
                if len % BATCH == BATCH - 1 {
                    checkpoint_at(len).ok()?;
                    visit(&mut batch);
                }
                Some(len + 1)
            });
            // An `Option` is carried through that loop, since an `Error` is too large for registers.
            visit(&mut batch[..len.ok_or(Error::Cancelled)? % BATCH]);
            Ok(())
        })
    }

    /// A counting sort in two passes. Each call of `for_each_batch` must visit the same arcs in the
    /// same order, and `first_cost` is the cost of the first arc.
    fn of_batches(
        nodes: usize,
        first_cost: u64,
        for_each_batch: &dyn Fn(BatchVisitor) -> Result<()>,
    ) -> Result<Self> {
        let (mut starts, mut is_uniform) = (vec![0u32; nodes + 2], true);
        for_each_batch(&mut |batch| {
            let counts = &mut starts[2..];
            batch.iter().for_each(|&(tail, ..)| counts[tail as usize] += 1);
            is_uniform &= batch.iter().fold(0, |any, (.., cost)| any | cost ^ first_cost) == 0;
        })?;
        (2..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
        let mut heads = vec![0; starts[nodes + 1] as usize];
        let mut costs = if is_uniform { vec![first_cost] } else { vec![0; heads.len()] };
        // All places of a batch are found before any is filled, so that the cache misses overlap.
        for_each_batch(&mut |batch| {
            // A node's cursor is the element after its own in `starts`. When the node's arcs are
            // placed, the cursor has become the start of the next node.
            let (cursors, heads, costs) = (&mut starts[1..], &mut heads[..], &mut costs[..]);
            // Each arc's tail is replaced by the arc's place.
            for (tail, ..) in batch.iter_mut() {
                let cursor = &mut cursors[*tail as usize];
                *tail = std::mem::replace(cursor, *cursor + 1);
            }
            batch.iter().for_each(|&(place, head, _)| heads[place as usize] = head);
            if !is_uniform {
                batch.iter().for_each(|&(place, _, cost)| costs[place as usize] = cost);
            }
        })?;
        starts.pop();
        Ok(Self { starts, heads, costs })
    }

    pub fn nodes(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn arcs(&self) -> usize {
        self.heads.len()
    }

    /// The same arcs with other costs: one for each arc, or one for all.
    pub fn with_costs(&self, mut costs: Vec<u64>) -> Self {
        if costs.iter().all(|&cost| cost == costs[0]) {
            costs.resize(1, 1);
        }
        Self { starts: self.starts.clone(), heads: self.heads.clone(), costs }
    }

    /// The cost of the arc with this index.
    #[inline(always)]
    pub fn cost(&self, arc: usize) -> u64 {
        self.costs[arc.min(self.costs.len() - 1)]
    }

    /// The index of the arc from `tail` to `head`. Each node's arcs must be sorted by their heads.
    pub fn find(&self, tail: u32, head: u32) -> Option<usize> {
        Some(self.range(tail).start + self.heads_of(tail).binary_search(&head).ok()?)
    }

    /// The indexes of the arcs that leave `node`.
    #[inline(always)]
    pub fn range(&self, node: u32) -> Range<usize> {
        self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize
    }

    #[inline(always)]
    pub fn heads_of(&self, node: u32) -> &[u32] {
        &self.heads[self.range(node)]
    }

    /// The head and the cost of each arc that leaves `node`.
    #[inline(always)]
    pub fn of(&self, node: u32) -> impl Iterator<Item = (u32, u64)> + Clone {
        Self::of_any(Some(self), node)
    }

    /// Like [`Self::of`], but gives no arcs if `arcs` is `None`.
    #[inline(always)]
    pub fn of_any(arcs: Option<&Self>, node: u32) -> impl Iterator<Item = (u32, u64)> + Clone {
        let (range, heads, costs) =
            arcs.map_or((0..0, &[][..], &[0][..]), |it| (it.range(node), &it.heads, &it.costs));
        let arcs = heads[range.clone()].iter().zip(range);
        // With one cost for all arcs, every index is clamped to 0.
        let last = costs.len() - 1;
        arcs.map(move |(&head, arc)| (head, costs[arc.min(last)]))
    }

    /// Every arc, as [`Self::new`] takes them.
    pub fn all(&self) -> impl Iterator<Item = Triple> + Clone {
        let from = move |tail| self.of(tail).map(move |(head, cost)| (tail, head, cost));
        (0..self.nodes() as u32).flat_map(from)
    }

    /// The arcs turned around. Each node's are then in rising order of their heads.
    pub fn reversed(&self) -> Result<Self> {
        Self::new(self.nodes(), self.all().map(|(tail, head, cost)| (head, tail, cost)))
    }

    /// These arcs, and the arcs turned around. If the graph `is_undirected`, both share one
    /// allocation.
    pub fn with_reverse(self, is_undirected: bool) -> Result<[Arc<Self>; 2]> {
        let own = Arc::new(self);
        Ok([Arc::clone(&own), if is_undirected { own } else { Arc::new(own.reversed()?) }])
    }

    /// Keeps the cheapest of each group of parallel arcs, which must lie together.
    pub fn merge_parallel(&mut self) -> Result<()> {
        let (is_uniform, mut kept, mut start) = (self.costs.len() == 1, 0, 0);
        for node in 0..self.nodes() {
            checkpoint_at(node)?;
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
        Ok(())
    }

    /// An upper bound on the cost of any route that repeats no node: the sum of each node's dearest
    /// arc.
    pub fn longest_route(&self) -> u128 {
        // With one cost for all arcs, a node's first arc is as dear as any.
        let arcs_to_check = if self.costs.len() == 1 { 1 } else { usize::MAX };
        let dearest = |node| self.of(node).take(arcs_to_check).map(|(_, cost)| cost).max();
        (0..self.nodes() as u32).filter_map(dearest).map(u128::from).sum()
    }

    /// Whether these arrays, read from a file, are a graph that can be searched.
    pub fn is_valid(&self) -> bool {
        self.starts.len() > 1
            && self.starts[0] == 0
            && self.starts.is_sorted()
            && self.starts[self.nodes()] as usize == self.arcs()
            && [1, self.arcs().max(1)].contains(&self.costs.len())
            && self.heads.iter().all(|&head| (head as usize) < self.nodes())
            && self.longest_route() <= i64::MAX as u128
    }
}
