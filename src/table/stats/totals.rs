//! What each source reaches, or what reaches each target.

use std::iter::zip;
use std::sync::Mutex;

use rayon::prelude::*;

use super::centrality::reciprocal;
use super::envelope::Envelope;
use crate::cells::lanes::SIDE;
use crate::cells::runs::Run;
use crate::error::Result;
use crate::graph::Nodes;
use crate::support::choice::Choice;
use crate::support::lane::bits;
use crate::support::lock::lock;
use crate::support::progress::Progress;
use crate::table::columns::{ColumnScan, LaneTotals};
use crate::table::layouts::Scan;
use crate::table::layouts::runs::{Bands, RunScan};
use crate::table::{Table, Window};

/// A task that adds up reciprocals takes at most 2^`HARMONIC_TASK_LOG2` nodes.
const HARMONIC_TASK_LOG2: u32 = 10;

/// The side whose nodes [`Table::totals`] sums up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum By {
    /// Each source, over all targets.
    Source,
    /// Each target, over all sources.
    Target,
}

impl Choice for By {
    const ALL: &[(&str, Self)] = &[("source", Self::Source), ("target", Self::Target)];
}

/// Figures over one node's reachable pairs, its pair with itself among them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    /// How many pairs are reachable.
    pub reachable: u64,
    /// The sum of their distances.
    pub sum: u128,
    /// The largest of their distances, or 0 if there are none.
    pub max: u64,
}

impl Totals {
    /// The totals of a run, which must be reachable. Its distances are an arithmetic series.
    #[inline]
    pub(super) fn of(run: Run) -> Self {
        let (first, last) = (run.distance(run.start), run.distance(run.end - 1));
        let sum = (u128::from(first) + u128::from(last)) * u128::from(run.len()) / 2;
        Self { reachable: run.len().into(), sum, max: first.max(last) }
    }

    #[inline]
    pub(super) fn add(&mut self, other: Self) {
        self.reachable += other.reachable;
        self.sum += other.sum;
        self.max = self.max.max(other.max);
    }
}

impl Table {
    /// The totals of each of [`Table::sources`] or [`Table::targets`], in that order, on all cores.
    ///
    /// ```
    /// # use hideseek::{By, Table};
    /// # let table = Table::open("data/golden/runs.table")?;
    /// let to_zero = table.totals(By::Target, &())?[0];
    /// assert_eq!(to_zero.max, u64::from(table.max()));
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn totals(&self, by: By, progress: &dyn Progress) -> Result<Vec<Totals>> {
        let is_harmonic = false;
        let sums =
            self.while_unchanged(|| self.listed_window()?.sums(by, is_harmonic, progress))?;
        Ok(sums.into_iter().map(|(totals, _)| totals).collect())
    }
}

impl Window<'_> {
    /// The sums of each node of one side, in the order in which the window lists the nodes, repeats
    /// included. The reciprocals are added up only if `is_harmonic`.
    pub(super) fn sums(
        &self,
        by: By,
        is_harmonic: bool,
        progress: &dyn Progress,
    ) -> Result<Vec<Sum>> {
        let mut distinct = self.distinct().without_ways();
        if distinct.is_searched() {
            // Sums are quickest for the side that the searches start from.
            distinct =
                Window::of_searches(self.table, [distinct.sources, distinct.targets], by as usize);
        }
        let sums = match distinct.scan() {
            Scan::Runs(scan) => of_runs(&distinct, scan.bands, by, is_harmonic, progress),
            _ if distinct.can_tally_from(by as usize)? => of_tallies(&distinct, by, progress),
            Scan::Columns(scan) => of_columns(&distinct, &**scan, by, is_harmonic, progress),
        }?;
        let listed = side(self, by);
        if listed.len() == sums.len() {
            return Ok(sums);
        }
        Ok(listed.ranks_among(side(&distinct, by)).into_iter().map(|rank| sums[rank]).collect())
    }
}

/// A node's totals, and for harmonic centrality the sum of each distance's [`reciprocal`].
pub(super) type Sum = (Totals, u128);

fn side<'a>(window: &'a Window, by: By) -> &'a Nodes {
    if by == By::Source { &window.sources } else { &window.targets }
}

#[inline]
fn add(sum: &mut Sum, more: Sum) {
    sum.0.add(more.0);
    sum.1 += more.1;
}

/// The sums from the numbers of pairs at each distance.
fn of_tallies(window: &Window, by: By, progress: &dyn Progress) -> Result<Vec<Sum>> {
    let each_thread = window.fold_tallies(
        by as usize,
        u64::MAX,
        progress,
        |sums: &mut Vec<(u32, Sum)>, tally| {
            // A thread takes one batch after another, and each batch starts at the distance 0.
            if tally.distance == 0 {
                sums.extend(tally.ranks.iter().map(|&rank| (rank, Sum::default())));
            }
            let (max, reciprocal) = (tally.distance, reciprocal(tally.distance));
            for ((_, sum), &pairs) in
                zip(sums.iter_mut().rev(), tally.pairs.iter().rev()).filter(|it| *it.1 > 0)
            {
                let totals = Totals {
                    reachable: pairs.into(),
                    sum: u128::from(pairs) * u128::from(max),
                    max,
                };
                add(sum, (totals, u128::from(pairs) * reciprocal));
            }
        },
    )?;
    let mut sums = vec![Sum::default(); side(window, by).len()];
    each_thread.into_iter().flatten().for_each(|(rank, sum)| sums[rank as usize] = sum);
    Ok(sums)
}

