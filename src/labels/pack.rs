//! Fills the labels, and turns them into the arrays that a table stores.
//!
//! A *word* packs one entry: its distance in the high bits, and its ways less one in the low bits.
//! Ways that do not fit *escape* to a sorted list beside the words. Words have 32 bits if the
//! distances fit and few ways escape, and 64 bits otherwise.

use std::sync::Arc;

use rayon::prelude::*;

use super::entries::{Entries, EntriesMut};
use super::fill::larger;
use super::portals::{PortalFinder, PortalWords};
use super::reader::{
    BLOCK, ESCAPES, LABELS, MINIMA, PORTALS, RECORDS, Record, WordFormat, escape_key, of_direction,
};
use super::shortcuts::{MOST_PORTALS, Shortcuts};
use super::tree::EliminationTree;
use super::{Labeller, Labels};
use crate::cells::Cell;
use crate::error::{Error, Result};
use crate::support::huge::HugePageArray;
use crate::support::lane::Lane;
use crate::support::pages::Pages;
use crate::support::simd::dispatch;

/// How many entries one parallel task packs.
const CHUNK: usize = 1 << 14;

/// Fills and packs the labels of the whole graph. Returns `None` if they need wider words than `L`.
pub(super) fn pack<L: Lane + Sync>(
    labeller: Labeller,
    shortcuts: &Shortcuts,
) -> Result<Option<Labels>> {
    let Labeller { graph, tree, .. } = labeller;
    let is_widest = size_of::<L>() == size_of::<u64>();
    let directions = 2 - usize::from(graph.is_undirected());
    let entry_count = shortcuts.label_entries;
    // For each direction, the distances and the ways of all entries.
    let mut labels = Vec::new();
    let mut largest = Cell::UNREACHABLE;
    for direction in 0..directions {
        let [mut distances, mut ways] = [true, graph.has_counts()]
            .map(|is_held| HugePageArray::<L>::zeroed(usize::from(is_held) * entry_count));
        let entries = EntriesMut { distances: &mut distances, ways: &mut ways };
        largest = larger(largest, labeller.fill(shortcuts, direction, entries, Vec::new())?);
        labels.push((distances, ways));
    }
    // A route to a portal takes at most one shortcut for each node of a small subtree.
    let farthest_portal =
        shortcuts.longest_unlabelled_shortcut().saturating_mul(tree.small_subtree.into());
    let farthest = largest.distance.max(farthest_portal);
    let is_exact = largest.ways < L::FULL.into() || !graph.has_counts();
    // A lookup adds up four distances, which takes two spare bits. Counts need at least two more,
    // or most ways would escape.
    let most_distance = L::FULL.into() / if graph.has_counts() { 16 } else { 4 };
    let fits = farthest < most_distance && (entry_count as u64) < L::FULL.into() && is_exact;
    if !is_widest && !fits {
        return Ok(None);
    }
    let format = WordFormat::new(tree.len() as u32, is_widest, farthest, graph.has_counts());

    let mut arrays = std::array::from_fn(|_| HugePageArray::zeroed(0));
    let mut escapes: Vec<[u64; 2]> = Vec::new();
    let (minima, bounds) = depth_minima(&tree.depths);
    let mut portal_ways = 1;
    for direction in 0..directions {
        let distance = |index: usize, is_opposite: bool| {
            let distances = &labels[(direction ^ usize::from(is_opposite)).min(directions - 1)].0;
            Entries { distances, ways: &[] }.get(index).distance
        };
        let portals = PortalFinder { tree, format, direction, distance: &distance }.find(
            shortcuts,
            0,
            Vec::new(),
        );
        portal_ways = portals.iter().map(|part| part.most_ways).fold(portal_ways, u64::max);
        let (records, words) = join_portals::<L>(
            tree,
            &bounds,
            &portals,
            of_direction(PORTALS, direction),
            &mut escapes,
        )?;
        arrays[of_direction(RECORDS, direction)] = records.into_bytes();
        arrays[of_direction(PORTALS, direction)] = words.into_bytes();
    }
    for (direction, (mut words, ways)) in labels.into_iter().enumerate() {
        let array = of_direction(LABELS, direction);
        let pack_chunk = |(chunk, words): (usize, &mut [L])| {
            let ways = ways.get(chunk * CHUNK..chunk * CHUNK + words.len()).unwrap_or_default();
            let escaped = dispatch!(labeller.level, _ => pack_in_place(format, words, ways));
            escaped
                .into_iter()
                .map(move |at| [escape_key(array, chunk * CHUNK + at), ways[at].into()])
        };
        escapes.par_extend(words.par_chunks_mut(CHUNK).enumerate().flat_map_iter(pack_chunk));
        arrays[array] = words.into_bytes();
    }
    // An escape takes as much space as four narrow words. With this many escapes, wide words are
    // used instead.
    if !is_widest && escapes.len() > directions * entry_count / 8 + tree.len() {
        return Ok(None);
    }
    escapes.par_sort_unstable();
    arrays[ESCAPES] = HugePageArray::copy_of(bytemuck::cast_slice(&escapes));
    arrays[MINIMA] = HugePageArray::copy_of(bytemuck::cast_slice(&minima));
    // `to_hub` bounds the ways between one end and one hub. A pair has fewer than 2^16 hubs, so its
    // ways fit in 64 bits if both ends stay below 2^24.
    let to_hub =
        largest.ways.max(1).saturating_mul(portal_ways).saturating_mul(MOST_PORTALS as u64);
    let may_overflow = graph.has_counts() && to_hub >= 1 << 24;
    let arrays = arrays.map(Arc::new);
    Ok(Some(Labels {
        format,
        arrays,
        second_costs: Vec::new(),
        may_overflow,
        trusted: Pages::default(),
    }))
}

