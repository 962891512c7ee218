//! Takes a problem back out of its table.

use crate::{Build, Network, NodeList, NodeSet, Nodes, Result, Table};

impl Build {
    /// The build of what `table` holds: its rules and `max` or its graph, its pairs and its counts.
    pub fn like(table: &Table) -> Result<Self> {
        let names =
            |nodes: &Nodes| nodes.iter().map(|it| table.name(it)).collect::<Result<Vec<_>>>();
        let all = Nodes::from(0..table.nodes());
        let set = |side| if side == &all { Ok(NodeSet::All) } else { names(side).map(NodeSet::of) };
        table.steady(|| {
            let [sources, targets] = table.stored_sides()?;
            let (sources, targets, counts) = (set(sources)?, set(targets)?, table.has_counts());
            let build = Self { sources, targets, counts, ..Self::default() };
            if !table.is_graph() {
                return Ok(Self { max: table.max(), rules: table.rules().clone(), ..build });
            }
            Network::admit(table.nodes().into(), table.arcs())?;
            let (NodeList(names), graph) = (NodeList::of(names(&all)?)?, &table.graph()?);
            let from = |tail| graph.successors(tail).map(move |(head, cost)| (tail, head, cost));
            let arcs = all.iter().flat_map(from);
            let network = Network::new(names, arcs, table.decimals(), Some(true))?;
            Ok(Self { graph: Some(network), ..build })
        })
    }
}
