//! Keeps the comments above the first row, since one may be the header. SNAP's edge lists, for
//! example, start with `# FromNodeId ToNodeId`.

use super::cell::trim;
use super::chunks::Chunk;
use super::columns::RowOptions;
use super::fault::Fault;
use super::headings;
use super::line::{SplitLine, comment, is_unspaced};
use crate::error::Setting::{self, Named, Off, On};

/// Once the comments take more memory than this, each new one replaces a recent one. The last
/// comment is always kept, and so is the last that names both ends.
const KEPT_BYTES: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Comments {
    /// The comments, each as a chunk of its own, since a comment may turn out to be a row.
    pub kept: Vec<Chunk>,
    bytes: usize,
}

impl Comments {
    pub fn push(&mut self, line: u64, text: &[u8]) {
        let mut chunk = Chunk::default();
        if let [_, .., last] = &self.kept[..]
            && self.bytes > KEPT_BYTES
        {
            // The new comment replaces the last, unless the last may be the header.
            let keeps_last = headings::has_both(&last.text);
            chunk = self.kept.remove(self.kept.len() - 1 - usize::from(keeps_last));
        }
        text.clone_into(&mut chunk.text);
        self.bytes += text.len() + size_of::<Chunk>();
        self.kept.push(Chunk { line, ..chunk });
    }

    /// The comment that is the header of `row`, if any. That can be the last comment, or an earlier
    /// one that names both ends. It must have as many cells as the row.
    ///
    /// It fails, with the comment's line, if a comment may or may not be the header and the answer
    /// would change what is read.
    pub fn header(
        &self,
        row: &SplitLine,
        wanted: &RowOptions,
    ) -> Result<Option<SplitLine>, (u64, Fault)> {
        let by_place = wanted.by_place(&row.text, row.width()).ok().map(|it| it.ends());
        let default_ends = by_place.unwrap_or([0, 1]);
        let candidates = self.kept.iter().rev().filter(|_| wanted.header != Some(false));
        // The last comment has the age 0.
        for (age, Chunk { line, text, .. }) in candidates.enumerate() {
            let words =
                SplitLine::of(*line, trim(comment(text).unwrap_or(text)), wanted.delimiter());
            let cells = words.cells();
            if cells.len() != row.width().max(2) || age > 0 && headings::known(&cells).is_none() {
                continue;
            }
            let by_name = wanted.among(&cells).ok().map(|it| it.ends());
            let is_header_promised = age == 0 && wanted.header == Some(true);
            let has_row_delimiter = words.delimiter == row.delimiter;
            let stands_out = is_unspaced(text, row.delimiter) || row.has_value();
            let has_ends_swapped =
                (0..2).any(|role| headings::roles_in(cells[default_ends[role]])[1 - role] != 0);
            let has_only_headings =
                by_name.is_some() && cells.iter().all(|cell| headings::is_plain_heading(cell));
            // The row alone does not tell its ends, and the comment puts them first.
            let supplies_ends = by_name == Some(default_ends) && by_place.is_none();
            let is_promised_header = is_header_promised && has_row_delimiter && stands_out;
            if wanted.is_named_in(&cells)
                || has_only_headings
                || supplies_ends
                || is_promised_header
            {
                return Ok(Some(words));
            } else if is_header_promised && (has_row_delimiter || stands_out) {
                let reason = "the header may be this comment, or the line below it";
                let advice = "remove its #, or pass over it with {}";
                return Err((*line, Fault::advised(reason, advice, [Setting::to("skip", line)])));
            } else if by_name.map_or(has_ends_swapped, |ends| ends != default_ends) {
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
