//! One file of a table: a whole table, or the plan or a part of a folder. Each block's checksum is
//! checked when the block is first read.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;

use super::directory;
use super::header::{CHECKSUM_LEN, Header};
use super::mapping::Mapping;
use crate::error::{Error, Result};
use crate::support::pages::{Array, PAGE, Pages, stored_len};
use crate::support::progress::checkpoint_at;
use crate::support::slices::bytes_at;

pub(crate) struct TableFile {
    pub(super) path: Arc<Path>,
    pub(super) bytes: Mapping,
    pub header: Header,
    directory_start: usize,
    /// The header's checksum when the file was opened. If the mapped bytes later show another, a
    /// different table has been copied over this file.
    header_checksum: [u8; CHECKSUM_LEN],
    /// Which blocks have passed their checksum.
    checked: Box<[AtomicBool]>,
    arrays: Vec<Pages>,
}

impl TableFile {
    pub fn open(path: &Path) -> Result<Self> {
        Self::read(Mapping::open(path)?, path)
    }

    /// Reads only the header. Messages call the file `path`.
    pub(super) fn read(bytes: Mapping, path: &Path) -> Result<Self> {
        let (header, directory_start) = Header::decode(&bytes, path)?;
        if header.file_len != bytes.len() as u64 {
            let damage =
                format!("it should have {} bytes, but has {}", header.file_len, bytes.len());
            return Err(Error::Damaged { path: path.to_owned(), damage });
        }
        let path = Arc::from(path);
        let pages = |range: Range<u64>| {
            Pages::new(range.start as usize..range.end as usize, Arc::clone(&path))
        };
        Ok(Self {
            header_checksum: bytes_at(&bytes, directory_start - CHECKSUM_LEN),
            checked: bytemuck::zeroed_slice_box(header.directory().0 as usize),
            arrays: header.array_ranges(directory_start).map(pages).collect(),
            path,
            bytes,
            header,
            directory_start,
        })
    }

    #[inline]
    pub(super) fn array(&self, index: usize) -> Array<'_> {
        let pages = &self.arrays[index];
        Array::new(&self.bytes[pages.bytes.clone()], &self.bytes, pages)
    }

    /// The directory's entries, of `LEN` bytes each. The slice runs on to the end of the file.
    #[inline]
    pub(super) fn directory<const LEN: usize>(&self) -> &[[u8; LEN]] {
        self.bytes[self.directory_start..].as_chunks().0
    }

    /// Fails if the header's checksum has changed since the file was opened. This makes no system
    /// call, so a single lookup can afford it.
    #[inline]
    pub(super) fn require_same_header(&self) -> Result<()> {
        let is_same =
            bytes_at(&self.bytes, self.directory_start - CHECKSUM_LEN) == self.header_checksum;
        if is_same { Ok(()) } else { Err(self.changed()) }
    }

    #[cold]
    pub(super) fn changed(&self) -> Error {
        Error::Changed { path: self.path.to_path_buf() }
    }

    pub(super) fn damaged(&self, damage: String) -> Error {
        Error::Damaged { path: self.path.to_path_buf(), damage }
    }

    /// Checks every checksum, on the current rayon pool.
    pub fn check_all(&self) -> Result<()> {
        let mut end = self.directory_start + self.header.directory_len() as usize;
        for (index, Pages { bytes, .. }) in self.arrays.iter().enumerate() {
            if self.bytes[end..bytes.start].iter().any(|&byte| byte != 0) {
                return Err(self.damaged(format!("the padding at byte {end} is not zero")));
            }
            end = bytes.start + stored_len(bytes.len() as u64) as usize;
            let array = self.array(index);
            // Reading one byte of a page checks the whole page.
            let pages = (0..array.len()).into_par_iter().step_by(PAGE);
            pages.try_for_each(|start| array.slice(start..start + 1).map(drop))?;
        }
        (0..self.checked.len()).into_par_iter().try_for_each(|block| {
            checkpoint_at(block)?;
            self.check_block(block as u64)
        })
    }

    /// Fails if the block is damaged. Only the first call for a sound block computes the checksum.
    #[inline(always)]
    pub(super) fn check_block(&self, block: u64) -> Result<()> {
        if self.checked[block as usize].load(Relaxed) {
            Ok(())
        } else {
            self.check_block_now(block)
        }
    }

    #[cold]
    fn check_block_now(&self, block: u64) -> Result<()> {
        let (_, entry_len) = self.header.directory();
        let len = self.header.layout.blocks().and_then(|blocks| blocks.block_len(self, block));
        let entry = &self.bytes[self.directory_start + block as usize * entry_len..][..entry_len];
        if !len.is_some_and(|len| directory::is_intact(entry, block, len, &self.bytes)) {
            return Err(self.damaged(format!("block {block} fails its checksum")));
        }
        self.checked[block as usize].store(true, Relaxed);
        Ok(())
    }
}
