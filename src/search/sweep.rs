//! The `sweep` kernel: one search from a whole range of sources, which works on lists of runs.
//!
//! Each position holds a list of runs, which gives its answers from all the sources. That list is
//! the lower envelope of the predecessors' lists, each raised by the cost of its move. Where lists
//! tie, their ways are added.
//!
//! A position is *stale* if a predecessor has changed in a way that may improve or tie it. The
//! sweep recomputes the stale positions, in passes that go downward and upward in turn, until none
//! is left. This is Bellman and Ford's method with Yen's alternating order: a walk along the line
//! is carried to its end in one pass. The work follows the number of runs, and not the number of
//! pairs.

use std::ops::Range;
use std::sync::Arc;

use super::method::TileKernel;
use super::{Recorder, RunFigures, RunKernel, Search, SearchSpace, rows};
use crate::cells::Cell;
use crate::cells::runs::{Run, RunLists, Span, envelope, matters};
use crate::error::{Error, Result};
use crate::graph::Graph;
use crate::support::progress::Progress;

/// A sweep gives up when it holds more runs than this for each position. Tables that compress stay
/// far below.
const RUNS_PER_POSITION: usize = 48;
/// The lower and the upper bound on that limit, for all positions together.
const RUNS_IN_ANY_CASE: usize = 1 << 22;
const MOST_RUNS: usize = 1 << 30;

/// The memory for each position, beside its runs: a span and a stale bit.
const POSITION_BYTES: u64 = 9;
/// The measured time for each arc and each run of a list.
const SECONDS_PER_ARC_AND_RUN: f64 = 1e-8;
/// Longer lists take more passes to settle. With this many runs, the time for each doubles.
const RUNS_THAT_DOUBLE_TIME: f64 = 1000.0;

/// How many scans pass between two checks for cancellation.
const SCANS_PER_CHECK: u32 = 1 << 14;

/// Up to this many positions a sweep is harmless, whether or not the table compresses.
const ALWAYS_SWEEPABLE: usize = 1 << 11;

pub(super) fn for_runs(graph: &Graph, figures: RunFigures) -> RunKernel {
    let runs = figures.runs_per_target as f64;
    let slowdown = 1.0 + runs / RUNS_THAT_DOUBLE_TIME;
    RunKernel {
        batch: None,
        bytes: POSITION_BYTES * graph.positions() as u64,
        seconds: SECONDS_PER_ARC_AND_RUN * graph.arcs_per_search() as f64 * runs * slowdown,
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
    Ok(rows::for_tiles(Arc::new(|graph| Box::new(SingleSourceSweep(graph.clone()))), space))
}

/// Sweeps from one source at a time, for a small table of tiles.
struct SingleSourceSweep(Graph);

impl Search for SingleSourceSweep {
    fn search(&mut self, sources: Range<u32>, recorder: &mut Recorder) {
        let mut lists = RunLists::default();
        sweep(&self.0, sources.clone(), &mut lists, &())
            .expect("one source on a tiny graph has few runs");
        recorder.push_row((0..self.0.targets()).map(|target| lists.cell(sources.start, target)));
    }
}

/// Sets `lists` to all answers from `sources`. The sweep works in the memory of `lists`, so nothing
/// is copied at the end.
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
    let mut sweep = Sweep {
        graph,
        sources,
        progress,
        spans,
        runs,
        stale,
        live_runs: 0,
        new_list: Vec::new(),
        spare: Vec::new(),
        scans: 0,
    };

    let mut upward = false;
    while sweep.pass(upward)? {
        upward = !upward;
    }
    let Sweep { sources, mut spans, runs, .. } = sweep;
    // The span of an unreached position starts at 0, where the unreachable run lies.
    spans.iter_mut().filter(|span| span.len == 0).for_each(|span| span.len = 1);
    *lists = RunLists { sources, spans, runs };
    Ok(())
}

struct Sweep<'a> {
    graph: &'a Graph,
    sources: Range<u32>,
    progress: &'a dyn Progress,
    /// Where each position's list lies in `runs`. An unreached position has an empty span at 0.
    spans: Vec<Span>,
    /// One unreachable run over all sources, and then the lists of all positions.
    runs: Vec<Run>,
    /// A bit for each position that must be recomputed.
    stale: Vec<u64>,
    /// How many of `runs` belong to a list. The others were left behind when lists moved or shrank.
    live_runs: usize,
    /// The list that is being worked out for one position.
    new_list: Vec<Run>,
    /// Scratch space for the next envelope.
    spare: Vec<Run>,
    /// The scans since the last check for cancellation.
    scans: u32,
}

