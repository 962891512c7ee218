//! Bounds the distances between two sets of near nodes, so that a scan can skip all their pairs.
//!
//! For each hub, a set keeps a lower and an upper bound on the distance between its nodes and that
//! hub. Adding the bounds of two sets, hub by hub, bounds the distance of every pair between them.

use super::reader::{LABELS, LabelReader, Record};
use crate::error::Result;

/// The indexes of the two bounds for a hub.
const LOWER: usize = 0;
const UPPER: usize = 1;

/// How far a set of nodes of one side is from their hubs.
#[derive(Clone)]
pub(crate) struct HubBounds {
    /// The records of the first and the last node, by position.
    ends: [Record; 2],
    /// For each depth, the least and the most that the distance between a node and its hub at that
    /// depth can be.
    bounds: Vec<[u64; 2]>,
}

impl HubBounds {
    /// The reach of the union of two sets. The nodes of `later` must have the higher positions.
    pub fn and(mut self, later: &Self) -> Self {
        self.bounds.resize(self.bounds.len().max(later.bounds.len()), [u64::MAX; 2]);
        for (depth, [least, most]) in self.bounds.iter_mut().enumerate() {
            let other = later.bounds.get(depth).unwrap_or(&[u64::MAX; 2]);
            (*least, *most) = (other[0].min(*least), other[1].max(*most));
        }
        Self { ends: [self.ends[0], later.ends[1]], ..self }
    }
}

impl LabelReader<'_> {
    /// The reach of some nodes of `side`, which come by rising position.
    ///
    /// Without `in_full` no label is read, and the reach tells only whether two sets share any hub.
    pub fn hub_bounds(&self, side: usize, nodes: &[u32], in_full: bool) -> Result<HubBounds> {
        let records = self.records_of(side, nodes)?;
        let ends = [records.first(), records.last()].map(|end| end.copied().unwrap_or_default());
        // For each portal of each node: its label's start and length, and the distance to it.
        let mut portals = Vec::new();
        let mut depths = 0;
        for &record in records.iter().filter(|_| in_full) {
            depths = depths.max(record.labelled_hubs());
            portals.extend(
                self.portals(record, side)?
                    .map(|portal| (portal.label_start, portal.hubs, self.distance(portal.word))),
            );
        }
        // A node without portals reaches no labelled hub, so the set has no upper bounds.
        let is_cut_off = records.iter().any(|record| record.portals == 0);
        let mut bounds = vec![[u64::MAX, if is_cut_off { u64::MAX } else { 0 }]; depths];
        // Near nodes share their portals, so each label is read once.
        portals.sort_unstable();
        for same_portal in portals.chunk_by(|a, b| a.0 == b.0) {
            let (label_start, len, nearest) = same_portal[0];
            let (_, _, farthest) = same_portal[same_portal.len() - 1];
            let words = self.words(LABELS, side, label_start..label_start + len)?;
            for (depth, [least, most]) in bounds.iter_mut().enumerate() {
                let onward = if depth < len { self.distance(words.get(depth)) } else { u64::MAX };
                *least = onward.saturating_add(nearest).min(*least);
                *most = onward.saturating_add(farthest).max(*most);
            }
        }
        Ok(HubBounds { ends, bounds })
    }

    /// Whether some pair between the two sets may have a distance in `least..=most`. Only `false`
    /// is certain.
    pub fn may_lie_within(&self, sets: [&HubBounds; 2], [least, most]: [u64; 2]) -> Result<bool> {
        let [a, b] = if sets[0].ends[0].position < sets[1].ends[0].position {
            sets
        } else {
            [sets[1], sets[0]]
        };
        // The bounds say nothing about sets whose positions overlap.
        if a.ends[1].position >= b.ends[0].position {
            return Ok(true);
        }
        // The two nodes with the closest positions share the most hubs. The two with the most
        // distant positions share only the hubs that every pair shares.
        let shared_hubs = self.shared_hubs(a.ends[1], b.ends[0])?;
        if shared_hubs == 0
            || shared_hubs > a.bounds.len().min(b.bounds.len()).min(a.ends[1].labelled_hubs())
        {
            return Ok(shared_hubs > 0);
        }
        // The least sum of one kind of bound, over the first `hubs` hubs.
        let through = |hubs: usize, bound: usize| {
            let sums =
                a.bounds.iter().zip(&b.bounds).map(|(a, b)| a[bound].saturating_add(b[bound]));
            sums.take(hubs).min().unwrap_or(u64::MAX)
        };
        Ok(through(shared_hubs, LOWER) <= most
            && through(self.shared_hubs(a.ends[0], b.ends[1])?, UPPER) >= least)
    }
}