/// Turns the distances in `words` into words. Returns the indexes of the entries whose ways must
/// escape.
#[inline(always)]
fn pack_in_place<L: Lane>(format: WordFormat, words: &mut [L], ways: &[L]) -> Vec<usize> {
    let escape = L::saturating_from(format.escape_mark());
    let one = L::from(true);
    let mut most = L::default();
    for (word, &ways) in words.iter_mut().zip(ways) {
        let extra_ways = ways.max(one) - one;
        *word = if *word == L::FULL {
            L::FULL
        } else {
            *word << usize::from(format.ways_bits) | extra_ways.min(escape)
        };
        most = most.max(extra_ways);
    }
    // Usually nothing escapes, and the second pass is skipped.
    let candidates = if most < escape { &[] } else { ways };
    (0..candidates.len()).filter(|&at| candidates[at] > escape).collect()
}

/// Joins the parts that were found in parallel into the records and the portal words of all nodes.
///
/// `array` is the index of the array that the words will be. Their escapes are added to `escapes`.
fn join_portals<L: Lane>(
    tree: &EliminationTree,
    bounds: &[[u16; 2]],
    portals: &[PortalWords],
    array: usize,
    escapes: &mut Vec<[u64; 2]>,
) -> Result<(HugePageArray<Record>, HugePageArray<L>)> {
    let len = portals.iter().map(|part| part.words.len()).sum();
    if len > u32::MAX as usize {
        return Err(Error::BadGraph("the graph has too many nodes for labels".to_owned()));
    }
    let (mut records, mut words) =
        (HugePageArray::<Record>::zeroed(tree.len()), HugePageArray::zeroed(len));
    let (mut position, mut start) = (0, 0);
    for part in portals {
        words[start..]
            .iter_mut()
            .zip(&part.words)
            .for_each(|(to, &word)| *to = L::saturating_from(word));
        escapes.extend(
            part.escapes.iter().map(|&[at, ways]| [escape_key(array, start + at as usize), ways]),
        );
        for &[portals, tail] in &part.lengths {
            let ([up_to, after], depth) = (bounds[position], tree.depths[position]);
            let record = Record {
                position: position as u32,
                start: start as u32,
                depth,
                portals,
                tail,
                up_to,
                after,
            };
            records[tree.nodes[position] as usize] = record;
            (position, start) = (position + 1, start + record.words());
        }
    }
    Ok((records, words))
}

/// Prepares the range-minimum queries of `LabelReader::shared_hubs`. Returns two arrays:
/// - The depths, followed by a sparse table (Bender and Farach-Colton, 2000). Its row `level`
///   gives, for each block, the least depth in the 2^`level` blocks from there on.
/// - For each position, the least depth in its block up to and including the position, and the
///   least depth in its block after the position.
fn depth_minima(depths: &[u16]) -> (Vec<u16>, Vec<[u16; 2]>) {
    let (mut minima, mut bounds) = (depths.to_vec(), vec![[0; 2]; depths.len()]);
    for (depths, bounds) in depths.chunks(BLOCK).zip(bounds.chunks_mut(BLOCK)) {
        let (mut up_to, mut after) = (u16::MAX, u16::MAX);
        for (first, last) in (0..depths.len()).zip((0..depths.len()).rev()) {
            up_to = up_to.min(depths[first]);
            (bounds[first][0], bounds[last][1]) = (up_to, after);
            after = after.min(depths[last]);
        }
        minima.push(up_to);
    }
    let blocks = depths.len().div_ceil(BLOCK);
    for level in 0..blocks.ilog2() {
        let previous_row = minima.len() - blocks;
        for block in 0..blocks {
            let second_half = (block + (1 << level)).min(blocks - 1);
            minima.push(minima[previous_row + block].min(minima[previous_row + second_half]));
        }
    }
    (minima, bounds)
}
