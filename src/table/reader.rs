//! Opens a table, looks pairs up, and checks its blocks as they are first touched.

use std::fmt;
use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::columns::Wanted;
use super::layout::{BATCH, Storage};
use super::mapping::Mapping;
use super::{Header, directory};
use crate::graph::Graph;
use crate::support::pages::{PAGE, Pages, stored_len};
use crate::support::slices::bytes_at;
use crate::{Answer, Cell, Error, Nodes, Result, Rules};

/// The precomputed answers for the pairs of a graph or of the number line, mapped from a file.
///
/// Opening reads only the header. Each part is checked against its checksum when a lookup first
/// touches it, so damage gives an error and never a wrong answer. A table is `Send + Sync`, and its
/// clones share the mapping.
///
/// Replace a table that is in use by renaming another file over it, as [`Build`](crate::Build)
/// does. Writing into it gives [`Error::Changed`], since every job looks at the file before and
/// after each batch. As with any mapped file, cutting it short within a batch, or under
/// [`Table::get`], raises SIGBUS.
#[derive(Clone)]
pub struct Table {
    pub(super) file: Arc<Opened>,
    /// The sources and the targets that [`Table::select`] chose.
    pub(super) selection: Option<[Nodes; 2]>,
}

pub(super) struct Opened {
    path: PathBuf,
    bytes: Mapping,
    header: Header,
    directory_start: usize,
    /// The header's checksum, which another table copied over this one would not share.
    seal: [u8; 4],
    /// Which blocks have passed their checksum.
    checked: Box<[AtomicBool]>,
    pub arrays: Vec<Pages>,
    /// The graph of the rules, if there are any.
    pub line: Option<Graph>,
    /// The stored sources and targets, once they have been read.
    pub sides: OnceLock<[Nodes; 2]>,
    pub is_strongly_connected: OnceLock<bool>,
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

    fn read(bytes: Mapping, path: &Path) -> Result<Self> {
        let (header, directory_start) = Header::decode(&bytes, path)?;
        let Header { file_len, max, has_counts, search_ceiling, rules, .. } = &header;
        if *file_len != bytes.len() as u64 {
            let damage = format!("it should have {file_len} bytes, but has {}", bytes.len());
            return Err(Error::Damaged { path: path.to_owned(), damage });
        }
        let pages =
            |range: Range<u64>| Pages::new(range.start as usize..range.end as usize, path.into());
        let line =
            |rules: &Rules| Graph::of_moves(&rules.moves, *max, *search_ceiling, *has_counts);
        let file = Opened {
            path: path.to_owned(),
            seal: bytes_at(&bytes, directory_start - 4),
            checked: bytemuck::zeroed_slice_box(header.layout().directory().0 as usize),
            arrays: header.array_ranges(directory_start).map(pages).collect(),
            line: rules.as_ref().map(line),
            sides: OnceLock::new(),
            is_strongly_connected: OnceLock::new(),
            bytes,
            header,
            directory_start,
        };
        Ok(Self { file: Arc::new(file), selection: None })
    }

    /// The largest N and K. For a graph it is the index of the last node.
    #[inline]
    pub fn max(&self) -> u32 {
        self.header().max
    }

    /// The rules that the answers follow. Those of a graph have no moves.
    pub fn rules(&self) -> &Rules {
        self.header().rules.as_ref().unwrap_or(Rules::NONE)
    }

    /// Whether the table holds ways as well as distances.
    #[inline]
    pub fn has_counts(&self) -> bool {
        self.header().has_counts
    }

    /// How the answers are stored.
    pub fn storage(&self) -> Storage {
        self.header().layout().storage()
    }

    /// The version of the file's format.
    pub fn format_version(&self) -> u32 {
        self.header().version()
    }

    /// The size of the file.
    pub fn bytes(&self) -> u64 {
        self.header().file_len
    }

    /// The path that the table was opened with.
    pub fn path(&self) -> &Path {
        &self.file.path
    }

    /// The answer for a walker at `n` who wants to reach `k`. For a graph they are the indexes of
    /// nodes. It takes constant time, or on labels a scan of the hubs that the two share.
    #[inline]
    pub fn get(&self, n: u32, k: u32) -> Result<Answer> {
        self.require_sealed()?;
        let (n, k) = self.as_stored(n, k)?;
        Ok(self.header().layout().get(self, n, k, Wanted::ALL)?.to_answer(self.has_counts()))
    }

    /// The distance alone, or `None` if there is no route. On labels it is quicker than
    /// [`Table::get`], and does not fail for a pair whose ways pass 64 bits.
    #[inline]
    pub fn distance(&self, n: u32, k: u32) -> Result<Option<u64>> {
        self.require_sealed()?;
        let (n, k) = self.as_stored(n, k)?;
        Ok(self.header().layout().get(self, n, k, Wanted::DISTANCES)?.to_answer(false).distance())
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
        self.steady(|| {
            self.for_each_batch(pairs, Wanted::ALL, |_, cells| {
                answers.extend(cells.iter().map(|cell| cell.to_answer(self.has_counts())));
            })
        })?;
        Ok(answers)
    }

