//! What the nodes are called, and which node has a name.
//!
//! The index is kept as the bytes that a table stores. So the same code reads the names of a graph
//! in memory and those in a mapped file. `docs/format.md` describes the bytes.

use std::cmp::Ordering;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Adjacency;
use crate::error::{Name, Result};
use crate::support::progress::checkpoint_at;
use crate::support::slices::bytes_at;

/// An array of bytes. Reading may fail, since a file's bytes are checked against their checksums
/// first.
pub(crate) trait Bytes {
    fn get(&self, range: Range<usize>) -> Result<&[u8]>;

    /// The array's element of `LEN` bytes at `index`.
    #[inline(always)]
    fn element<const LEN: usize>(&self, index: u32) -> Result<[u8; LEN]> {
        let start = index as usize * LEN;
        self.get(start..start + LEN).map(|bytes| bytes_at(bytes, 0))
    }

    #[inline(always)]
    fn u32(&self, index: u32) -> Result<u32> {
        self.element(index).map(u32::from_le_bytes)
    }
}

impl Bytes for Vec<u8> {
    fn get(&self, range: Range<usize>) -> Result<&[u8]> {
        Ok(&self[range])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum NameKind {
    /// Consecutive integers, which need no index.
    Counted,
    Integers,
    Text,
}

/// The names of all nodes, with an index from a name to its node.
#[derive(Clone, Debug)]
pub(crate) struct Names<B = Vec<u8>> {
    pub kind: NameKind,
    /// How many nodes there are.
    pub len: u32,
    /// For counted names, the name of node 0. For text, 1 if each name spells a Python tuple, and
    /// else 0.
    pub first: i64,
    /// The four arrays, which are all empty for counted names:
    /// 1. The keys: the bytes of each node's name, which are 8 for an integer.
    /// 2. For text, where each key starts.
    /// 3. Where each bucket of a hash table starts in the last array.
    /// 4. The nodes of all buckets. Within a bucket they are sorted by their keys.
    pub arrays: [B; 4],
}

impl Names {
    /// The names `first`, `first + 1` and so on, for `len` nodes.
    pub fn counted(first: i64, len: u32) -> Self {
        Self { kind: NameKind::Counted, len, first, arrays: Default::default() }
    }

    /// The names of as many nodes as there are `names`, which must differ and be of one kind.
    pub fn of<'a>(names: impl IntoIterator<Item = &'a Name<'a>>) -> Result<Self> {
        let (mut integers, mut text, mut starts) = (Vec::new(), String::new(), vec![0]);
        for name in names {
            match name {
                Name::Integer(value) => integers.push(*value),
                Name::Text(name) => {
                    text.push_str(name);
                    starts.push(text.len());
                }
            }
        }
        if text.is_empty() { Self::integers(&integers) } else { Self::text(text, &starts) }
    }

    /// The names of nodes that are called by integers. No name may repeat.
    fn integers(names: &[i64]) -> Result<Self> {
        if names.windows(2).all(|two| two[0].checked_add(1) == Some(two[1])) {
            return Ok(Self::counted(names.first().copied().unwrap_or(0), names.len() as u32));
        }
        let keys: Vec<u8> = names.iter().flat_map(|name| name.to_le_bytes()).collect();
        let [buckets, members] = hash_table(names.len(), |node| &keys[8 * node..][..8])?;
        let arrays = [keys, Vec::new(), buckets, members];
        Ok(Self { kind: NameKind::Integers, len: names.len() as u32, first: 0, arrays })
    }

    /// The names of nodes that are called by text. No name may repeat.
    ///
    /// `starts` says where each name starts in `text`, and has one more element for the end of the
    /// last name.
    fn text(text: String, starts: &[usize]) -> Result<Self> {
        let (keys, len) = (text.into_bytes(), starts.len() - 1);
        let [buckets, members] = hash_table(len, |node| &keys[starts[node]..starts[node + 1]])?;
        let starts = starts.iter().flat_map(|&start| (start as u64).to_le_bytes()).collect();
        let arrays = [keys, starts, buckets, members];
        Ok(Self { kind: NameKind::Text, len: len as u32, first: 0, arrays })
    }
}

impl<B: Bytes> Names<B> {
    pub fn are_tuples(&self) -> bool {
        self.kind == NameKind::Text && self.first == 1
    }

    /// The name of a node below `len`.
    #[inline]
    pub fn name(&self, node: u32) -> Result<Name<'_>> {
        self.name_with(node, |range| self.arrays[0].get(range))
    }

