//! The start of a table file: magic, format version, a bincode body and a checksum.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bincode::config::{Config, standard};
use bincode::serde::{decode_from_slice, encode_to_vec};

use super::runs::{self, Layout};
use super::tiles::{self, Tiled};
use super::{Storage, arrays};
use crate::graph::Graph;
use crate::{CEILING_LIMIT, Error, MAX_LIMIT, NODE_LIMIT, Result, Rules};

/// The newest table format. This release reads all formats up to it.
pub const FORMAT_VERSION: u32 = 2;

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

#[derive(Clone, Debug)]
pub(crate) struct Header {
    pub file_len: u64,
    pub max: u32,
    pub has_counts: bool,
    /// No fastest route passes this node.
    pub search_ceiling: u32,
    /// `None` for a graph.
    pub rules: Option<Rules>,
    pub shape: Shape,
}

/// How the answers are laid out, which decides the format.
#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Runs(Layout),
    Tiles(Box<Tiled>),
}

impl Shape {
    pub fn version(&self) -> u32 {
        if let Self::Runs(_) = self { 1 } else { 2 }
    }

    pub fn block_count(&self) -> u64 {
        match self {
            Self::Runs(layout) => layout.block_count(),
            Self::Tiles(tiled) => tiled.grid().tile_count(),
        }
    }

    pub fn entry_len(&self) -> usize {
        if let Self::Runs(_) = self { runs::ENTRY_LEN } else { tiles::ENTRY_LEN }
    }

    pub fn directory_len(&self) -> u64 {
        self.block_count() * self.entry_len() as u64
    }

    pub(super) fn array_lens(&self) -> [u64; arrays::COUNT] {
        if let Self::Tiles(tiled) = self { tiled.array_lens } else { [0; arrays::COUNT] }
    }

    pub fn storage(&self) -> Storage {
        match self {
            Self::Tiles(_) => Storage::Tiles,
            Self::Runs(layout) if layout.is_cells() => Storage::Cells,
            Self::Runs(layout) if layout.is_transposed => Storage::TransposedRuns,
            Self::Runs(_) => Storage::Runs,
        }
    }
}

impl Header {
    /// The header of a table that is yet to be written.
    pub fn new(rules: Option<&Rules>, shape: Shape, graph: &Graph) -> Self {
        let (max, has_counts, search_ceiling) = (graph.max(), graph.has_counts(), graph.ceiling());
        Self { file_len: 0, max, has_counts, search_ceiling, rules: rules.cloned(), shape }
    }

    /// The header's bytes. Their number does not depend on `file_len`.
    pub fn encode(&self) -> Vec<u8> {
        let Self { file_len, max, has_counts, search_ceiling, rules, shape } = self;
        let body = match (shape, rules) {
            (Shape::Runs(layout), Some(rules)) => {
                encode_to_vec((file_len, layout, has_counts, search_ceiling, rules), encoding())
            }
            (Shape::Tiles(tiled), _) => {
                encode_to_vec((file_len, max, search_ceiling, has_counts, tiled, rules), encoding())
            }
            (Shape::Runs(_), None) => unreachable!("only the number line has runs"),
        };
        let body = body.expect("plain data encodes");
        let [version, body_len] = [shape.version(), body.len() as u32].map(u32::to_le_bytes);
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
            bytes
                .map(|&bytes| u32::from_le_bytes(bytes))
                .ok_or_else(|| damaged("its header is cut short"))
        };
        let version = word(8)?;
        if version > FORMAT_VERSION {
            return Err(Error::NewerFormat {
                path: path.to_owned(),
                found: version,
                supported: FORMAT_VERSION,
            });
        }
        let body_end = PREFIX_LEN + (word(12)? as usize).min(BODY_LIMIT);
        if word(body_end)? != crc32fast::hash(&file[..body_end]) {
            return Err(damaged("its header fails its checksum"));
        }
        let header = Self::decode_body(version, &file[PREFIX_LEN..body_end]);
        let header = header.filter(|header| header.is_valid(body_end + 4));
        Ok((header.ok_or_else(|| damaged("its header makes no sense"))?, body_end + 4))
    }

    fn decode_body(version: u32, body: &[u8]) -> Option<Self> {
        match version {
            1 => {
                let (file_len, layout, has_counts, search_ceiling, rules): (_, Layout, _, _, _) =
                    decode_from_slice(body, encoding()).ok()?.0;
                let (max, rules, shape) = (layout.max, Some(rules), Shape::Runs(layout));
                Some(Self { file_len, max, has_counts, search_ceiling, rules, shape })
            }
            2 => {
                let (file_len, max, search_ceiling, has_counts, tiled, rules) =
                    decode_from_slice(body, encoding()).ok()?.0;
                Some(Self {
                    file_len,
                    max,
                    has_counts,
                    search_ceiling,
                    rules,
                    shape: Shape::Tiles(tiled),
                })
            }
            _ => None,
        }
    }

    fn is_valid(&self, header_len: usize) -> bool {
        self.max <= if self.rules.is_some() { MAX_LIMIT } else { NODE_LIMIT - 1 }
            && (self.max..=CEILING_LIMIT).contains(&self.search_ceiling)
            && match &self.shape {
                Shape::Runs(layout) => layout.is_valid(),
                Shape::Tiles(tiled) => tiled.is_valid(self.max + 1),
            }
            && self.overhead().saturating_add(header_len as u64) <= self.file_len
    }

    /// The bytes between the header and the blocks: the directory and the arrays.
    pub fn overhead(&self) -> u64 {
        let arrays = self.shape.array_lens().map(arrays::stored_len);
        arrays.into_iter().fold(self.shape.directory_len(), u64::saturating_add)
    }
}
