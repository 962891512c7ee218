//! What a table's arcs may carry beside their costs: second costs, and the ids of their edges.
//!
//! Each has a section of format 5, whose arrays follow those that every table has.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::arrays::COMMON_ARRAYS;
use super::catalog::{SharedBytes, bytes_of};
use super::{Subject, Table, Wanted};
use crate::error::{Error, Result, Setting};
use crate::graph::{EdgeIds, Name, Network};
use crate::support::pages::Array;

/// Which of the two optional sections a header has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ArcSections {
    pub second_costs: Option<SecondCostFields>,
    pub edge_ids: Option<EdgeIdFields>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SecondCostFields {
    /// Second costs count units of 10^-`decimals`.
    decimals: u8,
    fingerprint: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct EdgeIdFields {
    is_text: bool,
    fingerprint: u64,
}

impl ArcSections {
    /// The one array has a second cost for each arc, or one for all.
    pub(super) const SECOND_COST_ARRAYS: usize = 1;
    /// The arrays are those of [`EdgeIds`].
    pub(super) const EDGE_ID_ARRAYS: usize = 2;

    pub(super) fn of(subject: &Subject) -> Self {
        let Subject::Network(network) = subject else { return Self::default() };
        let second_costs = network.second_decimals().zip(network.second_cost_fingerprint());
        let edge_ids = network.edge_ids.as_ref().zip(network.edge_id_fingerprint());
        Self {
            second_costs: second_costs
                .map(|(decimals, fingerprint)| SecondCostFields { decimals, fingerprint }),
            edge_ids: edge_ids
                .map(|(ids, fingerprint)| EdgeIdFields { is_text: ids.is_text(), fingerprint }),
        }
    }

    /// The arrays of the sections that `subject` needs.
    pub(super) fn arrays_of(subject: &Subject) -> Vec<SharedBytes> {
        let Subject::Network(network) = subject else { return Vec::new() };
        let costs = network.second_costs.iter().map(|it| bytes_of(&it.arcs[0], |it| &it.costs));
        let ids = network.edge_ids.iter();
        let ids =
            ids.flat_map(|ids| [bytes_of(ids, |it| &it.keys), bytes_of(ids, |it| &it.starts)]);
        costs.chain(ids).collect()
    }

    /// The index of the first array of the ids.
    #[inline]
    pub(super) fn edge_ids_start(&self) -> usize {
        COMMON_ARRAYS + self.second_costs.map_or(0, |_| Self::SECOND_COST_ARRAYS)
    }

    /// The index of the array after those of both sections, which is the layout's first.
    #[inline]
    pub(super) fn end(&self) -> usize {
        self.edge_ids_start() + self.edge_ids.map_or(0, |_| Self::EDGE_ID_ARRAYS)
    }

    /// Words for what these sections hold and those of `other` do not.
    pub(super) fn lacking_in(&self, other: &Self) -> Option<&'static str> {
        match (other.second_costs, other.edge_ids) {
            (None, _) if self.second_costs.is_some() => Some("a second cost"),
            (costs, _) if self.second_costs.or(costs) != costs => Some("another second cost"),
            (_, None) if self.edge_ids.is_some() => Some("edge ids"),
            (_, ids) if self.edge_ids.or(ids) != ids => Some("other edge ids"),
            _ => None,
        }
    }
}

impl Table {
    /// Whether the table holds second costs.
    #[inline]
    pub fn has_second_cost(&self) -> bool {
        self.second_decimals().is_some()
    }

    /// The decimal places of a second cost, as [`Table::decimals`] gives those of a distance. It is
    /// `None` if the table has no second costs.
    #[inline]
    pub fn second_decimals(&self) -> Option<u8> {
        self.header().arc_sections.second_costs.map(|fields| fields.decimals)
    }

    /// The least second cost among the fastest routes from `n` to `k`, or `None` if there is no
    /// route. It fails on a table without second costs.
    ///
    /// ```
    /// # let table = hideseek::Table::open("data/golden/second-tiles.table")?;
    /// let (n, k) = (table.node("Mill")?, table.node("Quay")?);
    /// assert_eq!((table.second_cost(n, k)?, table.second_decimals()), (Some(31), Some(1)));
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn second_cost(&self, n: u32, k: u32) -> Result<Option<u64>> {
        self.require_second_cost()?;
        self.file.own.require_same_header()?;
        let (n, k) = self.as_stored(n, k)?;
        Ok(self.layout()?.get(self, n, k, Wanted::SECOND_COSTS)?.to_answer(false).distance())
    }

