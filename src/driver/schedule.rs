//! Cuts a build into tasks that keep every thread busy and the memory bounded.

use std::ops::Range;

use super::Survey;
use crate::Kernel;
use crate::graph::Graph;
use crate::runs::Run;
use crate::support::slices::split;
use crate::table::Layout;

/// Narrow bands share a search while their records hold no more runs than this between them.
const RUNS_PER_GROUP: usize = 6;
/// The cells that one task of a table of cells may hold.
const CELLS_PER_GROUP: usize = 1 << 20;
/// The tasks that each thread gets, at the least. More would even out the end of a build, but each
/// costs a pass over the targets.
const PARTS_PER_THREAD: usize = 4;
/// The memory for parts in flight. One part may always pass it, if the machine has the memory.
const RUNS_BUDGET: u64 = 6 << 30;
const CELLS_BUDGET: u64 = 400 << 20;

/// Whole bands that are searched, packed and written together.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub blocks: Range<u64>,
    /// The sources of the bands, in ranges that are searched independently.
    pub parts: Vec<Range<u32>>,
}

#[derive(Debug)]
pub(crate) struct Schedule {
    /// The graph to search, which is reversed for a transposed layout.
    pub graph: Graph,
    pub layout: Layout,
    pub kernel: Kernel,
    pub threads: usize,
    pub groups: Vec<Group>,
    /// How many parts may be in flight.
    pub most_in_flight: usize,
    /// The expected memory of the largest group's answers.
    pub group_bytes: u64,
    /// The expected peak of memory.
    pub memory: u64,
    /// The runs that a line is expected to hold, at the most.
    pub runs_per_line: usize,
}

impl Schedule {
    /// `kernel` is not `Auto`, and `available` is the memory that the build may take.
    pub fn new(
        survey: &Survey,
        layout: Layout,
        kernel: Kernel,
        threads: usize,
        available: u64,
    ) -> Self {
        let graph =
            if layout.is_transposed { survey.graph.reversed() } else { survey.graph.clone() };
        let batch = kernel.batch() as usize;
        let (most_runs, most_sources, part_len) = match (layout.is_cells(), kernel) {
            (true, Kernel::Lanes) => (CELLS_PER_GROUP / graph.targets(), batch, batch),
            (true, _) => (CELLS_PER_GROUP / 4 / graph.targets(), usize::MAX, 1),
            (false, Kernel::Sweep) => (RUNS_PER_GROUP, usize::MAX, usize::MAX),
            (false, _) => {
                let part_len =
                    graph.targets().div_ceil(threads * PARTS_PER_THREAD).next_multiple_of(batch);
                (RUNS_PER_GROUP, batch, part_len)
            }
        };

        let (mut groups, mut group_bytes, mut part_bytes, mut runs_per_line) =
            (Vec::new(), 0, 0, 0);
        let mut band = 0;
        while band < layout.band_count() {
            let (first, mut sources, mut runs) =
                (band, layout.band(band), survey.runs_in(layout, band));
            band += 1;
            while band < layout.band_count() {
                let (end, more_runs) = (layout.band(band).end, survey.runs_in(layout, band));
                if runs + more_runs > most_runs || (end - sources.start) as usize > most_sources {
                    break;
                }
                (sources.end, runs, band) = (end, runs + more_runs, band + 1);
            }
            // Nothing comes after the last group to fill its gaps, so its parts are smaller.
            let part_len = if band == layout.band_count() && kernel != Kernel::Sweep {
                part_len.div_ceil(3)
            } else {
                part_len
            };
            let even_len =
                sources.len().div_ceil(sources.len().div_ceil(part_len)).next_multiple_of(batch);
            let parts: Vec<_> = split(sources, even_len as u32).collect();
            group_bytes = group_bytes.max(strip_bytes(&graph, kernel, runs, parts.len()));
            part_bytes = part_bytes.max(strip_bytes(&graph, kernel, runs.div_ceil(parts.len()), 1));
            runs_per_line += runs;
            let blocks = u64::from(first) * layout.blocks_per_band()
                ..u64::from(band) * layout.blocks_per_band();
            groups.push(Group { blocks, parts });
        }

        let worker_bytes = kernel.worker_bytes(&graph, !layout.is_cells());
        let budget =
            if layout.is_cells() { CELLS_BUDGET } else { RUNS_BUDGET }.min(available / 4 * 3);
        // Spare parts keep the threads busy while the oldest is finished and written. A sweep's are
        // large and even, so there they would only take memory.
        let wanted = if kernel == Kernel::Sweep { threads } else { 3 * threads } as u64;
        let most_in_flight = (budget / (part_bytes + worker_bytes)).clamp(1, wanted);
        let memory = most_in_flight.min(threads as u64) * (part_bytes + worker_bytes)
            + group_bytes.saturating_sub(part_bytes);
        Self {
            graph,
            layout,
            kernel,
            threads,
            groups,
            most_in_flight: most_in_flight as usize,
            group_bytes,
            memory,
            runs_per_line,
        }
    }

    /// The units of progress that the build will report.
    pub fn work(&self) -> u64 {
        // A sweep's time follows its runs, which are about the same in each group.
        if self.kernel == Kernel::Sweep {
            self.groups.len() as u64
        } else {
            self.graph.targets() as u64
        }
    }
}

/// The memory of one group's answers, where a line has `runs` runs over all `parts`.
fn strip_bytes(graph: &Graph, kernel: Kernel, runs: usize, parts: usize) -> u64 {
    let runs_held = match kernel {
        Kernel::Sweep => graph.positions() * (runs + 1),
        // A recorder holds its runs twice while it sorts them.
        _ => graph.targets() * (runs + parts) * 2,
    };
    (runs_held * size_of::<Run>()) as u64
}
