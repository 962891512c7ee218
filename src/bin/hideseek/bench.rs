//! `hideseek bench`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use hideseek::bench::{Bench, Contender};
use hideseek::{Build, Kernel, Output};

use crate::common::signals::cancel_on_signals;
use crate::common::terminal::Bar;
use crate::common::{STDOUT, TableOption, choice, thread_count};
use crate::problem::Problem;
use crate::values::{Simd, picture_path};

const EXAMPLES: &str = "\
Examples:
  # Every algorithm on the classic number line, in about a minute
  hideseek bench

  # How does one algorithm scale?
  hideseek bench --kernels lanes --threads 1,2,4,8 --plot scaling.svg

  # 512 sources of a Graph500 graph, with every trial in a file
  hideseek bench --generate kron:20 --sources 0..512 --no-counts --json b.json

  # The graph or the moves of a table
  hideseek bench --table links.table";

/// Benchmark the search algorithms on this machine
///
/// It times each algorithm, or kernel, on several numbers of threads, and checks the answers of
/// every trial. It leaves no table behind. It reads one only if you give --table.
///
/// The spread of a row is its slowest trial less its fastest, over the median. Above 20%, the row
/// is marked as noisy: too uneven to trust.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The algorithms to time, which `hideseek build --help` describes [default: all that suit the
    /// graph]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = choice::<Kernel>())]
    kernels: Vec<Kernel>,

    /// The thread counts to try [default: a few from 1 to the number of cores]
    #[arg(long, value_name = "1,2", value_delimiter = ',', value_parser = thread_count())]
    threads: Vec<usize>,

    /// How many timed trials each row gets, after one warm-up
    #[arg(long, value_name = "T", default_value_t = Bench::default().trials)]
    trials: usize,

    #[command(flatten)]
    simd: Simd,

    /// Also write every trial as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    /// Also draw the speed-up against the number of threads
    #[arg(long, value_name = "FILE.svg", value_parser = picture_path("svg"))]
    plot: Option<PathBuf>,

    #[command(flatten)]
    problem: Problem,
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
            simd: self.simd.level,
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
