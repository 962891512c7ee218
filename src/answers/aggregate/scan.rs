//! Aggregates from a scan of the table, a column or a run of pairs at a time.

use std::iter::zip;
use std::ops::Range;

use super::decay::Factors;
use super::question::Question;
use super::sums::{Sums, Terms};
use crate::cells::lanes::SIDE;
use crate::cells::runs::Run;
use crate::error::Result;
use crate::graph::Nodes;
use crate::support::lane::bits;
use crate::support::progress::Progress;
use crate::support::simd::dispatch;
use crate::support::workers::Workers;
use crate::table::layouts::Scan;
use crate::table::{Block, By, ColumnScan, PairColumn, Wanted, Window};

/// The most groups of columns in the blocks of one task. That bounds the terms that the task holds.
const GROUPS_PER_TASK: usize = 1024;
/// How many origins one scan of runs takes. Their sums stay in the cache.
const ORIGINS_PER_RUN_SCAN: usize = 2048;
/// How many partial sums a long sum keeps, so that it can use vector instructions.
const PARTIAL_SUMS: usize = 16;

type Lanes = [f64; SIDE];

impl Question<'_> {
    pub fn scan(&self, sums: &mut Sums, workers: &Workers, progress: &dyn Progress) -> Result<()> {
        let [sources, targets] = self.sides().map(Nodes::clone);
        let window = Window::new(self.table, sources, targets)?.without_ways();
        let job = (workers, progress);
        match window.scan() {
            Scan::Columns(scan) => {
                let most_blocks = GROUPS_PER_TASK.div_ceil(scan.block(0).columns.len().max(1));
                sums.add_steps(scan.block_count(), most_blocks, job, |mut blocks, terms| {
                    blocks.try_for_each(|block| {
                        self.add_block(&**scan, &scan.block(block), terms)?;
                        progress.step(0)
                    })
                })
            }
            Scan::Runs(_) => {
                let count = self.origins.len().div_ceil(ORIGINS_PER_RUN_SCAN);
                sums.add_steps(count, 1, job, |step, terms| {
                    let ends = [step.start, step.end].map(|step| step * ORIGINS_PER_RUN_SCAN);
                    let [first, end] = ends.map(|rank| rank.min(self.origins.len()) as u32);
                    self.add_runs(&window, first..end, terms, progress)
                })
            }
        }
    }

    fn add_block(&self, scan: &dyn ColumnScan, block: &Block, terms: &mut Terms) -> Result<()> {
        if block.copies == 0 {
            return Ok(());
        }
        // The origins are either the block's lanes or its columns. They are both if the block also
        // stands for its mirror image.
        let has_origins_in_lanes = block.lanes_are_sources == (self.by == By::Source);
        let sums_lanes = has_origins_in_lanes || block.copies == 2;
        let sums_columns = !has_origins_in_lanes || block.copies == 2;
        // Both are made for the first pair in range. Most blocks of a large graph have none.
        let mut lane_sums: Vec<Lanes> = Vec::new();
        let mut lane_weights: Vec<Lanes> = Vec::new();
        scan.read(block, Wanted::DISTANCES.within(&self.distances), &mut |pairs| {
            let in_range = pairs.within(&self.distances);
            if in_range == 0 {
                return;
            }
            if sums_lanes && lane_sums.is_empty() {
                lane_sums.resize(self.weights.len(), [0.0; SIDE]);
            }
            if sums_columns && lane_weights.is_empty() {
                lane_weights.extend(self.weights.iter().map(|it| self.in_lanes(it, block)));
            }
            dispatch!(pairs.level, _ => {
                let factors = self.factors_of(pairs, in_range);
                for (sums, weights) in zip(&mut lane_sums, &*self.weights) {
                    let weight = weights[self.destinations.at(pairs.rank) as usize];
                    zip(sums, &factors).for_each(|(sum, factor)| *sum += weight * factor);
                }
                if sums_columns {
                    terms.push(pairs.rank, lane_weights.iter().map(|it| dot(it, &factors)));
                }
            });
        })?;
        for lane in bits(if lane_sums.is_empty() { 0 } else { block.lanes.chosen }) {
            terms.push(block.lanes.ranks[lane], lane_sums.iter().map(|sums| sums[lane]));
        }
        Ok(())
    }

    /// The weights of a block's lanes, which are destinations.
    fn in_lanes(&self, weights: &[f64], block: &Block) -> Lanes {
        let mut lanes = [0.0; SIDE];
        for lane in bits(block.lanes.chosen) {
            lanes[lane] = weights[self.destinations.at(block.lanes.ranks[lane]) as usize];
        }
        lanes
    }

    /// The factor of each lane that has a bit in `in_range`, and 0 for the others.
    #[inline(always)]
    fn factors_of(&self, pairs: &PairColumn, in_range: u64) -> Lanes {
        let mut factors = [0.0; SIDE];
        match &self.factors {
            Factors::Flat if in_range == u64::MAX => factors = [1.0; SIDE],
            any => bits(in_range).for_each(|it| factors[it] = any.at(pairs.distances.0[it])),
        }
        factors
    }

    /// Adds the whole sums of the origins at `ranks`, from a table of runs.
    fn add_runs(
        &self,
        whole: &Window,
        ranks: Range<u32>,
        terms: &mut Terms,
        progress: &dyn Progress,
    ) -> Result<()> {
        let mut sides = [ranks.clone(), 0..self.destinations.len() as u32];
        sides.rotate_left(self.by as usize);
        let [rows, columns] = sides;
        let window = whole.slice(rows, columns);
        // A run is either many origins with one destination, or one origin with many destinations.
        let runs_along_sources = window.pair(0, 1) == (0, 1);
        let runs_along_origins = runs_along_sources == (self.by == By::Source);
        let origins = Vec::from_iter(self.origins.slice(ranks.clone()).iter());
        let place_of = |node: u32| match (node - origins[0]) as usize {
            guess if origins.get(guess) == Some(&node) => guess,
            _ => origins.partition_point(|&origin| origin < node),
        };
        let mut sums = Sums::zero(self.weights.len(), origins.len());
        let mut buffer = RunFactors::default();
        for block in 0..window.block_count() {
            window.for_each_run(block, &self.distances, |line, run| {
                let factors = buffer.of(run, &self.factors);
                let place = place_of(if runs_along_origins { run.start } else { line });
                for (sums, weights) in zip(&mut sums.0, &*self.weights) {
                    if runs_along_origins {
                        let weight = weights[line as usize];
                        zip(&mut sums[place..], factors).for_each(|(sum, it)| *sum += weight * it);
                    } else {
                        sums[place] += dot(&weights[run.start as usize..run.end as usize], factors);
                    }
                }
            })?;
            progress.step(0)?;
        }
        for (place, rank) in ranks.enumerate() {
            terms.push(rank, sums.0.iter().map(|sums| sums[place]));
        }
        Ok(())
    }
}