    /// Looks `pairs` up a batch at a time, and visits each batch with its cells.
    pub(crate) fn for_each_batch(
        &self,
        pairs: &[(u32, u32)],
        wanted: Wanted,
        mut visit: impl FnMut(&[(u32, u32)], &[Cell]),
    ) -> Result<()> {
        self.try_for_each_batch(pairs, wanted, |pairs, cells| {
            visit(pairs, cells);
            Ok(())
        })
    }

    /// The same, until a visit fails.
    pub(crate) fn try_for_each_batch(
        &self,
        pairs: &[(u32, u32)],
        wanted: Wanted,
        mut visit: impl FnMut(&[(u32, u32)], &[Cell]) -> Result<()>,
    ) -> Result<()> {
        let (mut cells, mut turned) = ([Cell::UNREACHABLE; BATCH], Vec::new());
        for pairs in pairs.chunks(BATCH) {
            let stored = self.all_as_stored(pairs, &mut turned)?;
            self.header().layout().get_batch(self, stored, wanted, &mut cells)?;
            visit(pairs, &cells[..pairs.len()])?;
        }
        Ok(())
    }

    /// Runs `read`, and fails if the file has changed by the time it ends. Nothing that `read`
    /// finds may be passed on before this returns.
    pub fn steady<T>(&self, read: impl FnOnce() -> Result<T>) -> Result<T> {
        let look = || {
            if self.file.bytes.has_changed() { Err(self.changed()) } else { self.require_sealed() }
        };
        look()?;
        let outcome = read();
        look().and(outcome)
    }

    /// Fails if the file has been cut short, for the price of one cheap system call. Call it before
    /// [`Table::get`] where that must not raise SIGBUS.
    pub fn require_whole(&self) -> Result<()> {
        if self.file.bytes.is_whole() { self.require_sealed() } else { Err(self.changed()) }
    }

    /// The part of [`Self::steady`] that is cheap enough for a single lookup.
    #[inline]
    fn require_sealed(&self) -> Result<()> {
        let Opened { bytes, directory_start, seal, .. } = &*self.file;
        if bytes_at(bytes, directory_start - 4) == *seal { Ok(()) } else { Err(self.changed()) }
    }

    #[cold]
    fn changed(&self) -> Error {
        Error::Changed { path: self.path().to_owned() }
    }

    pub(crate) fn damaged(&self, damage: String) -> Error {
        Error::Damaged { path: self.path().to_owned(), damage }
    }

    #[inline]
    pub(crate) fn require_within(&self, position: u32) -> Result<()> {
        if position > self.max() {
            return Err(Error::BeyondTable { position: position.into(), max: self.max() });
        }
        Ok(())
    }

    pub(crate) fn require_counts(&self) -> Result<()> {
        if self.has_counts() {
            Ok(())
        } else {
            Err(Error::NoCounts { path: self.path().to_owned(), reason: self.header().uncounted })
        }
    }

    #[inline]
    pub(crate) fn header(&self) -> &Header {
        &self.file.header
    }

    #[inline]
    pub(super) fn bytes_of_file(&self) -> &[u8] {
        &self.file.bytes
    }

    /// The entries, of `LEN` bytes each, and whatever follows them.
    #[inline]
    pub(super) fn directory<const LEN: usize>(&self) -> &[[u8; LEN]] {
        self.file.bytes[self.file.directory_start..].as_chunks().0
    }

    /// Checks every checksum, on the current rayon pool.
    pub(crate) fn check_all(&self) -> Result<()> {
        let mut end = self.file.directory_start + self.header().directory_len() as usize;
        for (index, Pages { bytes, .. }) in self.file.arrays.iter().enumerate() {
            if self.bytes_of_file()[end..bytes.start].iter().any(|&byte| byte != 0) {
                return Err(self.damaged(format!("the padding at byte {end} is not zero")));
            }
            end = bytes.start + stored_len(bytes.len() as u64) as usize;
            let array = self.array(index);
            let pages = (0..array.len()).into_par_iter().step_by(PAGE);
            pages.try_for_each(|start| array.slice(start..start + 1).map(drop))?;
        }
        (0..self.header().layout().directory().0)
            .into_par_iter()
            .try_for_each(|block| self.check_block(block))
    }

    #[inline(always)]
    pub(super) fn check_block(&self, block: u64) -> Result<()> {
        if self.file.checked[block as usize].load(Relaxed) { Ok(()) } else { self.check(block) }
    }

    #[cold]
    fn check(&self, block: u64) -> Result<()> {
        let (layout, entries) =
            (self.header().layout(), &self.file.bytes[self.file.directory_start..]);
        let (entry_len, len) = (layout.directory().1, layout.block_len(self, block));
        let entry = &entries[block as usize * entry_len..][..entry_len];
        if !len.is_some_and(|len| directory::is_intact(entry, block, len, self.bytes_of_file())) {
            return Err(self.damaged(format!("block {block} fails its checksum")));
        }
        self.file.checked[block as usize].store(true, Relaxed);
        Ok(())
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table").field("path", &self.path()).field("header", self.header()).finish()
    }
}
