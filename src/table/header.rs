//! The start of a table file: magic, format version, a bincode body and a checksum.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bincode::config::{Config, standard};
use bincode::serde::{decode_from_slice, encode_to_vec};

use super::arrays;
use super::catalog::Catalog;
use super::contents::{Contents, Uncounted};
use super::layout::Layout;
use super::runs::Bands;
use super::tiles::Tiles;
use crate::error::{Error, Result};
use crate::graph::{CEILING_LIMIT, Graph, MAX_LIMIT, NODE_LIMIT, Nodes, Rules};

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
    /// Why it has none, if they were wanted.
    pub uncounted: Option<Uncounted>,
    /// No fastest route passes this node.
    pub search_ceiling: u32,
    /// `None` for a graph.
    pub rules: Option<Rules>,
    pub catalog: Catalog,
    pub array_lens: [u64; arrays::COUNT],
    pub layout: AnyLayout,
}

/// Each layout has a format of its own.
#[derive(Clone, Copy, Debug)]
pub(crate) enum AnyLayout {
    Runs(Bands),
    Tiles(Tiles),
}

/// All of a table that comes before its blocks.
pub(crate) struct Front {
    pub header: Header,
    pub arrays: Vec<Vec<u8>>,
}

impl Front {
    /// That of a table that is yet to be written. Its sides have their slots as in `slotted`.
    pub fn new(
        contents: &Contents,
        graph: &Graph,
        layout: AnyLayout,
        slotted: &[Nodes; 2],
    ) -> Self {
        let (catalog, arrays) = Catalog::new(contents, slotted);
        let header = Header {
            file_len: 0,
            max: graph.max(),
            has_counts: contents.counts,
            uncounted: contents.uncounted,
            search_ceiling: graph.ceiling(),
            rules: contents.subject.rules().cloned(),
            catalog,
            array_lens: std::array::from_fn(|index| arrays.get(index).map_or(0, Vec::len) as u64),
            layout,
        };
        Self { header, arrays }
    }
}

impl Header {
    #[inline]
    pub fn layout(&self) -> &dyn Layout {
        match &self.layout {
            AnyLayout::Runs(bands) => bands,
            AnyLayout::Tiles(tiles) => tiles,
        }
    }

    pub fn version(&self) -> u32 {
        match self.layout {
            AnyLayout::Runs(_) => 1,
            AnyLayout::Tiles(_) => 2,
        }
    }

    /// The header's bytes. Their number does not depend on `file_len`.
    pub fn encode(&self) -> Vec<u8> {
        let Self { file_len, max, has_counts, search_ceiling, rules, catalog, .. } = self;
        let start = (file_len, max, search_ceiling, has_counts);
        let body = match self.layout {
            AnyLayout::Runs(bands) => {
                let rules = rules.as_ref().expect("only the number line has runs");
                encode_to_vec((file_len, bands, has_counts, search_ceiling, rules), encoding())
            }
            AnyLayout::Tiles(Tiles { is_transposed, is_mirrored, .. }) => {
                let body = (start, is_transposed, is_mirrored, catalog, self.array_lens, rules);
                match self.uncounted {
                    None => encode_to_vec(body, encoding()),
                    Some(reason) => encode_to_vec((body, reason), encoding()),
                }
            }
        };
        let body = body.expect("plain data encodes");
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
        if version == 1 {
            let (file_len, bands, has_counts, search_ceiling, rules): (_, Bands, _, _, _) =
                decode_from_slice(body, encoding()).ok()?.0;
            return Some(Self {
                file_len,
                max: bands.max,
                has_counts,
                uncounted: None,
                search_ceiling,
                rules: Some(rules),
                catalog: Catalog::of_line(bands.max.wrapping_add(1)),
                array_lens: Default::default(),
                layout: AnyLayout::Runs(bands),
            });
        }
        let ((start, is_transposed, is_mirrored, catalog, array_lens, rules), read) =
            decode_from_slice(body, encoding()).ok().filter(|_| version == 2)?;
        let ((file_len, max, search_ceiling, has_counts), catalog): (_, Catalog) = (start, catalog);
        let tiles = Tiles::new(catalog.sides.map(|side| side.len), is_transposed, is_mirrored);
        Some(Self {
            file_len,
            max,
            has_counts,
            uncounted: decode_from_slice(&body[read..], encoding()).ok().map(|(it, _)| it),
            search_ceiling,
            rules,
            catalog,
            array_lens,
            layout: AnyLayout::Tiles(tiles),
        })
    }

    fn is_valid(&self, header_len: usize) -> bool {
        self.max <= if self.rules.is_some() { MAX_LIMIT } else { NODE_LIMIT - 1 }
            && (self.max..=CEILING_LIMIT).contains(&self.search_ceiling)
            && self.catalog.is_valid(self.max + 1)
            && match self.layout {
                AnyLayout::Runs(bands) => bands.is_valid(),
                AnyLayout::Tiles(tiles) => tiles.is_valid(),
            }
            && self.overhead().saturating_add(header_len as u64) <= self.file_len
    }

    pub fn directory_len(&self) -> u64 {
        let (entries, entry_len) = self.layout().directory();
        entries * entry_len as u64
    }

    /// The bytes between the header and the blocks: the directory and the arrays.
    pub fn overhead(&self) -> u64 {
        let arrays = self.array_lens.map(arrays::stored_len);
        arrays.into_iter().fold(self.directory_len(), u64::saturating_add)
    }
}
