//! Where a table is written: into a file, through a memory map or by plain writes, or into memory.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

use fs4::FileExt;
use memmap2::MmapOptions;

use super::mapping::Mapping;
use crate::support::write_behind::WriteBehind;

/// The fewest bytes that are written through a memory map. Fewer are not worth the mapping.
const LEAST_MAPPED: usize = 64 << 10;
/// The fewest bytes that are sure to cover a whole huge page of 2 MiB, wherever they start.
#[cfg(target_os = "linux")]
const LEAST_HUGE: usize = 4 << 20;

pub(crate) enum Sink {
    Disk(OnDisk),
    Memory(Vec<u8>),
}

pub(crate) struct OnDisk {
    file: File,
    /// The disk space that the file has been given, or `None` if it gets plain writes.
    pub(super) allocated: Option<u64>,
    behind: WriteBehind,
}

impl Sink {
    /// A sink for `file`, which is emptied, or for memory if there is no file. Nothing else may
    /// have the file open. With `is_mapped`, large writes go through a memory map.
    pub fn new(file: Option<&File>, is_mapped: bool) -> io::Result<Self> {
        let Some(file) = file.map(File::try_clone).transpose()? else {
            return Ok(Self::Memory(Vec::new()));
        };
        file.set_len(0)?;
        Ok(Self::Disk(OnDisk {
            file,
            allocated: is_mapped.then_some(0),
            behind: WriteBehind::default(),
        }))
    }

    /// Writes `slices` one after another, from `offset` on.
    pub(super) fn write(&mut self, offset: u64, slices: &[&[u8]]) -> io::Result<()> {
        let len: usize = slices.iter().map(|slice| slice.len()).sum();
        match self {
            Self::Disk(disk) => {
                disk.reserve(offset + len as u64);
                disk.write(offset, slices, len)?;
                disk.behind.wrote(&disk.file, len as u64)
            }
            Self::Memory(bytes) => {
                bytes.try_reserve((offset as usize + len).saturating_sub(bytes.len()))?;
                let mut cursor = io::Cursor::new(bytes);
                cursor.set_position(offset);
                slices.iter().try_for_each(|slice| cursor.write_all(slice))
            }
        }
    }

    /// Ends the table at `len` bytes, and returns them for reading.
    pub(super) fn finish(self, len: u64) -> io::Result<Mapping> {
        match self {
            Self::Disk(OnDisk { file, behind, .. }) => {
                file.set_len(len)?;
                behind.finish().and_then(|()| Mapping::of(file))
            }
            Self::Memory(bytes) => Ok(Mapping::in_memory(bytes)),
        }
    }
}

impl OnDisk {
    /// Reserves disk space for a file of `len` bytes. On a full disk, writing a mapped page without
    /// reserved space would raise SIGBUS. If reserving fails, all later writes are plain ones.
    fn reserve(&mut self, len: u64) {
        if self.allocated.is_some_and(|allocated| len > allocated) {
            // Each call walks the whole file, so it reserves a share more than is needed now.
            let wanted = len + len / 32;
            self.allocated = FileExt::allocate(&self.file, wanted).ok().map(|()| wanted);
        }
    }

    /// Maps only the bytes being written, so written pages never add up in the process's memory.
    /// Without reserved space it makes plain writes, which report a full disk as an error.
    fn write(&self, offset: u64, slices: &[&[u8]], len: usize) -> io::Result<()> {
        if self.allocated.is_none() || len < LEAST_MAPPED {
            let mut file = &self.file;
            file.seek(SeekFrom::Start(offset))?;
            return slices.iter().try_for_each(|slice| file.write_all(slice));
        }
        #[allow(unsafe_code, reason = "mapping a file")]
        // SAFETY: the file is an unfinished temporary one, so no one else changes or shortens it.
        let mut map = unsafe { MmapOptions::new().offset(offset).len(len).map_mut(&self.file)? };
        // Faulting all pages in at once is quicker than one by one, and huge pages speed up later
        // lookups too. Both are only advice, which old kernels refuse.
        #[cfg(target_os = "linux")]
        let _ = (
            (len >= LEAST_HUGE).then(|| map.advise(memmap2::Advice::HugePage)),
            map.advise(memmap2::Advice::PopulateWrite),
        );
        let mut rest = &mut map[..];
        slices.iter().try_for_each(|slice| rest.write_all(slice))?;
        map.flush_async()
    }
}
