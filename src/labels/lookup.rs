//! Answers pairs from labels.
//!
//! Each end's distances to the shared hubs are the least over its portals. One vector scan finds
//! the least sum, and only the hubs that reach it have their ways read. A lookup waits for memory
//! three times: for the records, the portals and the labels. Each step prefetches for the next,
//! which follows a few pairs behind.

use fearless_simd::prelude::*;

use super::entries::{NO_ROUTE, best, chain};
use super::reader::{LABELS, PORTAL_WORDS, PORTALS, RECORDS, Reader, Record};
use super::shortcuts::PADDING;
use crate::answer::Cell;
use crate::error::Result;
use crate::lane_rows::Vector;
use crate::support::lane::{Lane, bits};
use crate::support::simd::dispatch;

/// How many pairs each step runs ahead of the next.
const LEAD: usize = 4;

/// A pair whose records have been read.
#[derive(Clone, Copy, Default)]
struct Ends {
    records: [Record; 2],
    shared: usize,
}

/// A portal whose label is on its way from memory.
#[derive(Clone, Copy)]
struct Opened<'a, L> {
    /// The word of the routes to it.
    step: L,
    /// The part of its label that may be shared, and where that starts.
    lines: &'a [[L; PADDING]],
    label: usize,
}

impl<'a> Reader<'a> {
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
                dispatch!(self.level, simd => self.look_up_with::<_, u32>(simd, pairs, wants_ways, cells))
            }
            true => {
                dispatch!(self.level, simd => self.look_up_with::<_, u64>(simd, pairs, wants_ways, cells))
            }
        }
    }

    #[inline(always)]
    fn look_up_with<S: Simd, L: Lane>(
        &self,
        simd: S,
        pairs: &[(u32, u32)],
        wants_ways: bool,
        cells: &mut [Cell],
    ) -> Result<()> {
        let (mut read, mut opened, mut sums) =
            ([Ends::default(); 4 * LEAD], Vec::with_capacity(6 * pairs.len()), Vec::new());
        let mut answered_portals = 0;
        for turn in 0..pairs.len() + 3 * LEAD {
            let pair_in =
                |step: usize| turn.checked_sub(step * LEAD).filter(|&pair| pair < pairs.len());
            if let Some(&(n, k)) = pairs.get(turn) {
                self.array(RECORDS, 0).prefetch::<Record>(n as usize);
                self.array(RECORDS, 1).prefetch::<Record>(k as usize);
            }
            if let Some(pair) = pair_in(1) {
                let records = [self.record(pairs[pair].0, 0)?, self.record(pairs[pair].1, 1)?];
                for (side, record) in records.iter().enumerate() {
                    self.array(PORTALS, side).prefetch::<L>(record.start as usize);
                    self.array(PORTALS, side).prefetch::<L>(record.start as usize + record.words());
                }
                read[pair % read.len()] =
                    Ends { records, shared: self.shared(records[0], records[1])? };
            }
            if let Some(pair) = pair_in(2) {
                self.open::<L>(&read[pair % read.len()], 0, &mut opened)?;
                self.open::<L>(&read[pair % read.len()], 1, &mut opened)?;
            }
            let Some(pair) = pair_in(3) else { continue };
            let ends = &read[pair % read.len()];
            let (from, rest) = opened[answered_portals..].split_at(ends.records[0].portals.into());
            let to = &rest[..ends.records[1].portals.into()];
            answered_portals += from.len() + to.len();
            let mut found = self.through_portals(simd, ends, [from, to], wants_ways, &mut sums)?;
            if ends.shared > ends.records[0].labelled_hubs() {
                found = best(found, self.through_tails(ends.records, ends.shared)?);
            }
            cells[pair] = match found.distance {
                u64::MAX => Cell::UNREACHABLE,
                distance => Cell { distance, ways: if wants_ways { found.ways.max(1) } else { 1 } },
            };
        }
        Ok(())
    }

    /// Reads the portals of one end, and starts to fetch their labels.
    #[inline(always)]
    fn open<L: Lane>(
        &self,
        ends: &Ends,
        side: usize,
        opened: &mut Vec<Opened<'a, L>>,
    ) -> Result<()> {
        let (start, count) =
            (ends.records[side].start as usize, usize::from(ends.records[side].portals));
        let (portals, labels) = (
            self.array(PORTALS, side).items::<L>(start..start + PORTAL_WORDS * count)?,
            self.array(LABELS, side),
        );
        for &[step, label, depth] in portals.as_chunks().0 {
            let (label, hubs) = (
                (label.into() % (1 << 48)) as usize,
                ends.shared.min(usize::from(depth.into() as u16) + 1),
            );
            let words = labels.items::<L>(label..label + hubs.next_multiple_of(PADDING))?;
            for line in words.chunks(64 / size_of::<L>()) {
                prefetch_index::prefetch_index(line, 0);
            }
            opened.push(Opened { step, lines: words.as_chunks().0, label });
        }
        Ok(())
    }

    /// The best routes whose hub has a label. `sums` is room for the distance through each hub.
    #[inline(always)]
    fn through_portals<S: Simd, L: Lane>(
        &self,
        simd: S,
        ends: &Ends,
        portals: [&[Opened<L>]; 2],
        wants_ways: bool,
        sums: &mut Vec<[L; PADDING]>,
    ) -> Result<Cell> {
        let (shift, lanes) = (u32::from(self.packing.ways_bits), Vector::<S, L>::LEN);
        let (full, ways_mask) =
            (Vector::<S, L>::splat(simd, L::FULL), L::saturating_from(self.packing.escape()));
        let mut least = full;
        sums.clear();
        for line in 0..ends.shared.div_ceil(PADDING) {
            // Words have room for these sums, so they are added and compared as they are.
            let mut nearest = [[L::FULL; PADDING]; 2];
            for (nearest, portals) in nearest.iter_mut().zip(portals) {
                for portal in portals {
                    let Some(words) = portal.lines.get(line) else { continue };
                    let cost = Vector::<S, L>::splat(simd, portal.step & !ways_mask);
                    for (held, words) in
                        nearest.chunks_exact_mut(lanes).zip(words.chunks_exact(lanes))
                    {
                        let offer = Vector::<S, L>::from_slice(simd, words).min(!cost) + cost;
                        offer.min(Vector::<S, L>::from_slice(simd, held)).store_slice(held);
                    }
                }
            }
            let (mut sum, shared) =
                ([L::FULL; PADDING], L::saturating_from((ends.shared - line * PADDING) as u64));
            for first in (0..PADDING / lanes).map(|vector| vector * lanes) {
                let from =
                    Vector::<S, L>::from_slice(simd, &nearest[0][first..first + lanes]) >> shift;
                let to =
                    Vector::<S, L>::from_slice(simd, &nearest[1][first..first + lanes]) >> shift;
                let places = Vector::<S, L>::from_fn(
                    simd,
                    #[inline(always)]
                    |lane| L::saturating_from((first + lane) as u64),
                );
                let both = places.simd_lt(shared).select(from.saturating_add(to), full);
                both.store_slice(&mut sum[first..first + lanes]);
                least = least.min(both);
            }
            sums.push(sum);
        }
        let least = least.reduce_min();
        if least >= L::FULL >> shift as usize {
            return Ok(NO_ROUTE);
        }
        let mut ways = 0u64;
        // A bit for each of 64 hubs at a time.
        for (stretch, sums) in sums.chunks(64 / PADDING).enumerate().take_while(|_| wants_ways) {
            let mut ties = 0;
            for (vector, sums) in sums.as_flattened().chunks_exact(lanes).enumerate() {
                ties |= Vector::<S, L>::from_slice(simd, sums).simd_eq(least).to_bitmask()
                    << (vector * lanes);
            }
            for hub in bits(ties) {
                let from = self.routes_to_hub(ends, 0, portals[0], 64 * stretch + hub)?;
                let to = self.routes_to_hub(ends, 1, portals[1], 64 * stretch + hub)?;
                ways = ways.saturating_add(chain(from, to).ways);
            }
        }
        Ok(Cell { distance: least.into(), ways })
    }

    #[inline(always)]
    fn routes_to_hub<L: Lane>(
        &self,
        ends: &Ends,
        side: usize,
        portals: &[Opened<L>],
        hub: usize,
    ) -> Result<Cell> {
        let (mut found, mut index) = (NO_ROUTE, ends.records[side].start as usize);
        for portal in portals {
            if let Some(&word) =
                portal.lines.as_flattened().get(hub).filter(|&&word| word != L::FULL)
            {
                let step = self.routes(portal.step.into(), PORTALS, side, index)?;
                found = best(
                    found,
                    chain(step, self.routes(word.into(), LABELS, side, portal.label + hub)?),
                );
            }
            index += PORTAL_WORDS;
        }
        Ok(found)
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
