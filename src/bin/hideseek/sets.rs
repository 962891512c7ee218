//! The SET of `--sources` and `--targets`. What it means depends on the nodes that there are.

use std::ops::Bound::{Excluded, Included, Unbounded};
use std::path::Path;

use hideseek::{Error, Input, NodeSet, Result, Table, keep_inputs, parse_number};

use crate::common::{TableOption, misuse, shell_word};
use crate::values::{ends, invalid_value};

#[derive(clap::Args)]
pub struct PairOptions {
    /// Only the pairs from these nodes: one node, @FILE with a node on each line, or a range such
    /// as 0..=99
    ///
    /// A range needs nodes that are whole numbers. 0..=99 and 0..100 are the same range, and either
    /// end may be left out.
    #[arg(long, value_name = "SET", allow_hyphen_values = true)]
    pub sources: Option<String>,

    /// Only the pairs to these nodes, written as for --sources
    #[arg(long, value_name = "SET", allow_hyphen_values = true)]
    pub targets: Option<String>,
}

impl PairOptions {
    /// The lists of nodes that it reads.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.sources.iter().chain(&self.targets).filter_map(|set| file(set))
    }

    /// The table with only these sources and targets. None of `outputs` may be a list of them.
    pub fn select(&self, table: &TableOption, outputs: &[impl AsRef<Path>]) -> Result<Table> {
        keep_inputs(&Vec::from_iter(self.files()), outputs)?;
        let table = &table.open()?;
        let read = |typed: &Option<String>, option| {
            let Some(set) = typed else { return Ok(NodeSet::All) };
            let is_node = |name: &str| table.node(name).is_ok();
            let nodes = if table.is_graph() { in_graph(set, is_node) } else { on_line(set) };
            nodes.map_err(|error| match error {
                Error::Invalid { cause, remedy: None } => invalid_value(set, option, &cause),
                error => error,
            })
        };
        let sources = read(&self.sources, "--sources <SET>")?;
        table.select(&sources, &read(&self.targets, "--targets <SET>")?)
    }
}

fn file(set: &str) -> Option<&Path> {
    set.strip_prefix('@').map(Path::new)
}

pub fn on_line(set: &str) -> Result<NodeSet> {
    if let Some(path) = file(set) {
        return NodeSet::read_positions(Input::open(path)?);
    }
    let bound = |text: &str| match position(text)? {
        value if value > u32::MAX.into() => Err(misuse(format!("{value} is beyond any table"))),
        value => Ok(value),
    };
    let nodes = range(set, bound).transpose();
    let nodes = nodes.unwrap_or_else(|| bound(set).map(|only| NodeSet::Range(only..=only)));
    nodes.or_else(|error| refuse_bare_file(set).and(Err(error)))
}

/// A node's name is that node, whatever else it looks like.
pub fn in_graph(set: &str, is_node: impl Fn(&str) -> bool) -> Result<NodeSet> {
    if is_node(set) {
        return Ok(NodeSet::of([set]));
    } else if let Some(path) = file(set) {
        return NodeSet::read(Input::open(path)?);
    }
    refuse_bare_file(set)?;
    let bound = |text: &str| text.parse().or_else(|_| position(text));
    let first_number = set.split("..").find(|end| !end.is_empty()).unwrap_or_default();
    let is_range = bound(first_number.trim_start_matches('=')).is_ok();
    let range = if is_range { range(set, bound)? } else { None };
    // The library words the error for a name that no node has.
    Ok(range.unwrap_or_else(|| NodeSet::of([set])))
}

/// Fails if `set`, which names no node, is the path of a file.
fn refuse_bare_file(set: &str) -> Result<()> {
    if !Path::new(set).exists() {
        return Ok(());
    }
    let list = shell_word(&format!("@{set}"));
    Err(misuse(format!(
        "{set:?} is a file, and no node has that name; for the nodes that it lists, give {list}"
    )))
}

/// The nodes in the range, if `set` is written as one.
fn range(set: &str, bound: impl Fn(&str) -> Result<i64>) -> Result<Option<NodeSet>> {
    let Some((start, end)) = ends(set, bound)? else { return Ok(None) };
    let first = if let Included(first) = start { first } else { i64::MIN };
    Ok(Some(match end {
        Unbounded => NodeSet::From(first),
        Included(last) if first <= last => NodeSet::Range(first..=last),
        Excluded(end) if first < end => NodeSet::Range(first..=end - 1),
        _ => return Err(misuse(format!("the range `{set}` is empty"))),
    }))
}

fn position(text: &str) -> Result<i64> {
    let value = parse_number(text).map_err(|why| {
        misuse(format!("{why}; write A..=B, A..B without B, A.., one node or @FILE"))
    })?;
    value.try_into().map_err(|_| misuse(format!("`{text}` is beyond any table")))
}
