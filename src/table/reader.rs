//! Opens a table, and checks its blocks as they are first touched.

use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::block::Entry;
use super::header::Header;
use super::layout::Layout;
use super::mapping::Mapping;
use crate::graph::Graph;
use crate::support::slices::bytes_at;
use crate::{Error, Result, Rules};

/// The precomputed answers for all pairs in `0..=max`, mapped from a file.
///
/// Opening reads only the header. Each block is checked against its checksum when a lookup first
/// touches it, so damage gives an error and never a wrong answer. A table is `Send + Sync`.
///
/// Replace a table that is in use by renaming another file over it, as [`Build`](crate::Build)
/// does. Writing into it gives [`Error::Changed`], since every job looks at the file before and after
/// each batch. As with any mapped file, cutting it short within a batch, or under [`Table::get`],
/// raises SIGBUS.
pub struct Table {
    path: PathBuf,
    file: Mapping,
    header: Header,
    directory_start: usize,
    /// The header's checksum, which another table copied over this one would not share.
    seal: [u8; 4],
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
        Self::read(Mapping::open(path.as_ref())?, path.as_ref())
    }

    /// Opens a table that has no name yet. Messages call it `path`.
    pub(crate) fn from_file(file: &File, path: &Path) -> Result<Self> {
        Self::read(file.try_clone().and_then(Mapping::of).map_err(Error::io("read", path))?, path)
    }

    fn read(file: Mapping, path: &Path) -> Result<Self> {
        let (header, directory_start) = Header::decode(&file, path)?;
        if header.file_len != file.len() as u64 {
            let damage =
                format!("it should have {} bytes, but has {}", header.file_len, file.len());
            return Err(Error::Damaged { path: path.to_owned(), damage });
        }
        let checked = bytemuck::zeroed_slice_box(header.layout.block_count() as usize);
        let seal = bytes_at(&file, directory_start - 4);
        Ok(Self { path: path.to_owned(), file, header, directory_start, seal, checked })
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

    /// Runs `read`, and fails if the file has changed by the time it ends. Nothing that `read`
    /// finds may be passed on before this returns.
    pub(crate) fn steady<T>(&self, read: impl FnOnce() -> Result<T>) -> Result<T> {
        let look =
            || if self.file.has_changed() { Err(self.changed()) } else { self.require_sealed() };
        look()?;
        let outcome = read();
        look().and(outcome)
    }

    /// The part of [`Self::steady`] that is cheap enough for a single lookup.
    #[inline]
    pub(super) fn require_sealed(&self) -> Result<()> {
        if bytes_at(&self.file, self.directory_start - 4) == self.seal {
            Ok(())
        } else {
            Err(self.changed())
        }
    }

    #[cold]
    fn changed(&self) -> Error {
        Error::Changed { path: self.path.clone() }
    }

    pub(crate) fn damaged(&self, damage: String) -> Error {
        Error::Damaged { path: self.path.clone(), damage }
    }

    #[inline]
    pub(crate) fn require_within(&self, position: u32) -> Result<()> {
        if position > self.max() {
            return Err(Error::BeyondTable { position: position.into(), max: self.max() });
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
