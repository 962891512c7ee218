//! The routes of many pairs, in memory.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Arrays;
use crate::error::Limit;
use crate::error::{Error, Remedy, Result};

/// The pairs in one task.
const TASK: usize = 64;
/// How many routes an estimate of memory follows.
const SAMPLED: usize = 64;
/// A node of a route, and what a caller's list of names will take for it.
const NODE_BYTES: u64 = 64;
/// The free memory is looked at again after every `FEW_NODES` nodes.
const FEW_NODES: u64 = 1 << 20;

impl Arrays<'_, '_> {
    /// The first `most_nodes` of each [`Table::route`](crate::Table::route) between two columns of
    /// nodes, unless they would not fit in memory.
    pub fn routes(&self, [n, k]: [&[u32]; 2], most_nodes: usize) -> Result<Vec<Vec<u32>>> {
        if n.len() != k.len() {
            return Err(Error::invalid("the columns differ in length"));
        }
        let route = |row: usize| -> Result<Vec<u32>> {
            self.progress.step(0)?;
            self.table.route(n[row], k[row])?.take(most_nodes).collect()
        };
        let step = n.len() / SAMPLED;
        if step > 16 {
            let lens = (0..SAMPLED).map(|index| Ok(route(index * step)?.len() as u64));
            admit(self.table.while_unchanged(|| lens.sum::<Result<u64>>())? * step as u64)?;
        }
        let (mut routes, held) = (vec![Vec::new(); n.len()], AtomicU64::new(0));
        self.each(routes.chunks_mut(TASK).enumerate(), |(task, routes)| {
            for (row, place) in (task * TASK..).zip(&mut *routes) {
                *place = route(row)?;
            }
            let nodes: u64 = routes.iter().map(|route| route.len() as u64).sum();
            let before = held.fetch_add(nodes, Relaxed);
            if before % FEW_NODES + nodes >= FEW_NODES { admit(before + nodes) } else { Ok(()) }
        })?;
        Ok(routes)
    }
}

fn admit(nodes: u64) -> Result<()> {
    let remedy = |_| Remedy::new("ask for fewer routes at a time", []);
    let need = nodes.saturating_mul(NODE_BYTES);
    Limit::admit_memory("the routes", need, remedy)
}
