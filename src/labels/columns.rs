//! Answers a block of pairs from the labels: up to 64 nodes of one side, each in a lane, against
//! any number of nodes of the other side, each of which gives a column.
//!
//! First the labels of the lanes are spread out into a matrix, with a row for each hub. The column
//! of a labelled node is then the merge of the rows of the hubs that it shares with the lanes, each
//! raised by the node's label entry. The column of any other node is the merge of its portals'
//! columns.
//!
//! The column made last at each depth is kept. When the nodes come in preorder, most of them find
//! their portals' columns already made. A pair then costs a fraction of one vector step.

use fearless_simd::prelude::*;
use prefetch_index::prefetch_index;

use super::entries::{Entries, EntryVec, chain};
use super::hub_filter::HubFilter;
use super::reader::{LABELS, LabelReader, PORTALS, Portal, Record};
use super::shortcuts::PADDING;
use crate::cells::lanes::SIDE;
use crate::error::Result;
use crate::support::lane::Lane;
use crate::support::simd::dispatch;

/// How many columns ahead memory is prefetched.
const PREFETCH_AHEAD: usize = 16;

/// Takes the index of a column, its distances and its ways, with one element for each lane.
///
/// A lane without a route has the distance `u64::MAX`. The ways saturate, and are empty if they are
/// not wanted.
pub(crate) type Visit<'a> = dyn FnMut(usize, &[u64], &[u64]) -> Result<()> + 'a;

/// The nodes in the lanes of a block, by rising position.
struct LaneNodes {
    side: usize,
    records: Vec<Record>,
    /// How many hubs each lane shares with the lane before it. The first lane has `usize::MAX`.
    shared_with_previous: Vec<usize>,
    /// How many hubs all the lanes share.
    common_hubs: usize,
}

/// The node of a column, and where its position lies among those of the lanes.
#[derive(Clone, Copy)]
struct ColumnNode {
    record: Record,
    /// How many lanes have a lower position.
    lanes_before: usize,
    /// How many hubs the node shares with the nearest lane before it, and with the nearest lane
    /// after it. No other lane shares more.
    shared: [usize; 2],
}

impl ColumnNode {
    /// The most hubs that the node shares with any lane.
    #[inline(always)]
    fn most_shared(&self) -> usize {
        self.shared[0].max(self.shared[1])
    }
}

