//! One field of a region as a NumPy matrix.

use std::io;

use crate::formats::Element;
use crate::table::Window;
use crate::{Cell, Error, Field, Progress, Result, Setting, Table};

#[derive(Clone, Copy)]
pub(crate) struct Matrix {
    field: Field,
    pub element: Element,
}

impl Matrix {
    /// The least that a cell can take.
    pub const LEAST_CELL_BYTES: u64 = 4;

    /// The one field that a matrix holds.
    pub fn field(asked: &[Field]) -> Result<Field> {
        match asked {
            [] => Ok(Field::Distance),
            [field @ (Field::Distance | Field::Ways)] => Ok(*field),
            _ => Err(Error::advised(
                "an .npy file holds one field",
                "give {} or {}",
                [Field::Distance, Field::Ways].map(|field| Setting::to("fields", field)),
            )),
        }
    }

    pub fn new(window: &Window, field: Field, progress: &dyn Progress) -> Result<Self> {
        if field == Field::Ways {
            window.table.require_counts()?;
        }
        if field == Field::Distance && window.table.decimals() > 0 {
            return Ok(Self { field, element: Element::F64 });
        }
        // A route has fewer arcs than the graph has nodes, which may settle it without reading.
        let cost = if window.table.is_graph() { window.table.uniform_cost()? } else { None };
        let longest = cost.map(|cost| cost.saturating_mul(window.table.max().into()));
        if field == Field::Distance && longest.map(Element::holding) == Some(Element::I32) {
            return Ok(Self { field, element: Element::I32 });
        }
        let stats = window.stats(progress)?;
        let largest = if field == Field::Ways { stats.most_ways } else { stats.hardest };
        Ok(Self { field, element: Element::holding(largest.map_or(0, |largest| largest.value)) })
    }

    pub fn cell_bytes(self) -> u64 {
        self.element.bytes()
    }

    pub fn header(self, window: &Window) -> io::Result<Vec<u8>> {
        self.element.header([window.sources.len() as u64, window.targets.len() as u64])
    }

    /// The 32-bit words that the cells of `part` take.
    pub fn words(self, part: &Window) -> usize {
        (part.pairs() * self.cell_bytes() / 4) as usize
    }

    /// Sets `words` to the cells of `part`, in the machine's byte order, which the header names.
    pub fn fill(self, part: &Window, words: &mut [u32]) -> Result<()> {
        let wide = bytemuck::cast::<u64, [u32; 2]>;
        let float = |cell| Self::float(part.table, cell);
        let distances = || part.clone().without_ways();
        match (self.field, self.element) {
            (Field::Ways, Element::I32) => part.fill(words, |cell| cell.ways as u32),
            (Field::Ways, _) => part.fill(words.as_chunks_mut().0, |cell| wide(cell.ways)),
            (_, Element::F64) => {
                distances().fill(words.as_chunks_mut().0, |cell| wide(float(cell).to_bits()))
            }
            (_, Element::I32) => distances().fill(words, |cell| Self::whole(cell) as u32),
            (_, _) => distances().fill(words.as_chunks_mut().0, |cell| wide(Self::whole(cell))),
        }
    }

    /// A whole distance, or for an unreachable pair all ones, which is -1 in either width.
    #[inline]
    pub fn whole(cell: Cell) -> u64 {
        if cell.is_reachable() { cell.distance } else { u64::MAX }
    }

    #[inline]
    pub fn float(table: &Table, cell: Cell) -> f64 {
        if cell.is_reachable() { table.decimal(cell.distance).into() } else { f64::INFINITY }
    }
}
