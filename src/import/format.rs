//! The formats of a graph's file, and how each is known.

use std::path::Path;

use super::numbered::{dimacs, matrix_market};
use crate::error::Result;
use crate::rows::{Fault, Text, comment};
use crate::support::choice::Choice;

/// The format of a graph's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GraphFormat {
    /// A row for each edge, in text, JSON or Parquet, or as NetworkX writes it.
    Edges,
    /// Matrix Market.
    MatrixMarket,
    /// DIMACS, for shortest paths.
    Dimacs,
    /// METIS.
    Metis,
    /// GraphML.
    GraphMl,
    /// A dense square matrix, in delimited text or `.npy`.
    Matrix,
}

impl Choice for GraphFormat {
    const ALL: &[(&str, Self)] = &[
        ("edges", Self::Edges),
        ("mtx", Self::MatrixMarket),
        ("dimacs", Self::Dimacs),
        ("metis", Self::Metis),
        ("graphml", Self::GraphMl),
        ("matrix", Self::Matrix),
    ];
}

const TNTP: &str = "this is TNTP; keep its links with `grep '^[[:space:]]*[0-9]'`, and read them \
                    as an edge list, in which routes may pass through zones";

impl GraphFormat {
    /// The format that the text's top gives away, or else the one that its name promises. It fails
    /// for one that is known and not read.
    pub(super) fn of(text: &mut Text) -> Result<Self> {
        let name = text.name().to_ascii_lowercase();
        let extension = Path::new(name.strip_suffix(".gz").unwrap_or(&name)).extension();
        let (line, top) = squeezed_top(text)?;
        let starts = |marks: &[&str]| marks.iter().any(|mark| top.starts_with(mark.as_bytes()));
        let mut lines = text.preview()?.map(|(_, line)| line);
        let is_dot = starts(&["digraph", "graph", "strict"])
            && lines.clone().find(|it| comment(it).is_none()).is_some_and(|it| it.ends_with(b"{"));
        let refusal = match extension.and_then(|it| it.to_str()) {
            _ if lines.clone().next().is_some_and(matrix_market::is_banner) => {
                return Ok(Self::MatrixMarket);
            }
            _ if lines.find(|it| !dimacs::is_comment(it)).is_some_and(dimacs::is_banner) => {
                return Ok(Self::Dimacs);
            }
            _ if starts(&["<?xml", "<!--", "<!doctype", "<graphml", "<gexf"]) => {
                return Ok(Self::GraphMl);
            }
            _ if starts(&["<numberof"]) => TNTP.into(),
            _ if starts(&["graph[", "creator\""]) => to_convert("GML", "read_gml"),
            _ if starts(&["*vertices", "*network"]) => to_convert("Pajek's format", "read_pajek"),
            _ if is_dot => to_convert("Graphviz's DOT", "nx_pydot.read_dot"),
            _ if starts(&[
                r#"{"directed":true,"mu"#,
                r#"{"directed":false,"mu"#,
                r#"{"nodes":["#,
            ]) =>
            {
                to_convert("node-link JSON", "node_link_graph")
            }
            Some("mtx") => return Ok(Self::MatrixMarket),
            Some("gr") => return Ok(Self::Dimacs),
            Some("graph") => return Ok(Self::Metis),
            Some("graphml") => return Ok(Self::GraphMl),
            _ => return Ok(Self::Edges),
        };
        drop(lines);
        Err(text.error(line, refusal))
    }

    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Edges => "an edge list",
            Self::MatrixMarket => "in the Matrix Market format",
            Self::Dimacs => "in the DIMACS format",
            Self::Metis => "in the METIS format",
            Self::GraphMl => "in the GraphML format",
            Self::Matrix => "a matrix",
        }
    }
}

/// The first line that is no comment, and the text from there in lower case and without blanks.
/// That line may be too long to be read whole.
fn squeezed_top(text: &mut Text) -> Result<(u64, Vec<u8>)> {
    let first = text.line();
    let lines = (first..).zip(text.ahead()?.split(|&byte| byte == b'\n'));
    let mut lines =
        lines.skip_while(|(_, it)| it.trim_ascii().is_empty() || comment(it).is_some()).peekable();
    let line = lines.peek().map_or(1, |it| it.0);
    let signs = lines.flat_map(|it| it.1).filter(|byte| !byte.is_ascii_whitespace());
    Ok((line, signs.take(32).map(u8::to_ascii_lowercase).collect()))
}

/// Refuses a `kind` of file that NetworkX has a `reader` for.
pub(super) fn to_convert(kind: &str, reader: &str) -> Fault {
    format!("this is {kind}; convert it with NetworkX's `{reader}` and `write_graphml`").into()
}
