//! The arcs and nodes that a search from both ends may skip. Finding them takes a few passes over
//! the graph, so only a long job does that.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::onward_arcs::OnwardArcs;
use crate::error::Result;
use crate::graph::components_in_order;
use crate::table::Table;

/// The pruning is found once the searches have followed this many times the graph's arcs.
const PASSES_BEFORE_PRUNING: u64 = 8;

pub(super) struct Pruning {
    /// For each direction. Empty unless all arcs cost the same.
    pub onward_arcs: Vec<OnwardArcs>,
    /// Each node's number from [`components_in_order`], or nothing for an undirected graph. They
    /// spare most work among citations, where no route passes a paper that is older than its goal.
    pub components: Vec<u32>,
}

pub(super) static NO_PRUNING: Pruning = Pruning { onward_arcs: Vec::new(), components: Vec::new() };

impl Pruning {
    fn of(table: &Table) -> Result<Self> {
        let directions = match table.uniform_cost()? {
            Some(1..) => 2 - usize::from(table.is_undirected()),
            _ => 0,
        };
        let onward_arcs = (0..directions).map(|it| OnwardArcs::of(&table.adjacencies()?[it]));
        let components = match table.is_undirected() {
            true => Vec::new(),
            false => {
                table.adjacencies().and_then(|[out, into]| components_in_order(&out, &into))?
            }
        };
        Ok(Self { onward_arcs: onward_arcs.collect::<Result<_>>()?, components })
    }
}

/// A table's [`Pruning`], once its searches have made that worth finding.
#[derive(Default)]
pub(super) struct LazyPruning {
    /// The nodes and arcs that the searches have looked at so far.
    steps: AtomicU64,
    /// Whether some thread has begun to find the pruning. The others search on meanwhile.
    is_claimed: AtomicBool,
    found: OnceLock<Pruning>,
}

impl LazyPruning {
    pub fn add_steps(&self, steps: u64) {
        if self.found.get().is_none() {
            self.steps.fetch_add(steps, Relaxed);
        }
    }

    /// The pruning, which is [`NO_PRUNING`] until enough steps have been added.
    pub fn get(&self, table: &Table) -> Result<&Pruning> {
        let is_due = self.steps.load(Relaxed) > PASSES_BEFORE_PRUNING * table.arcs();
        if is_due && self.found.get().is_none() && !self.is_claimed.swap(true, Relaxed) {
            let found =
                Pruning::of(table).inspect_err(|_| self.is_claimed.store(false, Relaxed))?;
            return Ok(self.found.get_or_init(|| found));
        }
        Ok(self.found.get().unwrap_or(&NO_PRUNING))
    }
}
