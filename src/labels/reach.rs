//! Bounds the distances between two sets of near nodes, so that a scan can pass over their pairs.

use super::reader::{LABELS, Reader, Record};
use crate::error::Result;

/// How far some nodes of one side are from their hubs.
#[derive(Clone)]
pub(crate) struct Reach {
    /// The first and the last by position.
    ends: [Record; 2],
    /// For each depth, bounds on the distance between a node and its hub there.
    hubs: Vec<[u64; 2]>,
}

impl Reach {
    /// That of both sets, where `later` follows this one.
    pub fn and(mut self, later: &Self) -> Self {
        self.hubs.resize(self.hubs.len().max(later.hubs.len()), [u64::MAX; 2]);
        for (depth, [least, most]) in self.hubs.iter_mut().enumerate() {
            let other = later.hubs.get(depth).unwrap_or(&[u64::MAX; 2]);
            (*least, *most) = (other[0].min(*least), other[1].max(*most));
        }
        Self { ends: [self.ends[0], later.ends[1]], ..self }
    }
}

impl Reader<'_> {
    /// The reach of some nodes of `side`, by rising position. Unless it is `in_full`, it tells only
    /// whether there are routes at all.
    pub fn reach(&self, side: usize, nodes: &[u32], in_full: bool) -> Result<Reach> {
        let records = self.records_of(side, nodes)?;
        let ends = [records.first(), records.last()].map(|end| end.copied().unwrap_or_default());
        let (mut steps, mut depths) = (Vec::new(), 0);
        for &record in records.iter().filter(|_| in_full) {
            depths = depths.max(record.labelled_hubs());
            steps.extend(
                self.portals(record, side)?.map(|it| (it.label, it.hubs, self.distance(it.word))),
            );
        }
        let is_cut_off = records.iter().any(|record| record.portals == 0);
        let mut hubs = vec![[u64::MAX, if is_cut_off { u64::MAX } else { 0 }]; depths];
        // Near nodes share their portals, so each label is read once.
        steps.sort_unstable();
        for steps in steps.chunk_by(|a, b| a.0 == b.0) {
            let ((label, len, nearest), farthest) = (steps[0], steps[steps.len() - 1].2);
            let words = self.words(LABELS, side, label..label + len)?;
            for (depth, [least, most]) in hubs.iter_mut().enumerate() {
                let onward = if depth < len { self.distance(words.get(depth)) } else { u64::MAX };
                *least = onward.saturating_add(nearest).min(*least);
                *most = onward.saturating_add(farthest).max(*most);
            }
        }
        Ok(Reach { ends, hubs })
    }

    fn distance(&self, word: u64) -> u64 {
        if word == u64::MAX { word } else { word >> self.packing.ways_bits }
    }

    /// Whether a pair from the two sets may be reachable at `least..=most`.
    pub fn may_lie_within(&self, sets: [&Reach; 2], [least, most]: [u64; 2]) -> Result<bool> {
        let [a, b] = if sets[0].ends[0].position < sets[1].ends[0].position {
            sets
        } else {
            [sets[1], sets[0]]
        };
        if a.ends[1].position >= b.ends[0].position {
            return Ok(true);
        }
        // The nearest two share the most hubs, and the farthest two those that all share.
        let shared = self.shared(a.ends[1], b.ends[0])?;
        if shared == 0 || shared > a.hubs.len().min(b.hubs.len()).min(a.ends[1].labelled_hubs()) {
            return Ok(shared > 0);
        }
        let through = |hubs: usize, bound: usize| {
            let sums = a.hubs.iter().zip(&b.hubs).map(|(a, b)| a[bound].saturating_add(b[bound]));
            sums.take(hubs).min().unwrap_or(u64::MAX)
        };
        Ok(through(shared, 0) <= most && through(self.shared(a.ends[0], b.ends[1])?, 1) >= least)
    }
}
