//! Second costs on hub labels.
//!
//! Every word of the portals and the labels gets a number in a parallel array: the least second
//! cost among the routes that the word stands for. A second cost travels as the ways do. It adds
//! where ways multiply, and takes the least where ways add.
//!
//! All distances are known by then, so each step only has to follow the routes that tie with them:
//!
//! 1. `shortcuts` gives each shortcut its second cost, from the leaves up.
//! 2. `fill` does so for the labels, the portals and the tails, from the roots down.
//! 3. `reader` answers pairs from both kinds of array.

mod fill;
mod reader;
mod shortcuts;

pub(super) use fill::arrays;
pub(crate) use reader::SecondCostReader;

/// How many arrays the second costs add: one beside the portals and one beside the labels, for each
/// direction.
pub(crate) const SECOND_COST_ARRAYS: usize = 4;

/// A distance and a second cost. Of two such pairs, the lesser is the better route.
type Costs = (u64, u64);

const NO_ROUTE: Costs = (u64::MAX, u64::MAX);

/// The costs of one route followed by another.
#[inline(always)]
fn chain(first: Costs, second: Costs) -> Costs {
    (first.0.saturating_add(second.0), first.1.saturating_add(second.1))
}
