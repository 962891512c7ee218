//! A part of the graph that is ordered by itself.
//!
//! A piece owns its rows and numbers its nodes from 0, in the order of the breadth-first search
//! that found it. Neighbours then lie close in memory whatever the graph's ids are, and the last
//! node is at the rim.

use std::hint::select_unpredictable;

use super::pace::{Pace, Step};

pub(super) const NONE: u32 = u32::MAX;

/// A symmetric graph in compressed rows.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    pub starts: &'a [u32],
    pub neighbours: &'a [u32],
}

impl<'a> Rows<'a> {
    pub fn len(self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    pub fn row(self, node: u32) -> &'a [u32] {
        let node = node as usize;
        &self.neighbours[self.starts[node] as usize..self.starts[node + 1] as usize]
    }
}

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

    pub fn rows(&self) -> Rows<'_> {
        Rows { starts: &self.starts, neighbours: &self.neighbours }
    }

    pub fn edges(&self) -> u64 {
        self.neighbours.len() as u64 / 2
    }

    pub fn weight(&self) -> u64 {
        self.weights.iter().copied().map(u64::from).sum()
    }
}

/// The connected pieces that are left of a graph without `cut`.
pub(super) fn split(
    rows: Rows,
    ids: &[u32],
    weights: &[u32],
    cut: &[u32],
    step: Step,
) -> Option<Vec<Piece>> {
    const CUT: u32 = NONE - 1;
    let mut pace = Pace::new(step);
    let mut numbers = vec![NONE; rows.len()];
    cut.iter().for_each(|&node| numbers[node as usize] = CUT);
    let mut queue = vec![0; rows.len() + 1];
    let mut neighbours = vec![0; rows.neighbours.len() + 1];
    let mut starts = Vec::with_capacity(rows.len() + 1);
    let mut pieces = Vec::new();
    for first in (0..rows.len()).rev() {
        if numbers[first] != NONE {
            continue;
        }
        (numbers[first], queue[0]) = (0, first as u32);
        let (mut found, mut arcs) = (1, 0);
        starts.clear();
        while starts.len() < found {
            let row = rows.row(queue[starts.len()]);
            pace.visit(row)?;
            starts.push(arcs as u32);
            // Without branches, as none of them could be predicted.
            for &next in row {
                let known = numbers[next as usize];
                let number = select_unpredictable(known == NONE, found as u32, known);
                (numbers[next as usize], neighbours[arcs], queue[found]) = (number, number, next);
                found += usize::from(known == NONE);
                arcs += usize::from(known != CUT);
            }
        }
        starts.push(arcs as u32);
        let pick = |all: &[u32]| queue[..found].iter().map(|&node| all[node as usize]).collect();
        pieces.push(Piece {
            starts: starts.clone(),
            neighbours: neighbours[..arcs].to_vec(),
            ids: pick(ids),
            weights: pick(weights),
        });
    }
    Some(pieces)
}
