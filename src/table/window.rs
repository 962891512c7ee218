//! Reads a rectangle of pairs block by block, without a lookup for each.
//!
//! A *window* is such a rectangle: a list of sources, which are its rows, and a list of targets,
//! which are its columns. A node's *rank* is its place in its list. A *block* is the piece of the
//! rectangle that is read at once.
//!
//! The pairs come from the table's layout, or from searches of its graph where those are quicker.

use std::iter::zip;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use super::columns::{Group, Turned, Wanted};
use super::layouts::Scan;
use super::layouts::runs::RunScan;
use super::searches::{Fields, SearchScan};
use super::{SOURCES, Table};
use crate::cells::Cell;
use crate::cells::lanes::SIDE;
use crate::cells::runs::Run;
use crate::error::Result;
use crate::graph::Nodes;
use crate::support::lane::bits;
use crate::support::progress::{Progress, checkpoint};
use crate::support::slices::split;
use crate::support::workers::fold_in_turns;

/// How many blocks a thread takes at a time.
const BLOCKS_PER_TURN: usize = 16;

/// Some of a table's stored sources and targets, and at least one of each.
#[derive(Clone)]
pub(crate) struct Window<'a> {
    pub table: &'a Table,
    pub sources: Nodes,
    pub targets: Nodes,
    /// The layout's reader of the rectangle. It reads each node once, however often the node is
    /// listed.
    scan: Scan<'a>,
    /// The searches that stand in for `scan`, where they are quicker for some fields.
    searches: Option<StandIn<'a>>,
    /// The sources and the targets without repeats, or `None` if no node repeats.
    distinct: Option<[Nodes; 2]>,
    pub wanted: Wanted,
}

#[derive(Clone)]
struct StandIn<'a> {
    scan: Scan<'a>,
    /// Whether it is the quicker, for each of the [`Fields`].
    win: [bool; 3],
}

impl<'a> Window<'a> {
    /// The nodes must be within the table. It fails if one of them is not stored.
    pub fn new(table: &'a Table, sources: Nodes, targets: Nodes) -> Result<Self> {
        let distinct = [sources.distinct(), targets.distinct()];
        let (layout, [rows, columns]) = (table.layout()?, distinct.each_ref());
        // In an undirected graph, the rectangle may be stored only with its sides swapped.
        let scan = layout.scan(table, [rows, columns]).or_else(|error| {
            match table.answers_swapped_pairs().then(|| layout.scan(table, [columns, rows])) {
                Some(Ok(Scan::Columns(stored))) => Ok(Scan::Columns(Turned::of(stored))),
                _ => Err(error),
            }
        })?;
        let fields = [Wanted::DISTANCES, Wanted::ALL, Wanted::SECOND_COSTS];
        let win = fields.map(|wanted| table.kernels_win([rows, columns], wanted));
        let searches = win.contains(&true).then(|| StandIn {
            scan: Scan::Columns(Arc::new(SearchScan::new(table, [rows, columns], SOURCES))),
            win,
        });
        Ok(Self { searches, ..Self::of_scan(table, [sources, targets], distinct, scan) })
    }

    /// A window of distances that the table need not store. They all come from searches, which
    /// start from the `preferred` side unless that is the larger.
    pub fn of_searches(table: &'a Table, sides: [Nodes; 2], preferred: usize) -> Self {
        let distinct = sides.each_ref().map(Nodes::distinct);
        let scan = Scan::Columns(Arc::new(SearchScan::new(table, distinct.each_ref(), preferred)));
        let searches = Some(StandIn { scan: scan.clone(), win: [true; 3] });
        Self { searches, ..Self::of_scan(table, sides, distinct, scan) }.without_ways()
    }

    fn of_scan(
        table: &'a Table,
        [sources, targets]: [Nodes; 2],
        distinct: [Nodes; 2],
        scan: Scan<'a>,
    ) -> Self {
        let has_repeats = distinct[0].len() + distinct[1].len() < sources.len() + targets.len();
        let (distinct, wanted) = (has_repeats.then_some(distinct), Wanted::ALL);
        Self { table, sources, targets, scan, searches: None, distinct, wanted }
    }