impl LabelReader<'_> {
    /// Calls `visit` with the column of each of `nodes`, and with that node's index in `nodes`. A
    /// node that shares no hub with any lane has no routes, and is skipped.
    ///
    /// `lanes` are nodes of `side`, by rising position. `nodes` belong to the other side.
    pub fn columns(
        &self,
        (side, lanes): (usize, &[u32]),
        nodes: &[u32],
        wants_ways: bool,
        visit: &mut Visit,
    ) -> Result<()> {
        let records = self.records_of(side, lanes)?;
        let between_lanes = records.windows(2).map(|pair| self.shared_hubs(pair[0], pair[1]));
        let shared_with_previous: Vec<usize> =
            [Ok(usize::MAX)].into_iter().chain(between_lanes).collect::<Result<_>>()?;
        let common_hubs = shared_with_previous.iter().copied().min().unwrap_or(0);
        let lanes = LaneNodes { side, records, shared_with_previous, common_hubs };
        let mut column_nodes = Vec::with_capacity(nodes.len());
        for (index, &node) in nodes.iter().enumerate() {
            let later = nodes.get(index + PREFETCH_AHEAD).unwrap_or(&node);
            prefetch_index(self.records[1 - side].unchecked, *later as usize);
            column_nodes.push(self.locate(&lanes, node)?);
        }
        let counts = wants_ways && self.format.has_counts;
        // Lanes of 32 bits do as many columns as they can, and lanes of 64 bits do the rest.
        let done = if self.format.is_wide {
            0
        } else {
            self.columns_in::<u32>(&lanes, &column_nodes, counts, visit)?
        };
        let rest = &mut |index: usize, distances: &[u64], ways: &[u64]| {
            visit(done + index, distances, ways)
        };
        self.columns_in::<u64>(&lanes, &column_nodes[done..], counts, rest).map(drop)
    }

    /// Visits the columns, working in lanes of type `L`. Returns how many columns were done before
    /// the ways of one outgrew `L`.
    fn columns_in<L: Lane>(
        &self,
        lanes: &LaneNodes,
        column_nodes: &[ColumnNode],
        counts: bool,
        visit: &mut Visit,
    ) -> Result<usize> {
        let hubs = column_nodes.iter().flat_map(|node| node.shared).max().unwrap_or(0);
        let rows = self.spread_labels::<L>(lanes, hubs, counts)?;
        dispatch!(self.level, simd => {
            self.merge_columns(simd, lanes, &rows, column_nodes, counts, visit)
        })
    }

    /// Finds where `node` lies among the lanes.
    #[inline(always)]
    fn locate(&self, lanes: &LaneNodes, node: u32) -> Result<ColumnNode> {
        let record = self.record(node, 1 - lanes.side)?;
        let lanes_before = lanes.records.partition_point(|lane| lane.position < record.position);
        let mut shared = [0; 2];
        for (shared, lane) in shared.iter_mut().zip([lanes_before.wrapping_sub(1), lanes_before]) {
            if let Some(&lane) = lanes.records.get(lane) {
                *shared = self.shared_hubs(lane, record)?;
            }
        }
        Ok(ColumnNode { record, lanes_before, shared })
    }

    /// The matrix of the lanes' routes through their portals to their first `hubs` hubs. It has a
    /// row for each hub, with an entry for each lane.
    fn spread_labels<L: Lane>(
        &self,
        lanes: &LaneNodes,
        hubs: usize,
        counts: bool,
    ) -> Result<EntryVec<L>> {
        let (side, width) = (lanes.side, lanes.records.len());
        let mut rows = EntryVec::new(hubs * width, counts);
        for (lane, &record) in lanes.records.iter().enumerate() {
            for portal in self.portals(record, side)? {
                let to_portal = self.routes(portal.word, PORTALS, side, portal.index)?;
                let (hubs, start) = (portal.hubs.min(hubs), portal.label_start);
                let words = self.words(LABELS, side, start..start + hubs)?;
                for hub in 0..hubs {
                    let onward = self.routes(words.get(hub), LABELS, side, start + hub)?;
                    rows.offer(hub * width + lane, chain(to_portal, onward));
                }
            }
        }
        Ok(rows)
    }

    /// Makes and visits the columns from the matrix `rows`. Returns what [`Self::columns_in`] does.
    #[inline(always)]
    fn merge_columns<S: Simd, L: Lane>(
        &self,
        simd: S,
        lanes: &LaneNodes,
        rows: &EntryVec<L>,
        column_nodes: &[ColumnNode],
        counts: bool,
        visit: &mut Visit,
    ) -> Result<usize> {
        let (side, width) = (1 - lanes.side, lanes.records.len());
        let labels = self.array(LABELS, side).items::<u8>().unchecked;
        // For each depth, the column of the portal that was met there last, and where that portal's
        // label starts, which identifies the portal.
        let mut portal_columns = EntryVec::new(0, counts);
        let mut cached_label_starts: Vec<usize> = Vec::new();
        let mut hub_filter = HubFilter::new(rows, width, lanes.common_hubs);
        let mut column = EntryVec::new(width, counts);
        // The column's distances and ways in 64 bits, as `visit` takes them.
        let mut wide = [[0; SIDE]; 2];
        for (index, column_node) in
            column_nodes.iter().enumerate().filter(|(_, node)| node.shared != [0, 0])
        {
            if let Some(later) =
                column_nodes.get(index + PREFETCH_AHEAD).filter(|later| later.record.tail == 0)
            {
                for Portal { label_start, .. } in self.portals(later.record, side)? {
                    let hubs = (0..later.most_shared()).step_by(PADDING);
                    hubs.for_each(|hub| {
                        prefetch_index(labels, (label_start + hub) * self.format.word_bytes())
                    });
                }
            }
            column.slice_mut(0..width).clear();
            for portal in self.portals(column_node.record, side)? {
                let own = (portal.hubs - 1) * width..portal.hubs * width;
                portal_columns.grow(own.end);
                cached_label_starts.resize(cached_label_starts.len().max(portal.hubs), usize::MAX);
                let cached_start = std::mem::replace(
                    &mut cached_label_starts[portal.hubs - 1],
                    portal.label_start,
                );
                if cached_start != portal.label_start {
                    self.merge_label(
                        simd,
                        lanes,
                        &mut hub_filter,
                        column_node,
                        portal,
                        &mut portal_columns,
                    )?;
                }
                let to_portal = self.routes(portal.word, PORTALS, side, portal.index)?;
                column.slice_mut(0..width).merge(simd, portal_columns.slice(own), to_portal);
            }
            if column_node.most_shared() > column_node.record.labelled_hubs() {
                self.add_tails(lanes, column_node.record, &mut column)?;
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
        Ok(column_nodes.len())
    }

    /// Makes the column of `portal`, which is a portal of `column_node`, at its depth in
    /// `portal_columns`.
    #[inline(always)]
    fn merge_label<S: Simd, L: Lane>(
        &self,
        simd: S,
        lanes: &LaneNodes,
        hub_filter: &mut HubFilter<L>,
        column_node: &ColumnNode,
        portal: Portal,
        portal_columns: &mut EntryVec<L>,
    ) -> Result<()> {
        let (width, side) = (lanes.records.len(), 1 - lanes.side);
        let own = (portal.hubs - 1) * width;
        let hubs = column_node.most_shared().min(portal.hubs);
        let words = self.words(LABELS, side, portal.label_start..portal.label_start + hubs)?;
        portal_columns.slice_mut(own..own + width).clear();
        // The lanes that share a hub with the node are a range around the node's position. The hubs
        // are taken from the deepest to the root, so the range `first..end` only grows.
        let (mut first, mut end) = (column_node.lanes_before, column_node.lanes_before);
        let rows = hub_filter.rows;
        for &hub in hub_filter.useful_hubs(simd, words, self.format.ways_bits).iter().rev() {
            if hub < lanes.common_hubs {
                (first, end) = (0, width);
            }
            // The next lane on either side joins if it shares the hub with its inner neighbour: the
            // node itself while the range is empty on that side, and else the outermost lane.
            while first > 0
                && hub
                    < if first == column_node.lanes_before {
                        column_node.shared[0]
                    } else {
                        lanes.shared_with_previous[first]
                    }
            {
                first -= 1;
            }
            while end < width
                && hub
                    < if end == column_node.lanes_before {
                        column_node.shared[1]
                    } else {
                        lanes.shared_with_previous[end]
                    }
            {
                end += 1;
            }
            let to_hub = self.routes(words.get(hub), LABELS, side, portal.label_start + hub)?;
            portal_columns.slice_mut(own + first..own + end).merge(
                simd,
                rows.slice(hub * width + first..hub * width + end),
                to_hub,
            );
        }
        Ok(())
    }

    /// Adds to `column` the routes whose highest node has no label. Such routes stay within the
    /// small subtree of `record`.
    #[cold]
    fn add_tails<L: Lane>(
        &self,
        lanes: &LaneNodes,
        record: Record,
        column: &mut EntryVec<L>,
    ) -> Result<()> {
        for (lane, &other) in lanes.records.iter().enumerate() {
            // A small subtree has far fewer than 256 positions, so a lane that is further away lies
            // outside it.
            if other.position.abs_diff(record.position) <= u8::MAX.into() {
                let ends = if lanes.side == 0 { [other, record] } else { [record, other] };
                column.offer(lane, self.through_tails(ends, self.shared_hubs(other, record)?)?);
            }
        }
        Ok(())
    }
}
