//! Streams blocks into a table file through a memory map.

use std::fs::File;
use std::io;

use fs4::FileExt;
use memmap2::MmapOptions;

use super::block::Entry;
use super::encode::Blocks;
use super::header::Header;
use crate::support::write_behind::WriteBehind;

/// Fills an empty file that nothing else has open.
pub(crate) struct Writer<'a> {
    file: &'a File,
    /// Its `file_len` is the end of what has been written.
    header: Header,
    directory_start: u64,
    blocks_written: u64,
    allocated: u64,
    behind: WriteBehind,
}

impl<'a> Writer<'a> {
    pub fn new(file: &'a File, mut header: Header) -> io::Result<Self> {
        file.set_len(0)?;
        let directory_start = header.encode().len() as u64;
        header.file_len = directory_start + header.layout.block_count() * Entry::LEN as u64;
        Ok(Self {
            file,
            header,
            directory_start,
            blocks_written: 0,
            allocated: 0,
            behind: WriteBehind::default(),
        })
    }

    /// The length that the file will have after `pieces` are appended.
    pub fn len_with(&self, pieces: &[Blocks]) -> u64 {
        self.header.file_len + pieces.iter().map(|piece| piece.records.len() as u64).sum::<u64>()
    }

    /// Writes the next blocks.
    pub fn append(&mut self, pieces: &[Blocks]) -> io::Result<()> {
        let start = self.header.file_len;
        self.reserve(self.len_with(pieces))?;
        let directory_at = self.directory_start + self.blocks_written * Entry::LEN as u64;
        let mut directory = Vec::new();
        for piece in pieces {
            for &(entry, checksum) in &piece.entries {
                let placed = Entry { offset: self.header.file_len + entry.offset, ..entry };
                directory.extend(placed.encode(self.blocks_written, checksum));
                self.blocks_written += 1;
            }
            self.header.file_len += piece.records.len() as u64;
        }
        self.write(start, &pieces.iter().map(|piece| &piece.records[..]).collect::<Vec<_>>())?;
        self.write(directory_at, &[&directory])?;
        self.behind.wrote(self.file, self.header.file_len - start)
    }

    /// Writes the header, and returns the file's length.
    pub fn finish(self) -> io::Result<u64> {
        self.write(0, &[&self.header.encode()])?;
        self.file.set_len(self.header.file_len)?;
        self.behind.finish()?;
        Ok(self.header.file_len)
    }

    /// Takes disk space ahead of the writes: a mapped page that finds none raises SIGBUS.
    fn reserve(&mut self, len: u64) -> io::Result<()> {
        if len > self.allocated {
            // Each call walks the whole file, so it grows by a share of its size.
            self.allocated = len + len / 32;
            FileExt::allocate(self.file, self.allocated)?;
        }
        Ok(())
    }

    /// Maps only the bytes in hand, so written pages never add up in the process's memory.
    fn write(&self, offset: u64, parts: &[&[u8]]) -> io::Result<()> {
        let len = parts.iter().map(|part| part.len()).sum();
        if len == 0 {
            return Ok(());
        }
        #[allow(unsafe_code, reason = "mapping a file")]
        // SAFETY: the file is an unfinished temporary one, so no one else changes or shortens it.
        let mut map = unsafe { MmapOptions::new().offset(offset).len(len).map_mut(self.file)? };
        let mut rest = &mut map[..];
        parts.iter().try_for_each(|part| io::Write::write_all(&mut rest, part))?;
        map.flush_async()
    }
}
