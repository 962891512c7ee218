//! Turns a kernel's answers, which arrive by source, into runs, which are kept by target.

use std::ops::Range;

use super::{Run, Span, Strip};
use crate::Cell;

/// Collects the answers of a [`Search`](crate::kernel::Search), in rising order of source.
#[derive(Debug)]
pub struct Recorder {
    /// The sources recorded so far.
    sources: Range<u32>,
    /// Each target's last run. It reaches to the last recorded source, whatever its `end` says:
    /// nearly always a new answer continues it, and then there is nothing to write.
    open: Vec<Run>,
    /// The runs before those, each with its target.
    closed: Vec<(u32, Run)>,
}

impl Recorder {
    pub(crate) fn new(first_source: u32, targets: usize) -> Self {
        let open = vec![Run::default(); targets];
        Self { sources: first_source..first_source, open, closed: Vec::new() }
    }

    /// Records the next source. `row[k]` is its answer for target `k`; cells beyond
    /// [`Graph::max`](crate::kernel::Graph::max) are ignored, and missing ones are unreachable.
    pub fn push_row(&mut self, row: &[Cell]) {
        let source = self.sources.end;
        let is_first = self.sources.is_empty();
        for target in 0..self.open.len() {
            let cell = row.get(target).copied().unwrap_or_default();
            if is_first || self.open[target].cell(source) != cell {
                self.bend(target, Run::point(source, cell));
            }
        }
        self.sources.end += 1;
    }

    /// Records the next run of one target. Once all targets have theirs, call [`Self::reach`].
    #[inline]
    pub(crate) fn push_run(&mut self, target: usize, run: Run) {
        let open = &self.open[target];
        let continues =
            (open.intercept, open.slope, open.ways) == (run.intercept, run.slope, run.ways);
        if !continues || run.start == self.sources.start {
            self.bend(target, run);
        }
    }

    /// Declares that every target is recorded for the sources below `end`.
    pub(crate) fn reach(&mut self, end: u32) {
        self.sources.end = end;
    }

    #[inline(never)]
    fn bend(&mut self, target: usize, run: Run) {
        let open = &mut self.open[target];
        if run.start == self.sources.start {
            *open = run.canonical();
            return;
        }
        open.end = run.start;
        if let Some(rest) = open.absorb(run) {
            self.closed.push((target as u32, std::mem::replace(open, rest)));
        }
    }

    /// Groups the runs by target, with a counting sort.
    pub(crate) fn finish(self) -> Strip {
        let Self { sources, open, closed } = self;
        let mut spans = vec![Span::default(); open.len()];
        for &(target, _) in &closed {
            spans[target as usize].len += 1;
        }
        let mut runs = Vec::with_capacity(open.len() + closed.len());
        for (span, run) in spans.iter_mut().zip(open) {
            let last = run.over(Range { start: run.start, end: sources.end });
            span.start = runs.len() as u32;
            runs.extend(std::iter::repeat_n(last, span.len as usize + 1));
            span.len = 1;
        }
        for (target, run) in closed {
            let span = &mut spans[target as usize];
            runs[(span.start + span.len - 1) as usize] = run;
            span.len += 1;
        }
        Strip { sources, spans, runs }
    }
}
