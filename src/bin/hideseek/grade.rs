//! `hideseek grade`

use hideseek::{Choice, Format, RouteColumn, Verdict};

use crate::common::queries::QueryOptions;
use crate::common::{OutputOptions, TableOption, note};

const EXAMPLES: &str = "\
Examples:
  hideseek grade --input answers.csv                      the column `route`, or else `moves`
  hideseek grade -i run.jsonl --moves reply --keep-columns -o graded.jsonl

A verdict is optimal, longer, wrong-end, illegal or unreadable.";

/// Judge the route in each row of a file; any fastest one is right
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("fields", |it| it.help("What to write after verdict,cost,distance,step")))]
pub struct Args {
    #[command(flatten)]
    queries: QueryOptions,

    /// The column of positions or names, by name or by number from 1 [default: route]
    #[arg(long, value_name = "COLUMN", conflicts_with = "moves")]
    route: Option<String>,

    /// The column of moves [default: moves, if there is no column `route`]
    #[arg(long, value_name = "COLUMN")]
    moves: Option<String>,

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
