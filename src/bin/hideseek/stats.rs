//! `hideseek stats`

use hideseek::{By, Format, Summary};

use crate::common::terminal::Bar;
use crate::common::{OutputOptions, TableOption, Threads, choice, misuse};
use crate::sets::PairOptions;
use crate::values::note_written;

const EXAMPLES: &str = "\
Examples:
  hideseek stats --sources 0..1000
  hideseek stats --by source -o sources.csv
  hideseek stats --by target --centrality -o nodes.parquet";

/// Count the pairs at each distance, or sum up each source or target
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("fields", |arg| arg.hide(true)))]
#[command(mut_arg("format", |arg| arg.hide_possible_values(true).help(
    "csv, tsv, jsonl or parquet [default: by the extension of --output, or csv]"
)))]
pub struct Args {
    /// A row for each node of this side: its reachable pairs, and the sum and the largest of their
    /// distances
    #[arg(long, value_name = "SIDE", value_parser = choice::<By>())]
    by: Option<By>,

    /// With --by, also each node's closeness and harmonic centrality among all nodes, or among
    /// those that this call chooses; by target they are NetworkX's
    #[arg(long)]
    centrality: bool,

    #[command(flatten)]
    pairs: PairOptions,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    threads: Threads,
}

impl Args {
    pub fn run(self, table: &TableOption) -> anyhow::Result<()> {
        if !self.output.fields.is_empty() {
            return Err(misuse("`hideseek stats` has fixed columns, and takes no --fields").into());
        }
        let summary = Summary {
            by: self.by,
            centrality: self.centrality,
            format: self.output.format(Format::Csv)?,
            verbatim: self.output.verbatim,
            threads: self.threads.count,
        };
        let table = self.pairs.select(table, &[self.output.location()])?;
        let bar = Bar::new("reading", self.output.leaves_terminal_free());
        let rows = summary.run(&table, self.output.open()?, &bar)?;
        drop(bar);
        note_written(rows, "row", self.output.location());
        Ok(())
    }
}
