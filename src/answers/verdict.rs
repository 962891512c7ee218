//! What grading says about a route.

use crate::support::choice::Choice;

/// What a route is worth, from the best verdict to the worst.
///
/// A route gets the worst verdict that fits it. One that is both too long and illegal is `Illegal`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    /// It is a fastest route, or it is empty and there is none.
    Optimal,
    /// It leads from N to K, but costs more than the distance.
    Longer,
    /// It starts or ends elsewhere, or it is empty though there is a route.
    WrongEnd,
    /// One of its steps is no move or arc.
    Illegal,
    /// It is not a list of nodes or moves.
    Unreadable,
}

impl Choice for Verdict {
    // In the order of the variants, whose numbers are indexes into this list.
    const ALL: &[(&str, Self)] = &[
        ("optimal", Self::Optimal),
        ("longer", Self::Longer),
        ("wrong-end", Self::WrongEnd),
        ("illegal", Self::Illegal),
        ("unreadable", Self::Unreadable),
    ];
}

/// The outcome of [`Table::grade`](crate::Table::grade).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Grade {
    /// What the route is worth.
    pub verdict: Verdict,
    /// What it costs, in the unit of the distance, if it is a route and all its steps are legal.
    pub cost: Option<u128>,
    /// The pair's distance, or `None` if it is unreachable.
    pub distance: Option<u64>,
    /// The first illegal step, counted from 1.
    pub step: Option<u64>,
}
