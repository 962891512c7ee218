//! One field of every pair in a rectangle, as a matrix.

use std::iter::zip;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::numbers::{Distances, Unreachable};
use super::{Arrays, PAIRS_AT_ONCE};
use crate::cells::Cell;
use crate::cells::lanes::SIDE;
use crate::error::Limit;
use crate::error::{Error, Remedy, Result, Setting};
use crate::formats::{Element, Field};
use crate::graph::Nodes;
use crate::support::buffer_pool::BufferPool;
use crate::support::pipeline::on_threads;
use crate::support::progress::Progress;
use crate::table::{Table, Wanted, Window};

/// About the cells that one task scans.
const TASK_CELLS: usize = 1 << 18;

/// A matrix that fits in memory, and has yet to be filled. See [`Arrays::matrix`].
pub struct MatrixPlan<'a> {
    table: &'a Table,
    sides: [Nodes; 2],
    /// What to read of each pair, and the decimal places of that.
    wanted: Wanted,
    places: u8,
    /// `None` in a matrix of ways.
    unreachable: Option<Unreachable>,
    element: Element,
    /// Whether to scan the table, and not to look each pair up.
    scans: bool,
    threads: Option<usize>,
}

impl<'a> Arrays<'a, '_> {
    /// Plans the matrix of the table's sources and targets, and refuses one that would not fit.
    pub fn matrix(self, field: Field) -> Result<MatrixPlan<'a>> {
        let plan = self.matrix_between([None, None], field)?;
        let measure = || plan.measured(&self.table.listed_window()?, self.progress);
        on_threads(self.threads, || self.table.while_unchanged(measure))?.admitted()
    }

    /// The same with other sources or targets, such as [`Self::find`] gives. It reads no pair, so
    /// its integers may turn out too narrow: see [`MatrixPlan::fill`].
    #[doc(hidden)]
    pub fn matrix_between(
        self,
        [sources, targets]: [Option<Nodes>; 2],
        field: Field,
    ) -> Result<MatrixPlan<'a>> {
        let table = self.table;
        let own = table.while_unchanged(|| Ok([table.sources()?, table.targets()?]))?;
        let sides = [sources.unwrap_or(own[0].clone()), targets.unwrap_or(own[1].clone())];
        if sides.iter().any(Nodes::is_empty) {
            return Err(Error::invalid("the set of nodes is empty"));
        }
        // A list's nodes are checked as they are read.
        let mut ranges = sides.iter().filter_map(Nodes::as_range);
        ranges.try_for_each(|range| table.require_within(range.end - 1))?;
        MatrixPlan::new(self, sides, &[field])?.admitted()
    }
}

/// The cells of a matrix, or of a slice of one.
enum Cells<'a> {
    All(&'a dyn Progress),
    Slice(&'a Window<'a>),
}

impl<'a> MatrixPlan<'a> {
    /// Plans a matrix of one field, or of the distance if `fields` is empty. It starts with the
    /// narrowest type that the cells might fit.
    pub(crate) fn new(
        Arrays { table, unreachable, threads, .. }: Arrays<'a, '_>,
        sides: [Nodes; 2],
        fields: &[Field],
    ) -> Result<Self> {
        let (wanted, places) = match fields {
            [Field::Ways] => (Wanted::ALL, 0),
            [Field::SecondCost] => {
                table.require_second_cost()?;
                (Wanted::SECOND_COSTS, table.second_decimals().unwrap_or(0))
            }
            _ => (Wanted::DISTANCES, table.decimals()),
        };
        let unreachable = match (fields, unreachable) {
            ([] | [Field::Distance | Field::SecondCost], asked) => {
                Some(Unreachable::for_places(asked, table, places)?)
            }
            ([Field::Ways], None) => table.require_counts().map(|()| None)?,
            ([Field::Ways], _) => {
                let cause = "a pair without a route has 0 ways";
                return Err(Error::advised(cause, "leave out {}", [Setting::Named("unreachable")]));
            }
            _ => {
                let other = if table.has_second_cost() { Field::SecondCost } else { Field::Ways };
                let either = [Field::Distance, other].map(|it| Setting::to("fields", it));
                return Err(Error::advised("a matrix holds one field", "give {} or {}", either));
            }
        };
        let element = match unreachable {
            Some(Unreachable::Float(_)) => Element::F64,
            Some(Unreachable::Whole(whole)) if i32::try_from(whole).is_err() => Element::I64,
            _ => Element::I32,
        };
        let scans = table.scan_cost(sides.each_ref()).beats_lookups
            || table.kernels_win(sides.each_ref(), wanted);
        Ok(Self { table, sides, wanted, places, unreachable, element, scans, threads })
    }

    pub(super) fn admitted(self) -> Result<Self> {
        let remedy =
            |_| Remedy::new("narrow it with {} and {}", ["sources", "targets"].map(Setting::Named));
        let need = self.pairs().saturating_mul(self.element.bytes());
        Limit::admit_memory("the matrix", need, remedy).map(|()| self)
    }

