//! `hideseek aggregate`

use std::ops::Bound::Unbounded;
use std::path::PathBuf;

use hideseek::{Aggregate, By, Decay, Weights};

use crate::common::queries::TextArgs;
use crate::common::{TableOption, choice};
use crate::input::open_input;
use crate::rows::RowOptions;
use crate::values::{DISTANCE_HELP, distance_ends};

const EXAMPLES: &str = "\
Examples:
  # How many nodes lie within 900 seconds of each node?
  hideseek aggregate --distance ..=900

  # How many jobs? jobs.csv has the columns node,jobs
  hideseek aggregate --weights jobs.csv --distance ..=900 -o access.csv

  # Each shop's customers, where those far away count for less
  hideseek aggregate --weights people.csv --decay exp:0.002 \\
      --by target --targets @shops.txt";

/// Add up what each node can reach, such as the jobs within 15 minutes
///
/// Each source gets a row, with a sum for each column of --weights. A node reaches itself, so its
/// own weight counts.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_group("TextArgs", |it| it.requires("weights")))]
#[command(mut_arg("format", |arg| arg.hide_possible_values(true).help(
    "csv, tsv, jsonl or parquet [default: by the extension of --output, or csv]"
)))]
pub struct Args {
    /// What to add up: a file with a header, the nodes in its first column, and numbers in the
    /// others; `-` is standard input [default: count the nodes]
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,

    #[arg(long, value_name = "RANGE", help = DISTANCE_HELP)]
    distance: Option<String>,

    /// Let far weights count for less: flat, linear or exp:RATE
    ///
    /// `flat` counts every weight in full. `linear` falls from 1 at distance 0 to nothing at the
    /// end of --distance. `exp:RATE` multiplies a weight at the distance d by e^(-RATE * d).
    #[arg(long, default_value = "flat")]
    decay: Decay,

    /// Sum for each source what it reaches, or for each target what reaches it
    #[arg(long, value_name = "SIDE", default_value = "source", value_parser = choice::<By>())]
    by: By,

    #[command(flatten)]
    rows: RowOptions,
    #[command(flatten)]
    text: TextArgs,
}

impl Args {
    pub fn run(self, table: &TableOption) -> anyhow::Result<()> {
        let (table, format) = self.rows.open(table)?;
        let output = &self.rows.output;
        let distance =
            self.distance.as_ref().map(|text| distance_ends(text, &table)).transpose()?;
        let read = |path| Weights::read(&table, open_input(path, output)?, self.text.options());
        let weights = self.weights.as_deref().map(read).transpose()?;
        let aggregate = Aggregate {
            weights: weights.as_ref(),
            distance: distance.unwrap_or((Unbounded, Unbounded)),
            decay: self.decay,
            by: self.by,
            format,
            verbatim: output.verbatim,
            threads: self.rows.threads.count,
            ..Aggregate::default()
        };
        let rows = aggregate.run(&table, output.open()?, &self.rows.bar("summing"))?;
        self.rows.note_written(rows);
        Ok(())
    }
}
