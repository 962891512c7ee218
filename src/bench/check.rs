//! Checks a trial's answers against the plain search.
//!
//! Some sources are searched again, which covers every target; and some targets are searched
//! backwards, which covers every source. On a small graph that is every pair. Each trial draws
//! anew.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use crate::cells::Cell;
use crate::driver::Job;
use crate::error::{Error, Result};
use crate::graph::{Graph, Nodes};
use crate::search::{PlainSearch, SearchSpace};
use crate::table::Table;
use crate::table::build::AnswerAt;
use crate::table::verify::{Mismatch, SearchLines, sample_ranks};

/// About how many arcs the searches in each direction may follow.
const ARC_BUDGET: usize = 1 << 24;

fn searches(graph: &Graph) -> usize {
    (ARC_BUDGET / graph.arcs_per_search()).max(4)
}

fn wrong(kernel: &str, job: &Job, mismatch: Mismatch) -> Error {
    let subject = &job.request.contents.subject;
    let mismatch = mismatch.in_words(subject.decimals(), |node| subject.name(node).shown());
    Error::WrongKernel { kernel: kernel.to_owned(), mismatch }
}

pub(super) fn check_table(kernel: &str, job: &Job, table: &Table, seed: u64) -> Result<()> {
    let window = table.window()?;
    for lines in [false, true].map(|is_backward| SearchLines { window: &window, is_backward }) {
        let ranks = sample_ranks(seed, searches(&job.request.graph), lines.count());
        if let Some(mismatch) = lines.compare(&job.request.graph, &ranks, &())? {
            return Err(wrong(kernel, job, mismatch));
        }
    }
    Ok(())
}

/// Some sources, by their ranks in the space, for a trial that stores nothing.
pub(super) struct Sample {
    pub space: Arc<SearchSpace>,
    pub slices: Vec<Range<u32>>,
}

/// Makes the plain searches for such a trial, and gives a check of the answers from some ranks.
pub(super) fn referee(
    kernel: &str,
    job: &Job,
    Sample { space, slices }: &Sample,
    seed: u64,
) -> impl Fn(Range<u32>, AnswerAt) -> Result<()> {
    let lines = |graph: &Graph, among: Vec<u32>, origins: &Nodes, others: &Nodes| {
        let line = |queue: &mut PlainSearch, drawn: u32| {
            let rank = among[drawn as usize];
            let row = queue.row(origins.at(rank));
            (rank, others.iter().map(|node| row[node as usize]).collect::<Vec<Cell>>())
        };
        let drawn = sample_ranks(seed, searches(&job.request.graph).min(32), among.len() as u32);
        drawn.into_par_iter().map_init(|| PlainSearch::new(graph), line).collect::<Vec<_>>()
    };
    let SearchSpace { graph, sources, targets, .. } = &**space;
    let rows = lines(graph, slices.iter().cloned().flatten().collect(), sources, targets);
    let columns = lines(&graph.reversed(), (0..targets.len() as u32).collect(), targets, sources);

    move |ranks, answers| {
        let compare = |source, target, right| match answers(source, target) {
            given if given == right => Ok(()),
            given => {
                Err(wrong(kernel, job, Mismatch { pair: space.pair(source, target), given, right }))
            }
        };
        for (source, row) in rows.iter().filter(|(source, _)| ranks.contains(source)) {
            (0..).zip(row).try_for_each(|(target, &right)| compare(*source, target, right))?;
        }
        columns.iter().try_for_each(|(target, column)| {
            ranks.clone().try_for_each(|source| compare(source, *target, column[source as usize]))
        })
    }
}
