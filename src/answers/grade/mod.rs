//! Judges a route that someone else has found. Any fastest route is right.

mod file;
mod read;
mod split;

pub use file::{RouteColumn, Tally};
use split::is_signed;

use super::verdict::{Grade, Verdict};
use crate::error::Result;
use crate::graph::{Move, Name, Names};
use crate::table::{Array, Table};

/// A position is capped here before each move, so that the move cannot overflow. The cap changes no
/// verdict. Only rules without a ceiling get this high, those have no division, and no list of steps
/// is long enough to come back down.
const NO_RETURN: u128 = 1 << 96;

/// A route to be graded. See [`Table::grade`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Attempt<'a> {
    /// Its positions, or the indexes of its nodes.
    Nodes(&'a [u32]),
    /// Its positions, or the names of its nodes. On the number line they may be moves instead.
    Names(&'a [Name<'a>]),
    /// Its moves, each in any spelling that [`Moves`](crate::Moves) reads.
    Moves(&'a [&'a str]),
    /// Its positions or names between spaces, commas or arrows, or in an array. On the number line,
    /// text that holds no positions may hold moves.
    Text(&'a str),
    /// Its moves, written in the same ways.
    TextOfMoves(&'a str),
}

impl Table {
    /// Judges a route from `n` to `k`. It may pass anywhere that the rules allow. A bad route is a
    /// [`Verdict`], and not an error.
    ///
    /// ```
    /// use hideseek::{Attempt, Verdict};
    ///
    /// # let table = hideseek::Table::open("data/golden/runs.table")?;
    /// assert_eq!(table.grade(5, 17, Attempt::Nodes(&[5, 10, 9, 18, 17]))?.verdict, Verdict::Optimal);
    /// assert_eq!(table.grade(5, 17, Attempt::Text("5 -> 10 -> 17"))?.step, Some(2));
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn grade(&self, n: u32, k: u32, attempt: Attempt) -> Result<Grade> {
        Grader::new(self).grade((n, k), attempt)
    }
}

/// What following a route comes to.
enum Outcome {
    Unreadable,
    /// The attempt claims that there is no route.
    Empty,
    /// The first illegal step.
    Illegal(u64),
    /// The route's two ends, and its cost.
    Legal([Option<u128>; 2], u128),
}

/// Grades routes, and keeps its buffers from one route to the next.
pub(super) struct Grader<'a> {
    table: &'a Table,
    names: Names<Array<'a>>,
    move_names: Vec<String>,
    ceiling: u128,
    /// The route in hand, as nodes or as moves. `None` stands for one that does not exist.
    nodes: Vec<Option<u128>>,
    moves: Vec<Option<Move>>,
    /// Scratch space for reading a move.
    spelled: String,
}

impl<'a> Grader<'a> {
    pub fn new(table: &'a Table) -> Self {
        let highest = if table.is_graph() { Some(table.max()) } else { table.rules().ceiling };
        let ceiling = highest.map_or(u128::MAX, u128::from);
        let move_names = table.rules().moves.names();
        Self {
            table,
            names: table.names(),
            move_names,
            ceiling,
            nodes: Vec::new(),
            moves: Vec::new(),
            spelled: String::new(),
        }
    }

    pub fn grade(&mut self, (n, k): (u32, u32), attempt: Attempt) -> Result<Grade> {
        let distance = self.table.distance(n, k)?;
        let grade = |verdict, cost| Grade { verdict, cost, distance, step: None };
        Ok(match self.walk((n, k), attempt)? {
            Outcome::Unreadable => grade(Verdict::Unreadable, None),
            Outcome::Empty if distance.is_none() => grade(Verdict::Optimal, None),
            Outcome::Empty => grade(Verdict::WrongEnd, None),
            Outcome::Illegal(step) => Grade { step: Some(step), ..grade(Verdict::Illegal, None) },
            Outcome::Legal(ends, cost) if ends != [n, k].map(|end| Some(end.into())) => {
                grade(Verdict::WrongEnd, Some(cost))
            }
            Outcome::Legal(_, cost) => match distance.map(u128::from) {
                Some(least) if cost == least => grade(Verdict::Optimal, Some(cost)),
                Some(least) if cost > least => grade(Verdict::Longer, Some(cost)),
                _ => return Err(self.table.damaged(format!("a route from {n} to {k} beats it"))),
            },
        })
    }

