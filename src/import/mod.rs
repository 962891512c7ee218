//! Reads graphs, from files and from memory. Every path ends in a [`Network`].
//!
//! A file becomes a graph in four steps:
//!
//! 1. [`Import::read`] opens the bytes, and `format` tells the format from the first lines or the
//!    file's name.
//! 2. That format's reader finds each edge's two names and its cost. For an edge list,
//!    [`crate::rows`] settles the dialect and splits the rows into cells, and `edge_list` reads
//!    those by `row_rules`. `graphml`, `matrix`, `npy`, `networkx` and `numbered` parse their
//!    formats themselves.
//! 3. [`Edges`] collects the edges. `interner` gives each new name a number, and `cost` reads each
//!    cost as an exact decimal.
//! 4. At the end of the input, `Edges::finish` decides what no single row can: whether the names
//!    are integers or text (`interner`), whether a suspicious row was an edge (`deferred`), and the
//!    unit of the costs (`edge_costs`). It then makes the [`Network`], whose arcs get any second
//!    costs and ids from `edge_data`.
//!
//! Edges, data frames and matrices in memory join at step 3. A *place* is where an edge stood in
//! its input, for messages: a line of a file, or an index in memory.

mod attributes;
mod cost;
mod deferred;
mod edge_costs;
mod edge_data;
mod edge_list;
mod edges;
mod first_lines;
mod format;
mod frame;
mod graphml;
mod interner;
mod matrix;
mod networkx;
mod node_list;
mod npy;
mod numbered;
mod row_rules;

pub use cost::Cost;
pub(crate) use edge_costs::MEASURED_DIGITS;
pub use edges::Edges;
pub use format::GraphFormat;
pub use node_list::NodeList;

