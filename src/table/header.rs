//! The start of a table file: magic, format version, a bincode body and a checksum.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bincode::config::{Config, standard};
use serde::{Deserialize, Serialize};

use super::block::Entry;
use super::layout::Layout;
use crate::graph::Graph;
use crate::{CEILING_LIMIT, Error, MAX_LIMIT, Result, Rules};

/// The version of the table format that this release writes and reads.
pub const FORMAT_VERSION: u32 = 1;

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

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Header {
    pub file_len: u64,
    pub layout: Layout,
    pub has_counts: bool,
    /// No fastest route passes this position.
    pub search_ceiling: u32,
    pub rules: Rules,
}

impl Header {
    /// The header of a table that is yet to be written.
    pub fn new(rules: &Rules, layout: Layout, graph: &Graph) -> Self {
        let (has_counts, search_ceiling) = (graph.ways_cap() > 1, graph.ceiling());
        Self { file_len: 0, layout, has_counts, search_ceiling, rules: rules.clone() }
    }

    /// The header's bytes. Their number depends on the rules alone.
    pub fn encode(&self) -> Vec<u8> {
        let body = bincode::serde::encode_to_vec(self, encoding()).expect("plain data encodes");
        let body_len = body.len() as u32;
        let mut bytes =
            [MAGIC, &FORMAT_VERSION.to_le_bytes()[..], &body_len.to_le_bytes(), &body].concat();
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
        match bincode::serde::decode_from_slice::<Self, _>(&file[PREFIX_LEN..body_end], encoding())
        {
            Ok((header, _)) if version == FORMAT_VERSION && header.is_valid(body_end + 4) => {
                Ok((header, body_end + 4))
            }
            _ => Err(damaged("its header makes no sense")),
        }
    }

    fn is_valid(&self, header_len: usize) -> bool {
        self.layout.max <= MAX_LIMIT
            && self.layout.is_valid()
            && (self.layout.max..=CEILING_LIMIT).contains(&self.search_ceiling)
            && header_len as u64 + self.layout.block_count() * Entry::LEN as u64 <= self.file_len
    }
}
