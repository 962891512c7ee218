//! Answers one pair of the number line without a table.

mod recursion;
mod routes;
mod search;

pub use recursion::{SOLVE_LIMIT, solve};

use crate::{Answer, Error, Moves, Progress, Result, Setting};
use search::Search;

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
        let needs_routes = self.counts || self.route;
        let search = Search::run(&self.moves, span, [n, k], needs_routes, progress)?;
        match search.distance() {
            None => Ok(Solution::of(Answer::Unreachable)),
            Some(_) if needs_routes => routes::walk(self, &search, [n, k], progress),
            Some(distance) => Ok(Solution::of(Answer::Reachable { distance, ways: None })),
        }
    }
}
