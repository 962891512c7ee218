//! The start of a table file: a magic word, the format's version, a body and a checksum.
//!
//! The body of format 5 is a list of `sections`. Formats 1 to 4 each have a `fixed` body for one
//! layout. Both decode to the same [`Header`], so no other code knows of the difference.
//! `docs/format.md` gives the bytes.

mod body;
mod fixed;
mod sections;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use bincode::config::{Config, standard};
use bincode::serde::{decode_from_std_read, encode_to_vec};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use body::Unreadable;

use super::arc_data::ArcSections;
use super::catalog::Catalog;
use super::contents::Ways;
use super::layouts::{Layout, LayoutChoice, Spread};
use crate::error::{Error, Result};
use crate::graph::{CEILING_LIMIT, MAX_LIMIT, NODE_LIMIT, Rules};
use crate::output::TABLE_MAGIC;
use crate::support::pages::stored_len;

/// The newest table format. This release reads all formats up to it.
pub const FORMAT_VERSION: u32 = 5;

/// The most parts of a table. Linux lets a process have 65,530 mappings.
pub const PART_LIMIT: u32 = 50_000;
/// What the plan of a folder has in place of a part's number.
pub(super) const PLAN: u32 = u32::MAX;

/// Arrays start at multiples of this many bytes, so that they can be read in place as words.
pub(super) const ALIGNMENT: usize = 64;
/// The bytes of the magic word, the version and the body's length.
const PREFIX_LEN: usize = 16;
/// The bytes of the checksum that ends a header.
pub(super) const CHECKSUM_LEN: usize = 4;
const BODY_LIMIT: usize = 1 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Header {
    /// Whether the body is that of format 5.
    pub has_sections: bool,
    pub file_len: u64,
    /// The index of the last node, or the highest position of the number line.
    pub max: u32,
    /// No fastest route passes above this node. On the number line it may be higher than `max`.
    pub search_ceiling: u32,
    pub ways: Ways,
    /// False only if it is known that no arcs without a cost form a cycle.
    pub may_have_free_cycle: bool,
    /// The moves of the number line, or `None` for a graph.
    pub rules: Option<Rules>,
    pub catalog: Catalog,
    pub arc_sections: ArcSections,
    /// The bytes of each array: first the [graph's](Self::graph_arrays), and then the layout's.
    pub array_lens: Vec<u64>,
    pub layout: Arc<dyn Layout>,
    /// `None` unless the file belongs to a folder.
    pub member: Option<FolderMember>,
}

/// Which file of which folder this is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FolderMember {
    pub options: PartsOptions,
    /// A checksum of the plan's arrays, which tells the parts of one plan from those of another.
    pub digest: u64,
    /// The part's number, or [`PLAN`].
    pub part: u32,
}

/// The options of a build in parts that do not show in what the table holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PartsOptions {
    pub parts: u32,
    pub layout: LayoutChoice,
    pub require_counts: bool,
}

fn encoding() -> impl Config {
    standard().with_little_endian().with_fixed_int_encoding().with_limit::<BODY_LIMIT>()
}

/// The bytes of some fields of a header.
pub(super) fn encoded(fields: impl Serialize) -> Vec<u8> {
    encode_to_vec(fields, encoding()).expect("plain data encodes")
}

/// The fields that are all of `bytes`.
pub(super) fn decoded<T: DeserializeOwned>(mut bytes: &[u8]) -> Option<T> {
    take(&mut bytes).ok().filter(|_| bytes.is_empty())
}

/// Takes some fields off the start of `body`.
fn take<T: DeserializeOwned>(body: &mut &[u8]) -> Result<T, Unreadable> {
    decode_from_std_read(body, encoding()).map_err(|_| Unreadable::Senseless)
}

impl Header {
    /// Whether only format 5 can say all this. A build writes the oldest format that can, so that
    /// earlier releases read as many new tables as possible.
    pub(super) fn needs_sections(&self) -> bool {
        !fixed::can_hold(self)
    }

    /// How many arrays come before those of the layout. In a folder, the plan holds them.
    #[inline]
    pub(super) fn graph_arrays(&self) -> usize {
        self.arc_sections.end()
    }

    pub fn version(&self) -> u32 {
        if self.has_sections { FORMAT_VERSION } else { fixed::version(self) }
    }

    /// The header's bytes. Their number does not depend on `file_len`.
    pub fn encode(&self) -> Vec<u8> {
        let body = if self.has_sections { sections::encode(self) } else { fixed::encode(self) };
        sealed(self.version(), &body)
    }

