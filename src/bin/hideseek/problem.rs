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
use crate::values::{MOVES_HELP, number};

/// The heading in the help for the options that say what a table holds.
pub const STORING: &str = "What to work out";
const GRAPH: &str = "Your graph";
const LINE: &str = "The number line, in place of a graph";
const GENERATED: &str = "A random graph, for trying things out";

#[derive(clap::Args)]
pub struct Problem {
    /// The graph's file, such as a CSV with an edge in each row; `-` is standard input
    ///
    /// An edge list may be text, JSON, Parquet or a folder of Parquet files. GraphML, a matrix,
    /// Matrix Market, DIMACS and METIS are read too.
    #[arg(long, value_name = "FILE", help_heading = GRAPH)]
    graph: Option<PathBuf>,

    #[command(flatten, next_help_heading = GRAPH)]
    reading: Reading,

    /// The last position, at most 10^7 [default: 100000, or a lower --ceiling]
    #[arg(long, value_parser = number::<u32>, allow_negative_numbers = true, help_heading = LINE)]
    max: Option<u32>,

    #[arg(long, allow_hyphen_values = true, help = MOVES_HELP, help_heading = LINE)]
    moves: Option<Moves>,

    /// The highest position that a route may visit, at most 10^8 [default: no limit]
    #[arg(long, value_name = "C", value_parser = number::<u32>, allow_negative_numbers = true)]
    #[arg(help_heading = LINE)]
    ceiling: Option<u32>,

    /// kron:S is like a social network of 2^S nodes, urand:S has 2^S nodes joined at random, and
    /// roads:S is a grid of S by S with costs
    #[arg(long, value_name = "KIND:SIZE", help_heading = GENERATED)]
    generate: Option<Generator>,

    /// The same seed gives the same graph
    #[arg(long, value_parser = number::<u64>, default_value_t = 1)]
    #[arg(help_heading = GENERATED, hide_short_help = true)]
    seed: u64,

    #[command(flatten, next_help_heading = STORING)]
    pairs: PairOptions,

    /// Find distances alone, and do not count the fastest routes
    #[arg(long, help_heading = STORING)]
    no_counts: bool,
}

#[derive(clap::Args)]
struct Reading {
    /// Each edge leads one way, from its first node to its second
    #[arg(long, conflicts_with = "undirected")]
    directed: bool,

    /// Each edge leads both ways
    #[arg(long)]
    undirected: bool,

    /// The column with each edge's cost, such as its time or length
    ///
    /// A COLUMN is a name, or a number from 1. In GraphML it is an attribute of the edges.
    #[arg(long, value_name = "COLUMN")]
    cost: Option<String>,

    /// Every edge costs 1, so a distance counts edges
    #[arg(long)]
    unweighted: bool,

    /// A column to add up along the fastest route, such as length where the cost is time
    ///
    /// The sum is the field `second_cost`. Where several routes are fastest, it is their least sum.
    #[arg(long, value_name = "COLUMN")]
    second_cost: Option<String>,

    /// The column that names each edge, for joining routes and loads back to your rows
    ///
    /// The field `edges` then lists a route's edges, and `hideseek loads` has the column `edge`.
    #[arg(long, value_name = "COLUMN")]
    edge_id: Option<String>,

    /// The column that marks one-way edges with 1, true or yes, and the others with 0, false or no
    #[arg(long, value_name = "COLUMN")]
    one_way: Option<String>,

    /// The column that marks two-way edges with 1, true or yes, and the others with 0, false or no
    #[arg(long, value_name = "COLUMN", hide_short_help = true)]
    two_way: Option<String>,

    /// The column with each edge's cost in the other direction, as in pgRouting
    ///
    /// A negative or empty value, here or in --cost, then closes that direction.
    #[arg(long, value_name = "COLUMN", hide_short_help = true)]
    reverse_cost: Option<String>,

    /// The cost that means "no edge", such as -1, NA or ''
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, hide_short_help = true)]
    no_edge: Option<String>,

    /// Round each cost to D decimal places
    #[arg(long, value_name = "D")]
    decimals: Option<u8>,

    /// A file of all nodes, one on each line; it sets their order, and adds those without an edge
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    nodes: Option<PathBuf>,

    /// In GraphML, the attribute that names the nodes [default: their id]
    #[arg(long, value_name = "ATTRIBUTE", hide_short_help = true)]
    node_name: Option<String>,

    /// The format of the graph's file [default: by its content or its extension]
    #[arg(long, value_name = "FORMAT", value_parser = choice::<GraphFormat>())]
    #[arg(hide_short_help = true)]
    graph_format: Option<GraphFormat>,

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
