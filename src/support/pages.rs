//! An array in a mapped file, followed by a checksum for each of its pages. A page is checked when
//! it is first touched.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bytemuck::Pod;

use super::slices::bytes_at;
use crate::error::{Error, Result};

pub(crate) const PAGE: usize = 4096;

/// The room that an array of `len` bytes takes in the file.
pub(crate) fn stored_len(len: u64) -> u64 {
    len.saturating_add(4 * len.div_ceil(PAGE as u64))
}

/// The checksums of whole pages, or of an array's last bytes.
pub(crate) fn checksums(bytes: &[u8]) -> impl Iterator<Item = u8> {
    bytes.chunks(PAGE).flat_map(|page| crc32fast::hash(page).to_le_bytes())
}

/// Where an array lies in its file, and which of its pages have passed. The default is for an array
/// in memory, which has no checksums.
#[derive(Default)]
pub(crate) struct Pages {
    pub bytes: Range<usize>,
    checked: Box<[AtomicBool]>,
    path: Option<Arc<Path>>,
}

impl Pages {
    pub fn new(bytes: Range<usize>, path: Arc<Path>) -> Self {
        let checked = bytemuck::zeroed_slice_box(bytes.len().div_ceil(PAGE));
        Self { bytes, checked, path: Some(path) }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Array<'a> {
    bytes: &'a [u8],
    file: &'a [u8],
    pages: &'a Pages,
}

impl<'a> Array<'a> {
    #[inline(always)]
    pub fn new(bytes: &'a [u8], file: &'a [u8], pages: &'a Pages) -> Self {
        Self { bytes, file, pages }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    #[inline(always)]
    pub fn slice(&self, range: Range<usize>) -> Result<&'a [u8]> {
        self.items().slice(range)
    }

    /// Its whole elements, in the machine's byte order. There are none unless it is aligned for them.
    #[inline(always)]
    pub fn items<T: Pod>(&self) -> Items<'a, T> {
        let whole = &self.bytes[..self.len() - self.len() % size_of::<T>()];
        let unchecked = bytemuck::try_cast_slice(whole).unwrap_or_default();
        Items { unchecked, checked: &self.pages.checked, array: *self }
    }

    /// All its elements, each made from `LEN` bytes.
    pub fn to_vec<T, const LEN: usize>(self, element: impl Fn([u8; LEN]) -> T) -> Result<Vec<T>> {
        Ok(self.slice(0..self.len())?.as_chunks().0.iter().map(|&bytes| element(bytes)).collect())
    }

    #[cold]
    fn check(&self, bytes: Range<usize>) -> Result<()> {
        let pages = bytes.start.min(bytes.end.saturating_sub(1)) / PAGE..bytes.end.div_ceil(PAGE);
        for (page, has_passed) in
            pages.clone().zip(self.pages.checked.get(pages).unwrap_or_default())
        {
            let stored: [u8; 4] = bytes_at(self.file, self.pages.bytes.end + 4 * page);
            if has_passed.load(Relaxed) {
                continue;
            } else if !checksums(self.bytes.chunks(PAGE).nth(page).unwrap_or_default()).eq(stored) {
                return Err(self.damaged("fails a checksum"));
            }
            has_passed.store(true, Relaxed);
        }
        Ok(())
    }

    #[cold]
    pub fn damaged(&self, how: &str) -> Error {
        let path = self.pages.path.as_deref().unwrap_or("the table".as_ref()).to_owned();
        let damage = format!("the array at byte {} {how}", self.pages.bytes.start);
        Error::Damaged { path, damage }
    }
}

/// An [`Array`] as elements of one type. A loop should take it once.
#[derive(Clone, Copy)]
pub(crate) struct Items<'a, T> {
    /// Only for prefetching, and for reading again what [`Self::slice`] has passed.
    pub unchecked: &'a [T],
    checked: &'a [AtomicBool],
    array: Array<'a>,
}

impl<'a, T: Copy> Items<'a, T> {
    #[inline(always)]
    pub fn slice(&self, range: Range<usize>) -> Result<&'a [T]> {
        let Some(items) = self.unchecked.get(range.clone()) else {
            return Err(self.array.damaged("is read past its end"));
        };
        let bytes = range.start * size_of::<T>()..range.end * size_of::<T>();
        let has_passed =
            |byte: usize| self.checked.get(byte / PAGE).is_none_or(|it| it.load(Relaxed));
        if bytes.len() > PAGE || !has_passed(bytes.start) || !has_passed(bytes.end.wrapping_sub(1))
        {
            self.array.check(bytes)?;
        }
        Ok(items)
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Result<T> {
        self.slice(index..index.wrapping_add(1)).map(|one| one[0])
    }
}
