//! The sums for centrality where the table does not store the pairs. The build's kernels search for
//! them.

use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;

use super::centrality::reciprocal;
use super::totals::{By, Sum, Totals};
use crate::cells::lanes::SIDE;
use crate::error::{Limit, Remedy, Result, Setting};
use crate::graph::{Nodes, in_balls};
use crate::search::{Kernel, KernelChoice, PlainSearch, RacingSearch, SearchSpace, SimdLevel};
use crate::support::progress::Progress;
use crate::support::slices::split;
use crate::table::Table;

/// For each of `nodes`, the sums over its pairs with `others`. `by` says whether `nodes` are the
/// sources or the targets. It runs on the current rayon pool.
pub(super) fn sums(
    table: &Table,
    by: By,
    nodes: &Nodes,
    others: &Nodes,
    progress: &dyn Progress,
) -> Result<Vec<Sum>> {
    let counts_ways = false;
    let forward = table.graph_counting(counts_ways)?;
    let graph = if by == By::Source { forward } else { forward.reversed() };
    // The kernels are quickest where the sources of one batch are near each other.
    let origins = Nodes::from(in_balls(&graph, &nodes.distinct(), SIDE)?);
    let sides = [origins.clone(), others.clone()];
    let space = Arc::new(SearchSpace::new(&graph, sides, false, SimdLevel::choose(None)?));

    let (memory, threads) = (Limit::of_memory(), rayon::current_num_threads() as u64);
    let candidates = KernelChoice::Own(Kernel::Auto).for_tiles(&space, memory.bytes() / threads)?;
    let remedy = |_| Remedy::new("lower {}", [Setting::Named("threads")]);
    memory.admit("the searches", candidates.thread_bytes() * threads, remedy)?;
    let kernels = Arc::new(candidates.prepare(&space)?);
    let started = Instant::now();
    origins.iter().take(1).for_each(|origin| PlainSearch::new(&graph).run(origin));
    let plain_time = started.elapsed();

    progress.start(origins.len() as u64);
    let sum_batch = |search: &mut RacingSearch, ranks: std::ops::Range<u32>| {
        let mut sums = vec![Sum::default(); ranks.len()];
        let rows = search.search(ranks, progress)?;
        for column in 0..others.len() {
            for (lane, (totals, reciprocals)) in sums.iter_mut().enumerate() {
                let cell = rows.cell(lane, column);
                if cell.is_reachable() {
                    totals.add(Totals {
                        reachable: 1,
                        sum: cell.distance.into(),
                        max: cell.distance,
                    });
                    *reciprocals += reciprocal(cell.distance);
                }
            }
        }
        progress.step(sums.len() as u64).map(|()| sums)
    };
    let batches: Vec<_> = split(0..origins.len() as u32, SIDE as u32).collect();
    let sums: Vec<Vec<Sum>> = batches
        .into_par_iter()
        .map_init(|| RacingSearch::new(&kernels, plain_time), sum_batch)
        .collect::<Result<_>>()?;
    let sums = sums.concat();
    Ok(nodes.ranks_among(&origins).into_iter().map(|rank| sums[rank]).collect())
}
