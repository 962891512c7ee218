//! The options of the jobs that answer a file row by row.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::ensure;
use bytesize::ByteSize;
use hideseek::{
    DecimalMark, Delimiter, DialectOptions, Error, Format, Input, KeepColumns, Lookup, Result,
};

use super::terminal::Bar;
use super::{OutputOptions, Threads, choice, worded};

/// What to take as given about a file of rows.
#[derive(clap::Args)]
pub struct DialectArgs {
    /// The input's columns of the source and the target, by name or by number from 1
    #[arg(long, value_name = "FROM,TO", value_parser = column_pair)]
    pub columns: Option<[String; 2]>,

    /// The input's first row is a header
    #[arg(long, conflicts_with = "no_header")]
    header: bool,

    /// The input's first row is data
    #[arg(long)]
    no_header: bool,

    /// The input's one delimiter: a sign, `tab` or `space`
    #[arg(long, value_name = "C")]
    delimiter: Option<Delimiter>,

    /// Pass over the input's first N lines
    #[arg(long, value_name = "N")]
    skip: Option<u64>,

    /// The mark before a fraction; the other one then groups digits
    #[arg(long, value_name = "MARK", value_parser = choice::<DecimalMark>())]
    decimal_mark: Option<DecimalMark>,
}

fn column_pair(text: &str) -> Result<[String; 2], &'static str> {
    match text.split(',').map(str::trim).collect::<Vec<_>>()[..] {
        [from, to] if !from.is_empty() && !to.is_empty() && from != to => {
            Ok([from, to].map(str::to_owned))
        }
        _ => Err("name two different columns, as in `start,goal`"),
    }
}

impl DialectArgs {
    pub fn header(&self) -> Option<bool> {
        (self.header || self.no_header).then_some(self.header)
    }

    pub fn options(&self) -> DialectOptions {
        let Self { delimiter, skip, decimal_mark, .. } = *self;
        DialectOptions { delimiter, skip: skip.unwrap_or(0), decimal_mark }
    }
}

#[derive(clap::Args)]
pub struct QueryOptions {
    /// A file of rows: CSV, TSV, plain text, JSON, any of them in gzip, or Parquet; `-` is standard input
    #[arg(short, long, value_name = "FILE")]
    pub input: Option<PathBuf>,

    #[command(flatten)]
    dialect: DialectArgs,

    /// Write each row of the input whole, then its answer, in the input's own format
    #[arg(long)]
    pub keep_columns: bool,

    /// Refuse to write more [default: 8GiB in a file, and no limit in a stream]
    #[arg(long, value_name = "SIZE")]
    size_limit: Option<ByteSize>,

    /// Report and skip bad rows; the exit status is still 1
    #[arg(long)]
    keep_going: bool,

    #[command(flatten)]
    threads: Threads,
}

impl QueryOptions {
    pub fn lookup(&self, output: &OutputOptions, default: Format) -> Result<Lookup> {
        Ok(Lookup {
            format: output.format(default)?,
            fields: output.fields.clone(),
            columns: self.dialect.columns.clone(),
            header: self.dialect.header(),
            dialect: self.dialect.options(),
            keep_index: self.keep_going,
            keep_columns: match (self.keep_columns, output.asked_format()?) {
                (false, _) => KeepColumns::No,
                (true, None) => KeepColumns::InAnyFormat,
                (true, Some(_)) => KeepColumns::InSameFormat,
            },
            verbatim: output.verbatim,
            size_limit: self.size_limit.map(|size| size.as_u64()),
            threads: self.threads.count,
        })
    }

    /// The file, unless the input is standard input.
    fn file(&self) -> Option<&Path> {
        self.input.as_deref().filter(|&path| path != Path::new("-"))
    }

    pub fn is_typed(&self) -> bool {
        self.file().is_none() && io::stdin().is_terminal()
    }

    /// Runs `job` on the input. It stops at a bad row, or under `--keep-going` reports each.
    pub fn answer(
        &self,
        label: &'static str,
        output: &OutputOptions,
        job: impl FnOnce(Input, &Bar, &mut dyn FnMut(Error) -> Result<()>) -> Result<()>,
    ) -> anyhow::Result<()> {
        let input = self.file().map_or(Ok(Input::stdin()), Input::open)?;
        let bar = Bar::new(label, !self.is_typed() && output.leaves_terminal_free());
        let mut skipped = 0u64;
        job(input, &bar, &mut |error| {
            if !self.keep_going {
                return Err(error);
            }
            bar.note(format_args!("error: {}", worded(&error)));
            skipped += 1;
            Ok(())
        })?;
        ensure!(skipped == 0, "skipped {skipped} bad row{}", if skipped == 1 { "" } else { "s" });
        Ok(())
    }
}
