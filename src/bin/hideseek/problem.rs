//! The options of `build` and `bench` that say which pairs to answer, and in which graph.

use std::path::{Path, PathBuf};

use hideseek::{Build, Generator, Import, Input, Moves, Network, NodeList, Result};

use crate::common::queries::DialectArgs;
use crate::common::{column_pair, misuse};
use crate::sets::Set;
use crate::values::number;

const LINE: [&str; 3] = ["max", "moves", "ceiling"];

#[derive(clap::Args)]
#[command(mut_group("DialectArgs", |it| it.requires("graph").conflicts_with_all(LINE).conflicts_with("generate")))]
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

    /// Only the pairs from these nodes: A..=B, A..B without B, A.., one node, or @FILE with a node on each line
    #[arg(long, value_name = "SET", allow_hyphen_values = true)]
    sources: Option<Set>,

    /// Only the pairs to these nodes
    #[arg(long, value_name = "SET", allow_hyphen_values = true)]
    targets: Option<Set>,

    /// An edge list, or Matrix Market (.mtx), DIMACS (.gr) or METIS (.graph); `-` is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = LINE, help_heading = "Graphs")]
    graph: Option<PathBuf>,

    /// A seeded graph: kron:SCALE (Graph500), urand:SCALE (uniform) or roads:SIDE (a grid with costs)
    #[arg(long, value_name = "KIND:SIZE", help_heading = "Graphs")]
    #[arg(conflicts_with_all = LINE, conflicts_with = "graph")]
    generate: Option<Generator>,

    /// The seed for --generate
    #[arg(long, value_parser = number::<u64>, default_value_t = 1, help_heading = "Graphs")]
    #[arg(requires = "generate", conflicts_with_all = LINE, conflicts_with = "graph")]
    seed: u64,

    #[command(flatten)]
    reading: Reading,

    #[command(flatten, next_help_heading = "Graphs")]
    dialect: DialectArgs,
}

// Clap drops a requirement that conflicts with a given option, so the conflicts are repeated.
#[derive(clap::Args)]
#[group(requires = "graph", conflicts_with_all = LINE, conflicts_with = "generate")]
struct Reading {
    /// Each edge leads one way
    #[arg(long, conflicts_with = "undirected", help_heading = "Graphs")]
    directed: bool,

    /// Each edge leads both ways
    #[arg(long, help_heading = "Graphs")]
    undirected: bool,

    /// The edge list's column of costs, by name or by number from 1
    #[arg(long, value_name = "COLUMN", help_heading = "Graphs")]
    cost: Option<String>,

    /// Every edge costs 1, whatever else the file holds
    #[arg(long, conflicts_with_all = ["cost", "decimals"], help_heading = "Graphs")]
    unweighted: bool,

    /// Round costs to this many places
    #[arg(long, value_name = "D", help_heading = "Graphs")]
    decimals: Option<u8>,

    /// All nodes, one on each line, in the order to use
    #[arg(long, value_name = "FILE", help_heading = "Graphs")]
    nodes: Option<PathBuf>,

    /// The edge list's columns of the two ends, by name or by number from 1
    #[arg(long, value_name = "FROM,TO", value_parser = column_pair, help_heading = "Graphs")]
    columns: Option<[String; 2]>,

    /// The edge list's first row is a header
    #[arg(long, conflicts_with = "no_header", help_heading = "Graphs")]
    header: bool,

    /// The edge list's first row is an edge
    #[arg(long, help_heading = "Graphs")]
    no_header: bool,
}

impl Problem {
    /// Fails if one of `outputs` is a file that it reads.
    pub fn keep_inputs(&self, outputs: impl IntoIterator<Item: AsRef<Path>>) -> Result<()> {
        let files = self.graph.iter().chain(&self.reading.nodes);
        let files = files.map(|path| if path == "-" { Path::new("/dev/stdin") } else { path });
        let lists = self.sources.iter().chain(&self.targets).filter_map(Set::file);
        hideseek::keep_inputs(&Vec::from_iter(files.chain(lists)), outputs)
    }

    /// `base`, with whatever these options say in its place. It reads or generates the graph.
    pub fn over(self, mut base: Build) -> Result<Build> {
        if base.graph.is_some() && (self.max.or(self.ceiling).is_some() || self.moves.is_some()) {
            return Err(misuse(
                "the table is for a graph, which has no --max, --moves or --ceiling",
            ));
        }
        base.max = self.max.unwrap_or(base.max.min(self.ceiling.unwrap_or(u32::MAX)));
        base.rules.moves = self.moves.unwrap_or(base.rules.moves);
        base.rules.ceiling = self.ceiling.or(base.rules.ceiling);
        base.counts &= !self.no_counts;
        if let Some(path) = &self.graph {
            base.graph = Some(self.reading.read(path, &self.dialect)?);
        } else if let Some(generator) = self.generate {
            base.graph = Some(generator.generate(self.seed)?);
        }
        for (set, side) in [(self.sources, &mut base.sources), (self.targets, &mut base.targets)] {
            *side = match (set, &base.graph) {
                (Some(set), Some(graph)) => set.in_graph(|name| graph.node(name).is_some())?,
                (Some(set), None) => set.on_line()?,
                (None, _) => continue,
            };
        }
        Ok(base)
    }
}

impl Reading {
    fn read(self, graph: &Path, dialect: &DialectArgs) -> Result<Network> {
        let open = |path: &Path| if path == "-" { Ok(Input::stdin()) } else { Input::open(path) };
        let import = Import {
            directed: (self.directed || self.undirected).then_some(self.directed),
            cost: self.cost,
            unweighted: self.unweighted,
            decimals: self.decimals,
            nodes: self.nodes.map(|path| NodeList::read(open(&path)?)).transpose()?,
            columns: self.columns,
            header: (self.header || self.no_header).then_some(self.header),
            dialect: dialect.options(),
        };
        import.read(open(graph)?)
    }
}