/// Room for the factors of one run after another.
#[derive(Default)]
struct RunFactors(Vec<f64>);

impl RunFactors {
    #[inline]
    fn of(&mut self, run: Run, factors: &Factors) -> &[f64] {
        let len = run.len() as usize;
        // Without a decay these ones are never overwritten.
        self.0.resize(self.0.len().max(len), 1.0);
        if !matches!(factors, Factors::Flat) {
            let places = zip(&mut self.0[..len], run.start..);
            places.for_each(|(place, index)| *place = factors.at(run.distance(index)));
        }
        &self.0[..len]
    }
}

/// The sum of the products of two slices of equal length.
#[inline(always)]
fn dot(weights: &[f64], factors: &[f64]) -> f64 {
    let (weights, last_weights) = weights.as_chunks::<PARTIAL_SUMS>();
    let (factors, last_factors) = factors.as_chunks::<PARTIAL_SUMS>();
    let mut partial = [0.0; PARTIAL_SUMS];
    for (weights, factors) in zip(weights, factors) {
        (0..PARTIAL_SUMS).for_each(|at| partial[at] += weights[at] * factors[at]);
    }
    let rest: f64 = zip(last_weights, last_factors).map(|(weight, factor)| weight * factor).sum();
    rest + partial
        .as_chunks::<4>()
        .0
        .iter()
        .map(|it| (it[0] + it[2]) + (it[1] + it[3]))
        .sum::<f64>()
}
