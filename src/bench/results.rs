//! What a benchmark found. One value feeds the table, the JSON and the plot.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::search::{Kernel, SimdLevel};
use crate::table::Contents;

/// The widest [spread](Measurement::spread) of trials that is still trusted.
const MOST_SPREAD: f64 = 0.2;

/// The findings of a [`Bench`](super::Bench). It displays as a table, and serializes to JSON.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Results {
    /// Where it ran.
    pub machine: Machine,
    /// The largest source and target.
    pub max: u32,
    /// The rules or the graph, as text.
    pub rules: String,
    /// The searches that a whole table takes: one for each node of its smaller side.
    pub all_sources: u64,
    /// The pairs in the table.
    pub pairs: u64,
    /// One for each kernel and thread count.
    pub results: Vec<Measurement>,
    /// The classic single-source figure, if the queue kernel ran.
    pub queue_traversal: Option<Traversal>,
}

/// The machine that a benchmark ran on.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Machine {
    /// The processor's name.
    pub cpu: String,
    /// The logical cores that the process may use.
    pub cores: usize,
    /// The SIMD level of the vector kernels.
    pub simd: String,
}

/// The trials of one kernel on one number of threads.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Measurement {
    /// The kernel's name.
    pub kernel: String,
    /// The number of threads.
    pub threads: usize,
    /// The sources that each trial searched.
    pub sources: u64,
    /// Whether those are only a sample.
    pub is_sampled: bool,
    /// Whether the kernel fell so far behind that the plain search did most of its work.
    pub has_handed_over: bool,
    /// The time that each trial took to search: that of its tasks, less their packing.
    /// JSON has the members `spread` and `is_noisy` after it.
    #[serde(flatten, serialize_with = "with_spread")]
    pub seconds: Vec<f64>,
    /// The time that each trial took to pack its answers. A sampled trial does not.
    pub encode_seconds: Vec<f64>,
    /// The time that each trial took to write and sync its table. A sampled trial does not.
    pub write_seconds: Vec<f64>,
    /// The pairs searched, over the median of `seconds`.
    pub pairs_per_second: f64,
    /// That rate over the kernel's rate on one thread, if that was measured.
    pub speedup: Option<f64>,
    /// The speed-up for each thread.
    pub efficiency: Option<f64>,
    /// That rate over the queue kernel's on as many threads, if that was measured.
    pub ratio_to_queue: Option<f64>,
}

/// Traversed arcs per second for single searches. The batched kernels have no such figure, because
/// their searches share work.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Traversal {
    /// How many seeded sources were searched.
    pub sources: usize,
    /// The harmonic mean of their rates.
    pub harmonic_mean_teps: f64,
}

impl Machine {
    pub(super) fn detect(simd: SimdLevel) -> Self {
        let cpus = sysinfo::RefreshKind::nothing().with_cpu(sysinfo::CpuRefreshKind::nothing());
        let system = sysinfo::System::new_with_specifics(cpus).ok();
        let cpu = system.and_then(|system| Some(system.cpus().first()?.brand().trim().to_owned()));
        Self {
            cpu: cpu
                .filter(|name| !name.is_empty())
                .unwrap_or_else(|| std::env::consts::ARCH.to_owned()),
            cores: crate::support::pipeline::cores(),
            simd: simd.to_string(),
        }
    }
}

impl Results {
    /// Works out the rates and ratios of `results` from their times.
    pub(super) fn new(
        machine: Machine,
        contents: &Contents,
        mut results: Vec<Measurement>,
        queue_traversal: Option<Traversal>,
    ) -> Self {
        let [fewer, more] = contents.sides.each_ref().map(|side| side.len() as u64);
        let (all_sources, pairs) = (fewer.min(more), fewer * more);
        for result in &mut results {
            let pairs = (result.sources * (pairs / all_sources)) as f64;
            result.pairs_per_second =
                median(&result.seconds).map_or(0.0, |seconds| pairs / seconds);
        }
        let rates = results.clone();
        for result in &mut results {
            let over = |kernel: &str, threads| {
                let other = rates
                    .iter()
                    .find(|other| other.kernel == kernel && other.threads == threads)?;
                Some(result.pairs_per_second / other.pairs_per_second)
            };
            (result.speedup, result.ratio_to_queue) =
                (over(&result.kernel, 1), over(&Kernel::Queue.to_string(), result.threads));
            result.efficiency = result.speedup.map(|speedup| speedup / result.threads as f64);
        }
        let (max, rules) = (contents.subject.nodes() - 1, contents.subject.to_string());
        Self { machine, max, rules, all_sources, pairs, results, queue_traversal }
    }
}

fn median(seconds: &[f64]) -> Option<f64> {
    let mut sorted = seconds.to_vec();
    sorted.sort_by(f64::total_cmp);
    Some((sorted.get(sorted.len() / 2)? + sorted[(sorted.len() - 1) / 2]) / 2.0)
}

