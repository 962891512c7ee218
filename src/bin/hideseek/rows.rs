//! The options of the commands that sum pairs up into rows: `stats`, `aggregate` and `loads`.

use hideseek::{Format, Result, Table};

use crate::common::terminal::Bar;
use crate::common::{OutputOptions, TableOption, Threads, misuse};
use crate::sets::PairOptions;
use crate::values::note_written;

#[derive(clap::Args)]
#[command(mut_arg("fields", |arg| arg.hide(true)))]
#[command(mut_arg("format", |arg| arg.hide_possible_values(true).long_help(None).help(
    "csv, tsv, jsonl or parquet [default: by the extension of --output, or csv]"
)))]
pub struct RowOptions {
    #[command(flatten, next_help_heading = "Which pairs")]
    pairs: PairOptions,
    #[command(flatten)]
    pub output: OutputOptions,
    #[command(flatten)]
    pub threads: Threads,
}

impl RowOptions {
    /// The table with only the chosen pairs, and the format to write.
    pub fn open(&self, table: &TableOption) -> Result<(Table, Format)> {
        if !self.output.fields.is_empty() {
            return Err(misuse("this command chooses its own columns; leave out --fields"));
        }
        let format = self.output.format(Format::Csv)?;
        Ok((self.pairs.select(table, &[self.output.location()])?, format))
    }

    pub fn bar(&self, label: &'static str) -> Bar {
        Bar::new(label, self.output.leaves_terminal_free())
    }

    pub fn note_written(&self, rows: u64) {
        note_written(rows, "row", self.output.location());
    }
}
