//! Which kernel runs. For tiles it picks a set, whose members `relay.rs` then times.

use std::sync::Arc;

use super::method::Method;
use super::prune::pruned;
use super::rows::RowByRow;
use super::{Kernel, KernelSet, METHODS, MakeSearch, RunFigures, RunKernel, SearchSpace};
use crate::graph::Graph;
use crate::{Moves, Result, Rules};

/// Up to this `max`, the classic table takes one search for each source: that is the stated job.
const ONE_SEARCH_EACH: u32 = 200_000;

/// The kernel that was asked for.
#[derive(Clone)]
pub(crate) enum Pick {
    Own(Kernel),
    /// A user's own kernel, which is reported as `queue`.
    #[cfg_attr(not(feature = "bench"), allow(dead_code))]
    Custom(Arc<MakeSearch>),
}

impl Pick {
    /// The kernel for a table of runs, leaving out those that have `failed` on it.
    pub fn for_runs(
        &self,
        rules: Option<&Rules>,
        graph: &Graph,
        figures: RunFigures,
        failed: &[Kernel],
    ) -> Result<(Kernel, RunKernel)> {
        let kernel = match self {
            Self::Custom(make) => {
                return Ok((Kernel::Queue, RowByRow(Arc::clone(make)).for_runs(graph, figures)?));
            }
            Self::Own(Kernel::Auto)
                if rules.is_some_and(|it| it.moves == Moves::default())
                    && graph.max() <= ONE_SEARCH_EACH =>
            {
                Kernel::Lanes
            }
            Self::Own(Kernel::Auto) => {
                let left = METHODS.iter().filter(|(kernel, _)| !failed.contains(kernel));
                let timed = left.filter_map(|(kernel, it)| {
                    Some((*kernel, it.for_runs(graph, figures).ok()?.seconds))
                });
                timed.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(Kernel::Queue, |(kernel, _)| kernel)
            }
            Self::Own(kernel) => *kernel,
        };
        Ok((kernel, method(kernel).for_runs(graph, figures)?))
    }

    /// The graph to search for a table of tiles. A kernel that was asked for gets all the arcs.
    pub fn graph_for_tiles(&self, graph: &Graph, sources: usize) -> Graph {
        self.is_auto().then(|| pruned(graph, sources)).flatten().unwrap_or_else(|| graph.clone())
    }

    /// The kernels that share a table of tiles. `auto` takes only those that fit in `memory`.
    pub fn for_tiles(&self, space: &SearchSpace, memory: u64) -> Result<KernelSet> {
        let mut members = Vec::new();
        match self {
            Self::Custom(make) => {
                members.push((Kernel::Queue, RowByRow(Arc::clone(make)).for_tiles(space)?))
            }
            // No search is worth racing against lookups.
            Self::Own(Kernel::Auto) if space.labels.is_some() => {
                members.push((Kernel::Labels, method(Kernel::Labels).for_tiles(space)?))
            }
            Self::Own(Kernel::Auto) => {
                for (kernel, method) in METHODS.into_iter().rev() {
                    let Ok(offer) = method.for_tiles(space) else { continue };
                    if members.is_empty() || offer.is_promising && 2 * offer.bytes <= memory {
                        members.insert(0, (kernel, offer));
                    }
                }
            }
            Self::Own(asked) => {
                for kernel in
                    [*asked].into_iter().chain((*asked != Kernel::Queue).then_some(Kernel::Queue))
                {
                    members.push((kernel, method(kernel).for_tiles(space)?));
                }
            }
        }
        Ok(KernelSet::new(members, self.is_auto()))
    }

    pub fn is_auto(&self) -> bool {
        matches!(self, Self::Own(Kernel::Auto))
    }
}

fn method(kernel: Kernel) -> &'static dyn Method {
    METHODS.iter().find(|(known, _)| *known == kernel).map_or(&super::plain::Plain, |it| it.1)
}
