//! `hideseek build`

use std::path::Path;
use std::time::Instant;

use bytesize::ByteSize;
use hideseek::{Build, Kernel, LayoutChoice, Name, Network, Nodes, Report, SimdLevel};
use indicatif::HumanDuration;

use crate::common::signals::cancel_on_signals;
use crate::common::terminal::{Bar, LONG};
use crate::common::{TableOption, Threads, choice, note, shell_word};
use crate::problem::Problem;
use crate::values::{SizeLimit, counted};

const EXAMPLES: &str = "\
Examples:
  hideseek build
  hideseek build --max 1000000 -t million.table
  hideseek build --moves 'x-1,x+1,x*2:0' -t teleport.table
  hideseek build --moves 'x+2,x-1' --ceiling 1000 -t elevator.table
  hideseek build --moves 'x/3,x/2,x-1' --max 10^7 --targets 1 -t one.table
  hideseek build --graph links.tsv --directed -t links.table
  hideseek build --graph roads.csv --undirected --cost km --sources @depots.txt -t roads.table";

/// Search from every source, and write the table
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    problem: Problem,

    /// Refuse a graph whose ways are endless or pass 64 bits [default: store its distances alone]
    #[arg(long, conflicts_with = "no_counts")]
    counts: bool,

    /// How to store the answers: labels suit roads and grow with the nodes, and tiles suit anything
    /// and grow with the pairs
    #[arg(long, value_parser = choice::<LayoutChoice>(), default_value = "auto")]
    layout: LayoutChoice,

    /// How to search: lanes suits costs and long routes, levels small worlds with equal costs, and
    /// sweep moves that compress; every kernel writes the same file
    #[arg(long, value_parser = choice::<Kernel>(), default_value_t)]
    kernel: Kernel,

    #[command(flatten)]
    threads: Threads,

    /// Use a lower SIMD level than the processor's best
    #[arg(long, value_name = "LEVEL", value_parser = choice::<SimdLevel>())]
    simd: Option<SimdLevel>,

    #[command(flatten)]
    size_limit: SizeLimit,

    /// Replace a table that has other rules or another graph, or pairs or counts that this one will lack
    #[arg(long)]
    force: bool,
}

impl Args {
    pub fn run(self, table: &TableOption) -> anyhow::Result<()> {
        let started = Instant::now();
        self.problem.keep_inputs([&table.path])?;
        let bar = Bar::waiting("preparing");
        let build = Build {
            require_counts: self.counts,
            layout: self.layout,
            kernel: self.kernel,
            threads: self.threads.count,
            simd: self.simd,
            size_limit: self.size_limit.bytes(),
            force: self.force,
            ..self.problem.over(Build::default())?
        };
        cancel_on_signals();
        let plan = build.plan(&table.path, &bar)?;
        drop(bar);
        let estimate = plan.estimate();
        let mut bar = Bar::new("searching", true);
        if estimate.time > LONG {
            bar = bar.announced();
            note(format_args!(
                "This will take about {}, {} of disk and {} of memory.",
                HumanDuration(estimate.time),
                ByteSize(estimate.bytes),
                ByteSize(estimate.memory),
            ));
        }
        let mut report = plan.run(&bar)?;
        // The user has also waited for the graph to be read.
        report.elapsed = started.elapsed();
        let sides = build.sides()?;
        summarize(&build, &sides, &report, &table.path);
        suggest_lookup(&build, &sides, &table.path);
        Ok(())
    }
}

fn summarize(build: &Build, [sources, targets]: &[Nodes; 2], report: &Report, path: &Path) {
    let Report { pairs, bytes, elapsed, kernel, simd, threads, storage, .. } = *report;
    let seconds = elapsed.as_secs_f64();
    let (path, nodes) =
        (path.display(), build.graph.as_ref().map_or(build.max + 1, Network::nodes));
    if let Some(graph) = &build.graph {
        note(format_args!("Built {path} for {graph}"));
        let merged = counted(graph.parallel_edges(), "parallel edge");
        note(format_args!("  {merged} merged, {} ignored", counted(graph.loops(), "loop")));
        remark_on(graph);
    } else {
        note(format_args!("Built {path} for {}, N and K in 0..={}", build.rules, build.max));
    }
    if pairs < u64::from(nodes).pow(2) {
        let sources = counted(sources.len() as u64, "source");
        note(format_args!("  only from {sources} to {}", counted(targets.len() as u64, "target")));
    }
    let rate = pairs as f64 / seconds;
    note(format_args!("  {} in {seconds:.2} s, {rate:.2e} pairs/s", counted(pairs, "pair")));
    note(format_args!("  {}, stored as {storage}", ByteSize(bytes)));
    if let Some(reason) = report.uncounted {
        note(format_args!("  distances alone, without ways: {reason}"));
    }
    let threads = counted(threads as u64, "thread");
    note(format_args!("  kernel {kernel}, SIMD level {simd}, {threads}"));
}

/// Says what reading the graph has changed, and what may be a slip in its names.
fn remark_on(graph: &Network) {
    let notes = graph.notes();
    if notes.infinite_edges > 0 {
        note(format_args!("  {} of infinite cost left out", counted(notes.infinite_edges, "edge")));
    }
    if notes.is_rounded {
        let places = counted(graph.decimals().into(), "decimal place");
        note(format_args!("  costs rounded to {places} to fit, each by at most a millionth"));
    }
    if let Some((word, line)) = &notes.first_word {
        note(format_args!("  the names are text, not numbers, because of {word:?} on line {line}"));
    }
    let lookalikes = graph.lookalikes();
    if let Some(group) = lookalikes.first() {
        let count = counted(lookalikes.iter().map(|it| it.len() as u64).sum(), "name");
        let [one, other] =
            [0, 1].map(|at| graph.name(group[at]).map(|it| it.to_string()).unwrap_or_default());
        note(format_args!(
            "  {count} differ only in case or Unicode form, such as {one:?} and {other:?}"
        ));
    }
}

fn suggest_lookup(build: &Build, [sources, targets]: &[Nodes; 2], path: &Path) {
    // Cargo sets this for `cargo run`, whose users have no binary on their path.
    let program = match std::env::var_os("CARGO_MANIFEST_DIR") {
        Some(_) => "cargo run --release --bin hideseek-lookup --",
        None => "hideseek-lookup",
    };
    let is_default =
        path == Path::new("hideseek.table") && std::env::var_os("HIDESEEK_TABLE").is_none();
    let table = if is_default {
        String::new()
    } else {
        format!(" --table={}", shell_word(&path.to_string_lossy()))
    };
    // Of the classic table, that is the problem's own example.
    let last_of = |side: &Nodes, count, other: Option<u32>| {
        side.iter().take(count).rfind(|&node| Some(node) != other)
    };
    let k = last_of(targets, 18, None).unwrap_or(0);
    let pair = match last_of(sources, 6, Some(k)) {
        Some(n) => [n, k],
        None => [k, last_of(targets, 18, Some(k)).unwrap_or(k)],
    };
    let [n, k] = pair.map(|node| {
        let name = build.graph.as_ref().and_then(|graph| graph.name(node));
        name.unwrap_or(Name::from(node)).to_string()
    });
    let end_of_options = if n.starts_with('-') || k.starts_with('-') { " --" } else { "" };
    let (n, k) = (shell_word(&n), shell_word(&k));
    note(format_args!("Try: {program}{table}{end_of_options} {n} {k}"));
}