    /// Like [`Self::name`], but reads the keys through `keys`, so that the name can outlive `self`.
    #[inline]
    pub fn name_with<'a>(
        &self,
        node: u32,
        keys: impl FnOnce(Range<usize>) -> Result<&'a [u8]>,
    ) -> Result<Name<'a>> {
        Ok(match self.integer(node)? {
            Some(name) => Name::Integer(name),
            None => Name::Text(String::from_utf8_lossy(keys(self.key_range(node)?)?)),
        })
    }

    /// The name of a node, or `None` if names are text. Counted names go on past `len`.
    #[inline(always)]
    pub fn integer(&self, node: u32) -> Result<Option<i64>> {
        Ok(match self.kind {
            NameKind::Counted => Some(self.first.wrapping_add(node.into())),
            NameKind::Integers => Some(i64::from_le_bytes(self.arrays[0].element(node)?)),
            NameKind::Text => None,
        })
    }

    /// The node that has `name`. The text `17` finds the integer 17, and the other way round.
    #[inline]
    pub fn find(&self, name: &Name) -> Result<Option<u32>> {
        match (self.kind, name) {
            (NameKind::Text, Name::Text(text)) => self.find_key(text.as_bytes()),
            (NameKind::Text, Name::Integer(value)) => self.find_key(value.to_string().as_bytes()),
            (NameKind::Integers, _) => {
                name.as_integer().map_or(Ok(None), |value| self.find_key(&value.to_le_bytes()))
            }
            (NameKind::Counted, _) => {
                let node = name.as_integer().and_then(|value| value.checked_sub(self.first));
                Ok(node.and_then(|node| node.try_into().ok()).filter(|&node| node < self.len))
            }
        }
    }

    /// The node whose name has the bytes `key`. Its bucket is searched by bisection, so even names
    /// that were chosen to collide take few probes.
    #[inline]
    pub fn find_key(&self, key: &[u8]) -> Result<Option<u32>> {
        let [_, _, buckets, members] = &self.arrays;
        let bucket = bucket_of(key, self.len);
        let (mut low, mut high) = (buckets.u32(bucket)?, buckets.u32(bucket + 1)?);
        while low < high {
            let middle = low.midpoint(high);
            // The `min` keeps a damaged file from naming a node that does not exist.
            let node = members.u32(middle)?.min(self.len - 1);
            match self.key(node)?.cmp(key) {
                Ordering::Less => low = middle + 1,
                Ordering::Equal => return Ok(Some(node)),
                Ordering::Greater => high = middle,
            }
        }
        Ok(None)
    }

    /// The bytes of a node's name.
    #[inline]
    pub fn key(&self, node: u32) -> Result<&[u8]> {
        self.arrays[0].get(self.key_range(node)?)
    }

    #[inline]
    fn key_range(&self, node: u32) -> Result<Range<usize>> {
        let start = |node| match self.kind {
            NameKind::Text => {
                self.arrays[1].element(node).map(|it| u64::from_le_bytes(it) as usize)
            }
            _ => Ok(8 * node as usize),
        };
        Ok(start(node)?..start(node + 1)?)
    }
}

/// One step of a hash: mixes `word` into `state`. Tables store the results, so this must never
/// change.
#[inline]
pub(crate) fn mix(state: u64, word: u64) -> u64 {
    let product = (state ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ (product >> 32)
}

#[inline]
pub(super) fn hash(key: &[u8]) -> u64 {
    let word = |start| u64::from_le_bytes(bytes_at(key, start));
    (0..key.len()).step_by(8).map(word).fold(key.len() as u64, mix)
}

/// Scales the high half of the hash to `0..buckets`, without a division (Lemire's range reduction).
#[inline]
fn bucket_of(key: &[u8], buckets: u32) -> u32 {
    (((hash(key) >> 32) * u64::from(buckets)) >> 32) as u32
}

/// The last two of [`Names::arrays`], for a hash table with as many buckets as nodes.
fn hash_table<'a>(len: usize, key: impl Fn(usize) -> &'a [u8]) -> Result<[Vec<u8>; 2]> {
    // Grouping nodes by bucket is the same job as grouping arcs by tail.
    let placed = (0..len).map(|node| (bucket_of(key(node), len as u32), node as u32, 0));
    let Adjacency { starts, heads: mut members, .. } = Adjacency::new(len, placed)?;
    for (turn, bucket) in starts.windows(2).enumerate() {
        checkpoint_at(turn)?;
        members[bucket[0] as usize..bucket[1] as usize]
            .sort_unstable_by_key(|&it| key(it as usize));
    }
    Ok([starts, members].map(|array| array.iter().flat_map(|value| value.to_le_bytes()).collect()))
}
