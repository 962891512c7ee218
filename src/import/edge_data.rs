//! Collects the second costs and the ids of edges, and hands them to the arcs that the edges make.
//!
//! A *row* of the input makes one edge, or two if it also leads back. Both edges get the row's
//! second cost and id. Of parallel edges the cheapest makes the arc, then the one with the least
//! second cost, and then the first.

use std::fmt::Write;
use std::sync::Arc;

use super::cost::{Cost, ExactCost, OnBadCost};
use super::edge_costs::EdgeCosts;
use super::row_rules::Value;
use crate::error::{Error, Result, quoted};
use crate::graph::{EdgeIds, Name, Network, SecondCosts, direction_needed};
use crate::rows::Fault;
use crate::support::progress::checkpoint_at;

/// A float holds every whole number below this.
const EXACT_FLOATS: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// Each list has an entry for each edge, or is empty.
#[derive(Debug, Default)]
pub(super) struct EdgeData {
    pub second_costs: EdgeCosts,
    /// Each edge's row, as an index into `ids`.
    pub rows: Vec<u32>,
    pub ids: RowIds,
}

/// The id of each row, as text. Only the last row can tell whether all ids are integers.
#[derive(Debug, Default)]
pub(super) struct RowIds {
    text: String,
    ends: Vec<usize>,
    /// Whether some id is no integer.
    has_text: bool,
}

/// The edges of a finished input, from which a network has been made.
pub(super) struct MergedEdges<'a> {
    pub ends: &'a [[u32; 2]],
    /// Each edge's cost in the network's unit. It is empty if every edge costs 1.
    pub costs: &'a [u64],
    pub directed: Option<bool>,
    /// The edges from this index on stood first in the input.
    pub first: usize,
}

/// Reads a second cost. Unlike a cost, it cannot say that there is no edge.
pub(super) fn second_cost(value: Value) -> Result<ExactCost, Fault> {
    let cost = match value {
        Value::Written(text, mark) => ExactCost::read(text, mark, OnBadCost::Refused),
        Value::Given(cost) => cost.exact(OnBadCost::Refused),
    };
    match cost {
        Ok(cost) if cost.is_infinite => Err("the second cost is infinite".into()),
        cost => cost.map_err(|fault| fault.within("the second costs")),
    }
}

impl RowIds {
    /// Adds the next row's id, and returns the row's index. A row that makes no edge has `None`.
    ///
    /// Text from a file is an integer if it is spelled as one is printed, so `007` is text. A value
    /// from memory keeps its type.
    pub fn push(&mut self, id: Option<Value>) -> Result<u32, Fault> {
        let start = self.text.len();
        match id.unwrap_or(Value::Given(Cost::Whole(0))) {
            Value::Written(text, _) => {
                let not_text = |_| format!("the id {} is not UTF-8", quoted(text));
                self.text.push_str(str::from_utf8(text).map_err(not_text)?);
            }
            Value::Given(Cost::Text(text)) => {
                self.has_text = true;
                self.text.push_str(text);
            }
            Value::Given(Cost::Whole(id)) => _ = write!(self.text, "{id}"),
            Value::Given(Cost::Float(id)) if id.is_nan() => {}
            Value::Given(Cost::Float(id)) if id.abs() >= EXACT_FLOATS => {
                return Err(format!("the id {id:?} is a float, which may have rounded it").into());
            }
            Value::Given(Cost::Float(id)) => _ = write!(self.text, "{id}"),
        }
        let id = &self.text[start..];
        if id.is_empty() {
            return Err("the edge's id is missing".into());
        }
        let has_extra_sign = id.starts_with(['+', '0']) && id != "0" || id.starts_with("-0");
        self.has_text |= has_extra_sign || id.parse::<i64>().is_err();
        self.ends.push(self.text.len());
        Ok(self.ends.len() as u32 - 1)
    }

    fn get(&self, row: usize) -> Name<'_> {
        let start = row.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        let id = &self.text[start..self.ends[row]];
        id.parse().ok().filter(|_| !self.has_text).map_or(Name::Text(id.into()), Name::Integer)
    }
}

