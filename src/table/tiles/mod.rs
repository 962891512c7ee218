//! Format 2: bit-packed tiles of 64 near sources by 64 near targets.
//!
//! Each side of the table puts its nodes into slots, near ones together. The side that was searched
//! from gives a tile its lanes, and the other its columns. `docs/format.md` is the specification.

mod lookup;
mod pack;
mod scan;
mod stripe;
mod tile;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub(super) use lookup::{get, get_batch};
pub(crate) use pack::pack;
pub(crate) use scan::{Group, Scan};
pub(crate) use stripe::{LaneTotals, Stripe};
pub(super) use tile::{ENTRY_LEN, tile_len};

use super::arrays::{self, SIDES};
use super::{Contents, Subject, Table};
use crate::graph::{Adjacency, Bytes, NameKind};
use crate::sheet::SIDE;
use crate::{Nodes, Result};

/// The slot of a node that is not on a side.
const NO_SLOT: u32 = u32::MAX;

/// What the header of a table of tiles says.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tiled {
    /// Whether the lanes are the targets.
    pub is_transposed: bool,
    /// Whether (N, K) and (K, N) are one pair, so that half the tiles are left out.
    pub is_mirrored: bool,
    pub decimals: u8,
    pub names: NameKind,
    pub first_name: i64,
    /// Tells one graph from another. It is 0 on the number line.
    pub fingerprint: u64,
    pub sides: [Side; 2],
    pub array_lens: [u64; arrays::COUNT],
}

/// The sources or the targets.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Side {
    /// The lowest node.
    first: u32,
    pub len: u32,
}

impl Side {
    pub fn range(self) -> Range<u32> {
        self.first..self.first + self.len
    }
}

impl Tiled {
    /// The header's part and the arrays for `contents`, whose sides have their nodes in the order
    /// of `slotted`.
    pub fn new(
        contents: &Contents,
        slotted: [&Nodes; 2],
        grid: Grid,
        is_transposed: bool,
    ) -> (Self, Vec<Vec<u8>>) {
        let mut arrays = Vec::new();
        for (listed, slotted) in contents.sides.iter().zip(slotted) {
            arrays
                .push(slotted.as_range().map_or_else(|| bytes_of(slots(slotted)), |_| Vec::new()));
            arrays.push(listed.as_range().map_or_else(|| bytes_of(listed.iter()), |_| Vec::new()));
        }
        let (mut names, mut first_name, mut fingerprint) = (NameKind::Counted, 0, 0);
        if let Subject::Network(network) = &contents.subject {
            fingerprint = network.fingerprint();
            (names, first_name) = (network.names.kind, network.names.first);
            arrays.extend(network.names.arrays.clone());
            for arcs in &network.arcs[..1 + usize::from(network.is_directed())] {
                let Adjacency { starts, heads, costs } = &**arcs;
                arrays.extend([starts, heads].map(|array| bytes_of(array.iter().copied())));
                arrays.push(costs.iter().flat_map(|cost| cost.to_le_bytes()).collect());
            }
        }
        let tiled = Self {
            is_transposed,
            is_mirrored: grid.is_mirrored,
            decimals: contents.subject.decimals(),
            names,
            first_name,
            fingerprint,
            sides: slotted.map(|nodes| Side { first: nodes.span().start, len: nodes.len() as u32 }),
            array_lens: std::array::from_fn(|index| arrays.get(index).map_or(0, Vec::len) as u64),
        };
        (tiled, arrays)
    }

    pub(super) fn is_valid(&self, nodes: u32) -> bool {
        self.sides.iter().all(|side| side.len > 0 && side.len <= nodes.saturating_sub(side.first))
            && (!self.is_mirrored || self.sides[0].len == self.sides[1].len)
    }

    /// Turns (source, target) into (lane, column), and back.
    #[inline(always)]
    pub fn orient<T>(&self, [source, target]: [T; 2]) -> [T; 2] {
        if self.is_transposed { [target, source] } else { [source, target] }
    }

    #[inline(always)]
    pub fn grid(&self) -> Grid {
        let [lanes, columns] = self.orient(self.sides).map(|side| side.len);
        Grid { lanes, columns, is_mirrored: self.is_mirrored }
    }

    #[inline(always)]
    pub(super) fn find_slot(&self, table: &Table, side: usize, node: u32) -> Result<Option<u32>> {
        let (slots, Side { first, len }) = (table.array(SIDES + 2 * side), self.sides[side]);
        let offset = node.wrapping_sub(first);
        let slot = match slots.len() / 4 {
            0 => offset,
            span if (offset as usize) < span => slots.u32(offset)?,
            _ => NO_SLOT,
        };
        Ok((slot < len).then_some(slot))
    }

    #[inline(always)]
    pub(super) fn slot(&self, table: &Table, side: usize, node: u32) -> Result<u32> {
        self.find_slot(table, side, node)?.ok_or_else(|| table.not_stored(side, node))
    }
}

/// The slot of each node from the lowest of `slotted` to the highest.
fn slots(slotted: &Nodes) -> Vec<u32> {
    let span = slotted.span();
    let mut slots = vec![NO_SLOT; span.len()];
    (0..).zip(slotted.iter()).for_each(|(slot, node)| slots[(node - span.start) as usize] = slot);
    slots
}

fn bytes_of(values: impl IntoIterator<Item = u32>) -> Vec<u8> {
    values.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// Which tiles there are. A strip is those of 64 lanes, and they lie in the file strip by strip.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    pub lanes: u32,
    pub columns: u32,
    pub is_mirrored: bool,
}

impl Grid {
    pub fn strips(self) -> u32 {
        self.lanes.div_ceil(SIDE as u32)
    }

    /// The slots of a strip's lanes.
    #[inline(always)]
    pub fn lanes_of(self, strip: u32) -> Range<u32> {
        strip * SIDE as u32..self.lanes.min((strip + 1) * SIDE as u32)
    }

    /// The number of the strip's first tile.
    #[inline(always)]
    pub fn first_tile(self, strip: u32) -> u64 {
        let strip = u64::from(strip);
        if self.is_mirrored {
            strip * (strip + 1) / 2
        } else {
            strip * u64::from(self.columns.div_ceil(SIDE as u32))
        }
    }

    pub fn tiles_in(self, strip: u32) -> u64 {
        self.first_tile(strip + 1) - self.first_tile(strip)
    }

    pub fn tile_count(self) -> u64 {
        self.first_tile(self.strips())
    }

    /// The least that a table with this grid takes.
    pub fn directory_len(self) -> u64 {
        self.tile_count() * ENTRY_LEN as u64
    }
}
