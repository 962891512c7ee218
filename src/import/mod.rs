//! Graphs in: from edges in memory, an edge list, or a file in one of the field's formats.

mod cost;
mod costs;
mod doubts;
mod edge_list;
mod edges;
mod format;
mod graphml;
mod matrix;
mod networkx;
mod node_list;
mod npy;
mod numbered;
mod roster;

pub use cost::Cost;
pub use edges::Edges;
pub use format::GraphFormat;
pub use node_list::NodeList;

use crate::error::Setting::{Named, Off, On};
use crate::error::{Error, Result};
use crate::graph::Network;
use crate::rows::{DialectOptions, Input, Opened};
use crate::support::conflicts::refuse_conflicts_of;
use cost::Flaws;
use numbered::{Reader, dimacs, matrix_market, metis};

/// How to read a graph. Direction and costs are never guessed, so an edge list may need them said.
///
/// ```
/// use hideseek::{Import, Input};
///
/// let import = Import { directed: Some(false), cost: Some("km".into()), ..Import::default() };
/// let ferries = import.read(Input::open("data/graphs/ferries.csv")?)?;
/// assert_eq!((ferries.nodes(), ferries.decimals()), (7, 1));
/// # Ok::<(), hideseek::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Import {
    /// The format. Without it, the input's top or the extension of its name tells.
    pub graph_format: Option<GraphFormat>,
    /// Whether edges lead one way. Without it the format must say, or each edge be listed both ways.
    pub directed: Option<bool>,
    /// An edge list's column of costs, by name or by number from 1, or the edges' attribute.
    pub cost: Option<String>,
    /// Its column of the costs from target to source, as in pgRouting. The graph is then directed,
    /// and in both columns a negative or empty cell is no arc.
    pub reverse_cost: Option<String>,
    /// Every edge costs 1, whatever else the file holds.
    pub unweighted: bool,
    /// Round costs to so many places. Without it they are rounded only if their sums would not fit,
    /// and if that changes none by more than a millionth.
    pub decimals: Option<u8>,
    /// All nodes, in the order to use.
    pub nodes: Option<NodeList>,
    /// An edge list's columns of the two ends, by name or by number from 1.
    pub columns: Option<[String; 2]>,
    /// Whether the first row of an edge list or a matrix is a header.
    pub header: Option<bool>,
    /// The lines to skip, the decimal mark of the costs, and an edge list's delimiter.
    pub dialect: DialectOptions,
}

impl Import {
    /// Reads the graph in `input`. What shows no other format is an edge list.
    pub fn read(&self, mut input: Input) -> Result<Network> {
        use GraphFormat::*;
        self.refuse_conflicts()?;
        let name = input.name.clone();
        if matches!(self.graph_format, None | Some(Matrix)) && input.is_npy()? {
            return npy::read(self, &name, input.reader);
        }
        let mut opened = input.opened(self.dialect)?;
        let format = match (self.graph_format, opened.text()) {
            (None, Some(text)) => GraphFormat::of(text)?,
            (format, _) => format.unwrap_or(Edges),
        };
        self.refuse_strays(format, &name, true)?;
        match (format, opened) {
            (Edges, opened) => edge_list::read(self, opened),
            (MatrixMarket, Opened::Text(text)) => matrix_market::read(Reader::new(self, text)),
            (Dimacs, Opened::Text(text)) => dimacs::read(Reader::new(self, text)),
            (Metis, Opened::Text(text)) => metis::read(Reader::new(self, text)),
            (GraphMl, Opened::Text(text)) => graphml::read(self, text),
            (Matrix, Opened::Text(text)) => matrix::read(self, text),
            #[cfg(feature = "parquet")]
            _ => {
                let cause = format!("{name} is Parquet, which is read as an edge list");
                Err(Error::advised(cause, "leave out {}", [Named("graph_format")]))
            }
        }
    }

    fn refuse_conflicts(&self) -> Result<()> {
        refuse_conflicts_of(&[
            ("graph", true),
            ("unweighted", self.unweighted),
            ("cost", self.cost.is_some()),
            ("reverse_cost", self.reverse_cost.is_some()),
            ("decimals", self.decimals.is_some()),
        ])?;
        if self.reverse_cost.is_some() && self.directed == Some(false) {
            let (cause, settings) =
                ("the graph is directed", [Off("directed"), Named("reverse_cost")]);
            return Err(Error::advised(cause, "{} does not go with {}", settings));
        }
        Ok(())
    }

    /// Fails if a setting means nothing to the `format` of the input `name`.
    fn refuse_strays(&self, format: GraphFormat, name: &str, is_text: bool) -> Result<()> {
        let is_list = format == GraphFormat::Edges;
        let has_cells = is_list || format == GraphFormat::Matrix && is_text;
        let settings = [
            (self.reverse_cost.is_some() && !is_list, Named("reverse_cost")),
            (self.cost.is_some() && !is_list && format != GraphFormat::GraphMl, Named("cost")),
            (self.columns.is_some() && !is_list, Named("columns")),
            (self.dialect.delimiter.is_some() && !has_cells, Named("delimiter")),
            (self.header == Some(true) && !has_cells, On("header")),
            (self.header == Some(false) && !has_cells, Off("header")),
            (self.dialect.skip > 0 && !is_text, Named("skip")),
            (self.dialect.decimal_mark.is_some() && !is_text, Named("decimal_mark")),
        ];
        settings.into_iter().find(|(is_stray, _)| *is_stray).map_or(Ok(()), |(_, setting)| {
            let cause = format!("{name} is {}, which fixes its columns", format.title());
            Err(Error::advised(cause, "leave out {}", [setting]))
        })
    }

    /// Fails if edges are to lead one way, though the input `name` is of a `kind` that has none such.
    fn refuse_directed(&self, name: &str, kind: &str) -> Result<()> {
        if self.directed != Some(true) {
            return Ok(());
        }
        let cause = format!("{name} is {kind}, so its edges lead both ways");
        Err(Error::advised(cause, "leave out {}", [On("directed")]))
    }

    /// Whether the rows of an edge list lead one way, if that is known.
    fn direction(&self) -> Option<bool> {
        self.directed.or(self.reverse_cost.as_ref().map(|_| true))
    }

    fn flaws(&self) -> Flaws {
        if self.reverse_cost.is_some() { Flaws::NoArc } else { Flaws::Refused }
    }
}