    /// This window as the layout itself gives it, however slowly. That is what a check must read.
    pub fn without_searches(self) -> Self {
        Self { searches: None, ..self }
    }

    /// Whether the fields that are wanted come from searches.
    pub fn is_searched(&self) -> bool {
        self.searches
            .as_ref()
            .is_some_and(|searches| searches.win[Fields::of(self.wanted) as usize])
    }

    /// The window without the rows and columns that repeat a node. Only a window without repeats
    /// may be read block by block.
    pub fn distinct(&self) -> Self {
        let [sources, targets] =
            self.distinct.clone().unwrap_or_else(|| [self.sources.clone(), self.targets.clone()]);
        Self { sources, targets, distinct: None, ..self.clone() }
    }

    /// This window with its nodes in the order of the layout's groups. It comes with the new rank
    /// of each source and each target, listed by old rank. Returns `None` for runs, which have no
    /// groups, and for a window that repeats a node.
    pub fn in_layout_order(&self) -> Result<Option<(Self, [Vec<u32>; 2])>> {
        let (Scan::Columns(scan), None) = (self.scan(), &self.distinct) else { return Ok(None) };
        let order = |listed: &Nodes, groups: &[Group]| {
            let (mut nodes, mut ranks) = (Vec::new(), vec![0; listed.len()]);
            for rank in groups.iter().flat_map(|it| bits(it.chosen).map(|lane| it.ranks[lane])) {
                ranks[rank as usize] = nodes.len() as u32;
                nodes.push(listed.at(rank));
            }
            (Nodes::from(nodes), ranks)
        };
        let (sources, rows) = order(&self.sources, &scan.groups()[0]);
        let (targets, columns) = order(&self.targets, &scan.groups()[1]);
        Ok(Some((Self::new(self.table, sources, targets)?.wanting(self.wanted), [rows, columns])))
    }

    pub fn pairs(&self) -> u64 {
        self.sources.len() as u64 * self.targets.len() as u64
    }

    /// Whether a scan would have to compute over `most_pairs` answers. No job makes such a scan
    /// unasked.
    pub fn computes_more_than(&self, most_pairs: u64) -> bool {
        self.table.computes_answers() && self.pairs() > most_pairs
    }

    /// The pair with this rank, counting by source and then by target.
    pub fn pair_at(&self, rank: u64) -> (u32, u32) {
        let columns = self.targets.len() as u64;
        self.nodes(((rank / columns) as u32, (rank % columns) as u32))
    }

    /// The source and the target with these ranks.
    #[inline]
    pub(super) fn nodes(&self, (row, column): (u32, u32)) -> (u32, u32) {
        (self.sources.at(row), self.targets.at(column))
    }

