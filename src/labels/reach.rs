//! Bounds the distances between two sets of near nodes, so that a scan can pass over their pairs.

use super::reader::{Reader, Record};
use crate::error::Result;

/// How far some nodes of one side are from their hubs.
#[derive(Clone)]
pub(crate) struct Reach {
    /// The first and the last by position.
    ends: [Record; 2],
    /// For each depth, the least and the most distance between a node and its hub there.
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
    /// The reach of up to 64 nodes of `side`, by rising position. Unless it is `in_full`, it tells
    /// only whether there are routes at all.
    pub fn reach(&self, side: usize, nodes: &[u32], in_full: bool) -> Result<Reach> {
        let records = self.records_of(side, nodes)?;
        let depths =
            records.iter().filter(|_| in_full).map(|it| it.labelled_hubs()).max().unwrap_or(0);
        let rows = self.spread::<u64>(side, &records, depths, false)?;
        let ends = [records.first(), records.last()].map(|end| end.copied().unwrap_or_default());
        Ok(Reach { ends, hubs: rows.bounds(nodes.len()).collect() })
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
