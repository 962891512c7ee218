//! `hideseek stats`

use hideseek::{By, Summary};

use crate::common::{TableOption, choice};
use crate::rows::RowOptions;

const EXAMPLES: &str = "\
Examples:
  # How many pairs lie at each distance? The largest is the diameter
  hideseek stats

  # How many nodes does each node reach, and how far is the farthest?
  hideseek stats --by source -o sources.csv

  # Closeness and harmonic centrality, as in NetworkX
  hideseek stats --by target --centrality -o nodes.parquet";

/// Count the pairs at each distance, or find each node's reach and closeness
///
/// The columns are distance,pairs. A last row without a distance counts the pairs that have no
/// route. With --by, they are the node and reachable,distance_sum,max_distance.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("format", |arg| arg.hide_possible_values(true).help(
    "csv, tsv, jsonl or parquet [default: by the extension of --output, or csv]"
)))]
pub struct Args {
    /// Write a row for each source or each target: how many nodes it reaches or is reached from,
    /// itself included, and the sum and the largest of their distances
    #[arg(long, value_name = "SIDE", value_parser = choice::<By>())]
    by: Option<By>,

    /// With --by, add each node's closeness and harmonic centrality
    ///
    /// Both are measured against every node of the graph. With --by source, --targets narrows that,
    /// and with --by target, --sources does. --by target gives the values of NetworkX.
    #[arg(long)]
    centrality: bool,

    #[command(flatten)]
    rows: RowOptions,
}

impl Args {
    pub fn run(self, table: &TableOption) -> anyhow::Result<()> {
        let (table, format) = self.rows.open(table)?;
        let summary = Summary {
            by: self.by,
            centrality: self.centrality,
            format,
            verbatim: self.rows.output.verbatim,
            threads: self.rows.threads.count,
        };
        let rows = summary.run(&table, self.rows.output.open()?, &self.rows.bar("summing"))?;
        self.rows.note_written(rows);
        Ok(())
    }
}
