//! Checks a trial's answers against the plain search.
//!
//! Some sources are searched again, which covers every target; and some targets are searched
//! backwards, which covers every source. On a small graph that is every pair. Each trial draws
//! anew.

use rayon::prelude::*;

use crate::answers::verify::{Mismatch, sample_positions};
use crate::driver::Schedule;
use crate::runs::Strip;
use crate::search::Queue;
use crate::{Cell, Error, Result};

/// About how many arcs the searches in each direction may follow.
const ARC_BUDGET: usize = 1 << 24;

pub(super) fn check(kernel: &str, schedule: &Schedule, strips: &[Strip], seed: u64) -> Result<()> {
    let Schedule { graph, layout, .. } = schedule;
    let searches = (ARC_BUDGET / graph.arcs_per_search()).max(4);
    let compare = |strip: &Strip, source: u32, target: u32, right: Cell| {
        let given = strip.cell(source, target as usize);
        if given == right {
            return Ok(());
        }
        let mismatch = Mismatch { pair: layout.orient(source, target), given, right };
        Err(Error::WrongKernel { kernel: kernel.to_owned(), mismatch: mismatch.to_string() })
    };

    let sources: Vec<(&Strip, u32)> = strips
        .iter()
        .flat_map(|strip| strip.sources.clone().map(move |source| (strip, source)))
        .collect();
    sample_positions(seed, searches, sources.len() as u32 - 1).into_par_iter().try_for_each_init(
        || Queue::new(graph),
        |queue, index| {
            let (strip, source) = sources[index as usize];
            (0..)
                .zip(queue.row(source))
                .try_for_each(|(target, &right)| compare(strip, source, target, right))
        },
    )?;
    let reversed = graph.reversed();
    sample_positions(seed, searches, graph.max()).into_par_iter().try_for_each_init(
        || Queue::new(&reversed),
        |queue, target| {
            let line = queue.row(target);
            sources.iter().try_for_each(|&(strip, source)| {
                compare(strip, source, target, line[source as usize])
            })
        },
    )
}
