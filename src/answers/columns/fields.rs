//! Which fields a table gives by default, and which it refuses.

use crate::error::{Error, Result};
use crate::formats::Field;
use crate::table::Table;

impl Field {
    /// The distance, and the ways if the table has them.
    #[doc(hidden)]
    pub fn defaults(table: &Table) -> Vec<Self> {
        if table.has_counts() { vec![Self::Distance, Self::Ways] } else { vec![Self::Distance] }
    }

    /// Refuses a field that is named twice, or that the table cannot give.
    #[doc(hidden)]
    pub fn require(fields: &[Self], table: &Table) -> Result<()> {
        if let Some(index) = (1..fields.len()).find(|&it| fields[..it].contains(&fields[it])) {
            return Err(Error::invalid(format!("the fields name {} twice", fields[index])));
        }
        if fields.contains(&Self::Ways) {
            table.require_counts()?;
        }
        if fields.contains(&Self::Moves) {
            table.require_moves()?;
        }
        Ok(())
    }

    /// The fields that were asked for, or the defaults if none were.
    pub(crate) fn or_defaults(asked: &[Self], table: &Table) -> Vec<Self> {
        if asked.is_empty() { Self::defaults(table) } else { asked.to_vec() }
    }
}
