//! `hideseek sample`

use std::path::PathBuf;

use hideseek::{Exclusion, Format, Sample, Split, SplitBy};

use crate::common::queries::DialectArgs;
use crate::common::signals::cancel_on_signals;
use crate::common::terminal::Bar;
use crate::common::{OutputOptions, TableOption, Threads, choice, note};
use crate::sets::PairOptions;
use crate::values::{DISTANCE_HELP, SizeLimit, counted, distances, note_written, number};

const EXAMPLES: &str = "\
Examples:
  # Twenty pairs with a route each
  hideseek sample --count 20 --distance 1..=12 --fields distance,route

  # As many pairs at each distance, and the same ones every time
  hideseek sample --count 9000 --distance 1..=9 --balance --seed 1 -o d.parquet

  # d.train.csv and d.test.csv, which share no target
  hideseek sample --split train=0.9,test=0.1 --split-by target -o d.csv

  # More pairs, none of them in the test set
  hideseek sample --exclude d.test.csv -o more.csv";

/// Draw random pairs with their answers, as for a training or test set
///
/// No pair is drawn twice, and every pair has a route.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_group("DialectArgs", |it| it.requires("exclude")))]
pub struct Args {
    /// How many pairs to draw
    #[arg(long, value_name = "C", value_parser = number::<u64>, default_value_t = Sample::default().count)]
    count: u64,

    /// The same seed gives the same file [default: a fresh one, which is printed]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,

    #[arg(long, value_name = "RANGE", help = DISTANCE_HELP)]
    distance: Option<String>,

    /// Give every distance the same number of rows, give or take one
    #[arg(long)]
    balance: bool,

    /// Draw no pair that is in these files, and on a graph no reverse of one
    #[arg(long, value_name = "FILE", num_args = 1..)]
    exclude: Vec<PathBuf>,

    /// Split the pairs over several files: with -o d.csv, train=0.9,test=0.1 writes d.train.csv and
    /// d.test.csv
    #[arg(long, value_name = "SHARES")]
    split: Option<Split>,

    /// What no two files of a split may share
    #[arg(long, value_name = "WHAT", value_parser = choice::<SplitBy>(), default_value = "pair")]
    split_by: SplitBy,

    /// Write the split even if a file of an earlier one, such as d.val.csv, would remain beside it
    #[arg(long)]
    force: bool,

    #[command(flatten, next_help_heading = "Which pairs")]
    pairs: PairOptions,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    size_limit: SizeLimit,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    dialect: DialectArgs,
}

impl Args {
    pub fn run(self, table: &TableOption) -> anyhow::Result<()> {
        let format = self.output.format(Format::Csv)?;
        let paths = match (self.output.path(), &self.split) {
            (Some(path), Some(split)) => split.paths(path),
            _ => vec![self.output.location().to_owned()],
        };
        let table = self.pairs.select(table, &paths)?;
        let (columns, header) = (&self.dialect.columns, self.dialect.header());
        let excluded = |path| Exclusion::File { path, columns: columns.clone(), header };
        let sample = Sample {
            count: self.count,
            seed: self.seed.unwrap_or(Sample::default().seed),
            distance: self.distance.map(|text| distances(&text, &table)).transpose()?,
            balance: self.balance,
            exclude: self.exclude.into_iter().map(excluded).collect(),
            dialect: self.dialect.options(),
            split: self.split,
            split_by: self.split_by,
            force: self.force,
            format,
            fields: self.output.fields.clone(),
            verbatim: self.output.verbatim,
            size_limit: self.size_limit.bytes(),
            threads: self.threads.count,
        };
        let stale = self.output.path().map_or(Ok(Vec::new()), |path| sample.stale_parts(path))?;
        cancel_on_signals();
        let bar = Bar::new("sampling", self.output.leaves_terminal_free());
        let drawn = sample.run(&table, self.output.path(), &bar)?;
        drop(bar);
        if self.seed.is_none() {
            note(format_args!("Drew with --seed {}", sample.seed));
        }
        if !sample.exclude.is_empty() {
            note(format_args!("Excluded {}", counted(drawn.excluded, "pair")));
        }
        for (pairs, path) in drawn.parts.iter().zip(paths) {
            note_written(pairs.len() as u64, "row", &path);
        }
        for part in stale {
            note(format_args!(
                "Left {} from an earlier split; it may share pairs with the new files",
                part.display()
            ));
        }
        Ok(())
    }
}
