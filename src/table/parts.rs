//! A table that is a folder: a plan with the graph, and parts with the answers.
//!
//! A part is mapped when it is first needed, and its file is closed at once, so that any number of
//! them fit under the limit on open files.
//!
//! Reading a mapped file that was cut short raises SIGBUS. So a part is checked for changes before
//! a batch of lookups first reads it, and again when that batch ends.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use super::file::TableFile;
use super::header::{FolderMember, Header, PLAN};
use super::mapping::Mapping;
use crate::error::folder_files::{PLAN_NAME, part_name, part_named};
use crate::error::{Error, Result};
use crate::support::lock::lock;

/// How many of the parts that it reads a batch checks for changes. Each check is a system call.
const MOST_WATCHED: usize = 64;

/// The parts that have a file in `folder`.
pub(crate) fn parts_in(folder: &Path) -> impl Iterator<Item = u32> {
    fs::read_dir(folder).into_iter().flatten().filter_map(|entry| part_named(&entry.ok()?.path()))
}

pub(super) struct Parts {
    folder: PathBuf,
    /// The folder's absolute path, since the process may change its own before a part is needed.
    absolute: PathBuf,
    slots: Box<[Slot]>,
    /// The number of the latest batch, on any thread.
    batch: AtomicU64,
    /// How many parts have been read since that batch began.
    used: AtomicUsize,
    /// The parts that were checked most recently. The lock is never held during a check.
    watched: Mutex<Vec<u32>>,
    /// The first part that was found changed. It stays mapped even if a sound file then takes its
    /// name, so the table keeps failing until it is opened again.
    changed: OnceLock<PathBuf>,
}

#[derive(Default)]
struct Slot {
    file: OnceLock<Box<TableFile>>,
    /// The last batch that read this part.
    batch: AtomicU64,
}

impl Parts {
    /// Opens the plan in `folder`, and none of its parts.
    pub fn open(folder: &Path) -> Result<(TableFile, Self)> {
        let path = folder.join(PLAN_NAME);
        let plan = match TableFile::open(&path) {
            Err(Error::MissingTable { .. }) if parts_in(folder).next().is_none() => {
                return Err(Error::NotATable { path: folder.to_owned() });
            }
            Err(Error::MissingTable { .. } | Error::NotATable { .. }) => None,
            plan => Some(plan?),
        };
        let (Some(FolderMember { options, part: PLAN, .. }), Some(plan)) =
            (plan.as_ref().and_then(|plan| plan.header.member), plan)
        else {
            return Err(Error::Damaged { path, damage: "it is missing, or is no plan".into() });
        };
        let parts = Self {
            folder: folder.to_owned(),
            absolute: std::path::absolute(folder).map_err(Error::io("read", folder))?,
            slots: (0..options.parts).map(|_| Slot::default()).collect(),
            batch: AtomicU64::new(1),
            used: AtomicUsize::new(0),
            watched: Mutex::default(),
            changed: OnceLock::new(),
        };
        Ok((plan, parts))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn count(&self) -> u32 {
        self.slots.len() as u32
    }

    /// The size of the parts that are there.
    pub fn bytes(&self) -> u64 {
        (0..self.count()).flat_map(|part| fs::metadata(self.path(part))).map(|it| it.len()).sum()
    }

    fn path(&self, part: u32) -> PathBuf {
        self.absolute.join(part_name(part))
    }

    #[inline(always)]
    pub fn get(&self, part: u32, plan: &Header) -> Result<&TableFile> {
        let slot = &self.slots[part as usize];
        let file = match slot.file.get() {
            Some(file) if slot.batch.load(Relaxed) == self.batch.load(Relaxed) => file,
            _ => self.first_use_in_batch(part, plan)?,
        };
        file.require_same_header().map(|()| file)
    }

    #[cold]
    fn first_use_in_batch(&self, part: u32, plan: &Header) -> Result<&TableFile> {
        let (slot, batch) = (&self.slots[part as usize], self.batch.load(Relaxed));
        let file = match slot.file.get() {
            Some(file) => file,
            None => self.adopt(part, self.open_part(part, plan)?),
        };
        let is_watched = self.used.fetch_add(1, Relaxed) < MOST_WATCHED;
        self.require_unchanged(is_watched.then_some(part))?;
        if is_watched {
            self.watch(part);
        }
        slot.batch.fetch_max(batch, Relaxed);
        Ok(file)
    }

    fn watch(&self, part: u32) {
        let mut watched = lock(&self.watched);
        watched.retain(|&other| other != part);
        let excess = (watched.len() + 1).saturating_sub(MOST_WATCHED);
        watched.drain(..excess);
        watched.push(part);
    }

    /// Keeps `file` as this part, unless the part is open already.
    pub fn adopt(&self, part: u32, mut file: TableFile) -> &TableFile {
        file.bytes.close();
        self.slots[part as usize].file.get_or_init(|| Box::new(file))
    }

    /// Opens a part anew, and fails unless it is that part of `plan`.
    pub fn open_part(&self, part: u32, plan: &Header) -> Result<TableFile> {
        let path = self.folder.join(part_name(part));
        let damage = match Mapping::open(&self.path(part)).and_then(|it| TableFile::read(it, &path))
        {
            Ok(file) if plan.has_as_part(part, &file.header) => return Ok(file),
            Ok(_) | Err(Error::NewerFormat { .. }) => {
                "it is foreign, from another table or another part"
            }
            Err(Error::NotATable { .. }) => "it is no part of any table",
            Err(Error::MissingTable { .. }) => return Err(Error::MissingPart { path }),
            Err(error) => return Err(error),
        };
        match self.require_plan(plan) {
            Err(changed @ Error::Changed { .. }) => Err(changed),
            _ => Err(Error::Damaged { path, damage: damage.to_owned() }),
        }
    }

    /// Fails if another build has put its own plan in the place of `plan`.
    pub fn require_plan(&self, plan: &Header) -> Result<()> {
        let is_ours = TableFile::open(&self.absolute.join(PLAN_NAME))?.header.is_like(plan);
        if is_ours { Ok(()) } else { Err(Error::Changed { path: self.folder.clone() }) }
    }

    /// Makes each part be checked again before it is next read. Returns the new batch's number.
    pub fn begin_batch(&self) -> u64 {
        self.used.store(0, Relaxed);
        self.batch.fetch_add(1, Relaxed) + 1
    }

    /// Fails if a part has changed that was read in this `batch` or a later one.
    pub fn require_unchanged_since(&self, batch: u64) -> Result<()> {
        let mut watched = lock(&self.watched).clone();
        watched.retain(|&part| self.slots[part as usize].batch.load(Relaxed) >= batch);
        self.require_unchanged(watched)
    }

    fn require_unchanged(&self, parts: impl IntoIterator<Item = u32>) -> Result<()> {
        for part in parts {
            let file = self.slots[part as usize].file.get();
            if let Some(file) = file.filter(|file| file.bytes.has_changed_at(&self.path(part))) {
                self.changed.get_or_init(|| file.path.to_path_buf());
            }
        }
        self.changed.get().map_or(Ok(()), |path| Err(Error::Changed { path: path.clone() }))
    }
}
