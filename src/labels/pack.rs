//! Turns filled labels into the arrays that a table stores, in words of 32 bits if those will do.

use std::sync::Arc;

use rayon::prelude::*;

use super::entries::{Entries, EntriesMut};
use super::fill::larger;
use super::portals::{Finder, Portals};
use super::reader::{
    BLOCK, ESCAPES, LABELS, MINIMA, PORTALS, Packing, RECORDS, Record, escape_key, of_direction,
};
use super::shortcuts::{MOST_PORTALS, Piece};
use super::tree::Tree;
use super::{Labeller, Labels};
use crate::answer::Cell;
use crate::error::{Error, Result};
use crate::support::huge::Huge;
use crate::support::lane::Lane;
use crate::support::pages::Pages;
use crate::support::simd::dispatch;

/// The entries that one task packs.
const CHUNK: usize = 1 << 14;

/// The labels of all of `piece`, unless they need wider words than `L`.
pub(super) fn pack<L: Lane + Sync>(labeller: Labeller, piece: &Piece) -> Result<Option<Labels>> {
    let Labeller { graph, tree, .. } = labeller;
    let (is_widest, directions) =
        (size_of::<L>() == size_of::<u64>(), 2 - usize::from(graph.is_undirected()));
    let (mut labels, mut most) = (Vec::new(), Cell::UNREACHABLE);
    for direction in 0..directions {
        let [mut distances, mut ways] = [true, graph.has_counts()]
            .map(|is_held| Huge::<L>::zeroed(usize::from(is_held) * piece.entries));
        let entries = EntriesMut { distances: &mut distances, ways: &mut ways };
        most = larger(most, labeller.fill(piece, direction, entries, Vec::new())?);
        labels.push((distances, ways));
    }
    // A route to a portal has few shortcuts, and a lookup adds up four distances.
    let farthest = most.distance.max(piece.farthest_small().saturating_mul(tree.small.into()));
    let is_exact = most.ways < L::FULL.into() || !graph.has_counts();
    // With fewer than two bits for them, most ways would escape.
    let most_distance = L::FULL.into() / if graph.has_counts() { 16 } else { 4 };
    let fits = farthest < most_distance && (piece.entries as u64) < L::FULL.into() && is_exact;
    if !is_widest && !fits {
        return Ok(None);
    }
    let packing = Packing::new(tree.len() as u32, is_widest, farthest, graph.has_counts());

    let (mut arrays, mut escapes) = (std::array::from_fn(|_| Huge::zeroed(0)), Vec::new());
    let (minima, bounds) = depth_minima(&tree.depths);
    let mut portal_ways = 1;
    for direction in 0..directions {
        let distance = |index: usize, is_other: bool| {
            let distances = &labels[(direction ^ usize::from(is_other)).min(directions - 1)].0;
            Entries { distances, ways: &[] }.get(index).distance
        };
        let portals =
            Finder { tree, packing, direction, distance: &distance }.find(piece, 0, Vec::new());
        portal_ways = portals.iter().map(|part| part.most_ways).fold(portal_ways, u64::max);
        let (records, words) =
            join::<L>(tree, &bounds, &portals, of_direction(PORTALS, direction), &mut escapes)?;
        arrays[of_direction(RECORDS, direction)] = records.into_bytes();
        arrays[of_direction(PORTALS, direction)] = words.into_bytes();
    }
    for (direction, (mut words, ways)) in labels.into_iter().enumerate() {
        let array = of_direction(LABELS, direction);
        let pack_chunk = |(chunk, words): (usize, &mut [L])| {
            let ways = ways.get(chunk * CHUNK..chunk * CHUNK + words.len()).unwrap_or_default();
            let escaped = dispatch!(labeller.level, _ => pack_in_place(packing, words, ways));
            escaped
                .into_iter()
                .map(move |at| [escape_key(array, chunk * CHUNK + at), ways[at].into()])
        };
        escapes.par_extend(words.par_chunks_mut(CHUNK).enumerate().flat_map_iter(pack_chunk));
        arrays[array] = words.into_bytes();
    }
    // An escape takes as much as four narrow words.
    if !is_widest && escapes.len() > directions * piece.entries / 8 + tree.len() {
        return Ok(None);
    }
    escapes.par_sort_unstable();
    arrays[ESCAPES] = Huge::copy_of(bytemuck::cast_slice(&escapes));
    arrays[MINIMA] = Huge::copy_of(bytemuck::cast_slice(&minima));
    // Each end reaches each of under 2^16 hubs through its portals.
    let to_hub = most.ways.max(1).saturating_mul(portal_ways).saturating_mul(MOST_PORTALS as u64);
    let may_overflow = graph.has_counts() && to_hub >= 1 << 24;
    let arrays = arrays.map(Arc::new);
    Ok(Some(Labels { packing, arrays, may_overflow, trusted: Pages::default() }))
}

/// Turns distances into words, and returns the places of those whose ways do not fit.
#[inline(always)]
fn pack_in_place<L: Lane>(packing: Packing, words: &mut [L], ways: &[L]) -> Vec<usize> {
    let (escape, one, mut most) =
        (L::saturating_from(packing.escape()), L::from(true), L::default());
    for (word, &ways) in words.iter_mut().zip(ways) {
        let spare = ways.max(one) - one;
        *word = if *word == L::FULL {
            L::FULL
        } else {
            *word << usize::from(packing.ways_bits) | spare.min(escape)
        };
        most = most.max(spare);
    }
    let candidates = if most < escape { &[] } else { ways };
    (0..candidates.len()).filter(|&at| candidates[at] > escape).collect()
}

/// The records and the words of all nodes. It adds the escapes of that `array` to `escapes`.
fn join<L: Lane>(
    tree: &Tree,
    bounds: &[[u16; 2]],
    portals: &[Portals],
    array: usize,
    escapes: &mut Vec<[u64; 2]>,
) -> Result<(Huge<Record>, Huge<L>)> {
    let len = portals.iter().map(|part| part.words.len()).sum();
    if len > u32::MAX as usize {
        return Err(Error::BadGraph("the graph has too many nodes for labels".to_owned()));
    }
    let (mut records, mut words) = (Huge::<Record>::zeroed(tree.len()), Huge::zeroed(len));
    let (mut position, mut start) = (0, 0);
    for part in portals {
        words[start..]
            .iter_mut()
            .zip(&part.words)
            .for_each(|(to, &word)| *to = L::saturating_from(word));
        escapes.extend(
            part.escapes.iter().map(|&[at, ways]| [escape_key(array, start + at as usize), ways]),
        );
        for &[portals, tail] in &part.lens {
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

/// The array in which a lookup finds the least depth between two positions; and for each position
/// the least depth in its block up to it, and after it.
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
        let below = minima.len() - blocks;
        for block in 0..blocks {
            minima.push(
                minima[below + block].min(minima[below + (block + (1 << level)).min(blocks - 1)]),
            );
        }
    }
    (minima, bounds)
}
