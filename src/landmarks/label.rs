//! One label as 16-bit words, and the shortest route through a hub that two labels share.
//!
//! A label has two parts:
//!
//! - The *dense* part has 4 bits for each of the first hubs, which are in most labels. The bits
//!   hold [`FAR`] less the distance, so 0 means that the part has no entry for that hub.
//! - The other entries form *groups*. The hubs of a group have the same distance and the same upper
//!   16 bits. A group is a head of [`HEAD_WORDS`], and then the lower 16 bits of each hub.

use std::iter::from_fn;

/// The least distance that the dense part cannot hold.
pub(super) const FAR: u32 = 15;
/// The distance of a pair without a route. No route has that many steps.
pub(super) const NO_ROUTE: u32 = u32::MAX;
pub(super) const DENSE_HUBS_PER_WORD: usize = 4;
/// The lower and the upper half of the distance, the upper half of the hubs, and their number less 1.
const HEAD_WORDS: usize = 4;
/// How many hubs have the same upper 16 bits.
const BLOCK: usize = 1 << 16;
const FILTER_LEN: usize = 1 << 14;

/// The number with these lower and upper 16 bits.
#[inline]
pub(super) fn joined([low, high]: [u16; 2]) -> u32 {
    u32::from(high) << 16 | u32::from(low)
}

/// A hub's rank and its distance. Entries sort by distance first, as groups do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry(u64);

impl Entry {
    pub fn new(hub: u32, distance: u32) -> Self {
        Self(u64::from(distance) << 32 | u64::from(hub))
    }

    pub fn hub(self) -> usize {
        self.0 as u32 as usize
    }

    pub fn distance(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

/// Adds `entries` to the label in `words`, whose dense part has `dense_hubs`. It leaves `entries`
/// empty.
pub(super) fn add_entries(words: &mut Vec<u16>, dense_hubs: usize, entries: &mut Vec<Entry>) {
    entries.retain(|entry| {
        let (hub, distance) = (entry.hub(), entry.distance());
        let is_dense = hub < dense_hubs && distance < FAR;
        if is_dense {
            let shift = 4 * (hub % DENSE_HUBS_PER_WORD);
            words[hub / DENSE_HUBS_PER_WORD] |= ((FAR - distance) as u16) << shift;
        }
        !is_dense
    });
    entries.sort_unstable();
    for group in entries.chunk_by(|one, next| one.0 >> 16 == next.0 >> 16) {
        let (distance, block) = (group[0].distance(), group[0].hub() / BLOCK);
        let count = group.len() - 1;
        words.extend([distance as u16, (distance >> 16) as u16, block as u16, count as u16]);
        words.extend(group.iter().map(|entry| entry.hub() as u16));
    }
    entries.clear();
}

#[derive(Clone, Copy, Default)]
pub(super) struct Label<'a> {
    pub dense: &'a [u16],
    pub groups: &'a [u16],
}

#[derive(Clone, Copy)]
pub(super) struct Group<'a> {
    pub distance: u32,
    /// The upper 16 bits of the hubs.
    block: usize,
    hubs: &'a [u16],
}

impl<'a> Group<'a> {
    pub fn entries(self) -> impl Iterator<Item = Entry> {
        let first = (self.block * BLOCK) as u32;
        self.hubs.iter().map(move |&low| Entry::new(first | u32::from(low), self.distance))
    }
}

impl<'a> Label<'a> {
    /// The label in `words`, whose dense part has `dense_hubs`.
    #[inline]
    pub fn new(words: &'a [u16], dense_hubs: usize) -> Self {
        let (dense, groups) = words.split_at((dense_hubs / DENSE_HUBS_PER_WORD).min(words.len()));
        Self { dense, groups }
    }

