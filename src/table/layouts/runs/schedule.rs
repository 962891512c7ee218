//! Cuts a table of runs into tasks that keep every thread busy and the memory bounded.
//!
//! Adjacent bands form a *group*, whose blocks are packed together. A group's sources are cut into
//! *stretches*, and one task searches one stretch. A stretch is *in flight* from the start of its
//! search until its result is taken.

use std::ops::Range;

use super::survey::Survey;
use crate::cells::runs::Run;
use crate::graph::Graph;
use crate::search::RunKernel;
use crate::support::memory;
use crate::support::slices::split;

/// Narrow bands form one group while a line has at most this many runs in all of them together.
const RUNS_PER_GROUP: usize = 6;

/// The tasks that each thread gets, at the least. More would even out the end of a build, but each
/// costs a pass over the targets.
const STRETCHES_PER_THREAD: usize = 4;
/// The memory for the stretches in flight. A single stretch may exceed it, if the machine has the
/// memory.
const RUNS_BUDGET: u64 = 6 << 30;

/// Whole bands that are searched, packed and written together.
#[derive(Clone, Debug)]
pub(crate) struct BandGroup {
    pub blocks: Range<u64>,
    /// The sources of the bands, in ranges that are searched independently.
    pub stretches: Vec<Range<u32>>,
}

#[derive(Debug)]
pub(crate) struct Schedule {
    pub groups: Vec<BandGroup>,
    /// How many stretches may be in flight.
    pub most_in_flight: usize,
    /// The expected peak of memory.
    pub memory: u64,
}

impl Schedule {
    /// The schedule for searching with `kernel` on `threads` threads.
    ///
    /// A kernel searches either batches of a fixed number of sources, or a whole group of bands at
    /// once.
    pub fn new(survey: &Survey, graph: &Graph, kernel: &RunKernel, threads: usize) -> Self {
        let (bands, takes_bands) = (survey.bands, kernel.batch.is_none());
        let batch = kernel.batch.unwrap_or(1) as usize;
        let most_sources = kernel.batch.map_or(usize::MAX, |_| batch);
        // The length at which each thread gets `STRETCHES_PER_THREAD` stretches.
        let even_stretch =
            graph.targets().div_ceil(threads * STRETCHES_PER_THREAD).next_multiple_of(batch);

        let mut groups = Vec::new();
        // The memory of the largest group's answers, and of the largest stretch's.
        let (mut group_bytes, mut stretch_bytes) = (0, 0);
        let (mut band, band_count) = (0, bands.band_count());
        while band < band_count {
            let (first_band, mut sources, mut runs) =
                (band, bands.band(band), survey.runs_in(band));
            band += 1;
            while band < band_count {
                let (end, more_runs) = (bands.band(band).end, survey.runs_in(band));
                if runs + more_runs > RUNS_PER_GROUP
                    || (end - sources.start) as usize > most_sources
                {
                    break;
                }
                (sources.end, runs, band) = (end, runs + more_runs, band + 1);
            }
            let stretch_len = match takes_bands {
                true => usize::MAX,
                // No later group keeps the threads busy while the last one ends, so the last is cut
                // finer.
                false if band == band_count => even_stretch.div_ceil(3),
                false => even_stretch,
            };
            let stretch_count = sources.len().div_ceil(stretch_len);
            let even_len = sources.len().div_ceil(stretch_count).next_multiple_of(batch);
            let stretches: Vec<_> = split(sources, even_len as u32).collect();
            group_bytes = group_bytes.max(lists_bytes(graph, takes_bands, runs, stretches.len()));
            let stretch_runs = runs.div_ceil(stretches.len());
            stretch_bytes = stretch_bytes.max(lists_bytes(graph, takes_bands, stretch_runs, 1));

            let blocks = u64::from(first_band) * bands.blocks_per_band()
                ..u64::from(band) * bands.blocks_per_band();
            groups.push(BandGroup { blocks, stretches });
        }

        let budget = RUNS_BUDGET.min(memory::available() / 4 * 3);
        // Spare stretches keep the threads busy while the oldest is finished and written. Whole
        // bands are large and even, so spare ones would only take memory.
        let wanted = if takes_bands { threads } else { 3 * threads } as u64;
        let task_bytes = stretch_bytes + kernel.bytes;
        let most_in_flight = (budget / task_bytes).clamp(1, wanted);
        let memory = most_in_flight.min(threads as u64) * task_bytes
            + group_bytes.saturating_sub(stretch_bytes);
        Self { groups, most_in_flight: most_in_flight as usize, memory }
    }
}

/// The memory of one group's answers, where a line has `runs` runs over all `stretches`.
fn lists_bytes(graph: &Graph, takes_bands: bool, runs: usize, stretches: usize) -> u64 {
    let runs_held = match takes_bands {
        true => graph.positions() * (runs + 1),
        // A recorder holds its runs twice while it sorts them.
        false => graph.targets() * (runs + stretches) * 2,
    };
    (runs_held * size_of::<Run>()) as u64
}
