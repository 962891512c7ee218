//! The label-correcting search of one batch of sources.
//!
//! Scanning a position offers its label to its successors. An unlabelled one takes it. One that it
//! improves or ties in some lane is recomputed from all of its predecessors, which never counts a
//! way twice. If that changes a position that was scanned already, it is scanned again *before* the
//! queue goes on; at the back of the queue, corrections would chase each other across the graph.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};

use super::SHAPE_BYTES;
use super::shape::{Lane, Shape};
use crate::rules::{Arc, Graph};
use crate::runs::{Recorder, Run, Span};
use crate::search::frontier::Frontier;

/// Why a batch was given up.
pub(super) enum Failure {
    /// A distance or count does not fit in a lane.
    Overflow,
    TooManyShapes,
}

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
    level: Level,
    labels: Vec<Label>,
    shapes: Vec<Shape<L>>,
    /// Scanned positions that have changed since.
    corrections: Vec<u32>,
    /// The shapes that meet at the position in hand, and how far each lies above its base.
    inputs: Vec<(u32, L)>,
    merged: Box<Shape<L>>,
    sources: Range<u32>,
}

impl<L: Lane> Batch<L> {
    pub fn new(graph: &Graph, level: Level) -> Self {
        Self {
            graph: graph.clone(),
            level,
            labels: bytemuck::zeroed_vec(graph.positions()),
            shapes: Vec::new(),
            corrections: Vec::new(),
            inputs: Vec::new(),
            merged: Box::new(Shape::unreached()),
            sources: 0..0,
        }
    }

    /// Labels every position that any of `sources` reaches.
    pub fn search(&mut self, sources: &Range<u32>, frontier: impl Frontier) -> Result<(), Failure> {
        self.sources = sources.clone();
        self.labels.fill(Label::default());
        self.shapes.clear();
        self.shapes.push(Shape::unreached());
        self.corrections.clear();
        for (lane, source) in sources.clone().enumerate() {
            self.labels[source as usize] =
                Label { base: 0, shape: lane as u32 + 1, is_waiting: true };
            self.shapes.push(Shape::source(lane));
            self.corrections.push(source);
        }
        // A known number of arcs lets the compiler unroll the loop over them.
        match *self.graph.arcs().to_vec() {
            [a, b] => self.scan_all([a, b], frontier),
            [a, b, c] => self.scan_all([a, b, c], frontier),
            ref arcs => self.scan_all(arcs, frontier),
        }
    }

    #[inline(never)]
    fn scan_all<F: Frontier>(
        &mut self,
        arcs: impl AsRef<[Arc]>,
        mut frontier: F,
    ) -> Result<(), Failure> {
        let mut round = Vec::new();
        loop {
            // Each round runs backwards through the last, so a correction that travels along the
            // line in either direction is carried all the way in one round.
            while !self.corrections.is_empty() {
                std::mem::swap(&mut round, &mut self.corrections);
                while let Some(position) = round.pop() {
                    self.scan(position, arcs.as_ref(), &mut frontier)?;
                }
            }
            let Some(position) = frontier.pop() else { return Ok(()) };
            self.scan(position, arcs.as_ref(), &mut frontier)?;
        }
    }

    #[inline(always)]
    fn scan<F: Frontier>(
        &mut self,
        position: u32,
        arcs: &[Arc],
        frontier: &mut F,
    ) -> Result<(), Failure> {
        let label = &mut self.labels[position as usize];
        if !std::mem::take(&mut label.is_waiting) && F::REORDERS {
            return Ok(());
        }
        let Label { base, shape, .. } = *label;
        for (index, arc) in arcs.iter().enumerate() {
            let next = usize::try_from(arc.landing(position)).unwrap_or(usize::MAX);
            let Some(known) = self.labels.get_mut(next) else { continue };
            let offer = Label { base: base + arc.cost(), shape, is_waiting: true };
            if known.shape == 0 {
                *known = offer;
                frontier.push(index, next as u32);
            } else if (known.shape != shape || known.base >= offer.base)
                && next != position as usize
            {
                if F::REORDERS && known.is_waiting && offer.base < known.base {
                    frontier.push(index, next as u32);
                }
                self.meet(offer, next as u32)?;
            }
        }
        Ok(())
    }

