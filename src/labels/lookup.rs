//! Answers single pairs from the labels.
//!
//! An end's distance to a hub is the least, over its portals, of the route to the portal plus the
//! portal's label entry. One vector scan over the shared hubs finds the least sum of the two ends'
//! distances. Ways are then read only for the hubs at which that sum is reached.
//!
//! A lookup waits for memory three times: for the records, for the portals and for the labels. So
//! the lookups run as a software pipeline. Each stage prefetches what the next stage needs, and the
//! next stage follows a few pairs behind.

use fearless_simd::prelude::*;
use prefetch_index::prefetch_index;

use super::entries::{NO_ROUTE, best, chain};
use super::reader::{LABELS, LabelReader, PORTAL_WORDS, PORTALS, Record};
use super::shortcuts::PADDING;
use crate::cells::Cell;
use crate::cells::lanes::Vector;
use crate::error::Result;
use crate::support::lane::{Lane, bits};
use crate::support::pages::Items;
use crate::support::simd::dispatch;

/// How many pairs each stage of the pipeline follows behind the stage before it.
const STAGE_LAG: usize = 4;
/// Room for the pairs that are between the pipeline's four stages.
const RING_LEN: usize = 4 * STAGE_LAG;
const CACHE_LINE_BYTES: usize = 64;

/// The words of a label for [`PADDING`] consecutive hubs. A label is a whole number of groups.
type HubGroup<L> = [L; PADDING];

/// What the stages so far have read for a pair. Each array has the source first, and the target
/// second.
#[derive(Clone, Copy, Default)]
struct PendingPair<'a, L> {
    records: [Record; 2],
    /// How many hubs the two ends share.
    shared: usize,
    portals: [&'a [[L; PORTAL_WORDS]]; 2],
}

/// A reader's arrays as words of type `L`, for the sources and for the targets.
struct Lookups<'a, L> {
    reader: &'a LabelReader<'a>,
    portals: [Items<'a, L>; 2],
    labels: [Items<'a, HubGroup<L>>; 2],
    /// The low bits of a word, which hold its ways.
    ways_mask: L,
    /// For each group of shared hubs of the pair that was scanned last: the source's best words,
    /// the target's best words, and the sums of their distances.
    scanned: Vec<[HubGroup<L>; 3]>,
}

impl LabelReader<'_> {
    /// Sets `cells` to the answers for `pairs`. Ways saturate. Unless `wants_ways` is set, every
    /// reachable pair gets 1 way.
    pub fn look_up(
        &self,
        pairs: &[(u32, u32)],
        wants_ways: bool,
        cells: &mut [Cell],
    ) -> Result<()> {
        let wants_ways = wants_ways && self.format.has_counts;
        match self.format.is_wide {
            false => {
                dispatch!(self.level, simd => {
                    Lookups::<u32>::new(self).run(simd, pairs, wants_ways, cells)
                })
            }
            true => {
                dispatch!(self.level, simd => {
                    Lookups::<u64>::new(self).run(simd, pairs, wants_ways, cells)
                })
            }
        }
    }

    /// The best routes between two nodes of one small subtree, among those whose highest node has
    /// no label. The two nodes share `shared` hubs.
    #[cold]
    pub(super) fn through_tails(&self, records: [Record; 2], shared: usize) -> Result<Cell> {
        // The routes between one end and its unlabelled hub number `local`. The last such hub is
        // the end itself, and is not stored.
        let entry = |side: usize, local: usize| {
            let record = records[side];
            let index = record.start as usize + PORTAL_WORDS * usize::from(record.portals) + local;
            match local + 1 == usize::from(record.tail) {
                true => Ok(Cell::SOURCE),
                false => self.routes(
                    self.words(PORTALS, side, index..index + 1)?.get(0),
                    PORTALS,
                    side,
                    index,
                ),
            }
        };
        let mut locals =
            0..shared.saturating_sub(records[0].labelled_hubs()).min(records[0].tail.into());
        locals.try_fold(NO_ROUTE, |found, local| {
            Ok(best(found, chain(entry(0, local)?, entry(1, local)?)))
        })
    }
}

