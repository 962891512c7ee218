//! The rules of the walk: which moves there are, what they cost, and how high a route may go.

mod arc;
mod ceiling;
mod pair;
mod parse;
mod written;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use arc::Arc;

use crate::error::{Error, MAX_LIMIT, Result, Setting};

/// The highest ceiling.
pub const CEILING_LIMIT: u32 = 100_000_000;
/// The most moves in one set.
const MOVE_LIMIT: usize = 32;
/// The largest operand or cost of a move.
const NUMBER_LIMIT: u32 = 1_000_000_000;

/// One move: from x to `(x * factor + offset) / divisor`, where that is a whole number.
///
/// A move that divides neither multiplies nor adds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Move {
    pub factor: u32,
    pub offset: i32,
    pub divisor: u32,
    pub cost: u32,
}

impl Move {
    /// Whether the move only adds or subtracts.
    fn is_step(self) -> bool {
        self.factor == 1 && self.divisor == 1
    }

    /// The move that undoes this one. Undoing `x*A+B` both adds and divides, which a user's move
    /// may not.
    pub fn undone(self) -> Self {
        Self { factor: self.divisor, offset: -self.offset, divisor: self.factor, ..self }
    }

    /// Why this move cannot be added to a set that has the `earlier` moves, or `None` if it can.
    fn reason_to_refuse(self, earlier: &[Self]) -> Option<&'static str> {
        let Self { factor, offset, divisor, cost } = self;
        Some(if earlier.len() == MOVE_LIMIT {
            "a set holds at most 32 moves"
        } else if factor.max(divisor).max(offset.unsigned_abs()).max(cost) > NUMBER_LIMIT {
            "its numbers must be at most 10^9"
        } else if factor == 0 || divisor == 0 {
            "a move cannot multiply or divide by 0"
        } else if divisor > 1 && (factor, offset) != (1, 0) {
            "a move that divides cannot also multiply or add"
        } else if self.is_step() && offset == 0 {
            "it stays put, so it is no move"
        } else if earlier.iter().any(|&other| Self { cost, ..other } == self) {
            "it repeats an earlier move"
        } else {
            return None;
        })
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("x")?;
        if self.factor != 1 {
            write!(f, "*{}", self.factor)?;
        }
        if self.offset != 0 {
            write!(f, "{:+}", self.offset)?;
        }
        if self.divisor != 1 {
            write!(f, "/{}", self.divisor)?;
        }
        if self.cost != 1 {
            write!(f, ":{}", self.cost)?;
        }
        Ok(())
    }
}

/// A set of moves with their costs, written like `x-1,x+1,x*2:0`.
///
/// The default is the classic set. Two sets are equal whatever their order, which only decides
/// between equally fast routes.
///
/// ```
/// use hideseek::Moves;
///
/// let moves: Moves = "2x, +1, X - 1".parse()?;
/// assert_eq!(moves.to_string(), "x*2,x+1,x-1");
/// assert_eq!(moves, Moves::default());
/// # Ok::<(), hideseek::Error>(())
/// ```
#[derive(Clone, Debug, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Move>")]
pub struct Moves(pub(crate) Vec<Move>);

impl Moves {
    /// How many arcs the moves make between different positions in `0..=max`.
    pub(crate) fn arcs_within(&self, max: u32) -> u64 {
        let arcs = |one: &Move| {
            let (max, factor, offset) =
                (i64::from(max), i64::from(one.factor), i64::from(one.offset));
            if one.divisor > 1 {
                return max / i64::from(one.divisor);
            }
            // The positions from which the move lands in `0..=max`.
            let first_start = (-offset.div_euclid(factor)).max(0);
            let last_start = (max - offset).div_euclid(factor).min(max);
            let starts = first_start..=last_start;
            // A multiplication may leave one of those positions where it is, which makes no arc.
            let stays = factor > 1
                && offset % (factor - 1) == 0
                && starts.contains(&(offset / (1 - factor)));
            (starts.end() + 1 - starts.start()).max(0) - i64::from(stays)
        };
        self.0.iter().map(arcs).sum::<i64>() as u64
    }

    /// Whether some free move can lead up and some free move can lead down. Otherwise the free
    /// moves can form no cycle.
    pub(crate) fn may_circle_freely(&self) -> bool {
        let free = || self.0.iter().filter(|one| one.cost == 0);
        free().any(|one| one.factor > 1 || one.offset > 0)
            && free().any(|one| one.divisor > 1 || one.offset < 0)
    }
}

impl Default for Moves {
    fn default() -> Self {
        let classic = [(1, -1), (1, 1), (2, 0)];
        Self(classic.map(|(factor, offset)| Move { factor, offset, divisor: 1, cost: 1 }).into())
    }
}

impl PartialEq for Moves {
    fn eq(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.0.iter().all(|one| other.0.contains(one))
    }
}

impl TryFrom<Vec<Move>> for Moves {
    type Error = &'static str;

    fn try_from(moves: Vec<Move>) -> Result<Self, Self::Error> {
        match moves
            .iter()
            .enumerate()
            .find_map(|(index, one)| one.reason_to_refuse(&moves[..index]))
        {
            Some(reason) => Err(reason),
            None if moves.is_empty() => Err("there are no moves"),
            None => Ok(Self(moves)),
        }
    }
}

impl fmt::Display for Moves {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Move::to_string).collect::<Vec<_>>().join(","))
    }
}

/// Everything that decides the answers. The default is the classic game.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rules {
    /// The moves and their costs.
    pub moves: Moves,
    /// The highest position that a route may visit, or `None` for the unbounded line.
    pub ceiling: Option<u32>,
}

impl Rules {
    /// The rules of a table whose graph is not the number line.
    pub(crate) const NONE: &Self = &Self { moves: Moves(Vec::new()), ceiling: None };

    pub(crate) fn require_max(max: u32) -> Result<()> {
        if max > MAX_LIMIT {
            return Err(Error::invalid(format!("the max {max} is above the limit of 10^7")));
        }
        Ok(())
    }

    /// The highest position that a search must visit to answer all pairs in `0..=max`.
    pub(crate) fn search_ceiling(&self, max: u32) -> Result<u32> {
        Self::require_max(max)?;
        if self.moves.0.is_empty() {
            return Err(Error::invalid("there are no moves"));
        }
        let proven = ceiling::proven(&self.moves.0, max.into()).and_then(|proven| {
            let why = "their numbers are so large that a fastest route might pass 10^8";
            u32::try_from(proven).ok().filter(|&proven| proven <= CEILING_LIMIT).ok_or(why)
        });
        match self.ceiling {
            None => proven.map_err(|reason| Error::CeilingNeeded { reason }),
            Some(ceiling) if ceiling > CEILING_LIMIT => {
                Err(Error::invalid(format!("the ceiling {ceiling} is above the limit of 10^8")))
            }
            Some(ceiling) if ceiling < max => Err(Error::advised(
                "no route may visit the highest pairs",
                "{} is above {}",
                [Setting::to("max", max), Setting::to("ceiling", ceiling)],
            )),
            Some(ceiling) => Ok(proven.map_or(ceiling, |proven| proven.min(ceiling))),
        }
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ceiling {
            Some(ceiling) => write!(f, "{} under a ceiling of {ceiling}", self.moves),
            None => self.moves.fmt(f),
        }
    }
}
