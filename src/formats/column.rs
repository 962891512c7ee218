//! The columns that follow the pair in a row.

use super::Field;
use crate::support::choice::Choice;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Column {
    Field(Field),
    Verdict,
    Figure(Figure),
    /// The closeness if it is 0, and else the harmonic centrality.
    Centrality(u8),
}

/// A number of a [`Grade`](crate::Grade), or of some [`Totals`](crate::Totals).
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Figure {
    Cost,
    Step,
    Pairs,
    Reachable,
    DistanceSum,
    MaxDistance,
}

impl Column {
    /// Those of a graded route.
    pub const GRADE: [Self; 4] = [
        Self::Verdict,
        Self::Figure(Figure::Cost),
        Self::Field(Field::Distance),
        Self::Figure(Figure::Step),
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Field(field) => field.name(),
            Self::Verdict => "verdict",
            Self::Centrality(0) => "closeness",
            Self::Centrality(_) => "harmonic",
            Self::Figure(Figure::Cost) => "cost",
            Self::Figure(Figure::Step) => "step",
            Self::Figure(Figure::Pairs) => "pairs",
            Self::Figure(Figure::Reachable) => "reachable",
            Self::Figure(Figure::DistanceSum) => "distance_sum",
            Self::Figure(Figure::MaxDistance) => "max_distance",
        }
    }
}

impl Figure {
    /// Its decimal places, in a table whose distances have `decimals`.
    pub fn places(self, decimals: u8) -> u8 {
        if matches!(self, Self::Step | Self::Pairs | Self::Reachable) { 0 } else { decimals }
    }
}