impl<'a, L: Lane> Lookups<'a, L>
where
    HubGroup<L>: bytemuck::Pod,
{
    #[inline(always)]
    fn new(reader: &'a LabelReader<'a>) -> Self {
        Self {
            reader,
            portals: [reader.array(PORTALS, 0).items(), reader.array(PORTALS, 1).items()],
            labels: [reader.array(LABELS, 0).items(), reader.array(LABELS, 1).items()],
            ways_mask: L::saturating_from(reader.format.escape_mark()),
            scanned: Vec::new(),
        }
    }

    #[inline(always)]
    fn run<S: Simd>(
        mut self,
        simd: S,
        pairs: &[(u32, u32)],
        wants_ways: bool,
        cells: &mut [Cell],
    ) -> Result<()> {
        // With few pairs the lag shrinks, since a lone pair has nothing to overlap with.
        let lag = STAGE_LAG.min(pairs.len() / 2);
        let mut in_flight = [PendingPair::default(); RING_LEN];
        for turn in 0..pairs.len() + 3 * lag {
            if let Some(&(n, k)) = pairs.get(turn) {
                prefetch_index(self.reader.records[0].unchecked, n as usize);
                prefetch_index(self.reader.records[1].unchecked, k as usize);
            }
            // The pairs that the later stages take on this turn. Before a stage's first pair, its
            // index wraps around to beyond all pairs.
            let [second, third, last] = [1, 2, 3].map(|stage| turn.wrapping_sub(stage * lag));
            if let Some(&pair) = pairs.get(second) {
                self.read_records(pair, &mut in_flight[second % RING_LEN])?;
            }
            if third < pairs.len() {
                self.read_portals(&mut in_flight[third % RING_LEN])?;
            }
            if last < pairs.len() {
                cells[last] = self.answer(simd, &in_flight[last % RING_LEN], wants_ways)?;
            }
        }
        Ok(())
    }

    /// The second stage: reads the records of both ends, and prefetches their portals.
    #[inline(always)]
    fn read_records(&self, (n, k): (u32, u32), pair: &mut PendingPair<L>) -> Result<()> {
        pair.records = [self.reader.record(n, 0)?, self.reader.record(k, 1)?];
        for (portals, record) in self.portals.iter().zip(&pair.records) {
            prefetch_index(portals.unchecked, record.start as usize);
            prefetch_index(
                portals.unchecked,
                record.start as usize + PORTAL_WORDS * usize::from(record.portals),
            );
        }
        pair.shared = self.reader.shared_hubs(pair.records[0], pair.records[1])?;
        Ok(())
    }

    /// The third stage: reads the portals of both ends. It checks the parts of their labels that
    /// the scan will read, and prefetches them.
    #[inline(always)]
    fn read_portals(&self, pair: &mut PendingPair<'a, L>) -> Result<()> {
        for side in 0..2 {
            let start = pair.records[side].start as usize;
            let count = usize::from(pair.records[side].portals);
            pair.portals[side] =
                self.portals[side].slice(start..start + PORTAL_WORDS * count)?.as_chunks().0;
            for &[_, label_start, depth] in pair.portals[side] {
                let first = label_start.into() as usize / PADDING;
                let hubs = pair.shared.min((depth.into() as usize).saturating_add(1));
                let groups = self.labels[side].slice(first..first + hubs.div_ceil(PADDING))?;
                for cache_line in
                    groups.as_flattened().chunks_exact(CACHE_LINE_BYTES / size_of::<L>())
                {
                    prefetch_index(cache_line, 0);
                }
            }
        }
        Ok(())
    }

    /// One group of a portal's label, or `None` if the label ends before that group.
    #[inline(always)]
    fn group(
        &self,
        side: usize,
        &[_, label_start, depth]: &[L; PORTAL_WORDS],
        group: usize,
    ) -> Option<&'a HubGroup<L>> {
        let found = self.labels[side].unchecked.get(label_start.into() as usize / PADDING + group);
        found.filter(|_| group <= depth.into() as usize / PADDING)
    }

    /// The last stage: works out the pair's answer.
    #[inline(always)]
    fn answer<S: Simd>(
        &mut self,
        simd: S,
        pair: &PendingPair<L>,
        wants_ways: bool,
    ) -> Result<Cell> {
        let (least, mut found) = (self.scan(simd, pair), NO_ROUTE);
        // A sum in which either word has no route is at least this large.
        if least < L::FULL >> usize::from(self.reader.format.ways_bits) {
            found = Cell {
                distance: least.into(),
                ways: if wants_ways { self.ways(simd, pair, least)? } else { 1 },
            };
        }
        if pair.shared > pair.records[0].labelled_hubs() {
            found = best(found, self.reader.through_tails(pair.records, pair.shared)?);
        }
        Ok(match found.distance {
            u64::MAX => Cell::UNREACHABLE,
            distance => Cell { distance, ways: if wants_ways { found.ways.max(1) } else { 1 } },
        })
    }

    /// The least distance through a shared hub that has a label. Leaves the details in `scanned`.
    #[inline(always)]
    fn scan<S: Simd>(&mut self, simd: S, pair: &PendingPair<L>) -> L {
        let shift = u32::from(self.reader.format.ways_bits);
        let lanes = Vector::<S, L>::LEN;
        let full = Vector::<S, L>::splat(simd, L::FULL);
        let groups = pair.shared.div_ceil(PADDING);
        if self.scanned.len() < groups {
            self.scanned.resize(groups, [[L::FULL; PADDING]; 3]);
        }
        let mut least = full;
        for group in 0..groups {
            // Each end's best word for each hub. The distance is in the high bits of a word and has
            // room for these sums, so words are added and compared without unpacking.
            let mut scanned = [[L::FULL; PADDING]; 3];
            for (side, best) in scanned[..2].iter_mut().enumerate() {
                for portal in pair.portals[side] {
                    let Some(words) = self.group(side, portal, group) else { continue };
                    let cost = Vector::<S, L>::splat(simd, portal[0] & !self.ways_mask);
                    for (held, words) in best.chunks_exact_mut(lanes).zip(words.chunks_exact(lanes))
                    {
                        let offer = Vector::<S, L>::from_slice(simd, words).min(!cost) + cost;
                        offer.min(Vector::<S, L>::from_slice(simd, held)).store_slice(held);
                    }
                }
            }
            // The sums of both ends' distances. The last group may go on past the shared hubs.
            let shared = L::saturating_from((pair.shared - group * PADDING) as u64);
            for first in (0..PADDING / lanes).map(|vector| vector * lanes) {
                let from =
                    Vector::<S, L>::from_slice(simd, &scanned[0][first..first + lanes]) >> shift;
                let to =
                    Vector::<S, L>::from_slice(simd, &scanned[1][first..first + lanes]) >> shift;
                let hub_indexes = Vector::<S, L>::from_fn(
                    simd,
                    #[inline(always)]
                    |lane| L::saturating_from((first + lane) as u64),
                );
                let sums = hub_indexes.simd_lt(shared).select(from.saturating_add(to), full);
                sums.store_slice(&mut scanned[2][first..first + lanes]);
                least = least.min(sums);
            }
            self.scanned[group] = scanned;
        }
        least.reduce_min()
    }

    /// The ways through the hubs that the scan has found at the distance `least`.
    #[inline(always)]
    fn ways<S: Simd>(&self, simd: S, pair: &PendingPair<L>, least: L) -> Result<u64> {
        let (lanes, mut ways) = (Vector::<S, L>::LEN, 0u64);
        // The hubs are taken 64 at a time, so that `ties` has a bit for each.
        for (stretch, groups) in
            self.scanned[..pair.shared.div_ceil(PADDING)].chunks(64 / PADDING).enumerate()
        {
            let mut ties = 0;
            for (group, [.., sums]) in groups.iter().enumerate() {
                for (vector, sums) in sums.chunks_exact(lanes).enumerate() {
                    ties |= Vector::<S, L>::from_slice(simd, sums).simd_eq(least).to_bitmask()
                        << (group * PADDING + vector * lanes);
                }
            }
            for hub in bits(ties).map(|hub| 64 * stretch + hub) {
                ways = ways.saturating_add(
                    self.ways_to_hub(pair, 0, hub)?.saturating_mul(self.ways_to_hub(pair, 1, hub)?),
                );
            }
        }
        Ok(ways)
    }

    /// The ways of the fastest routes between one end and `hub`, summed over the end's portals.
    ///
    /// The loop has no branch, and notes in `is_exact` whether its result can be trusted.
    #[inline(always)]
    fn ways_to_hub(&self, pair: &PendingPair<L>, side: usize, hub: usize) -> Result<u64> {
        let mask = self.ways_mask;
        let nearest = self.scanned[hub / PADDING][side][hub % PADDING];
        let mut ways = 0u64;
        // Only the ways of narrow words are too small to overflow a product.
        let mut is_exact = size_of::<L>() < size_of::<u64>();
        for portal in pair.portals[side] {
            let word = self
                .group(side, portal, hub / PADDING)
                .map_or(L::FULL, |group| group[hub % PADDING]);
            // Whether the route through this portal is one of the fastest.
            let is_tight = (word | mask).into().wrapping_add((portal[0] & !mask).into())
                == (nearest | mask).into();
            // A word stores its ways less one. All ones mean that the ways have escaped.
            let [to_portal, onward] = [portal[0], word].map(|word| (word & mask).into());
            ways =
                ways.wrapping_add(u64::from(is_tight) * (to_portal + 1).wrapping_mul(onward + 1));
            is_exact &= !is_tight | (to_portal.max(onward) < mask.into());
        }
        if is_exact { Ok(ways) } else { self.count_ways_to_hub(pair, side, hub) }
    }

    /// Like [`Self::ways_to_hub`], but slow and always right. It serves where ways have escaped
    /// from their words, or where their products may overflow.
    #[inline(never)]
    fn count_ways_to_hub(&self, pair: &PendingPair<L>, side: usize, hub: usize) -> Result<u64> {
        let (reader, mut found) = (self.reader, NO_ROUTE);
        for portal in reader.portals(pair.records[side], side)?.filter(|portal| hub < portal.hubs) {
            let to_portal = reader.routes(portal.word, PORTALS, side, portal.index)?;
            let index = portal.label_start + hub;
            let word = reader.words(LABELS, side, index..index + 1)?.get(0);
            found = best(found, chain(to_portal, reader.routes(word, LABELS, side, index)?));
        }
        Ok(found.ways)
    }
}
