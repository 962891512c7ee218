//! Answers pairs from labels.
//!
//! Each end's distances to the shared hubs are the least over its portals. One vector scan finds
//! the least sum, and only the hubs that reach it have their ways read. A lookup waits for memory
//! three times: for the records, the portals and the labels. Each step prefetches for the next,
//! which follows a few pairs behind.

use fearless_simd::prelude::*;
use prefetch_index::prefetch_index;

use super::entries::{NO_ROUTE, best, chain};
use super::reader::{LABELS, PORTAL_WORDS, PORTALS, Reader, Record};
use super::shortcuts::PADDING;
use crate::answer::Cell;
use crate::error::Result;
use crate::lane_rows::Vector;
use crate::support::lane::{Lane, bits};
use crate::support::pages::Items;
use crate::support::simd::dispatch;

/// How many pairs each step runs ahead of the next.
const LEAD: usize = 4;

/// The words for some consecutive hubs.
type Line<L> = [L; PADDING];

/// A pair on its way through the steps.
#[derive(Clone, Copy, Default)]
struct Pair<'a, L> {
    records: [Record; 2],
    shared: usize,
    portals: [&'a [[L; PORTAL_WORDS]]; 2],
}

/// A reader's arrays as words, for the sources and for the targets.
struct Lookups<'a, L> {
    reader: &'a Reader<'a>,
    portals: [Items<'a, L>; 2],
    labels: [Items<'a, Line<L>>; 2],
    /// The low bits of a word, which hold its ways.
    ways_mask: L,
    /// For each shared line of the pair in hand: each end's best words, and the distances through them.
    scanned: Vec<[Line<L>; 3]>,
}

impl Reader<'_> {
    /// Sets `cells` to the answers for `pairs`. Ways saturate, and are 1 unless they are wanted.
    pub fn look_up(
        &self,
        pairs: &[(u32, u32)],
        wants_ways: bool,
        cells: &mut [Cell],
    ) -> Result<()> {
        let wants_ways = wants_ways && self.packing.has_counts;
        match self.packing.is_wide {
            false => {
                dispatch!(self.level, simd => Lookups::<u32>::new(self).run(simd, pairs, wants_ways, cells))
            }
            true => {
                dispatch!(self.level, simd => Lookups::<u64>::new(self).run(simd, pairs, wants_ways, cells))
            }
        }
    }

    /// The best routes whose hub has no label, between two nodes of one small subtree.
    #[cold]
    pub(super) fn through_tails(&self, records: [Record; 2], shared: usize) -> Result<Cell> {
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
    Line<L>: bytemuck::Pod,
{
    #[inline(always)]
    fn new(reader: &'a Reader<'a>) -> Self {
        Self {
            reader,
            portals: [reader.array(PORTALS, 0).items(), reader.array(PORTALS, 1).items()],
            labels: [reader.array(LABELS, 0).items(), reader.array(LABELS, 1).items()],
            ways_mask: L::saturating_from(reader.packing.escape()),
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
        // A lone pair has nothing to overlap with.
        let (lead, mut ring) = (LEAD.min(pairs.len() / 2), [Pair::default(); 4 * LEAD]);
        for turn in 0..pairs.len() + 3 * lead {
            if let Some(&(n, k)) = pairs.get(turn) {
                prefetch_index(self.reader.records[0].unchecked, n as usize);
                prefetch_index(self.reader.records[1].unchecked, k as usize);
            }
            let [second, third, last] = [1, 2, 3].map(|step| turn.wrapping_sub(step * lead));
            if let Some(&pair) = pairs.get(second) {
                self.read_records(pair, &mut ring[second % (4 * LEAD)])?;
            }
            if third < pairs.len() {
                self.read_portals(&mut ring[third % (4 * LEAD)])?;
            }
            if last < pairs.len() {
                cells[last] = self.answer(simd, &ring[last % (4 * LEAD)], wants_ways)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn read_records(&self, (n, k): (u32, u32), pair: &mut Pair<L>) -> Result<()> {
        pair.records = [self.reader.record(n, 0)?, self.reader.record(k, 1)?];
        for (portals, record) in self.portals.iter().zip(&pair.records) {
            prefetch_index(portals.unchecked, record.start as usize);
            prefetch_index(
                portals.unchecked,
                record.start as usize + PORTAL_WORDS * usize::from(record.portals),
            );
        }
        pair.shared = self.reader.shared(pair.records[0], pair.records[1])?;
        Ok(())
    }

    /// Also checks the lines of the portals' labels that will be read, and starts to fetch them.
    #[inline(always)]
    fn read_portals(&self, pair: &mut Pair<'a, L>) -> Result<()> {
        for side in 0..2 {
            let (start, count) =
                (pair.records[side].start as usize, usize::from(pair.records[side].portals));
            pair.portals[side] =
                self.portals[side].slice(start..start + PORTAL_WORDS * count)?.as_chunks().0;
            for &[_, label, depth] in pair.portals[side] {
                let (first, hubs) = (
                    label.into() as usize / PADDING,
                    pair.shared.min((depth.into() as usize).saturating_add(1)),
                );
                let lines = self.labels[side].slice(first..first + hubs.div_ceil(PADDING))?;
                for line in lines.as_flattened().chunks_exact(64 / size_of::<L>()) {
                    prefetch_index(line, 0);
                }
            }
        }
        Ok(())
    }

    /// One line of a portal's label, unless that is shorter.
    #[inline(always)]
    fn line(
        &self,
        side: usize,
        &[_, label, depth]: &[L; PORTAL_WORDS],
        line: usize,
    ) -> Option<&'a Line<L>> {
        let found = self.labels[side].unchecked.get(label.into() as usize / PADDING + line);
        found.filter(|_| line <= depth.into() as usize / PADDING)
    }

    #[inline(always)]
    fn answer<S: Simd>(&mut self, simd: S, pair: &Pair<L>, wants_ways: bool) -> Result<Cell> {
        let (least, mut found) = (self.scan(simd, pair), NO_ROUTE);
        if least < L::FULL >> usize::from(self.reader.packing.ways_bits) {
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

    /// The least distance through a hub that has a label.
    #[inline(always)]
    fn scan<S: Simd>(&mut self, simd: S, pair: &Pair<L>) -> L {
        let (shift, lanes) = (u32::from(self.reader.packing.ways_bits), Vector::<S, L>::LEN);
        let (full, lines) = (Vector::<S, L>::splat(simd, L::FULL), pair.shared.div_ceil(PADDING));
        if self.scanned.len() < lines {
            self.scanned.resize(lines, [[L::FULL; PADDING]; 3]);
        }
        let mut least = full;
        for line in 0..lines {
            // Words have room for these sums, so they are added and compared as they are.
            let mut scanned = [[L::FULL; PADDING]; 3];
            for (side, best) in scanned[..2].iter_mut().enumerate() {
                for portal in pair.portals[side] {
                    let Some(words) = self.line(side, portal, line) else { continue };
                    let cost = Vector::<S, L>::splat(simd, portal[0] & !self.ways_mask);
                    for (held, words) in best.chunks_exact_mut(lanes).zip(words.chunks_exact(lanes))
                    {
                        let offer = Vector::<S, L>::from_slice(simd, words).min(!cost) + cost;
                        offer.min(Vector::<S, L>::from_slice(simd, held)).store_slice(held);
                    }
                }
            }
            let shared = L::saturating_from((pair.shared - line * PADDING) as u64);
            for first in (0..PADDING / lanes).map(|vector| vector * lanes) {
                let from =
                    Vector::<S, L>::from_slice(simd, &scanned[0][first..first + lanes]) >> shift;
                let to =
                    Vector::<S, L>::from_slice(simd, &scanned[1][first..first + lanes]) >> shift;
                let places = Vector::<S, L>::from_fn(
                    simd,
                    #[inline(always)]
                    |lane| L::saturating_from((first + lane) as u64),
                );
                let sums = places.simd_lt(shared).select(from.saturating_add(to), full);
                sums.store_slice(&mut scanned[2][first..first + lanes]);
                least = least.min(sums);
            }
            self.scanned[line] = scanned;
        }
        least.reduce_min()
    }

    /// The ways through the hubs that the scan has found at the distance `least`.
    #[inline(always)]
    fn ways<S: Simd>(&self, simd: S, pair: &Pair<L>, least: L) -> Result<u64> {
        let (lanes, mut ways) = (Vector::<S, L>::LEN, 0u64);
        // A bit for each of 64 hubs at a time.
        for (stretch, lines) in
            self.scanned[..pair.shared.div_ceil(PADDING)].chunks(64 / PADDING).enumerate()
        {
            let mut ties = 0;
            for (line, [.., sums]) in lines.iter().enumerate() {
                for (vector, sums) in sums.chunks_exact(lanes).enumerate() {
                    ties |= Vector::<S, L>::from_slice(simd, sums).simd_eq(least).to_bitmask()
                        << (line * PADDING + vector * lanes);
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

    #[inline(always)]
    fn ways_to_hub(&self, pair: &Pair<L>, side: usize, hub: usize) -> Result<u64> {
        let (mask, nearest) = (self.ways_mask, self.scanned[hub / PADDING][side][hub % PADDING]);
        let (mut ways, mut is_plain) = (0u64, size_of::<L>() < size_of::<u64>());
        for portal in pair.portals[side] {
            let word =
                self.line(side, portal, hub / PADDING).map_or(L::FULL, |line| line[hub % PADDING]);
            let is_tight = (word | mask).into().wrapping_add((portal[0] & !mask).into())
                == (nearest | mask).into();
            let [step, onward] = [portal[0], word].map(|word| (word & mask).into());
            ways = ways.wrapping_add(u64::from(is_tight) * (step + 1).wrapping_mul(onward + 1));
            is_plain &= !is_tight | (step.max(onward) < mask.into());
        }
        if is_plain { Ok(ways) } else { self.count_ways_to_hub(pair, side, hub) }
    }

    /// The same where ways have escaped their words, or their products may overflow.
    #[inline(never)]
    fn count_ways_to_hub(&self, pair: &Pair<L>, side: usize, hub: usize) -> Result<u64> {
        let (reader, mut found) = (self.reader, NO_ROUTE);
        for portal in reader.portals(pair.records[side], side)?.filter(|portal| hub < portal.hubs) {
            let (step, index) =
                (reader.routes(portal.word, PORTALS, side, portal.index)?, portal.label + hub);
            let word = reader.words(LABELS, side, index..index + 1)?.get(0);
            found = best(found, chain(step, reader.routes(word, LABELS, side, index)?));
        }
        Ok(found.ways)
    }
}
