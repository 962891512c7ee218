//! What an arc may carry beside its cost: a second cost, and the id of the edge that it came from.

use std::sync::Arc;

use super::names::{hash, mix};
use super::network::fitting_decimals;
use super::{Adjacency, Name, Network};
use crate::error::{Error, Result};

/// The second cost of every arc of a [`Network`].
#[derive(Clone)]
pub(crate) struct SecondCosts {
    /// The network's arcs and its reversed arcs, in the same order, with the second costs as their
    /// costs.
    pub arcs: [Arc<Adjacency>; 2],
    /// Second costs count units of 10^-`decimals`.
    pub decimals: u8,
}

/// A list of ids, which are all integers or all text.
#[derive(Debug)]
pub(crate) struct EdgeIds {
    /// The ids one after another: each as a little-endian `i64`, or as UTF-8.
    pub keys: Vec<u8>,
    /// Where each text starts in `keys`, and last where the texts end. Integers need none.
    pub starts: Vec<u64>,
}

impl EdgeIds {
    pub fn new(is_text: bool) -> Self {
        Self { keys: Vec::new(), starts: if is_text { vec![0] } else { Vec::new() } }
    }

    pub fn is_text(&self) -> bool {
        !self.starts.is_empty()
    }

    /// Adds an id, which must be of the list's type.
    pub fn push(&mut self, id: &Name) {
        match id {
            Name::Integer(id) => self.keys.extend(id.to_le_bytes()),
            Name::Text(id) => {
                self.keys.extend(id.as_bytes());
                self.starts.push(self.keys.len() as u64);
            }
        }
    }

    /// The bytes of the id at `index`.
    pub fn key(&self, index: usize) -> &[u8] {
        match self.is_text() {
            true => &self.keys[self.starts[index] as usize..self.starts[index + 1] as usize],
            false => &self.keys.as_chunks::<{ size_of::<i64>() }>().0[index],
        }
    }
}

impl Network {
    /// The decimal places of the second costs, or `None` if the edges have no second cost.
    pub fn second_decimals(&self) -> Option<u8> {
        self.second_costs.as_ref().map(|costs| costs.decimals)
    }

    /// Whether the edges have ids.
    pub fn has_edge_ids(&self) -> bool {
        self.edge_ids.is_some()
    }

    /// The network with a second cost for each of its arcs, in units of 10^-`decimals`. It is
    /// directed unless both costs of each arc equal those of the arc's reverse.
    pub(crate) fn with_second_costs(mut self, costs: Vec<u64>, decimals: u8) -> Result<Self> {
        let forward = self.arcs[0].with_costs(costs);
        if forward.longest_route() > i64::MAX as u128 {
            return Err(Error::CostsTooLarge { decimals: fitting_decimals(&forward, decimals) });
        }
        let backward = forward.reversed()?;
        if !self.is_directed() && backward != forward {
            self.arcs[1] = Arc::new(Adjacency::clone(&self.arcs[0]));
        }
        let forward = Arc::new(forward);
        let backward = if self.is_directed() { Arc::new(backward) } else { Arc::clone(&forward) };
        self.second_costs = Some(SecondCosts { arcs: [forward, backward], decimals });
        Ok(self)
    }

    /// A hash of the second costs, which does not depend on the order of the nodes or the edges.
    pub(crate) fn second_cost_fingerprint(&self) -> Option<u64> {
        let SecondCosts { arcs, decimals } = self.second_costs.as_ref()?;
        Some(self.hash_arcs(|arc| arcs[0].cost(arc), (*decimals).into()))
    }

    /// The same for the ids.
    pub(crate) fn edge_id_fingerprint(&self) -> Option<u64> {
        let ids = self.edge_ids.as_ref()?;
        Some(self.hash_arcs(|arc| mix(hash(ids.key(arc)), 1), ids.is_text().into()))
    }
}