fn spread(seconds: &[f64]) -> Option<f64> {
    let slowest = seconds.iter().copied().reduce(f64::max)?;
    let fastest = seconds.iter().copied().reduce(f64::min)?;
    let median = median(seconds).filter(|&median| median > 0.0 && seconds.len() > 1)?;
    Some((slowest - fastest) / median)
}

fn is_noisy(seconds: &[f64]) -> bool {
    spread(seconds).is_some_and(|spread| spread > MOST_SPREAD)
}

fn with_spread<S: Serializer>(seconds: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Trials<'a> {
        seconds: &'a [f64],
        spread: Option<f64>,
        is_noisy: bool,
    }
    Trials { seconds, spread: spread(seconds), is_noisy: is_noisy(seconds) }.serialize(serializer)
}

fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

impl Measurement {
    /// The slowest trial's time less the fastest's, over the median. One trial has no spread.
    pub fn spread(&self) -> Option<f64> {
        spread(&self.seconds)
    }

    /// Whether the trials differ too much to trust their median: by a spread of over 20%.
    pub fn is_noisy(&self) -> bool {
        is_noisy(&self.seconds)
    }

    /// Its cells in the table, each with its title. A sample's times are scaled up to `all_sources`.
    fn cells(&self, all_sources: f64) -> [(&'static str, String); 12] {
        let scale = all_sources / self.sources as f64;
        let or_dash = |text: Option<String>| text.unwrap_or_else(|| "-".to_owned());
        let time = |seconds: Option<f64>| {
            or_dash(seconds.map(|seconds| format!("{:.3}", seconds * scale)))
        };
        let times = |ratio: Option<f64>| or_dash(ratio.map(|ratio| format!("{ratio:.2}x")));
        let noisy_mark = if self.is_noisy() { "!" } else { "" };
        [
            ("kernel", format!("{}{}", self.kernel, if self.is_sampled { "*" } else { "" })),
            ("threads", self.threads.to_string()),
            ("median", time(median(&self.seconds))),
            ("min", time(self.seconds.iter().copied().reduce(f64::min))),
            ("max", time(self.seconds.iter().copied().reduce(f64::max))),
            ("spread", or_dash(self.spread().map(|spread| percent(spread) + noisy_mark))),
            ("pairs/s", format!("{:.2e}", self.pairs_per_second)),
            ("speed-up", times(self.speedup)),
            ("efficiency", or_dash(self.efficiency.map(percent))),
            ("vs queue", times(self.ratio_to_queue)),
            ("encode", time(median(&self.encode_seconds))),
            ("write", time(median(&self.write_seconds))),
        ]
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rules, all_sources, pairs, results, queue_traversal, .. } = self;
        let Machine { cpu, cores, simd } = &self.machine;
        let trials = results.first().map_or(0, |result| result.seconds.len());
        writeln!(f, "{cpu}, {cores} cores, SIMD level {simd}")?;
        writeln!(
            f,
            "{rules}, {pairs} pairs; a warm-up, then trials = {trials}, each checked against plain searches\n"
        )?;

        let mut rows = vec![Measurement::default().cells(0.0).map(|(title, _)| title.to_owned())];
        rows.extend(results.iter().map(|it| it.cells(*all_sources as f64).map(|(_, text)| text)));
        let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
        for row in &rows {
            write!(f, "{:<1$}", row[0], width(0))?;
            (1..row.len())
                .try_for_each(|column| write!(f, "  {:>1$}", row[column], width(column)))?;
            writeln!(f)?;
        }
        write!(
            f,
            "\nTimes are in seconds. Median, min, max and the rates are for the search alone.\n\
             The spread is max less min, over the median. Encode and write are the time to pack and save the table."
        )?;
        if trials == 1 {
            write!(f, "\nOne trial cannot show how much the times vary.")?;
        }
        if results.iter().any(Measurement::is_noisy) {
            write!(
                f,
                "\n! Noisy: a spread of over {} is too wide to trust the row, or a ratio to it. Use an idle machine, or a larger job.",
                percent(MOST_SPREAD)
            )?;
        }
        for result in results.iter().filter(|result| result.is_sampled) {
            let Measurement { kernel, threads, sources, .. } = result;
            write!(
                f,
                "\n* {kernel} at threads = {threads} was timed on a sample of {sources} sources, and its times are extrapolated."
            )?;
        }
        for Measurement { kernel, threads, .. } in results.iter().filter(|it| it.has_handed_over) {
            write!(
                f,
                "\n{kernel} at threads = {threads} fell behind, and queue did most of its work."
            )?;
        }
        if let Some(Traversal { sources, harmonic_mean_teps }) = queue_traversal {
            write!(
                f,
                "\nqueue, one search at a time: {harmonic_mean_teps:.2e} traversed arcs/s (TEPS, harmonic mean of {sources} sources)."
            )?;
        }
        Ok(())
    }
}
