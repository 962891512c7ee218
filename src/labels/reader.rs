//! Reads labels from their arrays, in memory or in a file. Damage that a checksum misses must not
//! panic, so every index is checked and every sum saturates.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::Level;

use super::entries::NO_ROUTE;
use crate::answer::Cell;
use crate::error::Result;
use crate::support::pages::{Array, Items};

/// The arrays. The last three come again for the routes into the nodes of a directed graph.
pub(super) const MINIMA: usize = 0;
pub(super) const ESCAPES: usize = 1;
pub(super) const RECORDS: usize = 2;
pub(super) const PORTALS: usize = 3;
pub(super) const LABELS: usize = 4;
pub(crate) const ARRAYS: usize = 8;

/// The positions that share one entry in the table of least depths.
pub(super) const BLOCK: usize = 64;
/// A portal is its routes, where its label starts, and its depth.
pub(super) const PORTAL_WORDS: usize = 3;

/// `direction` is 0 for the routes out of a node, and 1 for those into it.
#[inline(always)]
pub(super) fn of_direction(array: usize, direction: usize) -> usize {
    array + 3 * direction
}

pub(super) fn escape_key(array: usize, index: usize) -> u64 {
    (array as u64) << 56 | index as u64
}

/// How routes are packed into words: the distance above the ways less one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Packing {
    /// The nodes that have records. On the number line they reach above `max`.
    pub nodes: u32,
    /// Whether words have 64 bits, and not 32.
    pub is_wide: bool,
    pub ways_bits: u8,
    pub has_counts: bool,
}

impl Packing {
    /// The ways get all the bits that a sum of four distances up to `farthest` leaves.
    pub fn new(nodes: u32, is_wide: bool, farthest: u64, has_counts: bool) -> Self {
        // No word may be all ones, which stands for no route.
        let spare = farthest.saturating_mul(4).saturating_add(1).leading_zeros()
            - if is_wide { 0 } else { 32 };
        Self { nodes, is_wide, ways_bits: if has_counts { spare as u8 } else { 0 }, has_counts }
    }

    pub fn is_valid(self) -> bool {
        cfg!(target_endian = "little") && usize::from(self.ways_bits) < 8 * self.word_bytes()
    }

    #[inline(always)]
    pub(super) fn word_bytes(self) -> usize {
        if self.is_wide { 8 } else { 4 }
    }

    /// In place of ways, it says that they are among the escapes.
    #[inline(always)]
    pub(super) fn escape(self) -> u64 {
        (1 << self.ways_bits) - 1
    }

    /// The word for `route`, and whether its ways have escaped.
    pub(super) fn word(self, route: Cell) -> (u64, bool) {
        match route.ways.checked_sub(1) {
            Some(spare) => (
                route.distance << self.ways_bits | spare.min(self.escape()),
                self.has_counts && spare >= self.escape(),
            ),
            None => (u64::MAX, false),
        }
    }
}

/// What a lookup first reads of a node.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Record {
    pub position: u32,
    /// Where its portals start, which its tail follows.
    pub start: u32,
    pub depth: u16,
    pub portals: u8,
    /// How many of its hubs have no label, with itself.
    pub tail: u8,
    /// The least depth in its block up to it, and after it.
    pub up_to: u16,
    pub after: u16,
}

impl Record {
    #[inline(always)]
    pub fn words(self) -> usize {
        PORTAL_WORDS * usize::from(self.portals) + usize::from(self.tail.saturating_sub(1))
    }

    /// How many of its hubs have a label.
    #[inline(always)]
    pub fn labelled_hubs(self) -> usize {
        (usize::from(self.depth) + 1).saturating_sub(self.tail.into())
    }
}

