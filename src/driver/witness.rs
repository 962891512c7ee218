//! Checks a new table against the plain searches that were made to plan it.

use super::plan::TilePlan;
use crate::cells::Cell;
use crate::cells::lanes::SIDE;
use crate::error::Result;
use crate::graph::Graph;
use crate::support::workers::map_all;
use crate::table::verify::{Lines, Mismatch};
use crate::table::{Contents, Table, Window};

/// A plain search, boiled down to a number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Witness {
    /// The rank of its source in the table or, if it went backward, of its target.
    rank: u32,
    is_backward: bool,
    digest: u64,
}

impl Witness {
    /// `cells` are its answers for the other side of the table, in order.
    pub fn new(rank: u32, is_backward: bool, cells: impl Iterator<Item = Cell>) -> Self {
        Self { rank, is_backward, digest: digest(0, cells) }
    }

    /// That of a search from `origin`, whose `row` is by node. It fails if a stored count overflows.
    pub fn of_row(
        contents: &Contents,
        origin: u32,
        is_backward: bool,
        row: &[Cell],
    ) -> Result<Self> {
        let [own, other] =
            [is_backward, !is_backward].map(|side| &contents.sides[usize::from(side)]);
        if let Some(far) = other.iter().find(|&far| row[far as usize].ways == Cell::TOO_MANY_WAYS) {
            let pair = if is_backward { (far, origin) } else { (origin, far) };
            return Err(contents.subject.too_many_ways(pair));
        }
        let rank = own.iter().position(|node| node == origin).unwrap_or(0) as u32;
        Ok(Self::new(rank, is_backward, other.iter().map(|node| row[node as usize])))
    }
}

/// A sum, so that it can be taken in pieces. A change to any one cell changes it.
fn digest(first: u64, cells: impl Iterator<Item = Cell>) -> u64 {
    let term = |(place, cell): (u64, Cell)| {
        let weight = (2 * place + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (cell.distance ^ cell.ways.rotate_left(32)).wrapping_mul(weight)
    };
    (first..).zip(cells).map(term).fold(0, u64::wrapping_add)
}

/// An answer in `window` that a witness contradicts, if there is one. Runs on the current pool.
pub(super) fn contradiction(
    window: &Window,
    graph: &Graph,
    witnesses: &[Witness],
) -> Result<Option<Mismatch>> {
    let hear = |index: u32| {
        let Witness { rank, is_backward, digest: expected } = witnesses[index as usize];
        let lines = Lines { window, is_backward };
        let (mut cells, mut place, mut found) = (Vec::new(), 0, 0u64);
        for slice in lines.line(rank).slices(1 << 12) {
            cells.resize(slice.pairs() as usize, Cell::UNREACHABLE);
            slice.fill(&mut cells, |cell| cell)?;
            found = found.wrapping_add(digest(place, cells.iter().copied()));
            place += slice.pairs();
        }
        if found == expected {
            Ok(None)
        } else {
            lines.compare_line(&mut lines.scratch(graph), rank)
        }
    };
    map_all(witnesses.len() as u32, hear).into_iter().find_map(Result::transpose).transpose()
}

/// One line of a part's last strip, unless it has none, and the witness for that window.
pub(super) fn of_part<'a>(
    table: &'a Table,
    graph: &Graph,
    TilePlan { tiles, slotted }: &TilePlan,
    part: u32,
) -> Result<Option<(Window<'a>, Witness)>> {
    let Some(strip) = tiles.strips_of(part).next_back() else { return Ok(None) };
    let (lane, columns) = (tiles.lanes_of(strip).start, tiles.tiles_in(strip) as u32 * SIDE as u32);
    let mut slots = [lane..lane + 1, 0..columns.min(tiles.columns)];
    slots.rotate_left(tiles.is_transposed.into());
    let [sources, targets] = slots;
    let window = Window::new(table, slotted[0].slice(sources), slotted[1].slice(targets))?;
    let lines = Lines { window: &window, is_backward: tiles.is_transposed };
    let ((origin, others), (mut queue, _)) = (lines.ends(&window), lines.scratch(graph));
    let row = queue.row(origin);
    let witness = Witness::new(0, lines.is_backward, others.iter().map(|it| row[it as usize]));
    Ok(Some((window, witness)))
}
