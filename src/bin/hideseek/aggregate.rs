//! `hideseek aggregate`

use std::ops::Bound::Unbounded;
use std::path::PathBuf;

use hideseek::{Aggregate, By, Decay, DecimalMark, Delimiter, DialectOptions, Format, Weights};

use crate::common::terminal::Bar;
use crate::common::{OutputOptions, TableOption, Threads, choice, misuse};
use crate::input::open_input;
use crate::sets::PairOptions;
use crate::values::{distance_ends, note_written};

const EXAMPLES: &str = "\
Examples:
  hideseek aggregate --distance ..=900
  hideseek aggregate --weights jobs.csv --distance ..=900 --decay linear -o access.csv
  hideseek aggregate --weights people.csv --decay exp:0.002 --by target --targets @shops.txt";

/// Sum weights over what each node reaches, such as the jobs within 15 minutes
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("fields", |arg| arg.hide(true)))]
#[command(mut_arg("format", |arg| arg.hide_possible_values(true).help(
    "csv, tsv, jsonl or parquet [default: by the extension of --output, or csv]"
)))]
pub struct Args {
    /// A file with a header, the nodes in its first column, and columns of numbers to sum; `-` is
    /// standard input [default: count the nodes]
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,

    /// Only the pairs at these distances, written ..=B, A..=B, A..B without B, or A..
    #[arg(long, value_name = "RANGE")]
    distance: Option<String>,

    /// What a weight at the distance d is multiplied by: `flat` is 1, `linear` is 1 - d/r where r
    /// ends the range, and `exp:RATE` is e^(-RATE * d)
    #[arg(long, default_value = "flat")]
    decay: Decay,

    /// The side that gets a row for each node; the weights are those of the other side
    #[arg(long, value_name = "SIDE", default_value = "source", value_parser = choice::<By>())]
    by: By,

    #[command(flatten)]
    pairs: PairOptions,

    /// The weights' one delimiter: a sign, `tab` or `space`
    #[arg(long, value_name = "C", requires = "weights")]
    delimiter: Option<Delimiter>,

    /// Pass over the first N lines of the weights
    #[arg(long, value_name = "N", requires = "weights")]
    skip: Option<u64>,

    /// The mark before a weight's fraction; the other one then groups digits
    #[arg(long, value_name = "MARK", requires = "weights", value_parser = choice::<DecimalMark>())]
    decimal_mark: Option<DecimalMark>,

    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    threads: Threads,
}

impl Args {
    pub fn run(self, table: &TableOption) -> anyhow::Result<()> {
        if !self.output.fields.is_empty() {
            let cause = "`hideseek aggregate` has the weights' columns, and takes no --fields";
            return Err(misuse(cause).into());
        }
        let format = self.output.format(Format::Csv)?;
        let table = self.pairs.select(table, &[self.output.location()])?;
        let distance =
            self.distance.as_ref().map(|text| distance_ends(text, &table)).transpose()?;
        let weights = match &self.weights {
            Some(path) => {
                Some(Weights::read(&table, open_input(path, &self.output)?, self.dialect())?)
            }
            None => None,
        };
        let aggregate = Aggregate {
            weights: weights.as_ref(),
            distance: distance.unwrap_or((Unbounded, Unbounded)),
            decay: self.decay,
            by: self.by,
            format,
            verbatim: self.output.verbatim,
            threads: self.threads.count,
            ..Aggregate::default()
        };
        let bar = Bar::new("summing", self.output.leaves_terminal_free());
        let rows = aggregate.run(&table, self.output.open()?, &bar)?;
        drop(bar);
        note_written(rows, "row", self.output.location());
        Ok(())
    }

    fn dialect(&self) -> DialectOptions {
        let Self { delimiter, skip, decimal_mark, .. } = *self;
        DialectOptions { delimiter, skip: skip.unwrap_or(0), decimal_mark }
    }
}
