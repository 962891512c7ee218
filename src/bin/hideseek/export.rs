//! `hideseek export`

use hideseek::{Export, Format, Near, Unreachable};

use crate::common::terminal::Bar;
use crate::common::{OutputOptions, TableOption, Threads, note};
use crate::sets::PairOptions;
use crate::values::{SizeLimit, counted, distances, number};

const EXAMPLES: &str = "\
Examples:
  hideseek export --sources 0..1000 --targets 0..1000 -o corner.parquet
  hideseek export --sources 0..1000 --targets 0..1000 --fields ways -o ways.npy
  hideseek export --sources 5 --targets 0..=20 --fields distance,route
  hideseek export --distance ..=2000 -o near.parquet
  hideseek export --targets @depots.txt --nearest 3 --fields distance,next";

/// Write a block of pairs, or the near ones, as CSV, TSV, JSON Lines, Parquet or a NumPy matrix
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Only the pairs at these distances, written ..=B, A..=B, A..B without B, or A..
    #[arg(long, value_name = "RANGE")]
    distance: Option<String>,

    /// Only each source's K nearest targets, nearest first
    #[arg(long, value_name = "K", value_parser = number::<u64>)]
    nearest: Option<u64>,

    /// A source that is a target is its own nearest, at 0 [default where the targets were chosen]
    #[arg(long = "self", conflicts_with = "no_self")]
    include_self: bool,

    /// Leave out each source's pair with itself [default for the nearest of all nodes]
    #[arg(long)]
    no_self: bool,

    /// In an .npy file, the distance of a pair without a route; a whole N keeps whole distances
    /// integers [default: inf, unless every node reaches every other]
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    unreachable: Option<Unreachable>,

    #[command(flatten)]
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
