//! Finds the header among the comments above the first row.

use std::collections::BTreeMap;

use super::line::{Line, comment, is_tight};
use super::{Fault, Wanted, names};
use crate::Setting::{Named, Off};
use crate::error::quoted;

/// A longer comment is kept as a header only if it is the last.
const COMMENT_LIMIT: usize = 1000;
/// Where rows start with `#`, the first few show it.
const TIGHT_LIMIT: usize = 100;

#[derive(Default)]
pub(super) struct Comments {
    /// The line of the last one, and its text with the sign.
    last: (u64, Vec<u8>),
    /// The same for the first ones that have no space after the sign.
    tight: Vec<(u64, Vec<u8>)>,
    /// For each width, the last one that names both columns.
    naming: BTreeMap<usize, Line>,
}

impl Comments {
    /// Takes the comment `text`, which has `words` after its sign.
    pub fn push(&mut self, number: u64, text: &[u8], words: &[u8]) {
        if text.len() <= COMMENT_LIMIT
            && !names::roles_in(words).contains(&0)
            && let Some(line) = Line::of(number, words)
            && names::known(&line.cells()).is_some()
        {
            self.naming.insert(line.width(), line);
        }
        if text.len() <= COMMENT_LIMIT && self.tight.len() < TIGHT_LIMIT && is_tight(text, b'\t') {
            self.tight.push((number, text.to_vec()));
        }
        self.last.0 = number;
        text.clone_into(&mut self.last.1);
    }

    /// The line of the last one.
    pub fn last_line(&self) -> u64 {
        self.last.0
    }

    /// Those below the line `above` that may be rows, with their lines.
    pub fn tight(&self, above: u64) -> impl Iterator<Item = &(u64, Vec<u8>)> {
        let all = self.tight.iter().chain([&self.last]);
        all.filter(move |(number, text)| *number > above && is_tight(text, b'\t'))
    }

    /// The one that is the header of rows like `row`.
    pub fn header(&self, row: &Line, wanted: &Wanted) -> Option<Line> {
        let (number, text) = &self.last;
        let last = comment(text).and_then(|words| Line::of(*number, words)).filter(|last| {
            let is_known = names::roles_in(&last.text) != [0; 2];
            last.width() == row.width()
                && (is_known || wanted.is_named_in(&last.cells()))
                && may_reverse(last, wanted) != Some(false)
        });
        let header = last.or_else(|| self.naming.get(&row.width()).cloned());
        header.filter(|_| wanted.header != Some(false))
    }
}

/// Fails if a comment settles no columns, and yet may say that they are the other way round.
pub(super) fn check(comment: &Line, wanted: &Wanted) -> Result<(), Fault> {
    if may_reverse(comment, wanted) != Some(true) {
        return Ok(());
    }
    let (words, both) = (quoted(comment.text.trim_ascii()), wanted.both());
    Err(Fault::advised(
        format!("the comment {words} may be a header that has {both} the other way round"),
        "add {} if it is only a comment, or else {}",
        [Off("header"), Named("columns")],
    ))
}

/// Whether a known word stands above the other's column. `None` unless the rows could be read
/// without the comment, and cannot with it as their header.
fn may_reverse(comment: &Line, wanted: &Wanted) -> Option<bool> {
    let cells = comment.cells();
    if wanted.header.is_some() || wanted.among(&cells).is_ok() {
        return None;
    }
    let chosen = wanted.by_place(&comment.text, cells.len()).ok()?.chosen;
    let has_role = |column: usize, role: usize| {
        cells.get(column).is_some_and(|cell| names::roles_in(cell)[role] != 0)
    };
    Some(has_role(chosen[0], 1) || has_role(chosen[1], 0))
}
