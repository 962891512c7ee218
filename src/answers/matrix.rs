//! Answers as the numbers of an array: their type, and what stands for a pair without a route.

use std::str::FromStr;

use super::Arrays;
use crate::error::quoted;
use crate::formats::Element;
use crate::table::Window;
use crate::{Cell, Decimal, Error, Extreme, Field, Progress, Result, Setting, Table};

/// The most cells of a matrix in one task. Each task reads every tile that its rows cross.
const MATRIX_CELLS: usize = 1 << 24;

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

/// Turns cells into the bits of `i64` or `f64` distances, on one thread.
pub(super) struct Distances {
    unreachable: Unreachable,
    decimals: u8,
    /// A whole distance that a float has rounded.
    rounded: std::cell::Cell<Option<u64>>,
}

impl Distances {
    pub fn new(table: &Table, unreachable: Unreachable) -> Self {
        Self { unreachable, decimals: table.decimals(), rounded: None.into() }
    }

    #[inline]
    pub fn bits(&self, cell: Cell) -> u64 {
        match (self.unreachable, cell.is_reachable(), self.decimals) {
            (Unreachable::Whole(_), true, _) => cell.distance,
            (Unreachable::Whole(whole), false, _) => whole as u64,
            (Unreachable::Float(float), false, _) => float.to_bits(),
            (_, _, 0) => {
                let float = cell.distance as i64 as f64;
                if cell.distance >> f64::MANTISSA_DIGITS > 0 && float as u64 != cell.distance {
                    self.rounded.set(Some(cell.distance));
                }
                float.to_bits()
            }
            (_, _, places) => f64::from(Decimal { units: cell.distance.into(), places }).to_bits(),
        }
    }

    pub fn require_exact(self) -> Result<()> {
        let Some(distance) = self.rounded.get() else { return Ok(()) };
        let cause = format!("a float cannot hold the distance {distance} exactly");
        Err(Error::advised(cause, "{} keeps integers", [Setting::to("unreachable", -1)]))
    }
}

/// A matrix that fits in memory, and has yet to be filled. See [`Arrays::matrix`].
pub struct MatrixPlan<'a> {
    pub(crate) window: Window<'a>,
    /// `None` in a matrix of ways.
    unreachable: Option<Unreachable>,
    element: Element,
    threads: Option<usize>,
}

impl<'a> MatrixPlan<'a> {
    /// It holds the one of `fields`, by default the distance. `admit` may refuse its bytes. It
    /// reads the table on the threads of the caller's pool.
    pub(crate) fn new(
        Arrays { table, unreachable, threads, progress }: Arrays<'a, '_>,
        fields: &[Field],
        admit: impl Fn(&Window, u64) -> Result<()>,
    ) -> Result<Self> {
        let window = table.listed_window()?;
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
        // Choosing the type may read every pair, so a hopeless matrix is refused first.
        admit(&window, window.pairs() * Element::I32.bytes())?;
        let largest = |extreme: Option<Extreme>| Element::holding(extreme.map_or(0, |it| it.value));
        let element = match unreachable {
            None => largest(window.stats(progress)?.most_ways),
            Some(Unreachable::Float(_)) => Element::F64,
            Some(Unreachable::Whole(whole)) if i32::try_from(whole).is_err() => Element::I64,
            Some(_) if has_short_routes(table)? => Element::I32,
            Some(_) => largest(window.clone().without_ways().stats(progress)?.hardest),
        };
        admit(&window, window.pairs() * element.bytes())?;
        Ok(Self { window, unreachable, element, threads })
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> [usize; 2] {
        [self.window.sources.len(), self.window.targets.len()]
    }

    /// The type of the cells.
    pub fn element(&self) -> Element {
        self.element
    }

    /// Writes the cells row by row, in the machine's byte order. Wide ones take two words each.
    pub fn fill(&self, mut words: &mut [u32], progress: &dyn Progress) -> Result<()> {
        if words.len() != self.words(&self.window) {
            return Err(Error::invalid("the array has another size than the matrix"));
        }
        let cells = (self.window.pairs() as usize / 4).clamp(MATRIX_CELLS / 16, MATRIX_CELLS);
        let tasks = (self.window.parts(cells))
            .map_while(|part| Some((words.split_off_mut(..self.words(&part))?, part)));
        let arrays =
            Arrays { table: self.window.table, unreachable: None, threads: self.threads, progress };
        arrays.each(tasks, |(words, part)| self.fill_part(&part, words))
    }

    /// The 32-bit words that the cells of `part` take.
    pub(crate) fn words(&self, part: &Window) -> usize {
        (part.pairs() * self.element.bytes() / 4) as usize
    }

    pub(crate) fn fill_part(&self, part: &Window, words: &mut [u32]) -> Result<()> {
        let Some(unreachable) = self.unreachable else {
            return self.fill_with(part, words, |cell| cell.ways);
        };
        let part = &part.clone().without_ways();
        if let Unreachable::Whole(whole) = unreachable {
            let distance =
                |cell: Cell| if cell.is_reachable() { cell.distance } else { whole as u64 };
            return self.fill_with(part, words, distance);
        }
        let distances = Distances::new(part.table, unreachable);
        self.fill_with(part, words, |cell| distances.bits(cell))?;
        distances.require_exact()
    }

    fn fill_with(
        &self,
        part: &Window,
        words: &mut [u32],
        bits: impl Fn(Cell) -> u64,
    ) -> Result<()> {
        match self.element {
            Element::I32 => part.fill(words, |cell| bits(cell) as u32),
            _ => part.fill(words.as_chunks_mut::<2>().0, |cell| bytemuck::cast(bits(cell))),
        }
    }
}

/// Whether all distances plainly fit in 32 bits: a route has fewer arcs than the graph has nodes.
fn has_short_routes(table: &Table) -> Result<bool> {
    let cost = if table.is_graph() { table.uniform_cost()? } else { None };
    Ok(cost.is_some_and(|cost| i32::try_from(cost.saturating_mul(table.max().into())).is_ok()))
}
