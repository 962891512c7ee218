//! The columns that follow the pair in a row.

use super::Field;
use crate::Choice;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Column {
    Field(Field),
    /// These three are parts of a [`Grade`](crate::Grade).
    Verdict,
    Cost,
    Step,
}

impl Column {
    /// Those of a graded route.
    pub const GRADE: [Self; 4] =
        [Self::Verdict, Self::Cost, Self::Field(Field::Distance), Self::Step];

    pub fn name(self) -> &'static str {
        match self {
            Self::Field(field) => field.name(),
            Self::Verdict => "verdict",
            Self::Cost => "cost",
            Self::Step => "step",
        }
    }
}
