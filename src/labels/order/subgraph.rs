//! A part of the graph that is ordered on its own.
//!
//! A subgraph owns its rows, and numbers its nodes from 0. [`Subgraph::split`] numbers the nodes of
//! each part in the order of a breadth-first search. Neighbours then lie close in memory, whatever
//! the graph's own numbers are. The last node also lies at the rim of its part, which makes it a
//! good start for finding a cut.

use std::hint::select_unpredictable;

use super::ticker::{Report, Ticker};

/// Stands for no node.
pub(super) const NONE: u32 = u32::MAX;

/// A symmetric graph in compressed sparse rows.
pub(super) struct Subgraph {
    pub starts: Vec<u32>,
    pub neighbours: Vec<u32>,
    /// Each node's number in the whole graph.
    pub ids: Vec<u32>,
    /// How many nodes each node stands for: itself, and the peeled nodes that will lie below it.
    pub weights: Vec<u32>,
}

impl Subgraph {
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// The neighbours of `node`.
    pub fn row(&self, node: u32) -> &[u32] {
        let node = node as usize;
        &self.neighbours[self.starts[node] as usize..self.starts[node + 1] as usize]
    }

    pub fn edges(&self) -> u64 {
        self.neighbours.len() as u64 / 2
    }

    pub fn weight(&self) -> u64 {
        self.weights.iter().copied().map(u64::from).sum()
    }

    /// The subgraph of some of these `nodes`, which are numbered in the order given. The caller
    /// supplies the new rows.
    pub fn with_nodes(&self, nodes: &[u32], starts: Vec<u32>, neighbours: Vec<u32>) -> Self {
        let pick = |all: &[u32]| nodes.iter().map(|&node| all[node as usize]).collect();
        Self { starts, neighbours, ids: pick(&self.ids), weights: pick(&self.weights) }
    }

    /// The connected parts that are left when the nodes of `cut` are removed. Returns `None` if the
    /// work was cancelled.
    pub fn split(&self, cut: &[u32], report: Report) -> Option<Vec<Self>> {
        const CUT: u32 = NONE - 1;
        let mut ticker = Ticker::new(report);
        let mut numbers = vec![NONE; self.len()];
        cut.iter().for_each(|&node| numbers[node as usize] = CUT);
        let mut queue = vec![0; self.len() + 1];
        let mut neighbours = vec![0; self.neighbours.len() + 1];
        let mut starts = Vec::with_capacity(self.len() + 1);
        let mut subgraphs = Vec::new();
        for first in (0..self.len()).rev() {
            if numbers[first] != NONE {
                continue;
            }
            (numbers[first], queue[0]) = (0, first as u32);
            let (mut found, mut arcs) = (1, 0);
            starts.clear();
            while starts.len() < found {
                let row = self.row(queue[starts.len()]);
                ticker.visit(row)?;
                starts.push(arcs as u32);
                // No branch here could be predicted. So every neighbour is written to both arrays,
                // and the counts advance only past those that belong there.
                for &next in row {
                    let known = numbers[next as usize];
                    let number = select_unpredictable(known == NONE, found as u32, known);
                    (numbers[next as usize], neighbours[arcs], queue[found]) =
                        (number, number, next);
                    found += usize::from(known == NONE);
                    arcs += usize::from(known != CUT);
                }
            }
            starts.push(arcs as u32);
            subgraphs.push(self.with_nodes(
                &queue[..found],
                starts.clone(),
                neighbours[..arcs].to_vec(),
            ));
        }
        Some(subgraphs)
    }
}
