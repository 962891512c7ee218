//! The search from one batch of adjacent sources, for the `lanes` kernel on runs.
//!
//! The search is of the kind that the literature calls label-correcting: a position may be scanned
//! before its answers are final, and is scanned again when they change.
//!
//! Scanning a position offers its [`State`] to each successor. A successor that is still unreached
//! copies the state, with no vector work. Otherwise the arc is *contested*. If the offer improves
//! or ties the successor in some lane, the successor is recomputed from all its predecessors.
//! Recomputing from scratch never counts a way twice.
//!
//! A scanned position that changes is a *correction*. Corrections are scanned *before* the queue
//! goes on. At the back of the queue they would chase each other across the graph.

use std::ops::Range;

use fearless_simd::{Level, Simd};

use super::shapes::{Shapes, UNREACHED_SHAPE, source_shape};
use crate::cells::runs::{Run, RunRecorder, Span};
use crate::graph::{Arc, Graph};
use crate::search::frontier::{CostQueues, Fifo, Frontier, Upward};
use crate::search::unrolled::{Arcs, Unrolled, steps_first, with_unrolled};
use crate::search::wide::Failure;
use crate::support::lane::{Lane, bits};
use crate::support::simd::dispatch;

/// What a position knows of its answers from all sources of the batch.
#[derive(Clone, Copy, Default, bytemuck::Zeroable)]
struct State {
    /// The distance of the nearest lane.
    base: u64,
    /// Each lane's distance above `base`, and its ways, as an index into [`Batch::shapes`].
    shape: u32,
    /// Whether the position has changed since its last scan.
    is_waiting: bool,
}

/// The buffers for searching from one batch after another, in lanes of type `L`.
pub(super) struct Batch<L> {
    graph: Graph,
    arcs: Vec<Arc>,
    level: Level,
    /// The state of each position.
    states: Vec<State>,
    /// The memory of the first-in, first-out queue.
    fifo_slots: Vec<u32>,
    shapes: Shapes<L>,
    /// Scanned positions that have changed since.
    corrections: Vec<u32>,
    /// Scratch space for the shapes and bases that meet at one position. It has room for an offer
    /// along each arc, and one more for a position that is itself a source.
    offers: Vec<(u32, u64)>,
    sources: Range<u32>,
}

impl<L: Lane> Batch<L> {
    pub fn new(graph: &Graph, level: Level) -> Self {
        Self {
            graph: graph.clone(),
            arcs: steps_first(graph),
            level,
            states: bytemuck::zeroed_vec(graph.positions()),
            fifo_slots: vec![0; graph.positions()],
            shapes: Shapes::new(graph.ways_cap()),
            corrections: Vec::new(),
            offers: vec![(0, 0); graph.arcs().len() + 1],
            sources: 0..0,
        }
    }

    /// Searches from `sources`, and records their answers unless it fails.
    pub fn run(&mut self, sources: &Range<u32>, recorder: &mut RunRecorder) -> Result<(), Failure> {
        self.start(sources);
        let (arcs, mut fifo_slots) = (self.arcs.clone(), std::mem::take(&mut self.fifo_slots));
        let outcome = with_unrolled!(&arcs[..], unrolled => match self.graph.uniform_cost() {
            _ if arcs.iter().all(|arc| arc.rises()) => {
                self.corrections.clear();
                self.search(unrolled, Upward(sources.start..self.graph.ceiling() + 1))
            }
            Some(_) => self.search(unrolled, Fifo::new(&mut fifo_slots)),
            None => self.search(unrolled, CostQueues::new(&arcs)),
        });
        self.fifo_slots = fifo_slots;
        outcome.map(|()| self.record(recorder))
    }

    /// Forgets the last search, and gives each source the state in which only its own lane is
    /// reached.
    fn start(&mut self, sources: &Range<u32>) {
        self.sources = sources.clone();
        bytemuck::fill_zeroes(&mut self.states);
        self.shapes.restart(sources.len());
        self.corrections.clear();
        for (lane, source) in sources.clone().enumerate() {
            self.states[source as usize] =
                State { base: 0, shape: source_shape(lane as u32), is_waiting: true };
            self.corrections.push(source);
        }
    }

    /// Scans positions until no state changes any more.
    fn search<F: Frontier>(&mut self, arcs: impl Arcs, mut frontier: F) -> Result<(), Failure> {
        let mut round = Vec::new();
        loop {
            // Corrections are scanned in rounds, each in the reverse order of their discovery. So a
            // correction that travels along the line, in either direction, is carried all the way
            // in one round.
            if round.is_empty() {
                std::mem::swap(&mut round, &mut self.corrections);
            }
            let (position, contested) = match round.pop() {
                Some(position) => {
                    (position, scan(&mut self.states, position, &arcs, &mut frontier))
                }
                None => match scan_until_contested(&mut self.states, &arcs, &mut frontier) {
                    Some(found) => found,
                    None => return Ok(()),
                },
            };
            if contested == 0 {
                continue;
            }
            let requeue_arcs = self.resolve_contested(position, contested)?;
            if F::HAS_STALE_ENTRIES {
                bits(requeue_arcs.into())
                    .for_each(|arc| frontier.push(arc, self.arcs[arc].landing(position) as u32));
            }
        }
    }

    /// Candidates the state of `position` along the arcs that have a bit in `contested`.
    ///
    /// Returns a bit for each arc that has lowered the base of a waiting successor. Such a
    /// successor must be queued again at its new distance.
    #[inline(always)]
    fn resolve_contested(&mut self, position: u32, contested: u32) -> Result<u32, Failure> {
        dispatch!(self.level, simd => self.resolve_contested_with(simd, position, contested))
    }

