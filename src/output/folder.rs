//! Writes the folder of a table in parts, which many machines may do at once.
//!
//! It takes no locks. It relies on two things that NFS and Lustre promise too: a rename is atomic,
//! and of two hard links to one name only one succeeds.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tempfile::Builder;

use super::file::PendingFile;
use crate::error::{Error, Remedy, Result, Setting};
use crate::support::limits::Limit;
use crate::table::parts::{PLAN_NAME, part_name, parts_in};
use crate::table::{Front, Header, Table, TableFile, Writer, starts_like_table};

#[derive(Clone, Debug)]
pub(crate) struct Folder(PathBuf);

/// A part that has no name yet.
pub(crate) struct PendingPart {
    pub path: PathBuf,
    pending: PendingFile,
}

impl Folder {
    /// It need not exist yet.
    pub fn at(path: &Path) -> Result<Self> {
        let folder = Self(path.to_owned());
        if path.exists() && !path.is_dir() {
            let reason = "it is a file, and a table in parts is a folder".to_owned();
            return Err(
                folder.refusal(reason, Remedy::new("name one with {}", [Setting::Named("table")]))
            );
        }
        Ok(folder)
    }

    fn refusal(&self, reason: String, remedy: Remedy) -> Error {
        Error::WouldReplace { path: self.0.clone(), reason, remedy }
    }

    /// The error for a folder that is in use for `what`.
    pub fn taken_by(&self, what: &str) -> Error {
        let advice =
            "resume it with its own options, add {} to replace it, or name another folder with {}";
        let remedy = Remedy::new(advice, [Setting::On("force"), Setting::Named("table")]);
        self.refusal(format!("it holds the parts for {what}"), remedy)
    }

    /// Refuses so many `bytes` where the disk lacks them, once the files of these `parts` are replaced.
    pub fn require_room(&self, bytes: u64, parts: impl Iterator<Item = u32>) -> Result<()> {
        let disk = std::path::absolute(&self.0)
            .ok()
            .and_then(|it| it.ancestors().find_map(Limit::of_disk));
        let files = parts.flat_map(|part| fs::metadata(self.0.join(part_name(part))));
        let need = bytes.saturating_sub(files.map(|file| file.len()).sum());
        let remedy = |_| Remedy::new("make room, or store fewer pairs", []);
        disk.map_or(Ok(()), |disk| disk.admit("the parts to build", need, remedy))
    }

    pub fn has_plan(&self) -> bool {
        self.0.join(PLAN_NAME).symlink_metadata().is_ok()
    }

    /// The header that the plan has now, if it has a sound one.
    pub fn plan_header(&self) -> Option<Header> {
        TableFile::open(&self.0.join(PLAN_NAME)).ok().map(|file| file.header)
    }

    /// Opens the table, and checks its plan on the current rayon pool.
    pub fn open(&self) -> Result<Table> {
        Table::open(&self.0).and_then(|table| table.check_plan().map(|()| table))
    }

    /// Whether it has a part of some other plan than this one.
    pub fn has_strangers_to(&self, plan: &Header) -> bool {
        let is_strange = |part| {
            let file = TableFile::open(&self.0.join(part_name(part)));
            file.is_ok_and(|it| it.header.member.is_some() && !plan.has_as_part(part, &it.header))
        };
        parts_in(&self.0).any(is_strange)
    }

    /// Writes the plan. Unless it `replaces` one, the first to finish wins.
    pub fn write_plan(&self, front: &Front, replaces: bool) -> Result<()> {
        let path = self.0.join(PLAN_NAME);
        let (failed, prefix) = (Error::io("write", &path), format!(".{PLAN_NAME}."));
        fs::create_dir_all(&self.0).map_err(Error::io("create", &self.0))?;
        let create =
            |path: &Path| File::options().read(true).write(true).create_new(true).open(path);
        let unnamed = Builder::new().prefix(&prefix).make_in(&self.0, create).map_err(&failed)?;
        Writer::new(Some(unnamed.as_file()), &path, front)?.finish()?;
        unnamed.as_file().sync_all().map_err(&failed)?;
        let named = match replaces {
            true => self.make_way(PLAN_NAME).and_then(|()| Ok(unnamed.persist(&path)?)),
            false => unnamed.persist_noclobber(&path).map_err(io::Error::from),
        };
        unless(ErrorKind::AlreadyExists, named.map(drop)).map_err(failed)
    }

    pub fn begin_part(&self, part: u32) -> Result<PendingPart> {
        let (name, path) = (part_name(part), self.0.join(part_name(part)));
        let pending = self.make_way(&name).and_then(|()| PendingFile::open(&path));
        Ok(PendingPart { pending: pending.map_err(Error::io("write", &path))?, path })
    }

    /// Gives another name to whatever has this one and is no file of a folder, whole or damaged.
    fn make_way(&self, name: &str) -> io::Result<()> {
        let path = self.0.join(name);
        let moved = path.symlink_metadata().and_then(|found| {
            let is_whole = || TableFile::open(&path).is_ok_and(|it| it.header.member.is_none());
            if found.is_file() && (found.len() == 0 || starts_like_table(&path)? && !is_whole()) {
                return Ok(());
            }
            let aside = Builder::new().prefix("displaced-").tempdir_in(&self.0)?.keep();
            fs::rename(&path, aside.join(name))
        });
        unless(ErrorKind::NotFound, moved)
    }

    /// Removes the files of an earlier plan that had more than so many `parts`.
    pub fn remove_parts_from(&self, parts: u32) -> Result<()> {
        for path in parts_in(&self.0).filter(|&it| it >= parts).map(|it| self.0.join(part_name(it)))
        {
            if TableFile::open(&path).is_ok_and(|file| file.header.member.is_some()) {
                unless(ErrorKind::NotFound, fs::remove_file(&path))
                    .map_err(Error::io("remove", &path))?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Folder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.display().fmt(f)
    }
}

impl PendingPart {
    pub fn file(&self) -> &File {
        &self.pending.file
    }

    /// Lets the system reuse the memory of what has reached the disk, of the first `len` bytes.
    #[cfg_attr(not(target_os = "linux"), allow(unused))]
    pub fn release_cache(&self, len: u64) {
        // The directory and the end are still being written.
        const KEPT: u64 = 16 << 20;
        #[cfg(target_os = "linux")]
        if let len @ Some(_) = std::num::NonZero::new(len.saturating_sub(2 * KEPT)) {
            let _ = rustix::fs::fadvise(self.file(), KEPT, len, rustix::fs::Advice::DontNeed);
        }
    }

    pub fn commit(self) -> Result<()> {
        self.pending.take_name().map_err(Error::io("write", &self.path))
    }
}

/// Passes over the error that says that another build has done the same first.
fn unless(kind: ErrorKind, outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|error| if error.kind() == kind { Ok(()) } else { Err(error) })
}
