//! The fast paths for rows that hold nothing but short numbers, or two names, and single delimiters.
//!
//! One vector comparison finds where all the numbers in 64 bytes end, so converting one never waits
//! for the one before. A test in `tests.rs` holds this equal to the general path.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::cells::BLANKS;
use super::text::past_line_end;
use super::{Grid, NAMES_AT_ONCE};
use crate::support::slices::bytes_at;

/// Takes the leading plain rows whose numbers in `columns` are at most `max`, and returns the rest.
pub(super) fn take_rows<'a>(
    grid: &Grid,
    columns: [usize; 2],
    text: &'a [u8],
    max: u32,
    pairs: &mut Vec<(u32, u32)>,
) -> &'a [u8] {
    &text[dispatch!(Level::new(), simd => rows_len(simd, grid, columns, text, max, pairs))..]
}

#[inline(always)]
fn rows_len<S: Simd>(
    simd: S,
    grid: &Grid,
    columns: [usize; 2],
    text: &[u8],
    max: u32,
    pairs: &mut Vec<(u32, u32)>,
) -> usize {
    let Grid { delimiter, width, has_numbers, .. } = *grid;
    let other_delimiter = if delimiter == BLANKS { b'\t' } else { delimiter };
    let (mut row_start, mut cell_start, mut column) = (0, 0, 0);
    let (mut n, mut k) = (0, 0);
    for block_start in (0..text.len()).step_by(64) {
        let block = u8x64::load_array(simd, bytes_at(text, block_start));
        let mut ends = (block - b'0').simd_gt(9).to_bitmask();
        while ends != 0 {
            let end = block_start + ends.trailing_zeros() as usize;
            ends &= ends - 1;
            // This is the line feed of a row that a carriage return has ended.
            let Some(len) = end.checked_sub(cell_start) else { continue };
            let Some(&after) = text.get(end).filter(|_| (1..=8).contains(&len)) else {
                return row_start;
            };
            let value = value_of(bytes_at(text, cell_start), len);
            // Where nodes may be text, `007` is not 7.
            if !has_numbers && len > 1 && text[cell_start] == b'0' {
                return row_start;
            }
            n = if column == columns[0] { value } else { n };
            k = if column == columns[1] { value } else { k };
            (cell_start, column) = (end + 1, column + 1);
            if column < width {
                if after != delimiter && after != other_delimiter {
                    return row_start;
                }
            } else if matches!(after, b'\n' | b'\r') && n.max(k) <= max {
                pairs.push((n, k));
                if after == b'\r' && text.get(cell_start) == Some(&b'\n') {
                    cell_start += 1;
                }
                (row_start, column) = (cell_start, 0);
            } else {
                return row_start;
            }
        }
    }
    row_start
}

/// Offers the leading rows of two cells to `take`, which says how many of them it took, until it
/// leaves one. Moves `rest` past those rows, and returns their number.
pub(super) fn take_names(
    grid: &Grid,
    columns: [usize; 2],
    rest: &mut &[u8],
    mut take: impl FnMut(&[[&[u8]; 2]]) -> usize,
) -> u64 {
    let (mut rows, mut ends) = ([[&b""[..]; 2]; NAMES_AT_ONCE], [0; NAMES_AT_ONCE]);
    // The batches grow, so that little is read in vain where plain rows are few.
    let (mut all, mut wanted) = (0, 2);
    loop {
        let (text, mut found) = (*rest, 0);
        dispatch!(Level::new(), simd => split_names(simd, grid, text, |cells, end| {
            (rows[found], ends[found]) = (columns.map(|column| cells[column]), end);
            found += 1;
            found < wanted
        }));
        let taken = take(&rows[..found]);
        *rest = &text[ends[..taken].last().map_or(0, |&end| end)..];
        all += taken as u64;
        if taken < wanted {
            return all;
        }
        wanted = NAMES_AT_ONCE.min(2 * wanted);
    }
}

/// Visits the cells of each leading line that has one separator, and where the next line starts,
/// for as long as `visit` asks for more.
#[inline(always)]
fn split_names<'a, S: Simd>(
    simd: S,
    grid: &Grid,
    text: &'a [u8],
    mut visit: impl FnMut([&'a [u8]; 2], usize) -> bool,
) {
    let (mut start, mut middle) = (0, None);
    for block_start in (0..text.len()).step_by(64) {
        let block = u8x64::load_array(simd, bytes_at(text, block_start));
        let line_ends = block.simd_eq(b'\n').to_bitmask() | block.simd_eq(b'\r').to_bitmask();
        let mut ends = line_ends | block.simd_eq(grid.separator).to_bitmask();
        while ends != 0 {
            let end = block_start + ends.trailing_zeros() as usize;
            ends &= ends - 1;
            match (text[end] == grid.separator, middle.take()) {
                (true, None) => middle = Some(end),
                // This is the line feed of a row that a carriage return has ended.
                (false, None) if end < start => {}
                (false, Some(middle)) if Some(&text[start..end]) != grid.header_text.as_deref() => {
                    let cells = [&text[start..middle], &text[middle + 1..end]];
                    start = past_line_end(text, end);
                    if !visit(cells, start) {
                        return;
                    }
                }
                _ => return,
            }
        }
    }
}

/// The value of the first `len` bytes, which are one to eight digits.
#[inline(always)]
fn value_of(bytes: [u8; 8], len: usize) -> u32 {
    // Each multiplication joins neighbouring groups of digits: ones, then twos, then fours.
    let ones = (u64::from_le_bytes(bytes) & 0x0f0f_0f0f_0f0f_0f0f) << (64 - 8 * len);
    let twos = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32
}
