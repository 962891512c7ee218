//! Sums, extremes and histograms of a table's answers. They are computed a run or a column at a
//! time, and not pair by pair.

mod centrality;
mod counts;
mod envelope;
mod histogram;
mod totals;

use std::cmp::Reverse;

use serde::Serialize;

pub use centrality::Centrality;
pub use histogram::Histogram;
pub use totals::{By, Totals};

use super::columns::{ColumnScan, Group, LaneTotals};
use super::layouts::Scan;
use super::layouts::runs::RunScan;
use super::{Table, Window};
use crate::cells::lanes::SIDE;
use crate::error::Result;
use crate::graph::Nodes;
use crate::support::lane::bits;
use crate::support::progress::Progress;

/// Figures over the selected pairs that are reachable, computed from the stored answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// All pairs, reachable or not.
    pub pairs: u64,
    /// The pairs with no route.
    pub unreachable_pairs: u64,
    /// The stored runs. The other layouts have none.
    pub runs: u64,
    /// The sum of the distances.
    pub distance_sum: u128,
    /// The sum of the ways, if the table counts them.
    pub ways_sum: Option<u128>,
    /// The largest distance, if any pair is reachable.
    pub hardest: Option<Extreme>,
    /// The most ways, if any pair is reachable and the table counts them.
    pub most_ways: Option<Extreme>,
}

/// A largest value, and the first pair that has it, by N and then K.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Extreme {
    /// The distance or the ways.
    pub value: u64,
    /// The source.
    pub n: u32,
    /// The target.
    pub k: u32,
}

impl Extreme {
    /// Whether this has a larger value than `holder`, or the same value at an earlier pair.
    #[inline]
    fn beats(self, holder: Option<Self>) -> bool {
        let order = |extreme: Self| (extreme.value, Reverse((extreme.n, extreme.k)));
        holder.is_none_or(|holder| order(self) > order(holder))
    }

    /// Replaces `holder` if this beats it.
    #[inline]
    fn keep_if_best(self, holder: &mut Option<Self>) {
        if self.beats(*holder) {
            *holder = Some(self);
        }
    }
}

impl Table {
    /// Sums up the selected pairs, on all cores. That checks the checksum of each of their blocks.
    ///
    /// ```
    /// # use hideseek::{NodeSet, Table};
    /// # let table = Table::open("data/golden/runs.table")?;
    /// let corner = table.select(&NodeSet::Range(0..=7), &NodeSet::Range(0..=7))?;
    /// assert_eq!(corner.stats(&())?.distance_sum, 145);
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn stats(&self, progress: &dyn Progress) -> Result<Stats> {
        self.while_unchanged(|| self.window()?.stats(progress))
    }
}

/// The indexes of the two fields of an answer, in the arrays of [`Sums`].
const DISTANCES: usize = 0;
const WAYS: usize = 1;

/// The figures of some blocks. Each array has those of the distances, and then those of the ways.
#[derive(Default)]
struct Sums {
    runs: u64,
    totals: [Totals; 2],
    extremes: [Option<Extreme>; 2],
}

impl Window<'_> {
    pub fn stats(&self, progress: &dyn Progress) -> Result<Stats> {
        let has_counts = self.table.has_counts() && self.wanted.ways;
        let window = &if has_counts { self.distinct() } else { self.distinct().without_ways() };
        let folded =
            window.fold_blocks(progress, |sums: &mut Sums, block| match window.scan() {
                Scan::Runs(scan) => sums.add_runs(scan, block),
                Scan::Columns(scan) => sums.add_columns(window, &**scan, block),
            })?;
        let Sums { runs, totals: [distances, ways], extremes: [hardest, most_ways] } =
            folded.into_iter().fold(Sums::default(), Sums::plus);
        Ok(Stats {
            pairs: window.pairs(),
            unreachable_pairs: window.pairs().saturating_sub(distances.reachable),
            runs,
            distance_sum: distances.sum,
            ways_sum: has_counts.then_some(ways.sum),
            hardest,
            most_ways: most_ways.filter(|_| has_counts),
        })
    }
}

