//! Answers as the numbers of an array: their type, and what stands for a pair without a route.

use std::iter::zip;
use std::str::FromStr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Arrays;
use super::arrays::PAIRS_AT_ONCE;
use crate::answer::Cell;
use crate::error::{Error, Remedy, Result, Setting, quoted};
use crate::formats::{Element, Field};
use crate::graph::{Decimal, Nodes};
use crate::lane_rows::SIDE;
use crate::support::{limits::Limit, progress::Progress, spares::Spares};
use crate::table::{Storage, Table, Wanted, Window};

/// About the cells that one task scans.
const TASK_CELLS: usize = 1 << 18;

/// The distance that an array gives a pair without a route.
///
/// Where none is chosen it is infinity, which loses every minimum. Whole distances are then floats,
/// unless every node reaches every other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unreachable {
    /// It keeps whole distances integers.
    Whole(i64),
    /// It makes all distances floats.
    Float(f64),
}

impl Unreachable {
    /// What `table`'s arrays use where `asked` was chosen. Its kind is that of all their distances.
    pub fn in_table(asked: Option<Self>, table: &Table) -> Result<Self> {
        Ok(match asked {
            Some(Self::Whole(whole)) if table.decimals() > 0 => Self::Float(whole as f64),
            Some(asked) => asked,
            // No pair will need it.
            None if table.decimals() == 0 && table.is_strongly_connected()? => Self::Whole(-1),
            None => Self::Float(f64::INFINITY),
        })
    }

    /// The type of a column of distances that uses it.
    pub(super) fn element(self) -> Element {
        if let Self::Whole(_) = self { Element::I64 } else { Element::F64 }
    }
}

/// Reads a number such as `-1`, `1e9`, `inf` or `nan`.
impl FromStr for Unreachable {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refused = |why| Err(Error::invalid(format!("{} {why}", quoted(text.as_bytes()))));
        match (text.parse(), text.parse::<f64>()) {
            (Ok(whole), _) => Ok(Self::Whole(whole)),
            (_, Ok(_)) if text.parse::<i128>().is_ok() => refused("does not fit in int64"),
            (_, Ok(float)) if float.fract() == 0.0 && float.abs() < i64::MAX as f64 => {
                Ok(Self::Whole(float as i64))
            }
            (_, Ok(float)) => Ok(Self::Float(float)),
            _ => refused("is no number to write for an unreachable pair"),
        }
    }
}

/// Turns cells into the bits of `i64` or `f64` distances.
pub(super) struct Distances {
    unreachable: Unreachable,
    decimals: u8,
    /// A whole distance that a float has rounded, or 0.
    rounded: AtomicU64,
}

impl Distances {
    pub fn new(table: &Table, unreachable: Unreachable) -> Self {
        Self { unreachable, decimals: table.decimals(), rounded: 0.into() }
    }

    #[inline(always)]
    pub fn bits(&self, cell: Cell) -> u64 {
        match (self.unreachable, cell.is_reachable(), self.decimals) {
            (Unreachable::Whole(_), true, _) => cell.distance,
            (Unreachable::Whole(whole), false, _) => whole as u64,
            (Unreachable::Float(float), false, _) => float.to_bits(),
            (_, _, 0) => {
                let float = cell.distance as i64 as f64;
                if cell.distance >> f64::MANTISSA_DIGITS > 0 && float as u64 != cell.distance {
                    self.rounded.store(cell.distance, Relaxed);
                }
                float.to_bits()
            }
            (_, _, places) => f64::from(Decimal { units: cell.distance.into(), places }).to_bits(),
        }
    }

    pub fn require_exact(self) -> Result<()> {
        let distance @ 1.. = self.rounded.into_inner() else { return Ok(()) };
        let cause = format!("a float cannot hold the distance {distance} exactly");
        Err(Error::advised(cause, "{} keeps integers", [Setting::to("unreachable", -1)]))
    }
}

/// A matrix that fits in memory, and has yet to be filled. See [`Arrays::matrix`].
pub struct MatrixPlan<'a> {
    table: &'a Table,
    sides: [Nodes; 2],
    /// `None` in a matrix of ways.
    unreachable: Option<Unreachable>,
    element: Element,
    threads: Option<usize>,
}

/// The cells of a matrix, or of a slice of one.
enum Cells<'a> {
    All(&'a dyn Progress),
    Slice(&'a Window<'a>),
}

