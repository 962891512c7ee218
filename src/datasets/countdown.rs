//! Counts the pairs of many strata as they go by, and says when a chosen one comes.

use std::ops::Range;

/// Strata are grouped, so that a stretch across a whole group without a chosen pair is one step.
const GROUP: usize = 128;

pub(super) struct Countdown<'a> {
    /// The chosen ranks of every stratum, each in rising order, and where those of each end.
    ranks: &'a [u64],
    ends: &'a [usize],
    /// For each stratum, its next chosen pair as an index into `ranks`.
    next: Vec<usize>,
    /// For each stratum, the pairs that come before that one, plus its group's `owed`.
    waits: Vec<u64>,
    groups: Vec<Group>,
}

#[derive(Clone, Copy, Default)]
struct Group {
    /// Pairs that have gone by in every stratum, and are not yet taken off their waits.
    owed: u64,
    /// No stratum's true wait is shorter.
    shortest: u64,
}

impl<'a> Countdown<'a> {
    pub fn new(ranks: &'a [u64], ends: &'a [usize]) -> Self {
        let next: Vec<usize> = [0].iter().chain(ends).take(ends.len()).copied().collect();
        let wait =
            |(&next, &end): (&usize, &usize)| if next < end { ranks[next] } else { u64::MAX };
        let waits = next.iter().zip(ends).map(wait).collect();
        let groups = vec![Group::default(); ends.len().div_ceil(GROUP)];
        Self { ranks, ends, next, waits, groups }
    }

    /// Lets `pairs` pairs go by in each of `strata`. For each chosen one, `found` gets its stratum,
    /// its index in the ranks, and its place among those `pairs`.
    #[inline]
    pub fn pass(
        &mut self,
        strata: Range<usize>,
        pairs: u64,
        mut found: impl FnMut(usize, usize, u64),
    ) {
        for index in strata.start / GROUP..strata.end.div_ceil(GROUP) {
            let group = &mut self.groups[index];
            let part = strata.start.max(index * GROUP)..strata.end.min((index + 1) * GROUP);
            let is_whole = part.len() == GROUP;
            if is_whole && group.shortest >= pairs {
                group.owed += pairs;
                group.shortest -= pairs;
                continue;
            }
            let mut shortest = if is_whole { u64::MAX } else { group.shortest };
            for stratum in part {
                let mut wait = self.waits[stratum] - group.owed;
                while wait < pairs {
                    let chosen = self.next[stratum];
                    found(stratum, chosen, wait);
                    self.next[stratum] += 1;
                    let has_more = chosen + 1 < self.ends[stratum];
                    wait = if has_more {
                        wait + self.ranks[chosen + 1] - self.ranks[chosen]
                    } else {
                        u64::MAX - group.owed
                    };
                }
                self.waits[stratum] = wait - pairs + group.owed;
                shortest = shortest.min(wait - pairs);
            }
            group.shortest = shortest;
        }
    }
}
