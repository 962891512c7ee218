//! Tells a header from a first row of names.

use super::line::{Line, is_like_a_value, is_rule};
use super::{Cell, Columns, Commas, Fault, Row, Wanted, names};

/// What the two columns hold.
#[derive(Clone, Copy)]
pub(crate) enum NodeKind<'a> {
    Numbers,
    /// Names, of which those that pass this test are nodes.
    Named(&'a dyn Fn(&[u8]) -> bool),
    /// Names or numbers, as in an edge list. A first row that only the other rows can settle is
    /// held back, as [`Shape::first_row`](super::Shape::first_row).
    Unseen,
}

/// A first row that may be a header. Its columns are the same whichever way it is settled.
#[derive(Debug)]
pub(crate) struct FirstRow {
    pub line: u64,
    /// Its chosen cells, as in a [`Row`].
    pub cells: Vec<Cell<'static>>,
    text: Vec<u8>,
    /// Whether its names are known ones.
    is_known: bool,
    /// Whether it would do as a header above rows of numbers.
    would_do: bool,
    /// Whether no text below can settle it: its known words stand in names that nodes may have, or
    /// it may be the rule that opens a table.
    is_unclear: bool,
    /// Whether it is `0 1`, which is a row above numbers, and may be pandas' header above text.
    pub is_numbered: bool,
}

impl FirstRow {
    pub(super) fn new(line: &Line, columns: &Columns, wanted: &Wanted) -> Self {
        let all = line.cells();
        let cell = |&column: &usize| Cell {
            text: all.get(column).copied().unwrap_or_default().to_vec().into(),
            commas: Commas::Ambiguous,
        };
        let cells: Vec<Cell> = columns.chosen.iter().map(cell).collect();
        Self {
            line: line.number,
            would_do: wanted.among(&all).is_ok()
                && !cells.iter().any(|cell| is_like_a_value(&cell.text)),
            is_unclear: names::known(&all)
                .is_some_and(|pair| pair.iter().any(|&column| names::says_more(all[column])))
                || all.iter().all(|cell| is_rule(cell)),
            is_numbered: line.is_numbered_after(0),
            cells,
            text: line.text.clone(),
            is_known: !columns.names.is_empty(),
        }
    }

    /// Whether `row` is this one again, as where files were joined. That settles nothing.
    #[inline]
    pub fn is_repeated_in(&self, row: &Row) -> bool {
        self.cells.iter().zip(row.cells).all(|(own, other)| own.text == other.text)
    }

    /// Whether it is a row and no header. `is_node` tells the nodes that stand elsewhere, and
    /// `are_numbers` whether all of those are numbers.
    pub fn is_row(
        &self,
        is_node: impl Fn(&[u8]) -> bool,
        are_numbers: bool,
    ) -> Result<bool, Fault> {
        match (self.is_known, self.cells[..2].iter().any(|cell| is_node(&cell.text))) {
            _ if self.is_unclear && !are_numbers => Err(Fault::header_or_row(&self.text)),
            (false, _) if self.is_numbered && are_numbers => Ok(true),
            (true, false) => Ok(false),
            (false, true) => Ok(true),
            (false, false) if are_numbers && self.would_do => Ok(false),
            _ => Err(Fault::header_or_row(&self.text)),
        }
    }
}
