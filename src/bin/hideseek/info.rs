//! `hideseek info`

use std::io::{self, Write};

use bytesize::ByteSize;
use hideseek::{Extreme, Region, Stats, Table};
use serde::Serialize;

use crate::common::TableOption;
use crate::common::terminal::Bar;

/// Describe a table, with sums and extremes computed from its answers
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hideseek info\n  hideseek info -t million.table --json")]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Info {
    format_version: u32,
    max: u32,
    moves: String,
    ceiling: Option<u32>,
    counts: bool,
    storage: String,
    pairs: u64,
    runs: u64,
    bytes: u64,
    distance_sum: u128,
    ways_sum: Option<u128>,
    max_distance: Option<u64>,
    max_ways: Option<u64>,
    unreachable_pairs: u64,
    hardest_pair: Option<Extreme>,
    most_ways_pair: Option<Extreme>,
}

impl Args {
    pub fn run(self, table: &TableOption) -> anyhow::Result<()> {
        let table = table.open()?;
        let stats = table.stats(&Region::default(), &Bar::new("reading", true))?;
        let text = if self.json {
            serde_json::to_string_pretty(&info(&table, stats))?
        } else {
            prose(&table, stats)
        };
        Ok(writeln!(io::stdout(), "{text}")?)
    }
}

fn info(table: &Table, stats: Stats) -> Info {
    Info {
        format_version: table.format_version(),
        max: table.max(),
        moves: table.rules().moves.to_string(),
        ceiling: table.rules().ceiling,
        counts: table.has_counts(),
        storage: table.storage().to_string(),
        pairs: stats.pairs,
        runs: stats.runs,
        bytes: table.bytes(),
        distance_sum: stats.distance_sum,
        ways_sum: stats.ways_sum,
        max_distance: stats.hardest.map(|extreme| extreme.value),
        max_ways: stats.most_ways.map(|extreme| extreme.value),
        unreachable_pairs: stats.unreachable_pairs,
        hardest_pair: stats.hardest,
        most_ways_pair: stats.most_ways,
    }
}

fn prose(table: &Table, stats: Stats) -> String {
    let extreme = |Extreme { value, n, k }| format!("{value}, from {n} to {k}");
    let lines = [
        ("table", Some(format!("{}, format {}", table.path().display(), table.format_version()))),
        ("moves", Some(table.rules().to_string())),
        ("range", Some(format!("0..={}", table.max()))),
        ("size", Some(format!("{}, stored as {}", ByteSize(table.bytes()), table.storage()))),
        ("pairs", Some(stats.pairs.to_string())),
        ("unreachable", Some(stats.unreachable_pairs.to_string())),
        ("distance sum", Some(stats.distance_sum.to_string())),
        ("hardest pair", stats.hardest.map(|hardest| format!("distance {}", extreme(hardest)))),
        ("ways sum", Some(stats.ways_sum.map_or("not counted".to_owned(), |sum| sum.to_string()))),
        ("most ways", stats.most_ways.map(extreme)),
    ];
    let lines =
        lines.into_iter().filter_map(|(name, value)| Some(format!("{name:<13} {}", value?)));
    lines.collect::<Vec<_>>().join("\n")
}
