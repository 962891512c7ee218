//! Rebuilds a fastest route from stored distances.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use crate::graph::Graph;
use crate::{Result, Table};

/// The positions of one fastest route, from N to K. See [`Table::route`].
#[derive(Debug)]
pub struct Route<'a> {
    table: &'a Table,
    graph: Graph,
    target: u32,
    /// The positions that are known to come next, the first of them last.
    ahead: Vec<u32>,
    /// The distance from the furthest of those to the target.
    remaining: u64,
    /// No fastest route repeats a position, so a longer one would prove the table wrong.
    steps_left: usize,
}

impl Table {
    /// One fastest route from `n` to `k`, the same one every time. It is empty if there is none.
    ///
    /// Each step takes the first move, in the order of the rules, that brings K nearer by its cost.
    /// So a route takes time in proportion to its length, and no memory for what it has passed.
    ///
    /// ```
    /// # let table = hideseek::Table::open("data/golden/runs.table")?;
    /// let route: Vec<u32> = table.route(5, 17)?.collect::<Result<_, _>>()?;
    /// assert_eq!(route, [5, 4, 8, 16, 17]);
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn route(&self, n: u32, k: u32) -> Result<Route<'_>> {
        let distance = self.get(n, k)?.distance();
        let (ahead, remaining) = distance.map_or((Vec::new(), 0), |distance| (vec![n], distance));
        let graph = self.graph();
        Ok(Route { table: self, steps_left: graph.positions(), graph, target: k, ahead, remaining })
    }
}

impl Iterator for Route<'_> {
    type Item = Result<u32>;

    fn next(&mut self) -> Option<Result<u32>> {
        let position = self.ahead.pop()?;
        if self.ahead.is_empty() && position != self.target {
            return Some(self.advance(position).map(|()| position));
        }
        Some(Ok(position))
    }
}

impl Route<'_> {
    /// Finds what follows `position`.
    fn advance(&mut self, position: u32) -> Result<()> {
        if self.steps_left > 0 {
            self.steps_left -= 1;
            for arc in self.graph.arcs() {
                if let Some(next) = arc.follow(position, self.graph.max())
                    && self.is_on_route(next, arc.cost())?
                {
                    self.remaining -= arc.cost();
                    self.ahead.push(next);
                    return Ok(());
                }
            }
            if self.detour(position)? {
                return Ok(());
            }
        }
        Err(self
            .table
            .damaged(format!("its distances lead nowhere from {position} to {}", self.target)))
    }

    /// Whether a fastest route can reach the stored `position` for `cost`.
    fn is_on_route(&self, position: u32, cost: u64) -> Result<bool> {
        let distance = self.table.get(position, self.target)?.distance();
        Ok(distance.is_some() && distance == self.remaining.checked_sub(cost))
    }

    /// Above `max` nothing is stored, so Dijkstra's search finds where the route comes back.
    fn detour(&mut self, from: u32) -> Result<bool> {
        let mut previous = HashMap::new();
        let mut frontier = BinaryHeap::from([Reverse((0, from, from))]);
        while let Some(Reverse((cost, position, before))) = frontier.pop() {
            if previous.contains_key(&position) {
                continue;
            }
            previous.insert(position, before);
            if position == from || position > self.graph.max() {
                for arc in
                    self.graph.arcs().iter().filter(|arc| cost + arc.cost() <= self.remaining)
                {
                    let next = arc.follow(position, self.graph.ceiling());
                    frontier.extend(next.map(|next| Reverse((cost + arc.cost(), next, position))));
                }
            } else if self.is_on_route(position, cost)? {
                self.remaining -= cost;
                let back =
                    std::iter::successors(Some(position), |later| previous.get(later).copied());
                self.ahead.extend(back.take_while(|&earlier| earlier != from));
                return Ok(true);
            }
        }
        Ok(false)
    }
}
