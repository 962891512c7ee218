//! Checks a new table against plain searches, so that a faulty kernel cannot leave a wrong table.

use crate::cells::Cell;
use crate::error::Result;
use crate::graph::Graph;
use crate::table::verify::SearchLines;
use crate::table::{Contents, Window};

/// How many pairs of the table are read at a time.
const SLICE_PAIRS: usize = 1 << 12;

/// One row or column of a table as a plain search found it, boiled down to a checksum.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SpotCheck {
    /// The rank of the row's source or, if the search went backward, of the column's target.
    rank: u32,
    is_backward: bool,
    digest: u64,
}

impl SpotCheck {
    /// `cells` are the search's answers for the other side of the table, in order.
    pub fn new(rank: u32, is_backward: bool, cells: impl Iterator<Item = Cell>) -> Self {
        Self { rank, is_backward, digest: digest(0, cells) }
    }

    /// The check for a search from `origin`, whose `row` has a cell for every node. It fails if the
    /// ways of a pair that would be stored overflow.
    pub fn of_row(
        contents: &Contents,
        origin: u32,
        is_backward: bool,
        row: &[Cell],
    ) -> Result<Self> {
        let own_side = &contents.sides[usize::from(is_backward)];
        let other_side = &contents.sides[usize::from(!is_backward)];
        let overflows = |&node: &u32| row[node as usize].ways == Cell::TOO_MANY_WAYS;
        if let Some(far) = other_side.iter().find(overflows) {
            let pair = if is_backward { (far, origin) } else { (origin, far) };
            return Err(contents.subject.too_many_ways(pair));
        }
        let rank = own_side.iter().position(|node| node == origin).unwrap_or(0) as u32;
        Ok(Self::new(rank, is_backward, other_side.iter().map(|node| row[node as usize])))
    }

    /// Words for an answer in `window` that the search contradicts, if there is one. Second costs
    /// are not in the digest, and get a search of their own.
    pub fn mismatch_in(self, window: &Window, graph: &Graph) -> Result<Option<String>> {
        let lines = SearchLines { window, is_backward: self.is_backward };
        let (mut cells, mut place, mut stored_digest) = (Vec::new(), 0, 0u64);
        for slice in lines.line(self.rank).slices(SLICE_PAIRS) {
            cells.resize(slice.pairs() as usize, Cell::UNREACHABLE);
            let allows_overflow = false;
            slice.fill_as_stored(&mut cells, allows_overflow)?;
            stored_digest = stored_digest.wrapping_add(digest(place, cells.iter().copied()));
            place += cells.len() as u64;
        }
        if stored_digest == self.digest {
            return lines.compare_second_costs(graph, self.rank);
        }
        // The digest does not say which pair differs, so the search is made again.
        let mismatch = lines.compare_line(&mut lines.scratch(graph), self.rank)?;
        Ok(mismatch.map(|mismatch| mismatch.describe(window.table)))
    }
}

/// A weighted sum of the cells from the place `first` on, so that it can be taken slice by slice.
/// The weights are odd, so a change to any one distance or count changes it.
fn digest(first: u64, cells: impl Iterator<Item = Cell>) -> u64 {
    let term = |(place, cell): (u64, Cell)| {
        let weight = (2 * place + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (cell.distance ^ cell.ways.rotate_left(32)).wrapping_mul(weight)
    };
    (first..).zip(cells).map(term).fold(0, u64::wrapping_add)
}
