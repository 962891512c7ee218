//! The start of a table file: magic, format version, a bincode body and a checksum.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use bincode::config::{Config, standard};
use bincode::serde::{decode_from_std_read, encode_to_vec};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::arrays::COMMON;
use super::catalog::Catalog;
use super::contents::Uncounted;
use super::layout::Layout;
use super::parts::{Member, PART_LIMIT, PLAN};
use super::runs::Bands;
use super::tiles::Tiles;
use crate::error::{Error, Result};
use crate::graph::{CEILING_LIMIT, MAX_LIMIT, NODE_LIMIT, Rules};
use crate::labels::{self, Packing};
use crate::support::pages::stored_len;

/// The newest table format. This release reads all formats up to it.
pub const FORMAT_VERSION: u32 = 4;
/// That of a folder's files. Their body is that of their layout's format, and so many more bytes.
const MEMBER_VERSION: u32 = 4;
const MEMBER_LEN: usize = 25;
/// Labels are read in place as words, and a cache line at a time.
pub(super) const ALIGNMENT: usize = 64;

const MAGIC: &[u8; 8] = b"HIDESEEK";
/// The magic, the version and the body's length.
const PREFIX_LEN: usize = 16;
const BODY_LIMIT: usize = 4096;

/// Whether the file at `path` is a table of any format, whole or not.
pub(crate) fn starts_like_table(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?.take(MAGIC.len() as u64).read_to_end(&mut start)?;
    Ok(start == MAGIC)
}

fn encoding() -> impl Config {
    standard().with_little_endian().with_fixed_int_encoding().with_limit::<BODY_LIMIT>()
}

fn encoded(fields: impl Serialize) -> Vec<u8> {
    encode_to_vec(fields, encoding()).expect("plain data encodes")
}

/// Takes some fields off the start of `body`.
fn take<T: DeserializeOwned>(body: &mut &[u8]) -> Option<T> {
    decode_from_std_read(body, encoding()).ok()
}

#[derive(Clone, Debug)]
pub(crate) struct Header {
    pub file_len: u64,
    pub max: u32,
    pub has_counts: bool,
    /// Why it has none, if they were wanted.
    pub uncounted: Option<Uncounted>,
    /// No fastest route passes this node.
    pub search_ceiling: u32,
    /// `None` for a graph.
    pub rules: Option<Rules>,
    pub catalog: Catalog,
    pub array_lens: Vec<u64>,
    pub layout: AnyLayout,
    /// `None` unless the file belongs to a folder.
    pub member: Option<Member>,
}

/// Each layout has a format of its own.
#[derive(Clone, Copy, Debug)]
pub(crate) enum AnyLayout {
    Runs(Bands),
    Tiles(Tiles),
    Labels(Packing),
}

impl Header {
    #[inline]
    pub fn layout(&self) -> &dyn Layout {
        match &self.layout {
            AnyLayout::Runs(bands) => bands,
            AnyLayout::Tiles(tiles) => tiles,
            AnyLayout::Labels(packing) => packing,
        }
    }

    pub fn version(&self) -> u32 {
        self.member.map_or(self.layout_version(), |_| MEMBER_VERSION)
    }

    fn layout_version(&self) -> u32 {
        match self.layout {
            AnyLayout::Runs(_) => 1,
            AnyLayout::Tiles(_) => 2,
            AnyLayout::Labels(_) => 3,
        }
    }

