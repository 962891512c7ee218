//! `hideseek solve`

use std::io::{self, Write};

use hideseek::Rules;

use crate::common::{TableOption, note};
use crate::values::number;

/// Answer one pair for the classic moves without a table, by the halving recursion
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hideseek solve 5 17\n  hideseek solve 0 10^18",
    allow_negative_numbers = true
)]
pub struct Args {
    /// Where the walker starts, at most 10^18
    #[arg(value_parser = number::<u64>)]
    n: u64,

    /// Where it wants to be, at most 10^18
    #[arg(value_parser = number::<u64>)]
    k: u64,
}

impl Args {
    pub fn run(self, table: &TableOption) -> anyhow::Result<()> {
        if table.open().is_ok_and(|table| *table.rules() != Rules::default()) {
            note(format_args!(
                "note: this is the classic answer; hideseek-lookup gives that of {}",
                table.path.display()
            ));
        }
        let answer = hideseek::solve(self.n, self.k)?;
        for field in [answer.distance(), answer.ways()].into_iter().flatten() {
            writeln!(io::stdout(), "{field}")?;
        }
        Ok(())
    }
}
