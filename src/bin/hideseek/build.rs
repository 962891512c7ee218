//! `hideseek build`

use std::io::{self, Write};
use std::path::Path;
use std::time::Instant;

use bytesize::ByteSize;
use hideseek::{
    Build, Estimate, Kernel, LayoutChoice, Name, Network, Nodes, Report, Storage, Uncounted,
};
use indicatif::HumanDuration;

use crate::common::signals::cancel_on_signals;
use crate::common::terminal::{Bar, LONG};
use crate::common::{TableOption, Threads, choice, note, shell_word, spelled};
use crate::problem::{Problem, STORING};
use crate::values::{Simd, SizeLimit, counted, number};

const EXAMPLES: &str = "\
Examples:
  # Roads that lead both ways, from a file with the columns from,to,km
  hideseek build --graph roads.csv --undirected --cost km -t roads.table

  # Travel times, and the kilometres along each fastest route
  hideseek build --graph streets.csv --directed --cost time --second-cost km

  # What would a large network take? Then build it
  hideseek build --graph friends.txt --undirected --dry-run
  hideseek build --graph friends.txt --undirected -t friends.table

  # The number line: 0 to 100000 with x-1, x+1 and x*2, or your own moves
  hideseek build
  hideseek build --moves 'x/3,x/2,x-1' --max 10^7 --targets 1 -t one.table";

const LAYOUTS: &str = "\
How the table stores its answers. Every layout gives the same distances and routes.

auto       Chooses from the graph. It takes landmarks where a table
           of all pairs would be too large, and never takes search.
labels     For roads, pipes, trees and meshes. An index that grows
           with the nodes.
landmarks  For social, citation and web graphs whose edges all cost
           the same. Distances come from an index. Ways and routes
           take a search, so `--fields distance` is far quicker.
tiles      For any graph. Stores every pair, so it grows with the
           square of the nodes.
search     For any graph. Stores the graph and no answers, so it
           builds at once, and every answer is a search.
runs       For the number line, where its answers compress.";

/// Build the table for your graph, or for moves on the number line
///
/// Give --graph a file with an edge in each row. Say whether the edges lead one way or both, and
/// which column holds their cost. Without --graph, the nodes are whole numbers, and the edges are
/// moves such as x+1 and x*2.
///
/// A build that would not fit on the disk or in memory is refused before it starts.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print the layout, size, memory and time that the build would take, and write nothing
    #[arg(long)]
    dry_run: bool,

    /// With --dry-run, print one JSON object
    #[arg(long, requires = "dry_run", hide_short_help = true)]
    json: bool,

    /// Replace the table that is there, even if it has answers that the new one will lack
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    threads: Threads,

    #[command(flatten)]
    problem: Problem,

    /// Insist on counting the fastest routes, or fail
    ///
    /// By default a table gets distances alone in three cases: a count exceeds 64 bits, edges of cost
    /// 0 form a cycle, or the costs have so many digits that rounding hides which routes tie.
    /// --counts fails in the first two cases, and takes the costs as they are in the third. The
    /// layouts search and landmarks meet the first two cases only when such a pair is asked for.
    #[arg(long, conflicts_with = "no_counts", help_heading = STORING, hide_short_help = true)]
    counts: bool,

    /// How the table stores its answers; --help says which layout suits which graph
    #[arg(long, value_parser = choice::<LayoutChoice>(), default_value = "auto")]
    #[arg(help_heading = STORING, long_help = LAYOUTS)]
    layout: LayoutChoice,

    #[command(flatten, next_help_heading = STORING)]
    size_limit: SizeLimit,

    /// Write a folder of N parts in place of one file; after a stop, the same command resumes
    #[arg(long, value_name = "N", value_parser = number::<u32>, help_heading = "Long builds")]
    parts: Option<u32>,

    /// Build only part I, counted from 0, as one job on a cluster would
    ///
    /// Once a build with --parts has made the folder, --part needs no other option than --table.
    #[arg(long, value_name = "I", value_parser = number::<u32>, help_heading = "Long builds")]
    part: Option<u32>,

    /// The search algorithm. It changes the time of a build, and never its table
    ///
    /// `queue` is the textbook search from one source at a time. `lanes` searches from many sources
    /// at once, and suits costs and long routes. `levels` suits short routes over edges of one cost.
    /// `sweep` suits the number line, and `labels` suits roads.
    #[arg(long, value_parser = choice::<Kernel>(), default_value_t)]
    #[arg(help_heading = "Experiments", hide_short_help = true)]
    kernel: Kernel,

    #[command(flatten, next_help_heading = "Experiments")]
    simd: Simd,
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
            simd: self.simd.level,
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
                note("With --parts, a build can resume after a stop, and run on many machines.");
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
            note(format_args!(
                "A file stood where the table had to go; it is now in {:?}",
                entry.path()
            ));
        }
    }
}

