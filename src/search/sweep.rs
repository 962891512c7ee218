//! The search from a whole range of sources at once, on lists of runs.
//!
//! A position's label is its list of runs over all the sources. It is the lower envelope of its
//! predecessors' labels, each raised by its move's cost, with ways added where they tie. The sweep
//! recomputes stale positions downward and upward in turn until none is left, so a walk along the
//! line is carried to its end in one pass. The work follows the runs, not the pairs.

use std::ops::Range;
use std::sync::Arc;

use super::method::TileKernel;
use super::{Recorder, RunFigures, RunKernel, Search, SearchSpace, rows};
use crate::answer::Cell;
use crate::error::{Error, Result};
use crate::graph::Graph;
use crate::runs::{Run, RunLists, Span, envelope, matters};
use crate::support::progress::Progress;

/// The runs that a sweep may hold for each position, and for all of them in any case. Tables that
/// compress stay far below.
const RUNS_PER_POSITION: usize = 48;
const RUNS_IN_ANY_CASE: usize = 1 << 22;

/// How many scans pass between two checks for cancellation.
const SCANS_PER_CHECK: u32 = 1 << 14;

/// On so few positions a sweep is harmless, whether or not the table compresses.
const ALWAYS_SWEEPABLE: usize = 1 << 11;

pub(super) fn for_runs(graph: &Graph, figures: RunFigures) -> RunKernel {
    // Measured: 10 ns for each arc and run. Longer lists also take more passes to settle.
    let runs = figures.runs_per_line as f64;
    RunKernel {
        batch: None,
        bytes: 9 * graph.positions() as u64,
        seconds: 1e-8 * graph.arcs_per_search() as f64 * runs * (1.0 + runs / 1000.0),
        make: Box::new(|space| {
            let graph = space.graph.clone();
            Box::new(move |sources, lists, progress| sweep(&graph, sources, lists, progress))
        }),
    }
}

pub(super) fn for_tiles(space: &SearchSpace) -> Result<TileKernel> {
    if space.graph.arcs().is_empty() || space.graph.positions() > ALWAYS_SWEEPABLE {
        return Err(Error::DoesNotCompress);
    }
    Ok(rows::for_tiles(Arc::new(|graph| Box::new(Sweeper(graph.clone()))), space))
}

/// Sweeps from one source at a time.
struct Sweeper(Graph);

impl Search for Sweeper {
    fn search(&mut self, sources: Range<u32>, recorder: &mut Recorder) {
        let mut lists = RunLists::default();
        sweep(&self.0, sources.clone(), &mut lists, &())
            .expect("one source on a tiny graph has few runs");
        recorder.push_row((0..self.0.targets()).map(|target| lists.cell(sources.start, target)));
    }
}

/// Sets `lists` to all answers from `sources`. Its lines are the labels, so nothing is copied.
fn sweep(
    graph: &Graph,
    sources: Range<u32>,
    lists: &mut RunLists,
    progress: &dyn Progress,
) -> Result<()> {
    lists.reset(sources.clone(), graph.positions());
    let RunLists { spans, mut runs, .. } = std::mem::take(lists);
    runs.reserve(4 * graph.positions());
    runs.push(Run::new(sources.clone(), Cell::UNREACHABLE, 0));
    let mut stale = vec![0; graph.positions().div_ceil(64)];
    sources.clone().for_each(|source| stale[source as usize / 64] |= 1 << (source % 64));
    let (label, spare) = Default::default();
    let mut sweep =
        Sweep { graph, sources, progress, spans, runs, stale, live: 0, label, spare, scans: 0 };

    let mut upward = false;
    while sweep.pass(upward)? {
        upward = !upward;
    }
    let Sweep { sources, mut spans, runs, .. } = sweep;
    spans.iter_mut().filter(|span| span.len == 0).for_each(|span| span.len = 1);
    *lists = RunLists { sources, spans, runs };
    Ok(())
}

struct Sweep<'a> {
    graph: &'a Graph,
    sources: Range<u32>,
    progress: &'a dyn Progress,
    /// Each position's label, or an empty span at 0 while nothing reaches it.
    spans: Vec<Span>,
    /// All labels, after the one run of an unreached position.
    runs: Vec<Run>,
    /// A bit for each position that a changed predecessor matters to.
    stale: Vec<u64>,
    /// How many of `runs` belong to a label. The others were left behind by labels that grew.
    live: usize,
    label: Vec<Run>,
    spare: Vec<Run>,
    scans: u32,
}

