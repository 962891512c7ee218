//! The fields that a user may ask for. `answers/columns` gives each its column.

use std::fmt;

use crate::support::choice::Choice;

/// A part of an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Field {
    /// The least total cost.
    Distance,
    /// How many move sequences cost that much.
    Ways,
    /// The nodes of one fastest route.
    Route,
    /// The moves of that route, on the number line.
    Moves,
    /// The second node of that route, if it has one.
    Next,
    /// The least second cost among the fastest routes, in a graph that has second costs.
    SecondCost,
    /// The ids of the edges of the [route](Self::Route), in a graph that has ids.
    Edges,
}

impl Field {
    /// How many of a route's nodes it takes to work out.
    #[doc(hidden)]
    pub fn route_nodes(self) -> usize {
        match self {
            Self::Distance | Self::Ways | Self::SecondCost => 0,
            Self::Next => 2,
            Self::Route | Self::Moves | Self::Edges => usize::MAX,
        }
    }
}

impl Choice for Field {
    const ALL: &[(&str, Self)] = &[
        ("distance", Self::Distance),
        ("ways", Self::Ways),
        ("second_cost", Self::SecondCost),
        ("route", Self::Route),
        ("moves", Self::Moves),
        ("next", Self::Next),
        ("edges", Self::Edges),
    ];
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
