//! `hideseek`: builds tables, inspects them and turns them into datasets.

mod aggregate;
#[cfg(target_os = "linux")]
mod allocator;
#[cfg(feature = "bench")]
mod bench;
mod build;
#[path = "../common/mod.rs"]
mod common;
mod export;
mod grade;
mod info;
mod input;
mod loads;
#[cfg(feature = "plot")]
mod plot;
mod problem;
mod rows;
mod sample;
mod sets;
mod solve;
mod stats;
mod values;
mod verify;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;

const EXAMPLES: &str = "\
Examples:
  # Build a table from a file of edges, then look up a pair
  hideseek build --graph roads.csv --undirected --cost km
  hideseek-lookup Boston 'New York'

  # List each node's nearest depot
  hideseek export --targets @depots.txt --nearest 1

  # The classic puzzle: from 5 to 17 by the moves x-1, x+1 and x*2
  hideseek build -t classic.table
  hideseek-lookup -t classic.table 5 17

`hideseek COMMAND -h` gives a command's main options, and --help gives all.";

/// Shortest paths between all pairs of nodes: build a table once, then ask it
///
/// A table is a file that answers for any pair of nodes, from a source to a target. It gives the
/// distance, which is the cost of a fastest route, and the ways, which is how many routes are
/// fastest. Start with `hideseek build`. To look pairs up, use the program `hideseek-lookup`.
#[derive(Parser)]
#[command(name = "hideseek", version, after_help = EXAMPLES, propagate_version = true)]
struct Cli {
    #[command(flatten)]
    table: common::TableOption,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Build(build::Args),
    Info(info::Args),
    Export(export::Args),
    Stats(stats::Args),
    Aggregate(aggregate::Args),
    Loads(loads::Args),
    Sample(sample::Args),
    Grade(grade::Args),
    Solve(solve::Args),
    Verify(verify::Args),
    #[cfg(feature = "plot")]
    Plot(plot::Args),
    #[cfg(feature = "bench")]
    Bench(bench::Args),
    #[command(hide = true, disable_help_flag = true)]
    Lookup {
        #[arg(allow_hyphen_values = true)]
        _words: Vec<std::ffi::OsString>,
    },
    /// Print a completion script for a shell
    #[command(after_help = "Examples:\n  source <(hideseek completions bash)")]
    Completions {
        /// The shell to write the script for
        shell: Shell,
    },
}

fn main() -> ExitCode {
    let matches = Cli::command().get_matches();
    let Cli { table, command } = Cli::from_arg_matches(&matches).unwrap_or_else(|it| it.exit());
    common::run(|| {
        if let Some(("build" | "bench", typed)) = matches.subcommand() {
            problem::refuse_conflicts_in(typed)?;
        }
        match command {
            Command::Build(args) => args.run(&table),
            Command::Info(args) => args.run(&table),
            Command::Stats(args) => args.run(&table),
            Command::Aggregate(args) => args.run(&table),
            Command::Verify(args) => args.run(&table),
            Command::Solve(args) => args.run(&table),
            Command::Grade(args) => args.run(&table),
            Command::Loads(args) => args.run(&table),
            Command::Export(args) => args.run(&table),
            Command::Sample(args) => args.run(&table),
            #[cfg(feature = "plot")]
            Command::Plot(args) => args.run(&table),
            #[cfg(feature = "bench")]
            Command::Bench(args) => {
                let is_typed =
                    matches.value_source("path") == Some(clap::parser::ValueSource::CommandLine);
                args.run(is_typed.then_some(&table))
            }
            Command::Lookup { .. } => {
                Err(common::misuse("lookups have their own program; run `hideseek-lookup`").into())
            }
            Command::Completions { shell } => common::print_completions::<Cli>(shell),
        }
    })
}
