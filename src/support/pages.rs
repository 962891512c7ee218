//! An array in a mapped file, followed by a checksum for each of its pages. A page is checked when
//! it is first touched.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bytemuck::Pod;

use super::slices::bytes_at;
use crate::error::{Error, Result};

/// The bytes that one checksum covers.
pub(crate) const PAGE: usize = 4096;
/// The bytes of a checksum, which is a CRC-32.
const CHECKSUM_LEN: usize = 4;

/// The bytes that an array of `len` bytes takes in the file, with its checksums.
pub(crate) fn stored_len(len: u64) -> u64 {
    len.saturating_add(CHECKSUM_LEN as u64 * len.div_ceil(PAGE as u64))
}

/// The bytes of the checksum of each page of `bytes`. Only an array's last page may be short.
pub(crate) fn checksums(bytes: &[u8]) -> impl Iterator<Item = u8> {
    bytes.chunks(PAGE).flat_map(|page| crc32fast::hash(page).to_le_bytes())
}

/// Where an array lies in its file, and which of its pages have passed their checksum. The default
/// is for an array in memory, which has no checksums.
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

/// A view of an array that checks each page before it hands out the page's bytes.
#[derive(Clone, Copy)]
pub(crate) struct Array<'a> {
    bytes: &'a [u8],
    /// The whole file, in which the checksums follow `bytes`.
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

    /// The array as elements of type `T`, in the machine's byte order. It has none if it is not
    /// aligned for `T`.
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

    /// Checks each page that `bytes` touches, unless the page has passed already.
    #[cold]
    fn check(&self, bytes: Range<usize>) -> Result<()> {
        let pages = bytes.start.min(bytes.end.saturating_sub(1)) / PAGE..bytes.end.div_ceil(PAGE);
        for (page, has_passed) in
            pages.clone().zip(self.pages.checked.get(pages).unwrap_or_default())
        {
            let stored: [u8; CHECKSUM_LEN] =
                bytes_at(self.file, self.pages.bytes.end + CHECKSUM_LEN * page);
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

/// An [`Array`] as elements of one type. Make it once, before a loop.
#[derive(Clone, Copy)]
pub(crate) struct Items<'a, T> {
    /// The elements, whether or not their pages have passed. Use them only for prefetching, and for
    /// reading again what [`Self::slice`] has returned.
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
        // A range no longer than a page touches at most two pages, so its ends tell of them all.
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
