//! The trips between pairs of nodes, as a caller lists them.

use std::fmt;

use crate::error::{Error, Result};

/// The most trips of one row. Sums of any number of such rows stay finite.
const MOST_TRIPS: f64 = 1e250;

/// Trips between pairs of nodes, for [`Loads`](crate::Loads). The trips of a repeated pair add up.
///
/// [`DemandFile`](crate::DemandFile) reads one from a file.
#[derive(Clone, Default)]
pub struct Demand {
    /// The source, the target and the trips of each row that has any.
    pub(super) rows: Vec<(u32, u32, f64)>,
}

impl Demand {
    /// Adds `trips` between two nodes, which are indexes as [`Table::node`](crate::Table::node)
    /// gives them. The trips must be a finite number from 0 up.
    #[inline]
    pub fn push(&mut self, source: u32, target: u32, trips: f64) -> Result<()> {
        self.try_push(source, target, trips)
            .map_err(|cause| Error::invalid(format!("the number of trips `{trips:?}` {cause}")))
    }

    /// Like [`Self::push`], but only says what is wrong with the trips.
    #[inline]
    pub(super) fn try_push(
        &mut self,
        source: u32,
        target: u32,
        trips: f64,
    ) -> Result<(), &'static str> {
        match trips {
            0.0 => {}
            0.0..=MOST_TRIPS => self.rows.push((source, target, trips)),
            _ if trips.is_nan() => return Err("is a missing value"),
            _ if trips.is_infinite() => return Err("is infinite"),
            ..0.0 => return Err("is negative"),
            _ => return Err("is too large to add up"),
        }
        Ok(())
    }
}

impl fmt::Debug for Demand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Demand({} rows)", self.rows.len())
    }
}
