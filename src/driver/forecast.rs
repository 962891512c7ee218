//! Estimates a build before its long part, and refuses one that would not fit.

use std::ops::RangeInclusive;
use std::time::Duration;

use rayon::ThreadPool;

use super::{Build, Schedule, Survey};

use crate::graph::Graph;
use crate::support::pipeline::thread_pool;
use crate::{Kernel, Limit, Remedy, Result, Setting, Storage};

/// A survey of a graph with more arcs than this takes seconds.
const QUICK_ARCS: usize = 1 << 24;
/// The `max` of the smaller table that stands in for such a graph.
const STAND_IN_MAX: u32 = 1 << 16;

/// What a build is expected to take, going by a sample of searches.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Estimate {
    /// The size of the file.
    pub bytes: u64,
    /// The peak of memory.
    pub memory: u64,
    /// The time, roughly.
    pub time: Duration,
    /// The kernel that will run.
    pub kernel: Kernel,
    /// How the answers will be stored.
    pub storage: Storage,
}

impl Estimate {
    pub(super) fn new(survey: &Survey, schedule: &Schedule) -> Self {
        let Schedule { graph, layout, kernel, threads, runs_per_line, .. } = schedule;
        // These constants were measured on the moves and the machine of docs/performance.md.
        let runs = (runs_per_line * graph.targets()) as f64;
        let plain = survey.search_time.as_secs_f64() * graph.targets() as f64;
        let searching = match kernel {
            Kernel::Sweep => 4e-8 * runs,
            Kernel::Lanes if !layout.is_cells() => plain / 12.0,
            _ => plain,
        };
        let cores = std::thread::available_parallelism().map_or(1, usize::from).min(*threads);
        let seconds = (searching + 2e-8 * runs) / cores as f64;
        Self {
            bytes: survey.bytes,
            memory: schedule.memory,
            time: Duration::from_secs_f64(seconds),
            kernel: *kernel,
            storage: Storage::of(*layout),
        }
    }
}

/// Everything that a build needs to start, if it fits within `size` and the memory.
pub(crate) fn admit(
    build: &Build,
    graph: &Graph,
    size: Limit,
) -> Result<(ThreadPool, Survey, Schedule)> {
    let pool = affordable_pool(graph, build.threads)?;
    let survey = pool.install(|| survey_within(graph, size))?;
    let (kernel, threads) = (survey.kernel_for(build.kernel)?, pool.current_num_threads());
    let schedule =
        Schedule::new(&survey, survey.layout, kernel, threads, Limit::of_memory().bytes());
    require_memory(graph, schedule.memory)?;
    Ok((pool, survey, schedule))
}

/// The threads that were asked for, or as many of them as there is memory to search with.
pub(crate) fn affordable_pool(graph: &Graph, threads: Option<usize>) -> Result<ThreadPool> {
    let search_bytes = Kernel::Queue.worker_bytes(graph, false);
    let affordable = (require_memory(graph, search_bytes)? / 2 / search_bytes).max(1);
    let pool = thread_pool(threads)?;
    if affordable < pool.current_num_threads() as u64 {
        thread_pool(Some(affordable as usize))
    } else {
        Ok(pool)
    }
}

/// The memory that is available, unless that is less than `bytes`.
pub(crate) fn require_memory(graph: &Graph, bytes: u64) -> Result<u64> {
    let memory = Limit::of_memory();
    let option = if graph.is_tall() { "ceiling" } else { "max" };
    memory.admit("the search", bytes, |room| {
        Remedy::new(
            "{} would fit",
            [Setting::to(option, room.fitting(graph.ceiling().into(), 1.0))],
        )
    })?;
    Ok(memory.bytes())
}

fn survey_within(graph: &Graph, size: Limit) -> Result<Survey> {
    let admit = |survey: &Survey, bytes| {
        size.admit("the table", bytes, |_| match max_that_fits(survey, size) {
            Some(max) => Remedy::new("{} would fit", [Setting::to("max", max)]),
            None => Remedy::new("no table is that small", []),
        })
    };
    // A small table is enough to refuse one that is far too large.
    if !is_quick(graph) {
        let small = Survey::take(&stand_in(graph, graph.max().min(STAND_IN_MAX)))?;
        let growth = graph.targets() as f64 / small.graph.targets() as f64;
        let bytes = (small.bytes as f64 * growth.powf(*growth_power(&small).start())) as u64;
        admit(&small, bytes)?;
    }
    let survey = Survey::take(graph)?;
    admit(&survey, survey.bytes).map(|()| survey)
}

/// A table's size grows with some power of `max` in this range.
fn growth_power(survey: &Survey) -> RangeInclusive<f64> {
    if survey.layout.is_cells() { 2.0..=2.1 } else { 1.1..=1.25 }
}

fn is_quick(graph: &Graph) -> bool {
    graph.arcs_per_search() <= QUICK_ARCS
}

/// A graph for the smaller `max`, with enough room above it to compress as the real one would.
fn stand_in(graph: &Graph, max: u32) -> Graph {
    graph.shrunk(max, max + (graph.ceiling() - graph.max()).min(max + 1024))
}

/// A round `max` whose table fits in `limit` bytes. Where a survey is quick, one confirms it.
fn max_that_fits(survey: &Survey, limit: Limit) -> Option<u32> {
    let fitting =
        |power: &f64| limit.room_for(survey.bytes).fitting(survey.graph.max().into(), *power);
    let power = growth_power(survey);
    let max = fitting(power.start()).min(fitting(power.end())) as u32;
    let smaller = stand_in(&survey.graph, max);
    if !is_quick(&smaller) {
        return Some(max);
    }
    match Survey::take(&smaller) {
        Ok(survey) if survey.bytes > limit.bytes() / 20 * 19 => {
            (max > 0).then(|| max_that_fits(&survey, limit))?
        }
        _ => Some(max),
    }
}
