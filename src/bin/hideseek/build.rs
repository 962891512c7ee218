//! `hideseek build`

use std::io::{self, Write};
use std::path::Path;
use std::time::Instant;

use bytesize::ByteSize;
use hideseek::{
    Build, Estimate, Kernel, LayoutChoice, Name, Network, Nodes, Report, SimdLevel, Uncounted,
};
use indicatif::HumanDuration;

use crate::common::signals::cancel_on_signals;
use crate::common::terminal::{Bar, LONG};
use crate::common::{TableOption, Threads, choice, note, shell_word, spelled};
use crate::problem::Problem;
use crate::values::{SizeLimit, counted, number};

const EXAMPLES: &str = "\
Examples:
  hideseek build
  hideseek build --max 1000000 -t million.table
  hideseek build --moves 'x-1,x+1,x*2:0' -t teleport.table
  hideseek build --moves 'x+2,x-1' --ceiling 1000 -t elevator.table
  hideseek build --moves 'x/3,x/2,x-1' --max 10^7 --targets 1 -t one.table
  hideseek build --graph links.tsv --directed -t links.table
  hideseek build --graph roads.csv --undirected --cost km --sources @depots.txt -t roads.table
  hideseek build --graph links.tsv --directed --dry-run
  hideseek build --graph links.tsv --directed --parts 64 -t links.parts";

/// Search from every source, and write the table
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    problem: Problem,

    /// Store the ways even for computed costs, and refuse a graph whose ways are endless or pass 64
    /// bits [default: store the distances alone in those cases]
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

    /// Make the table a folder of so many parts, and build those that it lacks: the same command resumes
    #[arg(long, value_name = "N", value_parser = number::<u32>, help_heading = "Large builds")]
    parts: Option<u32>,

    /// Build only this part, from 0; once the folder has its plan, --table is the only other option needed
    #[arg(long, value_name = "I", value_parser = number::<u32>, help_heading = "Large builds")]
    part: Option<u32>,

    /// Print the layout, size, memory and time that the build would take, and write nothing
    #[arg(long, help_heading = "Large builds")]
    dry_run: bool,

    /// Print them as one JSON object
    #[arg(long, requires = "dry_run", help_heading = "Large builds")]
    json: bool,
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
            parts: self.parts,
            part: self.part,
            ..self.problem.over(Build::default())?
        };
        cancel_on_signals();
        if self.dry_run {
            let reading = started.elapsed();
            let mut estimate = build.estimate(&table.path, &bar)?;
            estimate.time += reading;
            drop(bar);
            return print_estimate(estimate, self.json);
        }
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
            if estimate.grows_with_pairs && build.parts.or(build.part).is_none() {
                note("With --parts it could resume, and use many machines.");
            }
        }
        let mut report = plan.run(&bar)?;
        // The user has also waited for the graph to be read.
        report.elapsed = started.elapsed();
        note_displaced(&table.path);
        if let Some(part) = build.part {
            summarize_part(part, &report, &table.path);
            return Ok(());
        }
        let sides = build.sides()?;
        summarize(&build, &sides, &report, &table.path);
        suggest_lookup(&build, &sides, &table.path);
        Ok(())
    }
}

fn print_estimate(estimate: Estimate, as_json: bool) -> anyhow::Result<()> {
    let Estimate { storage, bytes, memory, time, .. } = estimate;
    let text = match as_json {
        true => serde_json::to_string_pretty(&estimate)?,
        false => format!(
            "storage       {storage}\nbytes         {bytes} ({})\nmemory_bytes  {memory} ({})\nseconds       {:.2}",
            ByteSize(bytes),
            ByteSize(memory),
            time.as_secs_f64()
        ),
    };
    Ok(writeln!(io::stdout(), "{text}")?)
}

fn summarize_part(part: u32, report: &Report, folder: &Path) {
    let (folder, seconds) = (folder.display(), report.elapsed.as_secs_f64());
    match report.parts_built {
        Some(0) => note(format_args!("Part {part} of {folder} is there already")),
        _ => note(format_args!("Built part {part} of {folder} in {seconds:.2} s")),
    }
    remark_on_counts(report);
}

fn note_displaced(folder: &Path) {
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with("displaced-") {
            note(format_args!("{:?} holds a file that was in the table's way", entry.path()));
        }
    }
}

fn remark_on_counts(report: &Report) {
    if let Some(reason) = report.uncounted {
        note(format_args!("  distances alone, without ways: {reason}"));
        if reason == Uncounted::ComputedCosts {
            note(format_args!("  {}", reason.remedy().worded(spelled)));
        }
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
    let (rate, pairs) = (pairs as f64 / seconds, counted(pairs, "pair"));
    match build.parts.zip(report.parts_built) {
        Some((parts, built)) if built < parts => note(format_args!(
            "  {pairs}; {built} of {} built in {seconds:.2} s, and the rest there already",
            counted(parts.into(), "part")
        )),
        _ => note(format_args!("  {pairs} in {seconds:.2} s, {rate:.2e} pairs/s")),
    }
    let parts = build.parts.map(|parts| format!(" in {}", counted(parts.into(), "part")));
    note(format_args!("  {}, stored as {storage}{}", ByteSize(bytes), parts.unwrap_or_default()));
    remark_on_counts(report);
    if threads > 0 {
        let threads = counted(threads as u64, "thread");
        note(format_args!("  kernel {kernel}, SIMD level {simd}, {threads}"));
    }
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
    if let Some(places) = graph.second_decimals().filter(|_| notes.is_second_cost_rounded) {
        let places = counted(places.into(), "decimal place");
        note(format_args!(
            "  second costs rounded to {places} to fit, each by at most a millionth"
        ));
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
