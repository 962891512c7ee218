//! Rebuilds a fastest route from stored distances.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use crate::{Error, Limit, Remedy, Result, Setting, Table};

/// What a node takes in a search for routes, with its share of the routes themselves.
const LABEL_BYTES: u64 = 64;

/// The nodes of one fastest route, from N to K. See [`Table::route`].
#[derive(Debug)]
pub struct Route<'a> {
    table: &'a Table,
    /// Where the walk ends: at K, or at N if it goes backward.
    end: u32,
    is_backward: bool,
    /// Whether free arcs may form a cycle, so that taking one brings the end no nearer.
    may_circle: bool,
    /// The nodes that are known to come next, the first of them last.
    ahead: Vec<u32>,
    /// The distance from the furthest of those to the end.
    remaining: u64,
    /// A walk that takes more steps than there are nodes would prove the table wrong.
    steps_left: u32,
}

impl Table {
    /// One fastest route from `n` to `k`, the same one every time. It is empty if there is none.
    ///
    /// Each step takes the first arc, in the order of the rules, that brings K nearer by its cost.
    /// So a route takes time in proportion to its length, and no memory for what it has passed.
    /// Where it leaves the stored pairs, a search finds where it comes back. A table with fewer
    /// sources than targets walks back from K instead, and holds the route whole.
    ///
    /// ```
    /// # let table = hideseek::Table::open("data/golden/runs.table")?;
    /// let route: Vec<u32> = table.route(5, 17)?.collect::<Result<_, _>>()?;
    /// assert_eq!(route, [5, 4, 8, 16, 17]);
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn route(&self, n: u32, k: u32) -> Result<Route<'_>> {
        let distance = self.get(n, k)?.distance();
        let is_backward = self.walks_backward();
        let (start, end) = if is_backward { (k, n) } else { (n, k) };
        let mut route = Route {
            table: self,
            end,
            is_backward,
            may_circle: !self.has_counts()
                && (self.is_graph() || self.rules().moves.may_circle_freely()),
            ahead: distance.map(|_| start).into_iter().collect(),
            remaining: distance.unwrap_or(0),
            steps_left: self.header().search_ceiling + 1,
        };
        if route.is_backward {
            (route.ahead, route.end) = (route.by_ref().collect::<Result<_>>()?, k);
        }
        Ok(route)
    }

    /// The moves of that route, without their costs. It fails on a graph's table.
    ///
    /// ```
    /// # let table = hideseek::Table::open("data/golden/runs.table")?;
    /// assert_eq!(table.moves(5, 17)?, ["x-1", "x*2", "x*2", "x+1"]);
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn moves(&self, n: u32, k: u32) -> Result<Vec<String>> {
        self.require_moves()?;
        let route = self.route(n, k)?.collect::<Result<Vec<_>>>()?;
        let (moves, names) = (&self.rules().moves, self.rules().moves.names());
        Ok(moves.along(&route).map(|index| names[usize::from(index)].clone()).collect())
    }

    pub(crate) fn require_moves(&self) -> Result<()> {
        if self.is_graph() {
            let cause = format!("{} is for a graph, which has no moves", self.path().display());
            return Err(Error::invalid(cause + "; its routes are lists of nodes"));
        }
        Ok(())
    }

    /// Walking from the end that has more stored nodes around it takes less searching.
    pub(super) fn walks_backward(&self) -> bool {
        let [sources, targets] = self.stored_lens();
        sources < targets
    }
}

impl Iterator for Route<'_> {
    type Item = Result<u32>;

    fn next(&mut self) -> Option<Result<u32>> {
        let node = self.ahead.pop()?;
        if self.ahead.is_empty() && node != self.end {
            return Some(self.advance(node).map(|()| node));
        }
        Some(Ok(node))
    }
}

impl Route<'_> {
    /// Finds what follows `node`.
    fn advance(&mut self, node: u32) -> Result<()> {
        if self.steps_left > 0 {
            self.steps_left -= 1;
            for (next, cost) in self.table.arcs_of(node, self.is_backward)? {
                if self.is_on_route(next, cost)? == Some(true) {
                    self.remaining -= cost;
                    self.ahead.push(next);
                    return Ok(());
                }
            }
            if self.detour(node)? {
                return Ok(());
            }
        }
        Err(self.table.damaged(format!("its distances lead nowhere from {node} to {}", self.end)))
    }

    /// Whether a fastest route can go on from `node`, which it reaches for `cost`. `None` stands
    /// for a node that only a search can get past.
    #[inline]
    fn is_on_route(&self, node: u32, cost: u64) -> Result<Option<bool>> {
        let left = self.remaining.checked_sub(cost);
        if node == self.end {
            return Ok(Some(left == Some(0)));
        } else if !self.table.is_stored(node, self.is_backward)? {
            return Ok(None);
        }
        let (n, k) = if self.is_backward { (self.end, node) } else { (node, self.end) };
        let is_tight = left.is_some() && self.table.get(n, k)?.distance() == left;
        Ok(Some(is_tight).filter(|_| !(is_tight && self.may_circle && cost == 0)))
    }

    /// Dijkstra's search for the next node that is known to be on a fastest route.
    fn detour(&mut self, from: u32) -> Result<bool> {
        let mut best = HashMap::from([(from, (0, from))]);
        let mut frontier = BinaryHeap::from([Reverse((0, from))]);
        while let Some(Reverse((cost, node))) = frontier.pop() {
            // Past a free arc the route may turn back, so the search goes on until one has a cost.
            let came_free = self.may_circle && node != self.end && best[&best[&node].1].0 == cost;
            let is_on_route = if node == from { None } else { self.is_on_route(node, cost)? };
            match is_on_route.filter(|&is_on| !(is_on && came_free)) {
                _ if cost > best[&node].0 => {}
                Some(false) => {}
                Some(true) => {
                    self.remaining -= cost;
                    let back = std::iter::successors(Some(node), |later| Some(best[later].1));
                    self.ahead.extend(back.take_while(|&earlier| earlier != from));
                    return Ok(true);
                }
                None => {
                    let arcs = self.table.arcs_of(node, self.is_backward)?;
                    for (next, more) in arcs.filter(|&(_, more)| more <= self.remaining - cost) {
                        make_room(&mut best)?;
                        let known = best.entry(next).or_insert((u64::MAX, node));
                        if cost + more < known.0 {
                            frontier.push(Reverse((cost + more, next)));
                            *known = (cost + more, node);
                        } else if more > 0 && (cost + more, node) < *known {
                            known.1 = node;
                        }
                    }
                }
            }
        }
        Ok(false)
    }
}

/// Lets the labels of a search grow, if there is memory for that.
#[inline]
pub(super) fn make_room<T>(labels: &mut HashMap<u32, T>) -> Result<()> {
    if labels.len() == labels.capacity() {
        Limit::admit_search(2 * labels.len(), LABEL_BYTES, || {
            let sides = ["sources", "targets"].map(Setting::Named);
            Remedy::new(
                "ask for a nearer pair, or store more of the route's nodes with {} and {}",
                sides,
            )
        })?;
        labels.reserve(1);
    }
    Ok(())
}