impl Sweep<'_> {
    /// Scans the stale positions in one direction. Returns whether any are left.
    fn pass(&mut self, upward: bool) -> Result<bool> {
        let words = self.stale.len();
        for index in 0..words {
            let word = if upward { index } else { words - 1 - index };
            // The bits of this word that the pass has yet to come to.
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

    /// Rescans at once the stale positions that lie one downward step below `position`.
    ///
    /// Later in this upward pass, a multiplication will copy the list of such a position. If that
    /// list were still stale, each copy would need a pass of its own.
    fn look_back(&mut self, position: u32) -> Result<()> {
        for arc in self.graph.arcs().iter().filter(|arc| arc.is_step()) {
            // With `position` for a ceiling, only downward steps are followed.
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

    /// Recomputes the list of `position`, and returns whether it changed. A change makes the
    /// successors stale that it may improve or tie.
    fn scan(&mut self, position: u32) -> Result<bool> {
        self.scans += 1;
        if self.scans == SCANS_PER_CHECK {
            self.scans = 0;
            self.progress.step(0)?;
        }
        self.stale[position as usize / 64] &= !(1 << (position % 64));
        self.gather(position);
        if self.new_list == self.runs[self.spans[position as usize].range()] {
            return Ok(false);
        }
        self.store(position)?;
        for arc in self.graph.arcs() {
            let Some(next) = arc.follow(position, self.graph.ceiling()) else { continue };
            let held = &self.runs[self.spans[next as usize].range()];
            if held.is_empty() || !self.is_stale(next) && matters(held, &self.new_list, arc.cost())
            {
                self.stale[next as usize / 64] |= 1 << (next % 64);
            }
        }
        Ok(true)
    }

    /// Sets `new_list` to the lower envelope of all that reaches `position`.
    fn gather(&mut self, position: u32) {
        let Self { graph, sources, spans, runs, new_list, spare, .. } = self;
        new_list.clear();
        if sources.contains(&position) {
            let unreached = runs[0];
            new_list.extend(unreached.clipped(&(0..position)));
            new_list.push(Run::point(position, Cell::SOURCE));
            new_list.extend(unreached.clipped(&(position + 1..sources.end)));
        }
        // Multiplications are mostly listed last, and mostly win. Taking them first often spares
        // the steps their merges.
        for arc in graph.reverse_arcs().iter().rev() {
            let Some(predecessor) = arc.follow(position, graph.ceiling()) else { continue };
            let offer = &runs[spans[predecessor as usize].range()];
            if new_list.is_empty() {
                new_list.extend(offer.iter().map(|run| run.after(arc.cost())));
            } else if matters(new_list, offer, arc.cost()) {
                envelope(new_list, offer, arc.cost(), graph.ways_cap(), spare);
                std::mem::swap(new_list, spare);
            }
        }
    }

    /// Stores `new_list` as the list of `position`, in the old list's place if it fits there.
    fn store(&mut self, position: u32) -> Result<()> {
        let span = &mut self.spans[position as usize];
        self.live_runs = self.live_runs + self.new_list.len() - span.len as usize;
        if self.new_list.len() <= span.len as usize {
            span.len = self.new_list.len() as u32;
            self.runs[span.range()].copy_from_slice(&self.new_list);
            return Ok(());
        }
        let positions = self.graph.positions();
        if self.live_runs > (positions * RUNS_PER_POSITION).clamp(RUNS_IN_ANY_CASE, MOST_RUNS) {
            return Err(Error::DoesNotCompress);
        }
        // The last list can grow where it is.
        if span.range().end == self.runs.len() {
            self.runs.truncate(span.start as usize);
        }
        *span = Span::append(&self.new_list, &mut self.runs);
        if self.runs.len() > self.live_runs + self.live_runs / 2 + positions {
            self.compact();
        }
        Ok(())
    }

    /// Closes the gaps between the lists in `runs`.
    #[cold]
    fn compact(&mut self) {
        let mut reached: Vec<&mut Span> =
            self.spans.iter_mut().filter(|span| span.len > 0).collect();
        reached.sort_unstable_by_key(|span| span.start);
        let mut end = 1;
        for span in reached {
            self.runs.copy_within(span.range(), end as usize);
            span.start = end;
            end += span.len;
        }
        self.runs.truncate(end as usize);
    }
}
