//! Which kernel runs. For tiles it picks a set, whose members `race.rs` then times.

use std::sync::Arc;

use super::method::TileKernel;
use super::prune::pruned;
use super::race::Candidates;
use super::{Kernel, MakeSearch, RunFigures, RunKernel, SearchSpace};
use super::{labelled, lanes, levels, plain, rows, sweep};
use crate::error::{Error, Result};
use crate::graph::{Graph, Moves, Rules};
use crate::support::choice::Choice;

/// The searches, in the order that `auto` tries them on tiles. The plain one is the last resort.
const SEARCHES: [Kernel; 4] = [Kernel::Levels, Kernel::Lanes, Kernel::Sweep, Kernel::Queue];

/// Up to this `max`, `auto` builds the table of the classic moves with `lanes`. The classic task
/// asks for a search from each source, and `sweep` makes no such searches.
const ONE_SEARCH_EACH: u32 = 200_000;

/// For each layout, a kernel states its time and memory, or why it cannot do the job.
impl Kernel {
    fn for_runs(self, graph: &Graph, figures: RunFigures) -> Result<RunKernel> {
        match self {
            Self::Auto | Self::Queue => Ok(rows::for_runs(plain::queue(), graph, figures)),
            Self::Lanes => Ok(lanes::for_runs(graph, figures)),
            Self::Sweep => Ok(sweep::for_runs(graph, figures)),
            Self::Levels | Self::Labels => {
                let need = "the layout tiles, and this table would be stored as runs";
                Err(Error::Unsuited { kernel: self.name(), need })
            }
        }
    }

    fn for_tiles(self, space: &SearchSpace) -> Result<(Self, TileKernel)> {
        let offer = match self {
            Self::Auto | Self::Queue => plain::for_tiles(space),
            Self::Lanes => lanes::for_tiles(space),
            Self::Sweep => sweep::for_tiles(space)?,
            Self::Levels => levels::for_tiles(space)?,
            Self::Labels => labelled::for_tiles(space)?,
        };
        Ok((self, offer))
    }
}

/// The kernel that was asked for.
#[derive(Clone)]
pub(crate) enum KernelChoice {
    /// One of the kernels of this library, or `auto`.
    Own(Kernel),
    /// A user's own kernel, which is reported as `queue`.
    #[cfg_attr(not(feature = "bench"), allow(dead_code))]
    Custom(Arc<MakeSearch>),
}

impl KernelChoice {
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
                return Ok((Kernel::Queue, rows::for_runs(Arc::clone(make), graph, figures)));
            }
            Self::Own(Kernel::Auto)
                if rules.is_some_and(|rules| rules.moves == Moves::default())
                    && graph.max() <= ONE_SEARCH_EACH =>
            {
                Kernel::Lanes
            }
            Self::Own(Kernel::Auto) => {
                let untried = SEARCHES.into_iter().filter(|kernel| !failed.contains(kernel));
                let with_seconds =
                    |kernel: Kernel| Some((kernel, kernel.for_runs(graph, figures).ok()?.seconds));
                let fastest = untried.filter_map(with_seconds).min_by(|a, b| a.1.total_cmp(&b.1));
                fastest.map_or(Kernel::Queue, |(kernel, _)| kernel)
            }
            Self::Own(kernel) => *kernel,
        };
        Ok((kernel, kernel.for_runs(graph, figures)?))
    }

    /// The graph to search for a table of tiles. Only `auto` drops useless arcs first: a kernel
    /// that was asked for by name gets all the arcs.
    pub fn graph_for_tiles(&self, graph: &Graph, sources: usize) -> Result<Graph> {
        let pruned = if self.is_auto() { pruned(graph, sources)? } else { None };
        Ok(pruned.unwrap_or_else(|| graph.clone()))
    }

    /// The kernels that share a table of tiles. `auto` takes only those that fit in `memory`.
    pub fn for_tiles(&self, space: &SearchSpace, memory: u64) -> Result<Candidates> {
        let members = match self {
            Self::Custom(make) => vec![(Kernel::Queue, rows::for_tiles(Arc::clone(make), space))],
            // No search is worth racing against lookups.
            Self::Own(Kernel::Auto) if space.labels.is_some() => {
                vec![Kernel::Labels.for_tiles(space)?]
            }
            Self::Own(Kernel::Auto) => {
                let suited = SEARCHES.into_iter().filter_map(|it| it.for_tiles(space).ok());
                let is_worth_it =
                    |offer: &TileKernel| offer.is_promising && 2 * offer.bytes <= memory;
                suited.filter(|(it, offer)| *it == Kernel::Queue || is_worth_it(offer)).collect()
            }
            Self::Own(Kernel::Queue) => vec![Kernel::Queue.for_tiles(space)?],
            Self::Own(asked) => vec![asked.for_tiles(space)?, Kernel::Queue.for_tiles(space)?],
        };
        Ok(Candidates { members, is_auto: self.is_auto() })
    }

    pub fn is_auto(&self) -> bool {
        matches!(self, Self::Own(Kernel::Auto))
    }
}
