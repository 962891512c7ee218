//! Writes the folder of a table in parts, which many machines may do at once.
//!
//! The folder holds a *plan*, which is the file with the graph and the options, and the *parts*,
//! which are the files with the answers.
//!
//! Writers take no locks. They rely on two things that NFS and Lustre promise too: a rename is
//! atomic, and of two hard links to one name only one succeeds.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile, TempDir};

use crate::error::folder_files::{PLAN_NAME, part_name};
use crate::error::{Error, Limit, Remedy, Result, Setting};
use crate::output::{PendingFile, inherit_access, is_read_only, starts_like_table};
use crate::support::url::refuse_url;
use crate::table::build::Preamble;
use crate::table::{Header, Table, TableFile, TableWriter, parts_in};

/// The path of a table in parts.
#[derive(Clone, Debug)]
pub(crate) struct Folder(PathBuf);

/// A hidden folder inside a table's folder, where the replacing table is begun. Dropping this value
/// removes the hidden folder.
pub(crate) struct Staging {
    pub folder: Folder,
    _remover: TempDir,
}

/// A part that is being written. It appears at `path` only when it is committed.
pub(crate) struct PendingPart {
    pub path: PathBuf,
    pending: PendingFile,
}

impl Folder {
    /// The folder at `path`, which need not exist yet.
    pub fn at(path: &Path) -> Result<Self> {
        refuse_url(path)?;
        let folder = Self(path.to_owned());
        if path.exists() && !path.is_dir() {
            let reason = "it is a file, and a table in parts is a folder".to_owned();
            return Err(
                folder.refusal(reason, Remedy::new("name one with {}", [Setting::Named("table")]))
            );
        }
        Ok(folder)
    }

