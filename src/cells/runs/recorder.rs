//! Turns a kernel's answers, which arrive by source, into runs, which are kept by target.

use std::ops::Range;

use super::{Run, RunLists};
use crate::cells::Cell;

/// Takes answers in rising order of source.
#[derive(Debug, Default)]
pub(crate) struct RunRecorder {
    /// The sources recorded so far.
    sources: Range<u32>,
    /// Each target's last run.
    ///
    /// The run extends to the last recorded source, whatever its `end` says. A new answer nearly
    /// always continues the run, and then nothing needs to be written.
    open: Vec<Run>,
    /// All earlier runs, each with its target, in the order in which they ended.
    closed: Vec<(u32, Run)>,
}

impl RunRecorder {
    /// Forgets what has been recorded. The next source will be `first_source`.
    pub fn restart(&mut self, first_source: u32, targets: usize) {
        self.sources = first_source..first_source;
        self.open.resize(targets, Run::default());
        self.closed.clear();
    }

    /// Records the next source, from its answers for the targets 0, 1, 2 and so on.
    pub fn push_row(&mut self, row: impl IntoIterator<Item = Cell>) {
        let (source, targets) = (self.sources.end, self.open.len());
        let mut recorded = 0;
        let cells = self.open.iter_mut().zip(row).inspect(|_| recorded += 1);
        if self.sources.is_empty() {
            cells.for_each(|(open, cell)| *open = Run::point(source, cell));
        } else {
            for (target, (open, cell)) in cells.enumerate() {
                if open.cell(source) != cell {
                    extend_or_close(open, Run::point(source, cell), target, &mut self.closed);
                }
            }
        }
        assert_eq!(recorded, targets, "a row needs a cell for every target");
        self.sources.end += 1;
    }

    /// Records one more run for each of the targets from `first` on. A target's run is `run`,
    /// raised by that target's element of `bases`.
    ///
    /// Once all targets have all their runs, call [`Self::reach`].
    #[inline]
    pub fn push_runs(&mut self, first: usize, run: Run, bases: impl Iterator<Item = u64>) {
        let targets = (first..).zip(&mut self.open[first..]).zip(bases);
        if run.start == self.sources.start {
            return targets.for_each(|((_, open), base)| *open = run.after(base).canonical());
        }
        for ((target, open), base) in targets {
            let intercept = run.after(base).intercept;
            if (open.intercept, open.slope, open.ways) != (intercept, run.slope, run.ways) {
                extend_or_close(open, Run { intercept, ..run }, target, &mut self.closed);
            }
        }
    }

    /// Declares that every target is recorded for the sources below `end`.
    pub fn reach(&mut self, end: u32) {
        self.sources.end = end;
    }

    /// Sets `lists` to what has been recorded, with a counting sort by target.
    pub fn finish(&self, lists: &mut RunLists) {
        lists.reset(self.sources.clone(), self.open.len());
        let RunLists { spans, runs, .. } = lists;
        for &(target, _) in &self.closed {
            spans[target as usize].len += 1;
        }
        runs.reserve_exact(self.open.len() + self.closed.len());
        // Fills each target's whole span with its last run. The closed runs then overwrite all but
        // the last place.
        for (span, run) in spans.iter_mut().zip(&self.open) {
            span.start = runs.len() as u32;
            let last = Run { end: self.sources.end, ..*run };
            runs.extend(std::iter::repeat_n(last, span.len as usize + 1));
            span.len = 1;
        }
        for &(target, run) in &self.closed {
            let span = &mut spans[target as usize];
            runs[(span.start + span.len - 1) as usize] = run;
            span.len += 1;
        }
    }
}

/// Appends `run` to the runs of `target`. The `open` run absorbs what continues it. If anything is
/// left, `open` is closed and the rest takes its place.
#[cold]
fn extend_or_close(open: &mut Run, run: Run, target: usize, closed: &mut Vec<(u32, Run)>) {
    open.end = run.start;
    if let Some(rest) = open.absorb(run) {
        closed.push((target as u32, std::mem::replace(open, rest)));
    }
}
