//! Reads a route as people and programs write one.

use std::borrow::Cow;

use serde_json::Value;

use super::Grader;
use super::split::{ARROWS, COMMAS, arrow, items, unwrapped};
use crate::error::Result;
use crate::graph::Name;
use crate::rows::ChosenCell;

impl Grader<'_> {
    /// Sets the nodes to those in `text`, and returns whether it could be read.
    pub(super) fn read_nodes(&mut self, pair: (u32, u32), text: &str) -> Result<bool> {
        self.nodes.clear();
        let inner = unwrapped(text);
        if inner.is_empty() {
            return Ok(true);
        } else if self.table.has_text_names() {
            return self.read_names(pair, text, inner);
        }
        // A comma groups digits only between arrows.
        let is_gap = |byte: &u8| matches!(byte, b',' | b';' | b'"' | b'\'' | ..=b' ');
        let is_read = match arrow(inner) {
            Some(arrow) => self.read_numbers(items(inner, arrow).map(str::as_bytes))?,
            None => self.read_numbers(inner.as_bytes().split(is_gap))?,
        };
        Ok(is_read && !self.nodes.is_empty())
    }

    #[inline]
    fn read_numbers<'a>(&mut self, words: impl Iterator<Item = &'a [u8]>) -> Result<bool> {
        for word in words.filter(|word| !word.is_empty()) {
            let Some(number) = integer(word) else { return Ok(false) };
            self.nodes.push(self.node_numbered(number)?);
        }
        Ok(true)
    }

    /// A name may hold any separator, so each separator is tried. The first that gives nodes from
    /// `n` to `k` wins. Failing that, the first that gives only nodes wins, and then the one that
    /// gives the most nodes.
    fn read_names(&mut self, (n, k): (u32, u32), text: &str, inner: &str) -> Result<bool> {
        if let Ok(array) = serde_json::from_str::<Vec<Value>>(text) {
            let spelled = |item: &Value| match item {
                Value::String(name) => name.clone(),
                other => other.to_string(),
            };
            self.nodes = self.find_all(array.iter().map(spelled))?;
        } else {
            let ends = [n, k].map(|end| Some(u128::from(end)));
            // A lower rank is a better reading, and none is better than 0.
            let rank = |nodes: &[Option<u128>]| match nodes {
                [] => usize::MAX,
                _ if nodes.contains(&None) => usize::MAX - nodes.iter().flatten().count(),
                _ => usize::from([nodes[0], nodes[nodes.len() - 1]] != ends),
            };
            self.nodes = self.find_all([text.trim()])?;
            let separators = ARROWS.into_iter().chain(COMMAS).chain(["\n", "\t", " "]);
            for (separator, text) in separators.flat_map(|it| [(it, text), (it, inner)]) {
                if rank(&self.nodes) == 0 {
                    break;
                }
                let nodes = self.find_all(items(text, separator))?;
                if rank(&nodes) < rank(&self.nodes) {
                    self.nodes = nodes;
                }
            }
        }
        Ok(self.nodes.iter().any(Option::is_some))
    }

    fn find_all<'a>(
        &self,
        names: impl IntoIterator<Item = impl Into<Cow<'a, str>>>,
    ) -> Result<Vec<Option<u128>>> {
        names.into_iter().map(|name| self.node_named(&Name::Text(name.into()))).collect()
    }

    /// Sets the moves to those in `text`, and returns whether it could be read.
    pub(super) fn read_moves(&mut self, text: &str) -> bool {
        let Self { table, move_names, moves, spelled, .. } = self;
        let (text, known) = (unwrapped(text), &table.rules().moves);
        moves.clear();
        // Most routes are spelled as we write them, which takes no parsing.
        let is_own = |word: &[u8]| {
            let index = move_names.iter().position(|name| name.bytes().eq(word.iter().copied()));
            index.inspect(|&index| moves.push(Some(known.0[index]))).is_some()
        };
        if text.as_bytes().split(|&byte| byte == b' ').all(is_own) {
            return true;
        }
        moves.clear();
        let marked = arrow(text).or(COMMAS.into_iter().find(|comma| text.contains(comma)));
        let outcome = match marked.or(text.starts_with(['"', '\'']).then_some(" ")) {
            Some(separator) => {
                items(text, separator).try_for_each(|item| known.read(item, true, spelled, moves))
            }
            None => known.read(text, false, spelled, moves),
        };
        outcome.is_some() && moves.is_empty() == text.is_empty()
    }
}

/// `+1` is a move, and not a position.
#[inline(always)]
fn integer(word: &[u8]) -> Option<i128> {
    match ChosenCell::new(word, None).integer() {
        _ if word.starts_with(b"+") => None,
        Ok(Some(value)) => Some(value.into()),
        _ => str::from_utf8(word).ok()?.parse().ok(),
    }
}