/// A labelled node through which routes leave a node, or enter it.
#[derive(Clone, Copy, Default)]
pub(super) struct Portal {
    /// The word of its routes, and the index of that.
    pub word: u64,
    pub index: usize,
    /// Where its label starts, and the hubs in that.
    pub label: usize,
    pub hubs: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub(super) packing: Packing,
    arrays: [Array<'a>; ARRAYS],
    pub(super) records: [Items<'a, Record>; 2],
    minima: Items<'a, u16>,
    pub(super) level: Level,
    is_directed: bool,
}

impl<'a> Reader<'a> {
    #[inline]
    pub fn new(packing: Packing, mut arrays: [Array<'a>; ARRAYS], level: Level) -> Self {
        let is_directed = arrays[of_direction(RECORDS, 1)].len() > 0;
        if !is_directed {
            arrays.copy_within(RECORDS..=LABELS, of_direction(RECORDS, 1));
        }
        let records = [0, 1].map(|side| arrays[of_direction(RECORDS, side)].items());
        Self { packing, arrays, records, minima: arrays[MINIMA].items(), level, is_directed }
    }

    /// Nodes whose positions are near share most of their hubs.
    pub fn position(&self, node: u32) -> Result<u32> {
        self.record(node, 0).map(|record| record.position)
    }

    /// The array for the sources if `side` is 0, and for the targets if it is 1.
    #[inline(always)]
    pub(super) fn array(&self, array: usize, side: usize) -> &Array<'a> {
        &self.arrays[of_direction(array, side % 2)]
    }

    #[inline(always)]
    pub(super) fn record(&self, node: u32, side: usize) -> Result<Record> {
        self.records[side % 2].get(node as usize)
    }

    pub(super) fn records_of(&self, side: usize, nodes: &[u32]) -> Result<Vec<Record>> {
        nodes.iter().map(|&node| self.record(node, side)).collect()
    }

    /// The number of hubs that two nodes share: the least depth after the one, up to the other.
    #[inline(always)]
    pub(super) fn shared(&self, a: Record, b: Record) -> Result<usize> {
        let (a, b) = std::hint::select_unpredictable(a.position < b.position, (a, b), (b, a));
        let (first, last, minima) = (a.position as usize, b.position as usize, &self.minima);
        let least = match last / BLOCK - first / BLOCK {
            0 => minima
                .slice(first + 1..last + 1)?
                .iter()
                .fold(a.depth.saturating_add(1), |least, &it| least.min(it)),
            1 => a.after.min(b.up_to),
            apart => {
                let (nodes, level) = (self.packing.nodes as usize, (apart - 1).ilog2());
                let row = nodes + nodes.div_ceil(BLOCK) * level as usize;
                let (low, high) = (row + first / BLOCK + 1, row + last / BLOCK - (1 << level));
                let between = minima.get(low)?.min(minima.get(high)?);
                a.after.min(b.up_to).min(between)
            }
        };
        Ok(least.into())
    }

    /// Some words of an array, each as 64 bits.
    #[inline(always)]
    pub(super) fn words(
        &self,
        array: usize,
        side: usize,
        range: Range<usize>,
    ) -> Result<Words<'a>> {
        let array = self.array(array, side);
        Ok(if self.packing.is_wide {
            Words::Wide(array.items().slice(range)?)
        } else {
            Words::Narrow(array.items().slice(range)?)
        })
    }

    #[inline(always)]
    pub(super) fn portals(
        &self,
        record: Record,
        side: usize,
    ) -> Result<impl Iterator<Item = Portal> + use<'a>> {
        let (start, count) = (record.start as usize, usize::from(record.portals));
        let words = self.words(PORTALS, side, start..start + PORTAL_WORDS * count)?;
        Ok((0..count).map(
            #[inline(always)]
            move |portal| {
                let at = PORTAL_WORDS * portal;
                let (label, depth) = (words.get(at + 1) % (1 << 48), words.get(at + 2) as u16);
                Portal {
                    word: words.get(at),
                    index: start + at,
                    label: label as usize,
                    hubs: usize::from(depth) + 1,
                }
            },
        ))
    }

    /// The routes of the word at `index` in `array`.
    #[inline(always)]
    pub(super) fn routes(
        &self,
        word: u64,
        array: usize,
        side: usize,
        index: usize,
    ) -> Result<Cell> {
        let (distance, spare) = (word >> self.packing.ways_bits, word & self.packing.escape());
        Ok(match word {
            u64::MAX => NO_ROUTE,
            _ if spare == self.packing.escape() && self.packing.has_counts => Cell {
                distance,
                ways: self
                    .escaped(of_direction(array, side & usize::from(self.is_directed)), index)?,
            },
            _ => Cell { distance, ways: spare + 1 },
        })
    }

    #[cold]
    fn escaped(&self, array: usize, index: usize) -> Result<u64> {
        let (escapes, wanted) = (self.arrays[ESCAPES], escape_key(array, index));
        let (mut low, mut high) = (0, escapes.len() / size_of::<[u64; 2]>());
        while low < high {
            let middle = low.midpoint(high);
            match escapes.items::<[u64; 2]>().get(middle)? {
                [key, ways] if key == wanted => return Ok(ways),
                [key, _] if key < wanted => low = middle + 1,
                _ => high = middle,
            }
        }
        Err(escapes.damaged("lacks a count"))
    }
}

#[derive(Clone, Copy)]
pub(super) enum Words<'a> {
    Narrow(&'a [u32]),
    Wide(&'a [u64]),
}

impl Words<'_> {
    /// A word of all ones stays that.
    #[inline(always)]
    pub fn get(self, index: usize) -> u64 {
        match self {
            Self::Narrow(words) => {
                if words[index] == u32::MAX {
                    u64::MAX
                } else {
                    words[index].into()
                }
            }
            Self::Wide(words) => words[index],
        }
    }
}
