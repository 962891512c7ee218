//! A table's bytes in memory, and whether their file has changed since it was opened.

use std::fs::{self, File, Metadata};
use std::io::{self, Seek, SeekFrom};
use std::ops::Deref;
use std::path::Path;

use bytes::Bytes;
use memmap2::Mmap;

use super::header::ALIGNMENT;
use crate::error::{Error, Result};
use crate::support::url::refuse_url;

pub(super) struct Mapping {
    bytes: Bytes,
    /// The file, while it is kept open.
    file: Option<File>,
    /// What the file was like when it was mapped. A table in memory has none.
    stamp: Option<Box<Metadata>>,
}

impl Mapping {
    pub fn open(path: &Path) -> Result<Self> {
        refuse_url(path)?;
        // Opening a named pipe would wait for a writer, so ask first.
        match fs::metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Err(Error::MissingTable { path: path.to_owned() })
            }
            Ok(metadata) if !metadata.is_file() => Err(Error::NotATable { path: path.to_owned() }),
            _ => File::open(path).and_then(Self::of).map_err(Error::io("read", path)),
        }
    }

    pub fn of(file: File) -> io::Result<Self> {
        let stamp = Some(Box::new(file.metadata()?));
        #[allow(unsafe_code, reason = "mapping a file")]
        // SAFETY: the bytes must not change while they are mapped. A build only ever renames a new
        // file over a table. Against other writers, every read is bounds-checked whatever the
        // bytes say, and `has_changed` lets a job discard what it read.
        let bytes = Bytes::from_owner(unsafe { Mmap::map(&file) }?);
        Ok(Self { bytes, file: Some(file), stamp })
    }

    /// Moves the bytes to where they are aligned as in a mapped file.
    pub fn in_memory(mut bytes: Vec<u8>) -> Self {
        bytes.reserve_exact(ALIGNMENT);
        bytes.shrink_to(bytes.len() + ALIGNMENT);
        let padding = bytes.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        bytes.splice(..0, std::iter::repeat_n(0, padding));
        Self { bytes: Bytes::from(bytes).slice(padding..), file: None, stamp: None }
    }

    pub fn is_in_memory(&self) -> bool {
        self.stamp.is_none()
    }

    /// Closes the file. Only [`Self::has_changed_at`] can then tell of a change.
    pub fn close(&mut self) {
        self.file = None;
    }

    /// Whether the file still has its length. A seek tells that sooner than its metadata does.
    pub fn is_whole(&self) -> bool {
        let len = Some(self.len() as u64);
        self.file.as_ref().is_none_or(|mut file| file.seek(SeekFrom::End(0)).ok() == len)
    }

    /// A file that cannot be asked, such as one deleted on an NFS server, has changed too.
    pub fn has_changed(&self) -> bool {
        let is_stale = |file: &File| file.metadata().map_or(true, |now| self.differs_from(&now));
        self.file.as_ref().is_some_and(is_stale)
    }

    /// The same for a file that was opened at `path`. Another that has taken its name is no change.
    pub fn has_changed_at(&self, path: &Path) -> bool {
        #[cfg(unix)]
        let number = std::os::unix::fs::MetadataExt::ino;
        #[cfg(not(unix))]
        let number = |metadata: &Metadata| metadata.created().ok();
        let is_own = |now: &Metadata| self.stamp.as_deref().map(number) == Some(number(now));
        fs::metadata(path).is_ok_and(|now| is_own(&now) && self.differs_from(&now))
    }

    /// Looks at what any write to a file changes.
    fn differs_from(&self, now: &Metadata) -> bool {
        let stamp = |metadata: &Metadata| (metadata.len(), metadata.modified().ok());
        self.stamp.as_deref().map(stamp) != Some(stamp(now))
    }
}

impl Deref for Mapping {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}
