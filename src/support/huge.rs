//! A large array in huge pages, where the system has them.
//!
//! The vector kernels jump about in tens of megabytes. With small pages, most jumps miss the TLB,
//! and faulting the pages in takes longer than many a search.

use std::alloc::{Layout, handle_alloc_error};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};
use memmap2::MmapMut;

const HUGE_PAGE: usize = 2 << 20;
/// Smaller arrays come from the heap, which is far quicker for them than a memory map.
const LEAST_MAPPED: usize = 128 << 10;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

enum Memory {
    Mapped(MmapMut),
    Heap(Vec<CacheLine>),
}

impl Memory {
    fn zeroed(bytes: usize) -> Self {
        if bytes < LEAST_MAPPED {
            return Self::Heap(bytemuck::zeroed_vec(bytes.div_ceil(size_of::<CacheLine>())));
        }
        let rounded = if bytes > HUGE_PAGE / 4 { bytes.next_multiple_of(HUGE_PAGE) } else { bytes };
        let pages = MmapMut::map_anon(rounded)
            .unwrap_or_else(|_| handle_alloc_error(Layout::new::<CacheLine>()));
        // It is only advice, and small pages work too.
        #[cfg(target_os = "linux")]
        let _ = pages.advise(memmap2::Advice::HugePage);
        Self::Mapped(pages)
    }
}

/// An array of fixed length, aligned to a cache line.
pub(crate) struct HugePageArray<T> {
    memory: Memory,
    bytes: usize,
    element: PhantomData<T>,
}

impl<T: Pod> HugePageArray<T> {
    pub fn zeroed(len: usize) -> Self {
        let bytes = len * size_of::<T>();
        Self { memory: Memory::zeroed(bytes), bytes, element: PhantomData }
    }

    pub fn copy_of(items: &[T]) -> Self {
        let mut copy = Self::zeroed(items.len());
        copy.copy_from_slice(items);
        copy
    }

    pub fn into_bytes(self) -> HugePageArray<u8> {
        HugePageArray { memory: self.memory, bytes: self.bytes, element: PhantomData }
    }
}

impl AsRef<[u8]> for HugePageArray<u8> {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl<T: Pod> Deref for HugePageArray<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        let bytes = match &self.memory {
            Memory::Mapped(pages) => &pages[..],
            Memory::Heap(lines) => bytemuck::cast_slice(lines),
        };
        bytemuck::cast_slice(&bytes[..self.bytes])
    }
}

impl<T: Pod> DerefMut for HugePageArray<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        let bytes = match &mut self.memory {
            Memory::Mapped(pages) => &mut pages[..],
            Memory::Heap(lines) => bytemuck::cast_slice_mut(lines),
        };
        bytemuck::cast_slice_mut(&mut bytes[..self.bytes])
    }
}
