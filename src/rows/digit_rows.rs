//! The fast path for *digit rows*: rows of numbers with up to eight digits, one delimiter between
//! them, and nothing else.
//!
//! One vector comparison finds where all the numbers in 64 bytes end, so the conversion of one
//! number never waits for the one before.

use fearless_simd::prelude::*;
use fearless_simd::{Level, u8x64};

use super::cell::RawCell;
use super::grid::Grid;
use super::number::{digits, value_of};
use super::split::{BLANKS, Record};
use super::text::LINE_LIMIT;
use crate::support::simd::dispatch;
use crate::support::slices::bytes_at;

/// The most text that one call converts, so that its pairs stay in the cache.
const BATCH_BYTES: usize = 1 << 14;

/// Converts the digit rows at the start of `text`, up to about [`BATCH_BYTES`]. It sets `pairs` to
/// their numbers in `columns`, and returns how many bytes those rows take.
pub(super) fn take_rows(
    grid: &Grid,
    columns: [usize; 2],
    text: &[u8],
    pairs: &mut Vec<(u32, u32)>,
) -> usize {
    pairs.clear();
    dispatch!(Level::new(), simd => rows_len(simd, grid, columns, text, pairs))
}

/// The numbers in `columns` of a row that has already been split into `cells`. It is `None` unless
/// the row is well formed and both cells are bare digits without a leading zero.
#[inline(always)]
pub(super) fn pair(
    grid: &Grid,
    columns: [usize; 2],
    record: Record,
    cells: &[RawCell],
) -> Option<(u32, u32)> {
    let number = |column: usize| match cells.get(column)?.0 {
        [b'0', _, ..] => None,
        cell => u32::try_from(digits(cell)?).ok(),
    };
    let is_one_line = record.lines == 1 && record.text.len() <= LINE_LIMIT;
    let is_flawless = is_one_line && record.is_well_quoted && record.full_width == grid.width;
    if is_flawless { Some((number(columns[0])?, number(columns[1])?)) } else { None }
}

/// The loop of [`take_rows`]. It stops at the start of the first row that is no digit row.
#[inline(always)]
fn rows_len<S: Simd>(
    simd: S,
    grid: &Grid,
    columns: [usize; 2],
    text: &[u8],
    pairs: &mut Vec<(u32, u32)>,
) -> usize {
    let Grid { delimiter, width, nodes_are_numbers, .. } = *grid;
    let other_delimiter = if delimiter == BLANKS { b'\t' } else { delimiter };
    let (mut row_start, mut cell_start, mut column) = (0, 0, 0);
    let (mut n, mut k) = (0, 0);
    for block_start in (0..text.len().min(BATCH_BYTES)).step_by(64) {
        let block = u8x64::load_array(simd, bytes_at(text, block_start));
        // A bit for each byte that is no digit. Bytes below `0` wrap around to large values.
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
            if !nodes_are_numbers && len > 1 && text[cell_start] == b'0' {
                return row_start;
            }
            n = if column == columns[0] { value } else { n };
            k = if column == columns[1] { value } else { k };
            (cell_start, column) = (end + 1, column + 1);
            if column < width {
                if after != delimiter && after != other_delimiter {
                    return row_start;
                }
            } else if matches!(after, b'\n' | b'\r') {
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
