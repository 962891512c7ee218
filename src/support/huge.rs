//! A large array in huge pages, where the system has them.
//!
//! The vector kernels jump about in tens of megabytes. With small pages, most jumps miss the TLB,
//! and faulting the pages in takes longer than many a search.

use std::alloc::{Layout, handle_alloc_error};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use memmap2::MmapMut;

const HUGE_PAGE: usize = 2 << 20;

pub(crate) struct Huge<T> {
    pages: MmapMut,
    bytes: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Huge<T> {
    pub fn zeroed(len: usize) -> Self {
        let bytes = len * size_of::<T>();
        let rounded = if bytes > HUGE_PAGE / 4 { bytes.next_multiple_of(HUGE_PAGE) } else { bytes };
        let pages =
            MmapMut::map_anon(rounded).unwrap_or_else(|_| handle_alloc_error(Layout::new::<T>()));
        // It is only advice, and small pages work too.
        #[cfg(target_os = "linux")]
        let _ = pages.advise(memmap2::Advice::HugePage);
        Self { pages, bytes, element: PhantomData }
    }

    pub fn copy_of(items: &[T]) -> Self {
        let mut copy = Self::zeroed(items.len());
        copy.copy_from_slice(items);
        copy
    }

    pub fn into_bytes(self) -> Huge<u8> {
        Huge { pages: self.pages, bytes: self.bytes, element: PhantomData }
    }
}

impl AsRef<[u8]> for Huge<u8> {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl<T: Pod> Deref for Huge<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.pages[..self.bytes])
    }
}

impl<T: Pod> DerefMut for Huge<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.pages[..self.bytes])
    }
}
