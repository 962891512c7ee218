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
    /// The file's metadata when it was mapped. A table in memory has none.
    stamp: Option<Box<Metadata>>,
}

impl Mapping {
    pub fn open(path: &Path) -> Result<Self> {
        refuse_url(path)?;
        // Opening a named pipe would wait for a writer, so the kind of file is checked first.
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

    /// Holds a table that has no file. The bytes are shifted to start at a multiple of
    /// [`ALIGNMENT`], as those of a mapped file do.
    pub fn in_memory(mut bytes: Vec<u8>) -> Self {
        // With room for any padding, the vector does not move once its address has been read.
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

    /// Whether the file still has the mapped length. A seek is quicker than reading the metadata.
    pub fn is_whole(&self) -> bool {
        let len = Some(self.len() as u64);
        self.file.as_ref().is_none_or(|mut file| file.seek(SeekFrom::End(0)).ok() == len)
    }

    /// Whether the open file has been written to. A file whose metadata cannot be read, such as one
    /// deleted on an NFS server, counts as changed.
    pub fn has_changed(&self) -> bool {
        let is_stale = |file: &File| file.metadata().map_or(true, |now| self.differs_from(&now));
        self.file.as_ref().is_some_and(is_stale)
    }

    /// Whether the file that was opened at `path` has been written to. If another file has taken
    /// that name, the mapped bytes are as they were, so that is no change.
    pub fn has_changed_at(&self, path: &Path) -> bool {
        #[cfg(unix)]
        let identity = std::os::unix::fs::MetadataExt::ino;
        #[cfg(not(unix))]
        let identity = |metadata: &Metadata| metadata.created().ok();
        let is_same_file =
            |now: &Metadata| self.stamp.as_deref().map(identity) == Some(identity(now));
        fs::metadata(path).is_ok_and(|now| is_same_file(&now) && self.differs_from(&now))
    }

    /// Compares the length and the time of the last write with those at the time of mapping.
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
