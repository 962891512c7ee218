//! Opens a table and looks pairs up.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{fmt, io};

use fearless_simd::{Level, dispatch};
use memmap2::Mmap;
use prefetch_index::prefetch_index;
use same_file::Handle;

use super::bits::low_bits;
use super::block::{Entry, Record};
use super::header::Header;
use super::layout::Layout;
use crate::rules::Graph;
use crate::{Answer, Cell, Error, Output, Result, Rules};

/// How many lookups of a batch wait for memory together.
const BATCH: usize = 128;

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

type Directory = [[u8; Entry::LEN]];

/// Where a pair's answer is, in a block that has passed its checksum.
#[derive(Clone, Copy, Default)]
struct Place {
    block: u64,
    /// Where its record starts in the file.
    bit: u64,
    band_bits: u32,
    /// How far into the band it lies.
    offset: u32,
}

impl Place {
    #[inline(always)]
    fn cell(self, file: &[u8], directory: &Directory) -> Cell {
        let Self { block, bit, band_bits, offset } = self;
        Record { file, entry: Entry::decode(&directory[block as usize]), band_bits, bit }
            .cell(offset)
    }
}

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

    /// The answer for a walker at `n` who wants to reach `k`, in O(1).
    #[inline]
    pub fn get(&self, n: u32, k: u32) -> Result<Answer> {
        let place = self.locate(self.header.layout, self.directory(), n, k)?;
        Ok(place.cell(&self.file, self.directory()).to_answer(self.header.has_counts))
    }

    /// The answers for many (N, K) pairs, in order. On a table larger than the processor's cache
    /// this is faster than [`Table::get`], because the lookups wait for memory together.
    ///
    /// ```
    /// # let table = hideseek::Table::open("data/golden/runs.table")?;
    /// let answers = table.get_many(&[(5, 17), (1, 2)])?;
    /// assert_eq!(answers[0].distance(), Some(4));
    /// assert_eq!(answers[1].ways(), Some(2));
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn get_many(&self, pairs: &[(u32, u32)]) -> Result<Vec<Answer>> {
        let mut answers = Vec::with_capacity(pairs.len());
        self.for_each_batch(pairs, |_, cells| {
            answers.extend(cells.iter().map(|cell| cell.to_answer(self.header.has_counts)));
        })?;
        Ok(answers)
    }

    /// Looks `pairs` up a batch at a time, and visits each batch with its cells.
    pub(crate) fn for_each_batch(
        &self,
        pairs: &[(u32, u32)],
        mut visit: impl FnMut(&[(u32, u32)], &[Cell]),
    ) -> Result<()> {
        let (mut places, mut cells) = ([Place::default(); BATCH], [Cell::UNREACHABLE; BATCH]);
        for pairs in pairs.chunks(BATCH) {
            // The higher SIMD levels bring instructions for bit fields with them.
            dispatch!(Level::new(), _ => self.look_up(pairs, &mut places, &mut cells))?;
            visit(pairs, &cells[..pairs.len()]);
        }
        Ok(())
    }

    /// Finds and prefetches all records before it reads any.
    #[inline(always)]
    fn look_up(
        &self,
        pairs: &[(u32, u32)],
        places: &mut [Place; BATCH],
        cells: &mut [Cell; BATCH],
    ) -> Result<()> {
        let (layout, file, directory) = (self.header.layout, &self.file[..], self.directory());
        for (place, &(n, k)) in places.iter_mut().zip(pairs) {
            *place = self.locate(layout, directory, n, k)?;
            // A short record may still straddle two cache lines.
            prefetch_index(file, (place.bit / 8) as usize);
            prefetch_index(file, (place.bit / 8) as usize + 16);
        }
        for (cell, place) in cells.iter_mut().zip(&places[..pairs.len()]) {
            *cell = place.cell(file, directory);
        }
        Ok(())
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

    /// The caller passes the layout and the directory, so that a loop can keep them in registers.
    #[inline(always)]
    fn locate(&self, layout: Layout, directory: &Directory, n: u32, k: u32) -> Result<Place> {
        self.require_within(n.max(k))?;
        let (index, line) = layout.orient(n, k);
        let (block, band_bits) = (layout.block_of(index, line), layout.band_bits(index));
        self.check_block(block)?;
        let line_in_block = low_bits(line.into(), layout.block_lines_log2.into()) as u32;
        let bit = Entry::decode(&directory[block as usize]).record_bit(band_bits, line_in_block);
        Ok(Place { block, bit, band_bits, offset: low_bits(index.into(), band_bits) as u32 })
    }

    pub(super) fn file(&self) -> &[u8] {
        &self.file
    }

    #[inline]
    fn directory(&self) -> &Directory {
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
