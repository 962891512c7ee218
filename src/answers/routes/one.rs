//! Rebuilds a fastest route from stored distances.

use super::second_cost;
use crate::error::{Error, Result};
use crate::graph::Name;
use crate::search::pair::{GOAL, Neighbours, PairSearch, START};
use crate::table::StoredPair;
use crate::table::Table;

/// The nodes of one fastest route, from N to K. See [`Table::route`].
#[derive(Debug)]
pub struct Route<'a>(Option<Walk<'a>>);

/// The state of a route that exists.
#[derive(Debug)]
struct Walk<'a> {
    pair: StoredPair<'a>,
    /// Whether free arcs may form a cycle, so that taking one brings the goal no nearer.
    may_circle: bool,
    /// The nodes that are known to come next, as a stack: the next node is the last element.
    ahead: Vec<u64>,
    /// The furthest node of the route that is known.
    node: u64,
    /// The cost up to `node`.
    cost: u64,
    /// The second cost from `node` to the goal, if the table has second costs.
    second_left: Option<u64>,
    /// The node before `node`.
    previous: u64,
    /// A walk that takes more steps than there are nodes would prove the table wrong.
    steps_left: u32,
}

impl Table {
    /// One fastest route from `n` to `k`, the same one every time. It is empty if there is none.
    /// In a table with second costs, it is a route that has the pair's [`Table::second_cost`].
    ///
    /// Each step takes the first arc, in the order of the rules, that brings K nearer by its cost.
    /// So a route takes time in proportion to its length, and no memory for what it has passed.
    /// Where the route leaves the stored pairs, a search finds where it comes back to them. A table
    /// with fewer sources than targets walks back from K instead, and holds the whole route. The
    /// layouts `search` and `landmarks` give the same route, after one search from both ends.
    ///
    /// ```
    /// # let table = hideseek::Table::open("data/golden/runs.table")?;
    /// let route: Vec<u32> = table.route(5, 17)?.collect::<Result<_, _>>()?;
    /// assert_eq!(route, [5, 4, 8, 16, 17]);
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn route(&self, n: u32, k: u32) -> Result<Route<'_>> {
        let is_single = true;
        let Some(pair) = StoredPair::find(self, n, k, is_single)? else { return Ok(Route(None)) };
        let node = pair.ends[START];
        let mut walk = Walk {
            may_circle: self.may_have_free_cycle(),
            ahead: vec![node],
            node,
            cost: 0,
            second_left: pair.second_cost()?,
            previous: node,
            steps_left: self.header().search_ceiling + 1,
            pair,
        };
        if walk.pair.is_backward {
            // The walk goes from K to N. Stacking all its nodes makes them come out from N to K.
            walk.ahead = walk.by_ref().map(|node| node.map(u64::from)).collect::<Result<_>>()?;
        }
        Ok(Route(Some(walk)))
    }

    /// The moves of [`Table::route`], without their costs. It fails on a graph's table.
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

    /// The ids of the edges of [`Table::route`]. It fails on a table without edge ids.
    ///
    /// ```
    /// # let table = hideseek::Table::open("data/golden/second-tiles.table")?;
    /// let edges = table.edges(table.node("Mill")?, table.node("Quay")?)?;
    /// assert_eq!(edges, ["lane".into(), "steps".into()]);
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn edges(&self, n: u32, k: u32) -> Result<Vec<Name<'_>>> {
        self.require_edge_ids()?;
        let route = self.route(n, k)?.collect::<Result<Vec<_>>>()?;
        route.windows(2).map(|step| self.edge_id(step[0], step[1])).collect()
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
        self.0.as_mut()?.next()
    }
}

impl Iterator for Walk<'_> {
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

impl Walk<'_> {
    /// Finds the next piece of the route, and puts it in `ahead`. Returns the cost up to the end of
    /// that piece, and the node there.
    ///
    /// The piece is the first neighbour that the table shows to be on a fastest route. If there is
    /// none, it is a [`Self::detour`]. Where all other neighbours are ruled out, the last is taken
    /// without a lookup. In a damaged table the costs then fail to add up at the goal.
    fn advance(&mut self) -> Result<(u64, u64)> {
        let (pair, left) = (&self.pair, self.pair.distance - self.cost);
        self.steps_left = self.steps_left.checked_sub(1).ok_or_else(|| pair.leads_nowhere())?;
        if let Some(second_left) = &mut self.second_left {
            let at = (self.cost, self.node);
            return second_cost::advance(pair, at, self.previous, second_left, &mut self.ahead);
        }
        let arcs = pair.arcs(START, self.node, self.cost)?;
        let mut arcs =
            arcs.filter(|&(next, arc_cost)| next != self.previous && arc_cost <= left).peekable();
        let mut others_ruled_out = true;
        while let Some((next, arc_cost)) = arcs.next() {
            let is_next = if next == pair.ends[GOAL] {
                arc_cost == left
            } else if (self.may_circle && arc_cost == 0) || !pair.is_stored(START, next)? {
                // The table cannot tell whether this arc brings the goal nearer.
                others_ruled_out = false;
                continue;
            } else {
                let is_only_choice = others_ruled_out && arcs.peek().is_none();
                is_only_choice || pair.is_tight(START, next, self.cost + arc_cost)?
            };
            if is_next {
                self.ahead.push(next);
                return Ok((self.cost + arc_cost, next));
            }
        }
        drop(arcs);
        self.detour()
    }

    /// Searches for the nearest stored node on a fastest route, or for the goal, and puts the way
    /// there in `ahead`. Returns what [`Self::advance`] does. The search from the goal only rules
    /// nodes out, so it does not affect which of two tied routes is taken.
    #[inline(never)]
    fn detour(&mut self) -> Result<(u64, u64)> {
        let Self { pair, may_circle, ahead, node: from, cost, .. } = self;
        let (from, goal) = (*from, pair.ends[GOAL]);
        pair.table.with_search_buffers(|buffers| {
            let mut search = PairSearch::new(&*pair, buffers, [from, goal], *cost, pair.distance)?;
            search.go_node_by_node();
            // For each slot: the node that it was reached from, and whether that arc was free.
            let mut parents: Vec<(u64, bool)> = Vec::new();
            loop {
                let (cost, node) = search.next_from_start().ok_or_else(|| pair.leads_nowhere())?;
                let parent = |node| parents.get(search.slot(node)?);
                // After a free arc the route may circle back, so the search goes on to an arc that
                // has a cost.
                let may_turn_back = *may_circle && parent(node).is_some_and(|it| it.1);
                let ends_detour = match node == goal {
                    true => cost == pair.distance,
                    false => node != from && !may_turn_back && pair.is_stored(START, node)?,
                };
                if ends_detour {
                    let back = std::iter::successors(Some(node), |&later| Some(parent(later)?.0));
                    ahead.extend(back.take_while(|&earlier| earlier != from));
                    return Ok((cost, node));
                }
                search.take_turn(&(), |node, slot, arc_cost, order| {
                    parents.resize(parents.len().max(slot + 1), (from, false));
                    // Of tied parents the lowest wins. A free arc never wins a tie, since that could
                    // make the parents a cycle.
                    let wins_tie = || arc_cost > 0 && node < parents[slot].0;
                    if order.is_lt() || wins_tie() {
                        parents[slot] = (node, arc_cost == 0);
                    }
                })?;
            }
        })
    }
}
