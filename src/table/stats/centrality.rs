//! How near each source is to the targets, or each target to the sources.

use super::totals::{By, Totals};
use crate::error::{Error, Result};
use crate::support::progress::Progress;
use crate::table::{Table, Window};

/// Reciprocals are added in fixed point, with this many binary places. Unlike a sum of floats, the
/// result does not depend on the order in which the threads add.
const FRACTION_BITS: u32 = 100;

/// One node's figures over its pairs with other nodes, in the unit of the costs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Centrality {
    /// The reciprocal of the mean distance of the pairs that have a route, times those pairs' share
    /// of all (Wasserman and Faust). It is 0 if their distances add up to 0.
    pub closeness: f64,
    /// The sum of the reciprocals of the distances above 0.
    pub harmonic: f64,
}

impl Table {
    /// [`Table::totals`], each with its centrality. It visits every pair, even in a table of runs.
    ///
    /// Each node is measured against every node of the graph, unless [`Table::select`] chose the
    /// other side. So a value never depends on which pairs the build stored: pairs that it left out
    /// are searched for.
    ///
    /// ```
    /// # use hideseek::{By, NodeSet, Table};
    /// # let table = Table::open("data/golden/runs.table")?;
    /// let few = table.select(&NodeSet::of([5]), &NodeSet::Range(5..=7))?;
    /// assert_eq!(few.centralities(By::Source, &())?[0].1.harmonic, 1.0 + 0.5);
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn centralities(
        &self,
        by: By,
        progress: &dyn Progress,
    ) -> Result<Vec<(Totals, Centrality)>> {
        let (side, other_side) = (by as usize, 1 - by as usize);
        let nodes = self.while_unchanged(|| Ok([self.sources()?, self.targets()?][side]))?;
        let others = match self.asked(other_side) {
            Some(asked) => asked.distinct().sorted(),
            None => (0..self.nodes()).into(),
        };
        let sums = self.while_unchanged(|| {
            let [sources, targets] =
                if by == By::Source { [nodes, &others] } else { [&others, nodes] };
            let is_harmonic = true;
            let sides = [sources.clone(), targets.clone()];
            let window = match Window::new(self, sources.clone(), targets.clone()) {
                Err(Error::NotStored { .. }) => Window::of_searches(self, sides, side),
                window => window?,
            };
            window.sums(by, is_harmonic, progress)
        })?;
        let unit = 10f64.powi(self.decimals().into());
        let of_node = |(node, (totals, reciprocals)): (u32, (Totals, u128))| {
            // A node's pair with itself does not count.
            let itself = f64::from(others.contains(node));
            let (reached, all) = (totals.reachable as f64 - itself, others.len() as f64 - itself);
            let closeness = match totals.sum {
                0 => 0.0,
                sum => reached / f64::from(self.decimal(sum)) * (reached / all),
            };
            let harmonic = reciprocals as f64 / (1u128 << FRACTION_BITS) as f64 * unit;
            (totals, Centrality { closeness, harmonic })
        };
        Ok(nodes.iter().zip(sums).map(of_node).collect())
    }
}

/// 2^[`FRACTION_BITS`] / `distance`, to a float's precision, or 0 for a distance of 0. Dividing
/// integers would be far slower.
#[inline]
pub(super) fn reciprocal(distance: u64) -> u128 {
    // The float is `mantissa / 2^63`, halved `1023 - exponent` times. The reciprocal of 0 is
    // infinite, and only that has an exponent above 1023.
    let bits = (distance as i64 as f64).recip().abs().to_bits();
    let (mantissa, exponent) = (bits << 11 | 1 << 63, (bits >> 52) as u32);
    let Some(halvings) = 1023u32.checked_sub(exponent) else { return 0 };
    u128::from(mantissa) << (FRACTION_BITS - 63) >> (halvings % 64)
}
