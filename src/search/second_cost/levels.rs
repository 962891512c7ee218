//! Second costs from 64 sources at once, where all arcs have the same first cost.
//!
//! This is multi-source breadth-first search (Then and others, 2014). A node has a bit for each
//! source, so one step along an arc serves all sources that reach the node at one level. Only the
//! sources for which the arc is on a fastest route then add up their second costs.

use std::mem::take;
use std::sync::Arc;

use crate::cells::lanes::{Column, SIDE};
use crate::graph::{Adjacency, Nodes};
use crate::support::lane::bits;

pub(super) struct LevelSearch {
    /// The arcs, with their second costs as their costs.
    arcs: Arc<Adjacency>,
    /// Each node's column. The targets come first, in their order.
    columns: Vec<u32>,
    /// For each node, the lanes that reached it at an earlier level, and those that reach it at the
    /// next.
    lanes: Vec<[u64; 2]>,
}

impl LevelSearch {
    pub fn new(arcs: &Arc<Adjacency>, targets: &Nodes) -> Self {
        let mut columns = vec![u32::MAX; arcs.nodes()];
        (0..).zip(targets.iter()).for_each(|(column, node)| columns[node as usize] = column);
        let others = columns.iter_mut().filter(|column| **column == u32::MAX);
        (targets.len() as u32..).zip(others).for_each(|(next, column)| *column = next);
        Self { arcs: Arc::clone(arcs), columns, lanes: vec![[0; 2]; arcs.nodes()] }
    }

    /// Sets `cells`, which has a column for every node, to the second costs from `sources`.
    pub fn run(&mut self, sources: &Nodes, cells: &mut [Column<u64>]) {
        let (arcs, columns, lanes) = (&*self.arcs, &self.columns[..], &mut self.lanes[..]);
        cells.fill(Column::FULL);
        lanes.fill([0; 2]);
        let (mut level, mut reached) = (Vec::new(), Vec::from_iter(sources.iter()));
        for (lane, &source) in reached.iter().enumerate() {
            lanes[source as usize][1] = 1 << lane;
            cells[columns[source as usize] as usize].0[lane] = 0;
        }
        while !reached.is_empty() {
            level.extend(reached.drain(..).map(|node| {
                let [earlier, arriving] = &mut lanes[node as usize];
                *earlier |= *arriving;
                (node, take(arriving))
            }));
            for (node, own_lanes) in level.drain(..) {
                let from = columns[node as usize] as usize;
                for (next, cost) in arcs.of(node) {
                    let [earlier, arriving] = &mut lanes[next as usize];
                    let fastest = own_lanes & !*earlier;
                    if fastest == 0 {
                        continue;
                    } else if *arriving == 0 {
                        reached.push(next);
                    }
                    *arriving |= fastest;
                    let to = columns[next as usize] as usize;
                    let Ok([from, to]) = cells.get_disjoint_mut([from, to]) else { continue };
                    for lane in bits(fastest).map(|lane| lane % SIDE) {
                        to.0[lane] = to.0[lane].min(from.0[lane].saturating_add(cost));
                    }
                }
            }
        }
    }
}
