//! `hideseek build`

use std::path::Path;

use bytesize::ByteSize;
use hideseek::{Build, Kernel, Report, SimdLevel};
use indicatif::{HumanCount, HumanDuration};

use crate::common::signals::cancel_on_signals;
use crate::common::terminal::{Bar, LONG};
use crate::common::{TableOption, Threads, choice, note, shell_word};
use crate::values::{Problem, SizeLimit};

const EXAMPLES: &str = "\
Examples:
  hideseek build
  hideseek build --max 1000000 -t million.table
  hideseek build --moves 'x-1,x+1,x*2:0' -t teleport.table
  hideseek build --moves 'x+2,x-1' --ceiling 1000 -t elevator.table";

/// Search from every source, and write the table
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    problem: Problem,

    /// How to search; every kernel writes the same file
    #[arg(long, value_parser = choice::<Kernel>(), default_value_t)]
    kernel: Kernel,

    #[command(flatten)]
    threads: Threads,

    /// Use a lower SIMD level than the processor's best
    #[arg(long, value_name = "LEVEL", value_parser = choice::<SimdLevel>())]
    simd: Option<SimdLevel>,

    #[command(flatten)]
    size_limit: SizeLimit,

    /// Replace a table that has other rules, a larger range, or counts that this one will lack
    #[arg(long)]
    force: bool,
}

impl Args {
    pub fn run(self, table: &TableOption) -> anyhow::Result<()> {
        let build = Build {
            max: self.problem.max(),
            rules: self.problem.rules(),
            counts: !self.problem.no_counts,
            kernel: self.kernel,
            threads: self.threads.count,
            simd: self.simd,
            size_limit: self.size_limit.bytes(),
            force: self.force,
            ..Build::default()
        };
        cancel_on_signals();
        let plan = build.plan(&table.path)?;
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
        let report = plan.run(&bar)?;
        summarize(&build, &report, &table.path);
        Ok(())
    }
}

fn summarize(build: &Build, report: &Report, path: &Path) {
    let Report { pairs, bytes, elapsed, kernel, simd, threads, storage, .. } = *report;
    let seconds = elapsed.as_secs_f64();
    note(format_args!(
        "Built {} for {}, N and K in 0..={}",
        path.display(),
        build.rules,
        build.max
    ));
    note(format_args!(
        "  {} pairs in {seconds:.2} s, {:.2e} pairs/s",
        HumanCount(pairs),
        pairs as f64 / seconds
    ));
    note(format_args!("  {}, stored as {storage}", ByteSize(bytes)));
    note(format_args!(
        "  kernel {kernel}, SIMD level {simd}, {threads} thread{}",
        if threads == 1 { "" } else { "s" }
    ));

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
    note(format_args!("Try: {program}{table} {} {}", build.max.min(5), build.max.min(17)));
}