    /// Whether the table holds an id for each edge.
    pub fn has_edge_ids(&self) -> bool {
        self.header().arc_sections.edge_ids.is_some()
    }

    /// Whether those ids are text, and not integers.
    pub(crate) fn has_text_edge_ids(&self) -> bool {
        self.header().arc_sections.edge_ids.is_some_and(|fields| fields.is_text)
    }

    /// The id of the edge that makes the arc from `from` to `to`. The arc must exist.
    pub(crate) fn edge_id(&self, from: u32, to: u32) -> Result<Name<'_>> {
        self.require_edge_ids()?;
        self.id_of_arc(self.arc_index(from, to)?)
    }

    fn id_of_arc(&self, arc: usize) -> Result<Name<'_>> {
        let first = self.header().arc_sections.edge_ids_start();
        let (keys, starts) = (self.array(first), self.array(first + 1));
        if !self.has_text_edge_ids() {
            return Ok(Name::Integer(number(keys, arc)? as i64));
        }
        let key = keys.slice(number(starts, arc)? as usize..number(starts, arc + 1)? as usize)?;
        let text = str::from_utf8(key).map_err(|_| keys.damaged("has an id that is not UTF-8"))?;
        Ok(Name::Text(text.into()))
    }

    /// The second cost of the arc from `from` to `to`. The table must have both.
    pub(crate) fn arc_second_cost(&self, from: u32, to: u32) -> Result<u64> {
        let costs = self.array(COMMON_ARRAYS);
        let is_uniform = costs.len() == size_of::<u64>();
        number(costs, if is_uniform { 0 } else { self.arc_index(from, to)? })
    }

    /// A number that no pair's second cost is above. It reads the second costs of all arcs.
    pub(crate) fn second_cost_bound(&self) -> Result<u64> {
        let costs = self.array(COMMON_ARRAYS);
        let costs = costs.slice(0..costs.len())?.as_chunks().0;
        let sum = costs.iter().map(|&cost| u64::from_le_bytes(cost)).fold(0, u64::saturating_add);
        // A route takes no arc twice, and has fewer arcs than the graph has nodes.
        Ok(if costs.len() == 1 { sum.saturating_mul(self.max().into()) } else { sum })
    }

    /// Gives `network`, which has this table's arcs, any second costs of those arcs.
    pub(super) fn with_second_costs(&self, mut network: Network) -> Result<Network> {
        let arcs = network.arcs() as usize;
        if let Some(decimals) = self.second_decimals() {
            let senseless = || self.damaged("its second costs make no sense".into());
            let costs = self.array(COMMON_ARRAYS).to_vec(u64::from_le_bytes)?;
            if ![1, arcs.max(1)].contains(&costs.len()) {
                return Err(senseless());
            }
            network = match network.with_second_costs(costs, decimals) {
                Err(Error::CostsTooLarge { .. }) => return Err(senseless()),
                network => network?,
            };
        }
        Ok(network)
    }

    /// The same for any ids of the edges.
    pub(super) fn with_edge_ids(&self, mut network: Network) -> Result<Network> {
        if self.has_edge_ids() {
            let (mut ids, arcs) = (EdgeIds::new(self.has_text_edge_ids()), network.arcs() as usize);
            (0..arcs).try_for_each(|arc| self.id_of_arc(arc).map(|id| ids.push(&id)))?;
            network.edge_ids = Some(Arc::new(ids));
        }
        Ok(network)
    }

    pub(crate) fn require_second_cost(&self) -> Result<()> {
        self.require(self.has_second_cost(), "second cost", "second_cost")
    }

    pub(crate) fn require_edge_ids(&self) -> Result<()> {
        self.require(self.has_edge_ids(), "edge ids", "edge_id")
    }

    /// Fails unless the table `has` the data that a build's `setting` adds.
    #[inline]
    fn require(&self, has: bool, data: &str, setting: &'static str) -> Result<()> {
        if has {
            return Ok(());
        }
        let cause = format!("{} has no {data}", self.path().display());
        Err(Error::advised(cause, "build a graph's table with {}", [Setting::Named(setting)]))
    }
}

/// The `u64` at `index`.
fn number(array: Array, index: usize) -> Result<u64> {
    array.items().get(index).map(u64::from_le)
}