impl Sums {
    fn add_runs(&mut self, scan: &RunScan, block: usize) -> Result<()> {
        scan.for_each_run(block, |line, run| {
            self.runs += 1;
            if !run.is_reachable() {
                return;
            }
            let distances = Totals::of(run);
            self.totals[DISTANCES].add(distances);
            self.totals[WAYS].sum += u128::from(run.ways) * u128::from(run.len());

            let rises = distances.max > run.distance(run.start);
            let (n, k) = scan.bands.orient(if rises { run.end - 1 } else { run.start }, line);
            Extreme { value: distances.max, n, k }.keep_if_best(&mut self.extremes[DISTANCES]);
            let (n, k) = scan.bands.orient(run.start, line);
            Extreme { value: run.ways, n, k }.keep_if_best(&mut self.extremes[WAYS]);
        })
    }

    fn add_columns(&mut self, window: &Window, scan: &dyn ColumnScan, block: usize) -> Result<()> {
        let block = scan.block(block);
        if block.copies == 0 {
            return Ok(());
        }
        let fields = 1 + usize::from(window.wanted.ways);
        let mut lanes = [LaneTotals::new(), LaneTotals::new()];
        scan.read(&block, window.wanted, &mut |pairs| {
            let values = [pairs.distances, pairs.ways];
            (0..fields).for_each(|field| lanes[field].add(pairs, values[field]));
        })?;
        // A block that also stands for its mirror image offers the earlier of (N, K) and (K, N).
        let extreme_at = |value, n: u32, k: u32| match block.copies {
            2 => Extreme { value, n: n.min(k), k: n.max(k) },
            _ => Extreme { value, n, k },
        };
        for (field, lanes) in lanes[..fields].iter().enumerate() {
            let mut totals = Totals::default();
            (0..SIDE).for_each(|lane| totals.add(lanes.lane(lane)));
            (0..block.copies).for_each(|_| self.totals[field].add(totals));

            // Finding which pair has the block's largest value takes a second read. That is skipped
            // unless the block's lowest source and target with that value would beat the holder.
            let (value, holder) = (totals.max, &mut self.extremes[field]);
            if totals.reachable == 0 || holder.is_some_and(|holder| holder.value > value) {
                continue;
            }
            let lane_group = std::slice::from_ref(block.lanes);
            let (sources, targets) = if block.lanes_are_sources {
                (lane_group, block.columns)
            } else {
                (block.columns, lane_group)
            };
            let (n, k) = (lowest(sources, &window.sources), lowest(targets, &window.targets));
            if extreme_at(value, n, k).beats(*holder) {
                scan.read(&block, window.wanted, &mut |pairs| {
                    let values = [pairs.distances, pairs.ways][field];
                    for lane in bits(pairs.lanes).filter(|&lane| values.0[lane] == value) {
                        let (n, k) = window.nodes(pairs.ranks(lane));
                        extreme_at(value, n, k).keep_if_best(holder);
                    }
                })?;
            }
        }
        Ok(())
    }

    fn plus(mut self, other: Self) -> Self {
        self.runs += other.runs;
        for field in [DISTANCES, WAYS] {
            self.totals[field].add(other.totals[field]);
            other.extremes[field]
                .inspect(|extreme| extreme.keep_if_best(&mut self.extremes[field]));
        }
        self
    }
}

/// The lowest node in `groups`, whose ranks are places in `nodes`.
fn lowest(groups: &[Group], nodes: &Nodes) -> u32 {
    let ranks = groups.iter().flat_map(|group| bits(group.chosen).map(|lane| group.ranks[lane]));
    ranks.map(|rank| nodes.at(rank)).min().unwrap_or(0)
}
