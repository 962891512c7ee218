//! Opens a table, and looks pairs up.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::columns::Wanted;
use super::contents::Ways;
use super::file::TableFile;
use super::header::Header;
use super::layouts::{BATCH, Layout, Spread, Storage};
use super::mapping::Mapping;
use super::parts::Parts;
use super::searches::SearchCache;
use super::selection::Selection;
use crate::cells::{Answer, Cell};
use crate::error::{Error, Result, Setting, Uncounted};
use crate::graph::{Adjacency, Graph, Nodes, Rules};

/// What messages call a table that has no file.
pub(crate) const IN_MEMORY: &str = "the table in memory";

/// The precomputed answers for the pairs of a graph or of the number line, mapped from a file
/// or a folder of parts, or held in memory.
///
/// Opening reads only the header. Each block is checked against its checksum when a lookup first
/// touches it, so damage gives an error and never a wrong answer. A table is `Send + Sync`, and its
/// clones share the mapping.
///
/// Replace a table that is in use by renaming another file over it, as [`Build`](crate::Build)
/// does. Writing into it gives [`Error::Changed`], since every job looks at the file before and
/// after each batch. Jobs that run at once look at up to 64 of the parts that they have read. As
/// with any mapped file, cutting it short within a batch, or under [`Table::get`], raises SIGBUS.
#[derive(Clone)]
pub struct Table {
    pub(super) file: Arc<Opened>,
    /// What [`Table::select`] chose.
    pub(super) selection: Option<Selection>,
}

pub(super) struct Opened {
    /// The whole table, or the plan of a folder.
    pub own: TableFile,
    pub parts: Option<Parts>,
    /// The graph of the rules, if there are any.
    pub line: Option<Graph>,
    /// The stored sources and targets, once they have been read.
    pub sides: OnceLock<[Nodes; 2]>,
    pub is_strongly_connected: OnceLock<bool>,
    /// A graph's arcs and their reverses, once a job has read them whole.
    pub arcs: OnceLock<[Arc<Adjacency>; 2]>,
    pub searches: SearchCache,
}

