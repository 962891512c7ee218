//! What the blocks of all layouts share. A block is some runs, or a tile.
//!
//! Each has an entry in the directory, which starts with the offset of its bytes and ends with a
//! checksum of those bytes, the rest of the entry and the block's number.

use super::Subject;
use crate::error::Error;
use crate::search::SearchSpace;

/// Why answers cannot be packed into blocks.
#[derive(Debug)]
pub(crate) enum Unfit {
    /// A record would hold too many runs, so the table needs narrower bands.
    TooManyRuns,
    /// A count has overflowed. The two are ranks in the order that was searched.
    TooManyWays { source: u32, target: u32 },
}

impl Unfit {
    /// The error for answers that came from a search of `space`.
    pub fn into_error(self, subject: &Subject, space: &SearchSpace) -> Error {
        match self {
            Self::TooManyRuns => Error::DoesNotCompress,
            Self::TooManyWays { source, target } => {
                subject.too_many_ways(space.pair(source, target))
            }
        }
    }
}

/// Consecutive blocks, packed but not yet placed in the file.
#[derive(Debug, Default)]
pub(crate) struct Blocks {
    /// Their entries, with offsets from the start of `bytes` and checksums of the bytes alone.
    pub(super) entries: Vec<u8>,
    pub bytes: Vec<u8>,
}

impl Blocks {
    /// The room that they take in the file.
    pub fn len(&self) -> u64 {
        (self.entries.len() + self.bytes.len()) as u64
    }

    /// Makes a block of the bytes from `start` on. `middle` is the layout's part of its entry.
    pub(super) fn close(&mut self, start: usize, middle: &[u8]) {
        self.entries.extend((start as u64).to_le_bytes());
        self.entries.extend_from_slice(middle);
        self.entries.extend(crc32fast::hash(&self.bytes[start..]).to_le_bytes());
    }
}

/// Finishes an entry of [`Blocks`] whose bytes start at `base` in the file.
pub(super) fn place(entry: &mut [u8], base: u64, block: u64) {
    let (offset, stored) = (base + offset(entry), entry.len() - 4);
    entry[..8].copy_from_slice(&offset.to_le_bytes());
    let checksum = checksum(stored_checksum(entry), entry, block);
    entry[stored..].copy_from_slice(&checksum.to_le_bytes());
}

/// Whether `entry` is that of `block`, and its `len` bytes in `file` are as they were written.
pub(super) fn is_intact(entry: &[u8], block: u64, len: u64, file: &[u8]) -> bool {
    let (start, len) = (usize::try_from(offset(entry)), usize::try_from(len));
    let bytes = start.ok().zip(len.ok()).and_then(|(start, len)| file.get(start..)?.get(..len));
    bytes.is_some_and(|bytes| {
        checksum(crc32fast::hash(bytes), entry, block) == stored_checksum(entry)
    })
}

#[inline]
pub(super) fn offset(entry: &[u8]) -> u64 {
    entry.first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes))
}

fn stored_checksum(entry: &[u8]) -> u32 {
    entry.last_chunk().map_or(0, |&bytes| u32::from_le_bytes(bytes))
}

fn checksum(of_bytes: u32, entry: &[u8], block: u64) -> u32 {
    let mut checksum = crc32fast::Hasher::new_with_initial(of_bytes);
    checksum.update(&entry[..entry.len() - 4]);
    checksum.update(&block.to_le_bytes());
    checksum.finalize()
}
