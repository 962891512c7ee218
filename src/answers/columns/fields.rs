//! Which fields a table gives by default, and which it refuses.

use crate::error::{Error, Result};
use crate::formats::Field;
use crate::table::Table;

impl Field {
    /// The distance, and the ways and the second cost if the table has them.
    #[doc(hidden)]
    pub fn defaults(table: &Table) -> Vec<Self> {
        let ways = table.has_counts().then_some(Self::Ways);
        let second_cost = table.has_second_cost().then_some(Self::SecondCost);
        [Some(Self::Distance), ways, second_cost].into_iter().flatten().collect()
    }

    /// Refuses a field that is named twice, or that the table cannot give.
    #[doc(hidden)]
    pub fn require(fields: &[Self], table: &Table) -> Result<()> {
        if let Some(index) = (1..fields.len()).find(|&it| fields[..it].contains(&fields[it])) {
            return Err(Error::invalid(format!("the fields name {} twice", fields[index])));
        }
        fields.iter().try_for_each(|field| match field {
            Self::Ways => table.require_counts(),
            Self::SecondCost => table.require_second_cost(),
            Self::Moves => table.require_moves(),
            Self::Edges => table.require_edge_ids(),
            Self::Distance | Self::Route | Self::Next => Ok(()),
        })
    }

    /// The fields that were asked for, or the defaults if none were.
    pub(crate) fn or_defaults(asked: &[Self], table: &Table) -> Vec<Self> {
        if asked.is_empty() { Self::defaults(table) } else { asked.to_vec() }
    }
}
