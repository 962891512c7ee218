//! `hideseek info`

use std::io::{self, BufWriter, Write};

use anyhow::Context;
use bytesize::ByteSize;
use hideseek::{Info, NamedExtreme, Table};
use serde_json::json;

use crate::common::TableOption;
use crate::common::terminal::Bar;

const EXAMPLES: &str = "\
Examples:
  # What is in this table?
  hideseek info -t roads.table

  # Its nodes, in the order of an exported matrix
  hideseek info -t roads.table --nodes";

const ABOUT: &str = "\
Describe a table: its graph, its size and its longest distance

It also gives the sums of all distances and ways, and says how the table is stored:

  labels     An index for roads and the like, which grows with the nodes
  landmarks  An index of distances for social, citation and web graphs. Ways
             and routes take a search, so a distance alone is far quicker.
  tiles      Every pair's answer
  search     The graph and no answers, so every answer is a search
  runs       The number line's answers, compressed";

/// Describe a table: its graph, its size and its longest distance
#[derive(clap::Args)]
#[command(long_about = ABOUT, after_help = EXAMPLES)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,

    /// Print the names of the nodes instead, in order and one on each line
    #[arg(long)]
    nodes: bool,

    /// Work out the sums and the longest distance even where that takes minutes or more
    ///
    /// A table stored as labels, landmarks or search has to work out each pair. Above 10^9 pairs,
    /// it does so only with --sums.
    #[arg(long, conflicts_with = "nodes")]
    sums: bool,
}

impl Args {
    pub fn run(self, table: &TableOption) -> anyhow::Result<()> {
        let table = table.open()?;
        if self.nodes {
            return self.print_nodes(&table);
        }
        let describe = if self.sums { Table::info_with_sums } else { Table::info };
        let info = describe(&table, &Bar::new("reading", true))?;
        let text =
            if self.json { serde_json::to_string_pretty(&info)? } else { prose(&table, &info) };
        writeln!(io::stdout(), "{text}")?;
        Ok(table.require_no_bad_part()?)
    }

    fn print_nodes(&self, table: &Table) -> anyhow::Result<()> {
        let mut out = BufWriter::new(io::stdout().lock());
        for node in 0..table.nodes() {
            let name = table.name(node)?;
            if self.json {
                let open = if node == 0 { '[' } else { ' ' };
                let close = if node == table.max() { ']' } else { ',' };
                writeln!(out, "{open}{}{close}", json!(name))?;
                continue;
            }
            let line = name.to_list_line().with_context(|| {
                let cause = "has a line break, or a space at one end";
                format!("the name {} {cause}; add --json", json!(name))
            })?;
            writeln!(out, "{line}")?;
        }
        Ok(out.flush()?)
    }
}

fn prose(table: &Table, info: &Info) -> String {
    // As JSON, a name is set off from the words around it, and its control characters are escaped.
    let extreme =
        |NamedExtreme { value, n, k }: &_| format!("{value}, from {} to {}", json!(n), json!(k));
    let is_full = info.pairs == u64::from(info.nodes).pow(2);
    let stored = |count: usize| (table.is_graph() || !is_full).then(|| count.to_string());
    let distance_sum = info.distance_sum.map(|sum| sum.to_string());
    let ways_sum = info.ways_sum.map(|sum| sum.to_string());
    let is_whole = info.missing_parts.is_empty();
    // As Slurm's `--array` takes them.
    let range = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let missing =
        Vec::from_iter(info.missing_parts.chunk_by(|a, b| a + 1 == *b).map(range)).join(",");
    let unsummed = if is_whole { "add --sums" } else { "build the missing parts" };
    let lines = [
        ("table", Some(format!("{}, format {}", table.path().display(), info.format_version))),
        (
            "graph",
            table.is_graph().then(|| {
                format!("{} nodes, {} edges counting each direction", info.nodes, info.arcs)
            }),
        ),
        ("second cost", info.second_cost.then(|| "stored".to_owned())),
        ("edge ids", info.edge_ids.then(|| "stored".to_owned())),
        ("moves", info.moves.as_ref().map(|_| table.rules().to_string())),
        ("range", info.max.map(|max| format!("0..={max}"))),
        ("size", Some(format!("{}, stored as {}", ByteSize(info.bytes), info.storage))),
        ("parts", info.parts.map(|parts| parts.to_string())),
        ("missing parts", (!is_whole).then_some(missing)),
        ("sources", stored(info.sources)),
        ("targets", stored(info.targets)),
        ("pairs", Some(info.pairs.to_string())),
        ("unreachable", info.unreachable_pairs.map(|pairs| pairs.to_string())),
        ("distance sum", distance_sum.or(Some(format!("not worked out; {unsummed}")))),
        ("farthest pair", info.hardest_pair.as_ref().map(|it| format!("distance {}", extreme(it)))),
        ("ways sum", ways_sum.or((!info.counts).then(|| "not counted".to_owned()))),
        ("most ways", info.most_ways_pair.as_ref().map(extreme)),
    ];
    let lines =
        lines.into_iter().filter_map(|(name, value)| Some(format!("{name:<13} {}", value?)));
    lines.collect::<Vec<_>>().join("\n")
}
