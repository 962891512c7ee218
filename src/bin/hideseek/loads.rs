//! `hideseek loads`

use std::path::PathBuf;

use hideseek::{DemandFile, Loads, LoadsBy, TripsColumn};
use indicatif::HumanFloatCount;

use crate::common::queries::DialectArgs;
use crate::common::terminal::Bar;
use crate::common::{TableOption, choice, note};
use crate::input::open_input;
use crate::rows::RowOptions;

const EXAMPLES: &str = "\
Examples:
  # The traffic on each edge. trips.csv has the columns from,to,trips
  hideseek loads --demand trips.csv -o loads.csv

  # The same where the trips are in the column `cars`
  hideseek loads --demand od.parquet --trips cars

  # The betweenness of each node
  hideseek loads --by node -o betweenness.csv";

/// Find the traffic on each edge or node, or its betweenness
///
/// Every trip takes a fastest route. Where several routes are fastest, they share the pair's trips
/// evenly. Traffic never changes a cost, so there is no congestion.
///
/// Without --demand, each pair makes one trip, or half a trip in an undirected graph. The loads are
/// then the betweenness, as in igraph.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("format", |arg| arg.hide_possible_values(true).help(
    "csv, tsv, jsonl or parquet [default: by the extension of --output, or csv]"
)))]
#[command(group = clap::ArgGroup::new("reading").multiple(true).requires("demand").args([
    "trips", "no_trips", "columns", "header", "no_header", "delimiter", "skip", "decimal_mark",
]))]
pub struct Args {
    /// The trips: a file with a source, a target and a number of trips in each row; `-` is standard
    /// input [default: find the betweenness]
    #[arg(long, value_name = "FILE")]
    demand: Option<PathBuf>,

    /// The demand's column with the number of trips, by name or by number from 1 [default: the
    /// column `trips` or `demand`]
    #[arg(long, value_name = "COLUMN", conflicts_with = "no_trips")]
    trips: Option<String>,

    /// Each row of the demand is one trip [default where there are only two columns]
    #[arg(long)]
    no_trips: bool,

    /// Write a row for each edge or each node; a node's load leaves out the trips that start or end
    /// there
    #[arg(long, value_name = "WHAT", default_value = "edge", value_parser = choice::<LoadsBy>())]
    by: LoadsBy,

    #[command(flatten)]
    rows: RowOptions,
    #[command(flatten)]
    dialect: DialectArgs,
}

impl Args {
    pub fn run(self, table: &TableOption) -> anyhow::Result<()> {
        let (table, format) = self.rows.open(table)?;
        Loads::require_graph(&table)?;
        let open = |path| open_input(path, &self.rows.output);
        let input = self.demand.as_deref().map(open).transpose()?;
        let output = self.rows.output.open()?;
        let read = |input| self.demand_file().read(&table, input, &Bar::new("reading", true));
        let loads = Loads {
            demand: input.map(read).transpose()?,
            by: self.by,
            format,
            verbatim: self.rows.output.verbatim,
            threads: self.rows.threads.count,
            method: None,
        };
        let loaded = loads.run(&table, output, &self.rows.bar("routing"))?;
        let [routed, unrouted] = [loaded.trips, loaded.unrouted_trips].map(trips);
        note(format_args!("Routed {routed}; {unrouted} had no route"));
        if loaded.is_undirected && self.by == LoadsBy::Edge {
            note("Every edge leads both ways at one cost, so each row adds up both directions");
        }
        self.rows.note_written(loaded.rows);
        Ok(())
    }

    fn demand_file(&self) -> DemandFile {
        DemandFile {
            trips: match &self.trips {
                Some(name) => TripsColumn::Named(name.clone()),
                None if self.no_trips => TripsColumn::None,
                None => TripsColumn::Known,
            },
            columns: self.dialect.columns.clone(),
            header: self.dialect.header(),
            dialect: self.dialect.options(),
            threads: self.rows.threads.count,
        }
    }
}

/// A number of trips in words. It has four decimals at most, unless that would hide it.
fn trips(count: f64) -> String {
    match count {
        1.0 => "1 trip".to_owned(),
        _ if 0.0 < count && count < 0.01 => format!("{count:.2e} trips"),
        _ => format!("{} trips", HumanFloatCount(count)),
    }
}
