//! `hideseek loads`

use std::path::PathBuf;

use hideseek::{DemandFile, Format, Loads, LoadsBy, TripsColumn};
use indicatif::HumanFloatCount;

use crate::common::queries::DialectArgs;
use crate::common::terminal::Bar;
use crate::common::{OutputOptions, TableOption, Threads, choice, misuse, note};
use crate::input::open_input;
use crate::sets::PairOptions;
use crate::values::note_written;

const EXAMPLES: &str = "\
Examples:
  hideseek loads --demand trips.csv -o loads.csv     the trips on each edge
  hideseek loads --demand od.parquet --trips cars
  hideseek loads --by node -o betweenness.csv        no demand: one trip for each pair";

/// Spread trips over the fastest routes and sum them for each edge or node, or find the betweenness
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("fields", |arg| arg.hide(true)))]
#[command(mut_arg("format", |arg| arg.hide_possible_values(true).help(
    "csv, tsv, jsonl or parquet [default: by the extension of --output, or csv]"
)))]
#[command(group = clap::ArgGroup::new("reading").multiple(true).requires("demand").args([
    "trips", "no_trips", "columns", "header", "no_header", "delimiter", "skip", "decimal_mark",
]))]
pub struct Args {
    /// A file with a source, a target and their trips in each row; `-` is standard input
    /// [default: one trip for each pair, or half a trip in an undirected graph]
    #[arg(long, value_name = "FILE")]
    demand: Option<PathBuf>,

    /// The demand's column of trips, by name or by number from 1 [default: trips or demand]
    #[arg(long, value_name = "COLUMN", conflicts_with = "no_trips")]
    trips: Option<String>,

    /// Each row of the demand is one trip [default where there are only two columns]
    #[arg(long)]
    no_trips: bool,

    /// What gets a row; a node's load leaves out the trips that start or end there
    #[arg(long, value_name = "WHAT", default_value = "edge", value_parser = choice::<LoadsBy>())]
    by: LoadsBy,

    #[command(flatten)]
    pairs: PairOptions,
    #[command(flatten)]
    dialect: DialectArgs,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    threads: Threads,
}

impl Args {
    pub fn run(self, table: &TableOption) -> anyhow::Result<()> {
        if !self.output.fields.is_empty() {
            return Err(misuse("`hideseek loads` has fixed columns, and takes no --fields").into());
        }
        let format = self.output.format(Format::Csv)?;
        let table = self.pairs.select(table, &[self.output.location()])?;
        Loads::require_graph(&table)?;
        let open = |path| open_input(path, &self.output);
        let input = self.demand.as_deref().map(open).transpose()?;
        let output = self.output.open()?;
        let read = |input| self.demand_file().read(&table, input, &Bar::new("reading", true));
        let loads = Loads {
            demand: input.map(read).transpose()?,
            by: self.by,
            format,
            verbatim: self.output.verbatim,
            threads: self.threads.count,
            method: None,
        };
        let bar = Bar::new("loading", self.output.leaves_terminal_free());
        let loaded = loads.run(&table, output, &bar)?;
        drop(bar);
        let [routed, unrouted] = [loaded.trips, loaded.unrouted_trips].map(trips);
        note(format_args!("Loaded {routed}; {unrouted} had no route"));
        if loaded.is_undirected && self.by == LoadsBy::Edge {
            note("Every edge leads both ways at one cost, so each row adds up both directions");
        }
        note_written(loaded.rows, "row", self.output.location());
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
            threads: self.threads.count,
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
