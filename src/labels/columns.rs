//! Answers a block of pairs from labels: up to 64 nodes in lanes, against any number of others.
//!
//! The lanes' labels are spread out once, a row for each hub. A labelled node's column is then the
//! merge of the rows that it shares, and any other node's the merge of its portals' columns. Taken
//! in preorder, most nodes find those already made, so a pair costs a fraction of a vector step.

use fearless_simd::prelude::*;
use prefetch_index::prefetch_index;

use super::entries::{Entries, EntryVec, chain};
use super::reader::{LABELS, PORTALS, Portal, Reader, Record};
use super::rivals::Rivals;
use super::shortcuts::PADDING;
use crate::error::Result;
use crate::lane_rows::SIDE;
use crate::support::lane::Lane;
use crate::support::simd::dispatch;

/// How many columns ahead memory is prefetched.
const LEAD: usize = 16;

/// A column's distances and ways, a lane each. No route is a distance of `u64::MAX`, and ways that
/// are not wanted are empty. They saturate.
pub(crate) type Visit<'a> = dyn FnMut(usize, &[u64], &[u64]) -> Result<()> + 'a;

/// The lanes of a block.
struct Lanes {
    side: usize,
    records: Vec<Record>,
    /// The hubs that each shares with the one before it, and those that they all share.
    links: Vec<usize>,
    common: usize,
}

/// Where a column's node stands among the lanes.
#[derive(Clone, Copy)]
struct Place {
    record: Record,
    /// The lanes before it, and the hubs that it shares with the nearest before and after.
    before: usize,
    shared: [usize; 2],
}

