//! Streams a table into one file: first its *preamble*, which is the header and the arrays, and
//! then its blocks.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::build::Preamble;
use super::directory::{self, Blocks};
use super::file::TableFile;
use super::header::Header;
use super::sink::Sink;
use crate::error::{Error, Result};
use crate::support::pages::{PAGE, checksums};

/// How many bytes of an array are written at a time.
const ARRAY_PIECE: usize = 1024 * PAGE;

pub(crate) struct TableWriter {
    pub(super) sink: Sink,
    /// What messages call the file.
    path: PathBuf,
    /// The header's `file_len` is kept at the end of what has been written so far.
    header: Header,
    directory_start: u64,
    blocks_written: u64,
}

impl TableWriter {
    /// Starts a table, and writes its arrays. It goes into `file`, which nothing else has open, or
    /// into memory if there is no file. Messages call it `path`.
    pub fn new(
        file: Option<&File>,
        path: &Path,
        Preamble { header, arrays }: &Preamble,
    ) -> Result<Self> {
        let is_mapped = !header.layout.blocks().is_some_and(|blocks| blocks.are_bulky());
        let sink = Sink::new(file, is_mapped).map_err(Error::io("write", path))?;
        let mut header = header.clone();
        let directory_start = header.encode().len() as u64;
        header.file_len = directory_start + header.directory_len();
        let ranges: Vec<_> = header.array_ranges(directory_start as usize).collect();
        let mut writer =
            Self { sink, path: path.to_owned(), header, directory_start, blocks_written: 0 };
        for (array, range) in arrays.iter().zip(ranges) {
            let padding = vec![0; (range.start - writer.header.file_len) as usize];
            writer.extend(&[&padding])?;
            let mut page_checksums = Vec::new();
            // Writing in pieces lets the disk work while the next checksums are computed.
            for piece in (**array).as_ref().chunks(ARRAY_PIECE) {
                page_checksums.extend(checksums(piece));
                writer.extend(&[piece])?;
            }
            writer.extend(&[&page_checksums])?;
        }
        Ok(writer)
    }

    /// The length that the file will have after `pieces` are appended.
    pub fn len_with(&self, pieces: &[Blocks]) -> u64 {
        self.header.file_len + pieces.iter().map(|piece| piece.bytes.len() as u64).sum::<u64>()
    }

    /// Whether all blocks have been written.
    pub fn is_full(&self) -> bool {
        let (block_count, _) = self.header.directory();
        self.blocks_written == block_count
    }

    /// Writes the next blocks at the end of the file, and their entries into the directory.
    pub fn append(&mut self, pieces: &mut [Blocks]) -> Result<()> {
        let (_, entry_len) = self.header.directory();
        let mut base = self.header.file_len;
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

    /// Writes the header, and opens the file for reading.
    pub fn finish(mut self) -> Result<TableFile> {
        self.write(0, &[&self.header.encode()])?;
        let bytes = self.sink.finish(self.header.file_len);
        TableFile::read(bytes.map_err(Error::io("write", &self.path))?, &self.path)
    }

    /// Writes `slices` at the end of the file.
    fn extend(&mut self, slices: &[&[u8]]) -> Result<()> {
        let start = self.header.file_len;
        self.header.file_len += slices.iter().map(|slice| slice.len() as u64).sum::<u64>();
        self.write(start, slices)
    }

    fn write(&mut self, offset: u64, slices: &[&[u8]]) -> Result<()> {
        self.sink.write(offset, slices).map_err(Error::io("write", &self.path))
    }
}