impl EdgeData {
    pub fn is_empty(&self) -> bool {
        self.second_costs.len() == 0 && self.rows.is_empty()
    }

    /// About the bytes that it takes.
    pub fn bytes(&self) -> u64 {
        let ids = size_of_val(&self.rows[..]) + size_of_val(&self.ids.ends[..]);
        (self.second_costs.len() * size_of::<ExactCost>() + ids + self.ids.text.len()) as u64
    }

    /// Gives the next edge the data of the edge with this index.
    pub fn repeat(&mut self, edge: usize) {
        if let Some(cost) = self.second_costs.get(edge) {
            self.second_costs.push(cost, 0, false);
        }
        self.rows.extend(self.rows.get(edge).copied());
    }

    /// `network`, which was made of `edges`, with a second cost or an id for each arc.
    pub fn attach_to(self, mut network: Network, edges: &MergedEdges) -> Result<Network> {
        let Self { second_costs, rows, ids } = self;
        for (len, what) in [(second_costs.len(), "a second cost"), (rows.len(), "an id")] {
            if len != 0 && len != edges.ends.len() {
                return Err(Error::BadGraph(format!("some edges have {what}, and some have none")));
            }
        }
        let winners = if second_costs.len() == 0 {
            edges.winners(&network, &[], &rows)?
        } else {
            let settled = second_costs.settle_unit(None, |places, units| {
                let winners = edges.winners(&network, units, &rows)?;
                let costs = winners.iter().map(|&edge| units[edge as usize]).collect();
                Ok((network.clone().with_second_costs(costs, places)?, winners))
            });
            let winners;
            ((network, winners), network.notes.is_second_cost_rounded) =
                settled.map(|(made, notes)| (made, notes.is_rounded)).map_err(of_second_costs)?;
            winners
        };
        if let Some(SecondCosts { arcs: [forward, backward], .. }) = &network.second_costs
            && edges.directed.is_none()
            && network.is_directed()
        {
            return Err(direction_needed(&network.names, forward, backward));
        }
        if !rows.is_empty() {
            let mut arc_ids = EdgeIds::new(ids.has_text);
            winners.iter().for_each(|&edge| arc_ids.push(&ids.get(rows[edge as usize] as usize)));
            network.edge_ids = Some(Arc::new(arc_ids));
        }
        Ok(network)
    }
}

/// Rewords an error about costs that do not fit, whose advice is only for the first cost.
fn of_second_costs(error: Error) -> Error {
    let advice = match error {
        Error::CostsTooLarge { decimals: Some(places) } => {
            format!("round them to {places} decimal places")
        }
        Error::CostsTooLarge { decimals: None } => "give them in a larger unit".to_owned(),
        other => return other,
    };
    Error::BadGraph(format!("the second costs of a route could pass 63 bits; {advice}"))
}

impl MergedEdges<'_> {
    /// For each arc of `network`, the index of the edge that counts. Either list may be empty.
    fn winners(&self, network: &Network, second_costs: &[u64], rows: &[u32]) -> Result<Vec<u32>> {
        const NONE: u32 = u32::MAX;
        let arcs = &*network.arcs[0];
        let rank = |edge: usize| (second_costs.get(edge), edge < self.first, rows.get(edge));
        let copies = if self.directed == Some(false) { 2 } else { 1 };
        let mut winners = vec![NONE; arcs.arcs()];
        for (edge, &[from, to]) in self.ends.iter().enumerate() {
            checkpoint_at(edge)?;
            let cost = self.costs.get(edge).copied().unwrap_or(1);
            for &(tail, head) in &[(from, to), (to, from)][..copies] {
                if let Some(arc) = arcs.find(tail, head)
                    && arcs.cost(arc) == cost
                    && (winners[arc] == NONE || rank(edge) < rank(winners[arc] as usize))
                {
                    winners[arc] = edge as u32;
                }
            }
        }
        Ok(winners)
    }
}
