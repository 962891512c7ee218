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

/// The formats that are refused, but that NetworkX can convert. Each has the ways in which it
/// starts as [`squeezed_top`] gives them, its name, and NetworkX's function that reads it.
const CONVERTIBLE: [(&[&str], &str, &str); 4] = [
    (&["graph[", "creator\""], "GML", "read_gml"),
    (&["*vertices", "*network"], "Pajek's format", "read_pajek"),
    (&["leda.graph"], "LEDA's format", "read_leda"),
    (&[r#"{"directed":true,"mu"#, r#"{"directed":false,"mu"#], "node-link JSON", "node_link_graph"),
];
/// Enough bytes to tell each format that is known by its start.
const SQUEEZED_BYTES: usize = 32;
const TNTP: &str = "this is TNTP; keep its links with `grep '^[[:space:]]*[0-9]'`, and read them \
                    as an edge list, in which routes may pass through zones";
const LGL: &str = "this is LGL; convert it with igraph's `Read_Lgl` and `write_ncol`";

impl GraphFormat {
    /// Tells the format from the first lines of `text`, or else from the extension of its name. It
    /// fails for a format that is recognised but not read, such as GML.
    pub(super) fn of(text: &mut Text) -> Result<Self> {
        let name = text.name().to_ascii_lowercase();
        let extension = Path::new(name.strip_suffix(".gz").unwrap_or(&name)).extension();
        let (line, top) = squeezed_top(text)?;
        let starts = |marks: &[&str]| marks.iter().any(|mark| top.starts_with(mark.as_bytes()));
        let lines: Vec<&[u8]> = text.preview()?.map(|(_, line)| line).collect();
        let problem = lines.iter().find(|line| !dimacs::is_comment(line));
        let is_dot = starts(&["digraph", "graph", "strict", "/*"])
            && lines.iter().take(3).any(|line| line.ends_with(b"{"));
        let format = match extension.and_then(|it| it.to_str()) {
            _ if lines.first().is_some_and(|it| matrix_market::is_banner(it)) => {
                Ok(Self::MatrixMarket)
            }
            _ if problem.is_some_and(|it| dimacs::is_banner(it)) => Ok(Self::Dimacs),
            // Any XML goes to the reader of GraphML, which refuses the other kinds by name.
            _ if starts(&["<?xml", "<!--", "<!doctype", "<graphml", "<gexf"]) => Ok(Self::GraphMl),
            _ if starts(&["<numberof"]) => Err(TNTP.into()),
            _ if is_dot => Err(to_convert("Graphviz's DOT", "nx_pydot.read_dot")),
            _ if let Some((_, kind, reader)) = CONVERTIBLE.iter().find(|it| starts(it.0)) => {
                Err(to_convert(kind, reader))
            }
            Some("lgl") => Err(LGL.into()),
            Some("mtx") => Ok(Self::MatrixMarket),
            Some("gr") => Ok(Self::Dimacs),
            Some("graph") => Ok(Self::Metis),
            Some("graphml") => Ok(Self::GraphMl),
            _ => Ok(Self::Edges),
        };
        format.map_err(|fault| text.error(line, fault))
    }

    /// The words that follow "the file is" in a message.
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

/// The number of the first line that is not blank or a comment, and the first [`SQUEEZED_BYTES`]
/// from there, in lower case and without blanks. It works on bytes and not on whole lines, since
/// JSON or XML may be one very long line.
fn squeezed_top(text: &mut Text) -> Result<(u64, Vec<u8>)> {
    let first = text.line();
    let lines = (first..).zip(text.ahead()?.split(|&byte| byte == b'\n'));
    let mut lines =
        lines.skip_while(|(_, it)| it.trim_ascii().is_empty() || comment(it).is_some()).peekable();
    let line = lines.peek().map_or(1, |it| it.0);
    let signs = lines.flat_map(|it| it.1).filter(|byte| !byte.is_ascii_whitespace());
    Ok((line, signs.take(SQUEEZED_BYTES).map(u8::to_ascii_lowercase).collect()))
}

/// Refuses a `kind` of file that NetworkX has a `reader` for.
pub(super) fn to_convert(kind: &str, reader: &str) -> Fault {
    format!("this is {kind}; convert it with NetworkX's `{reader}` and `write_graphml`").into()
}
