//! Opens a table, and checks its blocks as they are first touched.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{fmt, io};

use memmap2::Mmap;
use same_file::Handle;

use super::block::Entry;
use super::header::Header;
use super::layout::Layout;
use crate::rules::Graph;
use crate::{Error, Output, Result, Rules};

/// The precomputed answers for all pairs in `0..=max`, mapped from a file.
///
/// Opening reads only the header. Each block is checked against its checksum when a lookup first
/// touches it, so damage gives an error and never a wrong answer. A table is `Send + Sync`.
///
/// Replace a table that is in use by renaming another file over it, as [`Build`](crate::Build)
/// does. As with any mapped file, changing it in place can crash its readers.
pub struct Table {
    path: PathBuf,
    file: Mmap,
    header: Header,
    directory_start: usize,
    /// Which blocks have passed their checksum.
    checked: Box<[AtomicBool]>,
}

pub(super) type Directory = [[u8; Entry::LEN]];

/// How a table stores its answers. A build picks the smallest way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// Runs along N, for each K.
    Runs,
    /// Runs along K, for each N.
    TransposedRuns,
    /// A bit-packed cell for each pair.
    Cells,
}

impl Storage {
    pub(crate) fn of(layout: Layout) -> Self {
        match (layout.is_cells(), layout.is_transposed) {
            (true, _) => Self::Cells,
            (false, true) => Self::TransposedRuns,
            (false, false) => Self::Runs,
        }
    }
}

impl fmt::Display for Storage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Runs => "runs",
            Self::TransposedRuns => "transposed runs",
            Self::Cells => "cells",
        })
    }
}

impl Table {
    /// Opens the table at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let file = map(path)?;
        let (header, directory_start) = Header::decode(&file, path)?;
        if header.file_len != file.len() as u64 {
            let damage =
                format!("it should have {} bytes, but has {}", header.file_len, file.len());
            return Err(Error::Damaged { path: path.to_owned(), damage });
        }
        let checked = bytemuck::zeroed_slice_box(header.layout.block_count() as usize);
        Ok(Self { path: path.to_owned(), file, header, directory_start, checked })
    }

    /// The header of the table at `path`, even if the rest is damaged.
    pub(crate) fn read_header(path: &Path) -> Result<Header> {
        Ok(Header::decode(&map(path)?, path)?.0)
    }

    /// The largest N and K.
    pub fn max(&self) -> u32 {
        self.header.layout.max
    }

    /// The rules that the answers follow.
    pub fn rules(&self) -> &Rules {
        &self.header.rules
    }

    /// Whether the table holds ways as well as distances.
    pub fn has_counts(&self) -> bool {
        self.header.has_counts
    }

    /// How the answers are stored.
    pub fn storage(&self) -> Storage {
        Storage::of(self.header.layout)
    }

    /// The size of the file.
    pub fn bytes(&self) -> u64 {
        self.header.file_len
    }

    /// The path that the table was opened with.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn layout(&self) -> Layout {
        self.header.layout
    }

    /// The graph that was searched, not transposed.
    pub(crate) fn graph(&self) -> Graph {
        Graph::unchecked(
            &self.rules().moves,
            self.max(),
            self.header.search_ceiling,
            self.has_counts(),
        )
    }

    /// Fails if writing answers to `output` would destroy this table, or another.
    pub(crate) fn guard(&self, output: &Output) -> Result<()> {
        Handle::from_path(&self.path)
            .map_or(Ok(()), |file| output.must_not_be(&file, "the table"))?;
        if output.file().is_some() && Self::read_header(output.path()).is_ok() {
            let reason = "it is a table; name another file with --output".to_owned();
            return Err(Error::WouldReplace { path: output.path().to_owned(), reason });
        }
        Ok(())
    }

    pub(crate) fn damaged(&self, damage: String) -> Error {
        Error::Damaged { path: self.path.clone(), damage }
    }

    #[inline]
    pub(crate) fn require_within(&self, position: u32) -> Result<()> {
        if position > self.max() {
            return Err(Error::BeyondTable { position, max: self.max() });
        }
        Ok(())
    }

    pub(crate) fn require_counts(&self) -> Result<()> {
        if self.has_counts() { Ok(()) } else { Err(Error::NoCounts { path: self.path.clone() }) }
    }

    pub(super) fn file(&self) -> &[u8] {
        &self.file
    }

    #[inline]
    pub(super) fn directory(&self) -> &Directory {
        self.file[self.directory_start..].as_chunks().0
    }

    /// A block's entry, once the block has passed its checksum.
    pub(super) fn entry(&self, block: u64) -> Result<Entry> {
        self.check_block(block).map(|()| Entry::decode(&self.directory()[block as usize]))
    }

    #[inline(always)]
    pub(crate) fn check_block(&self, block: u64) -> Result<()> {
        if self.checked[block as usize].load(Relaxed) { Ok(()) } else { self.check(block) }
    }

    #[cold]
    fn check(&self, block: u64) -> Result<()> {
        let entry = &self.directory()[block as usize];
        let (band, lines) = self.layout().block(block);
        if !Entry::is_intact(
            entry,
            block,
            self.layout().band_bits(band.start),
            lines.len(),
            &self.file,
        ) {
            return Err(self.damaged(format!("block {block} fails its checksum")));
        }
        self.checked[block as usize].store(true, Relaxed);
        Ok(())
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table").field("path", &self.path).field("header", &self.header).finish()
    }
}

fn map(path: &Path) -> Result<Mmap> {
    let failed = Error::io("read", path);
    // Opening a named pipe would wait for a writer, so ask first.
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            return Err(Error::MissingTable { path: path.to_owned() });
        }
        Ok(metadata) if !metadata.is_file() => {
            return Err(Error::NotATable { path: path.to_owned() });
        }
        _ => {}
    }
    let file = File::open(path).map_err(&failed)?;
    #[allow(unsafe_code, reason = "mapping a file")]
    // SAFETY: the bytes must not change while they are mapped. A build only ever renames a new file
    // over a table, and `Table`'s documentation asks the same of everyone else.
    unsafe { Mmap::map(&file) }.map_err(failed)
}
