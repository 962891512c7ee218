//! A file that takes its name only when it is complete.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use atomic_write_file::AtomicWriteFile;
use same_file::Handle;

use crate::support::lock::lock;
use crate::support::write_behind::WriteBehind;

/// How many times to try for the lock on a folder, a millisecond apart.
const LOCK_TRIES: u32 = 5000;

/// Holds an unfinished file. Emptying the holder removes the file.
type Holder = Mutex<Option<AtomicWriteFile>>;

/// Every unfinished file of the process.
static PENDING: Mutex<Vec<Weak<Holder>>> = Mutex::new(Vec::new());

/// Removes every unfinished file of the process.
pub(crate) fn abandon_all() {
    lock(&PENDING).iter().filter_map(Weak::upgrade).for_each(|holder| *lock(&holder) = None);
}

/// A file that is being written, and has not taken its name yet.
#[derive(Debug)]
pub(crate) struct PendingFile {
    holder: Arc<Holder>,
    /// A second handle of the unfinished file, for writing without the lock.
    pub file: File,
    pub behind: WriteBehind,
    /// The name that the file will take, with every link followed.
    pub target: PathBuf,
}

impl PendingFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        // A symbolic link keeps pointing at its file, even at one that is yet to be written.
        let target = match (fs::canonicalize(path), fs::read_link(path)) {
            (Ok(target), _) => target,
            (Err(error), _) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            (_, Ok(link)) => return Self::open(&path.with_file_name("").join(link)),
            (_, Err(_)) => {
                let path = std::path::absolute(path)?;
                fs::canonicalize(path.with_file_name(""))?
                    .join(path.file_name().unwrap_or_default())
            }
        };
        let unfinished = create_like(&target)?;
        let (file, holder) = (unfinished.try_clone()?, Arc::new(Mutex::new(Some(unfinished))));
        let mut pending = lock(&PENDING);
        pending.retain(|holder| holder.strong_count() > 0);
        pending.push(Arc::downgrade(&holder));
        Ok(Self { holder, file, behind: WriteBehind::default(), target })
    }

    /// Gives the file its name. It fails if the file has been abandoned.
    pub fn take_name(self) -> io::Result<()> {
        let unfinished = lock(&self.holder).take().ok_or(io::ErrorKind::Interrupted)?;
        // The commit syncs the file, renames it, and syncs the folder. Some file systems cannot
        // sync a folder. That is no error once the file has its name.
        unfinished.commit().or_else(|error| match error.kind() {
            io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported if self.has_name() => Ok(()),
            _ => Err(error),
        })
    }

    /// Whether `target` leads to this very file.
    fn has_name(&self) -> bool {
        let own = self.file.try_clone().and_then(Handle::from_file);
        own.is_ok_and(|own| Handle::from_path(&self.target).is_ok_and(|named| named == own))
    }

    pub fn folder(&self) -> &Path {
        self.target.parent().unwrap_or(&self.target)
    }

    pub fn sync(&mut self) -> io::Result<()> {
        std::mem::take(&mut self.behind).finish().and_then(|()| self.file.sync_all())
    }

    /// Keeps other writers from naming a file in this folder, until the result is dropped. Returns
    /// `None` if the file system has no locks, or if the lock stays taken for [`LOCK_TRIES`] tries.
    pub fn lock_folder(&self) -> Option<File> {
        let folder = File::open(self.folder()).ok()?;
        for _ in 0..LOCK_TRIES {
            match folder.try_lock() {
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
                locked => return locked.ok().map(|()| folder),
            }
        }
        None
    }
}

/// An unfinished file that will become `target`, with the access rights that `target` has now.
fn create_like(target: &Path) -> io::Result<AtomicWriteFile> {
    let mut options = AtomicWriteFile::options();
    // The library sets the owner and the group in one call, and so loses both or neither.
    #[cfg(unix)]
    atomic_write_file::unix::OpenOptionsExt::preserve_owner(&mut options, false);
    let file = options.read(true).open(target)?;
    inherit_access(&file, target).map(|()| file)
}

/// Gives `file` the mode, the group and, if that is allowed, the owner of the file at `old`.
#[cfg(unix)]
pub(crate) fn inherit_access(file: &File, old: &Path) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

    let Some(old) = fs::metadata(old).ok().filter(fs::Metadata::is_file) else { return Ok(()) };
    let mut mode = old.mode();
    if fchown(file, None, Some(old.gid())).is_err() && file.metadata()?.gid() != old.gid() {
        // The file stays in another group, which gets no more rights than all other users have.
        let others_as_group = (mode & 0o007) << 3;
        mode &= !0o070 | others_as_group;
    }
    file.set_permissions(fs::Permissions::from_mode(mode))?;
    let _ = fchown(file, Some(old.uid()), None);
    Ok(())
}

#[cfg(not(unix))]
pub(crate) fn inherit_access(_: &File, _: &Path) -> io::Result<()> {
    Ok(())
}