impl<'a> MatrixPlan<'a> {
    /// It holds the one of `fields`, by default the distance, in the narrowest type that may do.
    pub(crate) fn new(
        Arrays { table, unreachable, threads, .. }: Arrays<'a, '_>,
        sides: [Nodes; 2],
        fields: &[Field],
    ) -> Result<Self> {
        let unreachable = match (fields, unreachable) {
            ([] | [Field::Distance], asked) => Some(Unreachable::in_table(asked, table)?),
            ([Field::Ways], None) => table.require_counts().map(|()| None)?,
            ([Field::Ways], _) => {
                let cause = "a pair without a route has 0 ways";
                return Err(Error::advised(cause, "leave out {}", [Setting::Named("unreachable")]));
            }
            _ => {
                let either = [Field::Distance, Field::Ways].map(|it| Setting::to("fields", it));
                return Err(Error::advised("a matrix holds one field", "give {} or {}", either));
            }
        };
        let element = match unreachable {
            Some(Unreachable::Float(_)) => Element::F64,
            Some(Unreachable::Whole(whole)) if i32::try_from(whole).is_err() => Element::I64,
            _ => Element::I32,
        };
        Ok(Self { table, sides, unreachable, element, threads })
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
            Some(_) if self.element != Element::I32 || has_short_routes(self.table)? => {
                return Ok(self);
            }
            Some(_) => window.clone().without_ways().stats(progress)?.hardest,
        };
        Ok(Self { element: Element::holding(largest.map_or(0, |it| it.value)), ..self })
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
    pub fn is_parallel(&self) -> bool {
        match self.scan_pays() {
            true => self.shape()[0] > self.task_rows(),
            false => self.pairs() > Arrays::TASK as u64,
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

    /// The 32-bit words that so many cells take.
    pub(crate) fn words(&self, pairs: u64) -> usize {
        (pairs * self.element.bytes() / 4) as usize
    }

    /// The plan must have been measured.
    pub(crate) fn fill_slice(&self, slice: &Window, words: &mut [u32]) -> Result<()> {
        self.write(Cells::Slice(slice), words).map(drop)
    }

    /// Returns the type that it would take, if that is wider.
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
            let distances = Distances::new(self.table, float);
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
        let wanted = if self.unreachable.is_some() { Wanted::DISTANCES } else { Wanted::ALL };
        let progress = match cells {
            Cells::Slice(slice) => return slice.clone().wanting(wanted).fill(matrix, value),
            Cells::All(progress) => progress,
        };
        let Self { table, sides: [sources, targets], threads, .. } = self;
        let arrays = Arrays { table, unreachable: None, threads: *threads, progress };
        if !self.scan_pays() {
            return arrays.each(matrix.chunks_mut(Arrays::TASK).enumerate(), |(task, places)| {
                self.look_up(task * Arrays::TASK, places, wanted, value)
            });
        }
        let window = table.steady(|| Window::new(table, sources.clone(), targets.clone()))?;
        let (window, height, width) = (window.wanting(wanted), self.task_rows(), targets.len());
        let rows = |window: &Window<'a>, task: usize, len: usize| {
            let first = (task * height) as u32;
            window.slice(first..first + len as u32, 0..width as u32)
        };
        if sources.len() <= height {
            return table.steady(|| window.fill(matrix, value));
        }
        let Some((ordered, [row_ranks, column_ranks])) = table.steady(|| window.in_own_order())?
        else {
            return arrays.each(matrix.chunks_mut(height * width).enumerate(), |(task, places)| {
                rows(&window, task, places.len() / width).fill(places, value)
            });
        };
        // In the layout's own order a task reads each block once, and writes near cells together.
        // Its rows are then dealt out to their places.
        let mut lines: Vec<_> = zip(row_ranks, matrix.chunks_mut(width)).collect();
        lines.sort_unstable_by_key(|(rank, _)| *rank);
        let spares = Spares::<Vec<T>>::new();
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
        // A cell of labels may take nearly as long as its lookup does.
        let cells = if self.table.storage() == Storage::Labels { Arrays::TASK } else { TASK_CELLS };
        (cells / self.shape()[1]).max(1).next_multiple_of(SIDE)
    }

    /// Whether a scan is quicker than lookups. It pays for each block that it opens, however few of
    /// its pairs are wanted.
    fn scan_pays(&self) -> bool {
        let [rows, columns] = self.shape();
        let are_ranges = self.sides.iter().all(|side| side.as_range().is_some());
        match self.table.storage() {
            Storage::Runs | Storage::Cells => are_ranges && rows >= 4,
            Storage::TransposedRuns => are_ranges && columns >= 4,
            // A node's column is dear, unless its neighbours' have just been made.
            Storage::Labels if 2 * rows.max(columns) >= self.table.nodes() as usize => {
                rows.min(columns) >= 48
            }
            Storage::Labels => rows.min(columns) >= 2 * SIDE,
            _ => {
                let groups = self.table.stored_lens().map(|len| (len as usize).div_ceil(SIDE));
                let tiles = rows.min(groups[0]) as u64 * columns.min(groups[1]) as u64;
                rows.min(columns) >= 8 && self.pairs() >= 64 * tiles
            }
        }
    }
}

/// Whether all distances plainly fit in 32 bits: a route has fewer arcs than the graph has nodes.
fn has_short_routes(table: &Table) -> Result<bool> {
    let cost = if table.is_graph() { table.uniform_cost()? } else { None };
    Ok(cost.is_some_and(|cost| i32::try_from(cost.saturating_mul(table.max().into())).is_ok()))
}
