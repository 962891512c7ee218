//! Runs a vector kernel on tiles, in the narrowest lanes that hold its numbers.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use fearless_simd::{Simd, dispatch};

use super::Course;
use super::course::Renumbered;
use super::method::{Patience, SheetSearch, SheetTerms};
use crate::sheet::{Column, Labels, LabelsMut, SIDE, Sheet};
use crate::support::lane::Lane;

/// After so many sheets in wide lanes, narrower ones get another try. The wait doubles each time.
const FIRST_RETRY: u32 = 8;
/// With fewer sources, most of a vector would idle.
const FEWEST_SOURCES: usize = 8;

/// Under a ceiling of so many times `max`, a plain search wins by stopping early.
const TALLEST: usize = 16;

/// Why a search was given up.
pub(super) enum Failure {
    /// A distance or count does not fit in a lane.
    Overflow,
    TooSlow,
}

pub(super) trait Vectorised: Send + 'static {
    fn new(course: &Course) -> Self;

    /// Completes `labels`, in which only `sources` are labelled, each in its own lane.
    fn search<S: Simd, L: Lane>(
        &mut self,
        simd: S,
        graph: &Renumbered,
        sources: &[u32],
        labels: LabelsMut<L>,
        patience: &Patience,
    ) -> Result<(), Failure>;
}

/// The terms of a kernel that takes `node_bytes` for each node beside its label.
pub(super) fn terms<K: Vectorised>(course: &Course, node_bytes: usize) -> SheetTerms {
    let graph = &course.graph;
    let label_bytes = size_of::<Column<u64>>() * (1 + usize::from(graph.has_counts()));

    SheetTerms {
        bytes: ((label_bytes + node_bytes) * graph.positions()) as u64,
        is_promising: graph.positions() <= TALLEST * graph.targets()
            && course.sources.len() >= FEWEST_SOURCES,
        make: Box::new(|course| Box::new(Wide::<K>::new(course))),
    }
}

enum Width {
    U8(Labels<u8>),
    U16(Labels<u16>),
    U32(Labels<u32>),
    U64(Labels<u64>),
}

impl Width {
    /// Lanes of 2^`log2` bytes.
    fn new(log2: u32, course: &Course) -> Self {
        let (nodes, counts) = (course.graph.positions(), course.graph.has_counts());
        match log2 {
            0 => Self::U8(Labels::new(nodes, counts)),
            1 => Self::U16(Labels::new(nodes, counts)),
            2 => Self::U32(Labels::new(nodes, counts)),
            _ => Self::U64(Labels::new(nodes, counts)),
        }
    }
}

struct Wide<K> {
    course: Arc<Course>,
    kernel: K,
    width: Width,
    log2: u32,
    narrowest: u32,
    /// The sheets since the lanes last changed, and how many there must be before they narrow.
    sheets: u32,
    retry_after: u32,
}

impl<K: Vectorised> Wide<K> {
    fn new(course: &Arc<Course>) -> Self {
        // Counts seldom fit in a byte, and a lane must hold a few of the dearest arc.
        let dearest =
            course.renumbered().forward.costs.iter().max().map_or(0, |cost| cost.saturating_mul(4));
        let fits = |&log2: &u32| dearest >> (8 << log2) == 0;
        let log2 = (u32::from(course.graph.has_counts())..3).find(fits).unwrap_or(3);
        let (kernel, width) = (K::new(course), Width::new(log2, course));
        Self {
            course: Arc::clone(course),
            kernel,
            width,
            log2,
            narrowest: log2,
            sheets: 0,
            retry_after: FIRST_RETRY,
        }
    }

    fn resize(&mut self, log2: u32) {
        // The old labels go first, so that both are never held at once.
        self.width = Width::U8(Labels::new(0, false));
        (self.width, self.log2, self.sheets) = (Width::new(log2, &self.course), log2, 0);
    }
}

impl<K: Vectorised> SheetSearch for Wide<K> {
    fn search(&mut self, ranks: Range<u32>, patience: &mut Patience) -> bool {
        if self.log2 > self.narrowest && self.sheets >= self.retry_after {
            self.retry_after = self.retry_after.saturating_mul(2);
            self.resize(self.log2 - 1);
        }
        loop {
            patience.started = Instant::now();
            let Self { course, kernel, width, .. } = self;
            let outcome = match width {
                Width::U8(labels) => run(kernel, course, &ranks, labels, patience),
                Width::U16(labels) => run(kernel, course, &ranks, labels, patience),
                Width::U32(labels) => run(kernel, course, &ranks, labels, patience),
                Width::U64(labels) => run(kernel, course, &ranks, labels, patience),
            };
            self.sheets += 1;
            match outcome {
                Err(Failure::Overflow) if self.log2 < 3 => self.resize(self.log2 + 1),
                outcome => return outcome.is_ok(),
            }
        }
    }

    fn sheet(&self) -> Sheet<'_> {
        match &self.width {
            Width::U8(labels) => Sheet::U8(labels),
            Width::U16(labels) => Sheet::U16(labels),
            Width::U32(labels) => Sheet::U32(labels),
            Width::U64(labels) => Sheet::U64(labels),
        }
    }
}

fn run<L: Lane>(
    kernel: &mut impl Vectorised,
    course: &Course,
    ranks: &Range<u32>,
    labels: &mut Labels<L>,
    patience: &Patience,
) -> Result<(), Failure> {
    let graph = course.renumbered();
    let sources = &graph.sources[ranks.start as usize..ranks.end as usize];
    labels.clear();
    for (lane, source) in sources.iter().map(|&source| source as usize).enumerate() {
        labels.distances[source].0[lane] = L::default();
        if let Some(ways) = labels.ways.get_mut(source) {
            ways.0[lane] = L::from(true);
        }
        labels.is_touched[source / SIDE] = true;
    }
    dispatch!(course.level(), simd => kernel.search(simd, graph, sources, labels.as_mut(), patience))
}
