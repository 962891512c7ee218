//! Reads hub labels from their arrays, which may be in memory or in a mapped file. `docs/format.md`
//! gives the bytes.
//!
//! Damage that a checksum misses must not cause a panic. So every index is checked, and every sum
//! saturates.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::Level;

use super::entries::NO_ROUTE;
use crate::cells::Cell;
use crate::error::Result;
use crate::support::pages::{Array, Items};

// The indexes of the arrays. A directed graph has `RECORDS`, `PORTALS` and `LABELS` a second time,
// for the routes into its nodes: see `of_direction`.

/// The depth at each position, and the least depths in ranges of positions.
pub(super) const MINIMA: usize = 0;
/// The ways that do not fit in their words, sorted by [`escape_key`].
pub(super) const ESCAPES: usize = 1;
/// A [`Record`] for each node.
pub(super) const RECORDS: usize = 2;
/// The words of each node's portals and tail.
pub(super) const PORTALS: usize = 3;
/// The words of the labels.
pub(super) const LABELS: usize = 4;
/// How many arrays there are.
pub(crate) const ARRAYS: usize = 8;

/// How many positions share one entry in the sparse table of least depths.
pub(super) const BLOCK: usize = 64;
/// A portal takes three words: the routes to it, the index at which its label starts, and its
/// depth.
pub(super) const PORTAL_WORDS: usize = 3;

/// The index of `array` for a direction: 0 for the routes out of a node, and 1 for the routes into
/// it.
#[inline(always)]
pub(super) fn of_direction(array: usize, direction: usize) -> usize {
    array + 3 * direction
}

/// The key under which the escaped ways of the word at `index` in `array` are listed.
pub(super) fn escape_key(array: usize, index: usize) -> u64 {
    (array as u64) << 56 | index as u64
}

/// How an entry is packed into a word: the distance in the high bits, and the ways less one in the
/// low bits. A word of all ones has no route.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WordFormat {
    /// How many nodes have records. On the number line, they include the positions above `max`.
    pub nodes: u32,
    /// Whether words have 64 bits, and not 32.
    pub is_wide: bool,
    /// How many low bits of a word hold its ways.
    pub ways_bits: u8,
    pub has_counts: bool,
    /// Whether arrays of second costs follow the [`ARRAYS`].
    pub has_second_costs: bool,
}

impl WordFormat {
    /// Gives the ways all the bits that are not needed for a sum of four distances up to
    /// `farthest`.
    pub fn new(nodes: u32, is_wide: bool, farthest: u64, has_counts: bool) -> Self {
        // No word may be all ones, which stands for no route.
        let largest_sum = farthest.saturating_mul(4).saturating_add(1);
        let spare = largest_sum.leading_zeros() - if is_wide { 0 } else { 32 };
        let ways_bits = if has_counts { spare as u8 } else { 0 };
        Self { nodes, is_wide, ways_bits, has_counts, has_second_costs: false }
    }

    /// Whether this machine can read labels with a packing that came from a file.
    pub fn is_valid(self) -> bool {
        cfg!(target_endian = "little") && usize::from(self.ways_bits) < 8 * self.word_bytes()
    }

    #[inline(always)]
    pub(super) fn word_bytes(self) -> usize {
        if self.is_wide { 8 } else { 4 }
    }

    /// The low bits of a word, all set. In a table with counts, that value says that the word's
    /// ways are among the escapes.
    #[inline(always)]
    pub(super) fn escape_mark(self) -> u64 {
        (1 << self.ways_bits) - 1
    }

    /// The word for `route`, and whether its ways have escaped.
    pub(super) fn word(self, route: Cell) -> (u64, bool) {
        match route.ways.checked_sub(1) {
            Some(extra_ways) => (
                route.distance << self.ways_bits | extra_ways.min(self.escape_mark()),
                self.has_counts && extra_ways >= self.escape_mark(),
            ),
            None => (u64::MAX, false),
        }
    }
}

/// What a lookup reads first about a node.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Record {
    /// The node's place in the preorder of the elimination tree.
    pub position: u32,
    /// The index of the node's first word in the array of portals. Its tail follows its portals.
    pub start: u32,
    /// How many ancestors the node has.
    pub depth: u16,
    /// How many portals the node has.
    pub portals: u8,
    /// How many of the node's hubs have no label, counting the node itself. It is 0 for a labelled
    /// node.
    pub tail: u8,
    /// The least depth in the node's block of positions, up to and including its own.
    pub up_to: u16,
    /// The least depth in the rest of that block.
    pub after: u16,
}

impl Record {
    /// How many words the node's portals and tail take.
    #[inline(always)]
    pub fn words(self) -> usize {
        PORTAL_WORDS * usize::from(self.portals) + usize::from(self.tail.saturating_sub(1))
    }

    /// How many of the node's hubs have a label. Those are the hubs nearest to the root.
    #[inline(always)]
    pub fn labelled_hubs(self) -> usize {
        (usize::from(self.depth) + 1).saturating_sub(self.tail.into())
    }
}

/// A labelled node through which routes leave a node, or enter it.
#[derive(Clone, Copy, Default)]
pub(super) struct Portal {
    /// The word for the routes between the node and the portal.
    pub word: u64,
    /// The index of that word in the array of portals.
    pub index: usize,
    /// The index at which the portal's label starts.
    pub label_start: usize,
    /// How many hubs that label has.
    pub hubs: usize,
}

