//! Streams blocks into a table file through a memory map.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

use fs4::FileExt;
use memmap2::MmapOptions;

use super::{Blocks, Front, Header, directory};
use crate::support::pages::{PAGE, checksums};
use crate::support::write_behind::WriteBehind;

/// Fewer bytes are not worth a mapping.
const LEAST_MAPPED: usize = 64 << 10;
/// A write that covers a huge page, wherever it starts.
#[cfg(target_os = "linux")]
const LEAST_HUGE: usize = 4 << 20;

const ARRAY_PIECE: usize = 1024 * PAGE;

/// Fills an empty file that nothing else has open.
pub(crate) struct Writer<'a> {
    file: &'a File,
    /// Its `file_len` is the end of what has been written.
    header: Header,
    directory_start: u64,
    blocks_written: u64,
    /// The disk space that the file has been given, or `None` if the file system would give none.
    pub(super) allocated: Option<u64>,
    behind: WriteBehind,
}

impl<'a> Writer<'a> {
    pub fn new(file: &'a File, Front { header, arrays }: &Front) -> io::Result<Self> {
        let mut header = header.clone();
        file.set_len(0)?;
        let directory_start = header.encode().len() as u64;
        header.file_len = directory_start + header.directory_len();
        let ranges: Vec<_> = header.array_ranges(directory_start as usize).collect();
        let behind = WriteBehind::default();
        let mut writer =
            Self { file, header, directory_start, blocks_written: 0, allocated: Some(0), behind };
        for (array, range) in arrays.iter().zip(ranges) {
            writer.extend(&[&vec![0; (range.start - writer.header.file_len) as usize]])?;
            let mut sums = Vec::new();
            // In pieces, so that the disk is at work meanwhile.
            for piece in (**array).as_ref().chunks(ARRAY_PIECE) {
                sums.extend(checksums(piece));
                writer.extend(&[piece])?;
            }
            writer.extend(&[&sums])?;
        }
        Ok(writer)
    }

    /// The length that the file will have after `pieces` are appended.
    pub fn len_with(&self, pieces: &[Blocks]) -> u64 {
        self.header.file_len + pieces.iter().map(|piece| piece.bytes.len() as u64).sum::<u64>()
    }

    /// Writes the next blocks.
    pub fn append(&mut self, pieces: &mut [Blocks]) -> io::Result<()> {
        let (entry_len, mut base) = (self.header.layout().directory().1, self.header.file_len);
        let directory_at = self.directory_start + self.blocks_written * entry_len as u64;
        for piece in &mut *pieces {
            for entry in piece.entries.chunks_mut(entry_len) {
                directory::place(entry, base, self.blocks_written);
                self.blocks_written += 1;
            }
            base += piece.bytes.len() as u64;
        }
        self.extend(&pieces.iter().map(|piece| &piece.bytes[..]).collect::<Vec<_>>())?;
        self.write(directory_at, &pieces.iter().map(|piece| &piece.entries[..]).collect::<Vec<_>>())
    }

    /// Writes the header, and returns the file's length.
    pub fn finish(self) -> io::Result<u64> {
        self.write(0, &[&self.header.encode()])?;
        self.file.set_len(self.header.file_len)?;
        self.behind.finish()?;
        Ok(self.header.file_len)
    }

    fn extend(&mut self, parts: &[&[u8]]) -> io::Result<()> {
        let (start, len) = (self.header.file_len, parts.iter().map(|part| part.len() as u64).sum());
        self.header.file_len += len;
        self.reserve(start + len);
        self.write(start, parts)?;
        self.behind.wrote(self.file, len)
    }

    /// Takes disk space ahead of the writes: a mapped page that finds none raises SIGBUS.
    fn reserve(&mut self, len: u64) {
        if self.allocated.is_some_and(|allocated| len > allocated) {
            // Each call walks the whole file, so it grows by a share of its size.
            let wanted = len + len / 32;
            self.allocated = FileExt::allocate(self.file, wanted).ok().map(|()| wanted);
        }
    }

    /// Maps only the bytes in hand, so written pages never add up in the process's memory. Without
    /// space set aside it makes plain writes, which report a full disk as an error.
    fn write(&self, offset: u64, parts: &[&[u8]]) -> io::Result<()> {
        let len = parts.iter().map(|part| part.len()).sum();
        if self.allocated.is_none() || len < LEAST_MAPPED {
            let mut file = self.file;
            file.seek(SeekFrom::Start(offset))?;
            return parts.iter().try_for_each(|part| file.write_all(part));
        }
        #[allow(unsafe_code, reason = "mapping a file")]
        // SAFETY: the file is an unfinished temporary one, so no one else changes or shortens it.
        let mut map = unsafe { MmapOptions::new().offset(offset).len(len).map_mut(self.file)? };
        // Faulting the pages in together is quicker, and huge ones speed later lookups up too. It is
        // only advice, which old kernels lack.
        #[cfg(target_os = "linux")]
        let _ = (
            (len >= LEAST_HUGE).then(|| map.advise(memmap2::Advice::HugePage)),
            map.advise(memmap2::Advice::PopulateWrite),
        );
        let mut rest = &mut map[..];
        parts.iter().try_for_each(|part| rest.write_all(part))?;
        map.flush_async()
    }
}