use crate::error::Setting::{Named, Off, On};
use crate::error::{Error, Result};
use crate::graph::Network;
use crate::rows::{DialectOptions, Input, Opened, RowOptions};
use crate::support::conflicts::refuse_conflicts_of;
use numbered::{NumberedFile, dimacs, matrix_market, metis};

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
    /// An edge list's column of the costs from target to source, as in pgRouting. In both columns
    /// of costs, a negative or empty cell then means that there is no arc. The graph is directed,
    /// unless `directed` is false: each of the two costs is then an edge both ways.
    pub reverse_cost: Option<String>,
    /// The column or attribute of another cost, such as an edge's length beside its time. A table
    /// then holds the least second cost among each pair's fastest routes. It has decimal places of
    /// its own, and [`Self::decimals`] and [`Self::no_edge`] do not apply to it.
    pub second_cost: Option<String>,
    /// The column or attribute with a name for each edge, which need not be unique.
    pub edge_id: Option<String>,
    /// An edge list's column that marks the rows which lead one way: 1 or 0, true or false, t or f,
    /// yes or no, y or n. The other rows lead both ways.
    pub one_way: Option<String>,
    /// Like [`Self::one_way`], for a column that marks the rows which lead both ways.
    pub two_way: Option<String>,
    /// The cost that stands for no edge, such as `-1`, `NA` or nothing. The ends are still nodes.
    pub no_edge: Option<String>,
    /// In GraphML, the attribute that names the nodes in place of their `id`.
    pub node_name: Option<String>,
    /// Every edge costs 1, whatever else the file holds.
    pub unweighted: bool,
    /// Round the costs to this many decimal places. Without it, costs are rounded only if their
    /// sums would not fit, and only if no cost changes by more than a millionth of itself.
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
    /// Reads the graph in `input`. An input that shows no other format is read as an edge list. A
    /// row that cannot be read gives [`Error::BadGraphRow`].
    pub fn read(&self, input: Input) -> Result<Network> {
        self.read_any_format(input).map_err(Error::in_graph)
    }

    fn read_any_format(&self, mut input: Input) -> Result<Network> {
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
        self.refuse_unused_settings(format, &name, true)?;
        match (format, opened) {
            (Edges, opened) => edge_list::read(self, opened),
            (MatrixMarket, Opened::Text(text)) => {
                matrix_market::read(NumberedFile::new(self, text))
            }
            (Dimacs, Opened::Text(text)) => dimacs::read(NumberedFile::new(self, text)),
            (Metis, Opened::Text(text)) => metis::read(NumberedFile::new(self, text)),
            (GraphMl, Opened::Text(text)) => graphml::read(self, text),
            (Matrix, Opened::Text(text)) => matrix::read(self, text),
            #[cfg(feature = "parquet")]
            _ => {
                let cause = format!("{name} is Parquet, which is read as an edge list");
                Err(Error::advised(cause, "leave out {}", [Named("graph_format")]))
            }
        }
    }

    /// Fails if two settings contradict each other, whatever the input is.
    fn refuse_conflicts(&self) -> Result<()> {
        refuse_conflicts_of(&[
            ("graph", true),
            ("unweighted", self.unweighted),
            ("cost", self.cost.is_some()),
            ("reverse_cost", self.reverse_cost.is_some()),
            ("decimals", self.decimals.is_some()),
            ("one_way", self.one_way.is_some()),
            ("two_way", self.two_way.is_some()),
            ("no_edge", self.no_edge.is_some()),
        ])?;
        let flag = if self.one_way.is_some() { "one_way" } else { "two_way" };
        if self.flag().is_some() && self.directed == Some(false) {
            let (cause, settings) = ("the graph is directed", [Off("directed"), Named(flag)]);
            return Err(Error::advised(cause, "{} does not go with {}", settings));
        }
        Ok(())
    }

    /// Fails if a setting would be ignored, since the `format` of the input `name` has no use for
    /// it.
    fn refuse_unused_settings(&self, format: GraphFormat, name: &str, is_text: bool) -> Result<()> {
        let is_list = format == GraphFormat::Edges;
        let has_cells = is_list || format == GraphFormat::Matrix && is_text;
        let has_named_costs = is_list || format == GraphFormat::GraphMl;
        if self.no_edge.is_some() && has_named_costs && self.cost.is_none() {
            let settings = [Named("no_edge"), Named("cost")];
            return Err(Error::advised("a setting would be ignored", "{} needs {}", settings));
        }
        if self.node_name.is_some() && format != GraphFormat::GraphMl {
            let cause = format!("{name} is {}, whose nodes have no attributes", format.title());
            return Err(Error::advised(cause, "leave out {}", [Named("node_name")]));
        }
        let settings = [
            (self.one_way.is_some() && !is_list, Named("one_way")),
            (self.two_way.is_some() && !is_list, Named("two_way")),
            (self.no_edge.is_some() && !has_named_costs, Named("no_edge")),
            (self.reverse_cost.is_some() && !is_list, Named("reverse_cost")),
            (self.cost.is_some() && !has_named_costs, Named("cost")),
            (self.second_cost.is_some() && !has_named_costs, Named("second_cost")),
            (self.edge_id.is_some() && !has_named_costs, Named("edge_id")),
            (self.columns.is_some() && !is_list, Named("columns")),
            (self.dialect.delimiter.is_some() && !has_cells, Named("delimiter")),
            (self.header == Some(true) && !has_cells, On("header")),
            (self.header == Some(false) && !has_cells, Off("header")),
            (self.dialect.skip > 0 && !is_text, Named("skip")),
            (self.dialect.decimal_mark.is_some() && !is_text, Named("decimal_mark")),
        ];
        settings.into_iter().find(|(is_unused, _)| *is_unused).map_or(Ok(()), |(_, setting)| {
            let cause = format!("{name} is {}, for which an option has no meaning", format.title());
            Err(Error::advised(cause, "leave out {}", [setting]))
        })
    }

    /// Fails if the user has asked for a directed graph. The caller has found that the input `name`
    /// is of an undirected `kind`, such as "a symmetric matrix".
    fn refuse_directed(&self, name: &str, kind: &str) -> Result<()> {
        if self.directed != Some(true) {
            return Ok(());
        }
        let cause = format!("{name} is {kind}, so its edges lead both ways");
        Err(Error::advised(cause, "leave out {}", [On("directed")]))
    }

    /// Whether the rows of an edge list lead one way, if that is known.
    fn direction(&self) -> Option<bool> {
        self.directed.or(self.gives_ways_back().then_some(true))
    }

    /// Whether an option says which rows also lead from their target to their source.
    fn gives_ways_back(&self) -> bool {
        self.reverse_cost.is_some() || self.flag().is_some()
    }

    /// Whether to look for a column such as `oneway` that no option names. That is needed where
    /// a row may be taken as one-way, since such a flag may contradict that.
    fn checks_unasked_flags(&self) -> bool {
        self.directed != Some(false) && !self.gives_ways_back()
    }

    /// The column of direction flags that an option names.
    fn flag(&self) -> Option<&String> {
        self.one_way.as_ref().or(self.two_way.as_ref())
    }

    /// Whether the user has said what the cost is, or that there is none.
    fn explains_costs(&self) -> bool {
        self.unweighted || self.cost.is_some()
    }

    /// The columns that the options name beside the two ends.
    fn further_columns(&self) -> impl Iterator<Item = &String> {
        self.value_columns().chain(self.flag())
    }

    /// Those of them that are no flags.
    fn value_columns(&self) -> impl Iterator<Item = &String> {
        [&self.cost, &self.reverse_cost, &self.second_cost, &self.edge_id].into_iter().flatten()
    }

    fn row_options(&self) -> RowOptions {
        RowOptions {
            columns: self.columns.clone(),
            header: self.header,
            dialect: self.dialect,
            further: self.further_columns().map(|column| vec![column.clone()]).collect(),
            may_lack_further: false,
            are_edges: true,
            are_weights: false,
            whole_rows: false,
        }
    }

    /// An empty collection of edges, limited to the list of nodes if there is one.
    fn no_edges_yet(&self) -> Edges {
        self.nodes.clone().map_or_else(Edges::default, Edges::among)
    }
}
