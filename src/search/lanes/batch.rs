//! The label-correcting search of one batch of sources.
//!
//! Scanning a position offers its label to its successors. An unlabelled one takes it. One that it
//! improves or ties in some lane is recomputed from all of its predecessors, which never counts a
//! way twice. If that changes a position that was scanned already, it is scanned again *before* the
//! queue goes on; at the back of the queue, corrections would chase each other across the graph.

use std::ops::Range;

use fearless_simd::{Level, Simd};

use super::shapes::Shapes;
use crate::graph::{Arc, Graph};
use crate::runs::{Run, RunRecorder, Span};
use crate::search::frontier::{CostQueues, Fifo, Frontier, Upward};
use crate::search::unrolled::{Arcs, Unrolled, steps_first, with_unrolled};
use crate::search::wide::Failure;
use crate::support::lane::{Lane, bits};
use crate::support::simd::dispatch;

#[derive(Clone, Copy, Default, bytemuck::Zeroable)]
struct Label {
    /// The distance of the nearest lane.
    base: u64,
    /// An index into `Batch::shapes`. Shape 0 is the unreached one.
    shape: u32,
    /// Whether the position has changed since its last scan.
    is_waiting: bool,
}

pub(super) struct Batch<L> {
    graph: Graph,
    arcs: Vec<Arc>,
    level: Level,
    labels: Vec<Label>,
    /// The memory of the queue.
    slots: Vec<u32>,
    shapes: Shapes<L>,
    /// Scanned positions that have changed since.
    corrections: Vec<u32>,
    /// The shapes and bases that meet at the position in hand: one for each arc, and a source's
    /// own.
    offers: Vec<(u32, u64)>,
    sources: Range<u32>,
}

impl<L: Lane> Batch<L> {
    pub fn new(graph: &Graph, level: Level) -> Self {
        Self {
            graph: graph.clone(),
            arcs: steps_first(graph),
            level,
            labels: bytemuck::zeroed_vec(graph.positions()),
            slots: vec![0; graph.positions()],
            shapes: Shapes::new(graph.ways_cap()),
            corrections: Vec::new(),
            offers: vec![(0, 0); graph.arcs().len() + 1],
            sources: 0..0,
        }
    }

    /// Searches from `sources`, and records their answers unless it fails.
    pub fn run(&mut self, sources: &Range<u32>, recorder: &mut RunRecorder) -> Result<(), Failure> {
        self.start(sources);
        let (arcs, mut slots) = (self.arcs.clone(), std::mem::take(&mut self.slots));
        let outcome = with_unrolled!(&arcs[..], unrolled => match self.graph.uniform_cost() {
            _ if arcs.iter().all(|arc| arc.rises()) => {
                self.corrections.clear();
                self.search(unrolled, Upward(sources.start..self.graph.ceiling() + 1))
            }
            Some(_) => self.search(unrolled, Fifo::new(&mut slots)),
            None => self.search(unrolled, CostQueues::new(&arcs)),
        });
        self.slots = slots;
        outcome.map(|()| self.record(recorder))
    }

    /// Labels the sources, and nothing else.
    fn start(&mut self, sources: &Range<u32>) {
        self.sources = sources.clone();
        bytemuck::fill_zeroes(&mut self.labels);
        self.shapes.restart(sources.len());
        self.corrections.clear();
        for (lane, source) in sources.clone().enumerate() {
            self.labels[source as usize] =
                Label { base: 0, shape: lane as u32 + 1, is_waiting: true };
            self.corrections.push(source);
        }
    }

    fn search<F: Frontier>(&mut self, arcs: impl Arcs, mut frontier: F) -> Result<(), Failure> {
        let mut round = Vec::new();
        loop {
            // Each round runs backwards through the last, so a correction that travels along the
            // line in either direction is carried all the way in one round.
            if round.is_empty() {
                std::mem::swap(&mut round, &mut self.corrections);
            }
            let (position, contested) = match round.pop() {
                Some(position) => {
                    (position, scan(&mut self.labels, position, &arcs, &mut frontier))
                }
                None => match scan_until_contested(&mut self.labels, &arcs, &mut frontier) {
                    Some(found) => found,
                    None => return Ok(()),
                },
            };
            if contested == 0 {
                continue;
            }
            let hastened = self.contest(position, contested)?;
            if F::REORDERS {
                bits(hastened.into())
                    .for_each(|arc| frontier.push(arc, self.arcs[arc].landing(position) as u32));
            }
        }
    }

    /// Offers a position's label along its `contested` arcs. Returns a bit for each arc that has
    /// lowered the base of a waiting position.
    #[inline(always)]
    fn contest(&mut self, position: u32, contested: u32) -> Result<u32, Failure> {
        dispatch!(self.level, simd => self.contest_with(simd, position, contested))
    }