    pub fn path(&self) -> &Path {
        &self.0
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

    /// Fails if the disk has no room for `bytes`. The present files of `parts` will be replaced, so
    /// their size counts as room.
    pub fn require_room(
        &self,
        bytes: u64,
        parts: impl Iterator<Item = u32>,
        remedy: impl FnOnce() -> Remedy,
    ) -> Result<()> {
        // The folder may not exist yet, so its nearest existing ancestor tells the disk.
        let absolute = std::path::absolute(&self.0).ok();
        let disk = absolute.and_then(|path| path.ancestors().find_map(Limit::of_disk));
        let old_files = parts.flat_map(|part| fs::metadata(self.0.join(part_name(part))));
        let need = bytes.saturating_sub(old_files.map(|file| file.len()).sum());
        disk.map_or(Ok(()), |disk| disk.admit("the parts to build", need, |_| remedy()))
    }

    pub fn has_plan(&self) -> bool {
        self.0.join(PLAN_NAME).symlink_metadata().is_ok()
    }

    pub fn has_parts(&self) -> bool {
        parts_in(&self.0).next().is_some()
    }

    /// The header of the plan. It fails unless `part` is there and belongs to that plan.
    pub fn plan_with_part(&self, part: u32) -> Result<Header> {
        let table = Table::open(&self.0)?;
        table.require_part(part).map(|()| table.header().clone())
    }

    /// The header of the plan that is in the folder now, or `None` if no plan opens.
    pub fn plan_header(&self) -> Option<Header> {
        TableFile::open(&self.0.join(PLAN_NAME)).ok().map(|file| file.header)
    }

    /// Opens the table, and checks its plan on the current rayon pool.
    pub fn open(&self) -> Result<Table> {
        Table::open(&self.0).and_then(|table| table.check_plan().map(|()| table))
    }

    /// Whether the folder holds a part that belongs to a plan other than `plan`.
    pub fn has_parts_foreign_to(&self, plan: &Header) -> bool {
        let is_foreign = |part| {
            let file = TableFile::open(&self.0.join(part_name(part)));
            file.is_ok_and(|it| it.header.member.is_some() && !plan.has_as_part(part, &it.header))
        };
        parts_in(&self.0).any(is_foreign)
    }

    /// The errors of those among `parts` that a later release seems to have written.
    pub fn newer_parts(&self, parts: impl Iterator<Item = u32>) -> impl Iterator<Item = Error> {
        let open = |part| TableFile::open(&self.0.join(part_name(part))).err();
        parts.filter_map(open).filter(Error::is_from_newer_release)
    }

    /// The parts that have a file.
    pub fn parts(&self) -> impl Iterator<Item = u32> {
        parts_in(&self.0)
    }

    /// Writes the plan. With `replaces`, the new plan overwrites any old one. Otherwise, where
    /// several builds write a plan at once, the first to finish wins.
    pub fn write_plan(&self, preamble: &Preamble, replaces: bool) -> Result<()> {
        let path = self.0.join(PLAN_NAME);
        fs::create_dir_all(&self.0).map_err(Error::io("create", &self.0))?;
        let unnamed = self.unnamed_plan(preamble, &path)?;
        let named = if replaces {
            self.make_way(PLAN_NAME)?;
            unnamed.persist(&path).map(drop).map_err(io::Error::from)
        } else {
            ignoring(ErrorKind::AlreadyExists, take_free_name(unnamed, &path))
        };
        named.map_err(Error::io("write", &path))
    }

    /// Writes a plan under a hidden name, with the access rights of the plan at `old`.
    fn unnamed_plan(&self, preamble: &Preamble, old: &Path) -> Result<NamedTempFile> {
        let unnamed = self.unnamed_file(preamble, old)?;
        unnamed.as_file().sync_all().map_err(Error::io("write", old)).map(|()| unnamed)
    }

    fn unnamed_file(&self, preamble: &Preamble, old: &Path) -> Result<NamedTempFile> {
        let failed = Error::io("write", old);
        let prefix = format!(".{}.", old.file_name().unwrap_or_default().display());
        let create =
            |path: &Path| File::options().read(true).write(true).create_new(true).open(path);
        let unnamed = Builder::new().prefix(&prefix).make_in(&self.0, create).map_err(&failed)?;
        inherit_access(unnamed.as_file(), old).map_err(&failed)?;
        TableWriter::new(Some(unnamed.as_file()), old, preamble)?.finish().map(|_| unnamed)
    }

    /// Writes a part that holds no answers. It does not wait for the disk, which would take a
    /// hundred times as long. A crash can then lose only a header, which the next build writes again.
    pub fn write_empty_part(&self, plan: &Header, part: u32) -> Result<()> {
        let (name, path) = (part_name(part), self.0.join(part_name(part)));
        self.make_way(&name)?;
        let unnamed = self.unnamed_file(&Preamble::of_part(plan, part, None), &path)?;
        unnamed.persist(&path).map(drop).map_err(|error| Error::io("write", &path)(error.into()))
    }

    /// Makes a hidden folder, and writes the plan of the replacing table into it.
    pub fn stage(&self, preamble: &Preamble) -> Result<Staging> {
        let failed = Error::io("write", &self.0);
        let hidden = Builder::new().prefix(".new-").tempdir_in(&self.0).map_err(&failed)?;
        let folder = Self(hidden.path().to_owned());
        let unnamed = folder.unnamed_plan(preamble, &self.0.join(PLAN_NAME))?;
        unnamed.persist(folder.0.join(PLAN_NAME)).map_err(|error| failed(error.into()))?;
        Ok(Staging { folder, _remover: hidden })
    }

    pub fn take_plan_from(&self, staged: &Self) -> Result<()> {
        self.take_from(staged, PLAN_NAME)
    }

    pub fn take_part_from(&self, staged: &Self, part: u32) -> Result<()> {
        self.take_from(staged, &part_name(part))
    }

    /// Moves the file `name` from the `staged` folder into this one.
    fn take_from(&self, staged: &Self, name: &str) -> Result<()> {
        let (new, path) = (staged.0.join(name), self.0.join(name));
        self.make_way(name)?;
        let inherited = File::open(&new).and_then(|file| inherit_access(&file, &path));
        inherited.and_then(|()| fs::rename(&new, &path)).map_err(Error::io("write", &path))
    }

    pub fn begin_part(&self, part: u32) -> Result<PendingPart> {
        let (name, path) = (part_name(part), self.0.join(part_name(part)));
        self.make_way(&name)?;
        let pending = PendingFile::open(&path).map_err(Error::io("write", &path))?;
        Ok(PendingPart { pending, path })
    }

    /// Fails if the plan or any part is read-only.
    pub fn require_replaceable(&self) -> Result<()> {
        let names = parts_in(&self.0).map(part_name).chain([PLAN_NAME.to_owned()]);
        let mut table_files =
            names.map(|name| self.0.join(name)).filter(|it| is_plan_or_part(it).unwrap_or(false));
        table_files.try_for_each(|path| require_writable(&path))
    }

    /// Makes sure that a new file may take `name`.
    ///
    /// - A plan or part that has the name stays until it is overwritten. If it is read-only, that
    ///   is an error.
    /// - Anything else that has the name is moved into a new folder, `displaced-*`.
    fn make_way(&self, name: &str) -> Result<()> {
        let path = self.0.join(name);
        let displace = || {
            let aside = Builder::new().prefix("displaced-").tempdir_in(&self.0)?.keep();
            fs::rename(&path, aside.join(name))
        };
        let moved = match is_plan_or_part(&path) {
            Ok(true) => return require_writable(&path),
            Ok(false) => displace(),
            Err(error) => Err(error),
        };
        ignoring(ErrorKind::NotFound, moved).map_err(Error::io("write", &path))
    }

    /// Removes the parts numbered `parts` and up, which an earlier plan with more parts has left.
    pub fn remove_parts_from(&self, parts: u32) -> Result<()> {
        for path in parts_in(&self.0).filter(|&it| it >= parts).map(|it| self.0.join(part_name(it)))
        {
            if TableFile::open(&path).is_ok_and(|file| file.header.member.is_some()) {
                require_writable(&path)?;
                ignoring(ErrorKind::NotFound, fs::remove_file(&path))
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

    /// Lets the system drop the cached pages that have reached the disk. `len` is the length of the
    /// file so far.
    #[cfg_attr(not(target_os = "linux"), allow(unused))]
    pub fn release_cache(&self, len: u64) {
        // This many bytes stay cached at each end. The directory at the start, and the blocks at
        // the end, are still being written.
        const KEPT_BYTES: u64 = 16 << 20;
        #[cfg(target_os = "linux")]
        if let middle @ Some(_) = std::num::NonZero::new(len.saturating_sub(2 * KEPT_BYTES)) {
            let _ =
                rustix::fs::fadvise(self.file(), KEPT_BYTES, middle, rustix::fs::Advice::DontNeed);
        }
    }

    pub fn commit(self) -> Result<()> {
        self.pending.take_name().map_err(Error::io("write", &self.path))
    }
}

/// Whether `path` is the plan or a part of some folder, whole or damaged. An empty file counts as
/// damaged. A table in a single file does not count.
fn is_plan_or_part(path: &Path) -> io::Result<bool> {
    let found = path.symlink_metadata()?;
    let is_whole_table = || TableFile::open(path).is_ok_and(|it| it.header.member.is_none());
    Ok(found.is_file() && (found.len() == 0 || starts_like_table(path)? && !is_whole_table()))
}

fn require_writable(path: &Path) -> Result<()> {
    if !is_read_only(path) {
        return Ok(());
    }
    let advice = "make it writable, or name another folder with {}";
    let remedy = Remedy::new(advice, [Setting::Named("table")]);
    Err(Error::WouldReplace { path: path.to_owned(), reason: "it is read-only".to_owned(), remedy })
}

/// Gives `file` the name `path`, unless something has that name.
fn take_free_name(file: NamedTempFile, path: &Path) -> io::Result<()> {
    match file.persist_noclobber(path) {
        // `tempfile` falls back to a hard link only for EINVAL and ENOSYS, but some file systems
        // say ENOTSUP.
        Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => {
            fs::hard_link(failure.file.path(), path)
        }
        named => named.map(drop).map_err(io::Error::from),
    }
}

/// Treats an error of this `kind` as success. Such an error means that the work needs no doing, as
/// when another build has done it first.
fn ignoring(kind: ErrorKind, outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|error| if error.kind() == kind { Ok(()) } else { Err(error) })
}
