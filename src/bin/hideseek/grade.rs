//! `hideseek grade`

use hideseek::{Choice, Format, RouteColumn, Verdict};

use crate::common::queries::QueryOptions;
use crate::common::{OutputOptions, TableOption, note};

const EXAMPLES: &str = "\
Examples:
  # answers.csv has a source, a target and the column `route`
  hideseek grade --input answers.csv

  # A model's moves are in the column `reply`; keep the other columns too
  hideseek grade -i run.jsonl --moves reply --keep-columns -o graded.jsonl

Verdicts:
  optimal     A fastest route
  longer      A route from the source to the target, but not a fastest one
  wrong-end   It starts or ends somewhere else
  illegal     It has a step that is no edge or move; `step` says which
  unreadable  It is no list of nodes or moves";

/// Check routes that a person or a model has found
///
/// Each row has a source, a target and a route. It gets a verdict, the cost of its route, and the
/// true distance. Where several routes are fastest, each of them is optimal.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("fields", |it| it.long_help(None).help(
    "Answers from the table to add after the columns verdict,cost,distance,step"
)))]
pub struct Args {
    /// The column that lists the nodes of each route, by name or by number from 1 [default: route]
    #[arg(long, value_name = "COLUMN", conflicts_with = "moves")]
    route: Option<String>,

    /// On the number line, the column that lists the moves of each route [default: moves, if there
    /// is no column `route`]
    #[arg(long, value_name = "COLUMN")]
    moves: Option<String>,

    #[command(flatten)]
    queries: QueryOptions,
    #[command(flatten)]
    output: OutputOptions,
}

impl Args {
    pub fn run(self, table: &TableOption) -> anyhow::Result<()> {
        let lookup = self.queries.lookup(&self.output, Format::Csv)?;
        let column = self.route.map(RouteColumn::Route).or(self.moves.map(RouteColumn::Moves));
        let (table, output) = (table.open()?, self.output.open()?);
        if self.queries.is_typed() {
            note("Type a header such as `n,k,route`, and then the rows. Ctrl-D ends.");
        }
        self.queries.answer("grading", &self.output, |input, bar, on_bad_row| {
            let column = column.unwrap_or_default();
            let tally = lookup.grade_all(&table, &column, input, output, bar, on_bad_row)?;
            let counts = Verdict::ALL.iter().map(|it| format!("{} {}", tally.count(it.1), it.0));
            bar.note(counts.collect::<Vec<_>>().join(", "));
            Ok(())
        })
    }
}
