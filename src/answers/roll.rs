//! A quicker index of a graph's plain names, for a job with many queries.
//!
//! The table's own index takes four reads from memory for a name, each waiting for the last. This
//! one takes one. A plain name is spelled alike in any cell, so it is found and written as it stands.
//! What is not found here is left to the table's index.

use std::borrow::Cow;

use prefetch_index::prefetch_index;

use crate::formats::would_run;
use crate::graph::{NameKind, Names, mix};
use crate::rows::Written;
use crate::support::slices::bytes_at;
use crate::table::Array;
use crate::{Name, Result, Table};

/// With more nodes it would take over 64 MiB.
const NODE_LIMIT: u32 = 1 << 20;
/// It pays for itself after so many bytes of queries for each node.
const BYTES_PER_NODE: u64 = 64;
/// A name that finds no slot among so many is left out.
const PROBES: usize = 8;
/// A [`Key`] holds all of a name up to this length, which any integer is below.
const KEY_BYTES: usize = 24;

/// The first, middle and last bytes of a name, and its length. An empty slot has a length of 0.
type Key = ([u64; 3], u32);

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Slot {
    words: [u64; 3],
    len: u32,
    node: u32,
}

pub(super) struct Roll<'a> {
    names: Names<Array<'a>>,
    slots: Vec<Slot>,
    /// Turns a hash into the first slot to try.
    shift: u32,
}

impl<'a> Roll<'a> {
    pub fn is_worth_making(table: &Table, query_bytes: u64) -> bool {
        table.names().kind != NameKind::Counted
            && table.nodes() <= NODE_LIMIT
            && query_bytes >= BYTES_PER_NODE * u64::from(table.nodes())
    }

    pub fn new(table: &'a Table) -> Result<Self> {
        let len = (2 * table.nodes() as usize).next_power_of_two();
        let slots = vec![Slot::default(); len + PROBES];
        let mut roll = Self { names: table.names(), slots, shift: 64 - len.ilog2() };
        for node in 0..table.nodes() {
            let name = match table.name(node)? {
                Name::Text(text) => text,
                number => Cow::Owned(number.to_string()),
            };
            if is_plain(name.as_bytes()) {
                let key @ (words, len) = key(name.as_bytes());
                let first = roll.first_slot(key);
                let free = roll.slots[first..][..PROBES].iter_mut().find(|slot| slot.len == 0);
                free.into_iter().for_each(|slot| *slot = Slot { words, len, node });
            }
        }
        Ok(roll)
    }

    /// Starts to fetch what [`Self::find`] will read for `name`, and returns where that is.
    #[inline(always)]
    pub fn prefetch(&self, name: &[u8]) -> usize {
        let first = self.first_slot(key(name));
        prefetch_index(&self.slots, first);
        prefetch_index(&self.slots, first + 1);
        first
    }

    #[inline(always)]
    pub fn find(&self, name: &[u8], first: usize) -> Option<u32> {
        let (words, len) = key(name);
        for slot in self.slots[first..][..PROBES].iter().take_while(|it| it.len > 0) {
            let differs =
                (0..3).fold(u64::from(slot.len ^ len), |all, i| all | (slot.words[i] ^ words[i]));
            if differs == 0 && (name.len() <= KEY_BYTES || self.names.key(slot.node).ok()? == name)
            {
                return Some(slot.node);
            }
        }
        None
    }

    #[inline(always)]
    fn first_slot(&self, (words, len): Key) -> usize {
        (words.into_iter().fold(len.into(), mix) >> self.shift) as usize
    }
}

#[inline(always)]
fn key(name: &[u8]) -> Key {
    let word = |start| u64::from_le_bytes(bytes_at(name, start));
    let half = |start| u64::from(u32::from_le_bytes(bytes_at(name, start)));
    let words = match name.len() {
        len @ 8.. => [word(0), word((len - 8) / 2), word(len - 8)],
        len @ 4.. => [half(0), 0, half(len - 4)],
        len @ 1.. => [0, len / 2, len - 1].map(|at| name[at].into()),
        0 => [0; 3],
    };
    (words, name.len() as u32)
}

/// Whether a name needs no quotes and no guard, and cannot start a comment or a frame.
fn is_plain(name: &[u8]) -> bool {
    name.first().is_some_and(|&first| !first.is_ascii_punctuation() || first == b'-')
        && !name.iter().any(|&byte| byte.is_ascii_control() || matches!(byte, b'"' | b','))
        && !would_run(name)
        && *Written(name).text() == *name
}