impl Reader<'_> {
    /// Visits the column of each of `nodes`, by its index, unless it shares no hub with any lane.
    /// `lanes` are nodes of `side`, by rising position.
    pub fn columns(
        &self,
        (side, lanes): (usize, &[u32]),
        nodes: &[u32],
        wants_ways: bool,
        visit: &mut Visit,
    ) -> Result<()> {
        let records = self.records_of(side, lanes)?;
        let links = records.windows(2).map(|two| self.shared(two[0], two[1]));
        let links: Vec<usize> = [Ok(usize::MAX)].into_iter().chain(links).collect::<Result<_>>()?;
        let lanes =
            Lanes { side, records, common: links.iter().copied().min().unwrap_or(0), links };
        let mut places = Vec::with_capacity(nodes.len());
        for (index, &node) in nodes.iter().enumerate() {
            let later = nodes.get(index + LEAD).unwrap_or(&node);
            prefetch_index(self.records[1 - side].unchecked, *later as usize);
            places.push(self.place(&lanes, node)?);
        }
        let counts = wants_ways && self.packing.has_counts;
        let done = if self.packing.is_wide {
            0
        } else {
            self.columns_in::<u32>(&lanes, &places, counts, visit)?
        };
        let rest = &mut |index: usize, distances: &[u64], ways: &[u64]| {
            visit(done + index, distances, ways)
        };
        self.columns_in::<u64>(&lanes, &places[done..], counts, rest).map(drop)
    }

    /// Returns how many columns it got through before their ways outgrew `L`.
    fn columns_in<L: Lane>(
        &self,
        lanes: &Lanes,
        places: &[Place],
        counts: bool,
        visit: &mut Visit,
    ) -> Result<usize> {
        let hubs = places.iter().flat_map(|place| place.shared).max().unwrap_or(0);
        let rows = self.spread::<L>(lanes, hubs, counts)?;
        dispatch!(self.level, simd => self.merge_columns(simd, lanes, &rows, places, counts, visit))
    }

    #[inline(always)]
    fn place(&self, lanes: &Lanes, node: u32) -> Result<Place> {
        let record = self.record(node, 1 - lanes.side)?;
        let before = lanes.records.partition_point(|lane| lane.position < record.position);
        let mut shared = [0; 2];
        for (shared, lane) in shared.iter_mut().zip([before.wrapping_sub(1), before]) {
            if let Some(&lane) = lanes.records.get(lane) {
                *shared = self.shared(lane, record)?;
            }
        }
        Ok(Place { record, before, shared })
    }

    /// The lanes' routes to their first `hubs` hubs that have labels, a row for each.
    fn spread<L: Lane>(&self, lanes: &Lanes, hubs: usize, counts: bool) -> Result<EntryVec<L>> {
        let (side, width) = (lanes.side, lanes.records.len());
        let mut rows = EntryVec::new(hubs * width, counts);
        for (lane, &record) in lanes.records.iter().enumerate() {
            for portal in self.portals(record, side)? {
                let step = self.routes(portal.word, PORTALS, side, portal.index)?;
                let hubs = portal.hubs.min(hubs);
                let words = self.words(LABELS, side, portal.label..portal.label + hubs)?;
                for hub in 0..hubs {
                    let onward = self.routes(words.get(hub), LABELS, side, portal.label + hub)?;
                    rows.offer(hub * width + lane, chain(step, onward));
                }
            }
        }
        Ok(rows)
    }

    #[inline(always)]
    fn merge_columns<S: Simd, L: Lane>(
        &self,
        simd: S,
        lanes: &Lanes,
        rows: &EntryVec<L>,
        places: &[Place],
        counts: bool,
        visit: &mut Visit,
    ) -> Result<usize> {
        let (side, width) = (1 - lanes.side, lanes.records.len());
        let labels = self.array(LABELS, side).items::<u8>().unchecked;
        // The columns of the labelled nodes that were last met at each depth, and their labels' starts.
        let (mut made, mut made_for) = (EntryVec::new(0, counts), Vec::new());
        let mut rivals = Rivals::new(rows, width, lanes.common);
        let (mut column, mut wide) = (EntryVec::new(width, counts), [[0; SIDE]; 2]);
        for (index, place) in places.iter().enumerate().filter(|(_, place)| place.shared != [0, 0])
        {
            if let Some(later) = places.get(index + LEAD).filter(|later| later.record.tail == 0) {
                for Portal { label, .. } in self.portals(later.record, side)? {
                    let hubs = (0..later.shared[0].max(later.shared[1])).step_by(PADDING);
                    hubs.for_each(|hub| {
                        prefetch_index(labels, (label + hub) * self.packing.word_bytes())
                    });
                }
            }
            column.slice_mut(0..width).clear();
            for portal in self.portals(place.record, side)? {
                let own = (portal.hubs - 1) * width..portal.hubs * width;
                made.grow(own.end);
                made_for.resize(made_for.len().max(portal.hubs), usize::MAX);
                if std::mem::replace(&mut made_for[portal.hubs - 1], portal.label) != portal.label {
                    self.merge_label(simd, lanes, &mut rivals, place, portal, &mut made)?;
                }
                let step = self.routes(portal.word, PORTALS, side, portal.index)?;
                column.slice_mut(0..width).merge(simd, made.slice(own), step);
            }
            if place.shared[0].max(place.shared[1]) > place.record.labelled_hubs() {
                self.add_tails(lanes, place.record, &mut column)?;
            }
            let Entries { distances, ways } = column.slice(0..width);
            if size_of::<L>() < size_of::<u64>() && ways.contains(&L::FULL) {
                return Ok(index);
            }
            for (wide, narrow) in wide.iter_mut().zip([distances, ways]) {
                wide.iter_mut().zip(narrow).for_each(|(wide, &it)| {
                    *wide = if it == L::FULL { u64::MAX } else { it.into() }
                });
            }
            visit(index, &wide[0][..width], &wide[1][..ways.len()])?;
        }
        Ok(places.len())
    }

    /// Makes the column of a portal of the node at `place`.
    #[inline(always)]
    fn merge_label<S: Simd, L: Lane>(
        &self,
        simd: S,
        lanes: &Lanes,
        rivals: &mut Rivals<L>,
        place: &Place,
        portal: Portal,
        made: &mut EntryVec<L>,
    ) -> Result<()> {
        let (width, side) = (lanes.records.len(), 1 - lanes.side);
        let (own, hubs) =
            ((portal.hubs - 1) * width, place.shared[0].max(place.shared[1]).min(portal.hubs));
        let words = self.words(LABELS, side, portal.label..portal.label + hubs)?;
        made.slice_mut(own..own + width).clear();
        // The lanes that share a hub stand together around the node, and are more for a higher one.
        let (mut first, mut end) = (place.before, place.before);
        let rows = rivals.rows;
        for &hub in rivals.of(simd, words, self.packing.ways_bits).iter().rev() {
            if hub < lanes.common {
                (first, end) = (0, width);
            }
            while first > 0
                && hub < if first == place.before { place.shared[0] } else { lanes.links[first] }
            {
                first -= 1;
            }
            while end < width
                && hub < if end == place.before { place.shared[1] } else { lanes.links[end] }
            {
                end += 1;
            }
            let step = self.routes(words.get(hub), LABELS, side, portal.label + hub)?;
            made.slice_mut(own + first..own + end).merge(
                simd,
                rows.slice(hub * width + first..hub * width + end),
                step,
            );
        }
        Ok(())
    }

    /// Adds the routes that stay within the small subtree of `record`.
    #[cold]
    fn add_tails<L: Lane>(
        &self,
        lanes: &Lanes,
        record: Record,
        column: &mut EntryVec<L>,
    ) -> Result<()> {
        for (lane, &other) in lanes.records.iter().enumerate() {
            if other.position.abs_diff(record.position) <= u8::MAX.into() {
                let ends = if lanes.side == 0 { [other, record] } else { [record, other] };
                column.offer(lane, self.through_tails(ends, self.shared(other, record)?)?);
            }
        }
        Ok(())
    }
}
