//! What is asked, in the form that all methods take.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use super::Aggregate;
use super::decay::Factors;
use crate::error::{Error, Result};
use crate::graph::Nodes;
use crate::table::{By, Table};

/// Destinations that weigh nothing are left out if at most one in this many is left, on a graph and
/// on the number line. Leaving out fewer would lose more than it saves: a scan of tiles could no
/// longer use each tile for its mirror image too, and runs would be cut into single pairs.
const SPARSE_ON_GRAPH: usize = 2;
const SPARSE_ON_LINE: usize = 32;

pub(super) struct Question<'a> {
    pub table: &'a Table,
    pub by: By,
    /// The origins in rising order, each once.
    pub origins: Nodes,
    /// The destinations in rising order, each once. Those that weigh nothing may be left out.
    pub destinations: Nodes,
    /// For each column, the weight of each node. A node that is no destination weighs 0.
    pub weights: Cow<'a, [Vec<f64>]>,
    pub distances: RangeInclusive<u64>,
    pub factors: Factors,
}

impl<'a> Question<'a> {
    pub fn new(aggregate: &Aggregate<'a>, table: &'a Table) -> Result<Self> {
        let Aggregate { by, distance, decay, .. } = *aggregate;
        let factors = Factors::new(decay, distance.1, table.decimals())?;
        let mut sides = [table.sources()?, table.targets()?].map(|side| side.distinct().sorted());
        sides.rotate_left(by as usize);
        let [origins, mut destinations] = sides;

        let nodes = table.nodes() as usize;
        let of_destinations = |weight: &dyn Fn(usize) -> f64| {
            let mut column = vec![0.0; nodes];
            destinations.iter().for_each(|node| column[node as usize] = weight(node as usize));
            column
        };
        let weights: Cow<[Vec<f64>]> = match aggregate.weights.map(|it| &it.columns[..]) {
            None => vec![of_destinations(&|_| 1.0)].into(),
            Some(columns) if columns[0].len() != nodes => {
                return Err(Error::invalid("the weights were made for another table"));
            }
            Some(columns) if destinations.len() == nodes => columns.into(),
            Some(columns) => columns.iter().map(|all| of_destinations(&|it| all[it])).collect(),
        };
        let has_weight = |&node: &u32| weights.iter().any(|column| column[node as usize] != 0.0);
        let weighted: Vec<u32> = destinations.iter().filter(has_weight).collect();
        let sparse = if table.is_graph() { SPARSE_ON_GRAPH } else { SPARSE_ON_LINE };
        if weighted.len() <= destinations.len() / sparse {
            destinations = weighted.into();
        }
        let distances = table.distances(distance);
        Ok(Self { table, by, origins, destinations, weights, distances, factors })
    }

    /// The sources and the targets.
    pub fn sides(&self) -> [&Nodes; 2] {
        let mut sides = [&self.origins, &self.destinations];
        sides.rotate_left(self.by as usize);
        sides
    }

    pub fn radius(&self) -> u64 {
        *self.distances.end()
    }
}
