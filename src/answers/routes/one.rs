//! Rebuilds a fastest route from stored distances.

use crate::error::{Error, Result};
use crate::search::pair::{GOAL, Neighbours, PairSearch, START, UNREACHED};
use crate::table::StoredPair;
use crate::table::Table;

/// The nodes of one fastest route, from N to K. See [`Table::route`].
#[derive(Debug)]
pub struct Route<'a> {
    pair: StoredPair<'a>,
    /// Whether free arcs may form a cycle, so that taking one brings the goal no nearer.
    may_circle: bool,
    /// The nodes that are known to come next, the first of them last.
    ahead: Vec<u64>,
    /// The furthest known node, the cost up to it, and the node before it.
    node: u64,
    cost: u64,
    previous: u64,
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
        let distance = self.distance(n, k)?;
        let pair = StoredPair::new(self, [n.into(), k.into()], distance.unwrap_or(0), true)?;
        let node = pair.ends[if distance.is_some() { START } else { GOAL }];
        let mut route = Route {
            pair,
            may_circle: self.may_have_free_cycle(),
            ahead: distance.map(|_| node).into_iter().collect(),
            node,
            cost: 0,
            previous: node,
            steps_left: self.header().search_ceiling + 1,
        };
        if pair.is_backward {
            route.ahead = route.by_ref().map(|node| node.map(u64::from)).collect::<Result<_>>()?;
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
}

impl Iterator for Route<'_> {
    type Item = Result<u32>;

    fn next(&mut self) -> Option<Result<u32>> {
        let (node, goal) = (self.node, self.pair.ends[GOAL]);
        if self.ahead.is_empty() && node != goal {
            match self.advance() {
                Ok(furthest) => (self.cost, self.node) = furthest,
                Err(error) => {
                    self.node = goal;
                    return Some(Err(error));
                }
            }
            self.previous = self.ahead.get(1).copied().unwrap_or(node);
        }
        self.ahead.pop().map(|node| Ok(node as u32))
    }
}

impl Route<'_> {
    /// Puts ahead the first neighbour that the table shows to be on a fastest route, or else a
    /// detour, and gives the cost up to its end and that node. Where all other neighbours are ruled
    /// out, the last needs no lookup: in a damaged table the costs then fail to add up at the goal.
    fn advance(&mut self) -> Result<(u64, u64)> {
        let (pair, left) = (&self.pair, self.pair.distance - self.cost);
        self.steps_left = self.steps_left.checked_sub(1).ok_or_else(|| pair.leads_nowhere())?;
        let arcs = pair.arcs(START, self.node, self.cost)?;
        let mut arcs = arcs.filter(|arc| arc.0 != self.previous && arc.1 <= left).peekable();
        let mut is_all_known = true;
        while let Some((next, more)) = arcs.next() {
            let is_next = if next == pair.ends[GOAL] {
                more == left
            } else if self.may_circle && more == 0 || !pair.is_stored(START, next)? {
                is_all_known = false;
                continue;
            } else {
                is_all_known && arcs.peek().is_none()
                    || pair.is_tight(START, next, self.cost + more)?
            };
            if is_next {
                self.ahead.push(next);
                return Ok((self.cost + more, next));
            }
        }
        drop(arcs);
        self.detour()
    }

    /// Searches for the nearest stored node on a fastest route, or the goal. The search from the
    /// goal only rules nodes out, so it has no say in ties.
    #[inline(never)]
    fn detour(&mut self) -> Result<(u64, u64)> {
        let (pair, from, goal) = (self.pair, self.node, self.pair.ends[GOAL]);
        let mut search = PairSearch::new(&pair, [from, goal], self.cost, pair.distance)?;
        // For each slot, the node that it is reached from, and whether by a free arc.
        let mut parents: Vec<(u64, bool)> = Vec::new();
        while let (cost, node) = search.nearest(START)
            && cost < UNREACHED
        {
            let parent = |node| parents.get(search.slot(node)?);
            // Past a free arc the route may turn back, so the search goes on until one has a cost.
            let may_turn_back = || self.may_circle && parent(node).is_some_and(|it| it.1);
            let is_known = node != from && node != goal && pair.is_stored(START, node)?;
            if is_known && !may_turn_back() || (cost, node) == (pair.distance, goal) {
                let back = std::iter::successors(Some(node), |&later| Some(parent(later)?.0));
                self.ahead.extend(back.take_while(|&earlier| earlier != from));
                return Ok((cost, node));
            }
            search.take_turn(|slot, more, order| {
                parents.resize(parents.len().max(slot + 1), (from, false));
                if order.is_lt() || order.is_eq() && more > 0 && node < parents[slot].0 {
                    parents[slot] = (node, more == 0);
                }
            })?;
        }
        Err(pair.leads_nowhere())
    }
}
