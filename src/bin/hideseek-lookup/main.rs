//! `hideseek-lookup`: answers queries from a table.

#[path = "../common/mod.rs"]
mod common;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;
use bytesize::ByteSize;
use clap::Parser;
use clap_complete::Shell;
use common::terminal::Bar;

use common::{OutputOptions, TableOption, Threads, column_pair, note, worded};
use hideseek::{Format, Input, KeepColumns, Lookup, Output, Table};

const EXAMPLES: &str = "\
Examples:
  hideseek-lookup 5 17                            distance and ways, a line each
  echo 5 17 | hideseek-lookup                     the same for each line of input
  hideseek-lookup 5 17 --fields distance,route    with one fastest route
  hideseek-lookup -t g.table -- -ism 'New York'   by name, in a graph's table
  hideseek-lookup --input pairs.csv -o out.csv    a row for each query
  hideseek-lookup -i pairs.csv --keep-columns     the same file, with the answers added

The format is judge, or csv with --input, unless --format or the extension of --output says otherwise.";

/// Answers queries (N, K) from a table that `hideseek build` has written
#[derive(Parser)]
#[command(name = "hideseek-lookup", version, after_help = EXAMPLES, allow_negative_numbers = true)]
struct Cli {
    /// The source: a position, or a node's name [default: read queries from standard input]
    #[arg(conflicts_with_all = ["input", "columns", "header", "no_header", "keep_columns", "keep_going"])]
    n: Option<String>,

    /// The target
    k: Option<String>,

    #[command(flatten)]
    table: TableOption,

    /// A file of queries: CSV, TSV, plain text, JSON, any of them in gzip, or Parquet; `-` is standard input
    #[arg(short, long, value_name = "FILE")]
    input: Option<PathBuf>,

    #[command(flatten)]
    output: OutputOptions,

    /// The input's columns of N and K, by name or by number from 1
    #[arg(long, value_name = "FROM,TO", value_parser = column_pair)]
    columns: Option<[String; 2]>,

    /// The input's first row is a header
    #[arg(long, conflicts_with = "no_header")]
    header: bool,

    /// The input's first row is a query
    #[arg(long)]
    no_header: bool,

    /// Write each row of the input whole, then its answer, in the input's own format
    #[arg(long)]
    keep_columns: bool,

    /// Refuse to write more [default: 8GiB in a file, and no limit in a stream]
    #[arg(long, value_name = "SIZE")]
    size_limit: Option<ByteSize>,

    /// Report and skip bad rows; the exit status is still 1
    #[arg(long)]
    keep_going: bool,

    #[command(flatten)]
    threads: Threads,

    /// Print a completion script for a shell
    #[arg(long, value_name = "SHELL", exclusive = true)]
    completions: Option<Shell>,
}

fn main() -> ExitCode {
    common::exit_status(Cli::parse().run())
}

impl Cli {
    fn run(self) -> anyhow::Result<()> {
        if let Some(shell) = self.completions {
            return common::print_completions::<Self>(shell);
        }
        if let (Some(n), None) = (&self.n, &self.k) {
            let message = format!("give both N and K, or a file of queries as in --input {n}");
            return Err(common::misuse(message).into());
        }
        let format =
            self.output.format(if self.input.is_some() { Format::Csv } else { Format::Judge })?;
        let lookup = Lookup {
            format,
            fields: self.output.fields.clone(),
            columns: self.columns,
            header: (self.header || self.no_header).then_some(self.header),
            keep_columns: match (self.keep_columns, self.output.asked_format()?) {
                (false, _) => KeepColumns::No,
                (true, None) => KeepColumns::InAnyFormat,
                (true, Some(_)) => KeepColumns::InSameFormat,
            },
            verbatim: self.output.verbatim,
            size_limit: self.size_limit.map(|size| size.as_u64()),
            threads: self.threads.count,
        };
        let table = self.table.open()?;
        let output = self.output.open()?;
        if let (Some(n), Some(k)) = (&self.n, &self.k) {
            return Ok(lookup.answer_one(&table, [n, k], output)?);
        }

        let file = self.input.filter(|path| path != Path::new("-"));
        let is_typed = file.is_none() && io::stdin().is_terminal();
        if is_typed {
            note(format_args!("Type {}, and Enter. Ctrl-D ends.", typed_query(&table)));
            if format == Format::Judge && self.output.path().is_none() && !self.keep_columns {
                return converse(&lookup, &table);
            }
        }
        let input = file.map_or(Ok(Input::stdin()), Input::open)?;

        let bar = Bar::new("answering", !is_typed && self.output.leaves_terminal_free());
        let mut skipped = 0u64;
        lookup.answer_all(&table, input, output, &bar, |error| {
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

fn typed_query(table: &Table) -> String {
    match (table.has_text_names(), table.is_graph()) {
        (true, _) => r#"two names, as in `Paris Rome` or `"New York" Rome`"#.to_owned(),
        (_, true) => "the numbers of two nodes".to_owned(),
        _ => format!("two whole numbers from 0 to {}, as in `5 17`", table.max()),
    }
}

/// Answers typed lines, each on its own: a slip costs one line, and not the conversation.
fn converse(lookup: &Lookup, table: &Table) -> anyhow::Result<()> {
    for line in io::stdin().lines() {
        match &Lookup::typed_words(table, &line?)[..] {
            [] => {}
            [n, k] => match lookup.answer_one(table, [n, k], Output::stdout()) {
                Err(error) if error.is_about_a_query() => {
                    note(format_args!("error: {}", worded(&error)))
                }
                outcome => outcome?,
            },
            _ => note(format_args!("error: a query is {}", typed_query(table))),
        }
    }
    Ok(())
}
