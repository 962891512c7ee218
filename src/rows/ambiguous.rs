//! Lines that may or may not be rows, where only the nodes can decide.
//!
//! `from,to` is a header in most files, but an edge in a graph with a node called `from`. Such a
//! line is kept as an [`AmbiguousLine`], and [`AmbiguousLine::is_row`] decides once the nodes are
//! known. For queries that is at once, and for an edge list it is at the end of the file.

use super::cell::ChosenCell;
use super::columns::{Columns, RowOptions};
use super::fault::Fault;
use super::headings;
use super::line::{SplitLine, is_like_a_value, is_rule};
use super::number::is_number;
use crate::error::Setting::{self, Off, On};

const NAMES_A_NODE: &str = "this line looks like the header or a table's rule, but names a node; \
                      remove the line, or change its quotes if it is an edge";

/// What the caller knows of the nodes before the rows are read.
#[derive(Clone, Copy)]
pub(crate) enum KnownNodes<'a> {
    /// All nodes are numbers.
    Numbers,
    /// The nodes have names, and this function tells whether a name is a node.
    Named(&'a dyn Fn(&[u8]) -> bool),
    /// Nothing is known, as in an edge list, whose rows define the nodes.
    Unseen,
}

/// A line that may be a row, or else a header, a comment or layout.
#[derive(Clone, Debug)]
pub(crate) struct AmbiguousLine {
    pub line: u64,
    pub text: Vec<u8>,
    /// The line's chosen cells: the two ends, and then any further ones.
    pub names: Vec<Vec<u8>>,
    pub(super) kind: Ambiguity,
}

/// What an [`AmbiguousLine`] looks like.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Ambiguity {
    /// A comment with the shape of a row, such as `#tag,5`.
    Comment {
        first_cell: Vec<u8>,
        /// Whether no space follows the `#`.
        is_unspaced: bool,
    },
    /// A line among the rows that repeats the header, or is a rule such as `--- ---`.
    HeaderOrRule,
    /// A first line that has been taken as the header, such as `from,to`.
    KnownHeader,
    /// A first line whose known words are parts of longer names, as in `North Start,West End`.
    /// Nodes may have such names. A first line of rules, such as `--- ---`, is treated alike.
    KnownWordsInNames,
    /// The first line `0 1`, which pandas writes above unnamed columns.
    PandasHeader,
    /// A first line of other names that would do as a header above numbers, such as `a,b`.
    PossibleHeader,
    /// Any other first line that is not two numbers, such as `Alder,Birch`.
    OtherFirstLine,
}

impl AmbiguousLine {
    pub fn new(kind: Ambiguity, line: u64, text: &[u8], cells: &[ChosenCell]) -> Self {
        let names = cells.iter().map(|cell| cell.name().to_vec()).collect();
        Self { line, text: text.to_vec(), names, kind }
    }

    /// The `first` line of an input, if it could be either a header or a row. It is not ambiguous
    /// if an option names one of its cells, if it cannot be a row, or if its ends are numbers.
    pub(super) fn of_first(
        first: &SplitLine,
        columns: &Columns,
        wanted: &RowOptions,
    ) -> Option<Self> {
        let (cells, is_header) = (first.cells(), !columns.names.is_empty());
        let cell = |&column: &usize| cells.get(column).copied().unwrap_or_default().to_vec();
        let names: Vec<Vec<u8>> = columns.chosen.iter().map(cell).collect();
        let says_more = |two: [usize; 2]| two.iter().any(|&it| headings::says_more(cells[it]));
        let may_be_row = wanted.by_place(&first.text, first.width()).is_ok();
        let kind = if wanted.is_named_in(&cells) || !may_be_row || first.is_numbered_after(1) {
            return None;
        } else if is_header && headings::known(&cells).is_some_and(says_more)
            || cells.iter().all(|it| is_rule(it))
        {
            Ambiguity::KnownWordsInNames
        } else if is_header {
            Ambiguity::KnownHeader
        } else if first.is_numbered_after(0) {
            Ambiguity::PandasHeader
        } else if names[..2].iter().all(|name| is_number(name)) {
            return None;
        } else if wanted.among(&cells).is_ok() && !names.iter().any(|it| is_like_a_value(it)) {
            Ambiguity::PossibleHeader
        } else {
            Ambiguity::OtherFirstLine
        };
        Some(Self { line: first.number, text: first.text.clone(), names, kind })
    }

    /// Whether the line is a row. It fails if both readings remain possible.
    ///
    /// `is_node` tells whether a name is a node of the other rows, and `nodes_are_numbers` whether
    /// all those nodes are numbers.
    pub fn is_row(
        &self,
        is_node: impl Fn(&[u8]) -> bool,
        nodes_are_numbers: bool,
    ) -> Result<bool, Fault> {
        use Ambiguity::*;
        let ends = &self.names[..2];
        let either = || Fault::about(&self.text, "may be a comment or a row");
        let names_a_node = ends.iter().any(|name| is_node(name));
        match (&self.kind, names_a_node) {
            (Comment { is_unspaced: true, .. }, _)
                if !nodes_are_numbers || ends.iter().all(|name| is_number(name)) =>
            {
                let advice = "put a space after the #, or quote the first cell; a header needs {}";
                Err(either().advise(advice, [On("header")]))
            }
            (Comment { first_cell, .. }, _) if is_node(first_cell) => {
                Err(either().advise("remove it, or quote the node that it starts with", []))
            }
            (HeaderOrRule, true) => Err(NAMES_A_NODE.into()),
            (Comment { .. }, _) | (HeaderOrRule | KnownHeader, false) => Ok(false),
            (KnownWordsInNames | PossibleHeader, false) if nodes_are_numbers => Ok(false),
            (PandasHeader, _) if nodes_are_numbers => Ok(true),
            (PandasHeader | PossibleHeader | OtherFirstLine, true) => Ok(true),
            (OtherFirstLine, false) if self.text.contains(&b' ') => {
                let fault = Fault::about(&self.text, "may be a header or a row, or else a title");
                let settings = [On("header"), Off("header"), Setting::to("skip", self.line)];
                Err(fault.advise("say which with {} or {}, or pass over it with {}", settings))
            }
            _ => Err(Fault::header_or_row(&self.text)),
        }
    }
}
