//! Lines that may be rows or not, which only the nodes can tell.

use super::cell::Cell;
use super::columns::{Columns, RowOptions};
use super::fault::Fault;
use super::line::{Line, is_like_a_value, is_rule};
use super::names;
use super::number::is_number;
use crate::error::Setting::{self, Off, On};

const LAYOUT: &str = "this line looks like the header or a table's rule, but names a node; \
                      remove the line, or change its quotes if it is an edge";

/// What is known of the nodes.
#[derive(Clone, Copy)]
pub(crate) enum Nodes<'a> {
    Numbers,
    /// They are names, and pass this test.
    Named(&'a dyn Fn(&[u8]) -> bool),
    /// Nothing, as in an edge list until its end.
    Unseen,
}

#[derive(Clone, Debug)]
pub(crate) struct Doubt {
    pub line: u64,
    pub text: Vec<u8>,
    /// Its chosen cells.
    pub names: Vec<Vec<u8>>,
    pub(super) kind: Suspect,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Suspect {
    /// It has its first cell, and whether a `#` is joined to that.
    Comment(Vec<u8>, bool),
    /// The header again, or a rule.
    Layout,
    /// A first line of known names.
    Known,
    /// One whose known words stand in names that nodes may have, as in `West End`.
    Wordy,
    /// `0 1`, which pandas writes above unnamed columns.
    Numbered,
    /// One of other names, which would do as a header above numbers.
    Fitting,
    /// Any other first line.
    Unknown,
}

impl Doubt {
    pub fn new(kind: Suspect, line: u64, text: &[u8], cells: &[Cell]) -> Self {
        let names = cells.iter().map(|cell| cell.name().to_vec()).collect();
        Self { line, text: text.to_vec(), names, kind }
    }

    /// What the nodes must confirm about a `first` line, if it could be read in two ways.
    pub(super) fn of_first(first: &Line, columns: &Columns, wanted: &RowOptions) -> Option<Self> {
        let (cells, is_header) = (first.cells(), !columns.names.is_empty());
        let cell = |&column: &usize| cells.get(column).copied().unwrap_or_default().to_vec();
        let names: Vec<Vec<u8>> = columns.chosen.iter().map(cell).collect();
        let says_more = |two: [usize; 2]| two.iter().any(|&it| names::says_more(cells[it]));
        let may_be_row = wanted.by_place(&first.text, first.width()).is_ok();
        let kind = if wanted.is_named_in(&cells) || !may_be_row || first.is_numbered_after(1) {
            return None;
        } else if is_header && names::known(&cells).is_some_and(says_more)
            || cells.iter().all(|it| is_rule(it))
        {
            Suspect::Wordy
        } else if is_header {
            Suspect::Known
        } else if first.is_numbered_after(0) {
            Suspect::Numbered
        } else if names[..2].iter().all(|name| is_number(name)) {
            return None;
        } else if wanted.among(&cells).is_ok() && !names.iter().any(|it| is_like_a_value(it)) {
            Suspect::Fitting
        } else {
            Suspect::Unknown
        };
        Some(Self { line: first.number, text: first.text.clone(), names, kind })
    }

    /// Whether it is a row. `is_node` tells the nodes of the other rows, and `numbers` whether all
    /// of those are numbers.
    pub fn is_row(&self, is_node: impl Fn(&[u8]) -> bool, numbers: bool) -> Result<bool, Fault> {
        use Suspect::*;
        let ends = &self.names[..2];
        let either = || Fault::about(&self.text, "may be a comment or a row");
        match (&self.kind, ends.iter().any(|name| is_node(name))) {
            (Comment(_, true), _) if !numbers || ends.iter().all(|name| is_number(name)) => {
                let advice = "put a space after the #, or quote the first cell; a header needs {}";
                Err(either().advise(advice, [On("header")]))
            }
            (Comment(first, _), _) if is_node(first) => {
                Err(either().advise("remove it, or quote the node that it starts with", []))
            }
            (Layout, true) => Err(LAYOUT.into()),
            (Comment(..), _) | (Layout | Known, false) => Ok(false),
            (Wordy | Fitting, false) if numbers => Ok(false),
            (Numbered, _) if numbers => Ok(true),
            (Numbered | Fitting | Unknown, true) => Ok(true),
            (Unknown, false) if self.text.contains(&b' ') => {
                let fault = Fault::about(&self.text, "may be a header or a row, or else a title");
                let settings = [On("header"), Off("header"), Setting::to("skip", self.line)];
                Err(fault.advise("say which with {} or {}, or pass over it with {}", settings))
            }
            _ => Err(Fault::header_or_row(&self.text)),
        }
    }
}
