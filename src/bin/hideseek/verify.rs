//! `hideseek verify`

use std::io::{self, Write};

use hideseek::Coverage;
use indicatif::HumanCount;

use crate::common::TableOption;
use crate::common::terminal::Bar;

/// Check every checksum, and compare a sample of sources with a plain search
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hideseek verify\n  hideseek verify --full")]
pub struct Args {
    /// Compare every pair
    #[arg(long)]
    full: bool,

    /// Chooses the sample
    #[arg(long, value_name = "S", default_value_t = 0, conflicts_with = "full")]
    seed: u64,
}

impl Args {
    pub fn run(self, table: &TableOption) -> anyhow::Result<()> {
        let coverage =
            if self.full { Coverage::Full } else { Coverage::Sample { seed: self.seed } };
        let pairs = table.open()?.verify(coverage, &Bar::new("verifying", true))?;
        let (path, pairs) = (table.path.display(), HumanCount(pairs));
        Ok(writeln!(
            io::stdout(),
            "{path} is ok: all checksums hold, and {pairs} pairs match a plain search"
        )?)
    }
}
