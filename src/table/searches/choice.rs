//! Whether the kernels give a rectangle sooner than the table's layout does.
//!
//! The times are rough nanoseconds on one thread. They follow from the table alone, so the choice
//! is the same on every machine.

use crate::cells::lanes::SIDE;
use crate::graph::Nodes;
use crate::table::layouts::ScanCost;
use crate::table::{Table, Wanted};

/// What a search takes for each node and each arc: where all arcs cost the same, and elsewhere.
const STEP_NANOS: [f64; 2] = [6.0, 20.0];
/// A search from 64 near nodes takes about as long as this many searches from one, in those cases.
const SEARCHES_PER_BATCH: [f64; 2] = [4.0, 24.0];
/// With equal costs, counting the ways makes a batch take about this many times as long.
const WAYS_FACTOR: f64 = 4.0;
/// What it takes to read one arc into memory, and to start one search from both ends.
const READING_NANOS: f64 = 4.0;
const START_NANOS: f64 = 300.0;
/// The unit of a [`ScanCost`]: what a search takes for one node, with its arcs.
const NODE_NANOS: f64 = 90.0;

impl Table {
    /// Whether the kernels give these fields of all pairs between `sides` sooner than the layout.
    pub(crate) fn kernels_win(&self, sides: [&Nodes; 2], wanted: Wanted) -> bool {
        // The kernels cannot count ways where free arcs form a cycle.
        let can_search = !(wanted.ways && self.has_counts() && self.may_have_free_cycle());
        self.is_graph()
            && self.computes_answers()
            && can_search
            && self.kernel_nanos(sides, wanted) < self.layout_nanos(sides, wanted)
    }

    /// What a scan of all distances from the first side to the second would cost.
    pub(crate) fn scan_cost(&self, sides: [&Nodes; 2]) -> ScanCost {
        match self.kernels_win(sides, Wanted::DISTANCES) {
            true => ScanCost::of_nanos(self.kernel_nanos(sides, Wanted::DISTANCES), true),
            false => self.header().layout.scan_cost(self, sides),
        }
    }

    /// What the layout's own scan takes for each pair.
    pub(crate) fn layout_nanos(&self, sides: [&Nodes; 2], wanted: Wanted) -> f64 {
        if self.searches_for(wanted) {
            // Damage is reported when the pairs are read.
            let steps = self.pair_sample().map_or(0.0, |sample| sample.steps);
            return START_NANOS + steps * STEP_NANOS[self.kind_of_costs()];
        }
        self.header().layout.nanos_per_pair(self, sides[0].len().min(sides[1].len()))
    }

    /// What the kernels take for each pair. They search from the smaller side.
    fn kernel_nanos(&self, [sources, targets]: [&Nodes; 2], wanted: Wanted) -> f64 {
        let (origins, kind) = (sources.len().min(targets.len()), self.kind_of_costs());
        let batches = origins.div_ceil(SIDE) as f64;
        let factor = if kind == 0 && wanted.ways && self.has_counts() { WAYS_FACTOR } else { 1.0 };
        let searches = (origins as f64).min(batches * SEARCHES_PER_BATCH[kind] * factor);
        let steps = f64::from(self.nodes()) + self.arcs() as f64;
        let pairs = sources.len() as f64 * targets.len() as f64;
        steps * (READING_NANOS + searches * STEP_NANOS[kind]) / pairs
    }

    /// What one plain search of the whole graph takes.
    pub(super) fn plain_search_nanos(&self) -> f64 {
        (f64::from(self.nodes()) + self.arcs() as f64) * STEP_NANOS[self.kind_of_costs()]
    }

    /// The index into [`STEP_NANOS`].
    fn kind_of_costs(&self) -> usize {
        usize::from(!self.arc_cost_bounds().is_ok_and(|[least, most]| least == most))
    }
}

impl ScanCost {
    /// The cost of a scan that takes `nanos` for each pair.
    pub(crate) fn of_nanos(nanos: f64, beats_lookups: bool) -> Self {
        Self::even(NODE_NANOS / nanos, beats_lookups)
    }
}