    /// The header at the start of `file`, and its length.
    pub fn decode(file: &[u8], path: &Path) -> Result<(Self, usize)> {
        let damaged =
            |damage: &str| Error::Damaged { path: path.to_owned(), damage: damage.to_owned() };
        if !file.starts_with(TABLE_MAGIC) {
            return Err(Error::NotATable { path: path.to_owned() });
        }
        let word = |offset: usize| {
            let bytes = file.get(offset..).and_then(<[u8]>::first_chunk);
            bytes.copied().map(u32::from_le_bytes).ok_or_else(|| damaged("its header is cut short"))
        };
        let (version, supported) = (word(8)?, FORMAT_VERSION);
        if version > supported {
            return Err(Error::NewerFormat { path: path.to_owned(), found: version, supported });
        }
        let body_end = PREFIX_LEN + (word(12)? as usize).min(BODY_LIMIT);
        if word(body_end)? != crc32fast::hash(&file[..body_end]) {
            return Err(damaged("its header fails its checksum"));
        }
        let (body, header_len) = (&file[PREFIX_LEN..body_end], body_end + CHECKSUM_LEN);
        let header = match version {
            FORMAT_VERSION => sections::decode(body),
            _ => fixed::decode(version, body),
        };
        match header {
            Ok(header) if header.is_valid(header_len) => Ok((header, header_len)),
            Ok(_) | Err(Unreadable::Senseless) => Err(damaged("its header makes no sense")),
            Err(Unreadable::Newer(unknown)) => {
                Err(Error::NewerFeature { path: path.to_owned(), unknown })
            }
        }
    }

    fn is_valid(&self, header_len: usize) -> bool {
        let max_limit = if self.rules.is_some() { MAX_LIMIT } else { NODE_LIMIT - 1 };
        let is_in_folder = |FolderMember { options, part, .. }| {
            (1..=PART_LIMIT).contains(&options.parts) && (part < options.parts || part == PLAN)
        };
        let layout_arrays = self.answering_part().map_or(0, |_| self.layout.array_count());
        self.max <= max_limit
            && (self.max..=CEILING_LIMIT).contains(&self.search_ceiling)
            && self.catalog.is_valid(self.max + 1)
            && self.member.is_none_or(is_in_folder)
            && self.array_lens.len() >= self.graph_arrays() + layout_arrays
            && (self.rules.is_none() || self.arc_sections == ArcSections::default())
            && self.blocks_start(header_len) <= self.file_len
    }

    /// Whether this part of the table holds any answers.
    pub fn has_answers_in(&self, part: u32) -> bool {
        match self.layout.spread() {
            Spread::FirstPart => part == 0,
            Spread::Dealt { shares } => part < shares,
        }
    }

    /// The number of the part that this file is, if it holds answers. A whole table is part 0.
    fn answering_part(&self) -> Option<u32> {
        Some(self.member.map_or(0, |member| member.part)).filter(|&part| self.has_answers_in(part))
    }

    /// The header of a part of this plan, before anything is in the part.
    pub(super) fn of_part(&self, part: u32) -> Self {
        let member = self.member.map(|plan| FolderMember { part, ..plan });
        Self { member, array_lens: vec![0; self.graph_arrays()], ..self.clone() }
    }

    /// Whether `other` is the header of this part of this plan.
    pub fn has_as_part(&self, part: u32, other: &Self) -> bool {
        let mut expected = self.of_part(part);
        if self.layout.spread() == Spread::FirstPart {
            expected.layout = Arc::clone(&other.layout);
        }
        (self.layout.tag(), self.max) == (other.layout.tag(), other.max) && other.is_like(&expected)
    }

    /// Whether the two headers differ only in the sizes of what follows them.
    pub fn is_like(&self, other: &Self) -> bool {
        let (file_len, array_lens) = (self.file_len, self.array_lens.clone());
        self.arc_sections == other.arc_sections
            && self.encode() == Self { file_len, array_lens, ..other.clone() }.encode()
    }

    /// The number of blocks in this file, and the bytes of each one's entry in the directory.
    pub fn directory(&self) -> (u64, usize) {
        match (self.layout.blocks(), self.answering_part()) {
            (Some(blocks), Some(part)) => (blocks.count_in(part), blocks.entry_len()),
            _ => (0, 0),
        }
    }

    pub fn directory_len(&self) -> u64 {
        let (entries, entry_len) = self.directory();
        entries * entry_len as u64
    }

    /// Where each array lies. The arrays follow a header of `header_len` bytes and the directory.
    pub fn array_ranges(&self, header_len: usize) -> impl Iterator<Item = Range<u64>> {
        let is_aligned = self.has_sections || fixed::aligns_arrays(self);
        let alignment = if is_aligned { ALIGNMENT as u64 } else { 1 };
        let directory_end = header_len as u64 + self.directory_len();
        self.array_lens.iter().scan(directory_end, move |end, &len| {
            let start = end.checked_next_multiple_of(alignment).unwrap_or(u64::MAX);
            *end = start.saturating_add(stored_len(len));
            Some(start..start.saturating_add(len))
        })
    }

    /// Where the arrays end, and the blocks begin.
    pub fn blocks_start(&self, header_len: usize) -> u64 {
        let last = self.array_ranges(header_len).last().unwrap_or_default();
        last.start.saturating_add(stored_len(last.end - last.start))
    }
}

/// A whole header: `body` between the prefix and the checksum.
fn sealed(version: u32, body: &[u8]) -> Vec<u8> {
    let [version, body_len] = [version, body.len() as u32].map(u32::to_le_bytes);
    let mut bytes = [TABLE_MAGIC, &version[..], &body_len, body].concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}
