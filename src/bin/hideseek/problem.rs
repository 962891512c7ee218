//! The options of `build` and `bench` that say which pairs to answer, and in which graph.

use std::path::{Path, PathBuf};

use clap::ArgMatches;
use clap::parser::ValueSource;
use hideseek::Setting::{Named, Off};
use hideseek::{
    Build, Generator, GraphFormat, Import, Input, Moves, Network, NodeList, Result,
    refuse_conflicts,
};

use crate::common::queries::DialectArgs;
use crate::common::{choice, spelled};
use crate::sets::{self, PairOptions};
use crate::values::number;

#[derive(clap::Args)]
pub struct Problem {
    /// Answer every N and K from 0 to this, at most 10^7 [default: 100000, or a lower --ceiling]
    #[arg(long, value_parser = number::<u32>, allow_negative_numbers = true)]
    max: Option<u32>,

    /// The moves: x+A, x-A, x*A, x*A+B, x*A-B or x/A, each with an optional :COST [default: x-1,x+1,x*2]
    #[arg(long, allow_hyphen_values = true)]
    moves: Option<Moves>,

    /// The highest position that a route may visit, at most 10^8 [default: the line is unbounded]
    #[arg(long, value_name = "C", value_parser = number::<u32>, allow_negative_numbers = true)]
    ceiling: Option<u32>,

    /// Find distances only, not ways
    #[arg(long)]
    no_counts: bool,

    /// An edge list, a folder of Parquet files, GraphML, a matrix, Matrix Market, DIMACS or METIS; `-` is standard input
    #[arg(long, value_name = "FILE", help_heading = "Graphs")]
    graph: Option<PathBuf>,

    /// A seeded graph: kron:SCALE (Graph500), urand:SCALE (uniform) or roads:SIDE (a grid with costs)
    #[arg(long, value_name = "KIND:SIZE", help_heading = "Graphs")]
    generate: Option<Generator>,

    /// The seed for --generate
    #[arg(long, value_parser = number::<u64>, default_value_t = 1, help_heading = "Graphs")]
    seed: u64,

    #[command(flatten, next_help_heading = "Graphs")]
    reading: Reading,

    #[command(flatten, next_help_heading = None)]
    pairs: PairOptions,
}

#[derive(clap::Args)]
struct Reading {
    /// The graph's format [default: by its content or its extension]
    #[arg(long, value_name = "FORMAT", value_parser = choice::<GraphFormat>())]
    graph_format: Option<GraphFormat>,

    /// Each edge leads one way
    #[arg(long, conflicts_with = "undirected")]
    directed: bool,

    /// Each edge leads both ways
    #[arg(long)]
    undirected: bool,

    /// The edge list's column of costs, by name or by number from 1, or the edges' attribute
    #[arg(long, value_name = "COLUMN")]
    cost: Option<String>,

    /// Its column of costs from target to source; in both, a negative or empty cell is then no arc
    #[arg(long, value_name = "COLUMN")]
    reverse_cost: Option<String>,

    /// Its column of another cost, such as length beside time; the table gives the least among the fastest routes
    #[arg(long, value_name = "COLUMN")]
    second_cost: Option<String>,

    /// Its column with a name for each edge, which the field `edges` gives for a route
    #[arg(long, value_name = "COLUMN")]
    edge_id: Option<String>,

    /// Its column that marks one-way rows, by 1 or 0, true or false, yes or no; the others lead both ways
    #[arg(long, value_name = "COLUMN")]
    one_way: Option<String>,

    /// Its column that marks two-way rows; the others lead one way
    #[arg(long, value_name = "COLUMN")]
    two_way: Option<String>,

    /// The cost that stands for no edge, such as -1, NA or ''
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    no_edge: Option<String>,

    /// Every edge costs 1, whatever else the file holds
    #[arg(long)]
    unweighted: bool,

    /// Round costs to this many places
    #[arg(long, value_name = "D")]
    decimals: Option<u8>,

    /// All nodes, one on each line, in the order to use
    #[arg(long, value_name = "FILE")]
    nodes: Option<PathBuf>,

    /// In GraphML, the attribute that names the nodes [default: their id]
    #[arg(long, value_name = "ATTRIBUTE")]
    node_name: Option<String>,

    #[command(flatten)]
    dialect: DialectArgs,
}

/// Fails if the options that were typed for a problem contradict each other.
pub fn refuse_conflicts_in(matches: &ArgMatches) -> Result<()> {
    let ids = matches.ids().map(|id| id.as_str());
    let typed = ids.filter(|id| matches.value_source(id) == Some(ValueSource::CommandLine));
    let flags: Vec<_> = typed.map(|id| format!("--{}", id.replace('_', "-"))).collect();
    refuse_conflicts(|name| {
        [Named(name), Off(name)].into_iter().find(|it| flags.contains(&spelled(it)))
    })
}

impl Problem {
    /// Fails if one of `outputs` is a file that it reads.
    pub fn keep_inputs(&self, outputs: impl IntoIterator<Item: AsRef<Path>>) -> Result<()> {
        let files = self.graph.iter().chain(&self.reading.nodes);
        let files = files.map(|path| if path == "-" { Path::new("/dev/stdin") } else { path });
        hideseek::keep_inputs(&Vec::from_iter(files.chain(self.pairs.files())), outputs)
    }

    /// `base`, with whatever these options say in its place. It reads or generates the graph.
    pub fn over(self, mut base: Build) -> Result<Build> {
        refuse_conflicts(|name| match name {
            "graph" => base.graph.is_some().then_some(Named("table")),
            "max" => self.max.and(Some(Named(name))),
            "moves" => self.moves.as_ref().and(Some(Named(name))),
            _ => None,
        })?;
        if self.graph.is_some() || self.generate.is_some() {
            Build { max: base.max, rules: base.rules, .. } = Build::default();
        }
        base.max = self.max.unwrap_or(base.max.min(self.ceiling.unwrap_or(u32::MAX)));
        base.rules.moves = self.moves.unwrap_or(base.rules.moves);
        base.rules.ceiling = self.ceiling.or(base.rules.ceiling);
        base.counts &= !self.no_counts;
        if let Some(path) = &self.graph {
            base.graph = Some(self.reading.read(path)?);
        } else if let Some(generator) = self.generate {
            base.graph = Some(generator.generate(self.seed)?);
        }
        let PairOptions { sources, targets } = self.pairs;
        for (set, side) in [(sources, &mut base.sources), (targets, &mut base.targets)] {
            *side = match (set, &base.graph) {
                (Some(set), Some(graph)) => {
                    sets::in_graph(&set, |name| graph.node(name).is_some())?
                }
                (Some(set), None) => sets::on_line(&set)?,
                (None, _) => continue,
            };
        }
        Ok(base)
    }
}

impl Reading {
    fn read(self, graph: &Path) -> Result<Network> {
        let open = |path: &Path| if path == "-" { Ok(Input::stdin()) } else { Input::open(path) };
        let import = Import {
            directed: (self.directed || self.undirected).then_some(self.directed),
            graph_format: self.graph_format,
            cost: self.cost,
            reverse_cost: self.reverse_cost,
            second_cost: self.second_cost,
            edge_id: self.edge_id,
            one_way: self.one_way,
            two_way: self.two_way,
            no_edge: self.no_edge,
            node_name: self.node_name,
            unweighted: self.unweighted,
            decimals: self.decimals,
            nodes: self.nodes.map(|path| NodeList::read(open(&path)?)).transpose()?,
            columns: self.dialect.columns.clone(),
            header: self.dialect.header(),
            dialect: self.dialect.options(),
        };
        import.read(open(graph)?)
    }
}
