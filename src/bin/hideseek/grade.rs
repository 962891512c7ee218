//! `hideseek grade`

use std::io::{self, IsTerminal};

use hideseek::{Choice, Format, RouteColumn, Verdict};

use crate::common::queries::{BadRows, QueryOptions};
use crate::common::terminal::Bar;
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
        let is_typed = self.queries.file().is_none() && io::stdin().is_terminal();
        if is_typed {
            note("Type a header such as `n,k,route`, and then the rows. Ctrl-D ends.");
        }
        let (column, input) = (column.unwrap_or_default(), self.queries.open()?);
        let bar = Bar::new("grading", !is_typed && self.output.leaves_terminal_free());
        let mut bad_rows = BadRows::new(&self.queries, &bar);
        let tally =
            lookup.grade_all(&table, &column, input, output, &bar, |error| bad_rows.take(error))?;
        let counts =
            Verdict::ALL.iter().map(|&(name, verdict)| format!("{} {name}", tally.count(verdict)));
        bar.note(counts.collect::<Vec<_>>().join(", "));
        bad_rows.finish()
    }
}
