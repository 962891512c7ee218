//! `hideseek sample`

use std::path::{Path, PathBuf};

use hideseek::{Exclusion, Format, Region, Sample, Split, SplitBy, keep_inputs};
use indicatif::HumanCount;

use crate::common::signals::cancel_on_signals;
use crate::common::terminal::Bar;
use crate::common::{OutputOptions, TableOption, Threads, choice, column_pair, note};
use crate::values::{RegionOptions, SizeLimit, distances, number};

const EXAMPLES: &str = "\
Examples:
  hideseek sample --count 20 --distance 1..=12 --fields distance,route
  hideseek sample --count 100000 --distance 1..=30 --balance -o d.parquet
  hideseek sample --count 100000 --split train=0.9,test=0.1 --split-by target -o d.csv
  hideseek sample --count 100000 --exclude d.test.csv -o more.csv";

/// Draw distinct reachable pairs at random, with their answers
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// How many pairs to draw
    #[arg(long, value_name = "C", value_parser = number::<u64>, default_value_t = Sample::default().count)]
    count: u64,

    /// The same seed gives the same file
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,

    /// Draw only pairs at these distances, written A..=B, A..B without B, or A..
    #[arg(long, value_name = "RANGE")]
    distance: Option<String>,

    /// Give every distance the same number of rows, give or take one
    #[arg(long)]
    balance: bool,

    /// Draw no pair that stands in these files
    #[arg(long, value_name = "FILE", num_args = 1..)]
    exclude: Vec<PathBuf>,

    /// The excluded files' columns of N and K, by name or by number from 1
    #[arg(long, value_name = "FROM,TO", value_parser = column_pair, requires = "exclude")]
    columns: Option<[String; 2]>,

    /// The first row of each excluded file is a header
    #[arg(long, conflicts_with = "no_header", requires = "exclude")]
    header: bool,

    /// The first row of each excluded file is a pair
    #[arg(long, requires = "exclude")]
    no_header: bool,

    /// Write parts that share no pair, as in train=0.9,test=0.1; those of d.csv are d.train.csv and
    /// d.test.csv
    #[arg(long, value_name = "SHARES", requires = "output")]
    split: Option<Split>,

    /// What the parts must not share
    #[arg(long, value_name = "WHAT", value_parser = choice::<SplitBy>(), default_value = "pair", requires = "split")]
    split_by: SplitBy,

    /// Remove the parts of an earlier split of this output that the new one lacks
    #[arg(long, requires = "split")]
    force: bool,

    #[command(flatten)]
    region: RegionOptions,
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
            (path, _) => path.into_iter().map(Path::to_owned).collect(),
        };

        let table = self.region.select(&table.open()?)?;
        let header = (self.header || self.no_header).then_some(self.header);
        let excluded = |path| Exclusion::File { path, columns: self.columns.clone(), header };
        let sample = Sample {
            count: self.count,
            seed: self.seed,
            region: Region::default(),
            distance: self.distance.map(|text| distances(&text, &table)).transpose()?,
            balance: self.balance,
            exclude: self.exclude.into_iter().map(excluded).collect(),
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
        keep_inputs(&self.region.files(), paths.iter().chain(&stale))?;
        cancel_on_signals();
        let rows = sample.run(
            &table,
            self.output.path(),
            &Bar::new("sampling", self.output.leaves_terminal_free()),
        )?;
        stale.iter().for_each(|part| note(format_args!("Removed {}", part.display())));
        for (rows, path) in rows.into_iter().zip(paths) {
            note(format_args!("Wrote {} rows to {}", HumanCount(rows), path.display()));
        }
        Ok(())
    }
}
