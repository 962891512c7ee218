//! `hideseek verify`

use std::io::{self, Write};

use hideseek::Coverage;
use indicatif::HumanCount;

use crate::common::TableOption;
use crate::common::terminal::Bar;

const EXAMPLES: &str = "\
Examples:
  # Did the table survive the copy?
  hideseek verify -t roads.table

  # Is every single answer right?
  hideseek verify -t roads.table --full";

/// Check that a table is undamaged, and that its answers are right
///
/// It tests every checksum. Then it runs a textbook search from some random sources, and compares
/// each answer with the table's.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Compare every pair, which can take far longer than the build did
    #[arg(long)]
    full: bool,

    /// Another seed compares other sources
    #[arg(long, value_name = "S", default_value_t = 0, conflicts_with = "full")]
    seed: u64,
}

impl Args {
    pub fn run(self, table: &TableOption) -> anyhow::Result<()> {
        let coverage =
            if self.full { Coverage::Full } else { Coverage::Sample { seed: self.seed } };
        let pairs = table.open()?.verify(coverage, &Bar::new("verifying", true))?;
        let compared = match pairs {
            0 => "it stores no answers to compare".to_owned(),
            _ => format!("{} pairs match a plain search", HumanCount(pairs)),
        };
        let path = table.path.display();
        Ok(writeln!(io::stdout(), "{path} is ok: all checksums hold, and {compared}")?)
    }
}
