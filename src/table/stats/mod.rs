//! Sums, extremes and histograms of a table's answers, from whole runs and whole columns.

mod centrality;
mod counts;
mod envelope;
mod histogram;
mod searched;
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
    #[inline]
    fn beats(self, holder: Option<Self>) -> bool {
        let rank = |extreme: Self| (extreme.value, Reverse((extreme.n, extreme.k)));
        holder.is_none_or(|holder| rank(self) > rank(holder))
    }

    #[inline]
    fn challenge(self, holder: &mut Option<Self>) {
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

/// The figures of some blocks, each for the distances and for the ways.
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
            self.totals[0].add(distances);
            self.totals[1].sum += u128::from(run.ways) * u128::from(run.len());

            let rises = distances.max > run.distance(run.start);
            let (n, k) = scan.bands.orient(if rises { run.end - 1 } else { run.start }, line);
            Extreme { value: distances.max, n, k }.challenge(&mut self.extremes[0]);
            let (n, k) = scan.bands.orient(run.start, line);
            Extreme { value: run.ways, n, k }.challenge(&mut self.extremes[1]);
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
        let first_of = |value, n: u32, k: u32| match block.copies {
            2 => Extreme { value, n: n.min(k), k: n.max(k) },
            _ => Extreme { value, n, k },
        };
        for (field, lanes) in lanes[..fields].iter().enumerate() {
            let mut totals = Totals::default();
            (0..SIDE).for_each(|lane| totals.add(lanes.lane(lane)));
            (0..block.copies).for_each(|_| self.totals[field].add(totals));

            // Only a block that may hold the first pair with the largest value is searched for it.
            let (value, holder) = (totals.max, &mut self.extremes[field]);
            if totals.reachable == 0 || holder.is_some_and(|holder| holder.value > value) {
                continue;
            }
            let mut groups = [std::slice::from_ref(block.lanes), block.columns];
            groups.rotate_left(usize::from(!block.lanes_are_sources));
            let (n, k) = (lowest(groups[0], &window.sources), lowest(groups[1], &window.targets));
            if first_of(value, n, k).beats(*holder) {
                scan.read(&block, window.wanted, &mut |pairs| {
                    let values = [pairs.distances, pairs.ways][field];
                    for lane in bits(pairs.lanes).filter(|&lane| values.0[lane] == value) {
                        let (n, k) = window.nodes(pairs.ranks(lane));
                        first_of(value, n, k).challenge(holder);
                    }
                })?;
            }
        }
        Ok(())
    }

    fn plus(mut self, other: Self) -> Self {
        self.runs += other.runs;
        for field in 0..2 {
            self.totals[field].add(other.totals[field]);
            other.extremes[field].inspect(|extreme| extreme.challenge(&mut self.extremes[field]));
        }
        self
    }
}

fn lowest(groups: &[Group], nodes: &Nodes) -> u32 {
    let ranks = groups.iter().flat_map(|group| bits(group.chosen).map(|slot| group.ranks[slot]));
    ranks.map(|rank| nodes.at(rank)).min().unwrap_or(0)
}
