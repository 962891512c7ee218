//! Graphs in: from edges in memory, an edge list, or a file in one of the field's formats.

mod cost;
mod costs;
mod doubts;
mod edge_list;
mod edges;
mod node_list;
mod numbered;
mod roster;

pub use cost::Cost;
pub use edges::Edges;
pub use node_list::NodeList;

use crate::rows::{DialectOptions, Opened};
use crate::support::conflicts::refuse_conflicts_of;
use crate::{Input, Network, Result};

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
    /// Whether edges lead one way. Without it the format must say, or each edge be listed both ways.
    pub directed: Option<bool>,
    /// An edge list's column of costs, by name or by number from 1.
    pub cost: Option<String>,
    /// Every edge costs 1, whatever else the file holds.
    pub unweighted: bool,
    /// Round costs to so many places. Without it they are rounded only if their sums would not fit,
    /// and if that changes none by more than a millionth.
    pub decimals: Option<u8>,
    /// All nodes, in the order to use.
    pub nodes: Option<NodeList>,
    /// An edge list's columns of the two ends, by name or by number from 1.
    pub columns: Option<[String; 2]>,
    /// Whether an edge list's first row is a header.
    pub header: Option<bool>,
    /// The lines to skip, the decimal mark of the costs, and an edge list's delimiter.
    pub dialect: DialectOptions,
}

impl Import {
    /// Reads Matrix Market, DIMACS or METIS where the input's first lines or the extension of its
    /// name say so, and otherwise an edge list.
    pub fn read(&self, input: Input) -> Result<Network> {
        refuse_conflicts_of(&[
            ("graph", true),
            ("unweighted", self.unweighted),
            ("cost", self.cost.is_some()),
            ("decimals", self.decimals.is_some()),
        ])?;
        let mut opened = input.opened(self.dialect)?;
        let format = opened.text().map(numbered::Format::of).transpose()?.flatten();
        match (format, opened) {
            (Some(format), Opened::Text(text)) => format.read(self, text),
            (_, opened) => edge_list::read(self, opened),
        }
    }
}
