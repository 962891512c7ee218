//! `hideseek-lookup`: answers queries from a table.

#[path = "../common/mod.rs"]
mod common;

use std::io;
use std::process::ExitCode;

use clap::Parser;
use clap_complete::Shell;
use common::queries::QueryOptions;
use common::terminal::Bar;
use common::{OutputOptions, TableOption, note, worded};
use hideseek::{Format, Lookup, Output, Table};

const EXAMPLES: &str = "\
Examples:
  hideseek-lookup 5 17                            distance and ways, a line each
  echo 5 17 | hideseek-lookup                     the same for each line of input
  hideseek-lookup 5 17 --fields distance,route    with one fastest route
  hideseek-lookup 5 17 --all-routes               a line for each fastest route
  hideseek-lookup -t g.table -- -ism 'New York'   by name, in a graph's table
  hideseek-lookup --input pairs.csv -o out.csv    a row for each query
  hideseek-lookup -i pairs.csv --keep-columns     the same file, with the answers added

The format is judge, or csv with --input, unless --format or the extension of --output says otherwise.";

/// Answers queries (N, K) from a table that `hideseek build` has written
#[derive(Parser)]
#[command(name = "hideseek-lookup", version, after_help = EXAMPLES, allow_negative_numbers = true)]
struct Cli {
    /// The source: a position, or a node's name [default: read queries from standard input]
    #[arg(conflicts_with_all = ["input", "DialectArgs", "keep_columns", "keep_going"])]
    n: Option<String>,

    /// The target
    k: Option<String>,

    #[command(flatten)]
    table: TableOption,

    /// Write each fastest route from N to K: its nodes, or with `--fields moves` its moves
    #[arg(long, requires = "n")]
    all_routes: bool,

    #[command(flatten)]
    queries: QueryOptions,

    #[command(flatten)]
    output: OutputOptions,

    /// Print a completion script for a shell
    #[arg(long, value_name = "SHELL", exclusive = true)]
    completions: Option<Shell>,
}

fn main() -> ExitCode {
    common::run(|| Cli::parse().run())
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
        let default = if self.queries.input.is_some() { Format::Csv } else { Format::Judge };
        let lookup = self.queries.lookup(&self.output, default)?;
        let table = self.table.open()?;
        let output = self.output.open()?;
        if let (Some(n), Some(k)) = (&self.n, &self.k) {
            if !self.all_routes {
                return Ok(lookup.answer_one(&table, [n, k], output)?);
            }
            let bar = Bar::new("listing", self.output.path().is_some());
            return Ok(lookup.all_routes(&table, [n, k], output, &bar)?);
        }

        if self.queries.is_typed() {
            note(format_args!("Type {}, and Enter. Ctrl-D ends.", typed_query(&table)));
            let is_plain = lookup.format == Format::Judge
                && !self.queries.keep_columns
                && lookup.dialect == Default::default();
            if is_plain && self.output.path().is_none() {
                return converse(&lookup, &table);
            }
        }
        self.queries.answer("answering", &self.output, |input, bar, on_bad_row| {
            lookup.answer_all(&table, input, output, bar, on_bad_row)
        })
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
