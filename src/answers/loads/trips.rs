//! The trips of a job, grouped by their source.

use super::Demand;
use super::tasks::Sums;
use crate::error::Result;
use crate::graph::{Graph, Nodes};
use crate::support::progress::checkpoint_at;
use crate::table::Table;

/// The trips are turned around if they have at least this many sources for each target.
const SOURCES_PER_TARGET: usize = 2;

/// The trips that need a route.
pub(super) struct Trips {
    /// The nodes that trips start from, in rising order.
    pub sources: Vec<u32>,
    pub targets: Targets,
    /// Whether sources and targets have changed places, so that the reversed graph must be
    /// searched. Time follows the sources, so they should be the smaller side.
    pub is_turned: bool,
    /// A demand's trips from a node to itself. They load nothing.
    staying: f64,
}

/// Where the trips of each source go.
pub(super) enum Targets {
    /// Every source has `each` trips to each of `nodes` but itself. The nodes are in rising order.
    Shared { nodes: Vec<u32>, each: f64 },
    /// A node's targets and their trips are `rows[starts[node]..starts[node + 1]]`. A target may
    /// repeat, and is never the source.
    Listed { starts: Vec<usize>, rows: Vec<(u32, f64)> },
}

impl Trips {
    /// The trips of `demand` between the nodes that were selected, or else those of betweenness.
    pub fn new(table: &Table, graph: &Graph, demand: Option<&Demand>) -> Result<Self> {
        if let Some(demand) = demand {
            return Self::listed(table, demand);
        }
        let mut sides: [Vec<u32>; 2] =
            [table.sources()?, table.targets()?].map(|side| side.distinct().sorted().into());
        let is_turned = sides[0].len() >= SOURCES_PER_TARGET * sides[1].len();
        sides.rotate_left(is_turned.into());
        let [sources, nodes] = sides;
        let each = if graph.is_undirected() { 0.5 } else { 1.0 };
        Ok(Self { sources, targets: Targets::Shared { nodes, each }, is_turned, staying: 0.0 })
    }

    fn listed(table: &Table, demand: &Demand) -> Result<Self> {
        let nodes = table.nodes() as usize;
        let is_chosen = [0, 1].map(|side| {
            let mut is_chosen = vec![table.asked(side).is_none(); nodes];
            let asked = table.asked(side).into_iter().flat_map(Nodes::iter);
            asked.for_each(|node| is_chosen[node as usize] = true);
            is_chosen
        });
        let highest = demand.rows.iter().map(|&(source, target, _)| source.max(target)).max();
        table.require_within(highest.unwrap_or(0))?;
        let chosen = demand.rows.iter().filter(|&&(source, target, _)| {
            is_chosen[0][source as usize] && is_chosen[1][target as usize]
        });

        // A counting sort, by the source or by the target.
        let (mut counts, mut staying) = ([vec![0; nodes + 1], vec![0; nodes + 1]], 0.0);
        for (turn, &(source, target, trips)) in chosen.clone().enumerate() {
            checkpoint_at(turn)?;
            if source == target {
                staying += trips;
            } else {
                counts[0][source as usize] += 1;
                counts[1][target as usize] += 1;
            }
        }
        let mut sides = counts.each_ref().map(|counts| {
            Vec::from_iter((0..nodes as u32).filter(|&node| counts[node as usize] > 0))
        });
        let is_turned = sides[0].len() >= SOURCES_PER_TARGET * sides[1].len();
        let sources = std::mem::take(&mut sides[usize::from(is_turned)]);
        let mut starts: Vec<usize> = std::mem::take(&mut counts[usize::from(is_turned)]);
        // Each node's start begins as its end, and comes down as its rows are placed.
        (1..=nodes).for_each(|node| starts[node] += starts[node - 1]);
        let mut rows = vec![(0, 0.0); starts[nodes]];
        for (turn, &(source, target, trips)) in chosen.filter(|row| row.0 != row.1).enumerate() {
            checkpoint_at(turn)?;
            let (source, target) = if is_turned { (target, source) } else { (source, target) };
            starts[source as usize] -= 1;
            rows[starts[source as usize]] = (target, trips);
        }
        Ok(Self { sources, targets: Targets::Listed { starts, rows }, is_turned, staying })
    }

    /// The targets of `source` with their trips. It is empty where the targets are even.
    #[inline]
    pub fn listed_from(&self, source: u32) -> &[(u32, f64)] {
        match &self.targets {
            Targets::Shared { .. } => &[],
            Targets::Listed { starts, rows } => {
                &rows[starts[source as usize]..starts[source as usize + 1]]
            }
        }
    }

    /// All listed targets with their trips.
    pub fn all_listed(&self) -> &[(u32, f64)] {
        if let Targets::Listed { rows, .. } = &self.targets { rows } else { &[] }
    }

    /// The targets that all sources share, and the trips to each. There are none where the targets
    /// are listed.
    pub fn even(&self) -> (&[u32], f64) {
        if let Targets::Shared { nodes, each } = &self.targets {
            (nodes, *each)
        } else {
            (&[], 0.0)
        }
    }

    /// The trips that had a route, and those that had none.
    pub fn outcome(&self, sums: &Sums) -> [f64; 2] {
        let Targets::Shared { nodes, each } = &self.targets else {
            return [sums.routed + self.staying, sums.unrouted];
        };
        let on_both_sides = self.sources.iter().filter(|it| nodes.binary_search(it).is_ok());
        let pairs = self.sources.len() as u64 * nodes.len() as u64 - on_both_sides.count() as u64;
        [sums.routed, pairs as f64 * each - sums.routed]
    }
}