    /// The plan with the type that holds every cell, for a file that names it first. That may read
    /// all of its `window`, on the threads of the caller's pool.
    pub(crate) fn measured(self, window: &Window, progress: &dyn Progress) -> Result<Self> {
        let largest = match self.unreachable {
            None => window.stats(progress)?.most_ways,
            Some(_) if self.element != Element::I32 || self.has_short_routes()? => return Ok(self),
            Some(_) => window.clone().wanting(self.wanted).stats(progress)?.hardest,
        };
        Ok(Self { element: Element::holding(largest.map_or(0, |it| it.value)), ..self })
    }

    /// Whether all distances, or all second costs, plainly fit in 32 bits.
    fn has_short_routes(&self) -> Result<bool> {
        let table = self.table;
        // A bound may read every arc, which a small matrix of stored pairs is not worth.
        let may_read_arcs =
            self.pairs() >= table.arcs() || table.kernels_win(self.sides.each_ref(), self.wanted);
        let bound = if self.wanted.second_costs {
            may_read_arcs.then(|| table.second_cost_bound()).transpose()?
        } else if table.is_graph() {
            table.distance_bound(may_read_arcs)?
        } else {
            None
        };
        Ok(bound.is_some_and(|bound| i32::try_from(bound).is_ok()))
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> [usize; 2] {
        self.sides.each_ref().map(Nodes::len)
    }

    fn pairs(&self) -> u64 {
        self.shape().map(|len| len as u64).iter().product()
    }

    /// The type of the cells.
    pub fn element(&self) -> Element {
        self.element
    }

    /// Whether filling it starts threads.
    #[doc(hidden)]
    pub fn is_parallel(&self) -> bool {
        match self.scans {
            true => self.shape()[0] > self.task_rows(),
            false => self.pairs() > Arrays::task_len(self.table, self.wanted) as u64,
        }
    }

    /// Writes the cells row by row, in the machine's byte order. Wide ones take two words each.
    /// If one does not fit in the type of a plan from [`Arrays::matrix_between`], it gives a wider
    /// plan, which must be filled in its place.
    pub fn fill(&self, words: &mut [u32], progress: &dyn Progress) -> Result<Option<Self>> {
        if words.len() != self.words(self.pairs()) {
            return Err(Error::invalid("the array has another size than the matrix"));
        }
        let wider = self.write(Cells::All(progress), words)?;
        wider
            .map(|element| Self { element, sides: self.sides.clone(), ..*self }.admitted())
            .transpose()
    }

    /// How many 32-bit words the cells of `pairs` pairs take.
    pub(crate) fn words(&self, pairs: u64) -> usize {
        (pairs * self.element.bytes() / 4) as usize
    }

    /// Writes the cells of a slice of the matrix. The plan must have been [measured](Self::measured).
    pub(crate) fn fill_slice(&self, slice: &Window, words: &mut [u32]) -> Result<()> {
        self.write(Cells::Slice(slice), words).map(drop)
    }

    /// Writes the cells. If one does not fit the plan's type, returns the type that holds them all.
    fn write(&self, cells: Cells, words: &mut [u32]) -> Result<Option<Element>> {
        let most = match self.element {
            Element::I32 => i32::MAX as u64,
            Element::I64 => i64::MAX as u64,
            _ => u64::MAX,
        };
        let (too_large, unreachable) = (&AtomicU64::new(0), self.unreachable);
        let whole = move |cell: Cell| {
            let value = match unreachable {
                Some(Unreachable::Whole(whole)) if !cell.is_reachable() => return whole as u64,
                Some(_) => cell.distance,
                None => cell.ways,
            };
            if value > most && value > too_large.load(Relaxed) {
                too_large.fetch_max(value, Relaxed);
            }
            value
        };
        let wide = bytemuck::cast::<u64, [u32; 2]>;
        if let Some(float @ Unreachable::Float(_)) = unreachable {
            let distances = Distances::new(self.places, float);
            self.set(cells, words.as_chunks_mut().0, |cell| wide(distances.bits(cell)))?;
            distances.require_exact()?;
        } else if self.element == Element::I32 {
            self.set(cells, words, move |cell| whole(cell) as u32)?;
        } else {
            self.set(cells, words.as_chunks_mut().0, move |cell| wide(whole(cell)))?;
        }
        Ok(Some(too_large.load(Relaxed)).filter(|&value| value > 0).map(Element::holding))
    }

    fn set<T: Copy + Send + Default>(
        &self,
        cells: Cells,
        matrix: &mut [T],
        value: impl Fn(Cell) -> T + Sync + Copy,
    ) -> Result<()> {
        let wanted = self.wanted;
        let progress = match cells {
            Cells::Slice(slice) => return slice.clone().wanting(wanted).fill(matrix, value),
            Cells::All(progress) => progress,
        };
        let Self { table, sides: [sources, targets], threads, .. } = self;
        let arrays = Arrays { table, unreachable: None, threads: *threads, progress };
        if !self.scans {
            let task_len = Arrays::task_len(table, wanted);
            return arrays.each(matrix.chunks_mut(task_len).enumerate(), |(task, places)| {
                self.look_up(task * task_len, places, wanted, value)
            });
        }
        let window =
            table.while_unchanged(|| Window::new(table, sources.clone(), targets.clone()))?;
        let (window, height, width) = (window.wanting(wanted), self.task_rows(), targets.len());
        let rows = |window: &Window<'a>, task: usize, len: usize| {
            let first = (task * height) as u32;
            window.slice(first..first + len as u32, 0..width as u32)
        };
        if sources.len() <= height {
            return table.while_unchanged(|| window.fill(matrix, value));
        }
        let Some((ordered, [row_ranks, column_ranks])) =
            table.while_unchanged(|| window.in_layout_order())?
        else {
            return arrays.each(matrix.chunks_mut(height * width).enumerate(), |(task, places)| {
                rows(&window, task, places.len() / width).fill(places, value)
            });
        };
        // In the layout's own order a task reads each block once, and writes near cells together.
        // Its rows are then dealt out to their places.
        let mut lines: Vec<_> = zip(row_ranks, matrix.chunks_mut(width)).collect();
        lines.sort_unstable_by_key(|(rank, _)| *rank);
        let spares = BufferPool::<Vec<T>>::new();
        arrays.each(lines.chunks_mut(height).enumerate(), |(task, lines)| {
            let mut values = spares.take().unwrap_or_default();
            values.resize(lines.len() * width, T::default());
            rows(&ordered, task, lines.len()).fill(&mut values, value)?;
            for ((_, line), values) in zip(lines, values.chunks(width)) {
                zip(&mut **line, &column_ranks).for_each(|(it, &rank)| *it = values[rank as usize]);
            }
            spares.give(values);
            Ok(())
        })
    }