    #[inline]
    pub fn groups(self) -> impl Iterator<Item = Group<'a>> {
        let mut rest = self.groups;
        from_fn(move || {
            let (&[low, high, block, count], after) = rest.split_first_chunk::<HEAD_WORDS>()?;
            let hubs;
            (hubs, rest) = after.split_at_checked(usize::from(count) + 1)?;
            let distance = joined([low, high]);
            Some(Group { distance, block: block.into(), hubs })
        })
    }

    /// The shortest route through a hub that is in the dense part of both labels.
    #[inline(always)]
    pub fn meet_dense(self, other: Self) -> u32 {
        let [own, other] = [self.dense, other.dense].map(bytemuck::cast_slice::<u16, u8>);
        // This form compiles to vector instructions.
        let sum = |one: u8, other: u8| if one.min(other) == 0 { 0 } else { one + other };
        let sums = own.iter().zip(other).map(|(a, b)| sum(a & 15, b & 15).max(sum(a >> 4, b >> 4)));
        match sums.fold(0, u8::max) {
            0 => NO_ROUTE,
            most => 2 * FAR - u32::from(most),
        }
    }

    /// The shortest route through a hub that is in the dense part of one label, and too far for
    /// that of the other. Such a route has at least [`FAR`] steps.
    pub fn meet_far(self, other: Self) -> u32 {
        let mut least = NO_ROUTE;
        for (near, far) in [(self, other), (other, self)] {
            let dense_hubs = near.dense.len() * DENSE_HUBS_PER_WORD;
            for group in far.groups().filter(|group| group.distance >= FAR) {
                for hub in group.entries().map(Entry::hub).take_while(|&hub| hub < dense_hubs) {
                    let word = near.dense[hub / DENSE_HUBS_PER_WORD];
                    let bits = u32::from(word >> (4 * (hub % DENSE_HUBS_PER_WORD)) & 15);
                    if bits != 0 {
                        least = least.min(group.distance.saturating_add(FAR - bits));
                    }
                }
            }
        }
        least
    }
}

/// The groups of one end of a pair, spread out by hub, so that the other end's groups can look
/// their hubs up.
pub(super) struct Marks {
    /// Only the marks of this turn count, so none has to be erased.
    turn: u32,
    /// For each hub, the turn of its mark, and below that its distance with all bits flipped. So
    /// a later or nearer mark is greater.
    by_hub: Vec<u64>,
    /// The last byte of the latest turn that marked a hub with these last bits. Most groups have no
    /// marked hub, and this array tells so from the nearest cache.
    filter: Box<[u8; FILTER_LEN]>,
}

impl Marks {
    pub fn new() -> Self {
        Self { turn: 0, by_hub: Vec::new(), filter: Box::new([0; _]) }
    }

    /// Makes room for `hubs`. It may drop the marks.
    pub fn reserve(&mut self, hubs: usize) {
        if self.by_hub.len() < hubs {
            self.by_hub = vec![0; hubs];
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.turn = self.turn.wrapping_add(1);
        if self.turn == 0 {
            self.by_hub.fill(0);
        }
    }

    /// Marks the hubs of `group` with its distance, unless they are marked as nearer.
    #[inline]
    pub fn mark(&mut self, group: Group) {
        let (by_hub, filter) = (&mut self.by_hub[..], &mut *self.filter);
        let new_mark = u64::from(self.turn) << 32 | u64::from(!group.distance);
        for hub in group.entries().map(Entry::hub) {
            filter[hub % FILTER_LEN] = self.turn as u8;
            if let Some(mark) = by_hub.get_mut(hub) {
                *mark = new_mark.max(*mark);
            }
        }
    }

    /// The shortest route through a marked hub of `group`.
    #[inline]
    pub fn meet(&self, group: Group) -> u32 {
        let mut best = u64::from(self.turn) << 32;
        for &low in group.hubs {
            if self.filter[usize::from(low) % FILTER_LEN] == self.turn as u8 {
                let mark = self.by_hub.get(group.block * BLOCK + usize::from(low));
                best = best.max(mark.copied().unwrap_or(0));
            }
        }
        group.distance.saturating_add(!(best as u32))
    }
}
