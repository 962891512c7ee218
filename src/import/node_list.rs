//! A list of all nodes, which fixes their order and adds those that have no edge.

use std::fmt;
use std::sync::Arc;

use super::interner::{BYTES_BETWEEN_CHECKS, NameInterner};
use crate::error::{Error, Result, quoted};
use crate::graph::{Name, NameKind, Names, Network};
use crate::rows::{Fault, Input, NameLines, cells_of, name_in};
use crate::support::progress::checkpoint_at;

/// A message suggests that the list is a table of nodes if each of its first lines, up to this
/// many, has several cells.
const TABLE_LINES: usize = 10;

/// All the nodes of a graph, in the order to use. Cloning it copies nothing.
#[derive(Clone)]
pub struct NodeList(pub(crate) Arc<Names>);

impl NodeList {
    /// The list of these names. Each keeps its type, so `"17"` is text, and all must have the same
    /// type. An error counts the names from 0.
    pub fn of<'a>(names: impl IntoIterator<Item = impl Into<Name<'a>>>) -> Result<Self> {
        let mut names = (0..).zip(names);
        let next = || Ok(names.next().map(|(index, name)| (index, name.into())));
        Self::collect("the nodes", "element", true, next).map_err(Error::in_graph)
    }

    /// The integers from 0 up to `len`.
    pub fn counted(len: usize) -> Result<Self> {
        Network::check_size(len as u64, 0).map(|()| Self(Arc::new(Names::counted(0, len as u32))))
    }

    /// Reads a name from each line that is not empty or a comment.
    pub fn read(input: Input) -> Result<Self> {
        let mut list = NameLines::open(input).map_err(Error::in_graph)?;
        let name = list.0.name().to_owned();
        let next = || list.next(|text| Ok(name_in(text)?.into_owned()));
        Self::collect(&name, "line", false, next).map_err(Error::in_graph)
    }

    /// Makes a list of the names that `next` gives, each with its place in `input`. `unit` is what
    /// messages call a place. If it `keeps_types`, text such as `"17"` stays text.
    pub(super) fn collect<'a>(
        input: &str,
        unit: &'static str,
        keeps_types: bool,
        mut next: impl FnMut() -> Result<Option<(u64, Name<'a>)>>,
    ) -> Result<Self> {
        let located = |(place, fault): (u64, Fault)| fault.at(input, unit, place);
        let twice = |place, name: &Name| {
            located((place, format!("{} is listed twice", name.shown()).into()))
        };
        let mut interner = NameInterner::default();
        let mut places: Vec<u64> = Vec::new();
        let mut checked_bytes = 0;
        while let Some((place, name)) = next()? {
            if keeps_types {
                interner.keep_type(&name).map_err(|fault| located((place, fault)))?;
            }
            let serial = interner.serial(&name, place).map_err(|fault| located((place, fault)))?;
            if (serial as usize) < places.len() {
                return Err(twice(place, &name));
            }
            places.push(place);
            if interner.bytes() > checked_bytes + BYTES_BETWEEN_CHECKS {
                checked_bytes = interner.bytes();
                Network::check_size_with_names(places.len() as u64, 0, checked_bytes)?;
            }
        }
        let list = interner.into_list().map_err(located)?;
        if list.is_empty() {
            return Err(Error::BadGraph(format!("there is no node in {input}")));
        }
        let names = Names::of(&list)?;
        // `17` and `17.0` have only now become one name. A search for it finds just one of the two.
        for (node, name) in list.iter().enumerate() {
            checkpoint_at(node)?;
            if let Some(found) = names.find(name)?.filter(|&found| found as usize != node) {
                return Err(twice(places[node.max(found as usize)], name));
            }
        }
        Ok(Self(Arc::new(names)))
    }
}

/// The fault for a `name` that is not among the listed `names`. The user may have given a table
/// with lines such as `7,Alder`, each of which was taken whole as one name. The message then says
/// which column to keep.
#[cold]
pub(super) fn not_listed(names: &Names, name: &Name) -> Fault {
    let missing = format!("{} is not in the list of nodes", name.shown());
    let name = name.to_string();
    let count = if names.kind == NameKind::Text { names.len } else { 0 };
    let lines = (0..count).filter_map(|node| Some(names.name(node).ok()?.to_string()));
    let has_columns = |line: &String| cells_of(line).len() > 1;
    let place = |line: String| Some((cells_of(&line).iter().position(|cell| *cell == name)?, line));
    let is_table = lines.clone().take(TABLE_LINES).all(|line| has_columns(&line));
    let holding = || lines.filter(|line| line.contains(&name)).find_map(place);
    let Some((column, line)) = is_table.then(holding).flatten() else { return missing.into() };
    format!(
        "{missing}, which seems to have several columns, as in {}; \
         each line is one name, so keep only column {} and leave out any header",
        quoted(line.as_bytes()),
        column + 1
    )
    .into()
}

impl fmt::Debug for NodeList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "NodeList({} nodes)", self.0.len)
    }
}