    fn walk(&mut self, (n, k): (u32, u32), attempt: Attempt) -> Result<Outcome> {
        let is_line = !self.table.is_graph();
        let has_moves = match attempt {
            Attempt::Nodes(nodes) => {
                self.nodes = nodes.iter().map(|&node| self.if_allowed(node.into())).collect();
                return self.walk_nodes();
            }
            Attempt::Names(names @ [first, ..]) if is_line && !is_position(first) => {
                let moves: Vec<String> = names.iter().map(Name::to_string).collect();
                let moves: Vec<&str> = moves.iter().map(String::as_str).collect();
                return self.walk((n, k), Attempt::Moves(&moves));
            }
            Attempt::Names(names) => {
                self.nodes =
                    names.iter().map(|name| self.node_named(name)).collect::<Result<_>>()?;
                let is_readable = match self.table.has_text_names() {
                    true => names.is_empty() || self.nodes.iter().any(Option::is_some),
                    false => names.iter().all(|it| it.as_integer().is_some() || is_position(it)),
                };
                return if is_readable { self.walk_nodes() } else { Ok(Outcome::Unreadable) };
            }
            // No route starts below 0, so `-1 -1` is two moves.
            Attempt::Text(text) if is_signed(text) && is_line && self.read_moves(text) => true,
            Attempt::Text(text) if self.read_nodes((n, k), text)? => return self.walk_nodes(),
            Attempt::Text(text) => is_line && self.read_moves(text),
            Attempt::TextOfMoves(text) => {
                self.table.require_moves().map(|()| self.read_moves(text))?
            }
            Attempt::Moves(moves) => {
                self.table.require_moves()?;
                self.moves.clear();
                let known = &self.table.rules().moves;
                moves
                    .iter()
                    .all(|one| known.read(one, true, &mut self.spelled, &mut self.moves).is_some())
            }
        };
        Ok(match has_moves {
            true if self.moves.is_empty() && n != k => Outcome::Empty,
            true => self.walk_moves(n),
            false => Outcome::Unreadable,
        })
    }

    fn walk_nodes(&self) -> Result<Outcome> {
        let (Some(&first), Some(&last)) = (self.nodes.first(), self.nodes.last()) else {
            return Ok(Outcome::Empty);
        };
        let (moves, is_graph, mut cost) = (&self.table.rules().moves, self.table.is_graph(), 0);
        for (step, nodes) in (1..).zip(self.nodes.windows(2)) {
            let cheapest = match nodes[0].zip(nodes[1]) {
                Some((from, to)) if is_graph => self.table.arc_cost(from as u32, to as u32)?,
                Some((from, to)) => moves.between(from, to).map(|(_, cost)| cost).min(),
                None => None,
            };
            let Some(cheapest) = cheapest else { return Ok(Outcome::Illegal(step)) };
            cost += u128::from(cheapest);
        }
        Ok(Outcome::Legal([first, last], cost))
    }

    fn walk_moves(&self, n: u32) -> Outcome {
        let (mut position, mut cost) = (u128::from(n), 0);
        for (step, one) in (1..).zip(&self.moves) {
            let landing =
                one.and_then(|one| self.if_allowed(one.landing(position.min(NO_RETURN))?));
            let Some((one, landing)) = one.zip(landing) else { return Outcome::Illegal(step) };
            (position, cost) = (landing, cost + u128::from(one.cost));
        }
        Outcome::Legal([Some(n.into()), Some(position)], cost)
    }

    #[inline]
    fn if_allowed(&self, node: u128) -> Option<u128> {
        (node <= self.ceiling).then_some(node)
    }

    fn node_named(&self, name: &Name) -> Result<Option<u128>> {
        if self.table.is_graph() {
            return Ok(self.names.find(name)?.map(u128::from));
        }
        let position = name.as_integer().map(i128::from).or_else(|| name.to_string().parse().ok());
        position.map_or(Ok(None), |position| self.node_numbered(position))
    }

    #[inline]
    fn node_numbered(&self, name: i128) -> Result<Option<u128>> {
        match self.table.is_graph() {
            true => name.try_into().map_or(Ok(None), |name| self.node_named(&Name::Integer(name))),
            false => Ok(name.try_into().ok().and_then(|position| self.if_allowed(position))),
        }
    }
}

/// Whether `name` is a whole number from 0 up, of any size.
fn is_position(name: &Name) -> bool {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    name.as_integer().is_some_and(|it| it >= 0)
        || matches!(name, Name::Text(text) if is_digits(text))
}