/// The sums from a scan that gives columns. Each group of nodes has its sums under one lock.
fn of_columns(
    window: &Window,
    scan: &dyn ColumnScan,
    by: By,
    is_harmonic: bool,
    progress: &dyn Progress,
) -> Result<Vec<Sum>> {
    let groups = &scan.groups()[by as usize];
    let sums: Vec<_> = groups.iter().map(|_| Mutex::new([Sum::default(); SIDE])).collect();
    let lock = |place: usize| lock(&sums[place]);
    window.fold_blocks(progress, |(): &mut (), block| {
        let block = scan.block(block);
        if block.copies == 0 {
            return Ok(());
        }
        // The summed side is either the block's lanes or its columns. It is both if the block also
        // stands for its mirror image.
        let by_lane = block.lanes_are_sources == (by == By::Source);
        let mut lanes = (by_lane || block.copies == 2).then(LaneTotals::new);
        let mut columns = (!by_lane || block.copies == 2)
            .then(|| vec![Sum::default(); SIDE * block.columns.len()]);
        let mut lane_reciprocals = [0; SIDE];
        scan.read(&block, window.wanted, &mut |pairs| {
            lanes.iter_mut().for_each(|lanes| lanes.add(pairs, pairs.distances));
            let mut column_reciprocals = 0;
            for lane in bits(if is_harmonic { pairs.lanes } else { 0 }) {
                let reciprocal = reciprocal(pairs.cell(lane).distance);
                lane_reciprocals[lane % SIDE] += reciprocal;
                column_reciprocals += reciprocal;
            }
            columns
                .iter_mut()
                .for_each(|it| it[pairs.column] = (pairs.totals(), column_reciprocals));
        })?;
        if let Some(lanes) = &lanes {
            let mut sums = lock(block.lanes.place);
            (0..SIDE)
                .for_each(|lane| add(&mut sums[lane], (lanes.lane(lane), lane_reciprocals[lane])));
        }
        for (group, columns) in
            block.columns.iter().zip(columns.iter().flat_map(|it| it.chunks(SIDE)))
        {
            lock(group.place).iter_mut().zip(columns).for_each(|(sum, &more)| add(sum, more));
        }
        Ok(())
    })?;
    let mut totals = vec![Sum::default(); side(window, by).len()];
    for group in groups {
        let sums = lock(group.place);
        bits(group.chosen).for_each(|lane| totals[group.ranks[lane] as usize] = sums[lane]);
    }
    Ok(totals)
}

/// The sums from a table of runs. Each task takes the nodes of one band, or of one block's lines,
/// so no two tasks share a node.
fn of_runs(
    window: &Window,
    bands: Bands,
    by: By,
    is_harmonic: bool,
    progress: &dyn Progress,
) -> Result<Vec<Sum>> {
    // Whether the summed nodes are the indexes, so that one run touches many of them. Otherwise
    // they are the lines, and a run belongs to one node.
    let is_along_runs = bands.is_transposed == (by == By::Target);
    let task_of = |node: u32| match is_along_runs {
        // Reciprocals are added pair by pair, so a whole band would be too long a task.
        _ if is_harmonic => node >> HARMONIC_TASK_LOG2,
        true => bands.band_of(node),
        false => node >> bands.block_lines_log2,
    };
    let nodes: Vec<u32> = side(window, by).sorted().iter().collect();
    let mut totals = vec![Sum::default(); nodes.len()];
    let mut rest = &mut totals[..];
    let tasks = nodes.chunk_by(|&a, &b| task_of(a) == task_of(b));
    let tasks: Vec<_> = tasks
        .filter_map(|task_nodes| Some((task_nodes, rest.split_off_mut(..task_nodes.len())?)))
        .collect();

    // Nothing, if the reciprocals are not wanted or the job has been cancelled.
    let reciprocals = |run: Run| {
        let end = if is_harmonic && !progress.is_cancelled() { run.end } else { run.start };
        (run.start..end).map(move |index| reciprocal(run.distance(index)))
    };
    progress.start(tasks.len() as u64);
    tasks.into_par_iter().with_max_len(1).try_for_each(|(task_nodes, totals)| {
        let mut sides = [window.sources.clone(), window.targets.clone()];
        sides[by as usize] = task_nodes.to_vec().into();
        let [sources, targets] = sides;
        let scan = RunScan::new(window.table, bands, &sources, &targets);
        let mut envelope = is_along_runs.then(|| Envelope::new(task_nodes.len()));
        for block in 0..scan.block_count() {
            scan.for_each_run(block, |line, run| match &mut envelope {
                _ if !run.is_reachable() => {}
                None => {
                    let sum = &mut totals[rank_in(task_nodes, line)];
                    sum.0.add(Totals::of(run));
                    sum.1 += reciprocals(run).sum::<u128>();
                }
                Some(envelope) => {
                    let start = rank_in(task_nodes, run.start) as u32;
                    let ranks = start..start + run.len();
                    envelope.add(Run::new(ranks, run.cell(run.start), run.slope));
                    if is_harmonic {
                        zip(&mut totals[start as usize..], reciprocals(run))
                            .for_each(|(sum, it)| sum.1 += it);
                    }
                }
            })?;
            progress.step(0)?;
        }
        if let Some(envelope) = envelope {
            envelope.finish(totals.iter_mut().map(|sum| &mut sum.0));
        }
        progress.step(1)
    })?;
    Ok(match side(window, by) {
        chosen if chosen.iter().is_sorted() => totals,
        chosen => chosen.iter().map(|node| totals[rank_in(&nodes, node)]).collect(),
    })
}

/// The place of `node` among the rising `nodes`. They are usually consecutive, so that is tried
/// before a binary search.
#[inline]
fn rank_in(nodes: &[u32], node: u32) -> usize {
    let guess = (node - nodes[0]) as usize;
    if nodes.get(guess) == Some(&node) { guess } else { nodes.partition_point(|&it| it < node) }
}
