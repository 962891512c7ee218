//! What the blocks of all layouts share.
//!
//! A *block* is the unit in which answers are packed and checked: some records of runs, or one
//! tile. The *directory* has an entry for each block. An entry is the offset of the block's bytes,
//! the layout's own fields, and a checksum. The checksum covers the block's bytes, the rest of the
//! entry and the block's number.

use super::Subject;
use crate::error::Error;
use crate::search::SearchSpace;

/// The bytes of the offset that starts an entry.
const OFFSET_LEN: usize = 8;
/// The bytes of the checksum that ends an entry.
const CHECKSUM_LEN: usize = 4;

/// Why answers cannot be packed into blocks.
#[derive(Debug)]
pub(crate) enum PackError {
    /// A record would hold too many runs, so the table needs narrower bands.
    TooManyRuns,
    /// The ways of a pair have overflowed. `source` and `target` are places in the two lists of
    /// nodes that were searched, and not node indexes.
    TooManyWays { source: u32, target: u32 },
}

impl PackError {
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
    /// The blocks' entries. Until [`place`] finishes an entry, its offset counts from the start of
    /// `bytes`, and its checksum covers only the block's bytes.
    pub(super) entries: Vec<u8>,
    pub bytes: Vec<u8>,
}

impl Blocks {
    /// The bytes that the blocks and their entries take in the file.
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

/// Finishes an entry of [`Blocks`], once the file has a place for it. `base` is where
/// [`Blocks::bytes`] starts in the file, and `block` is the block's number.
pub(super) fn place(entry: &mut [u8], base: u64, block: u64) {
    let (offset, checksum_start) = (base + offset(entry), entry.len() - CHECKSUM_LEN);
    entry[..OFFSET_LEN].copy_from_slice(&offset.to_le_bytes());
    let checksum = checksum(stored_checksum(entry), entry, block);
    entry[checksum_start..].copy_from_slice(&checksum.to_le_bytes());
}

/// Whether `entry` belongs to `block`, and the block's `len` bytes in `file` pass the checksum.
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

/// Extends the checksum of a block's bytes over its entry and its number.
fn checksum(of_bytes: u32, entry: &[u8], block: u64) -> u32 {
    let mut checksum = crc32fast::Hasher::new_with_initial(of_bytes);
    checksum.update(&entry[..entry.len() - CHECKSUM_LEN]);
    checksum.update(&block.to_le_bytes());
    checksum.finalize()
}
