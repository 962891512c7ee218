//! `hideseek sample`

use std::path::PathBuf;

use hideseek::{Exclusion, Format, Sample, Split, SplitBy};

use crate::common::queries::DialectArgs;
use crate::common::signals::cancel_on_signals;
use crate::common::terminal::Bar;
use crate::common::{OutputOptions, TableOption, Threads, choice, note};
use crate::sets::PairOptions;
use crate::values::{SizeLimit, counted, distances, note_written, number};

const EXAMPLES: &str = "\
Examples:
  hideseek sample --count 20 --distance 1..=12 --fields distance,route
  hideseek sample --count 100000 --distance 1..=30 --balance -o d.parquet
  hideseek sample --count 100000 --split train=0.9,test=0.1 --split-by target -o d.csv
  hideseek sample --count 100000 --exclude d.test.csv -o more.csv";

/// Draw distinct reachable pairs at random, with their answers
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_group("DialectArgs", |it| it.requires("exclude")))]
pub struct Args {
    /// How many pairs to draw
    #[arg(long, value_name = "C", value_parser = number::<u64>, default_value_t = Sample::default().count)]
    count: u64,

    /// The same seed gives the same file [default: a fresh one, which is printed]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,

    /// Draw only pairs at these distances, written A..=B, A..B without B, or A..
    #[arg(long, value_name = "RANGE")]
    distance: Option<String>,

    /// Give every distance the same number of rows, give or take one
    #[arg(long)]
    balance: bool,

    /// Draw no pair that stands in these files, nor on a graph its reverse; they are the input of the
    /// next options
    #[arg(long, value_name = "FILE", num_args = 1..)]
    exclude: Vec<PathBuf>,

    #[command(flatten)]
    dialect: DialectArgs,

    /// Write parts that share no pair, as in train=0.9,test=0.1; those of d.csv are d.train.csv and
    /// d.test.csv
    #[arg(long, value_name = "SHARES")]
    split: Option<Split>,

    /// What the parts must not share
    #[arg(long, value_name = "WHAT", value_parser = choice::<SplitBy>(), default_value = "pair")]
    split_by: SplitBy,

    /// Write a split although other parts of an earlier one stand beside it; they stay
    #[arg(long)]
    force: bool,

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
            note(format_args!("Left {}, which could share rows with these", part.display()));
        }
        Ok(())
    }
}