fn remark_on_counts(report: &Report) {
    if let Some(reason) = report.uncounted {
        note(format_args!("  distances alone, without the number of fastest routes: {reason}"));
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
        let edges = match graph.is_directed() {
            true => counted(graph.arcs(), "directed edge"),
            false => counted(graph.arcs() / 2, "undirected edge"),
        };
        note(format_args!("Built {path} for {} and {edges}", counted(nodes.into(), "node")));
        remark_on(graph);
    } else {
        note(format_args!(
            "Built {path} for the positions 0..={} and the moves {}",
            build.max, build.rules
        ));
    }
    if pairs < u64::from(nodes).pow(2) {
        let sources = counted(sources.len() as u64, "source");
        note(format_args!("  only from {sources} to {}", counted(targets.len() as u64, "target")));
    }
    let (rate, pairs) = (pairs as f64 / seconds, counted(pairs, "pair"));
    match build.parts.zip(report.parts_built) {
        _ if storage == Storage::Search => note(format_args!(
            "  nothing was precomputed for its {pairs}; the graph was stored in {seconds:.2} s"
        )),
        Some((parts, built)) if built < parts => note(format_args!(
            "  {pairs}; {built} of {} built in {seconds:.2} s, and the rest there already",
            counted(parts.into(), "part")
        )),
        _ => note(format_args!("  {pairs} in {seconds:.2} s, {rate:.2e} pairs/s")),
    }
    let parts = build.parts.map(|parts| format!(" in {}", counted(parts.into(), "part")));
    note(format_args!("  {}, stored as {storage}{}", ByteSize(bytes), parts.unwrap_or_default()));
    remark_on_counts(report);
    if let Some(time) = report.search_time {
        let what = match storage {
            Storage::Search => "each pair takes",
            _ => "distances come from the index, and a pair's ways or route take",
        };
        note(format_args!("  {what} a search of about {time:.0?} on one thread"));
    } else if threads > 0 {
        let threads = counted(threads as u64, "thread");
        note(format_args!("  kernel {kernel}, SIMD level {simd}, {threads}"));
    }
}

/// Says what reading the graph has changed, and what may be a slip in its names.
fn remark_on(graph: &Network) {
    const WHY_ROUNDED: &str = "each by at most a millionth, so that their sums fit in 64 bits";
    let notes = graph.notes();
    if graph.parallel_edges() > 0 {
        let edges = counted(graph.parallel_edges(), "parallel edge");
        note(format_args!("  {edges} left out, since only the cheapest between two nodes counts"));
    }
    if graph.loops() > 0 {
        note(format_args!("  {} from a node to itself left out", counted(graph.loops(), "edge")));
    }
    if notes.infinite_edges > 0 {
        note(format_args!("  {} of infinite cost left out", counted(notes.infinite_edges, "edge")));
    }
    if notes.is_rounded {
        let places = counted(graph.decimals().into(), "decimal place");
        note(format_args!("  costs rounded to {places}, {WHY_ROUNDED}"));
    }
    if let Some(places) = graph.second_decimals().filter(|_| notes.is_second_cost_rounded) {
        let places = counted(places.into(), "decimal place");
        note(format_args!("  second costs rounded to {places}, {WHY_ROUNDED}"));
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
