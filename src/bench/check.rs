//! Checks a trial's answers against the plain search.
//!
//! Some sources are searched again, which covers every target; and some targets are searched
//! backwards, which covers every source. On a small graph that is every pair. Each trial draws
//! anew.

use std::ops::Range;

use rayon::prelude::*;

use crate::answers::verify::{Lines, Mismatch, sample_ranks};
use crate::driver::Job;
use crate::graph::Graph;
use crate::search::Queue;
use crate::{Cell, Error, Nodes, Result, Table};

/// About how many arcs the searches in each direction may follow.
const ARC_BUDGET: usize = 1 << 24;

fn searches(graph: &Graph) -> usize {
    (ARC_BUDGET / graph.arcs_per_search()).max(4)
}

fn wrong(kernel: &str, job: &Job, mismatch: Mismatch) -> Error {
    let mismatch = mismatch.in_words(job.request.contents.subject.decimals(), |node| {
        job.request.contents.subject.name(node).shown()
    });
    Error::WrongKernel { kernel: kernel.to_owned(), mismatch }
}

pub(super) fn check_table(kernel: &str, job: &Job, table: &Table, seed: u64) -> Result<()> {
    let window = table.window()?;
    for lines in [false, true].map(|is_backward| Lines { window: &window, is_backward }) {
        let ranks = sample_ranks(seed, searches(&job.request.graph), lines.count());
        if let Some(mismatch) = lines.compare(&job.request.graph, &ranks, &())? {
            return Err(wrong(kernel, job, mismatch));
        }
    }
    Ok(())
}

/// The right answers for a trial that searches only some sources, and stores nothing.
pub(super) struct Referee<'a> {
    kernel: &'a str,
    job: &'a Job,
    /// By the ranks of the space: some sources' rows, and some targets' columns.
    rows: Vec<(u32, Vec<Cell>)>,
    columns: Vec<(u32, Vec<Cell>)>,
}

impl<'a> Referee<'a> {
    pub fn new(kernel: &'a str, job: &'a Job, parts: &[Range<u32>], seed: u64) -> Self {
        let space = job.work.space();
        let lines = |graph: &Graph, ranks: Vec<u32>, origins: &Nodes, others: &Nodes| {
            let line = |queue: &mut Queue, rank: u32| {
                let row = queue.row(origins.at(rank));
                (rank, others.iter().map(|node| row[node as usize]).collect())
            };
            ranks.into_par_iter().map_init(|| Queue::new(graph), line).collect()
        };
        let (searched, count): (Vec<u32>, _) =
            (parts.iter().cloned().flatten().collect(), searches(&job.request.graph).min(32));
        let sources = sample_ranks(seed, count, searched.len() as u32)
            .into_iter()
            .map(|at| searched[at as usize]);
        let targets = sample_ranks(seed, count, space.targets.len() as u32);
        let rows = lines(&space.graph, sources.collect(), &space.sources, &space.targets);
        Self {
            kernel,
            job,
            rows,
            columns: lines(&space.graph.reversed(), targets, &space.targets, &space.sources),
        }
    }

    pub fn check(&self, ranks: Range<u32>, answers: &dyn Fn(u32, u32) -> Cell) -> Result<()> {
        let rows = self.rows.iter().filter(|(source, _)| ranks.contains(source));
        let in_rows = rows.flat_map(|(source, row)| {
            (0..).zip(row).map(|(target, right)| (*source, target, *right))
        });
        let in_columns = self.columns.iter().flat_map(|(target, column)| {
            ranks.clone().map(|source| (source, *target, column[source as usize]))
        });
        let space = self.job.work.space();
        in_rows.chain(in_columns).try_for_each(|(source, target, right)| {
            match answers(source, target) {
                given if given == right => Ok(()),
                given => {
                    let pair = space.pair(space.sources.at(source), space.targets.at(target));
                    Err(wrong(self.kernel, self.job, Mismatch { pair, given, right }))
                }
            }
        })
    }
}
