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
  # The distance from 5 to 17, and below it how many routes are fastest
  hideseek-lookup 5 17
  echo 5 17 | hideseek-lookup

  # One fastest route in your own graph, or all of them
  hideseek-lookup -t roads.table Boston 'New York' --fields distance,route
  hideseek-lookup -t roads.table Boston 'New York' --all-routes

  # Add the answers to each row of a file
  hideseek-lookup -t roads.table -i trips.csv --keep-columns -o answers.csv

  # Distances alone, which is the quickest
  hideseek-lookup -t friends.table -i pairs.parquet --fields distance

Put -- before names that start with a hyphen.";

const FORMAT: &str = "The format to write [default: by the extension of --output, or else csv with \
                      --input and judge without]";

/// Look up distances and routes in a table that `hideseek build` has written
///
/// Name one pair, give a file of pairs with --input, or type or pipe in a pair on each line. A pair
/// gets its distance and its ways, which is the number of its fastest routes. Where there is no
/// route, the distance is -1 in the format `judge`, and missing in the others.
#[derive(Parser)]
#[command(name = "hideseek-lookup", version, after_help = EXAMPLES, allow_negative_numbers = true)]
#[command(mut_arg("format", |arg| arg.help(FORMAT).long_help(format!(
    "{FORMAT}\n\n`judge` is each value on a line of its own, with no header."
))))]
struct Cli {
    /// Where the route starts: the name of a node, or a position on the number line
    #[arg(value_name = "SOURCE", conflicts_with_all = ["input", "DialectArgs", "keep_columns", "keep_going"])]
    n: Option<String>,

    /// Where the route ends
    #[arg(value_name = "TARGET")]
    k: Option<String>,

    #[command(flatten)]
    table: TableOption,

    /// Write every fastest route of the pair, one on each line
    #[arg(long, requires = "n")]
    all_routes: bool,

    /// Print a completion script for a shell
    #[arg(long, value_name = "SHELL", exclusive = true, hide_short_help = true)]
    completions: Option<Shell>,

    #[command(flatten)]
    queries: QueryOptions,

    #[command(flatten)]
    output: OutputOptions,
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
            let message =
                format!("give both a source and a target, or a file of pairs as in --input {n}");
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