    /// Sets the cells from the `first` on, each by a lookup of its own.
    fn look_up<T>(
        &self,
        first: usize,
        places: &mut [T],
        wanted: Wanted,
        value: impl Fn(Cell) -> T,
    ) -> Result<()> {
        let [sources, targets] = &self.sides;
        let (width, mut next, mut pairs) = (targets.len(), first, Vec::new());
        places.chunks_mut(PAIRS_AT_ONCE).try_for_each(|places| {
            pairs.clear();
            let (mut row, mut start) = ((next / width) as u32, next % width);
            while pairs.len() < places.len() {
                let (source, end) =
                    (sources.at(row), width.min(start + places.len() - pairs.len()));
                pairs.extend((start as u32..end as u32).map(|column| (source, targets.at(column))));
                (row, start) = (row + 1, 0);
            }
            next += places.len();
            let mut places = places.iter_mut();
            self.table.for_each_batch(&pairs, wanted, |_, cells| {
                zip(cells, &mut places).for_each(|(&cell, place)| *place = value(cell));
            })
        })
    }

    fn task_rows(&self) -> usize {
        let cells = if self.table.computes_answers() { Arrays::TASK } else { TASK_CELLS };
        (cells / self.shape()[1]).max(1).next_multiple_of(SIDE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Build, Generator, LayoutChoice};

    #[test]
    fn a_scan_and_lookups_fill_the_same_matrix() {
        let roads = |layout| {
            let graph = Generator::Roads(12).generate(0).unwrap();
            Build { graph: Some(graph), layout, ..Build::default() }
        };
        let line = Build { max: 143, ..Build::default() };
        let sources: Vec<u32> = (0..100).map(|it| it * 37 % 144).chain([0]).collect();
        let targets: Vec<u32> = (0..70).map(|it| it * 59 % 144).chain([59]).collect();
        for build in [line, roads(LayoutChoice::Tiles), roads(LayoutChoice::Labels)] {
            let table = &build.in_memory(&()).unwrap();
            let pairs = sources.iter().flat_map(|&n| targets.iter().map(move |&k| (n, k)));
            let distance = |(n, k)| table.distance(n, k).unwrap().unwrap() as u32;
            let expected: Vec<u32> = pairs.map(distance).collect();
            for scans in [false, true] {
                let arrays = Arrays { table, unreachable: None, threads: Some(2), progress: &() };
                let sides = [&sources, &targets].map(|side| Some(side.clone().into()));
                let plan =
                    MatrixPlan { scans, ..arrays.matrix_between(sides, Field::Distance).unwrap() };
                let mut matrix = vec![u32::MAX; expected.len()];
                assert!(plan.fill(&mut matrix, &()).unwrap().is_none());
                assert_eq!(matrix, expected, "scans: {scans}, on {}", table.storage());
            }
        }
    }
}