    #[inline(always)]
    fn contest_with<S: Simd>(
        &mut self,
        simd: S,
        position: u32,
        contested: u32,
    ) -> Result<u32, Failure> {
        let Label { base, shape, .. } = self.labels[position as usize];
        let mut hastened = 0;
        for index in bits(contested.into()) {
            let arc = self.arcs[index];
            let Some(next) = arc.follow(position, self.graph.ceiling()) else { continue };
            let known = &self.labels[next as usize];
            let matters = match (base + arc.cost()).checked_sub(known.base) {
                Some(rise) => {
                    let held = &self.shapes[known.shape];
                    self.shapes[shape].matters_to(simd, L::saturating_from(rise), held)
                }
                None => {
                    hastened |= u32::from(known.is_waiting) << index;
                    true
                }
            };
            if matters {
                self.recompute(simd, next)?;
            }
        }
        Ok(hastened)
    }

    /// Gives a position the label that its predecessors add up to.
    #[inline(always)]
    fn recompute<S: Simd>(&mut self, simd: S, position: u32) -> Result<(), Failure> {
        let Self { graph, labels, shapes, offers, sources, .. } = self;
        let Label { base: old_base, shape: old_shape, is_waiting } = labels[position as usize];
        let (mut base, mut count) = (old_base, 0);
        for arc in graph.reverse_arcs() {
            let before =
                arc.follow(position, graph.ceiling()).map(|before| &labels[before as usize]);
            if let Some(before) = before.filter(|before| before.shape != 0) {
                offers[count] = (before.shape, before.base + arc.cost());
                base = base.min(before.base + arc.cost());
                count += 1;
            }
        }
        if sources.contains(&position) {
            offers[count] = (position - sources.start + 1, 0);
            count += 1;
        }
        let shape = shapes.merge(simd, &offers[..count], base)?;
        // A shape whose slot was taken has been stored again, under another index.
        if base == old_base
            && (shape == old_shape || shapes[shape].equals(simd, &shapes[old_shape]))
        {
            return Ok(());
        }
        labels[position as usize] = Label { base, shape, is_waiting: true };
        if !is_waiting {
            self.corrections.push(position);
        }
        Ok(())
    }

    /// Records the answers of the last search. Each shape is turned into runs only once.
    #[inline(never)]
    fn record(&self, recorder: &mut RunRecorder) {
        let mut spans: Vec<Span> = bytemuck::zeroed_vec(self.shapes.len());
        let mut runs = Vec::new();
        let mut target = 0;
        for alike in self.labels[..self.graph.targets()].chunk_by(|a, b| a.shape == b.shape) {
            let span = &mut spans[alike[0].shape as usize];
            if span.len == 0 {
                *span = self.runs_of(alike[0].shape, &mut runs);
            }
            for run in &runs[span.range()] {
                recorder.push_runs(target, *run, alike.iter().map(|label| label.base));
            }
            target += alike.len();
        }
        recorder.reach(self.sources.end);
    }

    #[inline(never)]
    fn runs_of(&self, shape: u32, runs: &mut Vec<Run>) -> Span {
        let start = runs.len();
        let shape = &self.shapes[shape];
        dispatch!(self.level, simd => shape.push_runs(simd, &self.sources, runs));
        Span { start: start as u32, len: (runs.len() - start) as u32 }
    }
}

/// Scans the frontier until a position has contested arcs, and returns that one with them. Most
/// positions are scanned here, with no vector in sight.
#[inline(never)]
fn scan_until_contested(
    labels: &mut [Label],
    arcs: &impl Arcs,
    frontier: &mut impl Frontier,
) -> Option<(u32, u32)> {
    // A local frontier can live in registers.
    let mut local = std::mem::take(frontier);
    let found = loop {
        let Some(position) = local.pop() else { break None };
        match scan(labels, position, arcs, &mut local) {
            0 => {}
            contested => break Some((position, contested)),
        }
    };
    *frontier = local;
    found
}

/// Gives a position's label to its unlabelled successors. Returns a bit for each contested arc: one
/// whose successor has a label that this one might improve or tie.
#[inline(always)]
fn scan<F: Frontier>(
    labels: &mut [Label],
    position: u32,
    arcs: &impl Arcs,
    frontier: &mut F,
) -> u32 {
    let label = &mut labels[position as usize];
    if !std::mem::take(&mut label.is_waiting) && F::REORDERS {
        return 0;
    }
    let (base, shape) = (label.base, label.shape);
    let mut contested = 0;
    arcs.for_each(
        position,
        #[inline(always)]
        |index, cost, next| match labels.get_mut(next) {
            Some(known) if known.shape == 0 => {
                *known = Label { base: base + cost, shape, is_waiting: true };
                frontier.push(index, next as u32);
            }
            Some(known) if known.shape != shape || known.base >= base + cost => {
                std::hint::cold_path();
                contested |= 1 << index;
            }
            _ => {}
        },
    );
    contested
}
