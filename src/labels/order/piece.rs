//! A part of the graph that is ordered by itself.
//!
//! A piece owns its rows and numbers its nodes from 0. A split numbers them in the order of a
//! breadth-first search. Neighbours then lie close in memory whatever the graph's ids are, and the
//! last node is at the rim.

use std::hint::select_unpredictable;

use super::pace::{Pace, Step};

pub(super) const NONE: u32 = u32::MAX;

/// A symmetric graph in compressed rows.
pub(super) struct Piece {
    pub starts: Vec<u32>,
    pub neighbours: Vec<u32>,
    /// Each node's number in the whole graph.
    pub ids: Vec<u32>,
    /// How many nodes each stands for: itself, and peeled ones that will lie below it.
    pub weights: Vec<u32>,
}

impl Piece {
    pub fn len(&self) -> usize {
        self.ids.len()
    }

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

    /// Some of its `nodes`, numbered in that order, with these rows.
    pub fn part(&self, nodes: &[u32], starts: Vec<u32>, neighbours: Vec<u32>) -> Self {
        let pick = |all: &[u32]| nodes.iter().map(|&node| all[node as usize]).collect();
        Self { starts, neighbours, ids: pick(&self.ids), weights: pick(&self.weights) }
    }

    /// The connected pieces that are left without `cut`.
    pub fn split(&self, cut: &[u32], step: Step) -> Option<Vec<Self>> {
        const CUT: u32 = NONE - 1;
        let mut pace = Pace::new(step);
        let mut numbers = vec![NONE; self.len()];
        cut.iter().for_each(|&node| numbers[node as usize] = CUT);
        let mut queue = vec![0; self.len() + 1];
        let mut neighbours = vec![0; self.neighbours.len() + 1];
        let mut starts = Vec::with_capacity(self.len() + 1);
        let mut pieces = Vec::new();
        for first in (0..self.len()).rev() {
            if numbers[first] != NONE {
                continue;
            }
            (numbers[first], queue[0]) = (0, first as u32);
            let (mut found, mut arcs) = (1, 0);
            starts.clear();
            while starts.len() < found {
                let row = self.row(queue[starts.len()]);
                pace.visit(row)?;
                starts.push(arcs as u32);
                // Without branches, as none of them could be predicted.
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
            pieces.push(self.part(&queue[..found], starts.clone(), neighbours[..arcs].to_vec()));
        }
        Some(pieces)
    }
}
