//! Why a table holds no ways.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Remedy, Setting};

/// Why a graph's table holds distances alone, though ways were wanted.
// A table stores the variant's number, so a new variant goes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Uncounted {
    /// Some pair has more than 2^64 - 2 ways.
    TooManyWays,
    /// Edges that cost nothing lead in a circle.
    FreeCycle,
    /// The costs are rounded results of arithmetic, such as 1/3 or √2. Routes that tie exactly would
    /// differ in their last digits, so too few ways would be counted.
    ComputedCosts,
}

impl Uncounted {
    /// What a user who needs the ways can do.
    pub fn remedy(self) -> Remedy {
        let counts = Setting::On("counts");
        match self {
            Self::ComputedCosts => Remedy::new(
                "to store the ways, round the costs with {}, or take them as they are with {}",
                [Setting::Named("decimals"), counts],
            ),
            _ => Remedy::new("to see which nodes cause that, build with {}", [counts]),
        }
    }
}

impl fmt::Display for Uncounted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::TooManyWays => "some pairs have more fastest routes than 64 bits can count",
            Self::FreeCycle => "edges of cost 0 form a cycle, so the ways are endless",
            Self::ComputedCosts => {
                "the costs look computed, as 1/3 is, and their rounding errors hide which routes tie"
            }
        })
    }
}
