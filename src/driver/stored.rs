//! Takes a problem back out of its table.

use std::path::Path;

use super::{Build, DEFAULT_MAX, needs_parts};
use crate::error::{Error, Result, Setting};
use crate::graph::{NameKind, Names, Network, NodeSet, Nodes, Rules};
use crate::import::NodeList;
use crate::output::{Folder, Output};
use crate::support::pipeline::on_threads;
use crate::table::{LayoutChoice, Table};

impl Build {
    /// The build of what `table` holds: its rules and `max` or its graph, its pairs and its counts.
    pub fn like(table: &Table) -> Result<Self> {
        let names =
            |nodes: &Nodes| nodes.iter().map(|it| table.name(it)).collect::<Result<Vec<_>>>();
        let all = Nodes::from(0..table.nodes());
        let set = |side| if side == &all { Ok(NodeSet::All) } else { names(side).map(NodeSet::of) };
        table.while_unchanged(|| {
            let [sources, targets] = table.stored_sides()?;
            let (sources, targets, counts) = (set(sources)?, set(targets)?, table.has_counts());
            let build = Self { sources, targets, counts, ..Self::default() };
            if !table.is_graph() {
                return Ok(Self { max: table.max(), rules: table.rules().clone(), ..build });
            }
            Network::admit(table.nodes().into(), table.arcs())?;
            let names = match table.names() {
                Names { kind: NameKind::Counted, first, len, .. } => {
                    Names::counted(first, len).into()
                }
                _ => NodeList::of(names(&all)?)?.0,
            };
            let network = Network::of_arcs(names, table.adjacencies()?, table.decimals());
            let network =
                if table.has_tuple_names() { network.with_tuple_names() } else { network };
            Ok(Self { graph: Some(network), ..build })
        })
    }

    /// The build that the plan in `folder` is for. This one may say only how to search.
    pub(super) fn as_planned(&self, folder: &Folder) -> Result<Self> {
        let is_plain = (self.max, self.counts, self.require_counts) == (DEFAULT_MAX, true, false)
            && (&self.rules, self.layout) == (&Rules::default(), LayoutChoice::Auto)
            && [&self.sources, &self.targets] == [&NodeSet::All; 2]
            && self.graph.is_none();
        if !is_plain {
            return Err(needs_parts());
        } else if !folder.has_plan() {
            let cause = format!("there is no plan of a table in parts in {folder}");
            return Err(Error::advised(
                cause,
                "give the whole build, with {}",
                [Setting::Named("parts")],
            ));
        }
        let plan = on_threads(self.threads, || folder.open())?;
        let options = plan.header().member.ok_or_else(needs_parts)?.options;
        let Self { max, rules, graph, sources, targets, counts, .. } = Self::like(&plan)?;
        Ok(Self {
            max,
            rules,
            graph,
            sources,
            targets,
            counts: counts || plan.uncounted().is_some(),
            require_counts: options.require_counts,
            layout: options.layout,
            size_limit: u64::MAX,
            parts: Some(options.parts),
            ..*self
        })
    }
}

impl Table {
    /// Writes the table to `path`, where it appears whole or not at all. Without `force` it
    /// replaces only what a build would.
    pub fn save(&self, path: impl AsRef<Path>, force: bool) -> Result<()> {
        let folder =
            || Error::invalid(format!("{} is a folder, so copy it", self.path().display()));
        let (bytes, contents) =
            (self.as_bytes().ok_or_else(folder)?, Build::like(self)?.contents()?);
        Output::for_table(path.as_ref(), contents, force)?.commit_bytes(bytes)
    }
}
