//! The options of the jobs that answer a file row by row.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::ensure;
use bytesize::ByteSize;
use hideseek::{
    DecimalMark, Delimiter, DialectOptions, Error, Format, Input, KeepColumns, Lookup, Result,
};

use super::terminal::Bar;
use super::{LATE, OutputOptions, Threads, choice, worded};

/// The heading in the help for the options of [`DialectArgs`] and [`TextArgs`].
const FILE_LAYOUT: &str = "If the input file is not read as you mean it";

/// What to take as given about a file of pairs or edges.
#[derive(clap::Args)]
#[command(next_help_heading = FILE_LAYOUT)]
#[group(args = ["columns", "header", "no_header", "delimiter", "skip", "decimal_mark"])]
pub struct DialectArgs {
    /// The columns of the source and the target, by name or by number from 1
    #[arg(long, value_name = "FROM,TO", value_parser = column_pair)]
    pub columns: Option<[String; 2]>,

    /// The first row names the columns
    #[arg(long, conflicts_with = "no_header", hide_short_help = true)]
    header: bool,

    /// The first row is data
    #[arg(long, hide_short_help = true)]
    no_header: bool,

    #[command(flatten)]
    text: TextArgs,
}

/// What to take as given about any file of delimited text.
#[derive(clap::Args)]
#[command(next_help_heading = FILE_LAYOUT)]
pub struct TextArgs {
    /// What stands between the columns: a character such as ';', or `tab` or `space`
    #[arg(long, value_name = "C", hide_short_help = true)]
    delimiter: Option<Delimiter>,

    /// Skip the first N lines
    #[arg(long, value_name = "N", hide_short_help = true)]
    skip: Option<u64>,

    /// The decimal mark: '.' as in 1,234.5, or ',' as in 1.234,5
    #[arg(long, value_name = "MARK", value_parser = choice::<DecimalMark>())]
    #[arg(hide_possible_values = true, hide_short_help = true)]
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
        self.text.options()
    }
}

impl TextArgs {
    pub fn options(&self) -> DialectOptions {
        let Self { delimiter, skip, decimal_mark } = *self;
        DialectOptions { delimiter, skip: skip.unwrap_or(0), decimal_mark }
    }
}

#[derive(clap::Args)]
pub struct QueryOptions {
    /// A file with a source and a target in each row; `-` is standard input
    ///
    /// It may be CSV, TSV, plain text or JSON, any of them in gzip, or Parquet.
    #[arg(short, long, value_name = "FILE")]
    pub input: Option<PathBuf>,

    /// Keep all of the input's columns and its format, and add the answers to each row
    #[arg(long)]
    pub keep_columns: bool,

    /// Refuse to write more than this, such as 20GiB [default: 8GiB with --output, and otherwise no
    /// limit]
    #[arg(long, value_name = "SIZE", help_heading = "Output", hide_short_help = true)]
    #[arg(display_order = LATE)]
    size_limit: Option<ByteSize>,

    /// Report a bad row and go on with the next; the exit status is still 1
    #[arg(long)]
    keep_going: bool,

    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    dialect: DialectArgs,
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
