//! DIMACS's format for shortest paths: `p sp NODES ARCS`, then `a FROM TO COST` for each arc.

use super::file::{NumberedFile, Size, SizedEdges, Words};
use crate::error::{Result, quoted};
use crate::graph::Network;
use crate::rows::Fault;

const SIZE_LINE: &str = "the size line `p sp NODES ARCS`";
/// The problems that a `p` line may name. Only `sp` is read. The others are recognised so that they
/// are refused, and not taken for edge lists.
const PROBLEMS: [&[u8]; 6] = [b"sp", b"edge", b"col", b"max", b"min", b"tw"];

pub fn is_banner(line: &[u8]) -> bool {
    let words: Vec<&[u8]> = Words::of(line).take(5).collect();
    matches!(words[..], [b"p", problem, _, _] if PROBLEMS.contains(&problem))
}

pub fn is_comment(line: &[u8]) -> bool {
    matches!(line, [] | [b'c', ..])
}

pub fn read(mut file: NumberedFile) -> Result<Network> {
    let size = file.expect(SIZE_LINE, is_comment, |_, words| size(words))?;
    file.promise(size)?;
    while file.next(is_comment, arc)?.is_some() {}
    let directed = file.import.directed.unwrap_or(true);
    file.finish(Some(directed))
}

fn size(mut words: Words) -> Result<Size, Fault> {
    let line = words.rest;
    if !words.by_ref().take(2).eq([&b"p"[..], b"sp"]) {
        return Err(format!("{} stands where {SIZE_LINE} is expected", quoted(line)).into());
    }
    let nodes = words.number("the number of nodes")?;
    let edges = words.number("the number of arcs")?;
    words.end().map(|()| Size { nodes, edges: Some(edges), is_doubled: false })
}

fn arc(graph: &mut SizedEdges, mut words: Words) -> Result<(), Fault> {
    let line = words.rest;
    if words.next() != Some(b"a") {
        return Err(format!("{} stands where `a FROM TO COST` is expected", quoted(line)).into());
    }
    let ends = [words.number("a node")?, words.number("a node")?];
    graph.add(ends, Some(words.cost()?), words.line)?;
    words.end()
}