/// A view of the arrays of a graph's labels. It owns nothing, and is cheap to make.
#[derive(Clone, Copy)]
pub(crate) struct LabelReader<'a> {
    pub(super) format: WordFormat,
    arrays: [Array<'a>; ARRAYS],
    pub(super) records: [Items<'a, Record>; 2],
    minima: Items<'a, u16>,
    pub(super) level: Level,
    is_directed: bool,
}

impl<'a> LabelReader<'a> {
    #[inline]
    pub fn new(format: WordFormat, mut arrays: [Array<'a>; ARRAYS], level: Level) -> Self {
        let is_directed = arrays[of_direction(RECORDS, 1)].len() > 0;
        if !is_directed {
            // An undirected graph stores one direction, which then serves for both.
            arrays.copy_within(RECORDS..=LABELS, of_direction(RECORDS, 1));
        }
        let records = [0, 1].map(|side| arrays[of_direction(RECORDS, side)].items());
        Self { format, arrays, records, minima: arrays[MINIMA].items(), level, is_directed }
    }

    /// The place of `node` in the preorder of the elimination tree. Nodes whose positions are close
    /// share most of their hubs.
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

    /// How many hubs two nodes share, which is the depth of their lowest common ancestor plus one.
    ///
    /// In preorder, that is the least depth after the first node's position, up to and including
    /// the second's. The records give the least depths within the two end blocks. Two overlapping
    /// entries of the sparse table cover the blocks between.
    #[inline(always)]
    pub(super) fn shared_hubs(&self, a: Record, b: Record) -> Result<usize> {
        let (a, b) = std::hint::select_unpredictable(a.position < b.position, (a, b), (b, a));
        let (first, last, minima) = (a.position as usize, b.position as usize, &self.minima);
        let least = match last / BLOCK - first / BLOCK {
            // The same block. The fold's start covers a node that is paired with itself.
            0 => minima
                .slice(first + 1..last + 1)?
                .iter()
                .fold(a.depth.saturating_add(1), |least, &it| least.min(it)),
            1 => a.after.min(b.up_to),
            apart => {
                let nodes = self.format.nodes as usize;
                let level = (apart - 1).ilog2();
                let row = nodes + nodes.div_ceil(BLOCK) * level as usize;
                let low = row + first / BLOCK + 1;
                let high = row + last / BLOCK - (1 << level);
                let between = minima.get(low)?.min(minima.get(high)?);
                a.after.min(b.up_to).min(between)
            }
        };
        Ok(least.into())
    }

    pub(super) fn is_directed(&self) -> bool {
        self.is_directed
    }

    /// How many words an array has.
    pub(super) fn word_count(&self, array: usize, side: usize) -> usize {
        self.array(array, side).len() / self.format.word_bytes()
    }

    /// The distance in `word`, or `u64::MAX` if it has no route.
    #[inline(always)]
    pub(super) fn distance(&self, word: u64) -> u64 {
        if word == u64::MAX { word } else { word >> self.format.ways_bits }
    }

    /// The words at `range` in an array, in whichever width they are stored.
    #[inline(always)]
    pub(super) fn words(
        &self,
        array: usize,
        side: usize,
        range: Range<usize>,
    ) -> Result<Words<'a>> {
        let array = self.array(array, side);
        Ok(if self.format.is_wide {
            Words::Wide(array.items().slice(range)?)
        } else {
            Words::Narrow(array.items().slice(range)?)
        })
    }

    /// The portals of the node that has `record`.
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
                // The remainder keeps sums with a damaged index from overflowing.
                let label_start = words.get(at + 1) % (1 << 48);
                let depth = words.get(at + 2) as u16;
                Portal {
                    word: words.get(at),
                    index: start + at,
                    label_start: label_start as usize,
                    hubs: usize::from(depth) + 1,
                }
            },
        ))
    }

    /// Unpacks `word`, which lies at `index` in `array`. Its place is needed to find ways that have
    /// escaped.
    #[inline(always)]
    pub(super) fn routes(
        &self,
        word: u64,
        array: usize,
        side: usize,
        index: usize,
    ) -> Result<Cell> {
        let (distance, extra_ways) =
            (word >> self.format.ways_bits, word & self.format.escape_mark());
        Ok(match word {
            u64::MAX => NO_ROUTE,
            _ if extra_ways == self.format.escape_mark() && self.format.has_counts => Cell {
                distance,
                ways: self.escaped_ways(
                    of_direction(array, side & usize::from(self.is_directed)),
                    index,
                )?,
            },
            _ => Cell { distance, ways: extra_ways + 1 },
        })
    }

    /// The ways of a word that could not hold them, by a binary search of the escapes.
    #[cold]
    fn escaped_ways(&self, array: usize, index: usize) -> Result<u64> {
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

/// Some words of an array, in the width in which they are stored.
#[derive(Clone, Copy)]
pub(super) enum Words<'a> {
    Narrow(&'a [u32]),
    Wide(&'a [u64]),
}

impl Words<'_> {
    /// The word at `index`, widened to 64 bits. A word of all ones stays all ones.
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