    /// The slice of this window at these ranks of its sources and targets.
    pub fn slice(&self, rows: Range<u32>, columns: Range<u32>) -> Self {
        let (sources, targets) =
            (self.sources.slice(rows.clone()), self.targets.slice(columns.clone()));
        let distinct = self.distinct.as_ref().map(|_| [sources.distinct(), targets.distinct()]);
        let slice = |scan: &Scan<'a>| match scan {
            // The scan of a window with repeats is not sliced: `fill` makes a new one for it.
            scan if distinct.is_some() => scan.clone(),
            Scan::Runs(scan) => {
                Scan::Runs(RunScan::new(self.table, scan.bands, &sources, &targets))
            }
            Scan::Columns(scan) => Scan::Columns(scan.slice([rows.clone(), columns.clone()])),
        };
        let searches = self.searches.as_ref().map(|it| StandIn { scan: slice(&it.scan), ..*it });
        Self { scan: slice(&self.scan), searches, sources, targets, distinct, ..*self }
    }

    /// Cuts the window, in order, into slices of at most `cells` pairs. A slice is some whole rows,
    /// or a piece of one row.
    pub fn slices(&self, cells: usize) -> impl Iterator<Item = Self> {
        let (rows, columns) = (self.sources.len() as u32, self.targets.len() as u32);
        split(0..rows, (cells as u32 / columns).max(1)).flat_map(move |rows| {
            split(0..columns, cells as u32).map(move |columns| self.slice(rows.clone(), columns))
        })
    }

    /// This window for a reader that needs no ways, which is quicker. A reachable pair's ways may
    /// then be anything above 0.
    pub fn without_ways(self) -> Self {
        let second_costs = self.wanted.second_costs;
        self.wanting(Wanted { second_costs, ..Wanted::DISTANCES })
    }

    pub fn wanting(self, wanted: Wanted) -> Self {
        Self { wanted, ..self }
    }

    pub fn scan(&self) -> &Scan<'a> {
        self.searches.as_ref().filter(|_| self.is_searched()).map_or(&self.scan, |it| &it.scan)
    }

    /// How many blocks the window touches.
    pub fn block_count(&self) -> usize {
        match self.scan() {
            Scan::Runs(scan) => scan.block_count(),
            Scan::Columns(scan) => scan.block_count(),
        }
    }

    /// Visits every block, in any order, on the current rayon pool. Each thread passes its own
    /// state to `visit`, and those states are returned.
    pub fn fold_blocks<T: Default + Send>(
        &self,
        progress: &dyn Progress,
        visit: impl Fn(&mut T, usize) -> Result<()> + Sync,
    ) -> Result<Vec<T>> {
        let is_slow = matches!(self.scan(), Scan::Columns(scan) if scan.has_slow_blocks());
        let per_turn = if is_slow { 1 } else { BLOCKS_PER_TURN };
        fold_in_turns(self.block_count(), per_turn, progress, visit)
    }

    /// Visits the pairs of a block whose distance is in `distances`, as runs with their lines.
    /// [`Self::pair`] turns an index and a line into a pair. A layout that has no runs gives each
    /// pair as a run of its own.
    #[inline]
    pub fn for_each_run(
        &self,
        block: usize,
        distances: &RangeInclusive<u64>,
        mut visit: impl FnMut(u32, Run),
    ) -> Result<()> {
        match self.scan() {
            Scan::Runs(scan) => scan.for_each_run(block, |line, run| {
                run.within(distances).into_iter().for_each(|run| visit(line, run));
            }),
            Scan::Columns(scan) => {
                scan.read(&scan.block(block), self.wanted.within(distances), &mut |pairs| {
                    for lane in bits(pairs.within(distances)) {
                        let (n, k) = self.nodes(pairs.ranks(lane));
                        visit(k, Run::point(n, pairs.cell(lane)));
                    }
                })
            }
        }
    }

    /// Visits the pairs of a block whose distance is in `distances`, a run or a column at a time.
    /// `visit` gets the number of pairs, and a function that gives the (N, K) of the pair at a
    /// place.
    #[inline]
    pub fn for_each_run_or_column(
        &self,
        block: usize,
        distances: &RangeInclusive<u64>,
        mut visit: impl FnMut(u32, &dyn Fn(u32) -> (u32, u32)),
    ) -> Result<()> {
        match self.scan() {
            Scan::Runs(_) => self.for_each_run(block, distances, |line, run| {
                visit(run.len(), &|place| self.pair(run.start + place, line));
            }),
            Scan::Columns(scan) => {
                scan.read(&scan.block(block), self.wanted.within(distances), &mut |pairs| {
                    let lanes = pairs.within(distances);
                    visit(lanes.count_ones(), &|place| {
                        self.nodes(pairs.ranks(bits(lanes).nth(place as usize).unwrap_or(0)))
                    });
                })
            }
        }
    }

    /// The (N, K) at `index` on `line`.
    #[inline]
    pub fn pair(&self, index: u32, line: u32) -> (u32, u32) {
        let Scan::Runs(scan) = &self.scan else { return (index, line) };
        scan.bands.orient(index, line)
    }

    /// Sets each element of `matrix` to the `value` of its pair. The matrix has a row for each
    /// source, and a column for each target.
    pub fn fill<T: Copy>(&self, matrix: &mut [T], value: impl Fn(Cell) -> T) -> Result<()> {
        let Some([sources, targets]) = &self.distinct else {
            return self.fill_distinct(matrix, value);
        };
        // Each distinct pair is read once, and then copied to all its places.
        let distinct =
            Self::new(self.table, sources.clone(), targets.clone())?.wanting(self.wanted);
        let mut values = vec![value(Cell::UNREACHABLE); distinct.pairs() as usize];
        distinct.fill_distinct(&mut values, value)?;
        let (rows, columns) =
            (self.sources.ranks_among(sources), self.targets.ranks_among(targets));
        for (row, places) in rows.into_iter().zip(matrix.chunks_mut(columns.len())) {
            let row = &values[row * targets.len()..];
            places.iter_mut().zip(&columns).for_each(|(place, &column)| *place = row[column]);
        }
        Ok(())
    }

    /// Fills `cells` with what the layout itself holds, to be compared with a plain search. Where
    /// the ways are found on request, a reachable pair gets 1, as in a search that does not count.
    pub fn fill_as_stored(self, cells: &mut [Cell], allows_overflow: bool) -> Result<()> {
        let wanted = Wanted { allows_overflow, ..self.table.wanted_without_search() };
        let most_ways = if wanted.ways { u64::MAX } else { 1 };
        self.without_searches()
            .wanting(wanted)
            .fill(cells, |cell| Cell { ways: cell.ways.min(most_ways), ..cell })
    }

    /// [`Self::fill`] for a window in which no node repeats.
    fn fill_distinct<T: Copy>(&self, matrix: &mut [T], value: impl Fn(Cell) -> T) -> Result<()> {
        let columns = self.targets.len();
        match (self.scan(), self.sources.as_range().zip(self.targets.as_range())) {
            (Scan::Columns(scan), _) => {
                matrix.fill(value(Cell::UNREACHABLE));
                (0..scan.block_count()).try_for_each(|block| {
                    checkpoint()?;
                    scan.read(&scan.block(block), self.wanted, &mut |pairs| {
                        let [column_stride, lane_stride] =
                            if pairs.is_source { [columns, 1] } else { [1, columns] };
                        let places = &mut matrix[pairs.rank as usize * column_stride..];
                        for lane in bits(pairs.lanes) {
                            places[pairs.lane_ranks[lane % SIDE] as usize * lane_stride] =
                                value(pairs.cell(lane));
                        }
                    })
                })
            }
            (Scan::Runs(scan), Some((sources, targets))) => {
                let (first_index, first_line) = scan.bands.orient(sources.start, targets.start);
                let (index_stride, line_stride) = scan.bands.orient(columns, 1);
                (0..scan.block_count()).try_for_each(|block| {
                    scan.for_each_run(block, |line, run| {
                        let mut at = (run.start - first_index) as usize * index_stride
                            + (line - first_line) as usize * line_stride;
                        for index in run.start..run.end {
                            matrix[at] = value(run.cell(index));
                            at += index_stride;
                        }
                    })
                })
            }
            // Scattered nodes cut the runs short, so each pair is looked up.
            (Scan::Runs(_), None) => {
                let mut places = matrix.iter_mut();
                self.sources.iter().try_for_each(|n| {
                    let pairs: Vec<_> = self.targets.iter().map(|k| (n, k)).collect();
                    self.table.for_each_batch(&pairs, self.wanted, |_, cells| {
                        zip(cells, &mut places).for_each(|(&cell, place)| *place = value(cell));
                    })
                })
            }
        }
    }
}
