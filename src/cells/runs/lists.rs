//! The answers from a range of sources to every target.

use std::ops::Range;

use super::Run;
use crate::cells::Cell;

/// Where one target's runs lie in a shared vector.
#[derive(Clone, Copy, Debug, Default, bytemuck::Zeroable)]
pub(crate) struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }

    /// Copies `list` to the end of `runs`.
    #[inline]
    pub fn append(list: &[Run], runs: &mut Vec<Run>) -> Self {
        let span = Self { start: runs.len() as u32, len: list.len() as u32 };
        runs.extend_from_slice(list);
        span
    }
}

/// For each target, the canonical list of runs over one range of sources.
#[derive(Debug, Default)]
pub(crate) struct RunLists {
    pub sources: Range<u32>,
    pub spans: Vec<Span>,
    pub runs: Vec<Run>,
}

impl RunLists {
    /// Leaves an empty span for each of `lines` targets, and no runs. The memory is kept.
    pub fn reset(&mut self, sources: Range<u32>, lines: usize) {
        self.sources = sources;
        self.spans.clear();
        self.spans.resize(lines, Span::default());
        self.runs.clear();
    }

    /// The list of runs of `target`.
    #[inline]
    pub fn line(&self, target: usize) -> &[Run] {
        &self.runs[self.spans[target].range()]
    }

    /// The answer for one pair, whose source is among `sources`.
    pub fn cell(&self, source: u32, target: usize) -> Cell {
        let line = self.line(target);
        line[line.partition_point(|run| run.end <= source)].cell(source)
    }
}
