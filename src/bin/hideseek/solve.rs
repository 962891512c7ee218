//! `hideseek solve`

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use hideseek::{Field, Moves, Rules, Solve};

use crate::common::{TableOption, choice, misuse, note};
use crate::values::{MOVES_HELP, number};

const EXAMPLES: &str = "\
Examples:
  # From 5 to 17: the fewest moves, and below that the number of ways
  hideseek solve 5 17

  # Far beyond any table
  hideseek solve 0 10^18

  # Other moves, with one fastest route
  hideseek solve 2147483647 1 --moves 'x/2,x-1,x+1' --fields distance,route";

/// Answer one pair on the number line, without a table
///
/// A walker at the position N moves to x-1, x+1 or x*2, or as --moves says. How soon can it reach
/// K, and in how many ways?
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub struct Args {
    /// Where the walker starts, at most 10^18
    #[arg(value_parser = number::<u64>)]
    n: u64,

    /// Where the walker has to go, at most 10^18
    #[arg(value_parser = number::<u64>)]
    k: u64,

    #[arg(long, allow_hyphen_values = true, help = MOVES_HELP)]
    moves: Option<Moves>,

    /// The highest position that a route may visit [default: no limit]
    #[arg(long, value_name = "C", value_parser = number::<u64>)]
    ceiling: Option<u64>,

    /// What to print, a line each: any of distance, ways, route, next and moves, with commas
    /// between
    #[arg(long, value_delimiter = ',', value_parser = choice::<Field>(), default_value = "distance,ways")]
    #[arg(hide_possible_values = true)]
    fields: Vec<Field>,
}

impl Args {
    pub fn run(self, table: &TableOption) -> anyhow::Result<()> {
        let Self { n, k, moves, ceiling, fields } = self;
        if let Some(index) =
            (1..fields.len()).find(|&index| fields[..index].contains(&fields[index]))
        {
            return Err(misuse(format!("the fields name {} twice", fields[index])).into());
        }
        let is_plain = moves.is_none() && ceiling.is_none();
        if is_plain && table.open().is_ok_and(|table| *table.rules() != Rules::default()) {
            note(format_args!(
                "note: this answer is for the moves x-1,x+1,x*2; to ask {}, use hideseek-lookup",
                table.path.display()
            ));
        }
        let solve = Solve {
            moves: moves.unwrap_or_default(),
            ceiling,
            counts: fields.contains(&Field::Ways),
            route: fields.iter().any(|field| field.route_nodes() > 0),
        };
        let (solution, names) = (solve.run(n, k, &())?, solve.moves.names());
        let mut out = BufWriter::new(io::stdout().lock());
        for field in fields {
            match field {
                Field::Distance => {
                    print(&mut out, [solution.answer.distance().map_or(-1, i128::from)])
                }
                Field::Ways => print(&mut out, solution.answer.ways()),
                Field::Route => print(&mut out, &solution.route),
                Field::Next => print(&mut out, solution.route.get(1)),
                Field::Moves => {
                    print(&mut out, solution.moves.iter().map(|&one| &names[usize::from(one)]))
                }
                other => return Err(misuse(format!("the number line has no field {other}")).into()),
            }?;
        }
        Ok(out.flush()?)
    }
}

/// One line, with spaces between the words.
fn print(out: &mut impl Write, words: impl IntoIterator<Item: Display>) -> io::Result<()> {
    for (index, word) in words.into_iter().enumerate() {
        write!(out, "{}{word}", if index == 0 { "" } else { " " })?;
    }
    writeln!(out)
}
