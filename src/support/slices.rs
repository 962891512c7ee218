//! Small ways to cut ranges and slices that the standard library lacks.

use std::ops::Range;

/// `range` in pieces of `len`, the last of which may be shorter.
pub(crate) fn split(range: Range<u32>, len: u32) -> impl Iterator<Item = Range<u32>> + Clone {
    let end = range.end;
    range.step_by(len as usize).map(move |start| start..end.min(start.saturating_add(len)))
}

/// The `LEN` bytes from `start` on, with zeros past the end.
#[inline(always)]
pub(crate) fn bytes_at<const LEN: usize>(bytes: &[u8], start: usize) -> [u8; LEN] {
    #[cold]
    fn padded<const LEN: usize>(rest: &[u8]) -> [u8; LEN] {
        std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0))
    }
    let rest = bytes.get(start..).unwrap_or_default();
    rest.first_chunk().copied().unwrap_or_else(|| padded(rest))
}
