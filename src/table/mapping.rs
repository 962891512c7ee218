//! A table's file in memory, and whether it has changed since it was opened.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom};
use std::ops::Deref;
use std::path::Path;
use std::time::SystemTime;

use memmap2::Mmap;

use crate::{Error, Result};

pub(super) struct Mapping {
    bytes: Mmap,
    file: File,
    stamp: Stamp,
}

/// What any write to a file changes. A rename of another file over it does not.
type Stamp = (u64, Option<SystemTime>);

fn stamp(file: &File) -> io::Result<Stamp> {
    file.metadata().map(|metadata| (metadata.len(), metadata.modified().ok()))
}

impl Mapping {
    pub fn open(path: &Path) -> Result<Self> {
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
        let stamp = stamp(&file)?;
        #[allow(unsafe_code, reason = "mapping a file")]
        // SAFETY: the bytes must not change while they are mapped. A build only ever renames a new
        // file over a table. Against other writers, every read is bounds-checked whatever the
        // bytes say, and `has_changed` lets a job discard what it read.
        let bytes = unsafe { Mmap::map(&file) }?;
        Ok(Self { bytes, file, stamp })
    }

    /// Whether the file still has its length. A seek tells that sooner than its metadata does.
    pub fn is_whole(&self) -> bool {
        (&self.file).seek(SeekFrom::End(0)).ok() == Some(self.stamp.0)
    }

    /// A file that cannot be asked, such as one deleted on an NFS server, has changed too.
    pub fn has_changed(&self) -> bool {
        stamp(&self.file).ok() != Some(self.stamp)
    }
}

impl Deref for Mapping {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}