impl Table {
    /// Opens the table at `path`, which is a file or a folder of parts.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if !path.is_dir() {
            return Self::whole(TableFile::open(path)?);
        }
        Parts::open(path).map(|(plan, parts)| Self::new(plan, Some(parts)))
    }

    /// Opens the bytes of a table's file, as [`Table::as_bytes`] gives them.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        Self::whole(TableFile::read(Mapping::in_memory(bytes), IN_MEMORY.as_ref())?)
    }

    pub(crate) fn whole(file: TableFile) -> Result<Self> {
        if file.header.member.is_some() {
            let cause = format!("{} is only one file of a table in parts", file.path.display());
            return Err(Error::advised(
                cause,
                "name its folder with {}",
                [Setting::Named("table")],
            ));
        }
        Ok(Self::new(file, None))
    }

    fn new(own: TableFile, parts: Option<Parts>) -> Self {
        let Header { max, search_ceiling, rules, .. } = &own.header;
        let line =
            rules.as_ref().map(|it| Graph::of_moves(&it.moves, *max, *search_ceiling, false));
        let file = Opened {
            own,
            parts,
            line,
            sides: OnceLock::new(),
            is_strongly_connected: OnceLock::new(),
            arcs: OnceLock::new(),
            searches: SearchCache::new(),
        };
        Self { file: Arc::new(file), selection: None }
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

    /// Whether the table gives ways as well as distances.
    #[inline]
    pub fn has_counts(&self) -> bool {
        self.header().ways.are_known()
    }

    /// Whether its layout holds the ways. Otherwise any that it gives take a search each.
    pub(crate) fn stores_ways(&self) -> bool {
        self.header().ways == Ways::Stored
    }

    /// The fields that the layout itself holds. Ways that would take a search are left out.
    pub(crate) fn wanted_without_search(&self) -> Wanted {
        Wanted { ways: self.header().ways != Ways::OnRequest, ..Wanted::ALL }
    }

    /// Whether arcs without a cost may form a cycle. Taking one may then bring a goal no nearer.
    pub(crate) fn may_have_free_cycle(&self) -> bool {
        let header = self.header();
        header.may_have_free_cycle
            && header.rules.as_ref().is_none_or(|rules| rules.moves.may_circle_freely())
    }

    /// Why the table holds no ways, if they were wanted.
    pub fn uncounted(&self) -> Option<Uncounted> {
        self.header().ways.reason_dropped()
    }

    /// How the answers are stored.
    pub fn storage(&self) -> Storage {
        self.header().layout.storage()
    }

    /// Whether each answer is computed as it is read. See [`Layout::computes_answers`].
    pub(crate) fn computes_answers(&self) -> bool {
        self.header().layout.computes_answers()
    }

    /// Whether a lookup of these fields takes a search. A route does if a lookup of all fields does.
    #[inline]
    pub(crate) fn searches_for(&self, wanted: Wanted) -> bool {
        self.header()
            .layout
            .searches_for(Wanted { ways: wanted.ways && self.has_counts(), ..wanted })
    }

    /// The version of the file's format.
    pub fn format_version(&self) -> u32 {
        self.header().version()
    }

    /// The size of the file, or of the folder's plan and parts.
    pub fn bytes(&self) -> u64 {
        self.header().file_len + self.file.parts.as_ref().map_or(0, Parts::bytes)
    }

    /// The bytes of the file, unless the table is a folder.
    pub fn as_bytes(&self) -> Option<&[u8]> {
        self.file.parts.is_none().then(|| &*self.file.own.bytes)
    }

    /// The path that the table was opened with. For a table in memory, it is a phrase for messages.
    pub fn path(&self) -> &Path {
        self.file.parts.as_ref().map_or(&self.file.own.path, Parts::folder)
    }

    /// Whether the table has no file.
    pub fn is_in_memory(&self) -> bool {
        self.file.own.bytes.is_in_memory()
    }

    /// The number of parts, if the table is a folder.
    pub fn parts(&self) -> Option<u32> {
        self.file.parts.as_ref().map(Parts::count)
    }

    /// The parts that do not open: they have no file, or it is cut short or foreign.
    pub fn missing_parts(&self) -> Vec<u32> {
        (0..self.parts().unwrap_or(0)).filter(|&part| self.part(part).is_err()).collect()
    }

    /// Fails if one of the [missing parts](Self::missing_parts) has a file, which is then damaged.
    #[doc(hidden)]
    pub fn require_no_bad_part(&self) -> Result<()> {
        (0..self.parts().unwrap_or(0)).try_for_each(|part| match self.part(part) {
            Ok(_) | Err(Error::MissingPart { .. }) => Ok(()),
            Err(damage) => Err(damage),
        })
    }

    /// The answer for a walker at `n` who wants to reach `k`. For a graph they are the indexes of
    /// nodes. It takes constant time on runs and tiles, a pass over two labels on labels, and a
    /// search from both ends on landmarks and search.
    #[inline]
    pub fn get(&self, n: u32, k: u32) -> Result<Answer> {
        self.file.own.require_same_header()?;
        let (n, k) = self.as_stored(n, k)?;
        Ok(self.layout()?.get(self, n, k, Wanted::ALL)?.to_answer(self.has_counts()))
    }

    /// The distance alone, or `None` if there is no route. It is quicker than [`Table::get`], most
    /// of all on landmarks. It does not fail for a pair whose ways are endless or pass 64 bits.
    #[inline]
    pub fn distance(&self, n: u32, k: u32) -> Result<Option<u64>> {
        self.file.own.require_same_header()?;
        let (n, k) = self.as_stored(n, k)?;
        Ok(self.layout()?.get(self, n, k, Wanted::DISTANCES)?.to_answer(false).distance())
    }

    /// The ways alone, which are 0 if there is no route. It fails on a table that has none.
    pub fn ways(&self, n: u32, k: u32) -> Result<u64> {
        self.require_counts()?;
        Ok(self.get(n, k)?.ways().unwrap_or(0))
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
        self.while_unchanged(|| {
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

    /// Like [`Self::for_each_batch`], but stops when a visit fails.
    pub(crate) fn try_for_each_batch(
        &self,
        pairs: &[(u32, u32)],
        wanted: Wanted,
        mut visit: impl FnMut(&[(u32, u32)], &[Cell]) -> Result<()>,
    ) -> Result<()> {
        let (mut cells, mut turned) = ([Cell::UNREACHABLE; BATCH], Vec::new());
        for pairs in pairs.chunks(BATCH) {
            let stored = self.all_as_stored(pairs, &mut turned)?;
            self.layout()?.get_batch(self, stored, wanted, &mut cells)?;
            visit(pairs, &cells[..pairs.len()])?;
        }
        Ok(())
    }

    /// Runs `read`, and fails if the file has changed by the time it ends. Nothing that `read`
    /// finds may be passed on before this returns.
    #[doc(hidden)]
    pub fn while_unchanged<T>(&self, read: impl FnOnce() -> Result<T>) -> Result<T> {
        let Opened { own, parts, .. } = &*self.file;
        self.require_unchanged(own.bytes.has_changed())?;
        let batch = parts.as_ref().map_or(0, Parts::begin_batch);
        let outcome = read();
        self.require_unchanged(own.bytes.has_changed())?;
        parts.iter().try_for_each(|parts| parts.require_unchanged_since(batch)).and(outcome)
    }

    /// Fails if the file has been cut short, for the price of one cheap system call. Call it before
    /// [`Table::get`] where that must not raise SIGBUS.
    #[doc(hidden)]
    pub fn require_whole(&self) -> Result<()> {
        self.file.parts.as_ref().map(Parts::begin_batch);
        self.require_unchanged(!self.file.own.bytes.is_whole())
    }

    fn require_unchanged(&self, has_changed: bool) -> Result<()> {
        if has_changed { Err(self.file.own.changed()) } else { self.file.own.require_same_header() }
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
            Err(Error::NoCounts { path: self.path().to_owned(), reason: self.uncounted() })
        }
    }

    #[inline]
    pub(crate) fn header(&self) -> &Header {
        &self.file.own.header
    }

    /// The file of a part. A table that is no folder is its own one part.
    #[inline(always)]
    pub(super) fn part(&self, part: u32) -> Result<&TableFile> {
        match &self.file.parts {
            None => Ok(&self.file.own),
            Some(parts) => parts.get(part, self.header()),
        }
    }

    /// The layout to read with. In a folder, [`Spread`] says whose header has its fields.
    #[inline]
    pub(super) fn layout(&self) -> Result<&dyn Layout> {
        let own = &*self.header().layout;
        if self.file.parts.is_some() && own.spread() == Spread::FirstPart {
            return Ok(&*self.part(0)?.header.layout);
        }
        Ok(own)
    }

    /// Checks every checksum, on the current rayon pool.
    pub(crate) fn check_all(&self) -> Result<()> {
        self.file.own.check_all()?;
        (0..self.parts().unwrap_or(0)).try_for_each(|part| self.part(part)?.check_all())
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table").field("path", &self.path()).field("header", self.header()).finish()
    }
}