    #[inline(always)]
    fn resolve_contested_with<S: Simd>(
        &mut self,
        simd: S,
        position: u32,
        contested: u32,
    ) -> Result<u32, Failure> {
        let State { base, shape, .. } = self.states[position as usize];
        let mut requeue_arcs = 0;
        for index in bits(contested.into()) {
            let arc = self.arcs[index];
            let Some(next) = arc.follow(position, self.graph.ceiling()) else { continue };
            let known = &self.states[next as usize];
            let matters = match (base + arc.cost()).checked_sub(known.base) {
                Some(rise) => {
                    let held = &self.shapes[known.shape];
                    self.shapes[shape].matters_to(simd, L::saturating_from(rise), held)
                }
                // The offer is nearer than every lane of the successor.
                None => {
                    requeue_arcs |= u32::from(known.is_waiting) << index;
                    true
                }
            };
            if matters {
                self.recompute(simd, next)?;
            }
        }
        Ok(requeue_arcs)
    }

    /// Sets the state of `position` to the best of what its predecessors offer. If that changes a
    /// scanned position, the position becomes a correction.
    #[inline(always)]
    fn recompute<S: Simd>(&mut self, simd: S, position: u32) -> Result<(), Failure> {
        let Self { graph, states, shapes, offers, sources, .. } = self;
        let State { base: old_base, shape: old_shape, is_waiting } = states[position as usize];
        let (mut base, mut count) = (old_base, 0);
        for arc in graph.reverse_arcs() {
            let predecessor = arc
                .follow(position, graph.ceiling())
                .map(|predecessor| &states[predecessor as usize]);
            if let Some(predecessor) = predecessor.filter(|state| state.shape != UNREACHED_SHAPE) {
                offers[count] = (predecessor.shape, predecessor.base + arc.cost());
                base = base.min(predecessor.base + arc.cost());
                count += 1;
            }
        }
        if sources.contains(&position) {
            offers[count] = (source_shape(position - sources.start), 0);
            count += 1;
        }
        let shape = shapes.merge(simd, &offers[..count], base)?;
        // Different indexes may hold equal shapes: one that has dropped out of the hash table is
        // stored a second time.
        if base == old_base
            && (shape == old_shape || shapes[shape].equals(simd, &shapes[old_shape]))
        {
            return Ok(());
        }
        states[position as usize] = State { base, shape, is_waiting: true };
        if !is_waiting {
            self.corrections.push(position);
        }
        Ok(())
    }

    /// Records the answers of the last search. Each shape is turned into runs only once.
    #[inline(never)]
    fn record(&self, recorder: &mut RunRecorder) {
        // For each shape, where its runs lie in `runs`. The span is empty until they are made.
        let mut spans: Vec<Span> = bytemuck::zeroed_vec(self.shapes.len());
        let mut runs = Vec::new();
        let mut target = 0;
        for same_shape in self.states[..self.graph.targets()].chunk_by(|a, b| a.shape == b.shape) {
            let span = &mut spans[same_shape[0].shape as usize];
            if span.len == 0 {
                *span = self.runs_of(same_shape[0].shape, &mut runs);
            }
            for run in &runs[span.range()] {
                recorder.push_runs(target, *run, same_shape.iter().map(|state| state.base));
            }
            target += same_shape.len();
        }
        recorder.reach(self.sources.end);
    }

    /// Appends the runs of a shape to `runs`, and returns where they lie.
    #[inline(never)]
    fn runs_of(&self, shape: u32, runs: &mut Vec<Run>) -> Span {
        let start = runs.len();
        let shape = &self.shapes[shape];
        dispatch!(self.level, simd => shape.push_runs(simd, &self.sources, runs));
        Span { start: start as u32, len: (runs.len() - start) as u32 }
    }
}

/// Scans the frontier until a position has contested arcs. Returns that position, and a bit for
/// each of those arcs. Most positions are scanned in this loop, which does no vector work.
#[inline(never)]
fn scan_until_contested(
    states: &mut [State],
    arcs: &impl Arcs,
    frontier: &mut impl Frontier,
) -> Option<(u32, u32)> {
    // A local frontier can live in registers.
    let mut local = std::mem::take(frontier);
    let found = loop {
        let Some(position) = local.pop() else { break None };
        match scan(states, position, arcs, &mut local) {
            0 => {}
            contested => break Some((position, contested)),
        }
    };
    *frontier = local;
    found
}

/// Gives the state of `position` to its unreached successors, and queues them.
///
/// Returns a bit for each contested arc: an arc whose successor is reached already, and might be
/// improved or tied.
#[inline(always)]
fn scan<F: Frontier>(
    states: &mut [State],
    position: u32,
    arcs: &impl Arcs,
    frontier: &mut F,
) -> u32 {
    let state = &mut states[position as usize];
    if !std::mem::take(&mut state.is_waiting) && F::HAS_STALE_ENTRIES {
        return 0;
    }
    let (base, shape) = (state.base, state.shape);
    let mut contested = 0;
    arcs.for_each(
        position,
        #[inline(always)]
        |index, cost, next| match states.get_mut(next) {
            Some(known) if known.shape == UNREACHED_SHAPE => {
                *known = State { base: base + cost, shape, is_waiting: true };
                frontier.push(index, next as u32);
            }
            // An offer of the same shape at a greater base loses in every lane.
            Some(known) if known.shape != shape || known.base >= base + cost => {
                std::hint::cold_path();
                contested |= 1 << index;
            }
            _ => {}
        },
    );
    contested
}
