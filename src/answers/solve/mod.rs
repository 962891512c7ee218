//! Answers one pair of the number line without a table.

mod recursion;

pub use recursion::{SOLVE_LIMIT, solve};

use std::ops::RangeInclusive;

use crate::cells::{Answer, Cell};
use crate::error::{Error, Remedy, Result, Setting};
use crate::graph::{Move, Moves};
use crate::search::pair::{Buffers, Neighbours, PagedSlots, PairSearch, UNREACHED};
use crate::search::pair::{Stop, count_ways};
use crate::support::progress::Progress;

/// One search for one pair, under any moves. It takes memory only for what it visits.
///
/// ```
/// use hideseek::Solve;
///
/// let solve = Solve { moves: "x*2,x*10+1".parse()?, route: true, ..Solve::default() };
/// let solution = solve.run(2, 162, &())?;
/// assert_eq!(solution.answer.distance(), Some(4));
/// assert_eq!(solution.route, [2, 4, 8, 81, 162]);
/// assert_eq!(solution.moves, [0, 0, 1, 0]);
/// # Ok::<(), hideseek::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Solve {
    /// The moves and their costs.
    pub moves: Moves,
    /// The highest position that a route may visit, or `None` for the unbounded line.
    pub ceiling: Option<u64>,
    /// Whether to count the ways. Without them, free cycles and huge counts do no harm.
    pub counts: bool,
    /// Whether to find a route.
    pub route: bool,
}

impl Default for Solve {
    fn default() -> Self {
        Self { moves: Moves::default(), ceiling: None, counts: true, route: false }
    }
}

/// What [`Solve`] has found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solution {
    /// The distance, and the ways if they were asked for.
    pub answer: Answer,
    /// The positions of one fastest route, if there is one and it was asked for.
    pub route: Vec<u64>,
    /// That route's moves, each as its place in [`Moves::names`].
    pub moves: Vec<u8>,
}

impl Solution {
    fn of(answer: Answer) -> Self {
        Self { answer, route: Vec::new(), moves: Vec::new() }
    }
}

impl Solve {
    /// Answers (N, K), which are at most [`SOLVE_LIMIT`]. It reports no progress, and can be
    /// cancelled. The classic distance and ways need no search: [`solve`] gives them.
    pub fn run(&self, n: u64, k: u64, progress: &dyn Progress) -> Result<Solution> {
        recursion::require_within_limit(n.max(k))?;
        if let Some(ceiling) = self.ceiling.filter(|&ceiling| ceiling < n.max(k)) {
            return Err(Error::advised(
                format!("no route may visit {}", n.max(k)),
                "it is above {}",
                [Setting::to("ceiling", ceiling)],
            ));
        }
        if self.moves == Moves::default() && self.ceiling.is_none() && !self.route {
            return Ok(Solution::of(recursion::cell(n, k).to_answer(self.counts)));
        }
        let Some(span) = self.moves.span(n, k, self.ceiling)? else {
            return Ok(Solution::of(Answer::Unreachable));
        };
        let moves = &self.moves.0;
        let line = NumberLine {
            moves: [moves.clone(), moves.iter().map(|one| one.undone()).collect()],
            least_cost: moves.iter().map(|one| one.cost.into()).min().unwrap_or(0),
            span,
        };
        let needs_routes = self.counts || self.route;
        let mut buffers = Buffers::new(PagedSlots::default());
        let mut search = PairSearch::new(&line, &mut buffers, [n, k], 0, UNREACHED)?;
        if needs_routes {
            search.find_routes(progress)?;
        } else {
            search.find_distance(progress)?;
        }
        let (distance, mut route) = (search.distance, Vec::new());
        if distance == UNREACHED {
            return Ok(Solution::of(Answer::Unreachable));
        }
        let keep_route = |path: &[Stop]| {
            if self.route {
                route = path.iter().map(|stop| stop.node).collect();
            }
            self.counts
        };
        let walk = || count_ways(&search, progress, keep_route, |_, _, _| {});
        let cause = match needs_routes.then(walk).transpose()? {
            Some(Err(position)) => {
                format!("moves of cost 0 form a cycle through {position}, so the ways are endless")
            }
            Some(Ok(Cell::TOO_MANY_WAYS)) => {
                format!("the number of ways from {n} to {k} does not fit in 64 bits")
            }
            ways => {
                let ways = ways.and_then(Result::ok).filter(|_| self.counts);
                let moves = self.moves.along(&route).collect();
                return Ok(Solution { answer: Answer::Reachable { distance, ways }, route, moves });
            }
        };
        Err(Error::Uncountable(cause))
    }
}

/// The part of the number line that holds a pair's fastest routes.
struct NumberLine {
    /// The moves for the search from the start, and the moves that undo them for the search from
    /// the goal.
    moves: [Vec<Move>; 2],
    least_cost: u64,
    /// The positions that a fastest route may visit.
    span: RangeInclusive<u64>,
}

impl Neighbours for NumberLine {
    type Slots = PagedSlots;

    #[inline]
    fn arcs(&self, end: usize, from: u64, _: u64) -> Result<impl Iterator<Item = (u64, u64)>> {
        let arc = move |one: &Move| Some((one.follow(from)?, one.cost.into()));
        Ok(self.moves[end].iter().filter_map(arc))
    }

    #[inline]
    fn degree(&self, end: usize, _: u64) -> usize {
        self.moves[end].len()
    }

    fn cost_bounds(&self) -> [u64; 2] {
        [self.least_cost, u64::MAX]
    }

    #[inline]
    fn may_pass(&self, _: usize, position: u64, _: u64, _: u64) -> Result<bool> {
        Ok(self.span.contains(&position))
    }

    fn remedy() -> Remedy {
        Remedy::new("ask for a nearer pair, or give a lower {}", [Setting::Named("ceiling")])
    }
}
