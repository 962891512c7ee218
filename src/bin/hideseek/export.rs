//! `hideseek export`

use hideseek::{Export, Format, Region, keep_inputs};
use indicatif::HumanCount;

use crate::common::terminal::Bar;

use crate::common::{OutputOptions, TableOption, Threads, note};
use crate::values::{RegionOptions, SizeLimit};

const EXAMPLES: &str = "\
Examples:
  hideseek export --sources 0..1000 --targets 0..1000 -o corner.parquet
  hideseek export --sources 0..1000 --targets 0..1000 --fields ways -o ways.npy
  hideseek export --sources 5 --targets 0..=20 --fields distance,route";

/// Write a block of pairs as CSV, TSV, JSON Lines, Parquet or a NumPy matrix
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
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
        let export = Export {
            region: Region::default(),
            format: self.output.format(Format::Csv)?,
            fields: self.output.fields.clone(),
            verbatim: self.output.verbatim,
            size_limit: self.size_limit.bytes(),
            threads: self.threads.count,
        };
        keep_inputs(&self.region.files(), self.output.path())?;
        let table = self.region.select(&table.open()?)?;
        let pairs = export.run(
            &table,
            self.output.open()?,
            &Bar::new("exporting", self.output.leaves_terminal_free()),
        )?;
        if let Some(path) = self.output.path() {
            note(format_args!("Wrote {} pairs to {}", HumanCount(pairs), path.display()));
        }
        Ok(())
    }
}