    /// The slow path: `offer` comes to a position that has a label of its own.
    #[inline(never)]
    fn meet(&mut self, offer: Label, position: u32) -> Result<(), Failure> {
        dispatch!(self.level, simd => self.meet_with(simd, offer, position))
    }

    #[inline(always)]
    fn meet_with<S: Simd>(&mut self, simd: S, offer: Label, position: u32) -> Result<(), Failure> {
        let known = self.labels[position as usize];
        if let Some(rise) = offer.base.checked_sub(known.base) {
            let (offered, held) =
                (&self.shapes[offer.shape as usize], &self.shapes[known.shape as usize]);
            if !offered.matters_to(simd, L::saturating_from(rise), held) {
                return Ok(());
            }
        }
        let base = known.base.min(offer.base);
        let (base, shape) = self.recompute(simd, position, base, known.shape)?;
        if (base, shape) != (known.base, known.shape) {
            self.labels[position as usize] = Label { base, shape, is_waiting: true };
            if !known.is_waiting {
                self.corrections.push(position);
            }
        }
        Ok(())
    }

    /// The base and shape that a position's predecessors give it. The shape is its `old` one or a
    /// predecessor's wherever those are equal, since equal indexes are what keeps scans scalar.
    #[inline(always)]
    fn recompute<S: Simd>(
        &mut self,
        simd: S,
        position: u32,
        mut base: u64,
        old: u32,
    ) -> Result<(u64, u32), Failure> {
        let Self { graph, labels, shapes, inputs, merged, sources, .. } = self;
        let offers = graph.reverse_arcs().iter().filter_map(|arc| {
            let label = labels[arc.follow(position, graph.ceiling())? as usize];
            (label.shape != 0).then_some((label.shape, label.base + arc.cost()))
        });
        base = offers.clone().fold(base, |base, (_, offered)| base.min(offered));
        inputs.clear();
        inputs.extend(offers.map(|(shape, offered)| (shape, L::saturating_from(offered - base))));
        if sources.contains(&position) {
            inputs.push((position - sources.start + 1, L::default()));
        }
        if !merged.merge(simd, shapes, inputs, L::saturating_from(graph.ways_cap())) {
            return Err(Failure::Overflow);
        }
        for &(shape, rise) in inputs.iter().chain(&[(old, L::default())]) {
            if rise == L::default() && merged.equals(simd, &shapes[shape as usize]) {
                let is_old = shape != old && merged.equals(simd, &shapes[old as usize]);
                return Ok((base, if is_old { old } else { shape }));
            }
        }
        if size_of_val(&shapes[..]) >= SHAPE_BYTES {
            return Err(Failure::TooManyShapes);
        }
        shapes.push(**merged);
        Ok((base, shapes.len() as u32 - 1))
    }

    /// Records the answers of the last search. Each shape is turned into runs only once.
    pub fn record(&self, sources: &Range<u32>, recorder: &mut Recorder) {
        let mut spans: Vec<Span> = bytemuck::zeroed_vec(self.shapes.len());
        let mut runs = Vec::new();
        for (target, label) in self.labels[..self.graph.targets()].iter().enumerate() {
            let span = &mut spans[label.shape as usize];
            if span.len == 0 {
                *span = self.runs_of(label.shape, &mut runs);
            }
            for run in &runs[span.range()] {
                recorder.push_run(target, run.after(label.base));
            }
        }
        recorder.reach(sources.end);
    }

    #[inline(never)]
    fn runs_of(&self, shape: u32, runs: &mut Vec<Run>) -> Span {
        let start = runs.len();
        let shape = &self.shapes[shape as usize];
        dispatch!(self.level, simd => shape.push_runs(simd, &self.sources, runs));
        Span { start: start as u32, len: (runs.len() - start) as u32 }
    }
}
