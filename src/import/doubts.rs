//! Refuses rows that read as edges, where the finished list shows that they may be something else.

use foldhash::{HashMap, HashSet};

use crate::Setting::{Named, Off};
use crate::graph::Names;
use crate::rows::Fault;

#[derive(Debug, Default)]
pub(super) struct Doubts {
    /// The line of the first edge, if nothing says that it is one.
    pub first_line: Option<u64>,
    /// The rows that look like the header of a joined file.
    pub strays: Vec<Stray>,
}

#[derive(Debug)]
pub(super) struct Stray {
    /// Its place among the edges.
    pub index: usize,
    pub line: u64,
    /// Whether both its names are those of columns. If not, it stands out only among numbers.
    pub names_columns: bool,
}

impl Doubts {
    /// The error has the line of the row.
    pub fn settle(&self, names: &Names, ends: &[[u32; 2]]) -> Result<(), (u64, Fault)> {
        let size_line = self.first_line.and_then(|line| Some((line, size_line(names, ends)?)));
        size_line.or_else(|| self.stray_header(names, ends)).map_or(Ok(()), Err)
    }

    /// A header's names are nodes of no other edge.
    fn stray_header(&self, names: &Names, ends: &[[u32; 2]]) -> Option<(u64, Fault)> {
        self.strays.first()?;
        let pairs: HashSet<[u32; 2]> = self.strays.iter().map(|it| ends[it.index]).collect();
        let mut is_met: HashMap<u32, bool> =
            pairs.iter().flatten().map(|&it| (it, false)).collect();
        let mut others = (0..names.len).filter(|node| !is_met.contains_key(node)).peekable();
        let among_numbers = others.peek().is_some() && others.all(|it| number(names, it).is_some());
        let mut strays = self.strays.iter().filter(|stray| stray.names_columns || among_numbers);
        strays.clone().next()?;
        for node in ends.iter().filter(|&pair| !pairs.contains(pair)).flatten() {
            is_met.entry(*node).and_modify(|is_met| *is_met = true);
        }
        let stray = strays.find(|it| !ends[it.index].iter().any(|end| is_met[end]))?;
        let cause = "this line looks like another header, and no other edge has its names";
        let advice =
            "remove it and check the order of the columns below it, or list the nodes with {}";
        Some((stray.line, Fault::advised(cause.to_owned(), advice, [Named("nodes")])))
    }
}

fn number(names: &Names, node: u32) -> Option<i64> {
    names.name(node).ok()?.as_integer()
}

/// A contest's input starts with the numbers of nodes and edges, which look like an edge.
fn size_line(names: &Names, ends: &[[u32; 2]]) -> Option<Fault> {
    let (&[nodes, edges], rest @ [_, ..]) = ends.split_first()? else { return None };
    let (nodes, edges) = (number(names, nodes)?, number(names, edges)?);
    let is_counted = |&node| number(names, node).is_some_and(|name| (0..=nodes).contains(&name));
    (edges == rest.len() as i64 && rest.as_flattened().iter().all(is_counted)).then(|| {
        let cause = format!("`{nodes} {edges}` may be an edge, or the numbers of nodes and edges");
        Fault::advised(cause, "remove it, or add {} if it is an edge", [Off("header")])
    })
}
