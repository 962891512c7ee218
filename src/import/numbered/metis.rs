//! METIS's format: `NODES EDGES [FMT [NCON]]`, then a line for each node, with its neighbours.

use super::file::{NumberedFile, Size, Words};
use crate::error::{Error, Result};
use crate::graph::Network;
use crate::rows::Fault;

/// The most that a neighbour and its cost take of a line.
const BYTES_PER_EDGE: usize = 64;

/// What the first line says of the lines below it.
struct SizeLine {
    size: Size,
    /// How many numbers start each line before the neighbours: the node's own size and weights.
    own_numbers: u64,
    has_costs: bool,
}

fn is_comment(line: &[u8]) -> bool {
    line.starts_with(b"%")
}

fn is_skipped(line: &[u8]) -> bool {
    line.is_empty() || is_comment(line)
}

pub fn read(mut file: NumberedFile) -> Result<Network> {
    file.import.refuse_directed(file.text.name(), "a METIS graph")?;
    let SizeLine { size, own_numbers, has_costs } =
        file.expect("the size line", is_skipped, |_, words| size_line(words))?;
    file.promise(size)?;
    file.text.line_limit += BYTES_PER_EDGE * size.edges.unwrap_or(0) as usize;
    let mut lines = Vec::new();
    for node in 1..=size.nodes {
        let line = file.next(is_comment, |graph, mut words| {
            if !words.is_empty() {
                (0..own_numbers).try_for_each(|_| words.number("the node's weight").map(drop))?;
            }
            while !words.is_empty() {
                let other = words.number("a node")?;
                graph.add(
                    [node, other],
                    has_costs.then(|| words.cost()).transpose()?,
                    words.line,
                )?;
            }
            Ok(words.line)
        })?;
        lines.push(line.ok_or_else(|| {
            let reason = format!("the file ends after {} of its {} nodes", node - 1, size.nodes);
            file.text.error(lines.last().copied().unwrap_or(1), reason.into())
        })?);
    }
    let excess = || format!("there are more nodes than the {} of the size line", size.nodes);
    file.next::<()>(is_skipped, |_, _| Err(excess().into()))?;

    // METIS lists each edge at both its ends. Giving no direction makes the graph check that.
    let input = file.text.name().to_owned();
    file.finish(None).map_err(|error| match error {
        Error::DirectionNeeded { from, to } => {
            let line = from.as_integer().and_then(|node| lines.get(node as usize - 1));
            let reason = format!("{from} lists {to}, but {to} does not list {from} at that cost");
            Fault::from(reason).at(&input, "line", line.copied().unwrap_or(1))
        }
        error => error,
    })
}

fn size_line(mut words: Words) -> Result<SizeLine, Fault> {
    let nodes = words.number("the number of nodes")?;
    let edges = words.number("the number of edges")?;
    let mut optional = |what| if words.is_empty() { Ok(0) } else { words.number(what) };
    let (code, weights) = (optional("the format's code")?, optional("the number of weights")?);
    let [has_size, has_weights, has_costs] = [code / 100, code / 10 % 10, code % 10];
    if has_size.max(has_weights).max(has_costs) > 1 {
        return Err(format!("the format's code is {code}, not up to three digits 0 or 1").into());
    }
    words.end()?;
    Ok(SizeLine {
        size: Size { nodes, edges: Some(edges), is_doubled: true },
        own_numbers: has_size.saturating_add(has_weights * weights.max(1)),
        has_costs: has_costs == 1,
    })
}
