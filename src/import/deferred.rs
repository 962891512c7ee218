//! The checks of an edge list that must wait until all edges are known.
//!
//! Each check refuses a row that reads as a good edge, but that the other edges show to be
//! something else: a line with the graph's size, a second header, or half of a two-way edge.

use foldhash::{HashMap, HashSet};

use crate::error::Setting::{self, Named, Off};
use crate::graph::Names;
use crate::rows::{Fault, KnownFlag};

/// The rows to check at the end, which the readers note as they go.
#[derive(Debug, Default)]
pub(super) struct DeferredChecks {
    /// The line of the first edge, if that edge may really be the numbers of nodes and edges.
    pub first_line: Option<u64>,
    /// The rows that may be the header of an appended file.
    pub header_like_rows: Vec<HeaderLikeRow>,
    /// The rows that must be listed both ways.
    two_way_rows: Vec<TwoWayRow>,
    /// About the bytes that the two-way rows take, with the lines that the reader has put aside.
    pub bytes: u64,
}

/// A row of two words that was added as an edge, but may be a header.
#[derive(Debug)]
pub(super) struct HeaderLikeRow {
    /// The row's index among the edges.
    pub index: usize,
    pub line: u64,
    /// Whether both names are headings, such as `source`. If not, the row is suspicious only where
    /// all other nodes are numbers.
    pub has_headings: bool,
}

/// A row that is read as one-way, though a flag marks it as two-way.
#[derive(Debug)]
pub(super) struct TwoWayRow {
    /// The row's index among the edges.
    pub index: usize,
    /// The row's line, or its index in memory.
    pub place: u64,
    pub flag: &'static KnownFlag,
}

impl DeferredChecks {
    pub fn push_two_way(&mut self, row: TwoWayRow) {
        // Count the row twice, since the check at the end puts it into a set too.
        self.bytes += 2 * size_of::<TwoWayRow>() as u64;
        self.two_way_rows.push(row);
    }

    /// Runs all checks on the graph's `names` and the `ends` of its edges. The error has the place
    /// of the row at fault.
    pub fn settle(&self, names: &Names, ends: &[[u32; 2]]) -> Result<(), (u64, Fault)> {
        let size_line =
            self.first_line.and_then(|line| Some((line, size_line(line, names, ends)?)));
        let fault = size_line
            .or_else(|| self.repeated_header(names, ends))
            .or_else(|| self.missing_way_back(ends));
        fault.map_or(Ok(()), Err)
    }

    /// The first two-way row whose reverse is not listed.
    fn missing_way_back(&self, ends: &[[u32; 2]]) -> Option<(u64, Fault)> {
        self.two_way_rows.first()?;
        let mut lacking: HashSet<[u32; 2]> =
            self.two_way_rows.iter().map(|it| ends[it.index]).collect();
        for &[from, to] in ends {
            lacking.remove(&[to, from]);
        }
        let row = self.two_way_rows.iter().find(|row| lacking.contains(&ends[row.index]))?;
        let KnownFlag { name, two_way_value } = *row.flag;
        let cause = format!("`{name}` marks this edge as two-way, but it is listed only one way");
        let setting = Setting::to(if two_way_value { "two_way" } else { "one_way" }, name);
        Some((row.place, Fault::advised(cause, "follow that flag with {}", [setting])))
    }

    /// The first row that looks like a header, and whose two names occur in no ordinary edge.
    fn repeated_header(&self, names: &Names, ends: &[[u32; 2]]) -> Option<(u64, Fault)> {
        self.header_like_rows.first()?;
        let pairs: HashSet<[u32; 2]> =
            self.header_like_rows.iter().map(|it| ends[it.index]).collect();
        let mut has_other_edge: HashMap<u32, bool> =
            pairs.iter().flatten().map(|&it| (it, false)).collect();
        let mut others =
            (0..names.len).filter(|node| !has_other_edge.contains_key(node)).peekable();
        let among_numbers =
            others.peek().is_some() && others.all(|it| integer_name(names, it).is_some());
        let mut header_like_rows =
            self.header_like_rows.iter().filter(|row| row.has_headings || among_numbers);
        header_like_rows.clone().next()?;
        for node in ends.iter().filter(|&pair| !pairs.contains(pair)).flatten() {
            has_other_edge.entry(*node).and_modify(|has_other_edge| *has_other_edge = true);
        }
        let row =
            header_like_rows.find(|it| !ends[it.index].iter().any(|end| has_other_edge[end]))?;
        let cause = "this line looks like another header, and no other edge has its names";
        let advice =
            "remove it and check the order of the columns below it, or list the nodes with {}";
        Some((row.line, Fault::advised(cause, advice, [Named("nodes")])))
    }
}

fn integer_name(names: &Names, node: u32) -> Option<i64> {
    names.name(node).ok()?.as_integer()
}

/// Refuses a first edge that would be right as the graph's size, which is how programming contests
/// start their input. `5 7` is refused if 7 edges follow, and all their nodes lie from 0 to 5.
fn size_line(line: u64, names: &Names, ends: &[[u32; 2]]) -> Option<Fault> {
    let (&[nodes, edges], rest @ [_, ..]) = ends.split_first()? else { return None };
    let (nodes, edges) = (integer_name(names, nodes)?, integer_name(names, edges)?);
    let is_counted =
        |&node| integer_name(names, node).is_some_and(|name| (0..=nodes).contains(&name));
    (edges == rest.len() as i64 && rest.as_flattened().iter().all(is_counted)).then(|| {
        let cause = format!("`{nodes} {edges}` may be an edge, or the numbers of nodes and edges");
        let advice = "pass over it with {}, or add {} if it is an edge";
        Fault::advised(cause, advice, [Setting::to("skip", line), Off("header")])
    })
}
