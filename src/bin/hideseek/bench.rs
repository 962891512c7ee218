//! `hideseek bench`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use hideseek::bench::{Bench, Contender};
use hideseek::{Build, Kernel, Output, SimdLevel};

use crate::common::signals::cancel_on_signals;
use crate::common::terminal::Bar;
use crate::common::{STDOUT, TableOption, choice, thread_count};
use crate::problem::Problem;
use crate::values::picture_path;

const EXAMPLES: &str = "\
Examples:
  hideseek bench
  hideseek bench --kernels lanes --threads 1,2,4,8 --json lanes.json --plot scaling.svg
  hideseek bench --max 20000 --moves 'x*2,x-1' --simd scalar
  hideseek bench --generate kron:20 --sources 0..512 --no-counts
  hideseek bench --table links.table      the moves or the graph of that table";

/// Time the kernels on several thread counts, and check their answers
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    problem: Problem,

    /// The kernels to time [default: all that suit the graph]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = choice::<Kernel>())]
    kernels: Vec<Kernel>,

    /// The thread counts to try [default: a few from 1 to the number of cores]
    #[arg(long, value_name = "1,2", value_delimiter = ',', value_parser = thread_count())]
    threads: Vec<usize>,

    /// The timed trials of each, after one warm-up
    #[arg(long, value_name = "T", default_value_t = Bench::default().trials)]
    trials: usize,

    /// Use a lower SIMD level than the processor's best
    #[arg(long, value_name = "LEVEL", value_parser = choice::<SimdLevel>())]
    simd: Option<SimdLevel>,

    /// Also write every trial as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    /// Also draw the scaling against the ideal line
    #[arg(long, value_name = "FILE.svg", value_parser = picture_path("svg"))]
    plot: Option<PathBuf>,
}

impl Args {
    /// The problem is that of `table`, if there is one, wherever the options do not say otherwise.
    pub fn run(self, table: Option<&TableOption>) -> anyhow::Result<()> {
        let stored = table.map(|table| Build::like(&table.open()?)).transpose()?;
        self.problem.keep_inputs(self.json.iter().chain(&self.plot).chain([&STDOUT.into()]))?;
        let Build { max, rules, graph, sources, targets, counts, .. } =
            self.problem.over(stored.unwrap_or_default())?;
        let bench = Bench {
            max,
            rules,
            graph,
            sources,
            targets,
            counts,
            kernels: self.kernels.into_iter().map(Contender::from).collect(),
            threads: self.threads,
            trials: self.trials,
            simd: self.simd,
        };

        cancel_on_signals();
        let json = self.json.map(Output::create).transpose()?;
        let plot = self.plot.map(Output::create).transpose()?;
        let is_one_file =
            json.as_ref().zip(plot.as_ref()).is_some_and(|(json, plot)| json.is_same_as(plot));
        ensure!(!is_one_file, "--json and --plot name the same file");
        let results = bench.run(&Bar::new("measuring", true))?;
        if let Some(json) = json {
            json.commit_bytes((serde_json::to_string_pretty(&results)? + "\n").as_bytes())?;
        }
        if let Some(plot) = plot {
            plot.commit_bytes(results.scaling_svg().context("cannot draw the plot")?.as_bytes())?;
        }
        Ok(writeln!(io::stdout(), "{results}")?)
    }
}