    /// The header's bytes. Their number does not depend on `file_len`.
    pub fn encode(&self) -> Vec<u8> {
        let Self { file_len, has_counts, search_ceiling, rules, catalog, array_lens, .. } = self;
        let start = (file_len, self.max, search_ceiling, has_counts);
        let body = match self.layout {
            AnyLayout::Runs(bands) => {
                let rules = rules.as_ref().expect("only the number line has runs");
                encoded((file_len, bands, has_counts, search_ceiling, rules))
            }
            AnyLayout::Tiles(Tiles { is_transposed, is_mirrored, .. }) => {
                let lens: [u64; COMMON] = std::array::from_fn(|index| array_lens[index]);
                let body = encoded((start, is_transposed, is_mirrored, catalog, lens, rules));
                [body, self.uncounted.map(encoded).unwrap_or_default()].concat()
            }
            AnyLayout::Labels(Packing { is_wide, ways_bits, .. }) => {
                encoded((start, is_wide, ways_bits, catalog, array_lens, self.uncounted, rules))
            }
        };
        let member = self.member.map(|member| encoded((member, self.layout_version())));
        let body = [body, member.unwrap_or_default()].concat();
        let [version, body_len] = [self.version(), body.len() as u32].map(u32::to_le_bytes);
        let mut bytes = [MAGIC, &version[..], &body_len, &body].concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// The header at the start of `file`, and its length.
    pub fn decode(file: &[u8], path: &Path) -> Result<(Self, usize)> {
        let damaged =
            |damage: &str| Error::Damaged { path: path.to_owned(), damage: damage.to_owned() };
        if !file.starts_with(MAGIC) {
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
        let header = Self::decode_body(version, &mut &file[PREFIX_LEN..body_end]);
        let header = header.filter(|header| header.is_valid(body_end + 4));
        Ok((header.ok_or_else(|| damaged("its header makes no sense"))?, body_end + 4))
    }

    fn decode_body(version: u32, body: &mut &[u8]) -> Option<Self> {
        let (member, version) = match version {
            MEMBER_VERSION => {
                let mut end = body.split_off(body.len().checked_sub(MEMBER_LEN)?..)?;
                take(&mut end).map(|(member, version)| (Some(member), version))?
            }
            _ => (None, version),
        };
        let parts = member.map_or(1, |member: Member| member.options.parts);
        let (file_len, max, search_ceiling, has_counts, uncounted, rules);
        let (layout, catalog, array_lens) = match version {
            1 => {
                let bands: Bands;
                (file_len, bands, has_counts, search_ceiling) = take(body)?;
                (max, uncounted, rules) = (bands.max, None, Some(take(body)?));
                (AnyLayout::Runs(bands), Catalog::of_line(max.wrapping_add(1)), vec![0; COMMON])
            }
            2 => {
                (file_len, max, search_ceiling, has_counts) = take(body)?;
                let (is_transposed, is_mirrored) = take(body)?;
                let (catalog, lens): (Catalog, [u64; COMMON]) = take(body)?;
                (rules, uncounted) = (take(body)?, take(body));
                let sides = catalog.sides.map(|side| side.len);
                (
                    AnyLayout::Tiles(Tiles::new(sides, is_transposed, is_mirrored, parts)),
                    catalog,
                    lens.into(),
                )
            }
            3 => {
                (file_len, max, search_ceiling, has_counts) = take(body)?;
                let (is_wide, ways_bits, catalog, lens) = take(body)?;
                (uncounted, rules) = take(body)?;
                let nodes = u32::wrapping_add(search_ceiling, 1);
                (
                    AnyLayout::Labels(Packing { nodes, is_wide, ways_bits, has_counts }),
                    catalog,
                    lens,
                )
            }
            _ => return None,
        };
        Some(Self {
            file_len,
            max,
            has_counts,
            uncounted,
            search_ceiling,
            rules,
            catalog,
            array_lens,
            layout,
            member,
        })
    }

    fn is_valid(&self, header_len: usize) -> bool {
        self.max <= if self.rules.is_some() { MAX_LIMIT } else { NODE_LIMIT - 1 }
            && (self.max..=CEILING_LIMIT).contains(&self.search_ceiling)
            && self.catalog.is_valid(self.max + 1)
            && self.member.is_none_or(|Member { options, part, .. }| {
                options.parts <= PART_LIMIT
                    && options.parts > 0
                    && (part < options.parts || part == PLAN)
            })
            && match self.layout {
                AnyLayout::Runs(bands) => bands.is_valid(),
                AnyLayout::Tiles(tiles) => tiles.is_valid(),
                AnyLayout::Labels(packing) => {
                    let own = self.answering_part().map_or(0, |_| labels::ARRAYS);
                    packing.is_valid() && self.array_lens.len() >= COMMON + own
                }
            }
            && self.blocks_start(header_len) <= self.file_len
    }

    /// Whether this part of the table holds any answers. Runs and labels are all in the first.
    pub fn fills(&self, part: u32) -> bool {
        part < if let AnyLayout::Tiles(tiles) = self.layout { tiles.strips() } else { 1 }
    }

    /// The part that this file is, if it holds answers.
    fn answering_part(&self) -> Option<u32> {
        Some(self.member.map_or(0, |member| member.part)).filter(|&part| self.fills(part))
    }

    /// The header of a part of this plan, before anything is in it.
    pub(super) fn of_part(&self, part: u32) -> Self {
        let member = self.member.map(|plan| Member { part, ..plan });
        Self { member, array_lens: vec![0; COMMON], ..self.clone() }
    }

    /// Whether `other` is the header of this part of this plan.
    pub fn has_as_part(&self, part: u32, other: &Self) -> bool {
        let is_tiled = matches!(self.layout, AnyLayout::Tiles(_));
        let layout = if is_tiled { self.layout } else { other.layout };
        (self.layout_version(), self.max) == (other.layout_version(), other.max)
            && other.is_like(&Self { layout, ..self.of_part(part) })
    }

    /// Whether the two differ only in the sizes of what follows them.
    pub fn is_like(&self, other: &Self) -> bool {
        let Self { file_len, array_lens, .. } = self;
        self.encode()
            == Self { file_len: *file_len, array_lens: array_lens.clone(), ..other.clone() }
                .encode()
    }

    /// The number of entries in the directory, and the bytes of each.
    pub fn directory(&self) -> (u64, usize) {
        self.answering_part().map_or((0, 0), |part| self.layout().directory(part))
    }

    pub fn directory_len(&self) -> u64 {
        let (entries, entry_len) = self.directory();
        entries * entry_len as u64
    }

    /// Where each array lies, after a header of `header_len` bytes and the directory.
    pub fn array_ranges(&self, header_len: usize) -> impl Iterator<Item = Range<u64>> {
        let alignment = if self.layout_version() < 3 { 1 } else { ALIGNMENT as u64 };
        self.array_lens.iter().scan(header_len as u64 + self.directory_len(), move |end, &len| {
            let start = end.checked_next_multiple_of(alignment).unwrap_or(u64::MAX);
            *end = start.saturating_add(stored_len(len));
            Some(start..start.saturating_add(len))
        })
    }

    /// Where the arrays end.
    pub fn blocks_start(&self, header_len: usize) -> u64 {
        let last = self.array_ranges(header_len).last().unwrap_or_default();
        last.start.saturating_add(stored_len(last.end - last.start))
    }
}
