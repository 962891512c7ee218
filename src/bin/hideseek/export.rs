//! `hideseek export`

use hideseek::{Export, Format, Near, Unreachable};

use crate::common::terminal::Bar;
use crate::common::{OutputOptions, TableOption, Threads, note};
use crate::sets::PairOptions;
use crate::values::{DISTANCE_HELP, SizeLimit, counted, distances, number};

const EXAMPLES: &str = "\
Examples:
  # A distance matrix between zones, for NumPy
  hideseek export --sources @zones.txt --targets @zones.txt -o matrix.npy

  # Every pair that is at most 2000 apart
  hideseek export --distance ..=2000 -o near.parquet

  # Each node's three nearest depots, and the first step towards each
  hideseek export --targets @depots.txt --nearest 3 --fields distance,next

  # The routes from one node to some others
  hideseek export --sources 5 --targets 0..=20 --fields distance,route";

/// Write a distance matrix, the pairs within a distance, or the nearest nodes
///
/// Each pair gets a row, in CSV, TSV, JSON Lines or Parquet. An .npy file is a matrix, with a row
/// for each source and a column for each target. Without options, every pair of the table is
/// written.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[arg(long, value_name = "RANGE", help = DISTANCE_HELP)]
    distance: Option<String>,

    /// Only each source's K nearest targets, nearest first
    #[arg(long, value_name = "K", value_parser = number::<u64>)]
    nearest: Option<u64>,

    /// Keep the pair of a node with itself, so a depot is its own nearest depot [default, except
    /// for --nearest among all nodes]
    #[arg(long = "self", conflicts_with = "no_self")]
    include_self: bool,

    /// Leave out the pair of a node with itself
    #[arg(long)]
    no_self: bool,

    /// In an .npy file, what to write for a pair without a route [default: inf]
    ///
    /// Whole distances are written as integers if this is an integer such as -1, or if every pair
    /// has a route.
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    unreachable: Option<Unreachable>,

    #[command(flatten, next_help_heading = "Which pairs")]
    pairs: PairOptions,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    size_limit: SizeLimit,
    #[command(flatten)]
    threads: Threads,
}

impl Args {
    pub fn run(self, table: &TableOption) -> anyhow::Result<()> {
        let format = self.output.format(Format::Csv)?;
        let table = self.pairs.select(table, &[self.output.location()])?;
        let distance = self.distance.map(|text| distances(&text, &table)).transpose()?;
        let export = Export {
            format,
            near: Near { distance, nearest: self.nearest },
            include_self: (self.include_self || self.no_self).then_some(self.include_self),
            fields: self.output.fields.clone(),
            unreachable: self.unreachable,
            verbatim: self.output.verbatim,
            size_limit: self.size_limit.bytes(),
            threads: self.threads.count,
        };
        let bar = Bar::new("exporting", self.output.leaves_terminal_free());
        let pairs = export.run(&table, self.output.open()?, &bar)?;
        drop(bar);
        // A question that was put wrongly mostly shows as too few rows, so their number is always given.
        let written = counted(pairs, if format == Format::Npy { "pair" } else { "row" });
        let place = self.output.path().map(|path| format!(" to {}", path.display()));
        note(format_args!("Wrote {written}{}", place.unwrap_or_default()));
        Ok(())
    }
}
