//! The comments above the first row, one of which may be its header.

use super::cell::trim;
use super::chunks::Chunk;
use super::columns::RowOptions;
use super::fault::Fault;
use super::line::{Line, comment, is_tight};
use super::names;
use crate::error::Setting::{self, Named, Off, On};

/// Past so many bytes, only the last comment and the last to name both columns are kept.
const KEPT_BYTES: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Comments {
    /// Each is ready to be read with the rows, since it may be one.
    pub kept: Vec<Chunk>,
    bytes: usize,
}

impl Comments {
    pub fn push(&mut self, line: u64, text: &[u8]) {
        let mut chunk = Chunk::default();
        if let [_, .., last] = &self.kept[..]
            && self.bytes > KEPT_BYTES
        {
            let older = usize::from(names::has_both(&last.text));
            chunk = self.kept.remove(self.kept.len() - 1 - older);
        }
        text.clone_into(&mut chunk.text);
        self.bytes += text.len() + size_of::<Chunk>();
        self.kept.push(Chunk { line, ..chunk });
    }

    /// The header of `row`: the last comment, or an earlier one that names both columns. It fails,
    /// with the line, if one may be the header and would then change what is read.
    pub fn header(&self, row: &Line, wanted: &RowOptions) -> Result<Option<Line>, (u64, Fault)> {
        let by_place = wanted.by_place(&row.text, row.width()).ok().map(|it| it.ends());
        let usual = by_place.unwrap_or([0, 1]);
        let candidates = self.kept.iter().rev().filter(|_| wanted.header != Some(false));
        for (age, Chunk { line, text, .. }) in candidates.enumerate() {
            let words = Line::of(*line, trim(comment(text).unwrap_or(text)), wanted.delimiter());
            let cells = words.cells();
            if cells.len() != row.width().max(2) || age > 0 && names::known(&cells).is_none() {
                continue;
            }
            let by_name = wanted.among(&cells).ok().map(|it| it.ends());
            let is_told = age == 0 && wanted.header == Some(true);
            let is_alike = words.delimiter == row.delimiter;
            let stands_out = is_tight(text, row.delimiter) || row.has_value();
            let is_turned = (0..2).any(|role| names::roles_in(cells[usual[role]])[1 - role] != 0);
            if wanted.is_named_in(&cells)
                || by_name.is_some() && cells.iter().all(|cell| names::is_plain_heading(cell))
                || by_name == Some(usual) && by_place.is_none()
                || is_told && is_alike && stands_out
            {
                return Ok(Some(words));
            } else if is_told && (is_alike || stands_out) {
                let reason = "the header may be this comment, or the line below it";
                let advice = "remove its #, or pass over it with {}";
                return Err((*line, Fault::advised(reason, advice, [Setting::to("skip", line)])));
            } else if by_name.map_or(is_turned, |ends| ends != usual) {
                let fault = Fault::about(text, "may be a header, and would change the columns");
                let advice = "add {} if it is only a comment, or else {} or {}";
                return Err((
                    *line,
                    fault.advise(advice, [Off("header"), On("header"), Named("columns")]),
                ));
            }
        }
        Ok(None)
    }
}