impl Sweep<'_> {
    /// Scans the stale positions in one direction. Returns whether any are left.
    fn pass(&mut self, upward: bool) -> Result<bool> {
        let words = self.stale.len();
        for index in 0..words {
            let word = if upward { index } else { words - 1 - index };
            let mut ahead = u64::MAX;
            while self.stale[word] & ahead != 0 {
                let bits = self.stale[word] & ahead;
                let bit = if upward { bits.trailing_zeros() } else { bits.ilog2() };
                ahead = if upward { u64::MAX << bit << 1 } else { (1 << bit) - 1 };
                let position = word as u32 * 64 + bit;
                if self.scan(position)? && upward {
                    self.look_back(position)?;
                }
            }
        }
        Ok(self.stale.iter().any(|&word| word != 0))
    }

    /// Lets a change take one step back down at once. A multiplication will copy that position
    /// later in this pass, and without this each such copy would need a pass of its own.
    fn look_back(&mut self, position: u32) -> Result<()> {
        for arc in self.graph.arcs().iter().filter(|arc| arc.is_step()) {
            if let Some(below) =
                arc.follow(position, position).filter(|&below| self.is_stale(below))
            {
                self.scan(below)?;
            }
        }
        Ok(())
    }

    fn is_stale(&self, position: u32) -> bool {
        self.stale[position as usize / 64] >> (position % 64) & 1 == 1
    }

    /// Recomputes a position's label. Returns whether it changed.
    fn scan(&mut self, position: u32) -> Result<bool> {
        self.scans += 1;
        if self.scans == SCANS_PER_CHECK {
            self.scans = 0;
            self.progress.step(0)?;
        }
        self.stale[position as usize / 64] &= !(1 << (position % 64));
        self.gather(position);
        if self.label == self.runs[self.spans[position as usize].range()] {
            return Ok(false);
        }
        self.store(position)?;
        for arc in self.graph.arcs() {
            let Some(next) = arc.follow(position, self.graph.ceiling()) else { continue };
            let held = &self.runs[self.spans[next as usize].range()];
            if held.is_empty() || !self.is_stale(next) && matters(held, &self.label, arc.cost()) {
                self.stale[next as usize / 64] |= 1 << (next % 64);
            }
        }
        Ok(true)
    }

    /// Sets `self.label` to the envelope of all that reaches `position`.
    fn gather(&mut self, position: u32) {
        let Self { graph, sources, spans, runs, label, spare, .. } = self;
        label.clear();
        if sources.contains(&position) {
            let unreached = runs[0];
            label.extend(unreached.clipped(&(0..position)));
            label.push(Run::point(position, Cell::SOURCE));
            label.extend(unreached.clipped(&(position + 1..sources.end)));
        }
        // Multiplications mostly come last and win, which spares the steps their merges.
        for arc in graph.reverse_arcs().iter().rev() {
            let Some(before) = arc.follow(position, graph.ceiling()) else { continue };
            let offer = &runs[spans[before as usize].range()];
            if label.is_empty() {
                label.extend(offer.iter().map(|run| run.after(arc.cost())));
            } else if matters(label, offer, arc.cost()) {
                envelope(label, offer, arc.cost(), graph.ways_cap(), spare);
                std::mem::swap(label, spare);
            }
        }
    }

    /// Keeps `self.label`, in the old label's place if it fits there.
    fn store(&mut self, position: u32) -> Result<()> {
        let span = &mut self.spans[position as usize];
        self.live = self.live + self.label.len() - span.len as usize;
        if self.label.len() <= span.len as usize {
            span.len = self.label.len() as u32;
            self.runs[span.range()].copy_from_slice(&self.label);
            return Ok(());
        }
        let positions = self.graph.positions();
        if self.live > (positions * RUNS_PER_POSITION).clamp(RUNS_IN_ANY_CASE, 1 << 30) {
            return Err(Error::DoesNotCompress);
        }
        if span.range().end == self.runs.len() {
            self.runs.truncate(span.start as usize);
        }
        *span = Span::append(&self.label, &mut self.runs);
        if self.runs.len() > self.live + self.live / 2 + positions {
            self.compact();
        }
        Ok(())
    }

    /// Closes the gaps between the labels.
    #[cold]
    fn compact(&mut self) {
        let mut labelled: Vec<&mut Span> =
            self.spans.iter_mut().filter(|span| span.len > 0).collect();
        labelled.sort_unstable_by_key(|span| span.start);
        let mut end = 1;
        for span in labelled {
            self.runs.copy_within(span.range(), end as usize);
            span.start = end;
            end += span.len;
        }
        self.runs.truncate(end as usize);
    }
}
